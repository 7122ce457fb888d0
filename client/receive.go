package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
)

// patrolInterval is the longest that an acknowledgement waits for a write to join.
const patrolInterval = 10 * time.Millisecond

var longAgo = time.Unix(1, 0)

// receiving is a link's reading side. Its mu guards this.
type receiving struct {
	// in belongs to whoever has set reading.
	in      *mqwire.Reader
	reading bool
	waiters int
	// attended says that a read has ended since the last patrol.
	attended   bool
	patroller  *time.Timer
	patrolling bool
	incoming   compactCall // scratch
}

// compactCall is the body of a segment that carries a compact message.
type compactCall struct {
	head mqwire.Call
	body mqwire.Compact
}

// Read serves in.
func (l *link) Read(p []byte) (int, error) {
	n, err := l.socket.Read(p)
	if n > 0 {
		l.heard.Store(true)
	}
	return n, err
}

// await returns when done holds, ctx ends or the link breaks. It needs mu, and lets go of it meanwhile.
func (l *link) await(ctx context.Context, done func() bool) error {
	if done() {
		return nil
	}
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, l.interrupt)()
	}
	l.waiters++
	defer func() { l.waiters-- }()
	for !done() {
		switch {
		case l.err != nil:
			return l.err
		case ctx.Err() != nil:
			return ctx.Err()
		case l.reading:
			l.changed.Wait()
		default:
			l.readSome()
		}
	}
	return nil
}

// interrupt has every waiter look at its context.
func (l *link) interrupt() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reading {
		_ = l.socket.SetReadDeadline(longAgo) // fails only on a closed socket, which ends the read too
	}
	l.changed.Broadcast()
}

// readSome waits for a segment, and handles it with those that came along. It needs mu.
func (l *link) readSome() {
	l.reading = true
	l.mu.Unlock()
	segment, err := l.in.Read()
	l.mu.Lock()
	for now := time.Now(); err == nil; segment, err = l.in.Read() {
		if err = l.dispatch(segment, now); err != nil || !l.in.Ready() {
			break
		}
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = l.socket.SetReadDeadline(time.Time{})
	}
	if err != nil {
		l.abort(err)
	}
	l.reading, l.attended = false, true
	l.changed.Broadcast()
	l.patrolSoon()
}

func (l *link) dispatch(segment *mqwire.Segment, now time.Time) error {
	switch {
	case segment.Type == mqwire.TypeCompactMessage:
		return l.takeCompact(segment, now)
	case segment.Type == mqwire.TypeAsyncMessage:
		return l.takeMessage(segment, now)
	case segment.Type == mqwire.TypeHeartbeat:
		if header := segment.Header; header.Flags&mqwire.FlagConfirm != 0 {
			header.Flags &^= mqwire.FlagConfirm
			go l.beat(header) // reading must go on while the answer waits to be written
		}
		return nil
	case segment.Type == mqwire.TypeStatus:
		return statusOf(segment)
	case segment.Request == mqwire.AsyncRequest && segment.Type == mqwire.TypeNotification:
		return l.takePause(segment)
	case segment.Request == mqwire.AsyncRequest:
		return l.takeRefusal(segment)
	}
	c := l.pending[segment.Request]
	if c == nil {
		return fmt.Errorf("a segment of type 0x%02X answers no call", segment.Type)
	}
	delete(l.pending, segment.Request)
	if c.collects {
		c.refused, l.refused = l.refused, nil
	}
	var err error
	if c.answer != nil {
		err = segment.Decode(c.answer)
	} else {
		err = segment.Decode(c.parts...)
	}
	c.done = err == nil
	return err
}

func (l *link) beat(header mqwire.Header) {
	_ = l.write(context.Background(), func() { l.out.Send(header) }) // a failure breaks the link
}

func (l *link) takeRefusal(segment *mqwire.Segment) error {
	var head mqwire.Call
	var put mqwire.Put
	var body mqwire.Part = &put
	if segment.Type == mqwire.TypeCompactPut.Reply() {
		body = (*mqwire.MessageID)(&put.MD.ID)
	}
	err := segment.Decode(&head, body)
	l.refused = append(l.refused, Refusal{put.MD.ID, Reason(head.Reason)})
	return err
}

// patrolSoon needs mu.
func (l *link) patrolSoon() {
	if !l.patrolling && l.err == nil {
		l.patrolling = true
		l.patroller.Reset(patrolInterval)
	}
}

// patrol does what no caller has come to do: it reads, sends acknowledgements,
// and gives back the messages that wait for a consumer that has gone slow.
func (l *link) patrol() {
	l.mu.Lock()
	l.patrolling = false
	if !l.reading && !l.attended {
		go l.listen()
	}
	l.attended = false
	again, owes, now := !l.reading, false, time.Now()
	for h, s := range l.streams {
		s.review(now)
		switch {
		case s.owes():
			again, owes = true, true
		case s.getting:
		case s.idle():
			delete(l.streams, h)
		default:
			again = true
		}
	}
	if again {
		l.patrolSoon()
	}
	l.mu.Unlock()

	if owes && l.tryLock() {
		defer l.unlock()
		if !l.finished {
			l.report()
			_ = l.flush() // a failure breaks the link
		}
	}
}

// listen reads until a caller is there to take over.
func (l *link) listen() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.err == nil && !l.reading && l.waiters == 0 {
		l.readSome()
	}
}
