package store

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/msgcodec"
	"github.com/waybillmq/waybill/message"
)

// Why a put can be refused, beside ErrDropped.
var (
	ErrQueueFull = errors.New("the queue is full")
	ErrDiskFull  = errors.New("the disk is full")
	// ErrShareFull keeps a temporary queue, which nobody may be reading, from filling the disk.
	ErrShareFull = errors.New("the temporary queue takes more of the disk than is left")
)

// Change is a set of effects that happen together or not at all. It ends with
// one call of Commit, Discard or Prepare, and is not safe for concurrent use.
type Change struct {
	store *Store

	queues  []queueChange
	rows    []rowChange
	removes []place
	puts    []put
	bodies  []bodyID // staged for this change, and unstaged by its end
	sends   []Send

	recorded bool  // something in it must outlast the process
	held     int64 // the size of the stored messages that puts also keeps in memory
	order    *Order
	done     func(error)
}

type queueChange struct {
	queue  *Queue
	action queueAction
}

type queueAction uint8

const (
	createQueue queueAction = iota
	clearQueue
	dropQueue
)

type rowChange struct {
	table Table
	key   string
	value []byte // empty deletes the row
}

type put struct {
	queue *Queue
	lane  uint8
	// admitted means that the queue counts this put as incoming.
	admitted bool
	size     uint32
	body     bodyID // zero for a message that is only in memory
	traits
	message *message.Message // may be nil if body is set
}

// NewChange returns an empty change.
func (s *Store) NewChange() *Change { return &Change{store: s} }

// Body is a message on its way to one or more queues in one Change. However
// many they are, it is written once.
type Body struct {
	message *message.Message
	size    int
	traits  traits
	id      bodyID
}

// NewBody prepares m, which must not change from now on. size is m.Size().
func NewBody(m *message.Message, size int, noticeExpiry bool) Body {
	t := traits{
		expires:      msgcodec.Millis(m.Expires),
		keys:         keysOf(m),
		noticeExpiry: noticeExpiry,
	}
	if !m.NotBefore.IsZero() && m.NotBefore.After(time.Now()) {
		t.notBefore = m.NotBefore.UnixMilli()
	}
	return Body{message: m, size: size, traits: t}
}

// Placement says how a message goes on one queue.
type Placement struct {
	// A Priority that is out of range counts as the nearest that is not.
	Priority message.Priority
	// Lasting messages survive a restart, if their queue does.
	Lasting bool
	// MaxDepth counts uncommitted puts and gets too, so no outcome can exceed it.
	MaxDepth int
	// Essential puts go into the disk space that is kept for draining.
	Essential bool
}

// Put adds a message to a queue.
func (c *Change) Put(body *Body, q *Queue, how Placement) error {
	lane := uint8(min(max(how.Priority, 0), message.MaxPriority))
	p := put{queue: q, lane: lane, size: uint32(body.size), traits: body.traits, message: body.message}
	lasting := how.Lasting && q.lasting
	inMemory, err := q.admit(&p, how.MaxDepth, !lasting)
	if err != nil {
		return err
	}
	if !inMemory {
		if body.id == 0 && !c.stage(body, how.Essential) {
			q.mu.Lock()
			q.incoming--
			q.mu.Unlock()
			return ErrDiskFull
		}
		p.body, p.transient = body.id, !lasting
		const heldLimit = 4 << 20 // a large transaction lives on disk
		if c.held > heldLimit {
			p.message = nil
		}
	}
	c.puts = append(c.puts, p)
	return nil
}

// admit counts p as incoming, and reports whether it has been given memory.
func (q *Queue) admit(p *put, maxDepth int, wantsMemory bool) (inMemory bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.dropped, q.sealed:
		return false, ErrDropped
	case q.committed()+q.incoming >= maxDepth:
		return false, ErrQueueFull
	case !q.lasting && q.onDisk > 0 && q.onDisk > q.store.journal.Space().Room:
		return false, ErrShareFull
	}
	q.incoming++
	p.admitted = true

	// One stalled queue gets a quarter of the memory, and leaves the rest to others.
	size, memory := p.footprint(), &q.store.memory
	if wantsMemory && q.memory+size <= memory.limit/4 && memory.take(size) {
		q.memory += size
		return true, nil
	}
	return false, nil
}

func (p *put) footprint() int64 { return (&entry{body: journal.Location{Size: p.size}}).footprint() }

// stage writes a body ahead of its commit, which is then one small record.
func (c *Change) stage(body *Body, essential bool) bool {
	const recordOverhead = 256
	s := c.store
	if !s.journal.Admit(body.size+recordOverhead) && !essential {
		return false
	}
	body.id = bodyID(s.lastBody.Add(1))
	s.journal.Append(&bodyRecord{store: s, id: body.id, message: body.message}, journal.Lazy)
	s.journal.Throttle()
	c.bodies, c.recorded = append(c.bodies, body.id), true
	c.held += int64(body.size + recordOverhead)
	return true
}

// Puts returns the number of puts so far.
func (c *Change) Puts() int { return len(c.puts) }

// KeepPuts takes back all puts but the first n.
func (c *Change) KeepPuts(n int) {
	for i := n; i < len(c.puts); i++ {
		p := &c.puts[i]
		p.queue.mu.Lock()
		p.withdraw()
		p.queue.mu.Unlock()
	}
	clear(c.puts[n:])
	c.puts = c.puts[:n]
}

// withdraw undoes admit. The queue is locked.
func (p *put) withdraw() {
	if !p.admitted {
		return
	}
	p.queue.incoming--
	if p.body == 0 {
		p.queue.giveMemory(p.footprint())
	}
}

// Remove takes a claimed message off its queue.
func (c *Change) Remove(claim *Claim) {
	if !claim.browsed {
		c.removes = append(c.removes, claim.place)
		c.recorded = c.recorded || claim.seq != 0
	}
}

// SetRow stores a value, which must not change from now on. An empty one deletes the row.
func (c *Change) SetRow(table Table, key string, value []byte) {
	c.rows, c.recorded = append(c.rows, rowChange{table, key, value}), true
}

// Create makes a queue from NewQueue last.
func (c *Change) Create(q *Queue) { c.changeQueue(q, createQueue) }

// Clear removes every committed message from a queue.
func (c *Change) Clear(q *Queue) { c.changeQueue(q, clearQueue) }

// Drop ends a queue, with its messages.
func (c *Change) Drop(q *Queue) { c.changeQueue(q, dropQueue) }

func (c *Change) changeQueue(q *Queue, action queueAction) {
	c.queues, c.recorded = append(c.queues, queueChange{q, action}), true
}

// Order keeps one sender's puts in order. A change that needs no sync would
// otherwise overtake an earlier one that does.
type Order struct{ inJournal atomic.Int32 }

// Commit applies the change once it is durable, and then calls done, which may
// be nil and must not block. order may be nil too. It reports whether the change
// has to wait for the journal.
func (c *Change) Commit(order *Order, urgency journal.Urgency, done func(error)) (waits bool) {
	c.done = done
	ordered := order != nil && len(c.puts) > 0
	if !c.recorded && (!ordered || order.inJournal.Load() == 0) {
		c.finish(c.apply())
		return false
	}
	if ordered {
		c.order = order
		order.inJournal.Add(1)
	}
	c.store.journal.Append((*changeRecord)(c), urgency)
	return true
}

// CommitAndWait commits, and returns when the change has been applied.
func (c *Change) CommitAndWait(order *Order) error {
	return await(func(done func(error)) { c.Commit(order, journal.Urgent, done) })
}

func await(start func(done func(error))) error {
	result := make(chan error, 1)
	start(func(err error) { result <- err })
	return <-result
}

func (c *Change) finish(err error) {
	if c.order != nil {
		c.order.inJournal.Add(-1)
	}
	if c.done != nil {
		c.done(err)
	}
}

// Discard ends the change without effect. Its claims stay with their holders.
func (c *Change) Discard() {
	c.KeepPuts(0)
	if len(c.bodies) > 0 {
		unstage := &Change{store: c.store, bodies: c.bodies, recorded: true}
		unstage.Commit(nil, journal.Lazy, nil)
	}
}
