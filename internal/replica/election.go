package replica

import (
	"context"
	"time"

	"go.etcd.io/raft/v3"
)

// vacancy is the part of an engine that shortens the time without a leader.
type vacancy struct {
	// ledAt is the last tick at which a leader was known.
	ledAt int
	// campaignAt is the tick at which to stand, if lostTerm has neither a leader nor a successor by then.
	campaignAt int
	lostTerm   uint64
}

// turnTicks spaces the voters' campaigns, which avoids a split vote.
const turnTicks = 3

// onPeerGone starts an election early when the leader's connection closes, as
// it does when its process dies. If the leader lives, the others ignore the attempt.
func (e *engine) onPeerGone(id nodeID) {
	status := e.raft.BasicStatus()
	if status.Lead != id {
		return
	}
	_ = e.raft.ForgetLeader() // it has no failure to report
	_, members, _ := e.machine.storage.state()
	e.campaignAt, e.lostTerm = e.ticks, status.GetTerm()
	for _, voter := range members.Voters {
		if voter != id && voter < e.id.ID {
			e.campaignAt += turnTicks
		}
	}
	e.maybeCampaign()
}

// maybeCampaign stands at each tick of this node's turn, since the others ignore
// it until they too have seen the leader go.
func (e *engine) maybeCampaign() {
	status := e.raft.BasicStatus()
	myTurn := e.ticks >= e.campaignAt && e.ticks < e.campaignAt+turnTicks
	if myTurn && status.Lead == raft.None && status.GetTerm() == e.lostTerm {
		_ = e.raft.Campaign() // it has no failure to report
	}
}

// AwaitElection returns once another node is found to serve, which takes one call if
// the leader is well. It also returns if this node cannot expect any to serve soon.
// While this one takes the lead it goes on waiting, and the caller should end ctx.
func (n *Node) AwaitElection(ctx context.Context) {
	const (
		longest   = 4 * time.Second
		pollEvery = 10 * time.Millisecond
		// A node that has been without a leader for longer is cut off, and the rest may well serve.
		hopefulTicks = 2 * electionTicks
	)
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	for e := n.engine.Load(); e != nil && ctx.Err() == nil; e = n.engine.Load() {
		var lead nodeID
		var hopeful bool
		if e.ask(func() { lead, hopeful = e.raft.BasicStatus().Lead, e.ticks-e.ledAt < hopefulTicks }) != nil {
			return
		}
		if lead == raft.None && !hopeful {
			return
		}
		if lead != raft.None && lead != e.id.ID {
			if to := e.peers.contact(lead); n.askAbout(ctx, &Member{Name: to.name, Address: to.address}) {
				return
			}
		}
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
		}
	}
}
