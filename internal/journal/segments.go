package journal

import (
	"cmp"
	"crypto/rand"
	"sync"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/vfs"
)

// ahead is the next segment, named before the log needs it. Naming one syncs
// the file system's own journal, which can take as long as a thousand commits.
type ahead struct {
	wanted atomic.Uint32 // a FileID

	mu   sync.Mutex // held while a segment is made
	id   FileID     // the newest that has been made
	file vfs.File   // that one, until the log takes it
}

// wantSegment asks for a segment to be made in the background.
func (s *space) wantSegment(id FileID) {
	if s.ahead.wanted.Swap(uint32(id)) != uint32(id) {
		nudge(s.wake)
	}
}

func (s *space) makeAhead() {
	a := &s.ahead
	a.mu.Lock()
	defer a.mu.Unlock()
	if id := FileID(a.wanted.Load()); id > a.id && !s.full.Load() {
		// If it fails, the log tries again when it gets there, and deals with that.
		if file, err := s.newSegment(id); err == nil {
			a.id, a.file = id, file
		}
	}
}

// nextSegment returns the segment that was made ahead, or else makes it now.
func (s *space) nextSegment(id FileID) (file vfs.File, err error) {
	a := &s.ahead
	a.mu.Lock()
	defer a.mu.Unlock()
	if file, a.file = a.file, nil; file == nil {
		file, err = s.newSegment(id)
	}
	a.id = id
	return file, err
}

func (s *space) close() {
	if s.ahead.file != nil {
		s.ahead.file.Close()
	}
}

// newSegment returns a file of full size whose name is durable.
func (s *space) newSegment(id FileID) (file vfs.File, err error) {
	name, ok := s.takeSpare()
	if ok {
		file, err = s.fs.Open(name)
	} else {
		name = id.name() + vfs.TempSuffix
		file, err = s.allocate(name)
	}
	if err == nil {
		if err = s.fs.Rename(name, id.name()); err != nil {
			file.Close()
		}
	}
	if err != nil {
		if ok && isOutOfDescriptors(err) {
			s.addSpare(name)
		}
		return nil, err
	}
	if err = s.fs.SyncDir(); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (s *space) allocate(name string) (vfs.File, error) {
	file, err := s.fs.Create(name)
	if err != nil {
		return nil, err
	}
	if err = file.Allocate(s.segmentSize); err == nil {
		err = file.Sync()
	}
	if err != nil {
		file.Close()
		_ = s.fs.Remove(name) // or else the next start does
		return nil, err
	}
	return file, nil
}

func (s *space) takeSpare() (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spares) == 0 {
		return "", false
	}
	name := s.spares[0]
	s.spares = s.spares[1:]
	return name, true
}

func (s *space) addSpare(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spares = append(s.spares, name)
}

func (s *space) spareCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.spares)
}

// release keeps a file as a spare if it can serve as one, and else deletes it.
func (s *space) release(name string, reusable bool) error {
	if !reusable || s.spareCount() >= maxSpares {
		return s.fs.Remove(name)
	}
	spare := sparePrefix + rand.Text()
	if err := s.fs.Rename(name, spare); err != nil {
		return err
	}
	s.addSpare(spare)
	return nil
}

// wantSpare asks for a spare to be written, if none is there.
func (s *space) wantSpare() {
	s.spareWanted.Store(true)
	nudge(s.wake)
}

func (j *Journal) segmentLoop() {
	s := j.space
	for j.awaitTurn(SegmentJob) {
		s.makeAhead()
		if s.spareWanted.Swap(false) && s.spareCount() == 0 && s.room.Load() >= s.segmentSize {
			if err := s.writeSpare(); err != nil {
				s.logger.Warn("cannot prepare a log segment", "error", err)
			}
		}
		select {
		case <-s.wake:
		case <-j.closing:
			return
		}
	}
}

func (s *space) writeSpare() error {
	const name = "zeros" + vfs.TempSuffix
	file, err := s.allocate(name)
	if err != nil {
		return err
	}
	defer file.Close()

	// Small steps keep the log's own syncs from queueing behind these.
	zeros := make([]byte, min(s.segmentSize, writeBytes))
	for at := int64(0); at < s.segmentSize && err == nil; at += int64(len(zeros)) {
		if _, err = file.WriteAt(zeros[:min(int64(len(zeros)), s.segmentSize-at)], at); err == nil {
			err = file.Sync()
		}
	}
	return cmp.Or(err, s.release(name, err == nil))
}
