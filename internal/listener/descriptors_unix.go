//go:build unix

package listener

import (
	"math"
	"syscall"
)

// descriptorLimit returns the soft limit, which Go has raised to the hard one.
func descriptorLimit() int {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only for an unknown resource
	return int(min(limit.Cur, math.MaxInt32))
}
