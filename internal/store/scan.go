package store

import (
	"fmt"
	"time"

	"github.com/waybillmq/waybill/message"
)

// One Take does a bounded amount of work, so that its caller stays responsive.
const (
	takeMessages = 256
	takeBytes    = 1 << 20
	takeReads    = 2048
)

// Take appends the messages that the reader can have now, and pays for each with
// one credit. If more is true, call it again; otherwise Wake says when.
//
// Claimed messages have been marked as sent, in a way that outlasts the process.
// Those returned together with an error are good.
func (r *Reader) Take(dst []Claim) (claims []Claim, more bool, err error) {
	q := r.queue
	q.mu.Lock()
	start := len(dst)
	dst, more, err = r.take(dst)
	marked := !r.options.Browse && q.expose(dst[start:], sent, r.holder)
	q.mu.Unlock()

	if marked {
		if err := q.store.journal.Flush(); err != nil {
			Release(dst[start:], false)
			return dst[:start], false, err
		}
	}
	return dst, more, err
}

func (r *Reader) take(dst []Claim) (claims []Claim, more bool, err error) {
	q := r.queue
	scan := scan{reader: r, now: time.Now().UnixMilli()}
	if len(r.ready) > 0 {
		if r.midRun(scan.now) {
			r.endTurn()
		}
		r.tookAt = scan.now
	}
	for count, bytes := 0, 0; count < takeMessages && bytes < takeBytes; count++ {
		if len(r.ready) == 0 {
			if more, err = scan.claimNext(); len(r.ready) == 0 {
				return dst, more, err
			}
		}
		c := r.ready[0]
		r.ready[0] = Claim{}
		if len(r.ready) == 1 {
			r.ready = r.ready[:0] // keeps the capacity for the next one
		} else {
			r.ready = r.ready[1:]
		}

		if c.Message == nil {
			if c.Message, err = q.fetch(&q.lanes[c.lane], c.at); c.Message == nil {
				r.credit++
				if isPassing(err) {
					r.giveBack(c)
					return dst, false, err
				}
				if err != nil {
					return dst, true, q.setAside(c.place, !c.browsed, err)
				}
				continue
			}
		}
		dst, bytes = append(dst, c), bytes+len(c.Message.Body)
	}
	return dst, len(r.ready) > 0 || r.credit > 0 && !r.idle, nil
}

// giveBack undoes a claim that could not be read, and the later ones, so that the next Take starts there.
func (r *Reader) giveBack(c Claim) {
	if c.browsed {
		r.cursors[c.lane] = min(r.cursors[c.lane], c.at)
		return
	}
	claims := append([]Claim{c}, r.ready...)
	r.credit, r.ready = r.credit+len(r.ready), nil
	r.queue.release(claims, false)
}

// SalvageAdvice is what to do about damage.
const SalvageAdvice = "Stop the queue manager and run 'waybill verify'; 'waybill salvage' saves what is whole."

// setAside reports a message that cannot be read. If the caller has claimed it,
// it stays claimed until the next start: it is neither delivered nor lost, and
// does not hold up the rest.
func (q *Queue) setAside(p place, claimed bool, err error) error {
	if q.store.damaged(err); claimed {
		q.damagedBodies++
		q.store.logger.Error("a message cannot be read and has been left on its queue", "id", "AMQ7472E", "queue", q.label, "error", err,
			"action", SalvageAdvice)
	}
	return fmt.Errorf("read message %d of priority %d on queue %s: %w", p.seq, p.lane, q.label, err)
}

// scan is one Take's search for entries.
type scan struct {
	reader *Reader
	now    int64
	reads  int
	// read is the message last read in order to judge it.
	read      *message.Message
	readPlace place
}

// claimNext claims the next entry that the reader wants, if it has credit. It
// returns true if it gave up for now without having looked everywhere.
func (s *scan) claimNext() (more bool, err error) {
	r, q := s.reader, s.reader.queue
	for r.credit > 0 && !r.idle && !r.closed && len(r.ready) == 0 {
		if q.dropped {
			return false, ErrDropped
		}
		if s.reads >= takeReads {
			return true, nil
		}
		// The lock may have been released, so each round starts from the top priority.
		laneIndex, candidate, missing := s.candidate()
		switch {
		case missing != nil:
			s.reads++
			if err = q.load(&q.lanes[laneIndex], missing); missing.damaged {
				return true, err
			}
		case candidate.page == nil:
			r.becomeIdle()
		default:
			err = s.judge(laneIndex, candidate)
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// judge claims the candidate, passes over it, or reads its message for the next round.
func (s *scan) judge(laneIndex int, candidate spot) error {
	r, q := s.reader, s.reader.queue
	e, place := candidate.entry(), q.placeOf(laneIndex, candidate)
	m := candidate.page.messages[candidate.slot]
	if m == nil && s.readPlace == place {
		m = s.read
	}
	if m == nil && r.needsMessage(e) {
		var err error
		s.reads++
		s.readPlace = place
		if s.read, err = q.fetch(candidate.lane, place.at); err == nil || isPassing(err) {
			return err
		}
		r.cursors[laneIndex] = max(r.cursors[laneIndex], place.at+1)
		return q.setAside(place, false, err)
	}
	r.cursors[laneIndex] = place.at + 1
	if !r.needsMessage(e) || r.accepts(e, m) {
		r.claim(laneIndex, candidate, m)
	}
	return nil
}

// candidate returns the first entry that the index cannot rule out, or else the
// page that has to be loaded to go on, or neither.
func (s *scan) candidate() (laneIndex int, found spot, missing *page) {
	r, q := s.reader, s.reader.queue
	if r.shutOut() {
		return 0, spot{}, nil
	}
	for laneIndex = laneCount - 1; laneIndex >= 0; laneIndex-- {
		l := &q.lanes[laneIndex]
		if l.counts[available] == 0 && (!r.options.Browse || l.counts[reserved] == 0) {
			continue
		}
		cursor := &r.cursors[laneIndex]
		kind, keyed := r.filter.indexKind()
		switch token := r.filter.match.Token; {
		case token != Token{}:
			if at, ok := q.positionOf(token, laneIndex); ok && at >= *cursor {
				found, missing = s.candidateAt(l, at)
			}
		case keyed && (len(l.pages) >= indexedPages || l.indexes[kind] != nil):
			found, missing = s.candidateByKey(l, kind, cursor)
		default:
			found, missing = s.candidateInOrder(l, cursor)
		}
		if found.page != nil || missing != nil {
			return laneIndex, found, missing
		}
	}
	return 0, spot{}, nil
}

// eligible lets a browser see messages that were only sent ahead, as they are
// still on the queue for all that any application knows.
func (s *scan) eligible(e *entry) bool {
	r := s.reader
	return (e.state == available || e.state == reserved && r.options.Browse) && !e.expiredAt(s.now) && r.filter.mayMatch(e)
}

func (s *scan) candidateAt(l *lane, at position) (spot, *page) {
	p := l.pageAt(at)
	switch {
	case p == nil || p.damaged:
	case !p.loaded():
		return spot{}, p
	case s.eligible(&p.entries[at-p.first]):
		return spot{l, p, int(at - p.first)}, nil
	}
	return spot{}, nil
}

func (s *scan) candidateByKey(l *lane, kind int, cursor *position) (spot, *page) {
	if l.indexes[kind] == nil {
		l.indexes[kind] = newKeyIndex()
	}
	index := l.indexes[kind]
	if missing := index.extend(l, kind); missing != nil {
		return spot{}, missing
	}
	for {
		at, ok := index.next(s.reader.filter.keys[kind], *cursor)
		if !ok {
			return spot{}, nil
		}
		if found, missing := s.candidateAt(l, at); found.page != nil || missing != nil {
			return found, missing
		}
		*cursor = at + 1
	}
}

func (s *scan) candidateInOrder(l *lane, cursor *position) (spot, *page) {
	for _, p := range l.pages[l.pageFrom(*cursor):] {
		if p.damaged || p.counts[available] == 0 && (!s.reader.options.Browse || p.counts[reserved] == 0) {
			continue
		}
		if *cursor = max(*cursor, p.first); !p.loaded() {
			return spot{}, p
		}
		for ; *cursor < p.end(); *cursor++ {
			if slot := int(*cursor - p.first); s.eligible(&p.entries[slot]) {
				return spot{l, p, slot}, nil
			}
		}
	}
	*cursor = l.last + 1
	return spot{}, nil
}
