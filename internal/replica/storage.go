package replica

import (
	"cmp"
	"slices"
	"sync"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/waybillmq/waybill/internal/journal"
)

// entryID names an entry of the Raft log.
type entryID struct{ Term, Index uint64 }

// before is Raft's rule for which of two logs is less up to date.
func (a entryID) before(b entryID) bool {
	return cmp.Or(cmp.Compare(a.Term, b.Term), cmp.Compare(a.Index, b.Index)) < 0
}

// stored is an entry that is in the journal.
type stored struct {
	entryID
	kind pb.EntryType
	// at is where its data is: a run of the store's records, or one record of ours around a change of members.
	at journal.Location
	// cached is the entry itself, until memory is needed for newer ones.
	cached *pb.Entry
}

// cachedBytes is how much of the newest entries stays in memory, for applying and for sending.
const cachedBytes = 8 << 20

// storage is the journal as Raft reads it. An entry is added once it is synced.
type storage struct {
	journal *journal.Journal

	mu sync.Mutex
	// base is the entry just before entries. It has been applied.
	base    entryID
	entries []stored
	// uncachedTo and cacheSize describe the cached entries, which are the newest.
	uncachedTo uint64
	cacheSize  int

	initial pb.HardState
	applied entryID
	members *pb.ConfState
	roster  roster // never changed in place
}

// add appends an entry, in place of any with its index or a higher one. It
// reports false if entries are missing before it.
func (s *storage) add(e stored) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Index <= s.base.Index || e.Index > s.lastIndex()+1 {
		return false
	}
	kept := int(e.Index - s.base.Index - 1)
	for i := kept; i < len(s.entries); i++ {
		s.uncache(&s.entries[i])
	}
	s.entries, s.uncachedTo = append(s.entries[:kept], e), min(s.uncachedTo, e.Index-1)

	s.cacheSize += len(e.cached.GetData())
	for s.uncachedTo = max(s.uncachedTo, s.base.Index); s.cacheSize > cachedBytes; s.uncachedTo++ {
		s.uncache(s.at(s.uncachedTo + 1))
	}
	return true
}

func (s *storage) uncache(e *stored) {
	s.cacheSize -= len(e.cached.GetData())
	e.cached = nil
}

func (s *storage) at(index uint64) *stored { return &s.entries[index-s.base.Index-1] }

func (s *storage) lastIndex() uint64 { return s.base.Index + uint64(len(s.entries)) }

func (s *storage) last() entryID {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.entries) == 0 {
		return s.base
	}
	return s.entries[len(s.entries)-1].entryID
}

func (s *storage) location(index uint64) journal.Location {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.at(index).at
}

// state returns what has been applied.
func (s *storage) state() (applied entryID, members *pb.ConfState, r roster) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.applied, s.members, s.roster
}

// Segments of the journal that hold applied entries for a follower to catch up from.
const (
	usualRetention = 2
	mostRetention  = 64
)

// compact forgets applied entries, up to the last that is saved, and keeps the
// journal from freeing the rest. wanted is the first that a follower still needs, or zero.
func (s *storage) compact(saved entryID, wanted uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.entries) == 0 {
		s.journal.Hold(0)
		return
	}
	newest := s.entries[len(s.entries)-1].at.File
	kept := slices.IndexFunc(s.entries, func(e stored) bool {
		age := newest - e.at.File
		return e.Index > saved.Index || age < usualRetention || wanted > s.base.Index && e.Index >= wanted && age < mostRetention
	})
	if kept > 0 {
		for i := range kept {
			s.uncache(&s.entries[i])
		}
		s.base, s.entries = s.entries[kept-1].entryID, slices.Clone(s.entries[kept:])
	}
	s.journal.Hold(s.entries[0].at.File)
}

func (s *storage) InitialState() (*pb.HardState, *pb.ConfState, error) {
	_, members, _ := s.state()
	return &s.initial, members, nil
}

func (s *storage) FirstIndex() (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.base.Index + 1, nil
}

func (s *storage) LastIndex() (uint64, error) { return s.last().Index, nil }

func (s *storage) Term(index uint64) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case index < s.base.Index:
		return 0, raft.ErrCompacted
	case index == s.base.Index:
		return s.base.Term, nil
	case index > s.lastIndex():
		return 0, raft.ErrUnavailable
	}
	return s.at(index).Term, nil
}

// Snapshot only says how far the store has got. The follower fetches the files itself.
func (s *storage) Snapshot() (*pb.Snapshot, error) {
	applied, members, _ := s.state()
	return &pb.Snapshot{Metadata: &pb.SnapshotMetadata{ConfState: members, Index: &applied.Index, Term: &applied.Term}}, nil
}

// unreadable is thrown through Raft, which has no way to return a storage error.
type unreadable struct{ err error }

func (s *storage) Entries(low, high, maxSize uint64) ([]*pb.Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if low <= s.base.Index {
		return nil, raft.ErrCompacted
	}
	if high > s.lastIndex()+1 {
		return nil, raft.ErrUnavailable
	}
	var entries []*pb.Entry
	for size := uint64(0); low < high; low++ {
		e := s.at(low)
		const entryOverhead = 32
		if size += uint64(e.at.Size) + entryOverhead; size > maxSize && len(entries) > 0 {
			break
		}
		entry, err := e.load(s.journal)
		if err != nil {
			panic(unreadable{err})
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (e *stored) load(j *journal.Journal) (entry *pb.Entry, err error) {
	if e.cached != nil {
		return e.cached, nil
	}
	entry = &pb.Entry{Term: new(e.Term), Index: new(e.Index), Type: new(e.kind)}
	switch {
	case e.at.Size == 0:
	case e.kind == pb.EntryType_EntryNormal:
		entry.Data, err = j.ReadRun(e.at)
	default:
		if entry.Data, err = j.Read(e.at); err == nil {
			entry.Data = entry.Data[1:]
		}
	}
	return entry, err
}
