package store

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/waybillmq/waybill/internal/journal"
)

type errand func()

func (e errand) Run() { e() }

func TestAnErrandRunsAfterItsCommitAndMayCommitAgain(t *testing.T) {
	r := newRig(t)
	log, done := r.store.Journal(), make(chan error, 1)
	c := r.store.NewChange()
	r.must(putOn(c, numbered(1, 10), true, r.queue))
	c.Commit(nil, journal.Lazy, func(error) {
		if !log.Defer(errand(func() { done <- log.Sync() })) {
			done <- errors.New("the errand was not taken")
		}
	})
	log.Hasten(t)
	r.must(<-done)
	r.wantQueue(1)
}

// With one processor, a caller that always committed by itself would never share a sync.
func TestCallersThatCompeteShareSyncs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const callers, each = 16, 50
	r := newRig(t)
	log := r.store.Journal()
	var commits atomic.Int32
	var counting atomic.Bool
	count := errand(func() { counting.Store(false); commits.Add(1) })
	var all sync.WaitGroup
	for caller := range callers {
		all.Go(func() {
			for range each {
				c, done := r.store.NewChange(), make(chan struct{})
				c.SetRow(0, "key", []byte("value"))
				c.Commit(nil, journal.Lazy, func(error) {
					if !counting.Swap(true) {
						log.Defer(count)
					}
					close(done)
				})
				log.Hasten(caller)
				<-done
			}
		})
	}
	all.Wait()
	if n := commits.Load(); n > callers*each/4 {
		t.Errorf("%d changes took %d commits", callers*each, n)
	}
}
