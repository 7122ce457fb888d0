package client

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
)

// grace is how long the queue manager has to wind up a call whose context has
// ended. After that the connection is broken, since its state is unknown.
const grace = 5 * time.Second

// link is a socket on which any number of calls may be under way.
type link struct {
	socket net.Conn
	in     *mqwire.Reader // only the reading goroutine uses it, once that has started

	writing chan struct{} // a lock that can be given up on; it guards out
	out     *mqwire.Writer

	mu          sync.Mutex
	pending     map[uint32]*call
	lastRequest uint32

	// pushed has room for the answer to the one get that may be under way.
	pushed chan *mqwire.AsyncMessage

	breakOnce sync.Once
	broken    chan struct{}
	err       error // set before broken closes
	workers   sync.WaitGroup
}

// A call is a question, and then its answer, which is decoded into the same parts.
type call struct {
	kind  mqwire.Type
	flags mqwire.Flags
	head  mqwire.Call // the first of parts, in an MQI call
	parts []mqwire.Part
	// answer, if set, is what the reply is decoded into in place of parts.
	answer mqwire.Part
	// done is nil for a segment that has no answer. Until it is closed, the
	// reading goroutine may write to the parts.
	done chan struct{}
}

func mqiCall(kind mqwire.Type, h mqwire.Handle, body ...mqwire.Part) *call {
	c := &call{kind: kind, head: mqwire.Call{Handle: h}, done: make(chan struct{})}
	c.parts = append([]mqwire.Part{&c.head}, body...)
	return c
}

func newLink(socket net.Conn) *link {
	return &link{
		socket: socket, in: mqwire.NewReader(socket), out: mqwire.NewWriter(socket),
		writing: make(chan struct{}, 1), pushed: make(chan *mqwire.AsyncMessage, 1), broken: make(chan struct{}),
		pending: map[uint32]*call{},
	}
}

func conversationHeader(kind mqwire.Type, request uint32, flags mqwire.Flags) mqwire.Header {
	return mqwire.Header{Scope: mqwire.Conversation, Conversation: 1, Request: request, Type: kind, Flags: flags | mqwire.FlagWhole}
}

// abort breaks the connection, which backs out its unit of work.
func (l *link) abort(cause error) {
	l.breakOnce.Do(func() {
		l.err = failure(object.ConnectionBroken, cause)
		l.socket.Close()
		close(l.broken)
	})
}

// fail aborts, and returns the first failure.
func (l *link) fail(cause error) error {
	l.abort(cause)
	return l.err
}

// send writes the calls together.
func (l *link) send(ctx context.Context, calls ...*call) error {
	return l.write(ctx, func() {
		for _, c := range calls {
			l.out.Send(conversationHeader(c.kind, l.register(c), c.flags), c.parts...)
		}
	})
}

func (l *link) write(ctx context.Context, gather func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case l.writing <- struct{}{}:
		defer func() { <-l.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	defer l.breakIfStuck(ctx)()
	gather()
	if err := l.out.Flush(); err != nil {
		return l.fail(err)
	}
	return nil
}

// breakIfStuck breaks the connection unless finished is called within the grace
// that follows the end of ctx.
func (l *link) breakIfStuck(ctx context.Context) (finished func()) {
	if ctx.Done() == nil {
		return func() {}
	}
	done := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(grace):
			l.abort(fmt.Errorf("the queue manager does not respond: %w", ctx.Err()))
		}
	})
	return func() {
		stop()
		close(done)
	}
}

func (l *link) register(c *call) (request uint32) {
	if c.done == nil {
		return mqwire.AsyncRequest
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastRequest = max(l.lastRequest+1, mqwire.AsyncRequest+1)
	l.pending[l.lastRequest] = c
	return l.lastRequest
}

// wait returns the outcome of a call that was sent. It outlasts the call's
// context, by the grace at most, so that the caller knows what happened.
func (l *link) wait(ctx context.Context, c *call) error {
	select {
	case <-c.done:
	case <-l.broken:
	case <-ctx.Done():
		defer l.breakIfStuck(ctx)()
		return l.wait(context.Background(), c)
	}
	select {
	case <-c.done:
	default:
		return l.err
	}
	if c.head.Completion == mqwire.Failed {
		return failure(c.head.Reason, nil)
	}
	return nil
}

func (l *link) do(ctx context.Context, c *call) error {
	if err := l.send(ctx, c); err != nil {
		return err
	}
	return l.wait(ctx, c)
}

func (l *link) read() {
	for {
		segment, err := l.in.Read()
		if err == nil {
			err = l.dispatch(segment)
		}
		if err != nil {
			l.abort(err)
			return
		}
	}
}

func (l *link) dispatch(segment *mqwire.Segment) error {
	switch segment.Type {
	case mqwire.TypeAsyncMessage:
		return l.takePush(segment)
	case mqwire.TypeHeartbeat:
		if header := segment.Header; header.Flags&mqwire.FlagConfirm != 0 {
			header.Flags &^= mqwire.FlagConfirm
			// Reading must go on while the answer waits to be written. A failure breaks the link.
			l.workers.Go(func() { _ = l.write(context.Background(), func() { l.out.Send(header) }) })
		}
		return nil
	case mqwire.TypeStatus:
		return statusOf(segment)
	case mqwire.TypeNotification:
		if segment.Request == mqwire.AsyncRequest {
			return nil // the answer to the request says the same
		}
	}
	l.mu.Lock()
	c := l.pending[segment.Request]
	delete(l.pending, segment.Request)
	l.mu.Unlock()
	if c == nil {
		return fmt.Errorf("a segment of type 0x%02X answers no call", segment.Type)
	}
	if c.answer != nil {
		c.parts = []mqwire.Part{c.answer}
	}
	if err := segment.Decode(c.parts...); err != nil {
		return err
	}
	for _, part := range c.parts {
		if get, ok := part.(*mqwire.Get); ok {
			get.Data.Body = segment.Keep(get.Data.Body)
		}
	}
	close(c.done)
	return nil
}

func (l *link) takePush(segment *mqwire.Segment) error {
	pushed := &mqwire.AsyncMessage{}
	if err := segment.Decode(pushed); err != nil {
		return err
	}
	pushed.Data.Body = segment.Keep(pushed.Data.Body)
	select {
	case l.pushed <- pushed:
		return nil
	default:
		return fmt.Errorf("the message %v was not asked for", pushed.MD.ID)
	}
}
