package replica

import (
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/store"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// A member's journal holds a run for each entry: a header, and then the entry's
// data. An entry whose index is already in the log replaces that one and all after it.
const (
	kindHeader   byte = store.FirstForeignKind + iota // term, index, type, commit index, length of the data
	kindMembers                                       // a change of members, as Raft encodes it
	kindNothing                                       // fills an entry that has only barriers
	kindManifest                                      // checkpointed as JSON, then the store's manifest
)

// entryRecord writes one entry, and adds it to the storage when it is synced.
type entryRecord struct {
	storage *storage
	entry   *pb.Entry
	commit  uint64
	size    int // of the data, as framed
}

func (r *entryRecord) AppendTo(b []byte) []byte {
	e, data := r.entry, r.entry.GetData()
	if e.GetType() != pb.EntryType_EntryNormal {
		data = journal.Frame(nil, func(b []byte) []byte { return append(append(b, kindMembers), e.GetData()...) })
	}
	r.size = len(data)
	b = journal.Frame(b, func(b []byte) []byte {
		b = v.AppendUint(v.AppendUint(append(b, kindHeader), e.GetTerm()), e.GetIndex())
		return v.AppendCount(v.AppendUint(v.AppendInt(b, e.GetType()), min(r.commit, e.GetIndex())), r.size)
	})
	return append(b, data...)
}

func (r *entryRecord) Durable(at journal.Location, err error) {
	if e := r.entry; err == nil {
		at.Offset, at.Size = at.Offset+at.Size-uint32(r.size), uint32(r.size)
		r.storage.add(stored{entryID: entryID{e.GetTerm(), e.GetIndex()}, kind: e.GetType(), at: at, cached: e})
	}
}

// machine is the storage and the store together, as the journal sees them.
type machine struct {
	storage *storage
	store   journal.State
	// applyMu keeps snapshots between entries.
	applyMu sync.Mutex
	// wanted is the first entry that a follower still needs, or zero.
	wanted atomic.Uint64

	// These serve recovery.
	commit uint64
	data   journal.Location // of the entry whose header was last replayed
}

// checkpointed is what a manifest says of the log. Applied entries are left out.
type checkpointed struct {
	Applied          entryID
	Voters, Learners []nodeID
	Roster           roster
	Entries          []checkpointedEntry
}

type checkpointedEntry struct {
	Term uint64
	Type pb.EntryType
	At   journal.Location
}

// founded is where a group's log begins. It is not zero, so that every other
// member starts from a copy of the founder's store.
var founded = entryID{Term: 1, Index: 1}

func newMachine(j *journal.Journal, id identity) *machine {
	s := &storage{journal: j, members: &pb.ConfState{}}
	if id.Founding != nil {
		s.base, s.applied, s.roster, s.members.Voters = founded, founded, *id.Founding, []nodeID{id.ID}
	}
	return &machine{storage: s}
}

// splitManifest returns nil for the manifest of a store from before its group.
func splitManifest(manifest []byte) (c *checkpointed, inner []byte, err error) {
	if manifest[0] != kindManifest {
		return nil, manifest, nil
	}
	r := v.NewReader(manifest[1:])
	r.Fail(json.Unmarshal(r.Bytes(), &c))
	return c, r.Rest(), r.Err()
}

func (m *machine) Restore(manifest []byte) error {
	c, inner, err := splitManifest(manifest)
	if err != nil {
		return err
	}
	if s := m.storage; c != nil {
		s.base, s.applied, s.roster, s.members = c.Applied, c.Applied, c.Roster, &pb.ConfState{Voters: c.Voters, Learners: c.Learners}
		for _, e := range c.Entries {
			s.entries = append(s.entries, stored{entryID: entryID{e.Term, s.lastIndex() + 1}, kind: e.Type, at: e.At})
		}
	}
	return m.store.Restore(inner)
}

// Replay only lists the entries. Raft has them applied once it knows that they are committed.
func (m *machine) Replay(payload []byte, at journal.Location) error {
	if m.isData(at) {
		return nil
	}
	if payload[0] != kindHeader {
		return m.store.Replay(payload, at) // from before the group was founded
	}
	e, err := m.readHeader(payload, at)
	if err == nil && !m.storage.add(e) {
		err = fmt.Errorf("entry %d does not follow from the log before it", e.Index)
	}
	return err
}

func (m *machine) isData(at journal.Location) bool {
	return at.File == m.data.File && at.Offset >= m.data.Offset && at.Offset < m.data.Offset+m.data.Size
}

func (m *machine) readHeader(payload []byte, at journal.Location) (stored, error) {
	r := v.NewReader(payload[1:])
	e := stored{entryID: entryID{r.Uint(), r.Uint()}, kind: pb.EntryType(r.Int())}
	m.commit = max(m.commit, r.Uint())
	m.data = journal.Location{File: at.File, Offset: at.Offset + at.Size, Size: uint32(r.Uint())}
	e.at = m.data
	return e, r.Err()
}

// replayEntry applies an entry that this process did not propose.
func replayEntry(state journal.State, data []byte, at journal.Location) error {
	for payload, at := range journal.Records(data, at) {
		if payload[0] >= store.FirstForeignKind {
			continue
		}
		if err := state.Replay(payload, at); err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) Relocate(victims map[journal.FileID]bool, side *journal.Side) error {
	return m.store.Relocate(victims, side)
}

func (m *machine) Snapshot() journal.Snapshot {
	m.applyMu.Lock()
	defer m.applyMu.Unlock()
	snap := &snapshot{machine: m, inner: m.store.Snapshot()}

	s := m.storage
	s.mu.Lock()
	defer s.mu.Unlock()
	snap.checkpointed = checkpointed{Applied: s.applied, Voters: s.members.Voters, Learners: s.members.Learners, Roster: s.roster}
	for _, e := range s.entries[s.applied.Index-s.base.Index:] {
		snap.Entries = append(snap.Entries, checkpointedEntry{e.Term, e.kind, e.at})
	}
	return snap
}

type snapshot struct {
	checkpointed
	machine *machine
	inner   journal.Snapshot
}

func (s *snapshot) Write(side *journal.Side) (manifest []byte, needs map[journal.FileID]int64, err error) {
	inner, needs, err := s.inner.Write(side)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range s.Entries {
		needs[e.At.File] += int64(e.At.Size) + 1
	}
	own, err := json.Marshal(s.checkpointed)
	return append(v.AppendBytes([]byte{kindManifest}, own), inner...), needs, err
}

func (s *snapshot) Done() {
	s.inner.Done()
	wanted := s.machine.wanted.Load()
	if space := s.machine.storage.journal.Space(); space.Room < space.Used {
		wanted = 0 // a follower can copy the store instead
	}
	s.machine.storage.compact(s.Applied, wanted)
}
