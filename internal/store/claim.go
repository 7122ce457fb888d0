package store

import (
	"encoding/binary"
	"iter"

	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// Claim is a reader's hold on a message. It ends with Change.Remove or with
// Release, once. A browser's claim holds nothing.
type Claim struct {
	// Message is shared, and must not be changed.
	Message  *message.Message
	Backouts int
	// FirstInGroup marks the message with which a group came to its reader.
	FirstInGroup bool

	place
	browsed bool
}

// place names an entry across locks and records.
type place struct {
	queue *Queue
	lane  uint8
	// seq is zero for an entry that no record names.
	seq uint64
	// at is zero in a place that was read from a record.
	at position
}

func (q *Queue) placeOf(laneIndex int, s spot) place {
	p := place{queue: q, lane: uint8(laneIndex), at: s.position()}
	if e := s.entry(); q.lasting && !e.inMemoryOnly() {
		p.seq = e.seq
	}
	return p
}

// locate finds the place's entry. The queue is locked; see load.
func (p place) locate() (spot, bool, error) {
	l := &p.queue.lanes[p.lane]
	if p.at != 0 {
		return p.queue.find(l, p.at)
	}
	return p.queue.findSeq(l, p.seq)
}

// held returns the entry of a claim, which is always in memory unless the queue was emptied.
func (p place) held() (spot, bool) {
	l := &p.queue.lanes[p.lane]
	page := l.pageAt(p.at)
	if page == nil || !page.loaded() {
		return spot{}, false
	}
	s := spot{l, page, int(p.at - page.first)}
	return s, s.entry().claimed()
}

// Queue returns the queue that the message is on.
func (c *Claim) Queue() *Queue { return c.queue }

// Browsed reports whether the claim is a browser's.
func (c *Claim) Browsed() bool { return c.browsed }

// Load returns Message, or reads it again if the holder has set that to nil.
func (c *Claim) Load() (*message.Message, error) {
	if c.Message != nil {
		return c.Message, nil
	}
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	m, err := c.queue.fetch(&c.queue.lanes[c.lane], c.at)
	if m == nil && err == nil {
		err = ErrDropped
	}
	return m, err
}

// Token names a message on its queue until the process ends. No token is zero.
type Token [16]byte

// Token returns the token of the claimed message.
func (c *Claim) Token() (t Token) {
	binary.BigEndian.PutUint64(t[:], uint64(c.queue.id)<<8|uint64(c.lane))
	binary.BigEndian.PutUint64(t[8:], uint64(c.at))
	return t
}

func (q *Queue) positionOf(t Token, laneIndex int) (position, bool) {
	return position(binary.BigEndian.Uint64(t[8:])), binary.BigEndian.Uint64(t[:]) == uint64(q.id)<<8|uint64(laneIndex)
}

// byQueue yields each run of claims on one queue, with that queue locked.
func byQueue(claims []Claim) iter.Seq2[*Queue, []Claim] {
	return func(yield func(*Queue, []Claim) bool) {
		for len(claims) > 0 {
			q, n := claims[0].queue, 1
			for n < len(claims) && claims[n].queue == q {
				n++
			}
			q.mu.Lock()
			yield(q, claims[:n])
			q.mu.Unlock()
			claims = claims[n:]
		}
	}
}

// Show records that an application has seen the messages.
func Show(claims []Claim) {
	for q, run := range byQueue(claims) {
		q.expose(run, shown, 0)
	}
}

// expose advances the claims' deliveries, and reports whether that made a record.
func (q *Queue) expose(claims []Claim, to exposure, holder uint16) bool {
	for i := range claims {
		s, ok := claims[i].held()
		if !ok || claims[i].browsed {
			continue
		}
		e := s.entry()
		if e.exposure == unsent {
			e.holder = holder
		}
		e.exposure = to
		q.changed(s)
		if to == shown {
			s.setState(taken)
		}
	}
	return q.noteDeliveries(claims)
}

// Release puts claimed messages back in their places. Those that were shown
// count a backout. With lost, their readers ended without saying what they had
// shown; the claims must then be in the order in which they were taken.
func Release(claims []Claim, lost bool) {
	// One lock for each queue, so that no reader gets a later message before an earlier one.
	var order []*Queue
	runs := map[*Queue][]Claim{}
	for _, c := range claims {
		if runs[c.queue] == nil {
			order = append(order, c.queue)
		}
		runs[c.queue] = append(runs[c.queue], c)
	}
	for _, q := range order {
		q.mu.Lock()
		marked := q.release(runs[q], lost)
		q.mu.Unlock()
		if marked {
			_ = q.store.journal.Flush() // without it, a crash flags them as redelivered: no harm
		}
	}
}

// release reports whether it made a record.
func (q *Queue) release(claims []Claim, lost bool) (marked bool) {
	var holders holderSet
	var ended []Claim
	for i := range claims {
		c := &claims[i]
		if s, ok := c.held(); ok && !c.browsed {
			if e := s.entry(); e.exposure != unsent {
				e.endDelivery(lost, holders.first(e.holder))
				q.changed(s)
				ended = append(ended, *c)
			}
		}
	}
	marked = q.noteDeliveries(ended)

	for i := range claims {
		c := &claims[i]
		if c.browsed {
			continue
		}
		if s, ok := c.held(); ok {
			q.makeAvailable(int(c.lane), s, c.Message)
		}
	}
	q.rouse()
	return marked
}

// holderSet tells each reader's first entry from its later ones.
type holderSet map[uint16]bool

func (set *holderSet) first(holder uint16) bool {
	if (*set)[holder] {
		return false
	}
	if *set == nil {
		*set = holderSet{}
	}
	(*set)[holder] = true
	return true
}

// makeAvailable shows an entry to the readers that have already passed its
// place. m may be nil. The caller rouses them.
func (q *Queue) makeAvailable(laneIndex int, s spot, m *message.Message) {
	e := s.entry()
	s.setState(available)
	s.page.nextExpiry = earliest(s.page.nextExpiry, e.expires)
	q.setAlarm(e.expires)
	for _, r := range q.readers {
		// Going back costs a selective reader a long search, so it does so only for a match.
		if r.options.Browse || r.cursors[laneIndex] <= s.position() || !r.filter.mayMatch(e) ||
			m != nil && !r.filter.matches(m, e.backouts) {
			continue
		}
		r.cursors[laneIndex] = s.position()
	}
}

// noteDeliveries records the delivery fields of the claims' entries as they now
// are. These are the only fields that change before their record is synced:
// waiting would add a sync to every delivery, and losing the record loses no message.
func (q *Queue) noteDeliveries(claims []Claim) (noted bool) {
	named := false
	for i := range claims {
		named = named || claims[i].seq != 0 && !claims[i].browsed
	}
	if !named {
		return false
	}
	q.store.journal.Note(func(b []byte) []byte {
		b = v.AppendUint(append(b, kindDeliveries), q.id)
		for i := range claims {
			c := &claims[i]
			if s, ok := c.held(); ok && c.seq != 0 && !c.browsed {
				b = s.entry().appendDelivery(v.AppendUint(append(b, c.lane), c.seq))
			}
		}
		return b
	})
	return true
}

func (s *Store) replayDeliveries(r *v.Reader) error {
	q := s.Queue(QueueID(r.Uint()))
	if q == nil {
		return r.Err()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for r.More() {
		spot, ok, err := q.findSeq(&q.lanes[r.Below(laneCount)], r.Uint())
		if err != nil {
			return err
		}
		if !ok {
			new(entry).readDelivery(r)
			continue
		}
		spot.entry().readDelivery(r)
		q.changed(spot)
	}
	return r.Err()
}
