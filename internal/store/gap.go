package store

import (
	"cmp"
	"slices"

	"github.com/waybillmq/waybill/internal/journal"
)

// gap is what a salvage keeps in mind after skipping records. If they held puts,
// later entries have other seqs than the log gives them, and a removal could hit
// the wrong one. So those removals are ignored: a message may then come twice,
// but none is lost. A nil gap does nothing.
type gap struct {
	// trusted holds each lane's last seq before the gap.
	trusted map[*lane]uint64
	// orphans are bodies that no commit named, perhaps because it was skipped.
	orphans []journal.Location
}

func (s *Store) openGap() {
	if s.gap != nil {
		return
	}
	s.gap = &gap{trusted: map[*lane]uint64{}}
	for _, q := range s.queues {
		for i := range q.lanes {
			s.gap.trusted[&q.lanes[i]] = q.lanes[i].lastSeq
		}
	}
}

func (g *gap) addOrphan(at journal.Location) {
	if g != nil {
		g.orphans = append(g.orphans, at)
	}
}

// distrust takes out of a change what the gap has made unsafe or impossible.
func (g *gap) distrust(c *Change) *Change {
	if g == nil {
		return c
	}
	c.removes = slices.DeleteFunc(c.removes, func(p place) bool { return p.seq > g.trusted[&p.queue.lanes[p.lane]] })
	c.puts = slices.DeleteFunc(c.puts, func(p put) bool { return c.store.staged[p.body].File == 0 })
	return c
}

func compareLocations(a, b journal.Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Offset, b.Offset))
}
