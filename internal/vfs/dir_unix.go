//go:build unix

package vfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// SyncDir implements FS.
func (d Dir) SyncDir() error {
	dir, err := os.Open(string(d))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// Free implements FS.
func (d Dir) Free() (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(string(d), &stat)
	return int64(stat.Bavail * uint64(stat.Bsize)), err
}

// ErrFull is the error of a write to a full disk.
var ErrFull error = unix.ENOSPC

// IsFull reports whether err means that the disk or the owner's quota is full.
func IsFull(err error) bool { return errors.Is(err, ErrFull) || errors.Is(err, unix.EDQUOT) }
