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
// A consumer that keeps up is sent messages ahead, which go back unharmed if it
// slows or closes. Acknowledgements, puts in a transaction and non-persistent puts
// do not wait for an answer; a later call reports their failure. A persistent put
// outside a transaction, and a commit, return only once they are on disk.
//
// A context that ends stops a call that is waiting for a message or has not been
// sent. A call that has been sent waits up to five seconds more for its result,
// and then breaks the connection. So only ConnectionBroken leaves it unknown
// whether a put or commit took effect.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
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
	// Reconnect is how long a call that finds the connection broken tries to make
	// another. Zero is never. No put or commit is ever repeated: the one that a
	// break interrupts fails with ConnectionBroken, and a unit of work with BackedOut.
	Reconnect time.Duration
}

// Mode says when the messages that a connection gets leave their queues for good.
type Mode uint8

const (
	// AutoAck acknowledges the messages that Get has returned, with the connection's
	// next call or after 10 ms. After a failure the latest may come again, with a
	// BackoutCount. Commit and Close wait until the acknowledgements are on disk.
	AutoAck Mode = iota
	// ClientAck leaves it to Commit, which covers all that the connection has got.
	// Puts take effect at once.
	ClientAck
	// DupsOK is the JMS name for such lazy acknowledgement, and acts as AutoAck does.
	DupsOK
	// Transacted holds back both puts and acknowledgements until Commit.
	Transacted
)

func (m Mode) automatic() bool { return m == AutoAck || m == DupsOK }

// Target is the kind of program that will read the messages.
type Target uint8

const (
	// TargetJMS, or targetClient=0, sends JMS headers and properties in an RFH2.
	TargetJMS Target = iota
	// TargetMQ, or targetClient=1, sends the descriptor and the bare body.
	TargetMQ
)

// Conn is a connection to a queue manager. Without Config.Reconnect,
// ConnectionBroken is final: Close it and Dial again.
type Conn struct {
	address string
	cfg     Config
	link    atomic.Pointer[link]

	// A message id is idPrefix and a count.
	idPrefix [16]byte
	lastID   atomic.Uint64

	// turn is held during a get and whatever ends the unit of work. Otherwise a
	// commit could consume a message that the application has yet to see.
	turn sync.Mutex

	reconnection
}

// Dial connects to the queue manager at address, which is "host:port".
//
// For a replicated queue manager, list every node with commas between. Dial tries each
// once, in order. HostNotAvailable means that none serves, as during an election.
func Dial(ctx context.Context, address string, cfg Config) (*Conn, error) {
	if cfg.Mode > Transacted || cfg.Target > TargetMQ {
		return nil, during("connect to "+address, failuref(object.OptionsError, "unknown Mode or Target"))
	}
	l, err := dialAny(ctx, address, &cfg)
	if err != nil {
		return nil, err
	}
	c := &Conn{address: address, cfg: cfg}
	c.cfg.QMgr = l.qmgr // no other will do for a reconnection
	c.dialling = make(chan struct{}, 1)
	c.life, c.endLife = context.WithCancel(context.Background())
	rand.Read(c.idPrefix[copy(c.idPrefix[:], "AMQ "):])
	c.link.Store(l)
	return c, nil
}

// QMgr returns the queue manager's name.
func (c *Conn) QMgr() string { return c.cfg.QMgr }

func (c *Conn) newID() (id message.ID) {
	binary.BigEndian.PutUint64(id[copy(id[:], c.idPrefix[:]):], c.lastID.Add(1))
	return id
}

// Commit acknowledges all the messages that the connection has got, and in
// Transacted mode releases its puts. It returns once that is on disk. If the queue
// manager refused a put that had returned nil, it rolls back and fails with BackedOut
// and that put's reason.
func (c *Conn) Commit(ctx context.Context) error {
	return during("commit", c.inTurn(func() error { return c.settle(ctx, mqwire.TypeCommit) }))
}

// Rollback returns the unacknowledged messages to their queues, with their
// backout counts raised, and in Transacted mode drops the puts.
func (c *Conn) Rollback(ctx context.Context) error {
	return during("roll back", c.inTurn(func() error { return c.settle(ctx, mqwire.TypeBackout) }))
}

// Flush returns once the queue manager has all the connection's puts. It reports
// the failure of one that did not wait for its answer.
func (c *Conn) Flush(ctx context.Context) error {
	l, err := c.linkForPut(ctx)
	if err == nil {
		err = c.confirmPuts(ctx, l)
	}
	return during("flush", err)
}

func (c *Conn) confirmPuts(ctx context.Context, l *link) error {
	asked := mqiCall(mqwire.TypeStat, 0, &mqwire.Stat{})
	asked.collects = c.cfg.Mode != Transacted
	err := l.write(ctx, func() {
		l.clear(&l.unconfirmed)
		l.ask(asked)
	})
	if err == nil {
		err = l.wait(ctx, asked)
	}
	if err != nil || asked.collects {
		return cmp.Or(err, lateError(asked.refused))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.refused) > 0 {
		return doomed(l.refused)
	}
	return nil
}

var errInProgress = failuref(object.CallInProgress, "another goroutine is in a get, commit or rollback on this connection")

func (c *Conn) inTurn(work func() error) error {
	if !c.turn.TryLock() {
		return errInProgress
	}
	defer c.turn.Unlock()
	return work()
}

// settle needs the turn.
func (c *Conn) settle(ctx context.Context, how mqwire.Type) error {
	l, err := c.linkForSettling(ctx, how)
	if l == nil {
		return err
	}
	if how == mqwire.TypeBackout {
		l.recallAll() // or they would overtake the messages that go back
	}
	asked := mqiCall(how, 0)
	asked.collects = c.cfg.Mode == Transacted
	err = l.write(ctx, func() {
		l.clear(&l.uncommitted)
		if how == mqwire.TypeCommit {
			c.ackedOn = nil
		}
		l.ask(asked)
	})
	if err == nil {
		err = l.wait(ctx, asked)
	}
	if errors.Is(err, BackedOut) {
		if l.recallAll(); len(asked.refused) > 0 {
			return doomed(asked.refused)
		}
	}
	return err
}

// Close ends the connection, with its consumers, producers and temporary queues.
// It rolls back what is not committed, and any call in progress may fail. Like
// Flush, it reports non-persistent puts that failed.
func (c *Conn) Close() error {
	if c.life.Err() != nil {
		return nil
	}
	c.endLife()
	c.dialling <- struct{}{} // a reconnection has ended, and no other begins
	l := c.link.Load()
	<-c.dialling
	defer l.fail(net.ErrClosed) //nolint:errcheck // it returns its own cause
	defer time.AfterFunc(grace, func() { _ = l.fail(errSilent) }).Stop()

	l.mu.Lock()
	l.closing = true
	l.mu.Unlock()
	l.recallAll()
	// A disconnect commits, so the backout goes first.
	backout, last := mqiCall(mqwire.TypeBackout, 0), mqiCall(mqwire.TypeDisconnect, 0)
	last.collects = c.cfg.Mode != Transacted
	err := l.write(context.Background(), func() {
		l.ask(backout)
		l.ask(last)
		l.finished = true
	})
	if err == nil {
		err = l.wait(context.Background(), last)
	}
	return during("close", cmp.Or(err, c.takeDoubt(), lateError(last.refused)))
}
