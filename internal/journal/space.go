package journal

import (
	"cmp"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/vfs"
)

// Sizes in segments.
const (
	// headroom is the free space below which Admit refuses. Acknowledgements,
	// checkpoints and reclaiming go on in it, so a full store can drain.
	headroom = 5
	// reserveSize is the size of a file that we give up when another program
	// has taken the headroom.
	reserveSize = 3
	maxSpares   = 6
)

// space hands out segment files and watches the free disk.
type space struct {
	fs          vfs.FS
	logger      *slog.Logger
	segmentSize int64
	quota       int64

	room atomic.Int64 // what Admit may still grant; an estimate between measurements
	used atomic.Int64
	full atomic.Bool

	mu     sync.Mutex
	spares []string // written files that wait to become segments

	ahead       ahead
	spareWanted atomic.Bool
	wake        chan struct{} // of segmentLoop

	measureMu sync.Mutex
}

func newSpace(options Options, segmentSize uint32) *space {
	return &space{
		fs: options.FS, logger: options.Logger, quota: options.Quota,
		segmentSize: int64(segmentSize), wake: make(chan struct{}, 1),
	}
}

// Admit reports whether the disk has room for size more bytes of messages.
func (j *Journal) Admit(size int) bool {
	s := j.space
	if s.room.Add(-int64(size)) >= 0 {
		return true
	}
	s.room.Add(int64(size))
	if s.full.Load() {
		return false // the checkpointer measures while the store is full
	}
	// The estimate never counts what was freed, so look again before refusing.
	if s.measure(); s.room.Add(-int64(size)) >= 0 {
		return true
	}
	s.room.Add(int64(size))
	j.RequestCheckpoint()
	return false
}

// Space is the state of a store's disk, as of the last few seconds.
type Space struct {
	Used int64
	// Room is how many more bytes of messages fit.
	Room int64
	// Full means that messages are being refused.
	Full bool
}

// Space returns the state of the disk.
func (j *Journal) Space() Space {
	s := j.space
	return Space{Used: s.used.Load(), Room: max(s.room.Load(), 0), Full: s.full.Load()}
}

// isShort reports whether the next segment would come out of the headroom.
func (s *space) isShort() bool {
	// Only messages lower the estimate, so look at the disk while that is anywhere near.
	const near = 4 * replaySegments
	if s.spareCount() > 0 || s.room.Load() > near*s.segmentSize {
		return false
	}
	s.measure()
	return s.full.Load()
}

// measure renews the estimate of room, and the reserve file if there is room for it.
func (s *space) measure() {
	s.measureMu.Lock()
	defer s.measureMu.Unlock()
	free, freeErr := s.fs.Free()
	sizes, listErr := s.fs.List()
	if err := cmp.Or(freeErr, listErr); err != nil {
		s.logger.Warn("cannot measure the free disk space", "error", err)
		return
	}
	var used, spare int64
	for name, size := range sizes {
		used += size
		if strings.HasPrefix(name, sparePrefix) {
			spare += size
		}
	}
	if s.quota > 0 {
		free = min(free, s.quota-used)
	}
	missingReserve := reserveSize*s.segmentSize - sizes[reserveName]
	room := free + spare - missingReserve - headroom*s.segmentSize
	if missingReserve > 0 && room > 0 {
		s.makeReserve()
	}
	s.room.Store(room)
	s.used.Store(used)

	// A margin keeps the log from flapping at the edge.
	full := room < s.segmentSize/4
	switch wasFull := s.full.Swap(full); {
	case full && !wasFull:
		s.logger.Error("the store is full: puts are refused until messages are consumed or disk space is freed",
			"id", "AMQ6708E", "store", s.fs.Path(""), "used", used, "free", free)
	case wasFull && !full:
		s.logger.Info("the store has room again", "id", "AMQ6709I", "store", s.fs.Path(""))
	}
}

func (s *space) makeReserve() {
	file, err := s.fs.Create(reserveName)
	if err == nil {
		err = file.Allocate(reserveSize * s.segmentSize)
		file.Close()
	}
	if err != nil {
		s.logger.Warn("cannot set disk space aside", "error", err)
	}
}

// withReserve runs write, and once more with the reserve given up if the disk is full.
func (s *space) withReserve(write func() error) error {
	err := write()
	if !vfs.IsFull(err) {
		return err
	}
	_ = s.fs.Remove(reserveName) // it may be gone already
	s.measure()
	if err = write(); vfs.IsFull(err) {
		if spare, ok := s.takeSpare(); ok && s.fs.Remove(spare) == nil {
			return write()
		}
	}
	return err
}
