package store

import (
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
)

// apply makes the change take effect. Live, every entry it names is in memory,
// so it neither waits nor fails.
func (c *Change) apply() error {
	s, now := c.store, time.Now()
	for _, change := range c.queues {
		s.applyQueueChange(change)
	}
	var few [8]journal.Location
	locations := c.applyKeyed(few[:0])

	var lock queueLock
	defer lock.release()
	for _, p := range c.removes {
		lock.hold(p.queue)
		spot, ok, err := p.locate()
		if err != nil {
			return err
		}
		if ok {
			p.queue.remove(spot)
			p.queue.totals.Removed++
			p.queue.totals.LastRemoval = now
		}
	}
	for i := range c.puts {
		p := &c.puts[i]
		lock.hold(p.queue)
		e := entry{traits: p.traits, body: journal.Location{Size: p.size}}
		if p.body != 0 {
			if e.body, locations = locations[0], locations[1:]; e.inMemoryOnly() {
				return errUnstaged
			}
		}
		if p.queue.dropped {
			p.withdraw()
			continue
		}
		if p.admitted {
			p.queue.incoming--
		}
		p.queue.add(int(p.lane), e, p.message, now)
	}
	return nil
}

var errUnstaged = errors.New("a commit names a message that the log does not hold")

// applyKeyed applies what the store's own lock guards, and appends the location
// of each stored put's body.
func (c *Change) applyKeyed(locations []journal.Location) []journal.Location {
	if !c.recorded {
		return locations
	}
	s := c.store
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range c.puts {
		if id := c.puts[i].body; id != 0 {
			locations = append(locations, s.staged[id])
		}
	}
	for _, id := range c.bodies {
		delete(s.staged, id)
	}
	for _, row := range c.rows {
		s.setRow(row)
	}
	for _, send := range c.sends {
		s.sends.add(send)
	}
	return locations
}

func (s *Store) setRow(row rowChange) {
	s.rowBytes[row.table] += len(row.value) - len(s.rows[row.table][row.key])
	if len(row.value) == 0 {
		delete(s.rows[row.table], row.key)
		return
	}
	if s.rows[row.table] == nil {
		s.rows[row.table] = map[string][]byte{}
	}
	s.rows[row.table][row.key] = row.value
}

func (s *Store) applyQueueChange(change queueChange) {
	switch q := change.queue; change.action {
	case createQueue:
		s.register(q)
	case clearQueue:
		q.mu.Lock()
		q.removeAll()
		q.mu.Unlock()
	case dropQueue:
		q.Drop()
	}
}

// queueLock holds one queue's lock at a time, across the steps that share a queue.
type queueLock struct{ held *Queue }

func (l *queueLock) hold(q *Queue) {
	if l.held != q {
		l.release()
		q.mu.Lock()
		l.held = q
	}
}

func (l *queueLock) release() {
	if l.held != nil {
		l.held.mu.Unlock()
		l.held = nil
	}
}
