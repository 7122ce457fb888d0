package store

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/message"
)

// Audit is what reading a whole store found.
type Audit struct {
	// Messages counts those that are whole and on their queues.
	Messages int
	// Damage lists what is wrong with the checkpoint and the log.
	Damage []error
	// Losses lists the messages that are not on their queues any more.
	Losses []Loss
	// Uncertain means that records were skipped. Messages put after them may
	// have been consumed already, and other changes may be missing.
	Uncertain bool
	// Strays counts the whole messages whose queue is unknown, and which may
	// have been consumed or rolled back. A salvage keeps them on StrayQueue.
	Strays     int
	StrayQueue QueueID
	// Rows is the store's keyed data.
	Rows map[Table]map[string][]byte
}

// Loss is messages of one queue that cannot be read.
type Loss struct {
	Queue    QueueID
	Priority int
	Count    int
	// After is the id of the last whole message before them, if there is one.
	After string
	Cause error
}

// Unwrap lets a replicated log take its own records out of an inspection. It
// returns what stands in for the state, and what to call after loading. It may be nil.
type Unwrap func(*journal.Inspection, journal.Inspector) (journal.Inspector, func() error)

// Verify reads every record that a stopped store needs, and changes nothing.
func Verify(fs vfs.FS, unwrap Unwrap) (Audit, error) {
	a, err := loadForAudit(fs, unwrap)
	if err != nil {
		return Audit{}, err
	}
	defer a.inspection.Close()
	err = a.walk()
	return a.Audit, err
}

// Salvage is Verify that also writes all that is whole to a new store in an empty directory.
func Salvage(from, to vfs.FS, unwrap Unwrap) (Audit, error) {
	a, err := loadForAudit(from, unwrap)
	if err != nil {
		return Audit{}, err
	}
	defer a.inspection.Close()
	err = a.inspection.WriteStore(to, func(side *journal.Side) (journal.Snapshot, error) {
		a.side = side
		if err := a.walk(); err != nil {
			return nil, err
		}
		return machine{a.store}.Snapshot(), nil
	})
	return a.Audit, err
}

type auditor struct {
	Audit
	inspection *journal.Inspection
	store      *Store
	side       *journal.Side // of the new store, or nil
	// copies maps the bodies that are accounted for to their new places. Verify
	// fills it only when there are strays to tell from them.
	copies map[journal.Location]journal.Location
	// suspect holds the files in which bodies have lost their index page.
	suspect map[journal.FileID]bool
}

func loadForAudit(fs vfs.FS, unwrap Unwrap) (*auditor, error) {
	in, err := journal.Inspect(fs)
	if err != nil {
		return nil, err
	}
	s := New(in, Options{Journal: journal.Options{Logger: slog.New(slog.DiscardHandler)}})
	a := &auditor{inspection: in, store: s, copies: map[journal.Location]journal.Location{}, suspect: map[journal.FileID]bool{}}
	var state journal.Inspector = inspector{machine{s}, a}
	finish := func() error { return nil }
	if unwrap != nil {
		state, finish = unwrap(in, state)
	}
	if err = in.Load(state); err == nil {
		err = finish()
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	a.Damage, a.Uncertain, a.Rows = in.Damage, s.gap != nil || in.Blind, s.rows
	if in.Blind {
		for _, id := range in.Files() {
			a.suspect[id] = true
		}
	}
	return a, nil
}

// inspector is the store as an inspection sees it.
type inspector struct {
	machine
	auditor *auditor
}

// Restore drops the unreadable pages at once, so that replay never meets one.
func (i inspector) Restore(manifest []byte) error {
	return i.restore(manifest, i.auditor.dropDamagedPages)
}

func (i inspector) Skip(payload []byte, at journal.Location) {
	// A damaged body changes nothing but its own message, which the walk then reports.
	if len(payload) > 0 && payload[0] == kindBody && i.Replay(payload, at) == nil {
		return
	}
	i.openGap()
}

func (a *auditor) dropDamagedPages(q *Queue) {
	for i := range q.lanes {
		l := &q.lanes[i]
		for _, p := range slices.Clone(l.pages) {
			if _, err := a.inspection.Read(p.saved.at); err != nil && !isPassing(err) {
				a.Losses = append(a.Losses, Loss{Queue: q.id, Priority: i, Count: int(p.live()), Cause: err})
				for _, n := range p.saved.needs {
					a.suspect[n.file] = true
				}
				l.unlink(p)
			}
		}
	}
}

func (a *auditor) walk() error {
	s := a.store
	if err := s.applyStart(); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(s.queues)) {
		if err := a.walkQueue(s.queues[id]); err != nil {
			return err
		}
	}
	if err := a.walkPrepared(); err != nil {
		return err
	}
	return a.collectStrays()
}

// keep checks a body, and copies it if there is a new store. lost is damage to the body, and err ends the audit.
func (a *auditor) keep(at journal.Location) (to journal.Location, m *message.Message, lost, err error) {
	record, lost := a.inspection.Read(at)
	if isPassing(lost) {
		return to, nil, nil, lost
	}
	if lost != nil {
		return to, nil, lost, nil
	}
	m, lost = decodeBody(record)
	if lost != nil {
		return to, nil, lost, nil
	}
	to, copied := a.copies[at]
	switch {
	case copied:
	case a.side != nil:
		to, err = a.side.Append(record)
		a.copies[at] = to
	case len(a.suspect) > 0:
		a.copies[at] = at
	}
	return to, m, nil, err
}

func (a *auditor) walkQueue(q *Queue) (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.lanes {
		l, previous := &q.lanes[i], ""
		walkErr := q.eachPage(l, func(*page) bool { return true }, func(p *page) bool {
			for s := range l.liveSpots(p) {
				to, m, lost, keepErr := a.keep(s.entry().body)
				if err = keepErr; err != nil {
					return false
				}
				if lost != nil {
					a.Losses = append(a.Losses, Loss{Queue: q.id, Priority: i, Count: 1, After: previous, Cause: lost})
					q.remove(s)
					continue
				}
				if a.Messages, previous = a.Messages+1, m.ID.JMS(); a.side != nil {
					s.entry().body = to
					q.changed(s)
				}
			}
			return true
		})
		if err = cmp.Or(err, walkErr); err != nil {
			return err
		}
	}
	return nil
}

func (a *auditor) walkPrepared() error {
	s := a.store
	staged := map[bodyID]journal.Location{}
	for _, c := range s.prepared {
		var kept []put
		for _, p := range c.puts {
			to, _, lost, err := a.keep(s.staged[p.body])
			if err != nil {
				return err
			}
			if lost != nil {
				a.Losses = append(a.Losses, Loss{
					Queue: p.queue.id, Priority: int(p.lane), Count: 1, Cause: fmt.Errorf("in a prepared transaction: %w", lost),
				})
				continue
			}
			kept, staged[p.body] = append(kept, p), to
		}
		c.puts = kept
	}
	s.staged = staged
	return nil
}

// collectStrays gathers the whole bodies whose place may have been lost with a record or a page.
func (a *auditor) collectStrays() error {
	var strays []journal.Location
	if a.store.gap != nil {
		strays = a.store.gap.orphans
	}
	for _, id := range slices.Sorted(maps.Keys(a.suspect)) {
		err := a.inspection.Scan(id, func(payload []byte, at journal.Location) error {
			if _, accounted := a.copies[at]; !accounted && payload[0] == kindBody {
				strays = append(strays, at)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return a.keepStrays(strays)
}

func (a *auditor) keepStrays(strays []journal.Location) error {
	q := a.store.NewQueue()
	slices.SortFunc(strays, compareLocations)
	for _, at := range slices.Compact(strays) {
		to, m, lost, err := a.keep(at)
		if err != nil {
			return err
		}
		if lost == nil {
			if a.Strays++; a.side != nil {
				q.add(0, entry{body: to, traits: traits{keys: keysOf(m)}}, nil, time.Now())
			}
		}
	}
	if a.Strays > 0 {
		a.store.register(q)
		a.StrayQueue = q.id
	}
	return nil
}
