package replica

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
)

func TestFlushSharesAnEntryOnlyWhileSendersAreBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLeaderLog(nil, make(chan struct{}, 1), func(any) {})
		defer l.end(errClosing)
		start := func(call func() error) {
			go call() //nolint:errcheck // only the entries matter
			synctest.Wait()
		}
		wantEntries := func(when string, want int) {
			t.Helper()
			synctest.Wait()
			for l.take() != nil {
			}
			if len(l.proposed) != want {
				t.Fatalf("%s, %d entries are proposed, want %d", when, len(l.proposed), want)
			}
		}
		commit := func() {
			for len(l.proposed) > 0 {
				l.committed(journal.Location{})
			}
			synctest.Wait()
		}

		start(l.Flush)
		wantEntries("on a quiet log", 1)
		start(l.Sync)
		wantEntries("with a sender", 2)
		commit()

		start(l.Flush)
		wantEntries("on a busy log", 0)
		l.Hasten(t)
		wantEntries("with the next sender", 1)
		commit()

		start(l.Flush)
		time.Sleep(rideDelay)
		wantEntries("when no sender comes", 1)
		commit()

		start(l.Flush)
		wantEntries("on a log that is quiet again", 1)
	})
}

// Flush can set its deadline just after the entry with its barrier has been taken.
func TestALazyRecordGoesAfterADeadlineThatFoundNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLeaderLog(nil, make(chan struct{}, 1), func(any) {})
		defer l.end(errClosing)
		l.mu.Lock()
		l.hurryBy(time.Now().Add(rideDelay))
		l.mu.Unlock()
		time.Sleep(time.Second)
		l.Note(func(b []byte) []byte { return append(b, 1) })
		time.Sleep(2 * lazyDelay)
		if l.take() == nil {
			t.Error("the record is not due")
		}
	})
}
