package store

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
)

func (r *rig) files() map[string]int64 {
	r.t.Helper()
	sizes, err := r.disk.Mount().List()
	r.must(err)
	return sizes
}

// flipBody changes one bit in the stored body of a 500-byte message from numbered, and returns the file.
func (r *rig) flipBody(number int) string {
	r.t.Helper()
	for _, name := range slices.Sorted(maps.Keys(r.files())) {
		data, err := vfs.ReadFile(r.disk.Mount(), name)
		r.must(err)
		if at := bytes.Index(data, numbered(number, 500).Body); at >= 0 && strings.HasSuffix(name, ".log") {
			r.disk.Damage(name, flipAt(at))
			return name
		}
	}
	r.t.Fatalf("no file holds message %d", number)
	return ""
}

func flipAt(offset int) func([]byte) []byte {
	return func(data []byte) []byte {
		data[offset] ^= 4
		return data
	}
}

func wantDamage(t *testing.T, err error, file string) {
	t.Helper()
	if damage, ok := errors.AsType[*journal.DamageError](err); !ok || !strings.HasSuffix(damage.Path, file) {
		t.Fatalf("got %v, want damage to %s", err, file)
	}
}

func TestDamageToTheTailStopsTheStart(t *testing.T) {
	const first, second = "0000000001.log", "0000000002.log"
	remove := func([]byte) []byte { return nil }
	halve := func(data []byte) []byte { return data[:len(data)/2] }
	change := func(name string, how func([]byte) []byte) func(*rig) string {
		return func(r *rig) string {
			r.disk.Damage(name, how)
			return name
		}
	}
	for name, damage := range map[string]func(*rig) string{
		"an early batch":          func(r *rig) string { return r.flipBody(1) },
		"the last batch":          func(r *rig) string { return r.flipBody(20) },
		"a batch header":          change(first, flipAt(20)),
		"a missing segment":       change(first, remove),
		"a missing last segment":  change(second, remove),
		"a short last segment":    change(second, halve),
		"the checkpoint":          change("checkpoint", flipAt(9)),
		"a missing checkpoint":    change("checkpoint", remove),
		"a missing format file":   change("format", remove),
		"a shortened format file": change("format", halve),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				for number := 1; number <= 20; number++ {
					r.putRange(number, number, 500)
				}
				time.Sleep(time.Second) // an idle log is sealed
				r.kill()
				file := damage(r)
				wantDamage(t, r.open(), file)
			})
		})
	}
}

func TestATornTailIsSetAside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.putRange(1, 1, 500)
		c := r.store.NewChange()
		r.must(putOn(c, numbered(2, 500), true, r.queue))
		r.must(r.store.journal.Flush())
		r.kill()

		r.flipBody(2)
		setAside := func(name string) bool { return strings.HasPrefix(name, "torn-") }
		r.must(r.open())
		r.putRange(3, 3, 500)
		r.killAndRestart()
		r.wantQueue(1, 3)
		if names := slices.Collect(maps.Keys(r.files())); !slices.ContainsFunc(names, setAside) {
			t.Errorf("the store has only %v", names)
		}
	})
}

func TestADamagedBodyIsReportedAndKeptWhileTheRestFlow(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 3, 500)
	r.close()
	file := r.flipBody(2)
	r.must(r.open())

	reader := newReader(r.queue, ReaderOptions{}, 10)
	claims, err := takeAll(reader)
	wantDamage(t, err, file)
	r.want(numbersOf(append(claims, r.take(reader)...)), 1, 3)
	r.want([]int{r.queue.Depth().Committed()}, 3)
}

func TestADamagedPageIsReportedOnceAndKeptWhileTheRestFlow(t *testing.T) {
	const last = 3 * pageSlots
	for name, c := range map[string]struct {
		match Match
		want  []int
	}{
		"in order": {want: upTo(pageSlots+1, last)},
		"by id":    {Match{ID: numbered(last, 0).ID}, []int{last}},
	} {
		t.Run(name, func(t *testing.T) {
			const file = "0000000001.side"
			r := newRig(t)
			r.putRange(1, last, 10)
			r.close()
			r.disk.Damage(file, flipAt(100))
			r.must(r.open())

			reader := newReader(r.queue, ReaderOptions{}, 0)
			reader.SetMatch(c.match)
			reader.Grant(last)
			_, err := takeAll(reader)
			wantDamage(t, err, file)
			claims := r.take(reader)
			r.want(numbersOf(claims), c.want...)
			r.want([]int{r.queue.Damaged()}, pageSlots)
			r.remove(claims)
			r.close()

			// Nothing of the page was given up: once the disk reads right again, all of it is there.
			r.disk.Damage(file, flipAt(100))
			r.must(r.open())
			r.wantQueue(upTo(1, last-len(c.want))...)
		})
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	r := newRig(t)
	r.close()
	r.disk.Damage("format", func([]byte) []byte { return []byte("waybill store format 99\nsomething new\n") })
	r.disk.Observe = func(call, name string) { t.Errorf("the refused store saw a %s of %s", call, name) }
	if err := r.open(); err == nil || !strings.Contains(err.Error(), "has format 99") {
		t.Fatalf("got %v, want the format named", err)
	}
}

func TestNothingIsConfirmedAfterAFailedSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.disk.FaultAfter(2, simdisk.FailOnce) // the batch's write, and then its sync
		for range 2 {
			c := r.store.NewChange()
			r.must(putOn(c, numbered(1, 10), true, r.queue))
			if err := c.CommitAndWait(nil); err == nil {
				t.Fatal("a commit was confirmed")
			}
		}
		r.wantQueue()
		<-r.store.journal.Failed()
	})
}

// scarceFiles is a directory in a process that can run out of file descriptors.
type scarceFiles struct {
	vfs.FS
	exhausted *atomic.Bool
}

func (s scarceFiles) Open(name string) (vfs.File, error) {
	if s.exhausted.Load() {
		return nil, syscall.EMFILE
	}
	return s.FS.Open(name)
}

func (s scarceFiles) Create(name string) (vfs.File, error) {
	if s.exhausted.Load() {
		return nil, syscall.EMFILE
	}
	return s.FS.Create(name)
}

func (s scarceFiles) SyncDir() error {
	if s.exhausted.Load() {
		return syscall.EMFILE
	}
	return s.FS.SyncDir()
}

func TestWritingWaitsOutALackOfDescriptors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var exhausted atomic.Bool
		r := newRig(t, func(o *Options) { o.Journal.FS = scarceFiles{o.Journal.FS, &exhausted} })
		r.putRange(1, 1, 10)
		r.checkpoint()
		r.putRange(2, 2, 10)

		exhausted.Store(true)
		if err := r.store.journal.Checkpoint(); !errors.Is(err, syscall.EMFILE) {
			t.Fatalf("the checkpoint returned %v", err)
		}
		time.AfterFunc(time.Second, func() { exhausted.Store(false) })
		for number := 3; number <= 6; number++ {
			r.putRange(number, number, testSegmentSize/2)
		}
		if exhausted.Load() {
			t.Fatal("the log needed no new segment")
		}
		r.checkpoint()
		r.disk.CutPower()
		r.killAndRestart()
		r.wantQueue(upTo(1, 6)...)
	})
}

func TestAFileThatCannotBeOpenedForNowCostsNoMessageItsTurn(t *testing.T) {
	for name, match := range map[string]Match{"any": {}, "by id": {ID: numbered(1, 0).ID}} {
		t.Run(name, func(t *testing.T) {
			var exhausted atomic.Bool
			r := newRig(t, func(o *Options) {
				o.Journal.FS = scarceFiles{o.Journal.FS, &exhausted}
				o.Damaged = func(err error) { t.Errorf("reported as damage: %v", err) }
			})
			r.putRange(1, 2, 10)
			reader := newReader(r.queue, ReaderOptions{}, 0)
			reader.SetMatch(match)
			reader.Grant(1)
			exhausted.Store(true)
			if _, err := takeAll(reader); err == nil {
				t.Fatal("the failure was not reported")
			}
			exhausted.Store(false)
			r.want(numbersOf(r.take(reader)), 1)
		})
	}
}
