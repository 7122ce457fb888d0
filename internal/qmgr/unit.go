package qmgr

import (
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
)

// MaxUnitSize is the most puts and acknowledgements in one unit of work. MQ
// clients are held to the queue manager's MAXUMSGS as well.
const MaxUnitSize = 1_000_000

// Unit is a unit of work: puts and acknowledgements that take effect together.
// Every send and acknowledgement goes through one, transacted or not. It is
// ready for the next as soon as a commit has been started or it has rolled back.
type Unit struct {
	conn *Conn

	mu   sync.Mutex
	work work
	// These are set for a branch of a global transaction, which is used only once.
	xid             *XID
	owner           string // the user who began it
	prepared, ended bool
}

// work is what a unit holds between two commits.
type work struct {
	change    *store.Change // nil while there is none
	acks      []*Delivery
	size      int // puts and acknowledgements, as the client counts them
	started   time.Time
	committed []func()
	// retainedBytes is the size of the retained publications in change.
	retainedBytes int
	// interceptedBytes is the memory taken by the messages that wait in committed.
	interceptedBytes int
	// replacing is set while what is put takes the place of a message that is
	// removed. Only that may use the disk space kept for draining.
	replacing bool
}

// replace runs put with replacing set.
func (w *work) replace(put func() error) error {
	w.replacing = true
	defer func() { w.replacing = false }()
	return put()
}

// Begin returns an empty unit of work.
func (c *Conn) Begin() *Unit { return &Unit{conn: c} }

// begin readies the unit for more work. The caller holds mu.
func (u *Unit) begin() error {
	switch {
	case u.prepared || u.ended:
		return ErrBranchState
	case u.work.change != nil:
		return nil
	}
	if err := track(u.conn, u.conn.units, u); err != nil {
		return err
	}
	u.work.change, u.work.started = u.conn.manager.store.NewChange(), time.Now()
	return nil
}

// grow is begin for one more put or acknowledgement.
func (u *Unit) grow() error {
	if u.work.size > 0 {
		if limit := u.limit(); u.work.size >= limit {
			return object.Errorf(object.SyncpointLimitReached, "a unit of work holds at most %d messages; commit more often", limit)
		}
	}
	return u.begin()
}

func (u *Unit) limit() int {
	if u.conn.client.Protocol != MQ {
		return MaxUnitSize
	}
	return min(MaxUnitSize, u.conn.manager.Definition().Int(object.MaxUncommitted))
}

// Room returns how many more puts and acknowledgements the unit can take.
func (u *Unit) Room() int { return u.limit() - u.Size() }

// Size returns the number of puts and acknowledgements that await a commit.
func (u *Unit) Size() int {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.work.size
}

// Ack consumes the deliveries when the unit commits.
func (u *Unit) Ack(deliveries ...*Delivery) error {
	return u.settle(deliveries, u.reportDelivery)
}

// Discard is Ack for messages that no application got, such as those being
// purged or moved. It makes no delivery reports.
func (u *Unit) Discard(deliveries ...*Delivery) error {
	return u.settle(deliveries, func(*Delivery) error { return nil })
}

// settle removes each held delivery at the commit, together with what also adds to the unit.
func (u *Unit) settle(deliveries []*Delivery, also func(*Delivery) error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, d := range deliveries {
		if err := u.grow(); err != nil {
			return err
		}
		if !d.move(held, inUnit) {
			continue
		}
		if err := u.work.replace(func() error { return also(d) }); err != nil {
			d.move(inUnit, held)
			return err
		}
		u.work.change.Remove(&d.claim)
		u.work.acks = append(u.work.acks, d)
		u.work.size++
	}
	return nil
}

func (d *Delivery) move(from, to deliveryState) bool {
	c := d.handle.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if d.state != from {
		return false
	}
	d.state = to
	return true
}

// SetRow stores a value with the commit. An empty value deletes the row.
func (u *Unit) SetRow(table Table, key string, value []byte) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if err := u.begin(); err != nil {
		return err
	}
	u.work.change.SetRow(table, key, value)
	return nil
}

// Commit returns when the work is durable and has taken effect.
func (u *Unit) Commit() error {
	result := make(chan error, 1)
	u.CommitThen(func(err error) { result <- err })
	return <-result
}

// CommitThen starts a commit, and calls done when Commit would return: at once
// if nothing needs the disk. A connection's puts take effect in commit order.
func (u *Unit) CommitThen(done func(error)) { u.commit(journal.Urgent, done) }

// CommitSoon is CommitThen for a caller that calls Manager.Hasten before it
// next waits. It reports whether the commit has any need of that.
func (u *Unit) CommitSoon(done func(error)) (waits bool) { return u.commit(journal.Lazy, done) }

// CommitLater starts a commit that nobody waits for. It shares the next sync, or
// gets its own within milliseconds.
func (u *Unit) CommitLater() { u.commit(journal.Lazy, nil) }

func (u *Unit) commit(urgency journal.Urgency, done func(error)) (waits bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.prepared || u.ended {
		if err := u.resolve(true); done != nil {
			done(err)
		}
		return false
	}
	w := u.end()
	if w.change == nil {
		// Closing the connection empties its units, and that must not pass for a commit.
		if done != nil {
			done(u.conn.checkOpenForWork())
		}
		return false
	}
	w.settleAcks()
	if done == nil && w.committed == nil {
		return w.change.Commit(&u.conn.order, urgency, nil)
	}
	committed := w.committed
	return w.change.Commit(&u.conn.order, urgency, func(err error) {
		if err == nil {
			runAll(committed)
		}
		if done != nil {
			done(u.conn.unknownOutcome(err))
		}
	})
}

// unknownOutcome drops the client's socket after the store has failed. The work
// may yet turn out committed, and an error reply would tell the client otherwise.
func (c *Conn) unknownOutcome(err error) error {
	if err == nil {
		return nil
	}
	if c.client.Stop != nil {
		c.client.Stop()
	}
	return object.Errorf(object.ConnectionBroken, "the queue manager is ending, and the outcome of this work is unknown: %v", err)
}

func (c *Conn) checkOpenForWork() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return object.ConnectionBroken
	}
	return nil
}

func runAll(actions []func()) {
	for _, action := range actions {
		action()
	}
}

// end takes the work out of the unit. The caller holds mu.
func (u *Unit) end() work {
	w := u.work
	u.work = work{}
	if w.change != nil {
		untrack(u.conn, u.conn.units, u)
	}
	if u.xid != nil {
		u.ended = true
		u.conn.manager.forgetBranch(*u.xid)
	}
	return w
}

func (w *work) settleAcks() {
	byConn(w.acks, func(c *Conn, run []*Delivery) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, d := range run {
			c.held.settle(d)
		}
	})
}

// undoAcks leaves the deliveries seen and with their connections, or with
// requeue returns them. Those of a closed connection are returned regardless.
func (w *work) undoAcks(requeue bool, closing *Conn) {
	byConn(w.acks, func(c *Conn, run []*Delivery) {
		c.Seen(run...)
		c.mu.Lock()
		for _, d := range run {
			d.state = held
		}
		orphaned := c.closed && c != closing
		c.mu.Unlock()
		if requeue || orphaned {
			c.Return(run...)
		}
	})
}

// Rollback drops the puts and undoes the acknowledgements. The deliveries stay
// with their consumers, and count as seen. Only a branch can fail to roll back.
func (u *Unit) Rollback() error { return u.undo(false) }

// BackOut is Rollback that also returns the deliveries to their queues.
func (u *Unit) BackOut() error { return u.undo(true) }

func (u *Unit) undo(requeue bool) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	w := u.work
	if u.prepared || u.ended {
		if err := u.resolve(false); err != nil {
			return err
		}
	} else if u.end(); w.change != nil {
		w.change.Discard()
	}
	w.undoAcks(requeue, nil)
	return nil
}

// abandon rolls back for a connection that is closing, and will return its own deliveries.
func (u *Unit) abandon() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.prepared || u.work.change == nil {
		return
	}
	w := u.end()
	w.change.Discard()
	w.undoAcks(false, u.conn)
}
