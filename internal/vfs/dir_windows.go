package vfs

import (
	"errors"

	"golang.org/x/sys/windows"
)

// SyncDir implements FS. Windows cannot sync a directory; NTFS logs names itself.
func (d Dir) SyncDir() error { return nil }

// Free implements FS.
func (d Dir) Free() (int64, error) {
	path, err := windows.UTF16PtrFromString(string(d))
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	return int64(free), err
}

// ErrFull is the error of a write to a full disk.
var ErrFull error = windows.ERROR_DISK_FULL

// IsFull reports whether err means that the disk or the owner's quota is full.
func IsFull(err error) bool {
	return errors.Is(err, ErrFull) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}
