package replica

import (
	"cmp"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
)

const (
	// inFlight is how many entries may await their commit. What arrives
	// meanwhile shares the next one, as it would share a sync.
	inFlight = 2
	// lazyDelay bounds how long a record that nobody waits for stays unproposed.
	lazyDelay = 5 * time.Millisecond
	// rideDelay bounds how long a Flush waits to share the entry of an urgent record.
	rideDelay = time.Millisecond

	entryBytes          = 512 << 10 // a fuller entry goes without waiting its turn
	maxUncommittedBytes = 16 << 20
)

// leaderLog is the store's log on a leader: it gathers records into entries, and
// tells them their fate when those commit. Reading and disk space stay the journal's.
type leaderLog struct {
	*journal.Journal
	wake chan<- struct{} // has the engine call take
	// propose does that on the goroutine of a caller of Hasten.
	propose func(caller any)

	mu       sync.Mutex
	progress *sync.Cond // signalled when uncommitted falls
	open     proposal
	due      bool // someone waits for the open proposal, or its time is up
	// The timer is left to fire and then set again, which keeps timer work off a busy log's path.
	timer    *time.Timer
	alarm    time.Time  // when it fires; zero if it is not set
	proposed []proposal // oldest first
	// uncommitted counts the bytes of all proposals.
	uncommitted int
	refusal     error
	// urgent counts the urgent records, and busy says that one came during the last Flush.
	urgent uint64
	busy   bool

	ended chan struct{}
	cause error // set before ended closes
}

type proposal struct {
	data    []byte
	waiting []waiter
	// deadline is when it becomes due without an urgent record.
	deadline time.Time
}

type waiter struct {
	record       journal.Record
	offset, size uint32 // within the data
}

func newLeaderLog(j *journal.Journal, wake chan<- struct{}, propose func(caller any)) *leaderLog {
	l := &leaderLog{Journal: j, wake: wake, propose: propose, ended: make(chan struct{})}
	l.progress = sync.NewCond(&l.mu)
	l.timer = time.AfterFunc(lazyDelay, l.onAlarm)
	return l
}

func (l *leaderLog) onAlarm() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.alarm = time.Time{}
	switch deadline := l.open.deadline; {
	case deadline.IsZero():
	case time.Now().Before(deadline):
		l.hurryBy(deadline)
	default:
		l.open.deadline = time.Time{} // or an empty proposal would keep it, and set no alarm again
		l.hurry()
	}
}

// hurryBy is called with mu held.
func (l *leaderLog) hurryBy(deadline time.Time) {
	if l.open.deadline.IsZero() || deadline.Before(l.open.deadline) {
		l.open.deadline = deadline
	}
	if l.alarm.IsZero() || deadline.Before(l.alarm) {
		l.alarm = deadline
		l.timer.Reset(time.Until(deadline))
	}
}

// hurry is called with mu held.
func (l *leaderLog) hurry() {
	if l.makeDue() {
		nudge(l.wake)
	}
}

// makeDue reports whether the open proposal may go now.
func (l *leaderLog) makeDue() bool {
	l.due = len(l.open.data)+len(l.open.waiting) > 0
	return l.mayPropose()
}

func (l *leaderLog) mayPropose() bool {
	return l.due && len(l.proposed) < inFlight || len(l.open.data) >= entryBytes
}

func (l *leaderLog) Append(record journal.Record, urgency journal.Urgency) {
	if err := l.add(record.AppendTo, record, urgency); err != nil {
		record.Durable(journal.Location{}, err)
	}
}

func (l *leaderLog) Note(encode func([]byte) []byte) {
	_ = l.add(encode, nil, journal.Lazy) // Flush reports a failure to those who care
}

func (l *leaderLog) add(encode func([]byte) []byte, record journal.Record, urgency journal.Urgency) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal != nil {
		return l.refusal
	}
	start := len(l.open.data)
	l.open.data = journal.Frame(l.open.data, encode)
	size := len(l.open.data) - start
	l.uncommitted += size
	if record != nil {
		l.open.waiting = append(l.open.waiting, waiter{record, uint32(start), uint32(size)})
	}
	if urgency == journal.Urgent {
		l.urgent++
	}
	if urgency == journal.Urgent || len(l.open.data) >= entryBytes {
		l.hurry()
	} else if l.open.deadline.IsZero() {
		l.hurryBy(time.Now().Add(lazyDelay))
	}
	return nil
}

// take returns the data of the next entry to propose, or nil.
func (l *leaderLog) take() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.mayPropose() {
		return nil
	}
	p := l.open
	if len(p.data) == 0 {
		p.data = journal.Frame(p.data, func(b []byte) []byte { return append(b, kindNothing) })
		l.uncommitted += len(p.data)
	}
	// The next entry is likely to be about as large.
	l.open, l.due = proposal{data: make([]byte, 0, min(len(p.data), entryBytes)*5/4)}, false
	l.proposed = append(l.proposed, p)
	return p.data
}

// committed tells the records of the oldest proposal that they are durable at that location.
func (l *leaderLog) committed(at journal.Location) {
	l.mu.Lock()
	p := l.proposed[0]
	l.proposed[0], l.proposed = proposal{}, l.proposed[1:]
	l.uncommitted -= len(p.data)
	l.progress.Broadcast()
	l.mu.Unlock()

	for _, w := range p.waiting {
		w.record.Durable(journal.Location{File: at.File, Offset: at.Offset + w.offset, Size: w.size}, nil)
	}
}

// end fails every record that has not been applied. Nothing is applied after it.
func (l *leaderLog) end(cause error) {
	l.mu.Lock()
	l.refusal, l.cause = cmp.Or(l.refusal, cause), cause
	unknown := append(l.proposed, l.open)
	l.proposed, l.open = nil, proposal{}
	l.timer.Stop()
	l.progress.Broadcast()
	l.mu.Unlock()

	close(l.ended)
	for _, p := range unknown {
		for _, w := range p.waiting {
			w.record.Durable(journal.Location{}, cause)
		}
	}
}

func (l *leaderLog) Sync() error { return journal.AwaitBarrier(l.Append) }

// Flush waits for a majority. So the next leader knows what was sent, and a
// leader that is cut off delivers nothing more.
//
// An entry costs a sync on every node. While senders are busy, one of theirs is
// about to go anyway, so Flush waits for that and has none of its own.
func (l *leaderLog) Flush() error {
	var before uint64
	err := journal.AwaitBarrier(func(barrier journal.Record, _ journal.Urgency) {
		l.Append(barrier, journal.Lazy)
		l.mu.Lock()
		defer l.mu.Unlock()
		if before = l.urgent; l.busy {
			l.hurryBy(time.Now().Add(rideDelay))
		} else {
			l.hurry()
		}
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.busy = l.urgent != before
	return err
}

func (l *leaderLog) Hasten(caller any) {
	l.mu.Lock()
	l.urgent++
	now := l.makeDue()
	l.mu.Unlock()
	if now {
		l.propose(caller)
	}
}

// Defer takes no errand, since those that call Flush would wait for a commit.
func (l *leaderLog) Defer(journal.Errand) bool { return false }

func (l *leaderLog) Throttle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.uncommitted >= maxUncommittedBytes && l.refusal == nil {
		l.hurry()
		l.progress.Wait()
	}
}

func (l *leaderLog) Failed() <-chan struct{} { return l.ended }

func (l *leaderLog) Err() error {
	select {
	case <-l.ended:
		return l.cause
	default:
		return nil
	}
}

// Close ends the store's use of the log. The journal stays open for the engine.
func (l *leaderLog) Close() error {
	err := l.Sync()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refusal = cmp.Or(l.refusal, journal.ErrClosed)
	l.progress.Broadcast()
	return err
}
