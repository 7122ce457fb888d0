package openwire

import (
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// writeSize is how many bytes of frames the writer gathers, at most, before it
// writes. One frame may take it past that.
const writeSize = 128 << 10

// workspace is what a writer needs only while it has work, so that idle
// connections share a few of them.
type workspace struct {
	frames     []byte
	outbound   outbound
	deliveries []*qmgr.Delivery
}

var workspaces = sync.Pool{New: func() any { return &workspace{frames: make([]byte, 0, 2*writeSize)} }}

// writer turns a connection's outbox into frames.
type writer struct {
	conn    *conn
	encoder *wire.Encoder
	err     error
	// sequence numbers the dispatches. It starts from the clock, so that a
	// number that a failover client kept from its last socket is an early one.
	sequence int64

	*workspace
	commands []wire.Structure
	ready    []*consumer
}

func newWriter(c *conn, format wire.Format) *writer {
	return &writer{conn: c, encoder: wire.NewEncoder(format), sequence: time.Now().UnixMicro()}
}

// run returns when the outbox has closed or the socket has failed. The reader
// goes on until it has read all that the client managed to send.
func (w *writer) run() {
	box := &w.conn.outbox
	defer box.close()
	for last := false; !last && w.err == nil; {
		<-box.wake
		last = box.isClosed()
		w.workspace = workspaces.Get().(*workspace)
		w.encodeCommands()
		if w.ready = box.takeReady(w.ready); !last {
			for _, k := range w.ready {
				if k.pump(w); w.full() {
					w.write()
				}
			}
		}
		w.write()
		if cap(w.frames)+w.outbound.retained() <= 16*writeSize {
			workspaces.Put(w.workspace)
		}
		w.workspace = nil
	}
}

func (w *writer) encodeCommands() {
	w.commands = w.conn.outbox.takeCommands(w.commands)
	for _, command := range w.commands {
		w.encode(command)
	}
}

func (w *writer) encode(s wire.Structure) {
	if w.err != nil {
		return
	}
	if w.frames, w.err = w.encoder.Append(w.frames, s); w.err != nil {
		w.conn.drop(w.err)
	}
}

func (w *writer) full() bool { return len(w.frames) >= writeSize }

// write sends nothing once the connection has been stopped. The queue manager
// stops it when a commit's outcome is unknown, and any answer would be a guess.
func (w *writer) write() {
	if w.err == nil {
		w.err = w.conn.ctx.Err()
	}
	if len(w.frames) > 0 && w.err == nil {
		_, w.err = w.conn.monitor.Write(w.frames)
	}
	w.frames = w.frames[:0]
}
