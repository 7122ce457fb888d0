package replica

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/tracker"
)

// leadership is the part of an engine that starts, stops and hands over the service.
type leadership struct {
	// leadTerm is the term in which the store was handed to Config.Lead, or zero.
	// Every entry with data in that term is a proposal of this run.
	leadTerm atomic.Uint64
	service  sync.WaitGroup
	serving  atomic.Bool   // from when Config.Lead has returned until the service is stopped
	stopping chan struct{} // closed to stop the service while the log still works

	ticks int
	// deadline is the tick at which a closing node gives up on handing over.
	deadline     int
	serviceEnded bool
}

// checkLead starts the service when this node may lead, and ends the run when it no longer does.
func (e *engine) checkLead() {
	status := e.raft.BasicStatus()
	leads := status.RaftState == raft.StateLeader
	if term := e.leadTerm.Load(); term != 0 {
		if !leads || status.GetTerm() != term {
			e.end(errDeposed)
		}
		return
	}
	if !leads {
		return
	}
	// With an entry of its own term applied, it has applied all that was ever committed.
	// A founder waits for company, so that nothing is confirmed on one disk alone.
	applied, members, r := e.machine.storage.state()
	if applied.Term == status.GetTerm() && len(members.Voters) > len(r.Addresses)/2 && e.deadline == 0 {
		e.leadTerm.Store(status.GetTerm())
		e.stopping = make(chan struct{})
		e.service.Go(e.serve)
	}
}

func (e *engine) serve() {
	defer e.do(func() { e.serviceEnded = true })
	var stop func()
	err := e.store.Begin()
	if err == nil {
		stop, err = e.node.config.Lead(e.store)
	}
	if err != nil {
		e.end(err) // which changes nothing if it failed because the run had ended
		return
	}
	e.serving.Store(true)
	select {
	case <-e.stopping:
	case <-e.log.Failed():
	}
	e.serving.Store(false)
	stop()
}

func (e *engine) propose() {
	if e.checkLead(); e.leadTerm.Load() == 0 || e.ctx.Err() != nil {
		return
	}
	for data := e.log.take(); data != nil; data = e.log.take() {
		if err := e.raft.Propose(data); err != nil {
			e.end(errDeposed)
			return
		}
	}
}

// yield makes way for another leader, after a follower found damage in this store.
func (e *engine) yield() {
	e.node.logger.Error("Another node found damage in this node's store, so this one gives up the lead.", "id", "AMQ3225E",
		"action", "Check the disk. Once the other nodes are in step, stop this one, delete its data and start it again.")
	e.stepDown()
}

// stepDown ends the run, and first hands over the lead if this node has it.
func (e *engine) stepDown() {
	const patience = 4 * electionTicks
	if e.deadline != 0 {
		return
	}
	if e.deadline = e.ticks + patience; e.leadTerm.Load() == 0 {
		e.end(errClosing)
		return
	}
	close(e.stopping)
}

func (e *engine) onTick() {
	e.raft.Tick()
	e.ticks++
	status := e.raft.BasicStatus()
	if status.Lead != raft.None {
		e.ledAt = e.ticks
	}
	switch {
	case e.deadline != 0 && e.ticks >= e.deadline:
		e.end(errClosing)
	case status.RaftState != raft.StateLeader:
		e.machine.wanted.Store(0)
		e.maybeCampaign()
	case e.deadline != 0:
		if e.serviceEnded && status.LeadTransferee == raft.None {
			e.handOver()
		}
	default:
		e.watchFollowers()
		e.reconcile()
		e.maybeGiveUpStore()
	}
}

// handOver asks the voter that has most of the log to take the lead.
func (e *engine) handOver() {
	var best nodeID
	var bestMatch uint64
	e.raft.WithProgress(func(id nodeID, _ raft.ProgressType, p tracker.Progress) {
		// Ties are drawn, so that restarts in a row do not keep to the same two nodes.
		better := best == raft.None || p.Match > bestMatch || p.Match == bestMatch && rand.IntN(2) == 0
		if id != e.id.ID && !p.IsLearner && e.peers.heardLately(id) && better {
			best, bestMatch = id, p.Match
		}
	})
	if best == raft.None {
		e.end(errClosing)
		return
	}
	e.raft.TransferLeader(best)
}

// watchFollowers keeps the log that they need, and notices copies that have ended.
func (e *engine) watchFollowers() {
	var wanted uint64
	var copying []nodeID
	first, _ := e.machine.storage.FirstIndex()
	e.raft.WithProgress(func(id nodeID, _ raft.ProgressType, p tracker.Progress) {
		next := p.Next
		switch p.State {
		case tracker.StateReplicate:
			next = p.Match + 1
		case tracker.StateSnapshot:
			next, copying = p.PendingSnapshot+1, append(copying, id)
		}
		if next >= first && (wanted == 0 || next < wanted) {
			wanted = next
		}
	})
	e.machine.wanted.Store(wanted)

	// A node takes no part in Raft while it copies. Once it answers again, or if
	// it never began, asking where its log ends settles what to do.
	for _, id := range copying {
		if e.ticks%(electionTicks/3) == 0 && e.peers.heardLately(id) && !e.images.isOpenFor(id) {
			e.raft.ReportSnapshot(id, raft.SnapshotFinish)
		}
	}
}

func (e *engine) noteDamage(err error) {
	if isDamage(err) && !e.id.Tainted {
		e.damage = err
	}
}

// maybeGiveUpStore gives up a damaged store, once every other member can do without it.
func (e *engine) maybeGiveUpStore() {
	if e.damage == nil {
		return
	}
	voters, ready := 0, true
	e.raft.WithProgress(func(id nodeID, _ raft.ProgressType, p tracker.Progress) {
		voters++
		ready = ready && !p.IsLearner && (id == e.id.ID || e.peers.heardLately(id))
	})
	if ready && voters >= 3 {
		e.end(unfitError{e.damage})
	}
}
