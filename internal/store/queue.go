package store

import (
	"slices"
	"sync"
	"time"

	"github.com/waybillmq/waybill/message"
)

// QueueID names a queue in records.
type QueueID uint64

// Queue holds messages by priority, and hands them to its readers.
type Queue struct {
	store *Store
	id    QueueID
	// lasting is false for a queue that ends with the process. No record names one.
	lasting bool
	label   string

	// mu guards all below. It is never held across I/O.
	mu       sync.Mutex
	lanes    [laneCount]lane
	loaded   []*page // oldest load first
	incoming int     // puts that are not committed
	memory   int64   // this queue's share of Store.memory
	onDisk   int64   // the bytes of a temporary queue's messages that wait on disk
	dropped  bool
	sealed   bool // about to be dropped, and taking no puts

	readers []*Reader
	// idle readers have credit and have looked at every entry, so a new one can
	// go straight to them. They are in the order in which they are served.
	idle      []*Reader
	exclusive *Reader            // if set, the only reader that may claim
	groups    map[string]*Reader // who gets the rest of each group

	alarm       *time.Timer
	alarmAt     int64
	expiryPause int64 // no expiring until then

	onArrival func(lane int, depth Depth)
	totals    Totals

	damagedBodies int // see setAside
}

// NewQueue returns an empty queue that lasts once a Change has created it.
func (s *Store) NewQueue() *Queue {
	return &Queue{store: s, id: QueueID(s.lastQueue.Add(1)), lasting: true}
}

// NewTemporaryQueue returns an empty queue that ends with Drop or with the process.
func (s *Store) NewTemporaryQueue() *Queue {
	q := s.NewQueue()
	q.lasting = false
	s.register(q)
	return q
}

func (s *Store) register(q *Queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queues[q.id] = q
}

// ID returns the queue's id.
func (q *Queue) ID() QueueID { return q.id }

// SetLabel names the queue for people. Call it once, before the queue is used.
func (q *Queue) SetLabel(label string) { q.label = label }

// Label returns what SetLabel was given.
func (q *Queue) Label() string { return q.label }

// OnArrival has notify called for each message that becomes available for the
// first time. It runs with the queue locked and must not block. Nil stops the calls.
func (q *Queue) OnArrival(notify func(lane int, depth Depth)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.onArrival = notify
}

// add appends an entry. m is its message, or nil if that has to be read.
func (q *Queue) add(laneIndex int, e entry, m *message.Message, now time.Time) {
	l := &q.lanes[laneIndex]
	if !e.inMemoryOnly() {
		l.lastSeq++
	}
	q.countOnDisk(&e, +1)
	e.seq = l.lastSeq

	p := q.pageWithRoom(l)
	p.entries, p.messages = append(p.entries, e), append(p.messages, nil)
	p.slots, p.lastSeq = p.slots+1, e.seq
	p.nextExpiry, p.nextDue = earliest(p.nextExpiry, e.expires), earliest(p.nextDue, e.notBefore)
	l.last++
	s := spot{l, p, len(p.entries) - 1}
	s.setState(e.restingState())
	q.changed(s)
	q.keep(s, m)

	for kind, index := range l.indexes {
		if index != nil && index.builtTo == l.last {
			index.add(e.keys[kind], l.last)
		}
	}
	q.totals.Arrived++
	q.totals.LastArrival = now
	q.setAlarm(earliest(e.expires, e.notBefore))
	if e.notBefore == 0 {
		q.offer(laneIndex, s, m, now.UnixMilli())
		q.announce(laneIndex)
	}
}

func (q *Queue) countOnDisk(e *entry, sign int64) {
	if !q.lasting && !e.inMemoryOnly() {
		q.onDisk += sign * int64(e.body.Size)
	}
}

func (q *Queue) announce(laneIndex int) {
	if q.onArrival != nil {
		q.onArrival(laneIndex, q.depth())
	}
}

func (q *Queue) pageWithRoom(l *lane) *page {
	capacity := 1
	// Once a later page has been dropped, the last one ends at positions that readers have passed.
	if n := len(l.pages); n > 0 && l.pages[n-1].loaded() && l.pages[n-1].end() == l.last+1 {
		if last := l.pages[n-1]; last.slots < pageSlots {
			return last
		}
		capacity = pageSlots
		q.store.countPageChurn()
	}
	p := &page{first: l.last + 1, entries: make([]entry, 0, capacity), messages: make([]*message.Message, 0, capacity)}
	l.pages, q.loaded = append(l.pages, p), append(q.loaded, p)
	return p
}

// keep holds on to a message that exists nowhere else, or that a reader will want soon.
func (q *Queue) keep(s spot, m *message.Message) {
	const cachedDepth = 4096
	switch e := s.entry(); {
	case e.inMemoryOnly():
		s.page.inMemoryOnly++
	case m == nil || len(q.readers) == 0 || s.lane.counts[available] > cachedDepth || !q.store.cache.take(e.footprint()):
		return
	}
	s.page.messages[s.slot] = m
}

// uncache forgets the copy of a stored message.
func (q *Queue) uncache(p *page, slot int) {
	if e := &p.entries[slot]; p.messages[slot] != nil && !e.inMemoryOnly() {
		p.messages[slot] = nil
		q.store.cache.give(e.footprint())
	}
}

// changed notes that an entry differs from its copy on disk.
func (q *Queue) changed(s spot) {
	if s.entry().inMemoryOnly() {
		return
	}
	if p := s.page; p.saved != nil && !p.dirty() && p.slots == pageSlots {
		q.store.countPageChurn()
	}
	s.page.version++
}

// remove ends an entry for good.
func (q *Queue) remove(s spot) {
	l, p, e := s.lane, s.page, s.entry()
	if !q.lasting && !e.inMemoryOnly() {
		q.store.noteDrift()
	}
	q.changed(s)
	q.letGo(p, s.slot)
	q.countOnDisk(e, -1)
	s.setState(gone)
	for kind, index := range l.indexes {
		if index != nil {
			index.remove(e.keys[kind], s.position())
		}
	}
	if p.live() > 0 {
		return
	}
	if l.live() == 0 {
		l.indexes = [keyKinds]*keyIndex{}
	}
	if p != l.pages[len(l.pages)-1] {
		q.dropPage(l, p)
		return
	}
	// A queue that keeps emptying reuses its one page.
	p.first, p.outline, p.saved = p.end(), outline{lastSeq: p.lastSeq}, nil
	p.entries, p.messages = p.entries[:0], p.messages[:0]
}

// letGo gives back the memory of a live entry's message.
func (q *Queue) letGo(p *page, slot int) {
	q.uncache(p, slot)
	if e := &p.entries[slot]; e.state != gone && e.inMemoryOnly() {
		p.messages[slot] = nil
		p.inMemoryOnly--
		q.giveMemory(e.footprint())
	}
}

func (q *Queue) giveMemory(size int64) {
	q.memory -= size
	q.store.memory.give(size)
}

func (q *Queue) dropPage(l *lane, p *page) {
	if p.saved == nil && p.slots == pageSlots {
		q.store.pageChurn.Add(-1) // it came and went between checkpoints
	}
	l.unlink(p)
	if i := slices.Index(q.loaded, p); i >= 0 {
		q.loaded = slices.Delete(q.loaded, i, i+1)
	}
}

// removeAll empties the queue. Claims on its entries come to nothing.
func (q *Queue) removeAll() {
	for _, p := range q.loaded {
		for slot := range p.entries {
			q.letGo(p, slot)
		}
	}
	q.loaded, q.onDisk, q.damagedBodies = nil, 0, 0
	q.totals.Removed += int64(q.committed())
	for i := range q.lanes {
		l := &q.lanes[i]
		if !q.lasting && l.lastSeq > 0 {
			q.store.noteDrift()
		}
		*l = lane{last: l.last, lastSeq: l.lastSeq}
	}
}

// SealEmpty makes the queues refuse puts as if they had been dropped. If one has
// messages, committed or not, it returns that one and seals none. Only one
// goroutine at a time may call it, and with no queue twice: it holds all their locks.
func SealEmpty(queues []*Queue) (notEmpty *Queue) {
	for _, q := range queues {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.committed()+q.incoming > 0 {
			return q
		}
	}
	for _, q := range queues {
		q.sealed = true
	}
	return nil
}

// Drop ends a queue, which must be temporary unless a Change is being applied. Its readers get ErrDropped.
func (q *Queue) Drop() {
	q.mu.Lock()
	q.dropped = true
	q.removeAll()
	q.stopAlarm()
	q.rouse()
	q.mu.Unlock()

	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	delete(q.store.queues, q.id)
}
