package replica

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
	"google.golang.org/protobuf/proto"
)

// roster is who belongs to the group. Each change of members carries the whole of it.
type roster struct {
	// Addresses holds, by name, the nodes that the group wants.
	Addresses map[string]string
	// IDs holds those of them that have joined.
	IDs map[string]nodeID
	// Retired ids have left, and may never come back.
	Retired []nodeID
	// Former holds the addresses that nodes were moved or removed from, which Config.Peers may still give.
	Former []placement
}

type placement struct{ Name, Address string }

func (r roster) clone() roster {
	return roster{maps.Clone(r.Addresses), maps.Clone(r.IDs), slices.Clone(r.Retired), slices.Clone(r.Former)}
}

// move gives a node an address, or none.
func (r *roster) move(name, address string) {
	r.Former = slices.DeleteFunc(r.Former, func(p placement) bool { return p == placement{name, address} })
	if old := r.Addresses[name]; old != "" {
		r.Former = append(r.Former, placement{name, old})
	}
	if r.Addresses[name] = address; address == "" {
		delete(r.Addresses, name)
	}
}

func (r roster) nameOf(id nodeID) string {
	for name, other := range r.IDs {
		if other == id {
			return name
		}
	}
	return ""
}

// retire returns the roster without the node that now has that name.
func (r roster) retire(name string) roster {
	next := r.clone()
	next.Retired = append(next.Retired, r.IDs[name])
	delete(next.IDs, name)
	return next
}

// admissions is the part of an engine that changes the members, one at a time.
type admissions struct {
	applicants map[string]nodeID
	// changingUntil is the tick until which a proposed change may still be under way.
	changingUntil int
}

// Init makes this node the first of a new group, with whatever its store holds.
// The other nodes of Config.Peers join by themselves.
func (n *Node) Init(ctx context.Context) error {
	self := n.self()
	if self.isMember() || self.Lapsed {
		return errors.New("this node already belongs to a group; 'group init' is run only once, on one node")
	}
	hasStore, err := n.hasSingleStore()
	if err != nil {
		return err
	}
	for name, address := range n.config.Peers {
		if name == self.Name {
			continue
		}
		// A node that cannot be asked might hold a group, and two would part for good.
		reply, err := n.awaitStatus(ctx, contact{name, address})
		if err != nil {
			return fmt.Errorf("every node must answer first, and node %s does not, at %s: %w", name, address, err)
		}
		if reply.Group != "" {
			return fmt.Errorf("node %s already belongs to a group, which this node will join by itself", name)
		}
		if reply.HasStore && !hasStore {
			return fmt.Errorf("node %s has a queue manager's data, which a group founded here would lack: run 'group init' there", name)
		}
	}
	err = n.changeIdentity(func(id *identity) {
		if !id.isMember() {
			id.Group, id.Term, id.Starts = rand.Text(), founded.Term, 1
			id.Founding = &roster{Addresses: n.config.Peers, IDs: map[string]nodeID{id.Name: id.ID}}
		}
	})
	nudge(n.founded)
	return err
}

// awaitStatus is patient with a node that is slow, or was started a moment ago.
func (n *Node) awaitStatus(ctx context.Context, of contact) (reply, error) {
	for deadline := time.Now().Add(amendTimeout); ; time.Sleep(retryEvery) {
		answer, err := n.call(ctx, of, hello{Purpose: purposeStatus})
		if err == nil || isRefusal(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return answer, err
		}
	}
}

// awaitGroup returns when the node has founded or been offered a group, or is closing.
func (n *Node) awaitGroup() error {
	n.logger.Info("This node is waiting for its group. To found a new one, run 'waybill group init' at one node.", "id", "AMQ3200I", "node", n.config.Name)
	for n.ctx.Err() == nil && !n.self().isMember() {
		if reply, ok := n.apply(n.ctx, n.config.Peers); ok {
			return n.enter(reply.Group)
		}
		n.pause(retryEvery)
	}
	return nil
}

// apply asks each node in turn to admit this one, and returns a leader's answer.
func (n *Node) apply(ctx context.Context, addresses map[string]string) (reply, bool) {
	for _, name := range slices.Sorted(maps.Keys(addresses)) {
		if name == n.config.Name {
			continue
		}
		answer, err := n.call(ctx, contact{name, addresses[name]}, hello{Purpose: purposeJoin})
		if answer.Admitted || answer.Stale {
			return answer, true
		}
		n.noteRefusal(name, err)
	}
	return reply{}, false
}

// enter joins a group with an empty store. Any store from before stays as it is.
func (n *Node) enter(group string) error {
	generation, err := n.unusedGeneration()
	if err != nil {
		return err
	}
	return n.changeIdentity(func(id *identity) {
		if !id.isMember() {
			id.Group, id.Generation, id.Starts = group, generation, id.Starts+1
		}
	})
}

// askToJoin keeps applying while the node hears from no leader, since the group
// may not have admitted it yet, or may have retired it.
func (e *engine) askToJoin() {
	for {
		select {
		case <-time.After(electionTicks * tick):
		case <-e.ctx.Done():
			return
		}
		var lead nodeID
		if e.ask(func() { lead = e.raft.BasicStatus().Lead }) != nil || lead == e.id.ID || e.peers.heardLately(lead) {
			continue
		}
		if answer, _ := e.node.apply(e.ctx, e.addresses()); answer.Stale {
			e.end(unfitError{errors.New("the group has replaced this node since this data was current")})
		}
	}
}

// addresses returns where each node is, by name.
func (e *engine) addresses() map[string]string {
	_, _, r := e.machine.storage.state()
	addresses := map[string]string{}
	maps.Copy(addresses, r.Addresses)
	for name, address := range e.node.config.Peers {
		if name == e.id.Name || !slices.Contains(r.Former, placement{name, address}) {
			addresses[name] = address
		}
	}
	return addresses
}

// consider answers a node that asks to join.
func (e *engine) consider(h hello) (answer reply) {
	_, _, r := e.machine.storage.state()
	switch _, wanted := r.Addresses[h.Name]; {
	case e.raft.BasicStatus().RaftState != raft.StateLeader:
	case !wanted || h.Name == e.id.Name:
		answer.Refusal = noPlaceFor(h.Name)
	case slices.Contains(r.Retired, h.ID):
		answer.Stale = true
	default:
		if e.applicants == nil {
			e.applicants = map[string]nodeID{}
		}
		e.applicants[h.Name], answer.Admitted = h.ID, true
	}
	return answer
}

func noPlaceFor(name string) string {
	return fmt.Sprintf("the group has no place for node %s; 'waybill group add %[1]s=HOST:PORT' makes one", name)
}

// reconcile takes the next step towards a group in which every wanted node votes.
func (e *engine) reconcile() {
	if !e.mayChangeMembers() {
		return
	}
	_, _, r := e.machine.storage.state()
	for _, name := range slices.Sorted(maps.Keys(e.applicants)) {
		id := e.applicants[name]
		switch old, taken := r.IDs[name]; {
		case old == id || r.Addresses[name] == "" || slices.Contains(r.Retired, id):
			delete(e.applicants, name)
		case !taken:
			next := r.clone()
			next.IDs[name] = id
			e.changeMembers(pb.ConfChangeType_ConfChangeAddLearnerNode, id, next)
			return
		case !e.peers.heardLately(old): // a second process of that name must not push out a healthy one
			e.changeMembers(pb.ConfChangeType_ConfChangeRemoveNode, old, r.retire(name))
			return
		}
	}

	const closeEnough = 64 // entries
	var ready nodeID
	e.raft.WithProgress(func(id nodeID, _ raft.ProgressType, p tracker.Progress) {
		if p.IsLearner && p.State == tracker.StateReplicate && p.Match+closeEnough >= e.commit && e.peers.heardLately(id) {
			ready = id
		}
	})
	if ready != raft.None {
		e.changeMembers(pb.ConfChangeType_ConfChangeAddNode, ready, r)
	}
}

func (e *engine) mayChangeMembers() bool {
	status := e.raft.BasicStatus()
	applied, _, _ := e.machine.storage.state()
	return status.RaftState == raft.StateLeader && applied.Term == status.GetTerm() && e.ticks >= e.changingUntil
}

func (e *engine) changeMembers(kind pb.ConfChangeType, id nodeID, next roster) {
	encoded, _ := json.Marshal(next) // maps of text and numbers always encode
	// Raft drops a change while another is under way; the next round then proposes it again.
	_ = e.raft.ProposeConfChange(&pb.ConfChange{Type: &kind, NodeId: &id, Context: encoded})
	e.changingUntil = e.ticks + 2*electionTicks
}

func (e *engine) applyMembers(entry *pb.Entry) error {
	var change pb.ConfChange
	var next roster
	if err := proto.Unmarshal(entry.GetData(), &change); err != nil {
		return err
	}
	if err := json.Unmarshal(change.GetContext(), &next); err != nil {
		return err
	}
	var members *pb.ConfState
	err := e.ask(func() {
		members = e.raft.ApplyConfChange(&change)
		e.changingUntil = e.ticks + 1
	})
	if err != nil {
		return err
	}
	s := e.machine.storage
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members, s.roster = members, next
	e.node.logger.Info("The group's members changed.", "id", "AMQ3201I", "voters", len(members.Voters), "learners", len(members.Learners))
	return nil
}

// Add makes a place in the group for a node, which takes it when it is started.
func (n *Node) Add(ctx context.Context, name, address string) error {
	if err := checkPeer(name, address); err != nil {
		return err
	}
	return n.amend(ctx, hello{Purpose: purposeAmend, Subject: name, SubjectAddress: address})
}

// Remove takes a node out of the group for good.
func (n *Node) Remove(ctx context.Context, name string) error {
	if !slices.ContainsFunc(n.ownView().Members, func(m Member) bool { return m.Name == name }) {
		return fmt.Errorf("the group has no node %s", name)
	}
	return n.amend(ctx, hello{Purpose: purposeAmend, Subject: name})
}

// amend sends a change of the roster to the leader, which may be this node.
func (n *Node) amend(ctx context.Context, request hello) error {
	leader, found := n.Status(ctx).Leader()
	if !found {
		return errors.New("the group has no leader, so its members cannot change")
	}
	_, err := n.call(ctx, contact{leader.Name, leader.Address}, request)
	return err
}

// amendRoster gives a node an address, or with none removes it, and waits until that is applied.
func (e *engine) amendRoster(ctx context.Context, name, address string) error {
	for {
		var done bool
		var refusal error
		if err := e.ask(func() { done, refusal = e.tryAmend(name, address) }); err != nil {
			return err
		}
		if done || refusal != nil {
			return refusal
		}
		select {
		case <-time.After(tick):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (e *engine) tryAmend(name, address string) (done bool, refusal error) {
	_, members, r := e.machine.storage.state()
	id, joined := r.IDs[name]
	switch {
	case r.Addresses[name] == address:
		return true, nil
	case address == "" && name == e.id.Name:
		return false, fmt.Errorf("node %s is the leader: stop it, which hands over the lead, and then remove it", name)
	case address == "" && slices.Contains(members.Voters, id) && !e.hasQuorumWithout(id, members.Voters):
		return false, fmt.Errorf("without node %s, too few of the others are running to carry on", name)
	case r.Addresses[name] == "" && len(members.Voters) <= (len(r.Addresses)+1)/2:
		return false, errors.New("too many places in the group are empty: first start those nodes, or remove them")
	case !e.mayChangeMembers():
		return false, nil
	}
	kind, next := pb.ConfChangeType_ConfChangeUpdateNode, r.clone()
	if address == "" && joined {
		kind, next = pb.ConfChangeType_ConfChangeRemoveNode, r.retire(name)
	} else {
		id = raft.None // only the roster changes
	}
	next.move(name, address)
	e.changeMembers(kind, id, next)
	return false, nil
}

func (e *engine) hasQuorumWithout(leaving nodeID, voters []nodeID) bool {
	running := 0
	for _, id := range voters {
		if id != leaving && (id == e.id.ID || e.peers.heardLately(id)) {
			running++
		}
	}
	return running > (len(voters)-1)/2
}
