// Package store holds what a queue manager must not lose: messages in queues,
// rows of keyed data, prepared transactions and the ids of committed sends. It
// knows no names, rights or routing.
//
// All of it changes by applying journal records, and the same code does that
// live and on replay. Memory does not grow with the backlog: the index of a
// queue is cut into pages, and only those in use stay loaded.
package store

import (
	"cmp"
	"iter"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/journal"
)

// Options configures a store.
type Options struct {
	Journal journal.Options
	// MemoryLimit bounds the bytes of non-persistent messages held in memory.
	// The rest wait on disk. Zero means DefaultMemoryLimit.
	MemoryLimit int64
	// Damaged, if set, hears of each message or page that cannot be read. It must not block.
	Damaged func(error)
}

// DefaultMemoryLimit is the MemoryLimit unless one is given.
const DefaultMemoryLimit = 64 << 20

// Table groups rows. Its values are stored, so each keeps its meaning.
type Table uint8

// Store is an open store. It is safe for concurrent use.
type Store struct {
	journal Log
	logger  *slog.Logger
	damaged func(error)

	// mu guards the maps below. It is never held together with a queue's lock.
	mu       sync.Mutex
	queues   map[QueueID]*Queue
	rows     map[Table]map[string][]byte
	rowBytes map[Table]int
	staged   map[bodyID]journal.Location // bodies whose transaction has not ended
	prepared map[string]*Change          // by transaction id
	sends    sendLog

	lastQueue  atomic.Uint64
	lastBody   atomic.Uint64
	lastHolder atomic.Uint32

	memory budget // non-persistent messages
	cache  budget // copies of stored messages that are about to be read
	// pageChurn counts the pages filled or changed since the last checkpoint.
	pageChurn atomic.Int32
	// drifted says that noteDrift has made its record since the last snapshot.
	drifted atomic.Bool

	running  atomic.Bool
	sweeping sync.RWMutex // read-locked by each sweep, so that Close can wait
	expired  func([]Claim) bool

	// gap is set once a salvage has had to skip records.
	gap *gap
}

// Open recovers the store, or creates one in an empty directory.
func Open(options Options) (*Store, error) {
	j, err := journal.Open(options.Journal)
	if err != nil {
		return nil, err
	}
	s := New(j, options)
	if err := j.Start(s.State()); err != nil {
		return nil, err
	}
	if err := s.Begin(); err != nil {
		_ = j.Close() // the first error says more
		return nil, err
	}
	return s, nil
}

// Log is where a store keeps its records: a journal, or one that is replicated.
// Its methods are those of journal.Journal.
type Log interface {
	Append(record journal.Record, urgency journal.Urgency)
	Note(encode func([]byte) []byte)
	Hasten(caller any)
	Defer(errand journal.Errand) bool
	Flush() error
	Throttle()
	Sync() error
	Read(at journal.Location) ([]byte, error)
	Admit(size int) bool
	Space() journal.Space
	RequestCheckpoint()
	Checkpoint() error
	Image() (*journal.Image, error)
	Failed() <-chan struct{}
	Err() error
	Close() error
}

// New returns an empty store. The log's owner fills it through State, and calls
// Begin before any other use.
func New(log Log, options Options) *Store {
	const cacheLimit = 16 << 20
	s := &Store{
		journal:  log,
		logger:   options.Journal.Logger,
		queues:   map[QueueID]*Queue{},
		rows:     map[Table]map[string][]byte{},
		rowBytes: map[Table]int{},
		staged:   map[bodyID]journal.Location{},
		prepared: map[string]*Change{},
	}
	if s.damaged = options.Damaged; s.damaged == nil {
		s.damaged = func(error) {}
	}
	s.memory.limit = cmp.Or(options.MemoryLimit, DefaultMemoryLimit)
	s.cache.limit = cacheLimit
	return s
}

// State returns the store as its log sees it.
func (s *Store) State() journal.State { return machine{s} }

// Begin ends whatever the last process to use the store left open.
func (s *Store) Begin() error {
	return await(func(done func(error)) { s.journal.Append(&startRecord{store: s, done: done}, journal.Urgent) })
}

// Run starts to expire messages and to release delayed ones.
//
// An expired message that asks for notice goes to expired, which removes it
// with a Change and reports true, or else reports false to have it offered again later.
func (s *Store) Run(expired func([]Claim) bool) {
	s.expired = expired
	s.running.Store(true)
	for _, q := range s.allQueues() {
		q.mu.Lock()
		q.setAlarm(q.nextEvent())
		q.mu.Unlock()
	}
}

// Close syncs everything and closes the files. Call it once.
func (s *Store) Close() error {
	s.running.Store(false)
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	for _, q := range s.allQueues() {
		q.mu.Lock()
		q.stopAlarm()
		q.mu.Unlock()
	}
	return s.journal.Close()
}

// Journal gives access to the state of the disk, and to Sync.
func (s *Store) Journal() Log { return s.journal }

// Queue returns the queue with that id, or nil.
func (s *Store) Queue(id QueueID) *Queue {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queues[id]
}

// allQueues returns the queues by id, so that the same work writes the same files.
func (s *Store) allQueues() []*Queue {
	s.mu.Lock()
	queues := slices.Collect(maps.Values(s.queues))
	s.mu.Unlock()
	slices.SortFunc(queues, func(a, b *Queue) int { return cmp.Compare(a.id, b.id) })
	return queues
}

// Row returns a committed value, or nil. The caller must not change it.
func (s *Store) Row(table Table, key string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rows[table][key]
}

// Rows returns a table's committed rows, in no order.
func (s *Store) Rows(table Table) iter.Seq2[string, []byte] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.All(maps.Clone(s.rows[table]))
}

// TableSize returns the bytes in a table's committed values, all of which are kept in memory.
func (s *Store) TableSize(table Table) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rowBytes[table]
}

// budget is an amount of memory that many queues share.
type budget struct {
	limit int64
	used  atomic.Int64
}

func (b *budget) take(size int64) bool {
	if b.used.Add(size) > b.limit {
		b.used.Add(-size)
		return false
	}
	return true
}

func (b *budget) give(size int64) { b.used.Add(-size) }

// raise makes counter at least n. Only the applying goroutine calls it, at start.
func raise(counter *atomic.Uint64, n uint64) {
	if counter.Load() < n {
		counter.Store(n)
	}
}
