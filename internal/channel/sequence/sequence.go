// Package sequence decides where the two ends of a message channel stand, and
// explains it when they disagree. It does no I/O.
//
// Messages cross in batches that form a chain: each names the LUWID that it
// follows. Delivery is exactly once if the callers keep four rules.
//
//   - A sender stores a batch as in doubt before it sends any of it.
//   - A receiver stores a batch's end in the commit that stores its messages,
//     and takes only a batch that its position Leads to.
//   - A receiver tells its Standing only when no earlier connection from that
//     partner can commit anything more.
//   - A connection begins with Reconcile. The sender settles its batches as the
//     Plan says; then the receiver stores the Plan's Start; then the sender does.
//
// What is in doubt is settled by LUWIDs alone, and a reset changes numbers
// alone. So no reset can lose or double a batch.
package sequence

import (
	"fmt"
	"slices"
	"time"
)

// LUWID names a batch. Zero is the place before the ends have ever met.
type LUWID uint64

func (id LUWID) String() string { return fmt.Sprintf("%016X", uint64(id)) }

// Position is the place in the chain after a batch.
type Position struct {
	LUWID LUWID
	// Number is the sequence number of the last message, or 0 before number 1.
	Number int
	// Total counts the messages so far. Unlike Number it neither wraps nor is reset.
	Total int64
	// Time is when the sender made the batch.
	Time time.Time
}

// after returns the number that comes n messages later.
func after(number, n, wrap int) int {
	return (min(number, wrap)+n-1)%wrap + 1 // SEQWRAP may have been lowered
}

// Next returns the number of the message that follows.
func (p Position) Next(wrap int) int { return after(p.Number, 1, wrap) }

// Batch is a run of messages that commit together.
type Batch struct {
	Follows LUWID
	// First is the number of the first of Count messages.
	First, Count int
	End          Position
}

// Extend returns the batch of count messages that follows p.
func (p Position) Extend(id LUWID, count, wrap int, now time.Time) Batch {
	return Batch{
		Follows: p.LUWID, First: p.Next(wrap), Count: count,
		End: Position{LUWID: id, Number: after(p.Number, count, wrap), Total: p.Total + int64(count), Time: now},
	}
}

// Leads reports whether b is the next batch, and holds the count of messages that arrived.
func (p Position) Leads(b Batch, count, wrap int) bool {
	return count > 0 && b == p.Extend(b.End.LUWID, count, wrap, b.End.Time)
}

// Identity tells one life of a channel's end from another.
type Identity struct {
	QMgr string
	// Born is when the queue manager first ran.
	Born time.Time
	// Incarnation changes when it is restored or salvaged.
	Incarnation uint64
	// Deleted is when a channel of this name was last deleted there, if ever.
	Deleted time.Time
}

// Ledger is what an end stores about one partner.
type Ledger struct {
	// Last is the last committed batch.
	Last Position
	// Partner is the other end as it was when they last agreed.
	Partner Identity
}

// Standing is all that an end knows when a connection begins.
type Standing struct {
	Self Identity
	Ledger
	// Reset is the next number that an operator asked for, or 0.
	Reset int

	// InDoubt holds a sender's unconfirmed batches, oldest first.
	InDoubt []Batch
	// Resolved says that an operator decided some since the ends last agreed.
	Resolved bool
}

// Tip returns the end of the newest batch.
func (s *Standing) Tip() Position {
	if n := len(s.InDoubt); n > 0 {
		return s.InDoubt[n-1].End
	}
	return s.Last
}

// Unconfirmed counts the messages in doubt.
func (s *Standing) Unconfirmed() int { return int(s.Tip().Total - s.Last.Total) }

// Reached returns how many of the batches in doubt a receiver holds if its last
// one is id. It returns false if that is no place in the chain.
func (s *Standing) Reached(id LUWID) (batches int, known bool) {
	i := slices.IndexFunc(s.InDoubt, func(b Batch) bool { return b.End.LUWID == id })
	return i + 1, i >= 0 || id == s.Last.LUWID
}

// Commit takes the oldest n batches out of doubt.
func (s *Standing) Commit(n int) {
	if n > 0 {
		s.Last, s.InDoubt = s.InDoubt[n-1].End, s.InDoubt[n:]
	}
}

// Plan is how a connection begins.
type Plan struct {
	// If Settled, the sender commits the oldest Commit batches in doubt and
	// backs out the rest. Otherwise they all stay in doubt.
	Settled bool
	Commit  int
	// Start is where both ends go on from, unless there is a Mismatch.
	Start    Position
	Mismatch *Mismatch
}

// Reconcile compares the two ends. fresh is a LUWID that has never been used.
func Reconcile(sender, receiver Standing, wrap int, fresh LUWID) Plan {
	var plan Plan
	reached, together := sender.Reached(receiver.Last.LUWID)
	if plan.Settled = together || len(sender.InDoubt) == 0; plan.Settled {
		plan.Commit = reached
		sender.Commit(reached)
		sender.InDoubt = nil
	}

	agreed := together || sender.Last.Total == 0 && receiver.Last.Total == 0
	if receiver.Reset > 0 {
		agreed = receiver.Reset == sender.Last.Next(wrap)
	}
	if !plan.Settled || !agreed && sender.Reset == 0 {
		plan.Mismatch = diagnose(sender, receiver, wrap)
		return plan
	}

	// The sender's own LUWID is kept, so that a crash between the two ends'
	// writes leaves them agreeing.
	plan.Start = sender.Last
	if sender.Reset > 0 {
		plan.Start.Number = sender.Reset - 1
	}
	// Without this, a receiver that lost its records after the first batch
	// would seem to stand at that batch's start, and get it twice.
	if plan.Start.LUWID == 0 {
		plan.Start.LUWID = fresh
	}
	return plan
}
