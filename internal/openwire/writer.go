package openwire

import (
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/tcp"
)

// writeSize is how many bytes of frames the writer gathers, at most, before it
// writes. One frame may take it past that.
const writeSize = tcp.MaxOffer

// workspace is what a writer needs only while it has work, so that idle
// connections share a few of them.
type workspace struct {
	frames     []byte
	outbound   outbound
	deliveries []*qmgr.Delivery
}

var workspaces = sync.Pool{New: func() any { return &workspace{frames: make([]byte, 0, 2*writeSize)} }}

// writer turns a connection's outbox into frames. The outbox lets one goroutine at a time run it.
type writer struct {
	conn    *conn
	socket  *tcp.Writer
	encoder *wire.Encoder
	err     error
	// sequence numbers the dispatches. It starts from the clock, so that a
	// number that a failover client kept from its last socket is an early one.
	sequence int64

	*workspace
	commands []wire.Structure
	taken    []*consumer // from the outbox
	ready    []*consumer // the end of taken, not yet pumped
}

func newWriter(c *conn, format wire.Format) *writer {
	return &writer{conn: c, socket: tcp.NewWriter(c.socket), encoder: wire.NewEncoder(format), sequence: time.Now().UnixMicro()}
}

// lend asks the core to run the writer as an errand, and reports whether it will.
func (w *writer) lend() bool { return w.socket.CanOffer() && w.conn.server.manager.Defer(w) }

// Run is the errand. It leaves to the writer's own goroutine whatever might wait.
func (w *writer) Run() {
	box := &w.conn.outbox
	if w.fill(); !w.full() && len(w.ready) == 0 && w.offer() && !box.isClosed() {
		if w.release(); box.rest() {
			return
		}
	}
	signal(box.wake)
}

// loop returns when the outbox has closed or the socket has failed. The reader
// goes on until it has read all that the client managed to send.
func (w *writer) loop() {
	box := &w.conn.outbox
	defer box.close()
	for {
		<-box.wake
		for rested := false; !rested; rested = len(w.ready) == 0 && box.rest() {
			last := box.isClosed()
			w.fill()
			if w.write(); last || w.err != nil {
				return
			}
			w.release()
		}
	}
}

// fill encodes the waiting commands, and then messages until there are enough for a write.
func (w *writer) fill() {
	if w.workspace == nil {
		w.workspace = workspaces.Get().(*workspace)
	}
	w.encodeCommands()
	if len(w.ready) == 0 {
		w.taken = w.conn.outbox.takeReady(w.taken)
		w.ready = w.taken
	}
	for ; len(w.ready) > 0 && !w.full(); w.ready = w.ready[1:] {
		w.ready[0].pump(w)
	}
}

// release gives up the workspace, whose frames have been written.
func (w *writer) release() {
	if cap(w.frames)+w.outbound.retained() <= 16*writeSize {
		workspaces.Put(w.workspace)
	}
	w.workspace = nil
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

// mayWrite is false once the connection has been stopped. The queue manager
// stops it when a commit's outcome is unknown, and any answer would be a guess.
func (w *writer) mayWrite() bool {
	if w.err == nil {
		w.err = w.conn.ctx.Err()
	}
	return w.err == nil
}

func (w *writer) write() {
	if w.mayWrite() {
		_, w.err = w.socket.Write(w.takeFrames())
	}
}

// offer is write without waiting. It reports whether everything has gone.
func (w *writer) offer() (sent bool) {
	if w.mayWrite() {
		sent, w.err = w.socket.Offer(w.takeFrames())
	}
	return sent && w.err == nil
}

func (w *writer) takeFrames() []byte {
	frames := w.frames
	if w.frames = frames[:0]; len(frames) > 0 {
		w.conn.monitor.countWrite(len(frames))
	}
	return frames
}
