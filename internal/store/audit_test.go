package store

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
)

// salvage moves the rig to a salvaged copy of its stopped store.
func (r *rig) salvage() Audit {
	r.t.Helper()
	r.disk.Observe = func(call, name string) { r.t.Errorf("the old store saw a %s of %s", call, name) }
	verified, err := Verify(r.disk.Mount(), nil)
	r.must(err)
	fresh := simdisk.New(2)
	audit, err := Salvage(r.disk.Mount(), fresh.Mount(), nil)
	r.must(err)
	r.want([]int{verified.Messages, len(verified.Losses), verified.Strays}, audit.Messages, len(audit.Losses), audit.Strays)

	fresh.CutPower()
	r.disk = fresh
	r.must(r.open())
	return audit
}

func (r *rig) strays(audit Audit) []int {
	r.t.Helper()
	if audit.Strays == 0 {
		return nil
	}
	numbers, err := browseNumbers(r.store.Queue(audit.StrayQueue))
	r.must(err)
	return numbers
}

// newBusyRig leaves messages 3 to 30, of which those up to 15 are in the checkpoint, and kills the process.
func newBusyRig(t *testing.T) *rig {
	r := newRig(t)
	for number := 1; number <= 30; number++ {
		r.putRange(number, number, 500)
		switch number {
		case 15:
			r.checkpoint()
		case 25:
			r.remove(r.claim(2))
		}
	}
	time.Sleep(time.Second) // an idle log is sealed
	r.kill()
	return r
}

func TestSalvageOfAWholeStoreKeepsEverything(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 3, 500)
	c := r.store.NewChange()
	c.Remove(&r.claim(1)[0])
	r.must(putOn(c, numbered(4, 500), true, r.queue))
	c.SetRow(testTable, "key", []byte("value"))
	r.must(c.Prepare("xid"))
	r.kill()

	if audit := r.salvage(); len(audit.Damage)+len(audit.Losses)+audit.Strays > 0 || audit.Uncertain {
		t.Fatalf("the audit is %+v", audit)
	}
	r.wantQueue(2, 3)
	r.must(r.store.Resolve("xid", true))
	r.wantQueue(2, 3, 4)
	if value := r.store.Row(testTable, "key"); string(value) != "value" {
		t.Errorf("the row is %q", value)
	}
}

func TestSalvageLosesOnlyTheDamagedBody(t *testing.T) {
	for name, number := range map[string]int{"in the checkpoint": 7, "in the tail": 20} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newBusyRig(t)
				file := r.flipBody(number)
				audit := r.salvage()
				r.wantQueue(slices.Concat(upTo(3, number-1), upTo(number+1, 30))...)
				if len(audit.Losses) != 1 || audit.Losses[0].After != numbered(number-1, 0).ID.JMS() || audit.Uncertain {
					t.Fatalf("the audit is %+v", audit)
				}
				wantDamage(t, audit.Losses[0].Cause, file)
			})
		})
	}
}

// Whatever is damaged, a message whose own bytes are whole is on its queue or
// among the strays, and a store that has lost something does not verify.
func TestSalvageAfterRandomDamage(t *testing.T) {
	for seed := range uint64(400) {
		synctest.Test(t, func(t *testing.T) {
			r, random := newBusyRig(t), rand.New(rand.NewPCG(seed, 2))
			names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.files())), func(name string) bool {
				return name == "reserve" || strings.HasPrefix(name, "spare")
			})
			name := names[random.IntN(len(names))]
			r.disk.Damage(name, func(data []byte) []byte { return spoil(random, data) })

			var whole []int
			for number := 3; number <= 30; number++ {
				if r.holdsWhole(number) {
					whole = append(whole, number)
				}
			}
			audit := r.salvage()
			kept := r.strays(audit)
			if r.queue != nil {
				numbers, err := browseNumbers(r.queue)
				r.must(err)
				kept = append(kept, numbers...)
				if len(audit.Damage)+len(audit.Losses) == 0 {
					r.want(numbers, upTo(3, 30)...)
				}
			}
			missing := slices.DeleteFunc(whole, func(number int) bool { return slices.Contains(kept, number) })
			// One flipped bit can be in the header of a record whose body is whole.
			if len(missing) > 1 {
				t.Fatalf("seed %d: after damage to %s, %v are missing; the audit is %+v", seed, name, missing, audit)
			}
		})
	}
}

// spoil removes a file, cuts it short, or flips a bit that is not padding.
func spoil(random *rand.Rand, data []byte) []byte {
	switch random.IntN(10) {
	case 0:
		return nil
	case 1:
		return data[:random.IntN(len(data))]
	}
	for range 10_000 {
		if at := random.IntN(len(data)); data[at] != 0 && (at == 0 || data[at] != data[at-1] || random.IntN(20) == 0) {
			data[at] ^= 1 << random.IntN(8)
			break
		}
	}
	return data
}

func (r *rig) holdsWhole(number int) bool {
	for name := range r.files() {
		data, err := vfs.ReadFile(r.disk.Mount(), name)
		r.must(err)
		if bytes.Contains(data, numbered(number, 500).Body) {
			return true
		}
	}
	return false
}

func TestAnImageHoldsStillWhileTheStoreGoesOn(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 200, 2000)
	image, err := r.store.journal.Image()
	r.must(err)
	r.remove(r.claim(200))
	for range 5 {
		r.putRange(201, 300, 2000)
		r.remove(r.claim(100))
		r.checkpoint()
	}

	backup := simdisk.New(2)
	r.must(image.CopyTo(backup.Mount(), nil))
	image.Close()
	r.close()
	backup.CutPower()
	r.disk = backup
	r.must(r.open())
	r.wantQueue(upTo(1, 200)...)
}

func TestAClosedStoreMakesNoImage(t *testing.T) {
	r := newRig(t)
	log := r.store.Journal()
	r.close()
	if _, err := log.Image(); !errors.Is(err, journal.ErrClosed) {
		t.Fatalf("got %v, want %v", err, journal.ErrClosed)
	}
}

func TestAStrayCanBeGotByItsID(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 3, 10)
	r.checkpoint()
	page := r.queue.lanes[0].pages[0].saved.at
	r.close()
	r.disk.Damage("0000000001.side", func(data []byte) []byte { data[page.Offset] ^= 1; return data })

	salvaged := simdisk.New(1)
	audit, err := Salvage(r.disk.Mount(), salvaged.Mount(), nil)
	r.must(err)
	r.disk = salvaged
	r.must(r.open())
	reader := newReader(r.store.Queue(audit.StrayQueue), ReaderOptions{}, 0)
	reader.SetMatch(Match{ID: numbered(2, 0).ID})
	reader.Grant(1)
	r.want(numbersOf(r.take(reader)), 2)
}
