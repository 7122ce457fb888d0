package qmgr

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
)

// QueueStatus is a local queue's state at one moment.
type QueueStatus struct {
	Name            string
	Counts          store.Depth
	Totals          store.Totals
	Inputs, Outputs int
}

// Depth counts messages as CURDEPTH does: uncommitted puts are in, and those an application has got are out.
func (s QueueStatus) Depth() int { return s.Counts.Committed() + s.Counts.Incoming - s.Counts.Taken }

// Uncommitted counts the puts and gets that await a commit or an acknowledgement.
func (s QueueStatus) Uncommitted() int { return s.Counts.Incoming + s.Counts.Taken }

// status is called with Manager.mu held.
func (q *queue) status() QueueStatus {
	return QueueStatus{
		Name: q.name, Counts: q.messages.Depth(), Totals: q.messages.Totals(),
		Inputs: int(q.inputs.Load()), Outputs: q.outputs,
	}
}

// QueueStatus returns false if there is no local queue of that name.
func (m *Manager) QueueStatus(name string) (QueueStatus, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if q := m.localQueue(name); q != nil {
		return q.status(), true
	}
	return QueueStatus{}, false
}

// LocalQueues returns each local queue with its status, by name.
func (m *Manager) LocalQueues() iter.Seq2[object.Definition, QueueStatus] {
	return func(yield func(object.Definition, QueueStatus) bool) {
		for _, def := range m.Definitions(object.Queues) {
			if status, local := m.QueueStatus(def.Name); local && !yield(def, status) {
				return
			}
		}
	}
}

// DamagedMessages counts the messages on a local queue that have been found unreadable.
func (m *Manager) DamagedMessages(name string) int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if q := m.localQueue(name); q != nil {
		return q.messages.Damaged()
	}
	return 0
}

// OldestPut returns when the longest waiting message on a local queue was put, or
// the zero time. It may read the disk.
func (m *Manager) OldestPut(name string) (time.Time, error) {
	m.mu.RLock()
	q := m.localQueue(name)
	m.mu.RUnlock()
	if q == nil {
		return time.Time{}, errUnknown(object.Queues, name)
	}
	heads, err := q.messages.Heads()
	var oldest time.Time
	for _, head := range heads {
		if !head.PutTime.IsZero() && (oldest.IsZero() || head.PutTime.Before(oldest)) {
			oldest = head.PutTime
		}
	}
	return oldest, storeError(err)
}

// ConnStatus is a connection's state at one moment.
type ConnStatus struct {
	ID       ConnID
	Client   Client
	Identity Identity
	Started  time.Time
	Handles  []HandleStatus
	Units    []UnitStatus
}

// HandleStatus describes an open queue or topic.
type HandleStatus struct {
	// Name is the queue that was opened, and Queue the local one behind it.
	Name, Queue  string
	Topic        string
	Subscription string
	Access       Access
	// Held counts its deliveries that are not settled.
	Held int
}

// UnitStatus describes a unit of work that has something in it.
type UnitStatus struct {
	Started  time.Time // zero for a branch that was prepared before this start
	XID      *XID
	Prepared bool
	Queues   map[string]store.Work
}

// Connections describes every connection, oldest first.
func (m *Manager) Connections() []ConnStatus {
	var statuses []ConnStatus
	for _, c := range m.allConns() {
		statuses = append(statuses, c.status())
	}
	slices.SortFunc(statuses, func(a, b ConnStatus) int {
		return cmp.Or(a.Started.Compare(b.Started), bytes.Compare(a.ID[:], b.ID[:]))
	})
	return statuses
}

func (c *Conn) status() ConnStatus {
	status := ConnStatus{ID: c.id, Client: c.client, Identity: c.identity, Started: c.started}
	c.mu.Lock()
	held := map[*Handle]int{}
	for h := range c.handles {
		held[h] = 0
	}
	for d := c.held.first; d != nil; d = d.next {
		held[d.handle]++
	}
	units := slices.Collect(maps.Keys(c.units))
	c.mu.Unlock()

	c.manager.mu.RLock()
	for h, count := range held {
		s := HandleStatus{Topic: h.topic, Subscription: h.subscription, Access: h.access, Held: count}
		if o := h.first(); o != nil {
			s.Name = o.definition().Name
		}
		if h.queue != nil {
			s.Queue = h.queue.name
		}
		status.Handles = append(status.Handles, s)
	}
	c.manager.mu.RUnlock()
	slices.SortFunc(status.Handles, func(a, b HandleStatus) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Access, b.Access))
	})
	status.Units = c.manager.unitStatuses(units)
	return status
}

func (m *Manager) unitStatuses(units []*Unit) []UnitStatus {
	var statuses []UnitStatus
	for _, u := range units {
		status, work := u.status()
		if len(work) == 0 && !status.Prepared {
			continue
		}
		for messages, counts := range work {
			status.Queues[messages.Label()] = counts
		}
		statuses = append(statuses, status)
	}
	slices.SortFunc(statuses, func(a, b UnitStatus) int { return a.Started.Compare(b.Started) })
	return statuses
}

func (u *Unit) status() (UnitStatus, map[*store.Queue]store.Work) {
	u.mu.Lock()
	defer u.mu.Unlock()
	status := UnitStatus{Started: u.work.started, XID: u.xid, Prepared: u.prepared, Queues: map[string]store.Work{}}
	switch {
	case u.prepared:
		return status, u.conn.manager.store.PreparedWork(u.branchKey())
	case u.work.change != nil:
		return status, u.work.change.Work()
	}
	return status, nil
}

// SubscriptionStatus is a subscription's state at one moment.
type SubscriptionStatus struct {
	Definition object.Definition
	// Topic is the whole topic string, with any wildcards.
	Topic string
	// Subscribers are the connections that have it open.
	Subscribers []ConnID
	// Queue is the status of its queue, if that is local.
	Queue QueueStatus
}

// Subscriptions describes every subscription, by name.
func (m *Manager) Subscriptions() []SubscriptionStatus {
	subscribers := map[*subscription][]ConnID{}
	for _, c := range m.allConns() {
		c.mu.Lock()
		for s := range c.subscriptions {
			subscribers[s.subscription] = append(subscribers[s.subscription], c.id)
		}
		c.mu.Unlock()
	}

	var statuses []SubscriptionStatus
	m.mu.RLock()
	defer m.mu.RUnlock()
	for key, o := range m.objects {
		if key.namespace != object.Subscriptions {
			continue
		}
		status := SubscriptionStatus{Definition: o.definition(), Topic: o.subscription.interest.topic, Subscribers: subscribers[o.subscription]}
		if q := m.localQueue(o.subscription.interest.queue); q != nil {
			status.Queue = q.status()
		}
		statuses = append(statuses, status)
	}
	slices.SortFunc(statuses, func(a, b SubscriptionStatus) int { return cmp.Compare(a.Definition.Name, b.Definition.Name) })
	return statuses
}

// SubscriptionsTo returns the names of the subscriptions whose patterns match a topic string, sorted.
func (m *Manager) SubscriptionsTo(topicString string) []string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var names []string
	for _, s := range m.subscriptions.AppendMatches(nil, topicString) {
		names = append(names, s.definition().Name)
	}
	slices.Sort(names)
	return names
}
