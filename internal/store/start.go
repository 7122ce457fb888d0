package store

import (
	"slices"

	"github.com/waybillmq/waybill/internal/journal"
)

// startRecord divides one life of the process from the next. It ends all that
// the earlier one left open, except prepared transactions.
type startRecord struct {
	store *Store
	done  func(error)
}

func (r *startRecord) AppendTo(b []byte) []byte { return append(b, kindStart) }

func (r *startRecord) Durable(_ journal.Location, err error) {
	if err == nil {
		err = r.store.applyStart()
	}
	r.done(err)
}

func (s *Store) applyStart() error {
	s.mu.Lock()
	awaited := map[bodyID]bool{}
	for _, change := range s.prepared {
		for _, id := range change.bodies {
			awaited[id] = true
		}
	}
	for id, at := range s.staged {
		if !awaited[id] {
			delete(s.staged, id)
			s.gap.addOrphan(at)
		}
	}
	s.mu.Unlock()

	for _, q := range s.allQueues() {
		if err := q.restart(); err != nil {
			return err
		}
	}
	return nil
}

// restart ends the deliveries that were under way, and the transient entries.
func (q *Queue) restart() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.totals = Totals{}

	var holders holderSet
	for i := laneCount - 1; i >= 0; i-- {
		l := &q.lanes[i]
		for _, p := range slices.Clone(l.pages) {
			if !p.loaded() && p.saved.transient == p.live() {
				l.unlink(p)
			}
		}
		needsLook := func(p *page) bool { return p.loaded() || p.saved.exposed+p.saved.transient > 0 }
		err := q.eachPage(l, needsLook, func(p *page) bool {
			for s := range l.liveSpots(p) {
				switch e := s.entry(); {
				case e.transient:
					q.remove(s)
				case e.exposure != unsent && !e.claimed():
					e.endDelivery(true, holders.first(e.holder))
					q.changed(s)
				}
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}
