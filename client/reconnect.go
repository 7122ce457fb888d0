package client

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

const (
	// listPatience is how long one address of a list may take, as a frozen node accepts connections and says nothing.
	listPatience = 5 * time.Second
	// The pause between rounds of dialling doubles from the first to the longest.
	firstPause, longestPause = 20 * time.Millisecond, time.Second
	// A connection that reconnects gives up a queue manager after silentBeats intervals without an answer.
	beatInterval, silentBeats = 5 * time.Second, 3
)

// reconnection is what a Conn needs to replace its link.
type reconnection struct {
	life     context.Context // ends with Close
	endLife  context.CancelFunc
	dialling chan struct{} // a lock that can be given up on
	// workLost says that a unit of work went with a link, and the application has not ended it.
	workLost atomic.Bool
	// doubt holds, until it is reported, what became of the last puts on a link that was replaced.
	doubt atomic.Pointer[error]
	// ackedOn, which the turn guards, is the link of the oldest automatic acknowledgement since the last commit.
	ackedOn *link
}

var errWorkLost = failuref(object.BackedOut, "the connection broke during the unit of work; roll back to begin another")

func dialAny(ctx context.Context, addresses string, cfg *Config) (*link, error) {
	if !strings.Contains(addresses, ",") {
		return dialOne(ctx, addresses, cfg)
	}
	var silences []error
	for one := range strings.SplitSeq(addresses, ",") {
		attempt, cancel := context.WithTimeout(ctx, listPatience)
		l, err := dialOne(attempt, strings.TrimSpace(one), cfg)
		cancel()
		if !isSilence(err) || ctx.Err() != nil {
			return l, err
		}
		silences = append(silences, err)
	}
	return nil, during("connect to "+addresses, failure(object.HostNotAvailable, errors.Join(silences...)))
}

// isSilence tells a queue manager that is not there from one that says no.
func isSilence(err error) bool {
	return errors.Is(err, HostNotAvailable) || errors.Is(err, ConnectionBroken) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, Reason(object.QMgrNotAvailable)) || errors.Is(err, Reason(object.QMgrStopping))
}

func dialOne(ctx context.Context, address string, cfg *Config) (*link, error) {
	op := "connect to " + address
	socket, err := dialSocket(ctx, address, cfg.TLS)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), during(op, err))
	}
	l := newLink(socket)
	stop := context.AfterFunc(ctx, func() { socket.Close() })
	err = l.handshake(cfg)
	if !stop() || err != nil {
		socket.Close()
		return nil, cmp.Or(ctx.Err(), during(op, err))
	}
	go l.listen()
	if cfg.Reconnect > 0 {
		go l.watch()
	}
	return l, nil
}

// watch breaks the link to a queue manager that has frozen or been cut off, as another may lead by now.
func (l *link) watch() {
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for silent := 0; silent < silentBeats; {
		select {
		case <-l.broken:
			return
		case <-ticker.C:
		}
		if silent++; l.heard.Swap(false) {
			silent = 0
		} else {
			go l.beat(mqwire.Header{Scope: mqwire.Socket, Type: mqwire.TypeHeartbeat, Flags: mqwire.FlagWhole | mqwire.FlagConfirm})
		}
	}
	_ = l.fail(errSilent) // the next call meets it
}

func (c *Conn) reconnects() bool { return c.cfg.Reconnect > 0 && c.life.Err() == nil }

// current returns the link to use. That is a broken one only if no other may be made.
func (c *Conn) current(ctx context.Context) (*link, error) {
	if l := c.link.Load(); !l.isBroken() || !c.reconnects() {
		return l, nil
	}
	select {
	case c.dialling <- struct{}{}:
		defer func() { <-c.dialling }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	old := c.link.Load()
	if !old.isBroken() || !c.reconnects() {
		return old, nil
	}
	l, err := c.redial(ctx)
	if err != nil {
		return nil, err
	}
	c.noteLosses(old)
	c.link.Store(l)
	return l, nil
}

func (c *Conn) redial(ctx context.Context) (*link, error) {
	attempts, cancel := context.WithTimeout(ctx, c.cfg.Reconnect)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		l, err := dialAny(attempts, c.address, &c.cfg)
		if attempts.Err() == nil && !isSilence(err) || err == nil {
			return l, err
		}
		select {
		case <-time.After(pause):
		case <-attempts.Done():
			return nil, cmp.Or(ctx.Err(), failuref(object.HostNotAvailable, "no new connection to %s was made: %s", c.address, err.Error()))
		}
	}
}

// noteLosses takes over, once, what the application has to hear about a broken link.
func (c *Conn) noteLosses(old *link) {
	old.mu.Lock()
	defer old.mu.Unlock()
	if old.uncommitted {
		c.workLost.Store(true)
	}
	if old.unconfirmed {
		c.doubt.Store(new(failuref(object.ConnectionBroken, "non-persistent messages that were put before the reconnection may be lost")))
	}
	old.uncommitted, old.unconfirmed = false, false
}

func (c *Conn) takeDoubt() error {
	if c.doubt.Load() != nil {
		if doubt := c.doubt.Swap(nil); doubt != nil {
			return *doubt
		}
	}
	return nil
}

func (c *Conn) withLink(ctx context.Context, work func(*link) error) error {
	l, err := c.current(ctx)
	if err != nil {
		return err
	}
	return work(l)
}

// linkForPut lets no put join a new transaction that the application takes for the old.
func (c *Conn) linkForPut(ctx context.Context) (*link, error) {
	l, err := c.current(ctx)
	if err == nil && c.cfg.Mode == Transacted && c.workLost.Load() {
		err = errWorkLost
	}
	if err == nil {
		err = c.takeDoubt()
	}
	return l, err
}

// linkForSettling returns no link if a break has ended the unit of work already.
func (c *Conn) linkForSettling(ctx context.Context, how mqwire.Type) (*link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l := c.link.Load()
	gone := l.isBroken() && c.reconnects()
	if gone {
		c.noteLosses(l)
	}
	switch lost := c.workLost.Swap(false); {
	case lost && how == mqwire.TypeCommit:
		return nil, errWorkLost
	case lost, gone && (how == mqwire.TypeBackout || !c.cfg.Mode.automatic()):
		return nil, nil
	case how == mqwire.TypeCommit && c.cfg.Mode.automatic():
		if c.ackedOn != nil && c.ackedOn.isBroken() {
			c.ackedOn = nil
			return nil, failuref(object.ConnectionBroken, "messages that were got before the break may come again")
		}
		if gone {
			return nil, nil
		}
	}
	return l, nil
}

// unlessGone is for closing a handle, which a break has done if the connection outlives that.
func (c *Conn) unlessGone(err error) error {
	if c.reconnects() && errors.Is(err, ConnectionBroken) {
		return nil
	}
	return err
}

func (p *Producer) reopen(ctx context.Context, l *link) (*opened, error) {
	p.reopening.Lock()
	defer p.reopening.Unlock()
	switch o := p.opened.Load(); {
	case o == nil:
		return nil, errProducerClosed
	case o.link == l:
		return o, nil
	}
	err := p.open(ctx, l)
	return p.opened.Load(), err
}

// reopen says so if the consumer cannot go on from where it was.
func (r *Consumer) reopen(ctx context.Context, l *link) error {
	if r.destination.Kind == message.TemporaryQueue {
		return failuref(object.QueueDeleted, "the temporary queue ended with the connection that made it")
	}
	err := r.open(ctx, l)
	switch {
	case err != nil:
		return err
	case r.options.Browse:
		return failuref(object.ConnectionBroken, "the connection was made again, and browsing starts over")
	case r.destination.IsTopic() && r.options.Durable == "":
		return failuref(object.ConnectionBroken, "the connection was made again, and publications may have been missed")
	}
	return nil
}
