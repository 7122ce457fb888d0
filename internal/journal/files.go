package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"syscall"

	"github.com/waybillmq/waybill/internal/vfs"
)

// maxOpenFiles bounds the descriptors that reading a deep backlog holds.
const maxOpenFiles = 128

// ErrUnreachable marks a read whose file could not be opened, as when the process
// is out of descriptors. That says nothing against the record.
var ErrUnreachable = errors.New("cannot open a file of the store")

// isOutOfDescriptors reports whether err means that a file could not be opened for now.
// The call then changed nothing, and may be made again.
func isOutOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// fileSet reads records from the numbered files.
type fileSet struct {
	fs     vfs.FS
	format format

	// mu is read-locked during a read, so that no file closes under it.
	mu     sync.RWMutex
	open   map[FileID]vfs.File
	closed bool
}

func newFileSet(fs vfs.FS, format format) *fileSet {
	return &fileSet{fs: fs, format: format, open: map[FileID]vfs.File{}}
}

// read returns the framed records that fill a location exactly.
func (s *fileSet) read(at Location) ([]byte, error) {
	data := make([]byte, at.Size)
	switch err := s.readAt(data, at); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, s.damage(at.File, at.Offset, "the file is missing")
	case errors.Is(err, io.EOF):
		return nil, s.damage(at.File, at.Offset, "the file ends early")
	case err != nil:
		return nil, err
	}
	for done := uint32(0); done < at.Size; {
		record, ok := s.format.parseRecord(data[done:], at.File, at.Offset+done)
		if !ok {
			return nil, s.damage(at.File, at.Offset+done, "the record's checksum is wrong")
		}
		done += record.at.Size
	}
	return data, nil
}

func (s *fileSet) readAt(data []byte, at Location) error {
	for {
		s.mu.RLock()
		if file := s.open[at.File]; file != nil {
			_, err := file.ReadAt(data, int64(at.Offset))
			s.mu.RUnlock()
			return err
		}
		s.mu.RUnlock()
		if err := s.openFile(at.File); err != nil {
			return fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
	}
}

func (s *fileSet) openFile(id FileID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrClosed
	}
	if s.open[id] != nil {
		return nil
	}
	for other := range s.open {
		if len(s.open) < maxOpenFiles {
			break
		}
		s.closeFile(other)
	}
	file, err := s.fs.Open(id.name())
	if err == nil {
		s.open[id] = file
	}
	return err
}

// forget closes a file that is no longer part of the store.
func (s *fileSet) forget(id FileID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeFile(id)
}

func (s *fileSet) closeFile(id FileID) {
	if file := s.open[id]; file != nil {
		file.Close()
		delete(s.open, id)
	}
}

func (s *fileSet) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for id := range s.open {
		s.closeFile(id)
	}
}

func (s *fileSet) damage(file FileID, offset uint32, problem string) error {
	return &DamageError{Path: s.fs.Path(file.name()), Offset: int64(offset), Problem: problem}
}

// listFiles returns the size of each numbered file.
func listFiles(fs vfs.FS) (map[FileID]int64, error) {
	names, err := fs.List()
	sizes := make(map[FileID]int64, len(names))
	for name, size := range names {
		if id, ok := parseFileName(name); ok {
			sizes[id] = size
		}
	}
	return sizes, err
}
