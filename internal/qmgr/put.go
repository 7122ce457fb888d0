package qmgr

import (
	"cmp"
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/msgcodec"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// Context says who fills in the descriptor's user, application and time. None
// of these fields is ever used to decide what a message may do.
type Context uint8

// The choices of context.
const (
	DefaultContext Context = iota
	// NoContext leaves the fields empty.
	NoContext
	// KeepIdentity keeps the user, accounting token and identity data as given.
	KeepIdentity
	// KeepContext keeps all the fields as given.
	KeepContext
)

// Send is a producer's own name for a message.
type Send = store.Send

// PutOptions says how a message is put.
type PutOptions struct {
	Context Context
	// Retain keeps a publication for later subscribers.
	Retain bool
	// Send, if it has a Producer, is remembered when a persistent message
	// commits. A later put with that very Send succeeds and does nothing.
	// Call Manager.Sync between losing a producer and taking its resends.
	Send Send
	// Relay marks a message that was put before, and is only being passed on or
	// moved. It gets no defaults of reply routing, and makes no second arrival report.
	Relay bool
}

// Put adds a message to the unit of work. It fills in what m leaves open, such as
// its id, and then owns m with its slices: the caller may read m, but to put it
// again must copy the struct. If Put fails, the unit is as it was.
//
// It never waits for room, but may wait for a disk that has fallen behind.
func (u *Unit) Put(h *Handle, m *message.Message, options PutOptions) error {
	if err := h.require(Output, object.NotOpenForOutput); err != nil {
		return err
	}
	manager := h.conn.manager
	if options.Send.Producer != "" && manager.store.HasSend(options.Send) {
		return nil
	}
	size := m.Size()
	if err := h.conn.checkMessage(m, size); err != nil {
		return err
	}
	h.complete(m, options)
	if err := h.checkMessageRights(m, options.Context); err != nil {
		return err
	}

	u.mu.Lock()
	defer u.mu.Unlock()
	if err := u.grow(); err != nil {
		return err
	}
	before := u.work.change.Puts()
	if err := u.send(h, m, size, options); err != nil {
		u.work.change.KeepPuts(before)
		return err
	}
	if options.Send.Producer != "" && m.Persistence == message.Persistent {
		u.work.change.RecordSend(options.Send)
	}
	u.work.size++
	return nil
}

func (c *Conn) checkMessage(m *message.Message, size int) error {
	// A channel carries the largest message with its headers around it.
	const headerAllowance = 64 << 10
	self, limit := c.manager.Definition(), object.LargestMessage
	switch c.client.Protocol {
	case MQ:
		limit = self.Int(object.MaxMessageLength)
	case Partner, Internal:
		limit += headerAllowance
	}
	switch {
	case size > limit:
		return object.Errorf(object.MessageTooBigForQMgr, "the message has %d bytes, and the queue manager takes at most %d", size, limit)
	case m.Priority < message.QueuePriority:
		return object.Errorf(object.PriorityError, "priority %d is negative", m.Priority)
	case m.ReplyToQueue == "" && m.Report&reportKinds != 0:
		return object.Errorf(object.MissingReplyToQueue, "a message that asks for reports needs a reply-to queue")
	case len(m.Properties) == 0:
		return nil
	}
	if limit := self.Int(object.MaxPropertiesLength); limit != object.NoLimit && size-len(m.Body) > limit {
		return object.Errorf(object.PropertiesTooBig, "the properties have %d bytes, and MAXPROPL is %d", size-len(m.Body), limit)
	}
	if err := msgcodec.Check(m.Properties); err != nil {
		return object.Errorf(object.PropertyNameError, "%v", err)
	}
	return nil
}

// complete fills in what the sender left open.
func (h *Handle) complete(m *message.Message, options PutOptions) {
	c := h.conn
	if m.Priority == message.QueuePriority || m.Persistence == message.QueuePersistence {
		defaults := defaultsOf(h.Definition())
		if m.Priority == message.QueuePriority {
			m.Priority = defaults.priority
		}
		if m.Persistence == message.QueuePersistence {
			m.Persistence = defaults.persistence
		}
	}
	if m.ID.IsZero() {
		m.ID = c.manager.NewID()
	}
	if m.ReplyToQMgr == "" && !options.Relay {
		m.ReplyToQueue, m.ReplyToQMgr = c.manager.resolveReply(m.ReplyToQueue)
	}
	c.stamp(&m.Descriptor, options.Context)
}

func (c *Conn) stamp(d *message.Descriptor, context Context) {
	if context == KeepContext {
		return
	}
	if context != KeepIdentity {
		d.UserID, d.AccountingToken, d.ApplIdentityData = "", [32]byte{}, ""
	}
	d.PutApplType, d.PutApplName, d.PutTime, d.ApplOriginData = 0, "", time.Time{}, ""
	if context == NoContext {
		return
	}
	if context == DefaultContext {
		d.UserID = c.identity.User
	}
	d.PutApplType, d.PutApplName, d.PutTime = c.client.ApplicationType, c.client.Application, time.Now()
}

// send adds the puts that a complete message leads to. The caller holds mu.
func (u *Unit) send(h *Handle, m *message.Message, size int, options PutOptions) error {
	if h.topic != "" {
		return u.publish(h, m, size, options.Retain)
	}
	if handle := h.queue.intercept.Load(); handle != nil {
		return u.intercept(h, m, size, *handle)
	}
	body := newBody(m, size)
	if err := u.enqueue(&h.route, m, &body, size); err != nil {
		return err
	}
	if m.Report&message.ReportArrival != 0 && h.remoteQMgr == "" && !options.Relay {
		return u.report(m, message.ReportArrival, feedbackArrival)
	}
	return nil
}

// intercept keeps a message in memory, for handle to get at the commit. The caller holds mu.
func (u *Unit) intercept(h *Handle, m *message.Message, size int, handle func(Identity, *message.Message)) error {
	const limit, overhead = 16 << 20, 1 << 10
	if err := cmp.Or(h.checkPut(), h.queue.checkLength(size)); err != nil {
		return err
	}
	if u.work.interceptedBytes >= limit {
		return object.Errorf(object.SyncpointLimitReached, "a unit of work holds at most %d bytes for queue %s; commit more often", limit, h.queue.name)
	}
	u.work.interceptedBytes += size + overhead
	u.work.committed = append(u.work.committed, func() { handle(h.conn.identity, m) })
	return nil
}

func (q *queue) checkLength(size int) error {
	if limit := q.config.Load().maxLength; size > limit {
		return object.Errorf(object.MessageTooBigForQueue, "the message has %d bytes, and queue %s has MAXMSGL(%d)", size, q.name, limit)
	}
	return nil
}

func newBody(m *message.Message, size int) store.Body {
	notice := m.Report&message.ReportExpiration != 0 || m.DeadLetterOnExpiry && m.Persistence == message.Persistent
	return store.NewBody(m, size, notice)
}

func (r *route) checkPut() error {
	for _, o := range r.via {
		if def := o.definition(); def.Int(object.InhibitPut) == object.Inhibited {
			return object.Errorf(object.PutInhibited, "queue %s has PUT(DISABLED)", def.Name)
		}
	}
	if r.queue != nil && r.queue.config.Load().putInhibited {
		return object.Errorf(object.PutInhibited, "queue %s has PUT(DISABLED)", r.queue.name)
	}
	return nil
}

// enqueue puts m on the route's queue. body is m's, and may be shared with other queues.
func (u *Unit) enqueue(r *route, m *message.Message, body *store.Body, size int) error {
	if err := r.checkPut(); err != nil {
		return err
	}
	q, config := r.queue, r.queue.config.Load()
	if r.remoteQMgr != "" {
		wrapped := message.TransmitHeader{Queue: r.remoteQueue, QMgr: r.remoteQMgr}.Wrap(m, time.Now())
		wrapped.ID = u.conn.manager.NewID()
		size = wrapped.Size()
		wrappedBody := newBody(wrapped, size)
		body = &wrappedBody
	}
	if err := q.checkLength(size); err != nil {
		return err
	}

	how := store.Placement{
		Priority: m.Priority, Lasting: m.Persistence == message.Persistent,
		MaxDepth: config.maxDepth, Essential: u.work.replacing,
	}
	if config.fifo {
		how.Priority = config.priority
	}
	err := u.work.change.Put(body, q.messages, how)
	switch {
	case errors.Is(err, store.ErrQueueFull):
		return object.Errorf(object.QueueFull, "queue %s holds its MAXDEPTH of %d messages", q.name, config.maxDepth)
	case errors.Is(err, store.ErrDiskFull):
		u.conn.manager.explainFullDisk()
	case errors.Is(err, store.ErrShareFull) && isManagedQueue(q.name):
		u.conn.manager.dropStalledSubscribers(q)
		return object.QueueDeleted // as it is about to be
	case errors.Is(err, store.ErrShareFull):
		return object.Errorf(object.QueueFull, "temporary queue %s takes more of the disk than is left", q.name)
	}
	return storeError(err)
}

// enqueueNamed puts a message that the queue manager made itself, whose id and
// context are still to be filled in if they are empty.
func (u *Unit) enqueueNamed(queue, qmgr string, m *message.Message) error {
	manager := u.conn.manager
	manager.mu.RLock()
	r, err := manager.resolve(queue, qmgr)
	manager.mu.RUnlock()
	if err != nil {
		return err
	}
	if r.queue == nil || r.queue.intercept.Load() != nil {
		return object.Errorf(object.QueueTypeError, "%s cannot take the queue manager's own messages", queue)
	}
	if m.ID.IsZero() {
		m.ID = manager.NewID()
	}
	size := m.Size()
	body := newBody(m, size)
	return u.enqueue(&r, m, &body, size)
}
