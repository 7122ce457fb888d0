package store

import (
	"encoding/binary"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/message"
)

func withPriority(number int, priority message.Priority) *message.Message {
	m := numbered(number, 10)
	m.Priority = priority
	return m
}

func TestOrderIsByPriorityThenArrival(t *testing.T) {
	r := newRig(t)
	transient := withPriority(3, 4)
	transient.Persistence = message.NotPersistent
	r.put(withPriority(1, 0), withPriority(2, 4), transient, withPriority(4, 9), withPriority(5, 4))
	r.wantQueue(4, 2, 3, 5, 1)

	r.killAndRestart()
	r.wantQueue(4, 2, 5, 1)
}

func TestPutsStayHiddenUntilCommit(t *testing.T) {
	r := newRig(t)
	c := r.store.NewChange()
	r.must(putOn(c, numbered(1, 10), true, r.queue))
	r.must(r.store.journal.Sync())
	r.wantQueue()
	if depth := r.queue.Depth(); depth.Incoming != 1 {
		t.Errorf("depth is %+v, want one incoming", depth)
	}
	c.Discard()
	if depth := r.queue.Depth(); depth != (Depth{}) {
		t.Errorf("depth is %+v after the rollback", depth)
	}
}

func TestANonPersistentPutDoesNotOvertakeItsSendersEarlierPut(t *testing.T) {
	r := newRig(t)
	var order Order
	for number := 1; number <= 4; number++ {
		c := r.store.NewChange()
		r.must(putOn(c, numbered(number, 10), number%2 == 1, r.queue))
		c.Commit(&order, journal.Lazy, nil)
	}
	r.must(r.store.journal.Sync())
	r.wantQueue(1, 2, 3, 4)
}

func TestDepthLimitCountsUncommittedPuts(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 1, 10)
	c := r.store.NewChange()
	body := NewBody(numbered(2, 10), 10, false)
	r.must(c.Put(&body, r.queue, Placement{MaxDepth: 2}))
	if err := c.Put(&body, r.queue, Placement{MaxDepth: 2}); !errors.Is(err, ErrQueueFull) {
		t.Fatalf("got %v, want a full queue", err)
	}
}

func backoutsOf(claims []Claim) (counts []int) {
	for _, c := range claims {
		counts = append(counts, c.Backouts)
	}
	return counts
}

func TestOnlySeenMessagesCountABackout(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 3, 10)
	claims := r.claim(3)
	Show(claims[:1])
	Release(claims, false)

	r.killAndRestart()
	claims = r.claim(3)
	r.want(numbersOf(claims), 1, 2, 3)
	r.want(backoutsOf(claims), 1, 0, 0)
}

func TestRepeatedCrashesCountOnlyAgainstWhatWasLikelySeen(t *testing.T) {
	for name, lose := range map[string]func(*rig, []Claim){
		"reader lost":  func(_ *rig, claims []Claim) { Release(claims, true) },
		"process lost": func(r *rig, _ []Claim) { r.killAndRestart() },
		"process lost after a checkpoint": func(r *rig, _ []Claim) {
			r.checkpoint()
			r.killAndRestart()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.putRange(1, 5, 10)
			for range 3 {
				claims := r.claim(4)
				Show(claims[2:3])
				r.must(r.store.journal.Flush())
				lose(r, claims)
			}
			r.want(backoutsOf(r.claim(5)), 3, 1, 3, 1, 0)
		})
	}
}

func TestWaitingReadersTakeTurns(t *testing.T) {
	r := newRig(t)
	first, second := newReader(r.queue, ReaderOptions{}, 100), newReader(r.queue, ReaderOptions{}, 100)
	r.putRange(1, 6, 10)
	r.want(numbersOf(r.take(first)), 1, 3, 5)
	r.want(numbersOf(r.take(second)), 2, 4, 6)
}

func TestBusyReadersTakeTurnsAtRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		first, second := newReader(r.queue, ReaderOptions{}, 100), newReader(r.queue, ReaderOptions{}, 100)
		first.SetRun(3)
		second.SetRun(3)
		expect := func(from, to int, byFirst, bySecond []int) {
			t.Helper()
			r.putRange(from, to, 10)
			r.want(numbersOf(r.take(first)), byFirst...)
			r.want(numbersOf(r.take(second)), bySecond...)
		}
		expect(1, 4, []int{1, 3}, []int{2, 4})
		expect(5, 9, []int{5, 6, 7}, []int{8, 9})
		// Messages that come one by one still alternate.
		expect(10, 10, []int{10}, nil)
		expect(11, 11, nil, []int{11})

		time.Sleep(time.Second)
		expect(12, 15, []int{12, 14}, []int{13, 15})
	})
}

func TestTheNextExclusiveReaderTakesOverInOrder(t *testing.T) {
	r := newRig(t)
	plain := newReader(r.queue, ReaderOptions{}, 100)
	first, second := newReader(r.queue, ReaderOptions{Exclusive: true}, 2), newReader(r.queue, ReaderOptions{Exclusive: true}, 100)
	r.putRange(1, 4, 10)
	held := r.take(first)
	r.want(numbersOf(held), 1, 2)
	r.want(numbersOf(r.take(second)))

	Release(held[1:], false)
	first.Close()
	r.want(numbersOf(r.take(plain)))
	r.want(numbersOf(r.take(second)), 2, 3, 4)
}

func TestAGroupStaysWithItsReaderUntilThatCloses(t *testing.T) {
	r := newRig(t)
	grouped := func(number int, group string) *message.Message {
		m := numbered(number, 10)
		m.JMS.GroupID = group
		m.FillDescriptor()
		return m
	}
	options := ReaderOptions{StickyGroups: true}
	first, second := newReader(r.queue, options, 2), newReader(r.queue, options, 100)
	r.put(grouped(1, "a"), grouped(2, "b"), grouped(3, "b"), grouped(4, "a"), grouped(5, "a"))
	r.want(numbersOf(r.take(first)), 1, 4)
	r.want(numbersOf(r.take(second)), 2, 3)

	first.Close()
	rest := r.take(second)
	if r.want(numbersOf(rest), 5); !rest[0].FirstInGroup {
		t.Error("the group's first message for its new reader is not marked")
	}
}

type everyNth int

func (n everyNth) Matches(m *message.Message, _ int) bool { return numberOf(m)%int(n) == 0 }
func (everyNth) MessageID() (message.ID, bool)            { return message.ID{}, false }
func (everyNth) CorrelID() (message.ID, bool)             { return message.ID{}, false }

func TestASelectorSearchesPagesOnDisk(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 6000, 1)
	r.checkpoint()
	r.killAndRestart()

	reader := newReader(r.queue, ReaderOptions{Selector: everyNth(2500)}, 100)
	claims := r.take(reader)
	r.want(numbersOf(claims), 2500, 5000)
	Release(claims[:1], false)
	r.putRange(7499, 7500, 1)
	r.want(numbersOf(r.take(reader)), 2500, 7500)
}

func TestMatchingByIDInADeepQueue(t *testing.T) {
	r := newRig(t)
	correlation := func(number int) message.ID { return message.ID{1, byte(number % 250), byte(number % 7)} }
	for first := 1; first < 4000; first += 1000 {
		var batch []*message.Message
		for number := first; number < first+1000; number++ {
			m := numbered(number, 1)
			m.CorrelID = correlation(number)
			batch = append(batch, m)
		}
		r.put(batch...)
		r.checkpoint()
	}
	reader := newReader(r.queue, ReaderOptions{}, 0)
	get := func(match Match, credit int) []int {
		reader.SetMatch(match)
		reader.Grant(credit)
		claims := r.take(reader)
		r.remove(claims)
		return numbersOf(claims)
	}
	r.want(get(Match{CorrelID: correlation(100)}, 1), 100)
	r.want(get(Match{ID: numbered(1850, 0).ID}, 9), 1850)
	r.want(get(Match{CorrelID: correlation(100)}, 9), 3600)
	r.want(get(Match{CorrelID: message.ID{9}}, 9))

	r.putRange(5000, 5000, 1)
	r.want(get(Match{ID: numbered(5000, 0).ID}, 9), 5000)
}

func TestATokenPicksTheBrowsedMessage(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 3, 10)
	browsed := r.take(newReader(r.queue, ReaderOptions{Browse: true}, 2))
	reader := newReader(r.queue, ReaderOptions{}, 0)
	reader.SetMatch(Match{Token: browsed[1].Token()})
	reader.Grant(5)
	r.want(numbersOf(r.take(reader)), 2)
}

func TestExpiryAndDelaySurviveARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		expiring, late := numbered(1, 10), numbered(2, 10)
		expiring.Expires, late.NotBefore = time.Now().Add(time.Hour), time.Now().Add(2*time.Hour)
		r.put(expiring, late, numbered(3, 10))
		r.checkpoint()
		r.killAndRestart()
		r.store.Run(nil)
		r.wantQueue(1, 3)

		time.Sleep(time.Hour + time.Second)
		if depth := r.queue.Depth(); depth.Committed() != 2 || depth.Delayed != 1 {
			t.Errorf("depth is %+v, want the expired message gone and one delayed", depth)
		}
		reader := newReader(r.queue, ReaderOptions{}, 10)
		r.want(numbersOf(r.take(reader)), 3)
		time.Sleep(time.Hour)
		r.want(numbersOf(r.take(reader)), 2)
	})
}

func TestAnExpiredMessageStaysUntilItsNoticeIsGiven(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		var offers int
		r.store.Run(func(claims []Claim) bool {
			if offers++; offers == 1 {
				return false
			}
			r.remove(claims)
			return true
		})
		m := numbered(1, 10)
		m.Expires = time.Now().Add(time.Second)
		body := NewBody(m, m.Size(), true)
		r.commit(func(c *Change) { r.must(c.Put(&body, r.queue, Placement{Lasting: true, MaxDepth: math.MaxInt})) })

		time.Sleep(5 * time.Second)
		r.wantQueue()
		r.want([]int{r.queue.Depth().Committed()}, 1)
		time.Sleep(10 * time.Second)
		r.want([]int{r.queue.Depth().Committed()}, 0)
	})
}

func TestReadersOfADroppedQueueAreTold(t *testing.T) {
	r := newRig(t)
	q, woken := r.store.NewTemporaryQueue(), false
	reader := newReader(q, ReaderOptions{Wake: func() { woken = true }}, 1)
	q.Drop()
	if _, _, err := reader.Take(nil); !woken || !errors.Is(err, ErrDropped) {
		t.Fatalf("woken: %v, error: %v", woken, err)
	}
}

func TestOnlyTheVerySendCountsAsAResend(t *testing.T) {
	r := newRig(t)
	for _, number := range []int64{1, 2, 5, 4, 9} {
		r.commit(func(c *Change) { c.RecordSend(Send{"p", number}) })
		if number == 5 {
			r.checkpoint()
		}
	}
	r.killAndRestart()
	var known []int
	for number := range 11 {
		if r.store.HasSend(Send{"p", int64(number)}) || r.store.HasSend(Send{"other", int64(number)}) {
			known = append(known, number)
		}
	}
	r.want(known, 1, 2, 4, 5, 9)
}

func TestAReaderGetsWhatArrivesAfterTheLastPageWasDropped(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 1, 1)
	r.checkpoint()
	r.killAndRestart()
	r.putRange(2, 3, 1) // on a new page, as the first is not loaded
	reader := newReader(r.queue, ReaderOptions{}, 3)
	r.remove(r.take(reader)[1:])
	for range 2 {
		r.createQueue()
		r.checkpoint()
	}
	r.putRange(4, 4, 1)
	reader.Grant(1)
	r.want(numbersOf(r.take(reader)), 4)
}

func TestAMadeUpTokenPicksNothing(t *testing.T) {
	r := newRig(t)
	r.putRange(1, 2, 1)
	token := r.claim(1)[0].Token()
	for _, at := range []uint64{0, 3, math.MaxInt64, math.MaxUint64} {
		binary.BigEndian.PutUint64(token[8:], at)
		reader := newReader(r.queue, ReaderOptions{}, 0)
		reader.SetMatch(Match{Token: token})
		reader.Grant(1)
		r.want(numbersOf(r.take(reader)))
	}
}
