package openwire

import (
	"sync"

	"github.com/waybillmq/waybill/internal/openwire/wire"
)

const (
	// With this many commands unsent, a connection stops reading new ones.
	outboxPause = 8 << 10
	// Advisories come from other connections, which must not wait. A client
	// that falls this far behind them is dropped.
	outboxLimit = 256 << 10
)

// outbox is the work that waits for a connection's writer. Its lock is held
// over no call that waits, so the core may post to it from any callback.
type outbox struct {
	wake chan struct{} // passes the writer to its own goroutine
	// lend reports whether another goroutine will run the writer as an errand.
	lend func() bool

	mu       sync.Mutex
	drained  sync.Cond
	commands []wire.Structure
	ready    []*consumer // that may have messages to dispatch
	closed   bool
	// busy is set while someone runs the writer or is about to; stale, if work has come meanwhile.
	busy, stale bool
}

func (o *outbox) init(lend func() bool) {
	o.lend = lend
	o.wake = make(chan struct{}, 1)
	o.drained.L = &o.mu
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// rouse sees to it that the writer runs. The caller holds mu.
func (o *outbox) rouse() {
	if o.busy {
		o.stale = true
		return
	}
	if o.busy = true; !o.lend() {
		signal(o.wake)
	}
}

// rest ends a run of the writer, unless it reports that there is more to do.
func (o *outbox) rest() (rested bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.busy, o.stale = o.stale, false
	return !o.busy
}

// post queues a command and returns how many are now waiting.
func (o *outbox) post(command wire.Structure) (waiting int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return 0
	}
	o.commands = append(o.commands, command)
	o.rouse()
	return len(o.commands)
}

// schedule has the writer look at a consumer.
func (o *outbox) schedule(k *consumer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !k.scheduled {
		k.scheduled = true
		o.ready = append(o.ready, k)
		o.rouse()
	}
}

// takeCommands returns the waiting commands, and reuses the slice it is given.
func (o *outbox) takeCommands(spare []wire.Structure) []wire.Structure {
	clear(spare)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.commands, spare = spare[:0], o.commands
	o.drained.Broadcast()
	return spare
}

// takeReady is takeCommands for the scheduled consumers.
func (o *outbox) takeReady(spare []*consumer) []*consumer {
	clear(spare)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return spare[:0]
	}
	o.ready, spare = spare[:0], o.ready
	for _, k := range spare {
		k.scheduled = false
	}
	return spare
}

// awaitRoom blocks while the client is far behind in reading its responses.
func (o *outbox) awaitRoom() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.commands) >= outboxPause && !o.closed {
		o.drained.Wait()
	}
}

// close drops whatever is posted from now on.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.drained.Broadcast()
	o.rouse()
}

func (o *outbox) isClosed() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.closed
}
