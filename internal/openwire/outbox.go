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

// outbox is the work that waits for a connection's writer. Its lock is never
// held over another call, so the core may post to it from any callback.
type outbox struct {
	wake chan struct{} // holds one signal for the writer

	mu       sync.Mutex
	drained  sync.Cond
	commands []wire.Structure
	ready    []*consumer // that may have messages to dispatch
	closed   bool
}

func (o *outbox) init() {
	o.wake = make(chan struct{}, 1)
	o.drained.L = &o.mu
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// post queues a command and returns how many are now waiting.
func (o *outbox) post(command wire.Structure) (waiting int) {
	o.mu.Lock()
	if !o.closed {
		o.commands = append(o.commands, command)
		waiting = len(o.commands)
	}
	o.mu.Unlock()
	signal(o.wake)
	return waiting
}

// schedule has the writer look at a consumer.
func (o *outbox) schedule(k *consumer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !k.scheduled {
		k.scheduled = true
		o.ready = append(o.ready, k)
		signal(o.wake)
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
	signal(o.wake)
}

func (o *outbox) isClosed() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.closed
}
