//go:build unix && (!linux || race || 386)

package tcp

import "syscall"

// The race detector needs these: they tell it that a read follows its write.

const supported = true

func receive(fd uintptr, p []byte) (int, error) { return syscall.Read(int(fd), p) }

func send(fd uintptr, p []byte) (int, error) { return syscall.Write(int(fd), p) }
