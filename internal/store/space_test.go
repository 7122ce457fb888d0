package store

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/message"
)

func TestOneOldMessageDoesNotPinTheDisk(t *testing.T) {
	r := newRig(t)
	stuck := r.createQueue()
	for round := 1; round <= 200; round++ {
		r.commit(func(c *Change) { r.must(putOn(c, numbered(round, 100), true, stuck)) })
		r.putRange(1, 30, 2000)
		r.remove(r.claim(30))
		r.checkpoint()
	}
	if used, limit := r.disk.Used(), int64(20*testSegmentSize); used > limit {
		t.Errorf("the store takes %d bytes for 200 small messages, want at most %d", used, limit)
	}
	r.killAndRestart()
	r.queue = r.store.Queue(stuck.ID())
	r.wantQueue(upTo(1, 200)...)
}

func TestABodyOnManyQueuesIsStoredOnce(t *testing.T) {
	r := newRig(t)
	queues := []*Queue{r.queue}
	for range 99 {
		queues = append(queues, r.createQueue())
	}
	r.checkpoint()
	before := r.disk.Used()
	r.commit(func(c *Change) { r.must(putOn(c, numbered(1, 10*testSegmentSize), true, queues...)) })
	if grown := r.disk.Used() - before; grown > 14*testSegmentSize {
		t.Errorf("the store grew by %d bytes for one body of %d", grown, 10*testSegmentSize)
	}
	r.killAndRestart()
	r.queue = r.store.Queue(queues[99].ID())
	r.wantQueue(1)
}

// fill puts messages, one a commit, until the disk refuses, and returns their number.
func (r *rig) fill() (count int) {
	r.t.Helper()
	for {
		c := r.store.NewChange()
		err := putOn(c, numbered(count+1, 4000), true, r.queue)
		if errors.Is(err, ErrDiskFull) || errors.Is(err, ErrShareFull) {
			return count
		}
		r.must(err)
		r.must(c.CommitAndWait(nil))
		synctest.Wait()
		count++
	}
}

func TestAFullStoreRefusesPutsDrainsAndRecovers(t *testing.T) {
	const size = 40 * testSegmentSize
	for name, limit := range map[string]func(t *testing.T) *rig{
		"quota": func(t *testing.T) *rig { return newRig(t, func(o *Options) { o.Journal.Quota = size }) },
		"disk": func(t *testing.T) *rig {
			r := newRig(t)
			r.disk.SetCapacity(size)
			r.checkpoint()
			return r
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := limit(t)
				count := r.fill()
				if count < 200 || r.disk.Used() > size {
					t.Fatalf("%d messages fitted, in %d of %d bytes", count, r.disk.Used(), size)
				}
				r.killAndRestart()
				for number := 1; number <= count; number++ {
					claims := r.claim(1)
					r.want(numbersOf(claims), number)
					r.remove(claims)
				}
				time.Sleep(15 * time.Second)
				if again := r.fill(); again < count*3/4 {
					t.Fatalf("%d messages fitted at first, and %d after draining", count, again)
				}
			})
		})
	}
}

func TestAStoreDrainsWhenAnotherProgramFillsTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		for first := 1; first < 300; first += 10 {
			r.putRange(first, first+9, 4000)
		}
		r.checkpoint()
		synctest.Wait()
		r.disk.SetCapacity(r.disk.Used())
		for range 300 {
			r.remove(r.claim(1))
		}
		time.Sleep(15 * time.Second)
		r.putRange(1, 1, 10)
		r.killAndRestart()
		r.wantQueue(1)
	})
}

func TestNonPersistentMessagesBeyondTheMemoryLimitWaitOnDisk(t *testing.T) {
	const limit = 64 << 10
	r := newRig(t, func(o *Options) { o.MemoryLimit = limit })
	for first := 1; first < 2000; first += 100 {
		var batch []*message.Message
		for number := first; number < first+100; number++ {
			m := numbered(number, 100)
			m.Persistence = message.NotPersistent
			batch = append(batch, m)
		}
		r.put(batch...)
	}
	if used := r.store.memory.used.Load(); used > limit {
		t.Errorf("%d bytes are in memory, and the limit is %d", used, limit)
	}
	r.checkpoint()
	r.wantQueue(upTo(1, 2000)...)

	r.killAndRestart()
	r.wantQueue()
}

func TestADeepQueueKeepsFewPagesLoadedAndGivesItsMemoryBack(t *testing.T) {
	r := newRig(t)
	const count = 60 * pageSlots
	reader := newReader(r.queue, ReaderOptions{}, 0)
	r.putRange(1, count, 1)
	r.checkpoint()
	for first := 1; first <= count; first += pageSlots {
		r.queue.mu.Lock()
		loaded := len(r.queue.loaded)
		r.queue.mu.Unlock()
		if loaded > loadedPages+2 {
			t.Fatalf("%d pages are loaded", loaded)
		}
		reader.Grant(pageSlots)
		claims := r.take(reader)
		r.want(numbersOf(claims), upTo(first, first+pageSlots-1)...)
		r.remove(claims)
	}
	if cached := r.store.cache.used.Load(); cached != 0 {
		t.Errorf("an empty store has %d bytes in its cache", cached)
	}
}

func TestAStoreThatTemporaryQueuesFilledRecovers(t *testing.T) {
	for name, empty := range map[string]func(*rig, int){
		"consumed": func(r *rig, count int) { r.remove(r.claim(count)) },
		"dropped":  func(r *rig, _ int) { r.queue.Drop() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, func(o *Options) { o.Journal.Quota, o.MemoryLimit = 40*testSegmentSize, 1 })
				// Each takes half of what is left.
				counts := map[*Queue]int{}
				for !r.store.Journal().Space().Full {
					r.queue = r.store.NewTemporaryQueue()
					counts[r.queue] = r.fill()
				}
				time.Sleep(time.Minute)
				for r.queue = range counts {
					empty(r, counts[r.queue])
				}
				time.Sleep(time.Minute)
				if space := r.store.Journal().Space(); space.Full {
					t.Fatalf("an empty store is full: %+v", space)
				}
			})
		})
	}
}

func TestDelayedMessagesThatFallDueGiveTheirPagesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		var batch []*message.Message
		for number := range 3 * loadedPages * pageSlots {
			m := numbered(number, 1)
			m.NotBefore = time.Now().Add(time.Minute)
			batch = append(batch, m)
		}
		r.put(batch...)
		r.store.Run(nil)
		time.Sleep(2 * time.Minute)
		r.queue.mu.Lock()
		defer r.queue.mu.Unlock()
		if loaded := len(r.queue.loaded); loaded > loadedPages+1 {
			t.Fatalf("%d pages are loaded", loaded)
		}
	})
}

// countedReads is a directory that counts the reads of its files.
type countedReads struct {
	vfs.FS
	reads *atomic.Int64
}

type countedFile struct {
	vfs.File
	reads *atomic.Int64
}

func (c countedReads) Open(name string) (vfs.File, error) {
	file, err := c.FS.Open(name)
	return countedFile{file, c.reads}, err
}

func (c countedFile) ReadAt(p []byte, offset int64) (int, error) {
	c.reads.Add(1)
	return c.File.ReadAt(p, offset)
}

func TestADeepQueueExpiresScatteredMessagesTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pages, expiring = 40, 16
		var reads atomic.Int64
		r := newRig(t, func(o *Options) { o.Journal.FS = countedReads{o.Journal.FS, &reads} })
		var batch []*message.Message
		for number := range pages * pageSlots {
			m := numbered(number, 1)
			if slot := number % pageSlots; slot < expiring {
				m.Expires = time.Now().Add(time.Second + time.Duration(slot)*20*time.Millisecond)
			}
			batch = append(batch, m)
		}
		r.put(batch...)
		r.store.Run(nil)
		for range 200 {
			r.checkpoint()
			time.Sleep(10 * time.Millisecond)
		}
		if left := r.queue.Depth().Committed(); left != pages*(pageSlots-expiring) || reads.Load() > pages*expiring/2 {
			t.Errorf("%d reads of %d pages left %d of %d messages", reads.Load(), pages, left, len(batch))
		}
	})
}
