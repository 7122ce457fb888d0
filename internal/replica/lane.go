package replica

import (
	"cmp"
	"sync"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/waybillmq/waybill/internal/tcp"
)

// lane carries messages to one node, in order. While its pump has nothing to do,
// a sender writes a small one itself.
type lane struct {
	queue chan *pb.Message // nil only wakes the pump

	mu     sync.Mutex
	idle   *tcp.Writer // the connection, while the pump lends it
	buffer []byte
}

func newLane() *lane {
	const backlog = 512
	return &lane{queue: make(chan *pb.Message, backlog)}
}

// send never waits, and reports false if it had to drop the message.
func (n *lane) send(m *pb.Message) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.idle != nil && isSmall(m.GetEntries()) {
		n.buffer = appendMessage(n.buffer[:0], m)
		if sent, err := n.idle.Offer(n.buffer); sent && err == nil {
			return true
		}
		m = nil // the pump writes what is left, or meets the same failure
	}
	n.idle = nil
	select {
	case n.queue <- m:
		return true
	default:
		return false
	}
}

// lend lets senders use w, if no message is queued. With nil it takes the connection back.
func (n *lane) lend(w *tcp.Writer) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.idle = nil; w != nil && w.CanOffer() && len(n.queue) == 0 {
		n.idle = w
	}
}

// pump writes m and the queued messages until the link or the run ends, and closes the link.
func (n *lane) pump(l *link, m *pb.Message) {
	// The other end never writes, so a read returns only when it has closed. Without
	// that, the first message to a restarted node would be lost in a dead socket.
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_, _ = l.in.ReadByte()
	}()
	defer func() {
		n.lend(nil)
		l.Close()
		<-closed
	}()

	w := tcp.NewWriter(l.Conn)
	var buffer []byte
	for {
		const gatheredBytes = 64 << 10
		for buffer = appendMessage(buffer[:0], m); len(n.queue) > 0 && len(buffer) < gatheredBytes; {
			buffer = appendMessage(buffer, <-n.queue)
		}
		limitErr := l.SetWriteDeadline(time.Now().Add(stallTimeout))
		if _, err := w.Write(buffer); cmp.Or(limitErr, err, l.SetWriteDeadline(time.Time{})) != nil {
			return
		}
		if cap(buffer) > maxJSONFrame {
			buffer = nil
		}
		n.lend(w)
		select {
		case m = <-n.queue:
		case <-closed:
			return
		}
	}
}

// appendMessage appends a frame with m, unless that is nil.
func appendMessage(b []byte, m *pb.Message) []byte {
	if m == nil {
		return b
	}
	return appendFrame(b, func(b []byte) []byte {
		b, _ = proto.MarshalOptions{}.MarshalAppend(b, m) // it has no text or required field to find fault with
		return b
	})
}
