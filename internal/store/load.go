package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/message"
)

// The functions here are called with the queue locked, and unlock it while they
// read. Whatever the caller looked up before the call is stale after it.

const (
	// loadedPages is how many pages a queue keeps beyond those it must.
	loadedPages = 8
	// churnedPages is how many changed pages bring the next checkpoint forward,
	// which bounds both their memory and the work of a replay.
	churnedPages = 192
)

func (s *Store) countPageChurn() {
	if s.pageChurn.Add(1) == churnedPages {
		s.journal.RequestCheckpoint()
	}
}

// load tries to bring a page into memory. The caller looks again afterwards.
func (q *Queue) load(l *lane, p *page) error {
	saved := p.saved
	q.mu.Unlock()
	var entries []entry
	data, err := q.store.journal.Read(saved.at)
	if err == nil {
		entries, err = decodeEntries(data, int(saved.slots))
	}
	q.mu.Lock()

	if p.loaded() || p.saved != saved || l.pageAt(p.first) != p {
		return nil // another goroutine loaded, moved or removed it
	}
	if err != nil {
		if !isPassing(err) {
			return q.setPageAside(p, err)
		}
		return err
	}
	if len(q.loaded) >= loadedPages {
		q.unloadOldest()
	}
	// Slots that were added after the save held nothing that is still there.
	for len(entries) < int(p.slots) {
		entries = append(entries, entry{seq: p.lastSeq})
	}
	p.entries, p.messages, p.touched = entries, make([]*message.Message, len(entries)), true
	q.loaded = append(q.loaded, p)
	return nil
}

// setPageAside reports a page that cannot be read. Until the next start, readers and
// walks pass over it. It keeps its place in checkpoints and its files, for a salvage.
func (q *Queue) setPageAside(p *page, err error) error {
	if !p.damaged {
		p.damaged, p.nextExpiry, p.nextDue = true, 0, 0
		q.store.damaged(err)
		q.store.logger.Error("a page of a queue's index cannot be read; its messages stay on the queue, and the others are delivered",
			"id", "AMQ7472E", "queue", q.label, "messages", p.live(), "error", err, "action", SalvageAdvice)
	}
	return fmt.Errorf("read the index of %d messages on queue %s: %w", p.live(), q.label, err)
}

func (q *Queue) unloadOldest() {
	if i := slices.IndexFunc(q.loaded, q.mayUnload); i >= 0 {
		q.unload(q.loaded[i])
		q.loaded = slices.Delete(q.loaded, i, i+1)
	}
}

// mayUnload keeps each lane's last page, so that a trickle of puts fills one
// page and not many.
func (q *Queue) mayUnload(p *page) bool {
	if !p.mayUnload() {
		return false
	}
	for i := range q.lanes {
		if pages := q.lanes[i].pages; len(pages) > 0 && pages[len(pages)-1] == p {
			return false
		}
	}
	return true
}

func (q *Queue) unload(p *page) {
	for slot := range p.entries {
		q.uncache(p, slot)
	}
	p.entries, p.messages = nil, nil
}

// trim gives up the pages that are saved and not in use. It does not unlock.
func (q *Queue) trim() {
	for i := range q.lanes {
		l := &q.lanes[i]
		if n := len(l.pages); n > 0 && l.pages[n-1].slots == 0 && !l.pages[n-1].touched {
			q.dropPage(l, l.pages[n-1])
		}
	}
	kept := 0
	q.loaded = slices.DeleteFunc(q.loaded, func(p *page) bool {
		touched := p.touched
		p.touched = false
		switch {
		case !q.mayUnload(p):
			return false
		case touched && kept < loadedPages:
			kept++
			return false
		}
		q.unload(p)
		return true
	})
}

// find returns the live entry at a position.
func (q *Queue) find(l *lane, at position) (s spot, ok bool, err error) {
	for {
		p := l.pageAt(at)
		if p == nil {
			return spot{}, false, nil
		}
		if p.loaded() {
			s = spot{l, p, int(at - p.first)}
			return s, s.entry().state != gone, nil
		}
		if err := q.load(l, p); err != nil {
			return spot{}, false, err
		}
	}
}

// findSeq returns the live entry that records call seq.
func (q *Queue) findSeq(l *lane, seq uint64) (s spot, ok bool, err error) {
	for {
		p := l.pageOfSeq(seq)
		if p == nil {
			return spot{}, false, nil
		}
		if p.loaded() {
			slot, found := slices.BinarySearchFunc(p.entries, seq, func(e entry, seq uint64) int { return cmp.Compare(e.seq, seq) })
			s = spot{l, p, slot}
			return s, found && s.entry().state != gone && !s.entry().inMemoryOnly(), nil
		}
		if err := q.load(l, p); err != nil {
			return spot{}, false, err
		}
	}
}

// eachPage loads, one at a time, the pages of a lane that wanted picks, and
// visits them. visit may unlock, and stops the walk by returning false.
func (q *Queue) eachPage(l *lane, wanted func(*page) bool, visit func(*page) bool) error {
	for from := position(0); ; {
		pages := l.pages[l.pageFrom(from):]
		i := slices.IndexFunc(pages, func(p *page) bool { return p.slots > 0 && !p.damaged && wanted(p) })
		if i < 0 {
			return nil
		}
		p := pages[i]
		if from = p.first; !p.loaded() {
			if err := q.load(l, p); err != nil {
				return err
			}
			continue
		}
		if from = p.end(); !visit(p) {
			return nil
		}
	}
}

// Heads returns the oldest committed message of each priority.
func (q *Queue) Heads() (heads []*message.Message, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.lanes {
		l := &q.lanes[i]
		var first position
		err := q.eachPage(l, func(p *page) bool { return p.live() > 0 }, func(p *page) bool {
			first = p.first + position(slices.IndexFunc(p.entries, func(e entry) bool { return e.state != gone }))
			return false
		})
		if err != nil {
			return heads, err
		}
		head, err := q.fetch(l, first)
		if err != nil {
			return heads, err
		}
		if head != nil {
			heads = append(heads, head)
		}
	}
	return heads, nil
}

// fetch returns the message at a position, or nil if it is gone.
func (q *Queue) fetch(l *lane, at position) (*message.Message, error) {
	var failedAt journal.Location
	var failure error
	for {
		s, ok, err := q.find(l, at)
		if !ok {
			return nil, err
		}
		if m := s.page.messages[s.slot]; m != nil {
			return m, nil
		}
		// Reclaiming may move a body while it is being read. It is damaged only
		// if it is still supposed to be where the read failed.
		body := s.entry().body
		if body == failedAt {
			return nil, failure
		}
		q.mu.Unlock()
		m, err := q.store.readBody(body)
		q.mu.Lock()
		if err == nil {
			return m, nil
		}
		failedAt, failure = body, err
	}
}

func (s *Store) readBody(at journal.Location) (*message.Message, error) {
	record, err := s.journal.Read(at)
	if err != nil {
		return nil, err
	}
	return decodeBody(record)
}

// isPassing reports whether a read that failed may succeed later.
func isPassing(err error) bool { return errors.Is(err, journal.ErrUnreachable) }
