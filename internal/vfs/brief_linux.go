//go:build amd64 || arm64

package vfs

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Brief returns file for a write or sync that should be over in microseconds.
//
// Go's scheduler is not told of such a call, since telling it wakes its monitor
// thread, which costs more than the call. Should the disk stall after all, the
// effect is that of a fault on a mapped file: one processor waits, and so does
// a garbage collection that begins meanwhile.
func Brief(file File) File {
	if f, ok := file.(diskFile); ok {
		return briefFile{f}
	}
	return file
}

type briefFile struct{ diskFile }

func (f briefFile) WriteAt(p []byte, at int64) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_PWRITE64, f.Fd(), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), uintptr(at), 0, 0)
	if errno != 0 || int(n) < len(p) {
		return f.diskFile.WriteAt(p, at) // which goes on, or says why it cannot
	}
	return len(p), nil
}

func (f briefFile) Sync() error {
	return f.syncWith(func(fd int) error {
		if _, _, errno := unix.RawSyscall(unix.SYS_FDATASYNC, uintptr(fd), 0, 0); errno != 0 {
			return errno
		}
		return nil
	})
}
