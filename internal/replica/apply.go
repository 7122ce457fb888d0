package replica

import (
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// queueApply lets a follower's small entries gather until the next tick, as nobody waits for them.
func (e *engine) queueApply(m *pb.Message) {
	entries := m.GetEntries()
	if e.raft.BasicStatus().RaftState == raft.StateFollower && isSmall(entries) && entries[0].GetType() == pb.EntryType_EntryNormal {
		e.applies.leave(m)
	} else {
		e.applies.put(m)
	}
}

// isSmall reports whether handling the entries costs less than waking a goroutine for them.
func isSmall(entries []*pb.Entry) bool {
	const smallBytes = 32 << 10
	return len(entries) == 0 || len(entries) == 1 && len(entries[0].GetData()) <= smallBytes
}

func (e *engine) applyLoop() {
	for {
		select {
		case <-e.applies.ready:
		case <-e.ctx.Done():
			return
		}
		for _, m := range e.applies.takeAll() {
			for _, entry := range m.GetEntries() {
				if e.ctx.Err() != nil {
					return
				}
				if err := e.apply(entry); err != nil {
					e.end(err)
					return
				}
			}
			e.deliver(m.GetResponses())
		}
		e.Run()
	}
}

func (e *engine) apply(entry *pb.Entry) (err error) {
	m, s := e.machine, e.machine.storage
	m.applyMu.Lock()
	defer m.applyMu.Unlock()
	at := s.location(entry.GetIndex())
	switch {
	case entry.GetType() != pb.EntryType_EntryNormal:
		err = e.applyMembers(entry)
	case len(entry.GetData()) == 0:
	case entry.GetTerm() == e.leadTerm.Load():
		e.log.committed(at)
	default:
		if err = replayEntry(m.store, entry.GetData(), at); err != nil {
			// Part of the entry is in the store, which must not be checkpointed now.
			e.journal.Abort(err)
		}
	}
	if err == nil {
		s.mu.Lock()
		s.applied = entryID{entry.GetTerm(), entry.GetIndex()}
		s.mu.Unlock()
	}
	return err
}
