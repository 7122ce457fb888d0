package store

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/waybillmq/waybill/message"
)

// ErrDropped is the answer of a queue that no longer exists.
var ErrDropped = errors.New("the queue has been deleted")

// ReaderOptions says what a reader gets.
type ReaderOptions struct {
	Selector Selector
	// Browse readers get copies, and leave the messages where they are.
	Browse bool
	// While a queue has Exclusive readers, the first of highest priority gets everything.
	Exclusive bool
	// Priority decides which of the waiting readers gets a new message.
	Priority int
	// StickyGroups keeps each JMS group with the reader that got its first message.
	StickyGroups bool
	// Wake asks for a call of Take. It runs with the queue locked, and must not block.
	Wake func()
}

// Reader takes messages from a queue, as many as it has credit for.
// One goroutine at a time may call Take; the other methods are safe at any time.
type Reader struct {
	queue   *Queue
	options ReaderOptions
	holder  uint16
	run     atomic.Int32 // see SetRun

	// The queue's lock guards the rest.
	filter filter
	// cursors hold, for each lane, the position before which nothing is for this reader.
	cursors [laneCount]position
	credit  int
	ready   []Claim // paid for with credit, and not yet taken
	idle    bool    // on the queue's idle list
	closed  bool
	tookAt  int64 // when Take last found a message ready, in Unix milliseconds
}

// NewReader returns a reader without credit.
func (q *Queue) NewReader(options ReaderOptions) *Reader {
	r := &Reader{
		queue: q, options: options, filter: newFilter(Match{}, options.Selector),
		holder: uint16(q.store.lastHolder.Add(1)),
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.readers = append(q.readers, r)
	q.chooseExclusive()
	return r
}

// Grant adds credit for n more messages. A negative n takes unused credit back.
func (r *Reader) Grant(n int) {
	q := r.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	hadCredit := r.credit > 0
	r.credit = max(r.credit+n, 0)
	switch {
	case r.closed:
	case r.credit == 0:
		r.leaveIdle()
	case !hadCredit:
		r.resume()
	}
}

// resume waits for new entries if the queue is plainly empty, and else asks for a Take.
func (r *Reader) resume() {
	q := r.queue
	mayHaveEntries := q.dropped || r.options.Browse
	for i := range q.lanes {
		mayHaveEntries = mayHaveEntries || q.lanes[i].counts[available] > 0
	}
	if mayHaveEntries {
		r.options.Wake()
	} else {
		r.becomeIdle()
	}
}

// Withdraw takes all credit back, with the messages that Take has not returned yet.
func (r *Reader) Withdraw() {
	r.queue.mu.Lock()
	defer r.queue.mu.Unlock()
	r.withdraw()
}

func (r *Reader) withdraw() {
	r.credit = 0
	r.leaveIdle()
	if ready := r.ready; len(ready) > 0 {
		r.ready = nil
		r.queue.release(ready, false)
	}
}

// SetMatch narrows what the reader gets from now on. It withdraws all credit.
// A browser goes on from where it is.
func (r *Reader) SetMatch(match Match) {
	r.queue.mu.Lock()
	defer r.queue.mu.Unlock()
	r.withdraw()
	if match == r.filter.match {
		return
	}
	r.filter = newFilter(match, r.options.Selector)
	if !r.options.Browse {
		r.cursors = [laneCount]position{}
	}
}

// Rewind sends a browser back to the first message.
func (r *Reader) Rewind() {
	r.queue.mu.Lock()
	defer r.queue.mu.Unlock()
	r.withdraw()
	r.cursors = [laneCount]position{}
}

// Close ends the reader. What Take has returned stays claimed; release that
// first if the next reader is to get it in order.
func (r *Reader) Close() {
	q := r.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if r.closed {
		return
	}
	r.closed = true
	r.withdraw()
	q.readers = slices.DeleteFunc(q.readers, func(other *Reader) bool { return other == r })

	groups := len(q.groups)
	maps.DeleteFunc(q.groups, func(_ string, owner *Reader) bool { return owner == r })
	if len(q.groups) < groups {
		q.rewindAll()
	}
	q.chooseExclusive()
}

// rewindAll makes the claiming readers look again at what they have passed over.
func (q *Queue) rewindAll() {
	for _, r := range q.readers {
		if !r.options.Browse {
			r.cursors = [laneCount]position{}
		}
	}
	q.rouse()
}

func (q *Queue) chooseExclusive() {
	if q.exclusive != nil && !q.exclusive.closed {
		return
	}
	previous := q.exclusive
	q.exclusive = nil
	for _, r := range q.readers {
		if r.options.Exclusive && !r.options.Browse && (q.exclusive == nil || r.rank() > q.exclusive.rank()) {
			q.exclusive = r
		}
	}
	if q.exclusive != previous {
		q.rewindAll()
	}
}

func (r *Reader) shutOut() bool {
	return r.queue.exclusive != nil && r.queue.exclusive != r && !r.options.Browse
}

// rank orders idle readers. Browsers come first, as they leave the message for the rest.
func (r *Reader) rank() int {
	if r.options.Browse {
		return math.MaxInt
	}
	return r.options.Priority
}

// becomeIdle puts the reader behind the others of its rank, so that they take turns.
func (r *Reader) becomeIdle() {
	if r.idle {
		return
	}
	q := r.queue
	i := len(q.idle)
	for i > 0 && q.idle[i-1].rank() < r.rank() {
		i--
	}
	q.idle, r.idle = slices.Insert(q.idle, i, r), true
}

// SetRun lets the reader have up to n new messages in a row, if they come before
// its next Take. They can then be sent together. It holds only while messages
// keep coming, since what follows a pause may be a different kind of work.
func (r *Reader) SetRun(n int) { r.run.Store(int32(n)) }

func (r *Reader) midRun(now int64) bool {
	const pauseMillis = 100
	return len(r.ready) < int(r.run.Load()) && now-r.tookAt < pauseMillis
}

// endTurn moves an idle reader behind the others, or off the list if it has no credit.
func (r *Reader) endTurn() {
	if r.idle {
		if r.leaveIdle(); r.credit > 0 {
			r.becomeIdle()
		}
	}
}

func (r *Reader) leaveIdle() {
	if r.idle {
		i := slices.Index(r.queue.idle, r)
		r.queue.idle, r.idle = slices.Delete(r.queue.idle, i, i+1), false
	}
}

// WakeReaders asks every reader for a call of Take.
func (q *Queue) WakeReaders() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range q.readers {
		r.options.Wake()
	}
}

// rouse makes the idle readers scan again.
func (q *Queue) rouse() {
	for _, r := range q.idle {
		r.idle = false
		r.options.Wake()
	}
	clear(q.idle)
	q.idle = q.idle[:0]
}

// offer hands a new entry to the first idle reader that wants it. m may be nil.
func (q *Queue) offer(laneIndex int, s spot, m *message.Message, now int64) {
	e := s.entry()
	if e.expiredAt(now) {
		return
	}
	for i := 0; i < len(q.idle); {
		r := q.idle[i]
		switch {
		case r.shutOut() || !r.filter.mayMatch(e) || r.filter.match.Token != Token{}:
			i++
		case r.options.Browse || m == nil && r.needsMessage(e):
			r.leaveIdle()
			r.options.Wake()
		case r.needsMessage(e) && !r.accepts(e, m):
			i++
		default:
			if r.claim(laneIndex, s, m); r.credit == 0 || !r.midRun(now) {
				r.endTurn()
			}
			if len(r.ready) == 1 {
				r.options.Wake()
			}
			return
		}
	}
}

func (r *Reader) needsMessage(e *entry) bool { return r.filter.needsMessage() || r.followsGroup(e) }

func (r *Reader) accepts(e *entry, m *message.Message) bool {
	if !r.filter.matches(m, e.backouts) {
		return false
	}
	if !r.followsGroup(e) {
		return true
	}
	owner := r.queue.groups[groupOf(m)]
	return owner == nil || owner == r
}

// claim spends one credit on an entry.
func (r *Reader) claim(laneIndex int, s spot, m *message.Message) {
	q, e := r.queue, s.entry()
	c := Claim{Message: m, Backouts: int(e.backouts), place: q.placeOf(laneIndex, s), browsed: r.options.Browse}
	if !c.browsed {
		s.setState(reserved)
		q.uncache(s.page, s.slot)
	}
	if r.followsGroup(e) {
		c.FirstInGroup = r.joinGroup(m)
	}
	r.credit--
	r.ready = append(r.ready, c)
}
