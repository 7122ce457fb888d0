package replica

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
)

var (
	seeds     = flag.Int("seeds", 12, "how many groups to put through random faults")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

const faultsPerSeed = 8

// history is what the clients of a group were told.
type history struct {
	mu   sync.Mutex
	last uint64
	// A put or get is in maybe from when it is tried, and in sure once confirmed.
	maybePut, surePut, maybeGot, sureGot map[uint64]bool
	faults                               []string
}

func (h *history) note(set map[uint64]bool, number uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	set[number] = true
}

func (h *history) produce(s *store.Store) {
	h.mu.Lock()
	h.last++
	number := h.last
	h.maybePut[number] = true
	h.mu.Unlock()
	if put(s, number) == nil {
		h.note(h.surePut, number)
	}
}

func (h *history) consume(s *store.Store) {
	claims, _ := take(s, false, 1) // a deposed leader gives none
	for _, claim := range claims {
		number := numberOf(claim)
		h.mu.Lock()
		if h.sureGot[number] {
			h.faults = append(h.faults, fmt.Sprint("delivered after it was consumed: ", number))
		}
		h.maybeGot[number] = true
		h.mu.Unlock()

		change := s.NewChange()
		change.Remove(&claim)
		if change.CommitAndWait(nil) == nil {
			h.note(h.sureGot, number)
		}
	}
}

func (h *history) check(left []store.Claim) []string {
	present := map[uint64]bool{}
	for _, claim := range left {
		number := numberOf(claim)
		if present[number] || h.sureGot[number] || !h.maybePut[number] {
			h.faults = append(h.faults, fmt.Sprint("doubled or back again: ", number))
		}
		present[number] = true
	}
	for number := range h.surePut {
		if !present[number] && !h.maybeGot[number] {
			h.faults = append(h.faults, fmt.Sprint("lost: ", number))
		}
	}
	return h.faults
}

func TestRandomFaultsLoseNothingConfirmed(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(*seeds); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				c := newCluster(t, seed, []string{"a", "b", "c", "d", "e"}[:3+2*(seed%3/2)]...)
				c.found()
				_, s := c.awaitLeader()
				c.must(createQueue(s))

				h := &history{maybePut: map[uint64]bool{}, surePut: map[uint64]bool{}, maybeGot: map[uint64]bool{}, sureGot: map[uint64]bool{}}
				stop := c.startClients(h.produce, h.produce, h.consume, h.consume)
				defer stop()
				for range faultsPerSeed {
					c.injectFault()
				}
				c.awaitLeader()
				time.Sleep(4 * tick)
				stop()

				_, s = c.awaitLeader()
				left, err := take(s, true, math.MaxInt32)
				c.must(err)
				if faults := h.check(left); len(faults) > 0 || len(h.sureGot) == 0 {
					t.Fatalf("after %d confirmed gets: %v", len(h.sureGot), faults)
				}
			})
		})
	}
}

// startClients has each client work on every node that believes it leads.
func (c *cluster) startClients(clients ...func(*store.Store)) (stop func()) {
	var running sync.WaitGroup
	done := make(chan struct{})
	for _, client := range clients {
		running.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(tick):
				}
				for _, s := range c.leaders() {
					client(s)
				}
			}
		})
	}
	return sync.OnceFunc(func() {
		close(done)
		running.Wait()
	})
}

func (c *cluster) injectFault() {
	names := c.names()
	victim, other := names[c.random.IntN(len(names))], names[c.random.IntN(len(names))]
	if c.random.IntN(2) == 0 {
		victim, _ = c.awaitLeader()
	}
	// Striking on a tick meets the clients' commits half-way.
	time.Sleep(time.Duration(1+c.random.IntN(4))*tick - time.Duration(time.Now().UnixNano())%tick)
	wiped := false
	switch c.random.IntN(10) {
	case 0:
		c.cutPower(names...)
	case 1:
		c.cutPower(victim, other)
	case 2:
		c.stop(victim)
	case 3:
		c.isolate(victim)
	case 4:
		for _, name := range names {
			c.setCut(victim, name, name != victim)
		}
	case 5:
		c.setCut(other, victim, other != victim)
	case 6:
		c.awaitWhole(len(names))
		c.cutPower(victim)
		clear(c.host(victim).disks)
		wiped = true
	case 7:
		c.cutPowerMidWrite(names...)
	case 8:
		c.cutPowerMidWrite(victim)
	default:
		c.cutPower(victim)
	}
	// Most faults are short, as simulated time is what a seed costs.
	time.Sleep(time.Duration(c.random.IntN(1+c.random.IntN(4000))) * time.Millisecond)
	c.heal()
	for _, name := range names {
		c.start(name)
	}
	if wiped || c.random.IntN(2) == 0 {
		c.awaitWhole(len(names))
	}
}

// cutPowerMidWrite stops each node's disks a few calls from now, which may be between a write and its sync.
func (c *cluster) cutPowerMidWrite(names ...string) {
	for _, name := range names {
		h := c.host(name)
		h.mu.Lock()
		for _, volume := range slices.Sorted(maps.Keys(h.disks)) {
			h.disks[volume].FaultAfter(1+c.random.IntN(8), simdisk.Kill)
		}
		h.mu.Unlock()
	}
	time.Sleep(4 * tick)
	c.cutPower(names...)
}
