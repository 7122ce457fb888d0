package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/journal"
)

// mover copies bodies out of the files that are being reclaimed.
type mover struct {
	store   *Store
	victims map[journal.FileID]bool
	side    *journal.Side
	// moved keeps a body that several queues share from being copied twice.
	moved map[journal.Location]journal.Location
}

func (s machine) Relocate(victims map[journal.FileID]bool, side *journal.Side) error {
	m := &mover{store: s.Store, victims: victims, side: side, moved: map[journal.Location]journal.Location{}}
	if err := m.moveStaged(); err != nil {
		return err
	}
	for _, q := range s.allQueues() {
		if err := m.moveQueue(q); err != nil {
			return err
		}
	}
	return nil
}

// copyOut copies those of the bodies that are in a victim. No lock is held.
func (m *mover) copyOut(bodies []journal.Location) error {
	for _, at := range bodies {
		if _, done := m.moved[at]; done || !m.victims[at.File] {
			continue
		}
		record, err := m.store.journal.Read(at)
		if isPassing(err) {
			return err
		}
		if err != nil {
			// It stays, and so does its file, for whoever wants to salvage it.
			m.store.logger.Error("a stored message cannot be read", "id", "AMQ7472E", "error", err)
			continue
		}
		if m.moved[at], err = m.side.Append(record); err != nil {
			return err
		}
	}
	return m.side.Flush()
}

func (m *mover) moveStaged() error {
	s := m.store
	s.mu.Lock()
	bodies := slices.Collect(maps.Values(s.staged))
	s.mu.Unlock()
	slices.SortFunc(bodies, func(a, b journal.Location) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Offset, b.Offset))
	})
	if err := m.copyOut(bodies); err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for id, at := range s.staged {
		if to, ok := m.moved[at]; ok {
			s.staged[id] = to
		}
	}
	return nil
}

func (m *mover) moveQueue(q *Queue) (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.lanes {
		l := &q.lanes[i]
		walkErr := q.eachPage(l, m.touches, func(p *page) bool {
			err = m.movePage(q, l, p)
			return err == nil
		})
		if err = cmp.Or(err, walkErr); err != nil {
			return err
		}
	}
	return nil
}

// touches reports whether the page, or one of its bodies, may be in a victim.
func (m *mover) touches(p *page) bool {
	if p.dirty() {
		return true
	}
	return p.saved != nil &&
		(m.victims[p.saved.at.File] || slices.ContainsFunc(p.saved.needs, func(n need) bool { return m.victims[n.file] }))
}

// movePage unlocks the queue while it copies.
func (m *mover) movePage(q *Queue, l *lane, p *page) error {
	p.version++ // has it saved anew, and keeps it loaded until then
	var bodies []journal.Location
	for s := range l.liveSpots(p) {
		if at := s.entry().body; m.victims[at.File] {
			bodies = append(bodies, at)
		}
	}
	if len(bodies) == 0 {
		return nil
	}
	q.mu.Unlock()
	err := m.copyOut(bodies)
	q.mu.Lock()
	if err != nil {
		return err
	}

	for s := range l.liveSpots(p) {
		if to, ok := m.moved[s.entry().body]; ok {
			s.entry().body = to
			q.changed(s)
		}
	}
	return nil
}
