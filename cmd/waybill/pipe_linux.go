package main

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// awaitReader waits until a pipe's reader has taken all that was written or has
// gone, and returns the number of bytes that it left. Without this, a reader
// that fails to start would swallow a pipeful of messages.
func awaitReader(pipe *os.File) (unread int) {
	fd := int(pipe.Fd())
	gone := false
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 20*time.Millisecond) {
		unread, err := unix.IoctlGetUint32(fd, unix.TIOCINQ)
		if err != nil || unread == 0 || gone {
			return int(unread)
		}
		// No event announces an empty pipe, only a lost reader.
		watch := []unix.PollFd{{Fd: int32(fd)}}
		timeout := unix.NsecToTimespec(int64(pause))
		_, _ = unix.Ppoll(watch, &timeout, nil) // an interruption only shortens the pause
		gone = watch[0].Revents&unix.POLLERR != 0
	}
}
