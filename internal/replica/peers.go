package replica

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"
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
	entries, control *lane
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
		p = &peer{entries: newLane(), control: newLane()}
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
	via := p.control
	if m.GetType() == pb.MessageType_MsgApp {
		via = p.entries
	}
	if !via.send(m) {
		ps.reportUnreachable(m.GetTo())
	}
}

func (ps *peers) reportUnreachable(id nodeID) {
	e := ps.engine
	e.do(func() { e.raft.ReportUnreachable(id) })
}

// stream connects whenever there is something to send.
func (ps *peers) stream(id nodeID, via *lane) {
	e, queue := ps.engine, via.queue
	for {
		select {
		case first := <-queue:
			to := ps.contact(id)
			l, answer, err := e.node.open(e.ctx, to, hello{Purpose: purposeRaft})
			if answer.Stale {
				e.end(unfitError{errors.New("another node has seen this one in a later state: the data is an old copy")})
			}
			if e.node.noteRefusal(to.name, err); err == nil {
				via.pump(l, first)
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

// close is called after the run's context has ended.
func (ps *peers) close() {
	ps.mu.Lock()
	ps.closed = true
	ps.mu.Unlock()
	ps.senders.Wait()
}
