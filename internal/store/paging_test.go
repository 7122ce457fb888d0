package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/waybillmq/waybill/message"
)

// pagingRun drives long-lived readers over pages that come and go, beside a plain list.
type pagingRun struct {
	*rig
	random  *rand.Rand
	readers []*Reader // the first takes anything, and each other the correlation id of its index
	claims  []Claim
	waiting []*message.Message // in order, without those that are claimed
	last    int
}

const pagingReaders = 4

func TestReadersMissNothingAsPagesComeAndGo(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := &pagingRun{rig: newRig(t, func(o *Options) { o.MemoryLimit = 1 << 20 }), random: rand.New(rand.NewPCG(seed, 0))}
			r.openReaders()
			steps := []func(){r.putSome, r.putSome, r.takeSome, r.takeSome, r.takeSome, r.settleSome, r.settleSome, r.age, r.age, r.restart}
			for range 100 {
				steps[r.random.IntN(len(steps))]()
			}
			r.commit(func(c *Change) { c.Clear(r.queue) })
			if memory, cache := r.store.memory.used.Load(), r.store.cache.used.Load(); memory != 0 || cache != 0 {
				t.Errorf("an empty store counts %d bytes of memory and %d of cache", memory, cache)
			}
		})
	}
}

func (r *pagingRun) openReaders() {
	r.readers = nil
	for i := range pagingReaders {
		reader := newReader(r.queue, ReaderOptions{}, 0)
		reader.SetMatch(Match{CorrelID: message.ID{byte(i)}})
		r.readers = append(r.readers, reader)
	}
}

// some is mostly a few, and at times more than a page.
func (r *pagingRun) some() int {
	return 1 + r.random.IntN([]int{2, 5, 2 * pageSlots}[r.random.IntN(3)])
}

func (r *pagingRun) putSome() {
	var batch []*message.Message
	for range r.some() {
		r.last++
		m := numbered(r.last, 1)
		if m.CorrelID[0] = byte(r.random.IntN(pagingReaders)); r.random.IntN(3) == 0 {
			m.Persistence = message.NotPersistent
		}
		batch = append(batch, m)
	}
	r.put(batch...)
	r.waiting = append(r.waiting, batch...)
}

func (r *pagingRun) takeSome() {
	i, credit := r.random.IntN(pagingReaders), 2*r.some()
	var want []int
	r.waiting = slices.DeleteFunc(r.waiting, func(m *message.Message) bool {
		wanted := len(want) < credit && (i == 0 || int(m.CorrelID[0]) == i)
		if wanted {
			want = append(want, numberOf(m))
		}
		return wanted
	})
	r.readers[i].Grant(credit)
	claims := r.take(r.readers[i])
	r.readers[i].Withdraw()
	r.want(numbersOf(claims), want...)
	r.claims = append(r.claims, claims...)
}

// settleSome returns the oldest few claims, and consumes the rest.
func (r *pagingRun) settleSome() {
	n := min(r.random.IntN(3), len(r.claims))
	Release(r.claims[:n], false)
	r.remove(r.claims[n:])
	r.claims = r.claims[:n]
	r.unclaim()
}

func (r *pagingRun) unclaim() {
	for _, c := range r.claims {
		r.waiting = append(r.waiting, c.Message)
	}
	slices.SortFunc(r.waiting, func(a, b *message.Message) int { return numberOf(a) - numberOf(b) })
	r.claims = nil
}

// age lets the pages that are not in use be unloaded or dropped.
func (r *pagingRun) age() {
	for range 2 {
		r.createQueue()
		r.checkpoint()
	}
}

func (r *pagingRun) restart() {
	r.unclaim()
	r.waiting = slices.DeleteFunc(r.waiting, func(m *message.Message) bool { return m.Persistence == message.NotPersistent })
	r.killAndRestart()
	r.openReaders()
}
