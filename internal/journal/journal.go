// Package journal keeps records durably. It knows nothing of what they mean.
//
// Records go to an append-only log, and come back to their owner in log order
// once they are synced. A checkpoint holds the owner's state as of one position
// in the log, so a start replays only what follows it. Files that the newest
// checkpoint no longer needs are reused.
package journal

import (
	"cmp"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/vfs"
)

// ErrClosed is the fate of a record appended after Close.
var ErrClosed = errors.New("the journal is closed")

// Record is one thing to keep.
type Record interface {
	// AppendTo appends the record's payload. A record that appends nothing
	// takes its turn among the others but is not stored.
	AppendTo(b []byte) []byte
	// Durable is called once, in log order, when the record and all before it
	// are synced, or with the reason why that will never be. It must not block.
	Durable(at Location, err error)
}

// State is what the records add up to.
type State interface {
	// Restore loads a checkpoint. It is called first, and not for a new store.
	Restore(manifest []byte) error
	// Replay applies a record that follows the checkpoint. It must not keep payload.
	Replay(payload []byte, at Location) error
	// Snapshot captures the state. No record becomes Durable meanwhile.
	Snapshot() Snapshot
	// Relocate copies what is still needed from the victims to side, so that
	// the next Snapshot refers to them no more.
	Relocate(victims map[FileID]bool, side *Side) error
}

// Snapshot is a captured State on its way to disk.
type Snapshot interface {
	// Write puts the bulk of the state in side. It returns the manifest that
	// Restore will get, and the bytes that the state needs of each file.
	Write(side *Side) (manifest []byte, needs map[FileID]int64, err error)
	// Done says that the checkpoint is durable.
	Done()
}

// Options configures a journal.
type Options struct {
	FS     vfs.FS
	Logger *slog.Logger
	// SegmentSize applies to a new store. Zero means 16 MiB.
	SegmentSize uint32
	// Quota limits the size of the store in bytes. Zero leaves that to the disk.
	Quota int64
	// AwaitTurn, if set, is called before each round of a background job, which then
	// holds no lock. A simulator blocks in it, to choose the order in which jobs run.
	AwaitTurn func(job string)
}

// The background jobs.
const (
	CheckpointJob = "checkpoint"
	SegmentJob    = "segment"
)

// Journal is an open store. Only one process may have a store open.
type Journal struct {
	fs     vfs.FS
	logger *slog.Logger
	format format
	state  State
	turn   func(job string) // may be nil

	files *fileSet
	space *space

	// mu guards the open batch. No I/O happens under it.
	mu      sync.Mutex
	batch   []byte    // room for a header, then records
	waiting []pending // the records in batch that want to hear of their fate
	refusal error     // why no more records are taken
	armed   bool      // records have been appended since the last commit began
	turns   turns

	// writeMu orders writes to the log. It is taken before mu.
	writeMu sync.Mutex
	tail    tail

	syncMu   sync.Mutex   // see syncLog
	syncTime atomic.Int64 // in nanoseconds, lately

	// These are for whoever has the turn.
	spareRound []pending
	needsSeal  bool

	errands errandList

	synced   atomic.Uint64 // highest batch index known to be on disk
	unsynced atomic.Int64  // bytes appended and not yet applied
	progress *sync.Cond    // on mu; signalled when unsynced falls, and when the last turn ends

	// applyMu keeps snapshots between rounds of Durable calls.
	applyMu sync.Mutex
	applied position // just after the last batch whose records were applied
	changes uint64   // counts the rounds that applied something

	checkpoints checkpointer

	closing  chan struct{}
	failed   chan struct{}
	failOnce sync.Once
	failure  error // set before failed closes
	workers  sync.WaitGroup
}

// Open opens the store, or creates one in an empty directory. Nothing is read
// beyond its format until Start.
func Open(options Options) (*Journal, error) {
	const defaultSegmentSize = 16 << 20
	format, err := openFormat(options.FS, cmp.Or(options.SegmentSize, defaultSegmentSize))
	if err != nil {
		return nil, err
	}
	return newJournal(options, format), nil
}

func newJournal(options Options, format format) *Journal {
	j := &Journal{
		fs:      options.FS,
		logger:  options.Logger,
		format:  format,
		turn:    options.AwaitTurn,
		files:   newFileSet(options.FS, format),
		batch:   make([]byte, batchHeaderSize),
		closing: make(chan struct{}),
		failed:  make(chan struct{}),
	}
	j.progress = sync.NewCond(&j.mu)
	j.turns = turns{taken: true, lazy: alarm{isSet: true}} // until Start
	j.space = newSpace(options, format.segmentSize)
	j.checkpoints.wanted = make(chan struct{}, 1)
	return j
}

// Start brings state up to date with the store, and begins to take records.
// After an error the journal is closed.
func (j *Journal) Start(state State) error {
	j.state = state
	if err := j.recover(); err != nil {
		j.closeFiles()
		return err
	}
	j.startTurns()
	j.workers.Go(j.checkpointLoop)
	j.workers.Go(j.segmentLoop)
	return nil
}

// awaitTurn reports whether a background job is to go on.
func (j *Journal) awaitTurn(job string) bool {
	if j.turn != nil {
		j.turn(job)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.refusal == nil
}

// Read returns the payload of a record, in a slice of its own.
func (j *Journal) Read(at Location) ([]byte, error) {
	record, err := j.files.read(at)
	return record[min(len(record), recordHeaderSize):], err
}

// syncLog syncs a segment, and fails the journal if it cannot. Linux reports a
// lost write to only one of two syncs that overlap, so they take turns.
func (j *Journal) syncLog(file vfs.File) error {
	j.syncMu.Lock()
	defer j.syncMu.Unlock()
	if err := file.Sync(); err != nil {
		return j.failWith("sync", err)
	}
	return j.Err()
}

// Failed is closed when a write or sync has failed. From then on nothing is
// confirmed, since what the disk holds is unknown.
func (j *Journal) Failed() <-chan struct{} { return j.failed }

// Err returns the failure, if there was one.
func (j *Journal) Err() error {
	select {
	case <-j.failed:
		return j.failure
	default:
		return nil
	}
}

// Abort fails the journal, for an owner whose state can no longer be checkpointed.
func (j *Journal) Abort(err error) {
	j.failOnce.Do(func() {
		j.failure = err
		j.refuse(err)
		close(j.failed)
	})
}

func (j *Journal) refuse(reason error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.refusal = cmp.Or(j.refusal, reason)
	j.progress.Broadcast()
}

// Close syncs what was appended and writes a checkpoint. Call it once.
func (j *Journal) Close() error {
	j.refuse(ErrClosed)
	close(j.closing)
	j.endTurns()
	j.workers.Wait()
	defer j.closeFiles()

	if err := j.Err(); err != nil {
		return err
	}
	if err := j.Checkpoint(); err != nil {
		// The log holds everything, so this only makes the next start slower.
		j.logger.Warn("the closing checkpoint failed", "error", err)
	}
	return nil
}

func (j *Journal) closeFiles() {
	j.checkpoints.mu.Lock()
	defer j.checkpoints.mu.Unlock()
	j.checkpoints.closed = true
	j.tail.close()
	j.space.close()
	if j.checkpoints.side != nil {
		j.checkpoints.side.close()
	}
	j.files.close()
}

// nudge wakes whoever waits on a channel of capacity one.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
