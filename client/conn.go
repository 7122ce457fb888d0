// Package client connects Go programs to a Waybill queue manager, over the MQ
// protocol and without cgo.
//
// A Conn is like a JMS session: it has one unit of work, and one way of
// acknowledging. Any number of goroutines may put through it at once, and their
// puts share the trip and the disk write. It takes one get, commit or rollback at
// a time, and answers another with CallInProgress, so give each consuming
// goroutine a Conn of its own.
//
// Destinations are queue names or URIs, as message.ParseDestination reads them.
//
// A context that ends stops a call that is waiting for a message or has not been
// sent. A call that has been sent waits up to five seconds more for its result,
// and then breaks the connection. So only ConnectionBroken leaves it unknown
// whether a put or commit took effect.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
)

// DefaultChannel is the client channel that a new queue manager has.
const DefaultChannel = "DEV.APP.SVRCONN"

// Config describes a connection. The zero value suits a new queue manager.
type Config struct {
	// Channel defaults to DefaultChannel.
	Channel string
	// QMgr, if set, must be the queue manager's name.
	QMgr string
	// User and Password travel unencrypted unless TLS is set.
	User, Password string
	TLS            *tls.Config
	// Application names the program to operators. It defaults to the executable's name.
	Application string
	Mode        Mode
	// Target is the default for destinations that have no targetClient option.
	Target Target
}

// Mode says when the messages that a connection gets leave their queues for good.
type Mode uint8

const (
	// AutoAck acknowledges each message as Get returns it.
	AutoAck Mode = iota
	// ClientAck leaves it to Commit, which covers all that the connection has got.
	// Puts take effect at once.
	ClientAck
	// DupsOK acknowledges in batches, when a queue runs dry, and on Close. After
	// a failure, several messages may come again.
	DupsOK
	// Transacted holds back both puts and acknowledgements until Commit.
	Transacted
)

// Target is the kind of program that will read the messages.
type Target uint8

const (
	// TargetJMS, or targetClient=0, sends JMS headers and properties in an RFH2.
	TargetJMS Target = iota
	// TargetMQ, or targetClient=1, sends the descriptor and the bare body.
	TargetMQ
)

// Conn is a connection to a queue manager. It does not reconnect: after
// ConnectionBroken, Close it and Dial again.
type Conn struct {
	link       *link
	mode       Mode
	target     Target
	qmgr       string
	maxMessage int

	// turn is held during a get and whatever ends the unit of work. Otherwise a
	// commit could consume a message that is still on its way here.
	turn           sync.Mutex
	globalIndex    int32 // of the last message pushed
	unacknowledged int   // messages in the unit of work
}

// listPatience is how long one address of a list may take, as a frozen node accepts connections and says nothing.
const listPatience = 5 * time.Second

// Dial connects to the queue manager at address, which is "host:port".
//
// For a replicated queue manager, list every node with commas between. Dial tries each
// once, in order. HostNotAvailable means that none serves, as during an election.
func Dial(ctx context.Context, address string, cfg Config) (*Conn, error) {
	if !strings.Contains(address, ",") {
		return dialOne(ctx, address, cfg)
	}
	var silences []error
	for one := range strings.SplitSeq(address, ",") {
		attempt, cancel := context.WithTimeout(ctx, listPatience)
		c, err := dialOne(attempt, strings.TrimSpace(one), cfg)
		cancel()
		silent := errors.Is(err, HostNotAvailable) || errors.Is(err, ConnectionBroken) || errors.Is(err, context.DeadlineExceeded)
		if !silent || ctx.Err() != nil {
			return c, err
		}
		silences = append(silences, err)
	}
	return nil, during("connect to "+address, failure(object.HostNotAvailable, errors.Join(silences...)))
}

func dialOne(ctx context.Context, address string, cfg Config) (*Conn, error) {
	op := "connect to " + address
	if cfg.Mode > Transacted || cfg.Target > TargetMQ {
		return nil, during(op, failuref(object.OptionsError, "unknown Mode or Target"))
	}
	socket, err := dialSocket(ctx, address, cfg.TLS)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), during(op, err))
	}
	c := &Conn{link: newLink(socket), mode: cfg.Mode, target: cfg.Target}
	stop := context.AfterFunc(ctx, func() { socket.Close() })
	err = c.handshake(&cfg)
	if !stop() || err != nil {
		socket.Close()
		return nil, cmp.Or(ctx.Err(), during(op, err))
	}
	c.link.workers.Go(c.link.read)
	return c, nil
}

// QMgr returns the queue manager's name.
func (c *Conn) QMgr() string { return c.qmgr }

// Commit acknowledges all the messages that the connection has got, and in
// Transacted mode releases its puts. It returns once that is on disk.
func (c *Conn) Commit(ctx context.Context) error {
	return during("commit", c.inTurn(func() error { return c.settle(ctx, mqwire.TypeCommit) }))
}

// Rollback returns the unacknowledged messages to their queues, with their
// backout counts raised, and in Transacted mode drops the puts.
func (c *Conn) Rollback(ctx context.Context) error {
	return during("roll back", c.inTurn(func() error { return c.settle(ctx, mqwire.TypeBackout) }))
}

func (c *Conn) inTurn(work func() error) error {
	if !c.turn.TryLock() {
		return failuref(object.CallInProgress, "another goroutine is in a get, commit or rollback on this connection")
	}
	defer c.turn.Unlock()
	return work()
}

// settle needs the turn.
func (c *Conn) settle(ctx context.Context, how mqwire.Type) error {
	err := c.link.do(ctx, mqiCall(how, 0))
	if err == nil {
		c.unacknowledged = 0
	}
	return err
}

// Close ends the connection, with its consumers, producers and temporary queues.
// It rolls back what is not committed, and any call in progress fails.
func (c *Conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	err := c.inTurn(func() error {
		// A disconnect commits, which is right only for what the modes acknowledge themselves.
		calls := []*call{mqiCall(mqwire.TypeBackout, 0), mqiCall(mqwire.TypeDisconnect, 0)}
		if c.mode == DupsOK {
			calls = calls[1:]
		}
		if err := c.link.send(ctx, calls...); err != nil {
			return err
		}
		return c.link.wait(ctx, calls[len(calls)-1])
	})
	c.link.abort(net.ErrClosed)
	c.link.workers.Wait()
	if errors.Is(err, CallInProgress) || errors.Is(err, net.ErrClosed) {
		return nil // closing the socket has the same effect, or had it already
	}
	return during("close", err)
}
