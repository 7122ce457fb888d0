package openwire

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	// maxBacklogBytes is how far a connection is read past a send that waits.
	maxBacklogBytes = 32 << 20
	// parkedOverhead is roughly what a waiting send takes beside its message's own size.
	parkedOverhead = 1024

	shortestRetry = time.Millisecond
	longestRetry  = 100 * time.Millisecond
)

// backlog holds the asynchronous sends that found their queue or the disk full.
// Nobody could be told that they failed, so they wait. The reader goes on, since
// the acknowledgements that would make room may be behind them on the socket.
type backlog struct {
	bytes    atomic.Int64
	retrying sync.WaitGroup // has a goroutine while anything waits

	mu     sync.Mutex
	shrunk sync.Cond
	lines  map[wire.Destination]*line // nil while nothing waits
}

// line is the sends that wait for one destination, oldest first.
type line struct {
	sends []send
	cause error
}

func (s *send) weight() int64 { return int64(s.message.Size() + parkedOverhead) }

// obstacle returns why earlier sends to d still wait, if any do. A later one may not pass them.
func (b *backlog) obstacle(d wire.Destination) error {
	if b.bytes.Load() == 0 {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if l := b.lines[d]; l != nil {
		return l.cause
	}
	return nil
}

// park makes a send wait. It blocks while the backlog is over its limit.
func (cl *client) park(s send, cause error) {
	cl.flush()
	b := &cl.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lines == nil {
		b.lines, b.shrunk.L = map[wire.Destination]*line{}, &b.mu
		b.retrying.Go(cl.retryBacklog)
	}
	l := b.lines[s.destination]
	if l == nil {
		l = &line{cause: cause}
		b.lines[s.destination] = l
	}
	l.sends = append(l.sends, s)
	b.bytes.Add(s.weight())
	for b.bytes.Load() > maxBacklogBytes {
		cl.whilePaused(b.shrunk.Wait)
	}
}

// retryBacklog runs until nothing waits. It outlives the socket, if need be.
func (cl *client) retryBacklog() {
	b := &cl.backlog
	var p producer
	defer p.closeTargets()
	unit := cl.core.Begin()
	for pause, done := shortestRetry, false; !done; {
		select {
		case <-time.After(pause):
		case <-cl.ctx.Done():
			cl.dropBacklog()
			return
		}
		pause = min(2*pause, longestRetry)

		b.mu.Lock()
		for d, l := range b.lines {
			for len(l.sends) > 0 && cl.retry(&p, unit, l.sends[0]) {
				b.bytes.Add(-l.sends[0].weight())
				l.sends[0], l.sends, pause = send{}, l.sends[1:], shortestRetry
			}
			if len(l.sends) == 0 {
				delete(b.lines, d)
			}
		}
		if done = len(b.lines) == 0; done {
			b.lines = nil
		}
		b.shrunk.Broadcast()
		b.mu.Unlock()
	}
}

// retry reports whether the send is dealt with.
func (cl *client) retry(p *producer, unit *qmgr.Unit, s send) bool {
	s.message = new(*s.message) // a put takes its message over, even if it is rolled back
	err := p.put(cl, unit, &s)
	if err == nil {
		unit.CommitThen(cl.report)
	} else {
		_ = unit.Rollback() // only a branch can fail to
		if qmgr.IsFull(err) {
			return false
		}
		cl.logger.Warn("an asynchronous send failed after waiting for room", "error", err)
		cl.report(err)
	}
	cl.releaseWindow(&s)
	return true
}

func (cl *client) dropBacklog() {
	b := &cl.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	for d, l := range b.lines {
		cl.logger.Warn("unconfirmed sends that waited for room were dropped, as their connection was stopped",
			"destination", d.Name, "messages", len(l.sends))
	}
	b.lines = nil
	b.bytes.Store(0)
	b.shrunk.Broadcast()
}
