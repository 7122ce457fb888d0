package qmgr

import (
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/msgcodec"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// MaxRetainedBytes limits all retained publications together, since they are kept in memory.
const MaxRetainedBytes = 32 << 20

// retain keeps m as its topic's retained publication. The caller holds mu.
func (u *Unit) retain(m *message.Message) error {
	st := u.conn.manager.store
	row := msgcodec.Append(nil, m)
	others := st.TableSize(retainedTable) - len(st.Row(retainedTable, m.Topic)) + u.work.retainedBytes
	if others+len(row) > MaxRetainedBytes {
		return object.Errorf(object.PublicationFailure, "retained publications may take %d bytes in all; CLEAR TOPICSTR removes one", MaxRetainedBytes)
	}
	u.work.change.SetRow(retainedTable, m.Topic, row)
	u.work.retainedBytes += len(row)
	return nil
}

// RetainedTopics returns the topic strings that have a retained publication, sorted.
func (m *Manager) RetainedTopics() []string {
	var topics []string
	for topic := range m.store.Rows(retainedTable) {
		topics = append(topics, topic)
	}
	slices.Sort(topics)
	return topics
}

// ClearRetained forgets a topic's retained publication.
func (e *Edit) ClearRetained(topicString string) error {
	if e.manager.store.Row(retainedTable, topicString) == nil {
		return object.Errorf(object.NoRetainedMessage, "topic %s has no retained publication", topicString)
	}
	e.SetRow(retainedTable, topicString, nil)
	return nil
}

func (m *Manager) forgetTransientRetained(e *Edit) {
	for topic, row := range m.store.Rows(retainedTable) {
		if retained, err := msgcodec.Decode(row); err == nil && retained.Persistence != message.Persistent {
			e.SetRow(retainedTable, topic, nil)
		}
	}
}

// sendRetained gives a subscription the retained publications that it matches, and counts them.
func (m *Manager) sendRetained(name string) (int, error) {
	if m.store.TableSize(retainedTable) == 0 {
		return 0, nil
	}
	m.mu.RLock()
	o := m.find(object.Subscriptions, name)
	if o == nil {
		m.mu.RUnlock()
		return 0, object.NoSubscription
	}
	s := m.subscriberOf(o.subscription.interest)
	m.mu.RUnlock()

	u := m.system.Begin()
	count, err := u.deliverRetained(&s)
	if err != nil {
		_ = u.Rollback() // only a branch can fail to
		return 0, err
	}
	return count, u.Commit()
}

func (u *Unit) deliverRetained(s *subscriber) (count int, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if err := u.begin(); err != nil {
		return 0, err
	}
	manager := u.conn.manager
	topics := []string{s.pattern.String()}
	if s.pattern.IsWild() {
		topics = slices.DeleteFunc(manager.RetainedTopics(), func(topic string) bool { return !s.pattern.Matches(topic) })
	}
	for _, topic := range topics {
		row := manager.store.Row(retainedTable, topic)
		if row == nil || manager.refusePublication(s.interest, topic) != nil {
			continue
		}
		m, err := msgcodec.Decode(row)
		if err != nil {
			return 0, storeError(err)
		}
		if !s.wants(m, "") || !m.Expires.IsZero() && m.Expires.Before(time.Now()) {
			continue
		}
		m.Retained = true
		body := newBody(m, m.Size())
		if err := u.deliver(s, m, &body, m.Size()); err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}
