package channel

import (
	"context"
	"slices"
	"sync"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// windowBytes bounds the messages in flight, which stay in memory.
const windowBytes = 32 << 20

// window holds the batches that are sent and not yet confirmed. One goroutine
// adds to it and another confirms.
type window struct {
	mu    sync.Mutex
	chain sequence.Standing
	units []*qmgr.Unit // these two run beside chain.InDoubt
	sizes []int
	bytes int
	// allowed starts at one batch and grows with each that is confirmed, so that
	// little is ever in doubt with a receiver that is stuck.
	allowed int
	moved   chan struct{}
}

// restart empties the window, and returns the units of the batches that were in it.
func (w *window) restart() []*qmgr.Unit {
	units := w.units
	w.chain.InDoubt, w.units, w.sizes, w.bytes = nil, nil, nil, 0
	w.allowed, w.moved = 1, make(chan struct{}, 1)
	return units
}

// awaitRoom returns where the next batch starts, and how many batches and
// messages may follow. No two messages in flight have the same number.
func (w *window) awaitRoom(ctx context.Context, wrap int) (tip sequence.Position, batches, messages int, err error) {
	for ctx.Err() == nil {
		w.mu.Lock()
		tip, batches, messages = w.chain.Tip(), w.allowed-len(w.units), wrap-w.chain.Unconfirmed()
		full := w.bytes >= windowBytes
		w.mu.Unlock()
		if batches > 0 && messages > 0 && !full {
			return tip, batches, messages, nil
		}
		select {
		case <-w.moved:
		case <-ctx.Done():
		}
	}
	return tip, 0, 0, ctx.Err()
}

func (w *window) empty() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.units) == 0
}

func (w *window) add(batch sequence.Batch, unit *qmgr.Unit, size int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.chain.InDoubt, w.units, w.sizes = append(w.chain.InDoubt, batch), append(w.units, unit), append(w.sizes, size)
	w.bytes += size
}

// reached returns the batches up to one that the receiver has stored.
func (w *window) reached(id sequence.LUWID) ([]sequence.Batch, []*qmgr.Unit, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n, known := w.chain.Reached(id)
	if !known {
		return nil, nil, malformed("batch %s was confirmed and never sent", id)
	}
	return w.chain.InDoubt[:n], slices.Clone(w.units[:n]), nil
}

// release makes room, once the oldest n batches have committed.
func (w *window) release(n int) {
	w.mu.Lock()
	for _, size := range w.sizes[:n] {
		w.bytes -= size
	}
	w.chain.Commit(n)
	w.units, w.sizes = slices.Delete(w.units, 0, n), slices.Delete(w.sizes, 0, n)
	w.allowed = min(w.allowed+n, sequence.MaxInDoubt)
	w.mu.Unlock()
	nudge(w.moved)
}

// nudge signals on a channel with room for one signal.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
