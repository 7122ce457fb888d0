package qmgr

import (
	"cmp"
	"maps"
	"sync"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// deadLetterScreen hides the dead letters that a user could not have read where
// they were meant to go. It runs under the queue's lock, so it has its own copy
// of the topic objects and of where aliases lead.
type deadLetterScreen struct {
	selector store.Selector // the consumer's own, if any
	rights   rightsOf
	topics   map[string]*managed
	targets  map[string]string // by alias

	mu       sync.Mutex
	verdicts map[message.Destination]bool
}

// screened returns what a consumer on the handle may get of what selector picks.
// A record that names the dead-letter queue itself gives all of it.
func (h *Handle) screened(selector store.Selector) store.Selector {
	m, name := h.conn.manager, h.queue.name
	deadLetters, _ := m.Lookup(object.Queues, m.Definition().Text(object.DeadLetterQueue))
	if name != ActiveMQDeadLetters && name != deadLetters.Name && name != deadLetters.Text(object.Target) {
		return selector
	}
	rights := h.conn.rights()
	if rights.policy.Authority(rights.user, auth.Queue, name).ByName&(auth.Get|auth.Browse) != 0 {
		return selector
	}
	s := &deadLetterScreen{selector: selector, rights: rights, targets: map[string]string{}, verdicts: map[message.Destination]bool{}}
	m.mu.RLock()
	defer m.mu.RUnlock()
	s.topics = maps.Clone(m.topicObjects)
	for _, o := range m.objects {
		if def := o.definition(); def.Type == object.AliasQueue {
			s.targets[def.Name] = def.Text(object.Target)
		}
	}
	return s
}

func (s *deadLetterScreen) Matches(m *message.Message, backouts int) bool {
	return (s.selector == nil || s.selector.Matches(m, backouts)) && s.mayRead(meantFor(m))
}

func (*deadLetterScreen) MessageID() (message.ID, bool) { return message.ID{}, false }
func (*deadLetterScreen) CorrelID() (message.ID, bool)  { return message.ID{}, false }

// meantFor returns where a dead letter should have gone, if it says.
func meantFor(m *message.Message) message.Destination {
	if m.Topic != "" {
		return message.Destination{Kind: message.Topic, Name: m.Topic}
	}
	if header, _, err := message.UnwrapDeadLetter(m); err == nil {
		return message.Destination{Kind: message.Queue, Name: header.Queue}
	}
	d := m.JMS.OriginalDestination
	return message.Destination{Kind: d.Kind, Name: d.Name}
}

func (s *deadLetterScreen) mayRead(d message.Destination) bool {
	const keptVerdicts = 1000
	s.mu.Lock()
	defer s.mu.Unlock()
	allowed, known := s.verdicts[d]
	if known {
		return allowed
	}
	switch policy, user := s.rights.policy, s.rights.user; d.Kind {
	case message.NoDestination:
		allowed = true
	case message.Topic, message.TemporaryTopic:
		allowed = s.rights.needTopic(auth.Subscribe, s.topics, d.Name) == nil
	default:
		allowed = policy.Authority(user, auth.Queue, cmp.Or(s.targets[d.Name], d.Name)).Rights&(auth.Get|auth.Browse) != 0
	}
	if len(s.verdicts) < keptVerdicts {
		s.verdicts[d] = allowed
	}
	return allowed
}
