package qmgr

import (
	"cmp"
	"maps"
	"strings"
	"sync"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// deadLetterScreen hides the dead letters that a user could not have read where
// they were meant to go.
type deadLetterScreen struct {
	selector store.Selector // the consumer's own, if any
	handle   *Handle

	mu sync.Mutex
	// The verdicts come from these.
	rights   rightsOf
	names    *names
	verdicts map[message.Destination]bool
}

// names is a copy of what a screen needs of the objects, since it runs under a queue's lock.
type names struct {
	topics  map[string]*managed
	targets map[string]string // by alias
}

// copyNames is called with mu held.
func (m *Manager) copyNames() *names {
	n := &names{topics: maps.Clone(m.topicObjects), targets: map[string]string{}}
	for _, o := range m.objects {
		if def := o.definition(); def.Type == object.AliasQueue {
			n.targets[def.Name] = def.Text(object.Target)
		}
	}
	return n
}

// needsScreen reports whether the handle is on a dead-letter queue that no
// record of its user names. One that does gives all of it. The caller holds Manager.mu.
func (h *Handle) needsScreen() bool {
	m, name := h.conn.manager, h.queue.name
	var deadLetters object.Definition
	if o := m.objects[objectKey{object.Queues, m.Definition().Text(object.DeadLetterQueue)}]; o != nil {
		deadLetters = o.definition()
	}
	if name != ActiveMQDeadLetters && name != deadLetters.Name && name != deadLetters.Text(object.Target) {
		return false
	}
	rights := h.conn.rights()
	return rights.policy.Authority(rights.user, auth.Queue, name).ByName&(auth.Get|auth.Browse) == 0
}

// screened returns what a consumer on the handle may get of what selector picks.
func (h *Handle) screened(selector store.Selector) store.Selector {
	m := h.conn.manager
	m.mu.RLock()
	defer m.mu.RUnlock()
	if !h.needsScreen() {
		h.unscreened.Store(true)
		return selector
	}
	h.screenNames.Store(m.copyNames())
	return &deadLetterScreen{selector: selector, handle: h, verdicts: map[message.Destination]bool{}}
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
	if rights, names := s.handle.conn.rights(), s.handle.screenNames.Load(); rights != s.rights || names != s.names {
		s.rights, s.names = rights, names
		clear(s.verdicts)
	}
	allowed, known := s.verdicts[d]
	if known {
		return allowed
	}
	switch policy, user := s.rights.policy, s.rights.user; {
	case d.Kind == message.NoDestination:
		allowed = true
	case d.IsTopic():
		allowed = !isTemporaryTopic(d.Name) && s.rights.needTopic(auth.Subscribe, s.names.topics, d.Name) == nil
	case strings.HasPrefix(d.Name, "AMQ."): // a temporary queue was its maker's alone, and who that was is not kept
	default:
		allowed = policy.Authority(user, auth.Queue, cmp.Or(s.names.targets[d.Name], d.Name)).Rights&(auth.Get|auth.Browse) != 0
	}
	if len(s.verdicts) < keptVerdicts {
		s.verdicts[d] = allowed
	}
	return allowed
}
