package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/journal"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// manifestKind tells a store's manifest from one that a replicated log has wrapped.
const manifestKind = 1

// A manifest holds, in varcodec's forms and each list after its count:
//
//	manifestKind
//	the last queue id and body id
//	rows: table, key, value
//	staged bodies: id, location
//	committed sends
//	queues: id, then for each lane in use: lane, last seq, saved pages
//	prepared changes: transaction id, steps
//
// Only pages that changed are written again, so a checkpoint's cost follows the
// traffic and hardly the backlog.
type snapshot struct {
	head, prepared []byte
	staged         []journal.Location
	queues         []queueSnapshot
}

type queueSnapshot struct {
	queue *Queue
	lanes []laneSnapshot
	dirty []dirtyPage
}

type laneSnapshot struct {
	index   int
	lastSeq uint64
	pages   []*savedPage
}

type dirtyPage struct {
	page    *page
	version uint32
	data    []byte
	saved   *savedPage // nil if the page has no stored entry
}

// noteDrift follows a change that needs no record, but whose disk or memory only
// a checkpoint gives back. A log that has taken no record makes no checkpoint.
func (s *Store) noteDrift() {
	if !s.drifted.Swap(true) {
		s.journal.Note(func(b []byte) []byte { return append(b, kindChange) })
	}
}

func (s machine) Snapshot() journal.Snapshot {
	s.pageChurn.Store(0)
	s.drifted.Store(false)
	snap := s.snapshotKeyed()
	for _, q := range s.allQueues() {
		snap.queues = append(snap.queues, q.snapshot())
	}
	return snap
}

func (s *Store) snapshotKeyed() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	snap := new(snapshot)
	b := v.AppendUint(v.AppendUint([]byte{manifestKind}, s.lastQueue.Load()), s.lastBody.Load())

	rowCount := 0
	for _, rows := range s.rows {
		rowCount += len(rows)
	}
	b = v.AppendCount(b, rowCount)
	for table, rows := range s.rows {
		for key, value := range rows {
			b = rowChange{table, key, value}.appendTo(b)
		}
	}
	b = v.AppendCount(b, len(s.staged))
	for id, at := range s.staged {
		b, snap.staged = appendLocation(v.AppendUint(b, id), at), append(snap.staged, at)
	}
	snap.head = s.sends.appendTo(b)

	snap.prepared = v.AppendCount(nil, len(s.prepared))
	for _, xid := range slices.Sorted(maps.Keys(s.prepared)) {
		snap.prepared = v.AppendBytes(v.AppendBytes(snap.prepared, xid), s.prepared[xid].appendSteps(nil))
	}
	return snap
}

func (q *Queue) snapshot() queueSnapshot {
	q.mu.Lock()
	defer q.mu.Unlock()
	snap := queueSnapshot{queue: q}
	for i := range q.lanes {
		l := &q.lanes[i]
		if l.lastSeq == 0 {
			continue
		}
		lane := laneSnapshot{index: i, lastSeq: l.lastSeq, pages: make([]*savedPage, 0, len(l.pages))}
		for _, p := range l.pages {
			saved := p.saved
			if p.dirty() {
				dirty := dirtyPage{page: p, version: p.version}
				dirty.data, dirty.saved = p.encode()
				snap.dirty, saved = append(snap.dirty, dirty), dirty.saved
			}
			if saved != nil {
				lane.pages = append(lane.pages, saved)
			}
		}
		snap.lanes = append(snap.lanes, lane)
	}
	return snap
}

func (snap *snapshot) Write(side *journal.Side) (manifest []byte, needs map[journal.FileID]int64, err error) {
	needs = map[journal.FileID]int64{}
	for _, at := range snap.staged {
		needs[at.File] += int64(at.Size)
	}
	lasting := 0
	for _, q := range snap.queues {
		if err := q.write(side, needs); err != nil {
			return nil, nil, err
		}
		if q.queue.lasting {
			lasting++
		}
	}

	manifest = v.AppendCount(snap.head, lasting)
	for _, q := range snap.queues {
		if q.queue.lasting {
			manifest = q.appendTo(manifest)
		}
	}
	return append(manifest, snap.prepared...), needs, nil
}

func (q *queueSnapshot) write(side *journal.Side, needs map[journal.FileID]int64) (err error) {
	for _, dirty := range q.dirty {
		if dirty.saved == nil {
			continue
		}
		if dirty.saved.at, err = side.Append(dirty.data); err != nil {
			return err
		}
	}
	for _, lane := range q.lanes {
		for _, saved := range lane.pages {
			needs[saved.at.File] += int64(saved.at.Size)
			for _, n := range saved.needs {
				needs[n.file] += n.bytes
			}
		}
	}
	return nil
}

func (q *queueSnapshot) appendTo(b []byte) []byte {
	b = v.AppendCount(v.AppendUint(b, q.queue.id), len(q.lanes))
	for _, lane := range q.lanes {
		b = v.AppendCount(v.AppendUint(v.AppendCount(b, lane.index), lane.lastSeq), len(lane.pages))
		for _, saved := range lane.pages {
			b = saved.appendTo(b)
		}
	}
	return b
}

func (snap *snapshot) Done() {
	for _, saved := range snap.queues {
		q := saved.queue
		q.mu.Lock()
		for _, dirty := range saved.dirty {
			dirty.page.saved, dirty.page.savedVersion = dirty.saved, dirty.version
		}
		q.trim()
		q.mu.Unlock()
	}
}

func (s machine) Restore(manifest []byte) error { return s.restore(manifest, func(*Queue) {}) }

// restore shows each queue to check before anything else uses it.
func (s *Store) restore(manifest []byte, check func(*Queue)) error {
	r := v.NewReader(manifest)
	if r.Fixed(1)[0] != manifestKind {
		return errReplicated
	}
	s.lastQueue.Store(r.Uint())
	s.lastBody.Store(r.Uint())
	for range r.Count() {
		s.setRow(readRow(r))
	}
	for range r.Count() {
		id := bodyID(r.Uint())
		s.staged[id] = readLocation(r)
	}
	s.sends.read(r)
	for range r.Count() {
		q := s.readQueue(r)
		check(q)
		s.register(q)
	}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		xid, steps := r.Text(), v.NewReader(r.Bytes())
		prepare := prepareRecord{xid: xid, change: s.readChange(steps)}
		r.Fail(cmp.Or(steps.Err(), prepare.apply()))
	}
	return r.Err()
}

func (s *Store) readQueue(r *v.Reader) *Queue {
	q := &Queue{store: s, id: QueueID(r.Uint()), lasting: true}
	for range r.Count() {
		l := &q.lanes[r.Below(laneCount)]
		l.lastSeq = r.Uint()
		for range r.Count() {
			l.addSaved(readSavedPage(r))
		}
	}
	return q
}
