package main

import (
	"log"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// sleep avoids two delays that would count as latency: time.Sleep can wake a
// millisecond late, and a sleeping thread holds up the goroutines queued behind it.
func sleep(d time.Duration) {
	if d <= 0 {
		return
	}
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK)
	if err == nil {
		timer := os.NewFile(uintptr(fd), "timer")
		defer timer.Close()
		if err = unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil); err == nil {
			_, err = timer.Read(make([]byte, 8))
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}
