package qmgr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

type objectKey struct {
	namespace object.Namespace
	name      string
}

func keyOf(def object.Definition) objectKey { return objectKey{def.Type.Namespace(), def.Name} }

func (k objectKey) row() string { return string(rune(k.namespace)) + k.name }

// managed is a defined object.
type managed struct {
	def atomic.Pointer[object.Definition]
	// temporary objects end with the process, and are not stored.
	temporary bool

	queue        *queue        // of a local queue
	subscription *subscription // of a subscription, or the implied one of a virtual topic's queue

	opens int // handles on it or through it; guarded by Manager.mu
}

func (o *managed) definition() object.Definition { return *o.def.Load() }

// draft is an object about to be installed.
type draft struct {
	def       object.Definition
	temporary bool
	messages  *store.Queue // of a local queue
	interest  *interest    // of a subscription
}

// encode returns the draft's row: queue id, what the definition cannot say of a
// subscription, and the definition.
func (d *draft) encode() []byte {
	var id store.QueueID
	if d.messages != nil {
		id = d.messages.ID()
	}
	var terms subscriptionTerms
	if d.interest != nil {
		terms = d.interest.subscriptionTerms
	}
	b, _ := d.def.AppendBinary(terms.appendTo(v.AppendUint(nil, id))) // never fails
	return b
}

func parseRow(row []byte) (id store.QueueID, def object.Definition, terms subscriptionTerms, err error) {
	r := v.NewReader(row)
	id, terms = store.QueueID(r.Uint()), readSubscriptionTerms(r)
	r.Fail(def.UnmarshalBinary(r.Rest()))
	return id, def, terms, r.Err()
}

func (m *Manager) decodeDraft(row []byte) (*draft, error) {
	id, def, terms, err := parseRow(row)
	d := &draft{def: def, messages: m.store.Queue(id)}
	switch {
	case err != nil:
	case def.Type == object.LocalQueue && d.messages == nil:
		err = v.ErrMalformed
	case def.Type == object.Subscription:
		d.interest, err = newInterest(def, terms)
	}
	return d, err
}

func (m *Manager) loadObjects() error {
	for key, row := range m.store.Rows(objectTable) {
		d, err := m.decodeDraft(row)
		if err != nil {
			return fmt.Errorf("load the definition of %q: %w", key[1:], err)
		}
		m.install(d)
	}
	return nil
}

// install adds an object or renews its definition. The caller holds mu.
func (m *Manager) install(d *draft) *managed {
	key := keyOf(d.def)
	o := m.objects[key]
	isNew := o == nil
	if isNew {
		o = &managed{temporary: d.temporary}
		m.objects[key] = o
	} else {
		m.unindex(o)
	}
	o.def.Store(&d.def)

	switch d.def.Type {
	case object.QMgr:
		if isNew {
			m.self = o
		}
	case object.LocalQueue:
		if isNew {
			o.queue = &queue{managed: o, name: d.def.Name, messages: d.messages}
			o.subscription = virtualSubscription(o)
			d.messages.SetLabel(d.def.Name)
		}
		m.configure(o.queue, !isNew)
	case object.AliasQueue:
		if target := m.localQueue(d.def.Text(object.Target)); target != nil {
			target.messages.WakeReaders()
		}
	case object.Topic:
		m.topicObjects[topicKey(d.def.Text(object.TopicString))] = o
	case object.Subscription:
		if isNew {
			o.subscription = &subscription{managed: o}
		}
		o.subscription.interest = d.interest
	}
	if o.subscription != nil {
		m.subscriptions.Add(o.subscription.interest.pattern, o.subscription)
	}
	m.maybeReroute(o)
	return o
}

// uninstall removes an object. The caller holds mu.
func (m *Manager) uninstall(o *managed) {
	m.unindex(o)
	delete(m.objects, keyOf(o.definition()))
	delete(m.triggers.armed, o.queue)
	m.maybeReroute(o)
}

func (m *Manager) unindex(o *managed) {
	if def := o.definition(); def.Type == object.Topic {
		if key := topicKey(def.Text(object.TopicString)); m.topicObjects[key] == o {
			delete(m.topicObjects, key)
		}
	}
	if o.subscription != nil {
		m.subscriptions.Remove(o.subscription.interest.pattern, o.subscription)
	}
}

// maybeReroute makes publishers look up their subscribers again, unless the
// object is a temporary queue, of which a busy system makes many.
func (m *Manager) maybeReroute(o *managed) {
	if !o.temporary || o.subscription != nil {
		m.topicVersion.Add(1)
	}
}

// find returns an object that is not being deleted, or nil. The caller holds mu.
func (m *Manager) find(namespace object.Namespace, name string) *managed {
	key := objectKey{namespace, name}
	if m.editing[key] {
		return nil
	}
	return m.objects[key]
}

func (m *Manager) localQueue(name string) *queue {
	if o := m.find(object.Queues, name); o != nil {
		return o.queue
	}
	return nil
}

// Lookup returns an object's committed definition.
func (m *Manager) Lookup(namespace object.Namespace, name string) (object.Definition, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if o := m.objects[objectKey{namespace, name}]; o != nil {
		return o.definition(), true
	}
	return object.Definition{}, false
}

// Definitions returns the committed definitions of a namespace, by name.
func (m *Manager) Definitions(namespace object.Namespace) []object.Definition {
	var defs []object.Definition
	m.mu.RLock()
	for key, o := range m.objects {
		if key.namespace == namespace {
			defs = append(defs, o.definition())
		}
	}
	m.mu.RUnlock()
	return sortedByName(defs)
}

func sortedByName(defs []object.Definition) []object.Definition {
	slices.SortFunc(defs, func(a, b object.Definition) int { return cmp.Compare(a.Name, b.Name) })
	return defs
}

// Event is a committed change to an object.
type Event struct {
	Definition object.Definition
	Action     Action
}

// Action is what happened to an object.
type Action uint8

// The actions.
const (
	Defined Action = iota
	Altered
	Deleted
)

type watcher struct{ notify func(Event) }

// Watch calls notify after each change to an object, until stop is called.
// notify may look things up and open queues, but must not edit, subscribe or wait.
func (m *Manager) Watch(notify func(Event)) (stop func()) {
	w := &watcher{notify}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.watchers[w] = struct{}{}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.watchers, w)
	}
}

// announce is called without mu.
func (m *Manager) announce(events ...Event) {
	m.mu.RLock()
	watchers := slices.Collect(maps.Keys(m.watchers))
	m.mu.RUnlock()
	for _, event := range events {
		for _, w := range watchers {
			w.notify(event)
		}
	}
}
