//go:build linux

package served

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const megabyte = 1e6

// CPU returns the time that the process has used, which is zero if it is not running.
func (s *Server) CPU() (time.Duration, error) {
	if s.process == nil {
		return 0, nil
	}
	// This is how clock_getcpuclockid(3) names a process's clock.
	clock := int32(^s.PID()<<3 | 2)
	var used unix.Timespec
	err := unix.ClockGettime(clock, &used)
	return time.Duration(used.Nano()), err
}

// Megabytes returns a field of /proc/PID/status, such as RssAnon.
func (s *Server) Megabytes(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(value, &kibibytes)
	return kibibytes * 1024 / megabyte, err
}

// Files returns the megabytes in the server's files, and how many of them are in the page cache.
func (s *Server) Files() (size, cached float64, err error) {
	err = filepath.WalkDir(s.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var length, resident int
			length, resident, err = residentBytes(path)
			size, cached = size+float64(length)/megabyte, cached+float64(resident)/megabyte
		}
		if os.IsNotExist(err) { // the server has just reclaimed it
			return nil
		}
		return err
	})
	return size, cached, err
}

func residentBytes(path string) (length, resident int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return 0, 0, err
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return 0, 0, err
	}
	pages := make([]byte, len(data)/os.Getpagesize()+1)
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), uintptr(unsafe.Pointer(&pages[0])))
	if err := unix.Munmap(data); err != nil {
		return 0, 0, err
	} else if errno != 0 {
		return 0, 0, errno
	}
	for _, page := range pages {
		resident += int(page&1) * os.Getpagesize()
	}
	return len(data), resident, nil
}
