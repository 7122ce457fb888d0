package sequence_test

import (
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
)

const wrap = 1000

var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)

func TestNumbersWrapToOne(t *testing.T) {
	for _, c := range []struct{ last, count, first, end int }{
		{0, 1, 1, 1}, {990, 10, 991, 1000}, {1000, 1, 1, 1}, {995, 10, 996, 5}, {5000, 2, 1, 2},
	} {
		if b := (sequence.Position{Number: c.last}).Extend(1, c.count, wrap, noon); b.First != c.first || b.End.Number != c.end {
			t.Errorf("%d messages after %d are %d to %d, want %d to %d", c.count, c.last, b.First, b.End.Number, c.first, c.end)
		}
	}
}

// at returns the position after so many messages.
func at(total int) sequence.Position {
	return sequence.Position{LUWID: sequence.LUWID(total + 1), Number: total % wrap, Total: int64(total), Time: noon.Add(time.Duration(total) * time.Second)}
}

func inStep(total int) (sender, receiver sequence.Standing) {
	sender.Self, receiver.Self = sequence.Identity{QMgr: "QM1", Born: noon}, sequence.Identity{QMgr: "QM2", Born: noon}
	sender.Ledger = sequence.Ledger{Last: at(total), Partner: receiver.Self}
	receiver.Ledger = sequence.Ledger{Last: at(total), Partner: sender.Self}
	return sender, receiver
}

func TestMismatchesNameTheMessagesAtRisk(t *testing.T) {
	type end = *sequence.Standing
	for name, c := range map[string]struct {
		upset func(sender, receiver end)
		want  []string
	}{
		"receiver restored": {func(_, r end) { r.Last, r.Self.Incarnation = at(1060), 9 },
			[]string{"101 was sent when 61", "receiving queue manager QM2 was restored", "May be missing: 40 messages (numbers 61 to 100"}},
		"sender restored": {func(s, _ end) { s.Last, s.Self.Incarnation = at(1099), 9 },
			[]string{"sending queue manager QM1 was restored", "May be doubled: 1 message (number 100"}},
		"a whole wrap lost": {func(_, r end) { r.Last = at(100) },
			[]string{"The numbers are equal", "QM2 was restored", "May be missing: 1000 messages"}},
		"backed out wrongly": {func(s, _ end) { s.Last, s.Resolved = at(1090), true },
			[]string{"RESOLVE CHANNEL on QM1", "Will be doubled: 10 messages (numbers 91 to 100"}},
		"committed wrongly": {func(s, _ end) { s.Last, s.Resolved = at(1110), true },
			[]string{"RESOLVE CHANNEL on QM1", "Missing: 10 messages (numbers 101 to 110"}},
	} {
		sender, receiver := inStep(1100)
		c.upset(&sender, &receiver)
		m := sequence.Reconcile(sender, receiver, wrap, 1).Mismatch
		if m == nil {
			t.Fatalf("%s: no mismatch", name)
		}
		for _, want := range c.want {
			if !strings.Contains(m.Explanation(), want) {
				t.Errorf("%s: %q lacks %q", name, m.Explanation(), want)
			}
		}
	}
}

func TestNoResetDecidesABatchInDoubt(t *testing.T) {
	for _, total := range []int{0, 100} {
		sender, receiver := inStep(total)
		sender.InDoubt = []sequence.Batch{sender.Last.Extend(7777, 5, wrap, noon)}
		receiver.Ledger = sequence.Ledger{}
		for _, resets := range [][2]int{{0, 0}, {1, 0}, {0, total + 1}, {0, total + 6}, {1, 1}} {
			sender.Reset, receiver.Reset = resets[0], resets[1]
			if plan := sequence.Reconcile(sender, receiver, wrap, 1); plan.Settled || plan.Mismatch == nil {
				t.Errorf("after %d messages, with resets %v: %+v", total, resets, plan)
			}
		}
	}
}

func TestLosingRecordsOfNoMessagesIsNoAlarm(t *testing.T) {
	sender, receiver := inStep(0)
	receiver.Ledger = sequence.Ledger{}
	if plan := sequence.Reconcile(sender, receiver, wrap, 1); plan.Mismatch != nil {
		t.Error(plan.Mismatch.Explanation())
	}
}
