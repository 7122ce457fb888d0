package replica

import (
	"cmp"
	"syscall"

	"golang.org/x/sys/unix"
)

// limitRetransmission ends a connection whose data has gone unacknowledged for stallTimeout.
// TCP would back off for minutes, and so stay silent long after a partition has healed.
func limitRetransmission(_, _ string, socket syscall.RawConn) (err error) {
	controlErr := socket.Control(func(fd uintptr) {
		err = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(stallTimeout.Milliseconds()))
	})
	return cmp.Or(controlErr, err)
}
