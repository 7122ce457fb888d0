package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// arrivals are the messages that one goroutine received, and how long each took.
type arrivals struct {
	numbers   []uint32
	latencies []time.Duration
}

// checkArrivals fails unless each copy of the numbers below sent arrived exactly once.
func checkArrivals(all []*arrivals, copies, sent int) error {
	for readers := range slices.Chunk(all, len(all)/copies) {
		seen, count := make([]bool, sent), 0
		for _, reader := range readers {
			for _, number := range reader.numbers {
				if int(number) >= sent || seen[number] {
					return fmt.Errorf("message %d arrived twice, or was never sent", number)
				}
				seen[number] = true
				count++
			}
		}
		if count != sent {
			return fmt.Errorf("%d messages were sent, and %d arrived", sent, count)
		}
	}
	return nil
}

// percentiles returns nanoseconds, or NaN if no latency was recorded.
func percentiles(all []*arrivals) (p50, p99 float64) {
	var sorted []time.Duration
	for _, reader := range all {
		sorted = append(sorted, reader.latencies...)
	}
	if len(sorted) == 0 {
		return math.NaN(), math.NaN()
	}
	slices.Sort(sorted)
	last := len(sorted) - 1
	return float64(sorted[last/2]), float64(sorted[last*99/100])
}
