package replica

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"
)

// peers sends Raft's messages. It drops what it cannot send, as Raft expects.
type peers struct {
	engine  *engine
	senders sync.WaitGroup

	mu     sync.Mutex
	byID   map[nodeID]*peer
	closed bool
}

type peer struct {
	// Entries have a connection of their own, so that a large one delays no heartbeat.
	entries, control chan *pb.Message
	// heard is when its last message came, in Unix nanoseconds.
	heard atomic.Int64
	// What it said of itself, for a node that the roster does not have yet.
	claimed contact
}

func newPeers(e *engine) *peers { return &peers{engine: e, byID: map[nodeID]*peer{}} }

// get is called with mu held.
func (ps *peers) get(id nodeID) *peer {
	p := ps.byID[id]
	if p == nil {
		const backlog = 512
		p = &peer{entries: make(chan *pb.Message, backlog), control: make(chan *pb.Message, backlog)}
		ps.byID[id] = p
		if !ps.closed {
			ps.senders.Go(func() { ps.stream(id, p.entries) })
			ps.senders.Go(func() { ps.stream(id, p.control) })
		}
	}
	return p
}

func (ps *peers) introduce(h hello) *peer {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.get(h.ID)
	p.claimed = contact{h.Name, h.Address}
	return p
}

func (ps *peers) contact(id nodeID) contact {
	_, _, r := ps.engine.machine.storage.state()
	addresses := ps.engine.addresses()
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.get(id)
	for _, name := range []string{r.nameOf(id), p.claimed.name} {
		if address := addresses[name]; address != "" {
			return contact{name, address}
		}
	}
	return p.claimed
}

// heardLately reports whether a node has spoken within an election timeout.
func (ps *peers) heardLately(id nodeID) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byID[id]
	return p != nil && time.Since(time.Unix(0, p.heard.Load())) < electionTicks*tick
}

// send never waits.
func (ps *peers) send(m *pb.Message) {
	ps.mu.Lock()
	p := ps.get(m.GetTo())
	ps.mu.Unlock()
	queue := p.control
	if m.GetType() == pb.MessageType_MsgApp {
		queue = p.entries
	}
	select {
	case queue <- m:
	default:
		ps.reportUnreachable(m.GetTo())
	}
}

func (ps *peers) reportUnreachable(id nodeID) {
	e := ps.engine
	e.do(func() { e.raft.ReportUnreachable(id) })
}

// stream connects whenever there is something to send.
func (ps *peers) stream(id nodeID, queue chan *pb.Message) {
	e := ps.engine
	for {
		select {
		case first := <-queue:
			to := ps.contact(id)
			l, answer, err := e.node.open(e.ctx, to, hello{Purpose: purposeRaft})
			if answer.Stale {
				e.end(unfitError{errors.New("another node has seen this one in a later state: the data is an old copy")})
			}
			if e.node.noteRefusal(to.name, err); err == nil {
				ps.pump(l, first, queue)
				l.Close()
			}
		case <-e.ctx.Done():
			return
		}
		for range len(queue) {
			<-queue
		}
		ps.reportUnreachable(id)
	}
}

// pump writes messages until the link or the run ends.
func (ps *peers) pump(l *link, m *pb.Message, queue chan *pb.Message) {
	// The other end never writes, so a read returns only when it has closed. Without
	// that, the first message to a restarted node would be lost in a dead socket.
	closed := make(chan struct{})
	ps.senders.Go(func() {
		defer close(closed)
		_, _ = l.in.ReadByte()
	})
	var buffer []byte
	for {
		var err error
		if buffer, err = (proto.MarshalOptions{}).MarshalAppend(buffer[:0], m); err == nil {
			err = errors.Join(l.SetWriteDeadline(time.Now().Add(stallTimeout)), l.write(buffer))
		}
		if err == nil && len(queue) == 0 {
			err = l.out.Flush()
		}
		if err != nil {
			return
		}
		if cap(buffer) > maxJSONFrame {
			buffer = nil
		}
		select {
		case m = <-queue:
		case <-closed:
			return
		}
	}
}

// close is called after the run's context has ended.
func (ps *peers) close() {
	ps.mu.Lock()
	ps.closed = true
	ps.mu.Unlock()
	ps.senders.Wait()
}
