package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/store"
)

const (
	tick = 50 * time.Millisecond
	// A follower that hears no leader for between one and two times this many ticks stands for election.
	electionTicks = 15
)

// engine is one run: a Raft node over an open store.
//
// Whichever goroutine has news for Raft takes a turn at it, since waking another
// costs about as much as a quick sync. A turn does not wait for the journal or the network.
type engine struct {
	node    *Node
	id      identity
	journal *journal.Journal
	machine *machine
	store   *store.Store
	log     *leaderLog
	peers   *peers
	images  images

	ctx     context.Context // ends with the run, and says why
	end     context.CancelCauseFunc
	wake    chan struct{}
	calls   mailbox[func()]
	applies mailbox[*pb.Message]
	workers sync.WaitGroup

	// mu is held for a turn, and guards the rest.
	mu     sync.Mutex
	raft   *raft.RawNode
	commit uint64
	damage error // found in the store, and not yet acted on
	// urgency is that of the journal records of this turn.
	urgency journal.Urgency
	// probing says that a follower's answer may have made Raft ask where its log ends.
	probing bool
	leadership
	vacancy
	admissions
}

// mailbox is a queue whose senders never wait. Raft's own limits bound it.
type mailbox[T any] struct {
	mu    sync.Mutex
	items []T
	ready chan struct{}
}

func (m *mailbox[T]) put(item T) {
	m.leave(item)
	nudge(m.ready)
}

// leave is put without waking the receiver.
func (m *mailbox[T]) leave(item T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.items = append(m.items, item)
}

func (m *mailbox[T]) takeAll() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	items := m.items
	m.items = nil
	return items
}

// run returns why the run ended, which is never nil.
func (n *Node) run() error {
	e, err := n.openEngine()
	if err != nil {
		return err
	}
	n.engine.Store(e)
	e.loop()
	n.engine.Store(nil)

	e.mu.Lock() // which waits for the last turn
	led := e.leadTerm.Load() != 0
	e.mu.Unlock()
	if led {
		n.config.Sever()
	}

	// The order keeps the store as of one applied entry for the closing checkpoint.
	e.workers.Wait()
	e.peers.close()
	e.log.end(context.Cause(e.ctx))
	e.service.Wait()
	e.images.closeAll()
	err = cmp.Or(e.journal.Close(), context.Cause(e.ctx))
	if behind, ok := errors.AsType[behindError](err); ok {
		behind.last = e.machine.storage.last()
		return behind
	}
	return err
}

func (n *Node) openEngine() (*engine, error) {
	e := &engine{node: n, id: n.self(), wake: make(chan struct{}, 1)}
	e.calls.ready, e.applies.ready = e.wake, make(chan struct{}, 1)
	if err := e.openStore(); err != nil {
		return nil, err
	}
	s := e.machine.storage
	e.commit = min(max(e.machine.commit, s.applied.Index), s.last().Index)
	s.initial = pb.HardState{Term: new(e.id.Term), Vote: new(e.id.Vote), Commit: new(e.commit)}

	var err error
	e.raft, err = raft.NewRawNode(&raft.Config{
		ID: e.id.ID, Storage: s, Applied: s.applied.Index, Logger: raftLogger{n.logger},
		ElectionTick: electionTicks, HeartbeatTick: 1, PreVote: true, CheckQuorum: true,
		AsyncStorageWrites: true, DisableProposalForwarding: true, StepDownOnRemoval: true,
		MaxSizePerMsg: 1 << 20, MaxCommittedSizePerReady: 8 << 20, MaxInflightMsgs: 256, MaxInflightBytes: 16 << 20,
	})
	if err != nil {
		return nil, errors.Join(err, e.journal.Close())
	}
	e.ctx, e.end = context.WithCancelCause(context.Background())
	e.peers = newPeers(e)
	e.workers.Go(e.applyLoop)
	e.workers.Go(e.askToJoin)
	return e, nil
}

func (e *engine) openStore() (err error) {
	options := e.node.config.Store
	if options.Journal.FS, err = e.node.config.Volumes.Open(volume(e.id.Generation)); err != nil {
		return err
	}
	// A store that has vanished under a member that voted must not pass for a new, empty one.
	if files, err := options.Journal.FS.List(); err != nil || len(files) == 0 && e.id.Term > founded.Term {
		return cmp.Or[error](err, unfitError{fmt.Errorf("%s is empty", options.Journal.FS.Path(""))})
	}
	if e.journal, err = journal.Open(options.Journal); err != nil {
		return err
	}
	options.Damaged = func(err error) { e.do(func() { e.noteDamage(err) }) }
	e.log = newLeaderLog(e.journal, e.wake, func(caller any) { e.turnAndSync(caller, nil) })
	e.store = store.New(e.log, options)
	e.machine = newMachine(e.journal, e.id)
	e.machine.store = e.store.State()
	e.journal.Hold(1) // until the first checkpoint has seen which entries there are
	return e.journal.Start(e.machine)
}

// do has call run in a turn soon. Unlike turn, it is safe under any lock.
func (e *engine) do(call func()) { e.calls.put(call) }

// ask is do for a caller that waits. It fails if the run ends first.
func (e *engine) ask(call func()) error {
	done := make(chan struct{})
	e.do(func() {
		call()
		close(done)
	})
	select {
	case <-done:
		return nil
	case <-e.ctx.Done():
		return context.Cause(e.ctx)
	}
}

// loop keeps time and takes the turns that nobody else does, until the run ends.
func (e *engine) loop() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	closing := e.node.ctx.Done()
	for {
		select {
		case <-ticker.C:
			e.turn(journal.Urgent, e.onTick)
			nudge(e.applies.ready)
		case <-e.wake:
			e.Run()
		case <-closing:
			closing = nil
			e.turn(journal.Urgent, e.stepDown)
		case <-e.journal.Failed():
			e.end(e.journal.Err())
			return
		case <-e.ctx.Done():
			return
		}
	}
}

// Run takes a turn for the calls that wait. It makes the engine a journal.Errand.
func (e *engine) Run() { e.turn(journal.Urgent, nil) }

// turnAndSync is turn for a caller that holds no lock, and has time for a quick sync.
func (e *engine) turnAndSync(caller any, call func()) {
	e.turn(journal.Lazy, call)
	e.journal.Hasten(caller)
}

// turn runs call, which may be nil, and then does all that Raft wants done.
func (e *engine) turn(urgency journal.Urgency, call func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.endOnPanic()
	if e.ctx.Err() != nil {
		return
	}
	e.urgency, e.probing = urgency, false
	for _, earlier := range e.calls.takeAll() {
		earlier()
	}
	if call != nil {
		call()
	}
	e.propose()
	for e.checkLead(); e.ctx.Err() == nil && e.raft.HasReady(); e.checkLead() {
		e.handle(e.raft.Ready())
	}
}

// endOnPanic keeps a client's goroutine, which would recover, from leaving Raft in use after a fault.
func (e *engine) endOnPanic() {
	switch thrown := recover().(type) {
	case nil:
	case unreadable:
		e.end(thrown.err)
	default:
		e.end(fmt.Errorf("a fault in replication: %v\n%s", thrown, debug.Stack()))
	}
}

// receive steps a peer's message, unless it shows that this store will not do.
func (e *engine) receive(m *pb.Message) {
	current := m.GetTerm() >= e.raft.BasicStatus().GetTerm()
	switch m.GetType() {
	case pb.MessageType_MsgHeartbeat:
		if last := e.machine.storage.last(); current && m.GetCommit() > last.Index {
			e.end(unfitError{fmt.Errorf("its log ends at entry %d, yet it had confirmed entry %d: the data is an old copy", last.Index, m.GetCommit())})
			return
		}
	case pb.MessageType_MsgSnap:
		meta := m.GetSnapshot().GetMetadata()
		if term, _ := e.machine.storage.Term(meta.GetIndex()); meta.GetIndex() > e.commit && term != meta.GetTerm() {
			if current {
				e.end(behindError{leader: e.peers.contact(m.GetFrom())})
			}
			return
		}
	case pb.MessageType_MsgHeartbeatResp, pb.MessageType_MsgAppResp:
		e.probing = e.probing || m.GetType() == pb.MessageType_MsgHeartbeatResp || m.GetReject()
	}
	_ = e.raft.Step(m) // it refuses only answers from nodes that have left the group
}

func (e *engine) handle(ready raft.Ready) {
	for _, m := range ready.Messages {
		if e.ctx.Err() != nil {
			return
		}
		switch m.GetTo() {
		case raft.LocalAppendThread:
			e.write(m)
		case raft.LocalApplyThread:
			e.queueApply(m)
		default:
			// An append that only tells of a commit would double the traffic. The next entry or heartbeat tells it too.
			if m.GetType() != pb.MessageType_MsgApp || len(m.GetEntries()) > 0 || e.probing {
				e.peers.send(m)
			}
		}
	}
}

// write stores what Raft asks for, and has its responses delivered after the sync.
func (e *engine) write(m *pb.Message) {
	if m.GetSnapshot().GetMetadata().GetIndex() != 0 {
		e.end(errDeposed) // the log moved on between receive's look and Raft's; the next run is asked again
		return
	}
	e.commit = max(e.commit, m.GetCommit())
	if term, vote := m.GetTerm(), m.GetVote(); term != 0 && (term != e.id.Term || vote != e.id.Vote) {
		e.id.Term, e.id.Vote = term, vote
		if err := e.node.changeIdentity(func(id *identity) { id.Term, id.Vote = term, vote }); err != nil {
			e.end(err)
			return
		}
	}
	for _, entry := range m.GetEntries() {
		e.journal.AppendRun(&entryRecord{storage: e.machine.storage, entry: entry, commit: e.commit}, journal.Lazy)
	}
	if len(m.GetResponses()) > 0 {
		e.journal.Append(responder{e, m.GetResponses()}, e.urgency)
	}
}

// responder delivers Raft's responses once all before it is synced.
type responder struct {
	engine    *engine
	responses []*pb.Message
}

func (responder) AppendTo(b []byte) []byte { return b }

func (r responder) Durable(_ journal.Location, err error) {
	if e := r.engine; err == nil {
		if e.deliver(r.responses); !e.journal.Defer(e) {
			nudge(e.wake)
		}
	}
}

// deliver leaves this node's own responses for the next turn, which the caller sees to.
func (e *engine) deliver(responses []*pb.Message) {
	for _, m := range responses {
		if m.GetTo() == e.id.ID {
			e.calls.leave(func() { _ = e.raft.Step(m) }) // it refuses only a node that has left the group
		} else {
			e.peers.send(m)
		}
	}
}
