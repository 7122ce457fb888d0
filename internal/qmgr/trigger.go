package qmgr

import (
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// triggerQueue carries due triggers out from under the queue locks.
type triggerQueue struct {
	mu      sync.Mutex
	due     map[*queue]int
	wake    chan struct{}
	closing chan struct{}
	done    sync.WaitGroup

	// armed holds the queues that have triggering on. Manager.mu guards it.
	armed map[*queue]trigger
}

func (t *triggerQueue) init() {
	t.due, t.armed = map[*queue]int{}, map[*queue]trigger{}
	t.wake, t.closing = make(chan struct{}, 1), make(chan struct{})
}

func (t *triggerQueue) add(q *queue) {
	t.mu.Lock()
	t.due[q]++
	t.mu.Unlock()
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *triggerQueue) stop() {
	close(t.closing)
	t.done.Wait()
}

// trigger is a queue's trigger settings.
type trigger struct {
	kind, depth, priority int
	initiationQueue       string
}

// count returns how many messages count towards the trigger.
func (t trigger) count(depth store.Depth) (n int) {
	for _, inLane := range depth.ByLane[t.priority:] {
		n += inLane
	}
	return n
}

// armTrigger follows the queue's definition. The caller holds mu.
func (m *Manager) armTrigger(q *queue) {
	def := q.definition()
	t := trigger{def.Int(object.TriggerType), 1, def.Int(object.TriggerPriority), def.Text(object.InitiationQueue)}
	if def.Int(object.TriggerControl) == object.No || t.kind == object.TriggerNone || t.initiationQueue == "" {
		delete(m.triggers.armed, q)
		q.messages.OnArrival(nil)
		return
	}
	if t.kind == object.TriggerOnDepth {
		t.depth = def.Int(object.TriggerDepth)
	}
	m.triggers.armed[q] = t
	q.messages.OnArrival(func(lane int, depth store.Depth) {
		if lane >= t.priority && m.firesOnArrival(q, t, t.count(depth)) {
			m.triggers.add(q)
		}
	})
}

func (m *Manager) firesOnArrival(q *queue, t trigger, count int) bool {
	switch {
	case t.kind == object.TriggerEvery:
		return true
	case q.inputs.Load() > 0:
		return false
	case t.kind == object.TriggerFirst && count > 1:
		// The program that the last trigger started may have ended without opening the queue.
		return time.Now().UnixMilli()-q.lastTrigger.Load() >= int64(m.Definition().Int(object.TriggerInterval))
	}
	return count == t.depth
}

// maybeTrigger fires for messages that already wait, and that no arrival will announce. The caller holds mu.
func (m *Manager) maybeTrigger(q *queue) {
	if t, armed := m.triggers.armed[q]; armed && q.inputs.Load() == 0 && t.count(q.messages.Depth()) >= t.depth {
		m.triggers.add(q)
	}
}

// triggerWaitingOn is called when a trigger monitor opens a queue. The caller holds mu.
func (m *Manager) triggerWaitingOn(initiation *queue) {
	for q, t := range m.triggers.armed {
		if t.initiationQueue == initiation.name {
			m.maybeTrigger(q)
		}
	}
}

func (m *Manager) runTriggers() {
	t := &m.triggers
	for {
		select {
		case <-t.wake:
		case <-t.closing:
			return
		}
		t.mu.Lock()
		due := t.due
		t.due = map[*queue]int{}
		t.mu.Unlock()
		for q, times := range due {
			if err := m.fire(q, times); err != nil {
				m.logger.Warn("a trigger message could not be put", "queue", q.name, "error", err)
			}
		}
	}
}

// fire writes trigger messages, if a monitor is there to read them.
func (m *Manager) fire(q *queue, times int) error {
	m.mu.RLock()
	t, armed := m.triggers.armed[q]
	initiation := m.localQueue(t.initiationQueue)
	m.mu.RUnlock()
	def := q.definition()
	if !armed || initiation == nil || initiation.inputs.Load() == 0 || q.config.Load().getInhibited {
		return nil
	}
	process, ok := m.Lookup(object.Processes, def.Text(object.TriggerProcess))
	if !ok && def.Int(object.Usage) != object.UsageTransmission {
		return fmt.Errorf("its PROCESS(%s) is not defined", def.Text(object.TriggerProcess))
	}
	if t.kind != object.TriggerEvery {
		times = 1
	}
	if t.kind == object.TriggerOnDepth {
		// The triggered program turns triggering on again when it is done.
		err := m.edit(func(e *Edit) error {
			if current, ok := e.Lookup(object.Queues, q.name); ok && current.Type == object.LocalQueue {
				return e.Put(current.WithInt(object.TriggerControl, object.No))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	q.lastTrigger.Store(time.Now().UnixMilli())

	u := m.system.Begin()
	defer u.CommitLater()
	u.mu.Lock()
	defer u.mu.Unlock()
	err := u.begin()
	for ; times > 0 && err == nil; times-- {
		tm := m.newTriggerMessage(def, process, initiation.config.Load().priority)
		if err = u.enqueueNamed(initiation.name, "", tm); err != nil {
			err = u.deadLetter(tm, object.ReasonOf(err), initiation.name, "")
		}
	}
	return err
}

// newTriggerMessage returns an MQTM. process is zero for a transmission queue without one.
func (m *Manager) newTriggerMessage(queue, process object.Definition, priority message.Priority) *message.Message {
	text := func(b []byte, s string, width int) []byte {
		s = s[:min(len(s), width)]
		return fmt.Appendf(append(b, s...), "%*s", width-len(s), "")
	}
	const version = 1
	b := binary.BigEndian.AppendUint32([]byte("TM  "), version)
	b = text(b, queue.Name, object.MaxNameLength)
	b = text(b, process.Name, object.MaxNameLength)
	b = text(b, queue.Text(object.TriggerData), object.TriggerData.Length)
	b = binary.BigEndian.AppendUint32(b, uint32(process.Int(object.ApplicationType)))
	for _, attr := range []*object.Attr{object.ApplicationID, object.EnvironmentData, object.UserData} {
		b = text(b, process.Text(attr), attr.Length)
	}

	tm := m.newOwnMessage()
	tm.Format, tm.Priority, tm.Persistence, tm.Body = message.FormatTrigger, priority, message.NotPersistent, b
	return tm
}
