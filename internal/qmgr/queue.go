package qmgr

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// queue is a local queue.
type queue struct {
	*managed
	name     string
	messages *store.Queue
	config   atomic.Pointer[queueConfig]

	// intercept takes committed puts in place of the queue.
	intercept atomic.Pointer[func(Identity, *message.Message)]
	// inputs changes under Manager.mu, but triggering reads it without.
	inputs      atomic.Int32
	lastTrigger atomic.Int64 // Unix milliseconds

	stalled atomic.Bool // its subscribers are being dropped

	// Manager.mu guards the rest.
	outputs   int
	exclusive bool
	// owner made this temporary queue, and with private is its only reader.
	owner   *Conn
	private bool
}

// queueConfig is what each put and get needs of the definition.
type queueConfig struct {
	defaults
	maxDepth, maxLength        int
	fifo                       bool
	putInhibited, getInhibited bool
}

// defaults are what a message gets when its sender leaves the choice open.
type defaults struct {
	priority    message.Priority
	persistence message.Persistence
}

func defaultsOf(def object.Definition) defaults {
	d := defaults{message.Priority(def.Int(object.DefaultPriority)), message.NotPersistent}
	if def.Int(object.DefaultPersistence) == object.Yes {
		d.persistence = message.Persistent
	}
	return d
}

// configure follows a change of the queue's definition. The caller holds mu.
func (m *Manager) configure(q *queue, altered bool) {
	def := q.definition()
	q.config.Store(&queueConfig{
		defaults:     defaultsOf(def),
		maxDepth:     def.Int(object.MaxDepth),
		maxLength:    def.Int(object.MaxMessageLength),
		fifo:         def.Int(object.DeliverySequence) == object.DeliverFIFO,
		putInhibited: def.Int(object.InhibitPut) == object.Inhibited,
		getInhibited: def.Int(object.InhibitGet) == object.Inhibited,
	})
	m.armTrigger(q)
	if altered {
		q.messages.WakeReaders()
		m.maybeTrigger(q)
	}
}

// Intercept hands each message put on a local queue to handle, with the identity
// of its putter, once the put commits. The queue itself stays empty. handle must not block.
func (m *Manager) Intercept(name string, handle func(Identity, *message.Message)) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	q := m.localQueue(name)
	if q == nil {
		return errUnknown(object.Queues, name)
	}
	q.intercept.Store(&handle)
	return nil
}

// unlimitedQueue returns the definition of a queue that nobody defined: the
// system default, with room for anything.
func (m *Manager) unlimitedQueue(name string) object.Definition {
	def, ok := m.Lookup(object.Queues, object.LocalQueue.Template())
	if !ok || def.Type != object.LocalQueue {
		def = object.New(object.LocalQueue, name)
	}
	return def.Named(name).WithInt(object.MaxDepth, object.LargestDepth).
		WithInt(object.MaxMessageLength, object.LargestMessage).Created(time.Now())
}

// ensureQueue defines a queue without limits, unless the name is taken. It is
// dynamic, so that the clients who cause it can also delete it.
func (m *Manager) ensureQueue(name string) error {
	m.mu.RLock()
	taken := m.find(object.Queues, name) != nil // of one that is being deleted, the edit awaits the outcome
	m.mu.RUnlock()
	if taken {
		return nil
	}
	return m.edit(func(e *Edit) error {
		if _, ok := e.Lookup(object.Queues, name); ok {
			return nil
		}
		return e.Put(m.unlimitedQueue(name).WithInt(object.DefinitionType, object.PermanentDynamic))
	})
}

// installTemporaryQueue needs no sync, and so no Edit. The caller holds mu.
func (m *Manager) installTemporaryQueue(def object.Definition, owner *Conn) (*queue, error) {
	if err := m.checkFree(def); err != nil {
		return nil, err
	}
	def = def.WithInt(object.DefinitionType, object.TemporaryDynamic)
	q := m.install(&draft{def: def, temporary: true, messages: m.store.NewTemporaryQueue()}).queue
	q.owner = owner
	return q, nil
}

func (m *Manager) checkFree(def object.Definition) error {
	key := keyOf(def)
	if _, edited := m.editing[key]; edited || m.objects[key] != nil {
		return object.Errorf(object.ObjectAlreadyExists, "%s %s already exists", def.Type.Noun(), def.Name)
	}
	return def.Type.CheckName(def.Name)
}

// dropTemporary ends temporary objects, whoever has them open.
func (m *Manager) dropTemporary(objects ...*managed) {
	var events []Event
	m.mu.Lock()
	for _, o := range objects {
		if def := o.definition(); m.objects[keyOf(def)] == o {
			m.uninstall(o)
			events = append(events, Event{def, Deleted})
		}
	}
	m.mu.Unlock()
	for _, o := range objects {
		if o.queue != nil {
			o.queue.messages.Drop()
		}
	}
	m.announce(events...)
}

// dynamicName fills in a name that ends with an asterisk.
func (m *Manager) dynamicName(pattern string) (string, error) {
	const longestStem = 32
	if pattern == "" {
		pattern = "AMQ.*"
	}
	stem, generated := strings.CutSuffix(pattern, "*")
	if strings.Contains(stem, "*") || generated && len(stem) > longestStem+1 {
		return "", object.Errorf(object.DynamicQueueNameError,
			"the dynamic queue name %s may have one asterisk, at its end and within the first %d characters", pattern, longestStem+1)
	}
	if generated {
		return stem[:min(len(stem), longestStem)] + m.uniqueSuffix(), nil
	}
	return stem, nil
}
