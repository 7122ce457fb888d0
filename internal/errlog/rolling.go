package errlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// generations is the number of files kept: AMQERR01.LOG, the newest, to 03.
const generations = 3

// rollingFile appends whole entries to the newest file.
type rollingFile struct {
	dir   string
	limit int64

	mu     sync.Mutex
	file   *os.File // nil after a failed roll, which the next write tries again
	size   int64
	closed bool
}

func openRolling(dir string, limit int64) (*rollingFile, error) {
	f := &rollingFile{dir: dir, limit: limit}
	if err := f.open(); err != nil {
		return nil, fmt.Errorf("open the error log: %w", err)
	}
	return f, nil
}

func (f *rollingFile) path(generation int) string {
	return filepath.Join(f.dir, fmt.Sprintf("AMQERR%02d.LOG", generation))
}

func (f *rollingFile) open() error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(f.path(1), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	f.file, f.size = file, info.Size()
	return nil
}

func (f *rollingFile) write(entry []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	var rollErr error
	if f.file != nil && f.size > 0 && f.size+int64(len(entry)) > f.limit {
		rollErr = f.roll() // if it fails, an overlong log beats a lost entry
	}
	if f.file == nil {
		if err := f.open(); err != nil {
			return err
		}
	}
	n, err := f.file.Write(entry)
	f.size += int64(n)
	return errors.Join(rollErr, err)
}

// roll closes the newest file and ages each by one generation.
func (f *rollingFile) roll() error {
	closeErr := f.file.Close()
	f.file = nil
	for g := generations - 1; g >= 1; g-- {
		if err := os.Rename(f.path(g), f.path(g+1)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return closeErr
}

func (f *rollingFile) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	file := f.file
	f.file, f.closed = nil, true
	if file == nil {
		return nil
	}
	return file.Close()
}
