package qmgr

import (
	"slices"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
)

// Edit is a set of changes to definitions that take effect together, with one
// sync. Only one is open at a time, so end it soon, with Commit or Abandon. It
// is not safe for concurrent use, and checks no rights.
type Edit struct {
	manager *Manager
	change  *store.Change
	steps   []editStep
	drafts  map[objectKey]*draft // the outcome so far; nil for a deleted object
	cleared map[*store.Queue]bool
	// unpurged holds the queues that may be deleted only while they are empty.
	unpurged []*store.Queue
	policy   *auth.Draft // nil until it is asked for
	ended    bool
}

// editStep installs a draft, or with none deletes the object.
type editStep struct {
	key   objectKey
	draft *draft
}

// Edit waits for its turn and begins an edit.
func (m *Manager) Edit() *Edit {
	m.editMu.Lock()
	return &Edit{manager: m, change: m.store.NewChange(), drafts: map[objectKey]*draft{}, cleared: map[*store.Queue]bool{}}
}

// edit commits what do does, unless it fails.
func (m *Manager) edit(do func(*Edit) error) error {
	e := m.Edit()
	defer e.Abandon()
	if err := do(e); err != nil {
		return err
	}
	return e.Commit()
}

// Lookup returns a definition as the edit has left it so far.
func (e *Edit) Lookup(namespace object.Namespace, name string) (object.Definition, bool) {
	e.manager.mu.RLock()
	defer e.manager.mu.RUnlock()
	if d := e.current(objectKey{namespace, name}); d != nil {
		return d.def, true
	}
	return object.Definition{}, false
}

// Definitions returns a namespace as the edit has left it so far, by name.
func (e *Edit) Definitions(namespace object.Namespace) []object.Definition {
	defs := slices.DeleteFunc(e.manager.Definitions(namespace), func(def object.Definition) bool {
		_, touched := e.drafts[keyOf(def)]
		return touched
	})
	for key, d := range e.drafts {
		if d != nil && key.namespace == namespace {
			defs = append(defs, d.def)
		}
	}
	return sortedByName(defs)
}

// current returns the object as the edit has left it, or nil. The caller holds mu.
func (e *Edit) current(key objectKey) *draft {
	if d, touched := e.drafts[key]; touched {
		return d
	}
	o := e.manager.objects[key]
	if o == nil {
		return nil
	}
	d := &draft{def: o.definition(), temporary: o.temporary}
	if o.queue != nil {
		d.messages = o.queue.messages
	} else if o.subscription != nil {
		d.interest = o.subscription.interest
	}
	return d
}

// Put defines an object or replaces its definition. A queue keeps its messages.
// A new subscription is durable, and gets its id and any managed queue here.
func (e *Edit) Put(def object.Definition) error {
	e.manager.mu.Lock()
	defer e.manager.mu.Unlock()
	return e.put(def, nil)
}

// put takes terms for a subscription that a program makes.
func (e *Edit) put(def object.Definition, terms *subscriptionTerms) error {
	if err := def.Type.CheckName(def.Name); err != nil {
		return err
	}
	d := &draft{def: def}
	old := e.current(keyOf(def))
	if old != nil {
		if old.def.Type != def.Type {
			return object.Errorf(object.ObjectWrongType, "%s is already a %s, and cannot become a %s", def.Name, old.def.Type, def.Type)
		}
		d.temporary, d.messages = old.temporary, old.messages
	}
	switch {
	case def.Type == object.LocalQueue && old == nil:
		d.messages = e.manager.store.NewQueue()
		e.change.Create(d.messages)
	case def.Type == object.Subscription:
		if err := e.draftSubscription(d, old, terms); err != nil {
			return err
		}
	}
	e.record(keyOf(def), d, d.temporary)
	return nil
}

func (e *Edit) record(key objectKey, d *draft, temporary bool) {
	e.steps, e.drafts[key] = append(e.steps, editStep{key, d}), d
	e.manager.editing[key] = d == nil || e.manager.editing[key]
	switch {
	case temporary:
	case d == nil:
		e.change.SetRow(objectTable, key.row(), nil)
	default:
		e.change.SetRow(objectTable, key.row(), d.encode())
	}
}

// Delete removes an object that nobody has open. A queue must be empty, unless purge is set.
func (e *Edit) Delete(namespace object.Namespace, name string, purge bool) error {
	e.manager.mu.Lock()
	defer e.manager.mu.Unlock()
	return e.delete(objectKey{namespace, name}, purge)
}

func (e *Edit) delete(key objectKey, purge bool) error {
	d := e.current(key)
	if d == nil {
		return errUnknown(key.namespace, key.name)
	}
	if o := e.manager.objects[key]; o != nil && o.opens > 0 {
		if key.namespace == object.Subscriptions {
			return object.Errorf(object.SubscriptionInUse, "subscription %s has an active subscriber", key.name)
		}
		return object.Errorf(object.ObjectInUse, "%s %s is open; DISPLAY QSTATUS(%s) TYPE(HANDLE) shows by whom", d.def.Type.Noun(), key.name, key.name)
	}
	if d.messages != nil {
		depth := d.messages.Depth()
		if err := checkSettled(key.name, depth); err != nil {
			return err
		}
		purge = purge || e.cleared[d.messages]
		if n := depth.Committed(); n > 0 && !purge {
			return object.Errorf(object.QueueNotEmpty, "queue %s holds %d messages; add PURGE to delete them with it", key.name, n)
		}
		if isManagedQueue(key.name) && e.manager.feedsSubscriber(key.name) {
			return object.Errorf(object.ObjectInUse, "queue %s belongs to a subscription; delete that instead", key.name)
		}
		if !purge {
			e.unpurged = append(e.unpurged, d.messages)
		}
	}
	e.drop(key, d)
	return nil
}

// drop removes an object whatever its state, and a subscription's managed queue with it.
func (e *Edit) drop(key objectKey, d *draft) {
	e.record(key, nil, d.temporary)
	if d.messages != nil {
		e.change.Drop(d.messages)
	}
	if d.def.Type == object.Subscription && d.def.Int(object.DestinationClass) == object.DestinationManaged {
		queueKey := objectKey{object.Queues, d.def.Text(object.Destination)}
		if queue := e.current(queueKey); queue != nil && isManagedQueue(queueKey.name) {
			e.drop(queueKey, queue)
		}
	}
}

func checkSettled(name string, depth store.Depth) error {
	if n := depth.Incoming + depth.Taken + depth.Reserved; n > 0 {
		return object.Errorf(object.ObjectInUse,
			"queue %s has %d messages that are uncommitted or out with a consumer; DISPLAY CONN(*) ALL shows who holds them", name, n)
	}
	return nil
}

// Clear removes all messages from a local queue, of which none may be uncommitted or out with a consumer.
func (e *Edit) Clear(name string) error {
	e.manager.mu.RLock()
	d := e.current(objectKey{object.Queues, name})
	e.manager.mu.RUnlock()
	switch {
	case d == nil:
		return errUnknown(object.Queues, name)
	case d.messages == nil:
		return object.Errorf(object.ObjectWrongType, "%s is a %s, which holds no messages", name, d.def.Type)
	}
	if err := checkSettled(name, d.messages.Depth()); err != nil {
		return err
	}
	e.change.Clear(d.messages)
	e.cleared[d.messages] = true
	return nil
}

// SetRow stores a value with the edit. An empty value deletes the row.
func (e *Edit) SetRow(table Table, key string, value []byte) { e.change.SetRow(table, key, value) }

// Commit makes the edit durable, and then visible.
func (e *Edit) Commit() error {
	m := e.manager
	// Publications, reports and dead letters reach a queue that nobody has open.
	if q := store.SealEmpty(e.unpurged); q != nil {
		e.Abandon()
		return object.Errorf(object.QueueNotEmpty, "a message has just arrived on queue %s; add PURGE to delete it with the queue", q.Label())
	}
	if err := e.change.CommitAndWait(nil); err != nil {
		e.Abandon()
		return storeError(err)
	}

	var events []Event
	m.mu.Lock()
	for _, step := range e.steps {
		switch o := m.objects[step.key]; {
		case o == nil && (step.draft == nil || step.draft.temporary):
			// Its owner ended it meanwhile.
		case step.draft == nil:
			m.uninstall(o)
			events = append(events, Event{o.definition(), Deleted})
		case o == nil:
			m.install(step.draft)
			events = append(events, Event{step.draft.def, Defined})
		default:
			m.install(step.draft)
			events = append(events, Event{step.draft.def, Altered})
		}
	}
	clear(m.editing)
	m.mu.Unlock()

	e.enforce()
	e.Abandon()
	if e.changesRights(events) {
		m.reviewRights()
	}
	m.announce(events...)
	for _, event := range events {
		if def := event.Definition; event.Action == Defined && def.Type == object.Subscription && def.Int(object.SubType) == object.SubByAdmin {
			if _, err := m.sendRetained(def.Name); err != nil {
				m.logger.Warn("a new subscription did not get its retained publications", "subscription", def.Name, "error", err)
			}
		}
	}
	return nil
}

// Abandon ends the edit without effect. After Commit it does nothing.
func (e *Edit) Abandon() {
	if e.ended {
		return
	}
	e.ended = true
	e.manager.mu.Lock()
	clear(e.manager.editing)
	e.manager.mu.Unlock()
	e.manager.editMu.Unlock()
}
