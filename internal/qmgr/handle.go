package qmgr

import (
	"slices"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Handle is an open queue or topic.
type Handle struct {
	conn *Conn
	route
	access Access
	// creator marks the handle that made its dynamic queue.
	creator bool
	// subscription names the subscription whose queue this is, if any.
	subscription string

	closed    atomic.Bool
	audience  atomic.Pointer[audience] // of a topic
	allowed   atomic.Pointer[putTerms] // what the last check of a put let through
	consumers []*Consumer              // guarded by conn.mu

	revoked     atomic.Uint32         // the part of access that its user has lost
	unscreened  atomic.Bool           // it has had a consumer without a deadLetterScreen
	screenNames atomic.Pointer[names] // nil until it has had one with
}

// count adds the handle to its objects' counts, or takes it off. The caller holds Manager.mu.
func (h *Handle) count(delta int) {
	for _, o := range h.via {
		o.opens += delta
	}
	q := h.queue
	if q == nil {
		return
	}
	q.opens += delta
	if h.access&Output != 0 {
		q.outputs += delta
	}
	if h.access&anyInput == 0 {
		return
	}
	q.exclusive = delta > 0 && h.access&InputExclusive != 0
	switch inputs := q.inputs.Add(int32(delta)); {
	case inputs == 0:
		h.conn.manager.maybeTrigger(q)
	case inputs == 1 && delta > 0:
		h.conn.manager.triggerWaitingOn(q)
	}
}

// Close closes the handle and its consumers. Deliveries stay with the
// connection. A temporary queue ends with the handle that made it.
func (h *Handle) Close() {
	if h.closed.Swap(true) {
		return
	}
	for _, consumer := range h.allConsumers() {
		consumer.Close()
	}
	untrack(h.conn, h.conn.handles, h)

	m := h.conn.manager
	m.mu.Lock()
	h.count(-1)
	m.mu.Unlock()
	if h.creator && h.queue.temporary {
		m.dropTemporary(h.queue.managed)
	}
}

// CloseAndDelete closes a dynamic queue and deletes it. A permanent one must be
// empty unless purge is set; if it cannot be deleted, the handle stays open.
func (h *Handle) CloseAndDelete(purge bool) error {
	q, m := h.queue, h.conn.manager
	if q == nil || len(h.via) > 0 || q.definition().Int(object.DefinitionType) == object.Predefined || q.temporary && !h.creator {
		return object.Errorf(object.OptionNotValidForType, "only a dynamic queue can be deleted by closing it")
	}
	if !h.creator && !h.conn.identity.Administrator {
		if err := h.require(anyInput, object.NotAuthorized); err != nil {
			return err
		}
	}
	if !q.temporary {
		err := m.edit(func(e *Edit) error {
			m.mu.Lock()
			defer m.mu.Unlock()
			if h.closed.Load() {
				return object.ObjectHandleError // and the name may be another queue's by now
			}
			q.opens-- // this handle is no obstacle
			defer func() { q.opens++ }()
			return e.delete(objectKey{object.Queues, q.name}, purge)
		})
		if err != nil {
			return err
		}
	}
	h.Close()
	return nil
}

func (h *Handle) allConsumers() []*Consumer {
	h.conn.mu.Lock()
	defer h.conn.mu.Unlock()
	return slices.Clone(h.consumers)
}

func (h *Handle) require(access Access, otherwise object.Reason) error {
	switch {
	case h.closed.Load():
		return object.ObjectHandleError
	case h.access&access == 0:
		return otherwise
	case Access(h.revoked.Load())&access != 0:
		return h.explainRevoked(access)
	}
	return nil
}

// Access returns what the handle is open for.
func (h *Handle) Access() Access { return h.access }

// Definition returns the object that was opened, as it now is: the alias and not
// its target, the dynamic queue and not its model. For a topic it is a definition
// with everything that the topic inherits.
func (h *Handle) Definition() object.Definition {
	if o := h.first(); o != nil {
		return o.definition()
	}
	return h.currentAudience().settings
}

// PropertyChoice returns what the queue's PROPCTL gives a reader that leaves the choice to it.
func (h *Handle) PropertyChoice() message.PropertyChoice {
	switch h.Definition().Int(object.PropertyControl) {
	case object.PropertiesNone:
		return message.NoProperties
	case object.PropertiesCompat:
		return message.CompatProperties
	}
	return message.AllProperties
}

// Resolved returns the queue and queue manager that messages end up at. Both are empty for a topic.
func (h *Handle) Resolved() (queue, qmgr string) {
	switch {
	case h.remoteQMgr != "":
		return h.remoteQueue, h.remoteQMgr
	case h.queue != nil:
		return h.queue.name, h.conn.manager.name
	}
	return "", ""
}

// Topic returns the topic string that the handle publishes on, if it does.
func (h *Handle) Topic() string { return h.topic }

// Inquire returns the opened object's definition, and the status of the local queue behind it, if any.
func (h *Handle) Inquire() (object.Definition, QueueStatus, error) {
	if err := h.require(Inquire, object.NotOpenForInquire); err != nil {
		return object.Definition{}, QueueStatus{}, err
	}
	if h.queue == nil {
		return h.Definition(), QueueStatus{}, nil
	}
	m := h.conn.manager
	m.mu.RLock()
	defer m.mu.RUnlock()
	return h.Definition(), h.queue.status(), nil
}

// Set changes the opened queue's definition, durably. The caller limits change
// to what a program may set.
func (h *Handle) Set(change func(object.Definition) (object.Definition, error)) error {
	if err := h.require(Set, object.NotOpenForSet); err != nil {
		return err
	}
	return h.conn.manager.edit(func(e *Edit) error {
		def, ok := e.Lookup(object.Queues, h.Definition().Name)
		if !ok {
			return object.QueueDeleted
		}
		def, err := change(def)
		if err != nil {
			return err
		}
		return e.Put(def)
	})
}
