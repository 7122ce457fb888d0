package replica

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"go.etcd.io/raft/v3"
)

// Role is what a node is doing.
type Role string

// The roles.
const (
	Leader Role = "leader"
	// Standby is a voter with a copy of the store, which could lead.
	Standby Role = "standby"
	// Learner has a copy, or is getting one, and does not vote yet.
	Learner Role = "learner"
	// CatchingUp is copying the leader's store.
	CatchingUp Role = "catching up"
	// Waiting belongs to no group yet.
	Waiting     Role = "waiting"
	Starting    Role = "starting"
	Unreachable Role = "unreachable"
)

// Status is the group as one node finds it.
type Status struct {
	QMgr string
	// Node is the one that was asked.
	Node string
	// Serving means that a leader has a majority and takes clients.
	Serving bool
	Members []Member
}

// Leader returns the member that leads. Of two that say so, one has yet to learn of the other's later term.
func (s Status) Leader() (leader Member, found bool) {
	for _, member := range s.Members {
		if member.Role == Leader && member.Term >= leader.Term {
			leader, found = member, true
		}
	}
	return leader, found
}

// Voters returns how many of the members that answered can vote.
func (s Status) Voters() (n int) {
	for _, member := range s.Members {
		if member.Role == Leader || member.Role == Standby {
			n++
		}
	}
	return n
}

// Verdict says in a sentence or two who serves, or why nobody does.
func (s Status) Verdict() string {
	leader, _ := s.Leader()
	switch {
	case s.Serving:
		return fmt.Sprintf("Node %s leads, at %s. %d of %d nodes vote.", leader.Name, leader.Address, s.Voters(), len(s.Members))
	case !slices.ContainsFunc(s.Members, func(m Member) bool { return m.Role != Waiting && m.Role != Unreachable }):
		return "No node that answers is in a group. If this queue manager never had one, run 'waybill group init' at one node."
	case s.Voters() <= len(s.Members)/2:
		return fmt.Sprintf("The group has no quorum: %d of %d nodes can vote, and it needs %d.", s.Voters(), len(s.Members), len(s.Members)/2+1)
	}
	return "The group is choosing a leader, or its new leader is starting."
}

// InStep reports whether the member votes, and lags by no more than the entries of a busy moment.
func (m Member) InStep() bool {
	const busyMoment = 1000
	return (m.Role == Leader || m.Role == Standby) && m.Lag <= busyMoment
}

// Member is one node of a group.
type Member struct {
	Name, Address string
	Role          Role
	Term          uint64
	// Entry is the end of its log, and Lag the number of entries by which that is behind the furthest.
	Entry, Lag uint64
	// Problem says why it is Unreachable.
	Problem string `json:",omitempty"`
}

// ownView lists every node's address, and the state of this one alone.
func (n *Node) ownView() Status {
	status := Status{QMgr: n.config.QMgr, Node: n.config.Name}
	own, addresses := Member{Role: n.activity.Load().(Role), Term: n.self().Term}, n.config.Peers
	if e := n.engine.Load(); e != nil {
		var state raft.BasicStatus
		if e.ask(func() { state = e.raft.BasicStatus() }) == nil {
			_, members, r := e.machine.storage.state()
			own.Entry, own.Role = e.machine.storage.last().Index, Learner
			if state.RaftState == raft.StateLeader {
				own.Role, status.Serving = Leader, e.serving.Load()
			} else if slices.Contains(members.Voters, state.ID) {
				own.Role = Standby
			}
			if addresses = e.addresses(); r.Addresses != nil {
				maps.DeleteFunc(addresses, func(name, _ string) bool { return r.Addresses[name] == "" && name != status.Node })
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(addresses)) {
		member := Member{Role: Unreachable}
		if name == status.Node {
			member = own
		}
		member.Name, member.Address = name, addresses[name]
		status.Members = append(status.Members, member)
	}
	return status
}

// Status asks every node about itself.
func (n *Node) Status(ctx context.Context) Status {
	status := n.ownView()
	serving := make([]bool, len(status.Members))
	var calls sync.WaitGroup
	for i := range status.Members {
		if member := &status.Members[i]; member.Name != status.Node {
			calls.Go(func() { serving[i] = n.askAbout(ctx, member) })
		}
	}
	calls.Wait()

	status.Serving = status.Serving || slices.Contains(serving, true)
	var furthest uint64
	for _, member := range status.Members {
		furthest = max(furthest, member.Entry)
	}
	for i := range status.Members {
		if member := &status.Members[i]; member.Role != Unreachable {
			member.Lag = furthest - member.Entry
		}
	}
	return status
}

func (n *Node) askAbout(ctx context.Context, member *Member) (serving bool) {
	answer, err := n.call(ctx, contact{member.Name, member.Address}, hello{Purpose: purposeStatus})
	if err == nil && (answer.Status == nil || answer.Status.Node != member.Name) {
		err = fmt.Errorf("the node at %s is not %s", member.Address, member.Name)
	}
	if err != nil {
		member.Problem = err.Error()
		return false
	}
	for _, own := range answer.Status.Members {
		if own.Name == member.Name {
			member.Role, member.Term, member.Entry = own.Role, own.Term, own.Entry
		}
	}
	return answer.Status.Serving
}

// raftLogger keeps Raft's running commentary at the debug level.
type raftLogger struct{ *slog.Logger }

func (l raftLogger) Debug(...any)          {}
func (l raftLogger) Debugf(string, ...any) {}

func (l raftLogger) Info(v ...any)                    { l.Logger.Debug(fmt.Sprint(v...)) }
func (l raftLogger) Infof(format string, v ...any)    { l.Info(fmt.Sprintf(format, v...)) }
func (l raftLogger) Warning(v ...any)                 { l.Info(v...) }
func (l raftLogger) Warningf(format string, v ...any) { l.Infof(format, v...) }
func (l raftLogger) Error(v ...any)                   { l.Logger.Error(fmt.Sprint(v...)) }
func (l raftLogger) Errorf(format string, v ...any)   { l.Error(fmt.Sprintf(format, v...)) }
func (l raftLogger) Fatal(v ...any)                   { l.Panic(v...) }
func (l raftLogger) Fatalf(format string, v ...any)   { l.Panicf(format, v...) }
func (l raftLogger) Panic(v ...any)                   { panic(fmt.Sprint(v...)) }
func (l raftLogger) Panicf(format string, v ...any)   { l.Panic(fmt.Sprintf(format, v...)) }
