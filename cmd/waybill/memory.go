package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceGarbageCollector suits the collector to a broker, for good. Its live
// heap is a few megabytes and its garbage is every message, so left alone it
// would collect dozens of times a second when busy, and keep the pages when idle.
func paceGarbageCollector() {
	// The ballast is never touched and so takes no memory. It makes the collector
	// wait for this much more garbage.
	const ballastSize, quietBytes = 32 << 20, 1 << 20
	ballast := make([]byte, ballastSize)
	defer runtime.KeepAlive(ballast)

	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	previous := allocated[0].Value.Uint64()
	released := previous
	for range time.Tick(time.Second) {
		metrics.Read(allocated)
		total := allocated[0].Value.Uint64()
		if total-previous < quietBytes && total-released > 8*quietBytes {
			debug.FreeOSMemory()
			released = total
		}
		previous = total
	}
}
