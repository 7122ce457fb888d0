// Package qmgr is the queue manager's core: named objects, connections, routing,
// topics, units of work and access checks. It knows no socket and no wire format.
//
// A front end calls Connect for each client, opens handles on the Conn, reads
// through a Consumer and changes things through a Unit. Its errors carry an
// object.Reason. Everything is safe for concurrent use unless it says otherwise.
//
// Callbacks (a consumer's Wake, a commit's done) run on the journal's goroutine
// or under a queue's lock. They must not block or call back into this package.
package qmgr

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/internal/topic"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/message"
)

// Config describes a queue manager to open.
type Config struct {
	Name string
	// FS is the directory of the store, such as vfs.MakeDir returns.
	FS     vfs.FS
	Logger *slog.Logger
	// Dev gives a new queue manager the developer objects.
	Dev bool
	// Quota limits the store's size in bytes. Zero leaves that to the disk.
	Quota int64
	// SegmentSize is the size of a new store's files. Zero picks the usual one.
	SegmentSize uint32
}

// Table is a kind of durable row, for state that is neither a message nor an object.
type Table = store.Table

// The tables. Their numbers are stored: add new ones at the end.
const (
	objectTable Table = iota + 1
	identityTable
	retainedTable
	// ChannelTable holds the state of message channels.
	ChannelTable
	// SecurityTable holds users and access rules.
	SecurityTable
)

const incarnationKey = "incarnation"

// Manager is a running queue manager.
type Manager struct {
	name    string
	logger  *slog.Logger
	store   *store.Store
	created bool
	started time.Time

	idPrefix [16]byte
	lastID   atomic.Uint64

	// Locks are taken in the order subscribeMu, editMu, mu.
	subscribeMu sync.Mutex // held while a subscription is joined, made or left
	editMu      sync.Mutex // held by the one open Edit

	mu      sync.RWMutex
	objects map[objectKey]*managed
	// editing holds the names that the open Edit has touched; true if it deletes them.
	editing       map[objectKey]bool
	topicObjects  map[string]*managed // by topic string
	subscriptions topic.Index[*subscription]
	conns         map[ConnID]*Conn
	branches      map[XID]*Unit
	watchers      map[*watcher]struct{}
	closed        bool

	self *managed // the queue manager's own definition
	// topicVersion rises with every change that can alter where a publication goes.
	topicVersion atomic.Uint64

	fullDiskExplained atomic.Int64 // when, in Unix milliseconds

	system   *Conn // does the queue manager's own puts
	triggers triggerQueue
	guard    guard
}

// Open recovers a queue manager from its store, or creates it there.
func Open(config Config) (*Manager, error) {
	st, err := store.Open(store.Options{Journal: journal.Options{
		FS: config.FS, Logger: config.Logger, Quota: config.Quota, SegmentSize: config.SegmentSize,
	}})
	if err != nil {
		return nil, err
	}
	return Run(st, config)
}

// Run is Open for a store that has begun. It closes the store if it fails.
func Run(st *store.Store, config Config) (*Manager, error) {
	m := &Manager{
		name:         config.Name,
		logger:       config.Logger,
		store:        st,
		started:      time.Now(),
		objects:      map[objectKey]*managed{},
		editing:      map[objectKey]bool{},
		topicObjects: map[string]*managed{},
		conns:        map[ConnID]*Conn{},
		branches:     map[XID]*Unit{},
		watchers:     map[*watcher]struct{}{},
	}
	// A random start keeps ids apart across restarts and restores, whatever the clock does.
	copy(m.idPrefix[:], fmt.Sprintf("AMQ %-12.12s", config.Name))
	m.lastID.Store(binary.BigEndian.Uint64(randomBytes(8)))
	m.system = m.newConn(Client{Protocol: Internal, Application: config.Name}, administrator)
	m.triggers.init()

	if err := m.load(config.Dev); err != nil {
		_ = st.Close() // the first error says more
		return nil, err
	}
	m.recoverBranches()
	m.triggers.done.Go(m.runTriggers)
	st.Run(m.expireClaims)
	return m, nil
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // never fails
	return b
}

// load installs the stored objects, or defines those of a new queue manager.
func (m *Manager) load(dev bool) error {
	if err := m.loadObjects(); err != nil {
		return err
	}
	e := m.Edit()
	defer e.Abandon()
	if m.created = len(m.objects) == 0; m.created {
		e.SetRow(identityTable, incarnationKey, randomBytes(8))
		for _, def := range object.Defaults(m.name, dev) {
			if err := e.Put(def); err != nil {
				return err
			}
		}
	} else if m.objects[objectKey{object.QMgrs, m.name}] == nil {
		return fmt.Errorf("the store belongs to queue manager %s, not %s", m.Definitions(object.QMgrs)[0].Name, m.name)
	}
	if err := e.loadPolicy(); err != nil {
		return err
	}
	m.forgetTransientRetained(e)
	return e.Commit()
}

// Close ends every connection, backs out their work and closes the store.
func (m *Manager) Close() error {
	m.mu.Lock()
	wasClosed := m.closed
	m.closed = true
	m.mu.Unlock()
	if wasClosed {
		return nil
	}
	for _, c := range m.allConns() {
		c.stop()
	}
	m.triggers.stop()
	m.system.Close()
	return m.store.Close()
}

// Name returns the queue manager's name.
func (m *Manager) Name() string { return m.name }

// Created reports whether Open made the queue manager, rather than found it.
func (m *Manager) Created() bool { return m.created }

// Started returns when Open was called.
func (m *Manager) Started() time.Time { return m.started }

// Definition returns the queue manager's own attributes.
func (m *Manager) Definition() object.Definition { return m.self.definition() }

// Incarnation changes when the queue manager is made anew, restored or salvaged.
func (m *Manager) Incarnation() uint64 {
	return binary.BigEndian.Uint64(m.store.Row(identityTable, incarnationKey))
}

// Failed is closed when the disk has failed. Nothing is confirmed after that,
// and the process should stop with Err.
func (m *Manager) Failed() <-chan struct{} { return m.store.Journal().Failed() }

// Err returns the disk's failure, if there was one.
func (m *Manager) Err() error { return m.store.Journal().Err() }

// Space returns the state of the store's disk.
func (m *Manager) Space() journal.Space { return m.store.Journal().Space() }

// Sync waits until every commit started so far has taken effect.
func (m *Manager) Sync() error { return storeError(m.store.Journal().Sync()) }

// Hasten follows calls of CommitSoon, once the caller has nothing more to read.
// It may make the commit and run errands itself, so the caller must hold no lock.
// caller is any comparable value that tells sockets apart.
func (m *Manager) Hasten(caller any) { m.store.Journal().Hasten(caller) }

// Errand is a short job, such as answering a client. It may call Take, and must
// not wait for the network or for a commit.
type Errand = journal.Errand

// Defer is for callbacks from the core. If it reports true, the goroutine that
// is applying a commit will run the errand right after, with no lock held.
func (m *Manager) Defer(errand Errand) bool { return m.store.Journal().Defer(errand) }

// Row returns a committed row, or nil. The caller must not change it.
func (m *Manager) Row(table Table, key string) []byte { return m.store.Row(table, key) }

// Rows returns a table's committed rows.
func (m *Manager) Rows(table Table) iter.Seq2[string, []byte] { return m.store.Rows(table) }

// NewID returns an id that no other message, connection or subscription has.
func (m *Manager) NewID() (id message.ID) {
	copy(id[:], m.idPrefix[:])
	binary.BigEndian.PutUint64(id[len(m.idPrefix):], m.lastID.Add(1))
	return id
}

// uniqueSuffix returns 16 hexadecimal digits for a generated name.
func (m *Manager) uniqueSuffix() string { return fmt.Sprintf("%016X", m.lastID.Add(1)) }
