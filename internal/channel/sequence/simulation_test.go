package sequence_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
)

// The simulation is two ends, their disks and a link, which a seed steps in any
// order. A write is lost in a crash unless it was synced; a frame may arrive
// after its sender has given up on the connection.

const (
	simWrap     = 7
	simMessages = 24
)

type frameKind int

const (
	welcome frameKind = iota
	begin
	batch
	confirm
)

type frame struct {
	kind     frameKind
	standing sequence.Standing
	batch    sequence.Batch
	messages []int
	luwid    sequence.LUWID
}

type connection struct{ down, up []frame }

// disk applies writes in order. Each is atomic, and its after runs only in a living process.
type disk struct{ unsynced []write }

type write struct{ apply, after func() }

func (d *disk) write(apply, after func()) { d.unsynced = append(d.unsynced, write{apply, after}) }

func (d *disk) syncOne() {
	if len(d.unsynced) > 0 {
		w := d.unsynced[0]
		d.unsynced = d.unsynced[1:]
		if w.apply(); w.after != nil {
			w.after()
		}
	}
}

func (d *disk) crash(random *rand.Rand) {
	for _, w := range d.unsynced[:random.IntN(len(d.unsynced)+1)] {
		w.apply()
	}
	d.unsynced = nil
}

// brokenRule is a rule of the package that a run may ignore, to show that the simulation notices.
type brokenRule int

const (
	noBrokenRule brokenRule = iota
	sendBeforeSync
	answerBeforeSync
)

type world struct {
	random *rand.Rand
	broken brokenRule
	fault  error

	sender struct {
		disk
		stored sequence.Standing
		queue  []int                    // committed messages, in doubt or not
		held   map[sequence.LUWID][]int // of the batches in doubt
		// The rest ends with a connection.
		conn    *connection
		running bool
		window  sequence.Standing
		taken   int // the highest message that is in a batch
		bound   func()
	}
	receiver struct {
		disk
		stored    sequence.Standing
		delivered []int
		conn      *connection
		ledger    sequence.Ledger
	}
	calling []*connection // whose hello has yet to arrive
}

func newWorld(seed uint64, broken brokenRule) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), broken: broken}
	w.sender.stored.Self.QMgr, w.receiver.stored.Self.QMgr = "QM1", "QM2"
	w.sender.held = map[sequence.LUWID][]int{}
	for n := range simMessages {
		w.sender.queue = append(w.sender.queue, n+1)
	}
	return w
}

func (w *world) luwid() sequence.LUWID { return sequence.LUWID(w.random.Uint64()) }

func (w *world) step() {
	steps := []func(){w.senderSends, w.senderReads, w.sender.syncOne, w.receiverAnswers, w.receiverReads, w.receiver.syncOne}
	steps[w.random.IntN(len(steps))]()
}

func (w *world) senderSends() {
	s := &w.sender
	if s.conn == nil && len(s.unsynced) == 0 {
		s.conn, s.running = &connection{}, false
		w.calling = append(w.calling, s.conn)
	}
	if s.conn == nil || !s.running || len(s.window.InDoubt) == 3 {
		return
	}
	free := s.queue[len(s.queue):]
	if i := slices.IndexFunc(s.queue, func(n int) bool { return n > s.taken }); i >= 0 {
		free = s.queue[i:]
	}
	messages := slices.Clone(free[:min(len(free), 1+w.random.IntN(3))])
	if len(messages) == 0 {
		return
	}
	b, conn := s.window.Tip().Extend(w.luwid(), len(messages), simWrap, time.Time{}), s.conn
	s.window.InDoubt, s.taken = append(s.window.InDoubt, b), messages[len(messages)-1]
	send := func() { conn.down = append(conn.down, frame{kind: batch, batch: b, messages: messages}) }
	if w.broken == sendBeforeSync {
		send()
		send = nil
	}
	s.write(func() { s.stored.InDoubt, s.held[b.End.LUWID] = append(s.stored.InDoubt, b), messages }, send)
}

func (w *world) commitOldest() {
	s := &w.sender
	s.write(func() {
		held := s.held[s.stored.InDoubt[0].End.LUWID]
		s.queue = slices.DeleteFunc(s.queue, func(n int) bool { return slices.Contains(held, n) })
		s.stored.Commit(1)
	}, nil)
}

func (w *world) senderReads() {
	s := &w.sender
	if s.conn == nil || len(s.conn.up) == 0 {
		return
	}
	f := s.conn.up[0]
	s.conn.up = s.conn.up[1:]
	switch {
	case f.kind == welcome:
		w.senderBinds(f.standing)
	case !s.running:
		s.bound()
	default:
		n, known := s.window.Reached(f.luwid)
		if !known {
			w.fault = fmt.Errorf("batch %s was confirmed and never sent", f.luwid)
		}
		for range n {
			w.commitOldest()
		}
		s.window.Commit(n)
	}
}

func (w *world) senderBinds(partner sequence.Standing) {
	s := &w.sender
	own, conn := s.stored, s.conn
	plan := sequence.Reconcile(own, partner, simWrap, w.luwid())
	if plan.Mismatch != nil {
		w.fault = fmt.Errorf("false alarm: %s", plan.Mismatch.Explanation())
		return
	}
	for range plan.Commit {
		w.commitOldest()
	}
	for range len(own.InDoubt) - plan.Commit {
		s.write(func() { s.stored.InDoubt = s.stored.InDoubt[:len(s.stored.InDoubt)-1] }, nil)
	}
	s.write(func() {}, func() {
		conn.down = append(conn.down, frame{kind: begin, standing: sequence.Standing{Ledger: sequence.Ledger{Last: plan.Start, Partner: own.Self}}})
	})
	s.bound = func() {
		ledger := sequence.Ledger{Last: plan.Start, Partner: partner.Self}
		s.write(func() { s.stored.Ledger, s.stored.Reset = ledger, 0 }, func() {
			s.window, s.taken, s.running = sequence.Standing{Ledger: ledger}, 0, s.conn == conn
		})
	}
}

// receiverAnswers takes any hello, even one that its sender has long given up on.
func (w *world) receiverAnswers() {
	r := &w.receiver
	if len(w.calling) == 0 {
		return
	}
	i := w.random.IntN(len(w.calling))
	conn := w.calling[i]
	w.calling = slices.Delete(w.calling, i, i+1)
	if r.conn == w.sender.conn {
		w.sender.conn = nil
	}
	r.conn = conn
	answer := func() { conn.up = append(conn.up, frame{kind: welcome, standing: r.stored}) }
	if w.broken == answerBeforeSync {
		answer()
		return
	}
	r.write(func() {}, answer)
}

func (w *world) receiverReads() {
	r := &w.receiver
	conn := r.conn
	if conn == nil || len(conn.down) == 0 {
		return
	}
	f := conn.down[0]
	conn.down = conn.down[1:]
	if f.kind == begin {
		r.ledger = f.standing.Ledger
	} else if r.ledger.Last.Leads(f.batch, len(f.messages), simWrap) {
		r.ledger.Last = f.batch.End
	} else {
		w.fault = fmt.Errorf("batch %+v does not follow %+v", f.batch, r.ledger.Last)
	}
	ledger := r.ledger
	r.write(func() { r.stored.Ledger, r.delivered = ledger, append(r.delivered, f.messages...) },
		func() { conn.up = append(conn.up, frame{kind: confirm, luwid: ledger.Last.LUWID}) })
}

func (w *world) cutLink() { w.sender.conn = nil }

func (w *world) crashSender() {
	w.cutLink()
	w.sender.crash(w.random)
}

func (w *world) crashReceiver() {
	w.cutLink()
	w.receiver.conn, w.calling = nil, nil
	w.receiver.crash(w.random)
}

var upsets = []struct {
	name   string
	strike func(*world)
}{
	{"a cut link", (*world).cutLink},
	{"a crashed sender", (*world).crashSender},
	{"a crashed receiver", (*world).crashReceiver},
	{"two crashes", func(w *world) { w.crashSender(); w.crashReceiver() }},
	{"a crash and a reset", func(w *world) { w.crashSender(); w.sender.stored.Reset = 1 + w.random.IntN(simWrap) }},
}

// run strikes at one step, and a few times more soon after, while the ends are recovering.
func (w *world) run(at int, strike func(*world)) (steps int, err error) {
	for ; len(w.sender.queue) > 0 && w.fault == nil; steps++ {
		switch {
		case steps > 100_000:
			return steps, fmt.Errorf("stuck, with %v still to send", w.sender.queue)
		case steps == at:
			strike(w)
		case at >= 0 && steps > at && steps < at+100 && w.random.IntN(40) == 0:
			upsets[w.random.IntN(len(upsets))].strike(w)
		}
		w.step()
	}
	if w.fault == nil && !slices.Equal(w.receiver.delivered, newWorld(0, noBrokenRule).sender.queue) {
		return steps, fmt.Errorf("delivered %v", w.receiver.delivered)
	}
	return steps, w.fault
}

// explore strikes with every upset at every step of each seed's run.
func explore(seeds uint64, broken brokenRule) (runs int, err error) {
	for seed := range seeds {
		steps, err := newWorld(seed, broken).run(-1, nil)
		if err != nil {
			return runs, fmt.Errorf("seed %d, undisturbed: %w", seed, err)
		}
		for at := range steps {
			for _, upset := range upsets {
				runs++
				if _, err := newWorld(seed, broken).run(at, upset.strike); err != nil {
					return runs, fmt.Errorf("seed %d, %s at step %d: %w", seed, upset.name, at, err)
				}
			}
		}
	}
	return runs, nil
}

func TestEveryMessageArrivesOnceAndInOrderWhateverFails(t *testing.T) {
	runs, err := explore(15, noBrokenRule)
	if err != nil {
		t.Fatal(err)
	}
	t.Log(runs, "runs")
}

func TestTheSimulationNoticesABrokenRule(t *testing.T) {
	for _, rule := range []brokenRule{sendBeforeSync, answerBeforeSync} {
		if _, err := explore(15, rule); err == nil {
			t.Errorf("breaking rule %d went unnoticed", rule)
		}
	}
}
