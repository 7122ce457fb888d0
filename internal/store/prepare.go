package store

import (
	"errors"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/journal"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// ErrNotPrepared is the answer for a transaction id that is not in doubt.
var ErrNotPrepared = errors.New("no such prepared transaction")

// Prepare makes the change durable without applying it. Its puts stay hidden
// and its claims held, across restarts too, until Resolve. The caller makes
// sure that xid is not in use.
func (c *Change) Prepare(xid string) error {
	return c.store.PrepareAll([]*Change{c}, []string{xid})
}

// Resolve commits or rolls back a prepared change. After a rollback, claims made
// in this process stay with their holders, as after Discard.
func (s *Store) Resolve(xid string, commit bool) error {
	record := &resolveRecord{store: s, xid: xid, commit: commit}
	err := await(func(done func(error)) {
		record.done = done
		s.journal.Append(record, journal.Urgent)
	})
	if err == nil && !record.found {
		return ErrNotPrepared
	}
	return err
}

// Prepared returns the ids of the prepared changes, sorted.
func (s *Store) Prepared() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.prepared))
}

// Work counts what a change does on one queue.
type Work struct{ Puts, Gets int }

// PreparedWork says what a prepared change holds.
func (s *Store) PreparedWork(xid string) map[*Queue]Work {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.prepared[xid]; c != nil {
		return c.Work()
	}
	return nil
}

// Work says what the change does, by queue.
func (c *Change) Work() map[*Queue]Work {
	work := map[*Queue]Work{}
	for i := range c.puts {
		q := c.puts[i].queue
		work[q] = Work{work[q].Puts + 1, work[q].Gets}
	}
	for i := range c.removes {
		q := c.removes[i].queue
		work[q] = Work{work[q].Puts, work[q].Gets + 1}
	}
	return work
}

type prepareRecord struct {
	xid    string
	change *Change
	done   func(error)
}

func (r *prepareRecord) AppendTo(b []byte) []byte {
	return r.change.appendSteps(v.AppendBytes(append(b, kindPrepare), r.xid))
}

func (r *prepareRecord) Durable(_ journal.Location, err error) {
	if err == nil {
		err = r.apply()
	}
	r.done(err)
}

func (r *prepareRecord) apply() error {
	c := r.change
	if err := c.hold(); err != nil {
		return err
	}
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	c.store.prepared[r.xid] = c
	return nil
}

// hold withholds what the change will remove, and counts what it will put.
func (c *Change) hold() error {
	var lock queueLock
	defer lock.release()
	for _, p := range c.removes {
		lock.hold(p.queue)
		s, ok, err := p.locate()
		if err != nil {
			return err
		}
		if ok {
			s.entry().exposure = shown
			s.setState(taken)
			p.queue.changed(s)
		}
	}
	for i := range c.puts {
		if p := &c.puts[i]; !p.admitted {
			lock.hold(p.queue)
			p.queue.incoming++
			p.admitted = true
		}
	}
	return nil
}

type resolveRecord struct {
	store  *Store
	xid    string
	commit bool
	found  bool
	done   func(error)
}

func (r *resolveRecord) AppendTo(b []byte) []byte {
	return v.AppendBool(v.AppendBytes(append(b, kindResolve), r.xid), r.commit)
}

func (r *resolveRecord) Durable(_ journal.Location, err error) {
	if err == nil {
		err = r.apply()
	}
	r.done(err)
}

func (r *resolveRecord) apply() error {
	s := r.store
	s.mu.Lock()
	c := s.prepared[r.xid]
	delete(s.prepared, r.xid)
	s.mu.Unlock()

	if r.found = c != nil; !r.found {
		return nil
	}
	if r.commit {
		return c.apply()
	}
	c.KeepPuts(0)
	if err := (&Change{store: s, bodies: c.bodies, recorded: true}).apply(); err != nil {
		return err
	}
	return c.backOutOrphans()
}

// backOutOrphans returns the messages that an earlier process had got.
func (c *Change) backOutOrphans() error {
	var lock queueLock
	defer lock.release()
	for _, p := range c.removes {
		if p.at != 0 {
			continue
		}
		lock.hold(p.queue)
		s, ok, err := p.locate()
		if err != nil {
			return err
		}
		if ok {
			s.entry().endDelivery(false, false)
			p.queue.changed(s)
			p.queue.makeAvailable(int(p.lane), s, nil)
			p.queue.rouse()
		}
	}
	return nil
}
