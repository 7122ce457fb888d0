package main

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// sleep avoids time.Sleep, which can wake a millisecond late. That would count as latency.
func sleep(d time.Duration) {
	left := unix.NsecToTimespec(int64(max(0, d)))
	for errors.Is(unix.Nanosleep(&left, &left), unix.EINTR) {
	}
}
