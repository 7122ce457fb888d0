package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

const (
	// grace is how long the queue manager has to wind up a call whose context has
	// ended. After that the connection is broken, since its state is unknown.
	grace = 5 * time.Second
	// gatherTime is how long after one write a put that needs no answer waits for company.
	gatherTime = 200 * time.Microsecond
)

// link is a socket on which any number of calls may be under way. It has no
// goroutine between the callers and the network: each writes for itself, and one
// of those that wait reads for all.
type link struct {
	socket     net.Conn
	qmgr       string
	maxMessage int
	// heard is set by each sign of the queue manager's life.
	heard atomic.Bool

	writing chan struct{} // a lock that can be given up on; it is taken before mu
	sending

	mu sync.Mutex
	// changed announces that something was read, or that waiting should end.
	changed sync.Cond
	receiving
	pending     map[uint32]*call
	lastRequest uint32
	// streams holds those in use. Whatever comes for another is stale.
	streams map[mqwire.Handle]*stream
	// uncommitted and unconfirmed say that a break would lose a unit of work, or puts outside one.
	uncommitted, unconfirmed bool
	// refused holds the puts that failed after they had returned, until a call reports them.
	refused []Refusal
	// lagging is the mark before the latest, which the next put waits for.
	lagging *call
	closing bool
	err     error
	broken  chan struct{} // closed once err is set
}

// sending is what the writing lock guards.
type sending struct {
	out      *mqwire.Writer
	writeCtx context.Context // the holder's
	flushed  time.Time
	flusher  *time.Timer
	// gathering, which can be read without the lock, says that flusher will run.
	gathering atomic.Bool
	// finished says that the disconnect has been sent.
	finished bool
	// mark is the latest call that asks how far the queue manager has got, and unmarked the bytes put since.
	mark     *call
	unmarked int
	flows    []mqwire.Flow   // scratch
	outgoing compactCall     // scratch
	message  message.Message // scratch
}

// A call is a question, and then its answer, which is decoded into the same parts.
type call struct {
	kind  mqwire.Type
	head  mqwire.Call // the first of parts, in an MQI call
	parts []mqwire.Part
	// answer, if set, is what the reply is decoded into in place of parts.
	answer mqwire.Part
	// collects has the answer take the link's refused puts along.
	collects bool
	refused  []Refusal
	done     bool
}

func mqiCall(kind mqwire.Type, h mqwire.Handle, body ...mqwire.Part) *call {
	c := &call{kind: kind, head: mqwire.Call{Handle: h}}
	c.parts = append([]mqwire.Part{&c.head}, body...)
	return c
}

func newLink(socket net.Conn) *link {
	l := &link{
		socket: socket, writing: make(chan struct{}, 1), broken: make(chan struct{}),
		pending: map[uint32]*call{}, streams: map[mqwire.Handle]*stream{},
	}
	l.in, l.out, l.writeCtx, l.changed.L = mqwire.NewReader(l), mqwire.NewWriter(l), context.Background(), &l.mu
	l.flusher, l.patroller = stoppedTimer(l.flushGathered), stoppedTimer(l.patrol)
	return l
}

func stoppedTimer(run func()) *time.Timer {
	timer := time.AfterFunc(time.Hour, run)
	timer.Stop()
	return timer
}

func conversationHeader(kind mqwire.Type, request uint32, flags mqwire.Flags) mqwire.Header {
	return mqwire.Header{Scope: mqwire.Conversation, Conversation: 1, Request: request, Type: kind, Flags: flags | mqwire.FlagWhole}
}

// fail breaks the connection, which backs out its unit of work, and returns the first failure.
func (l *link) fail(cause error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.abort(cause)
	return l.err
}

// abort is fail for a caller that holds mu.
func (l *link) abort(cause error) {
	if l.err == nil {
		l.err = failure(object.ConnectionBroken, cause)
		_ = l.socket.SetDeadline(longAgo) // or TLS could wait to say goodbye
		l.socket.Close()
		close(l.broken)
		l.changed.Broadcast()
	}
}

// clear resets one of the flags that mu guards.
func (l *link) clear(flag *bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*flag = false
}

func (l *link) isBroken() bool {
	select {
	case <-l.broken:
		return true
	default:
		return false
	}
}

var (
	errClosed = failure(object.ConnectionBroken, net.ErrClosed)
	errSilent = errors.New("the queue manager does not respond")
)

// lock takes the writing lock.
func (l *link) lock(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !l.tryLock() {
		select {
		case l.writing <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if l.writeCtx = ctx; l.finished {
		l.unlock()
		return errClosed
	}
	return nil
}

func (l *link) tryLock() bool {
	select {
	case l.writing <- struct{}{}:
		return true
	default:
		return false
	}
}

func (l *link) unlock() {
	l.writeCtx = context.Background()
	<-l.writing
}

// write sends what the consumers have to report and then what gather adds, together.
func (l *link) write(ctx context.Context, gather func()) error {
	if err := l.lock(ctx); err != nil {
		return err
	}
	defer l.unlock()
	l.report()
	gather()
	return l.flush()
}

func nothingMore() {}

// flush needs the writing lock.
func (l *link) flush() error {
	if err := l.out.Flush(); err != nil {
		return l.fail(err)
	}
	return nil
}

// flushSoon writes at once on a quiet link, and lets a burst share its writes. It needs the writing lock.
func (l *link) flushSoon(now time.Time) error {
	if now.Sub(l.flushed) > gatherTime {
		return l.flush()
	}
	if !l.gathering.Swap(true) {
		l.flusher.Reset(gatherTime)
	}
	return nil
}

func (l *link) flushGathered() {
	_ = l.write(context.Background(), func() { l.gathering.Store(false) }) // a failure breaks the link
}

// Write serves out. It breaks the link if it outlasts the writer's context by the grace.
func (l *link) Write(p []byte) (int, error) {
	if ctx := l.writeCtx; ctx.Done() != nil {
		written := make(chan struct{})
		defer close(written)
		defer context.AfterFunc(ctx, func() {
			select {
			case <-written:
			case <-time.After(grace):
				_ = l.fail(errSilent)
			}
		})()
	}
	n, err := l.socket.Write(p)
	if l.flushed = time.Now(); err != nil {
		return n, l.fail(err)
	}
	if n >= mqwire.MaxSegment {
		l.heard.Store(true) // a heartbeat would wait behind a long message
	}
	return n, nil
}

// ask adds a call to what is being written.
func (l *link) ask(c *call) {
	l.out.Send(conversationHeader(c.kind, l.register(c), 0), c.parts...)
}

func (l *link) register(c *call) (request uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastRequest = max(l.lastRequest+1, mqwire.AsyncRequest+1)
	l.pending[l.lastRequest] = c
	return l.lastRequest
}

// wait returns the outcome of a call that was sent. It outlasts the call's
// context, by the grace at most, so that the caller knows what happened.
func (l *link) wait(ctx context.Context, c *call) error {
	answered := func(ctx context.Context) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.await(ctx, func() bool { return c.done })
	}
	err := answered(ctx)
	if err != nil && !l.isBroken() {
		longer, cancel := context.WithTimeout(context.Background(), grace)
		defer cancel()
		err = answered(longer)
	}
	switch {
	case err != nil:
		return l.fail(fmt.Errorf("%w: %w", errSilent, ctx.Err()))
	case c.head.Completion == mqwire.Failed:
		return failure(c.head.Reason, nil)
	}
	return nil
}

func (l *link) do(ctx context.Context, c *call) error {
	if err := l.write(ctx, func() { l.ask(c) }); err != nil {
		return err
	}
	return l.wait(ctx, c)
}
