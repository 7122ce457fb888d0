package vfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Sync leaves out the modification time, which would cost a second disk write.
func (f diskFile) Sync() error {
	return f.syncWith(unix.Fdatasync)
}

func (f diskFile) syncWith(fdatasync func(fd int) error) error {
	return f.call("fdatasync", func(fd int) error {
		err := fdatasync(fd)
		if err != nil {
			// Linux marks the pages that it failed to write as clean. Drop
			// them, so that the next start reads what the disk really holds.
			_ = unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED)
		}
		return err
	})
}

func (f diskFile) Allocate(size int64) error {
	err := f.call("fallocate", func(fd int) error { return unix.Fallocate(fd, 0, 0, size) })
	if errors.Is(err, errors.ErrUnsupported) {
		return f.Truncate(size)
	}
	return err
}

func (f diskFile) call(op string, syscall func(fd int) error) error {
	for {
		switch err := syscall(int(f.Fd())); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return &os.PathError{Op: op, Path: f.Name(), Err: err}
		}
	}
}
