package qmgr

import (
	"errors"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// joinTopic puts a topic object's string before a program's. The caller holds mu.
func (m *Manager) joinTopic(topicObject, topicString string) (string, error) {
	var prefix string
	if topicObject != "" {
		o := m.find(object.Topics, topicObject)
		if o == nil {
			return "", errUnknown(object.Topics, topicObject)
		}
		prefix = o.definition().Text(object.TopicString)
	}
	return joinTopicStrings(prefix, topicString)
}

func joinTopicStrings(prefix, rest string) (string, error) {
	full := prefix + rest
	if prefix != "" && rest != "" {
		full = prefix + "/" + rest
	}
	if full == "" || len(full) > object.MaxStringLength {
		return "", object.Errorf(object.TopicStringError, "a topic string has from 1 to %d bytes", object.MaxStringLength)
	}
	return full, nil
}

// topicKey lets a topic object on "dev/" govern what one on "dev" would.
func topicKey(topicString string) string { return strings.TrimSuffix(topicString, "/") }

// topicAncestors returns the topic objects at and above a topic string, nearest
// first. The caller holds mu.
func (m *Manager) topicAncestors(topicString string) []object.Definition {
	var defs []object.Definition
	for key := topicKey(topicString); key != ""; key = key[:max(strings.LastIndexByte(key, '/'), 0)] {
		if o := m.topicObjects[key]; o != nil {
			defs = append(defs, o.definition())
		}
	}
	if base := m.objects[objectKey{object.Topics, object.BaseTopic}]; base != nil {
		defs = append(defs, base.definition())
	}
	return defs
}

// inherited lists what a topic takes from above, with the value that says so.
var inherited = map[*object.Attr]object.Value{
	object.DefaultPersistence:    {Int: object.AsParent},
	object.DefaultPriority:       {Int: object.AsParent},
	object.DefaultPutResponse:    {},
	object.Publish:               {},
	object.Subscribe:             {},
	object.DurableSubscriptions:  {},
	object.DurableModel:          {},
	object.NonDurableModel:       {},
	object.PersistentDelivery:    {},
	object.NonPersistentDelivery: {},
	object.UseDeadLetterQueue:    {},
}

// topicSettings is TopicSettings for a caller that holds mu.
func (m *Manager) topicSettings(topicString string) object.Definition {
	settings := object.New(object.Topic, object.BaseTopic)
	for i, def := range m.topicAncestors(topicString) {
		if i == 0 {
			settings = def
		}
		for attr, fromAbove := range inherited {
			if settings.Get(attr).Equal(fromAbove) {
				settings = settings.With(attr, def.Get(attr))
			}
		}
	}
	if settings.Int(object.DefaultPriority) == object.AsParent {
		settings = settings.WithInt(object.DefaultPriority, 0)
	}
	if settings.Int(object.DefaultPersistence) == object.AsParent {
		settings = settings.WithInt(object.DefaultPersistence, object.Yes)
	}
	return settings.WithText(object.TopicString, topicString)
}

// TopicSettings returns the nearest topic object at or above a topic string,
// with that string and with everything it inherits filled in.
func (m *Manager) TopicSettings(topicString string) object.Definition {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.topicSettings(topicString)
}

// audience is where a topic's publications go, as of one topicVersion.
type audience struct {
	version     uint64
	settings    object.Definition
	subscribers []subscriber
}

// subscriber is a subscription with its queue looked up.
type subscriber struct {
	*interest
	route    route
	routeErr error
}

func (h *Handle) currentAudience() *audience {
	m := h.conn.manager
	if a := h.audience.Load(); a != nil && a.version == m.topicVersion.Load() {
		return a
	}
	var refused []*interest
	defer func() { m.explainWithheld(refused, h.topic) }()
	m.mu.RLock()
	defer m.mu.RUnlock()
	a := &audience{version: m.topicVersion.Load(), settings: m.topicSettings(h.topic)}
	for _, s := range m.subscriptions.AppendMatches(nil, h.topic) {
		if m.checkSubscriber(s.interest, h.topic) != nil {
			refused = append(refused, s.interest)
		} else if !s.interest.onRequest {
			a.subscribers = append(a.subscribers, m.subscriberOf(s.interest))
		}
	}
	h.audience.Store(a)
	return a
}

// subscriberOf is called with mu held.
func (m *Manager) subscriberOf(in *interest) subscriber {
	s := subscriber{interest: in}
	if o := m.objects[objectKey{object.Queues, in.queue}]; o != nil && o.queue != nil {
		s.route.queue = o.queue
		return s
	}
	if s.route, s.routeErr = m.resolve(in.queue, ""); s.routeErr == nil && s.route.queue == nil {
		s.routeErr = object.Errorf(object.QueueTypeError, "%s cannot take a subscription's publications", in.queue)
	}
	return s
}

// publish puts m on the queue of each subscriber that wants it. The caller holds mu.
func (u *Unit) publish(h *Handle, m *message.Message, size int, retain bool) error {
	a := h.currentAudience()
	if a.settings.Int(object.Publish) == object.TopicInhibited {
		return object.Errorf(object.PutInhibited, "topic %s has PUB(DISABLED)", h.topic)
	}
	if err := h.checkPut(); err != nil {
		return err
	}
	m.Topic = h.topic
	body := newBody(m, size)
	for i := range a.subscribers {
		s := &a.subscribers[i]
		if !s.wants(m, h.conn.client.ClientID) {
			continue
		}
		if err := u.deliver(s, m, &body, size); err != nil {
			if err = u.afterFailedDelivery(a.settings, s, m, err); err != nil {
				return err
			}
		}
	}
	if retain {
		return u.retain(m)
	}
	return nil
}

func (u *Unit) deliver(s *subscriber, m *message.Message, body *store.Body, size int) error {
	if s.routeErr != nil {
		return s.routeErr
	}
	own := s.tailor(m)
	if own != m {
		size = own.Size()
		ownBody := newBody(own, size)
		body = &ownBody
	}
	return u.enqueue(&s.route, own, body, size)
}

// afterFailedDelivery decides whether one subscriber's failure fails the publication.
func (u *Unit) afterFailedDelivery(settings object.Definition, s *subscriber, m *message.Message, cause error) error {
	switch {
	case errors.Is(cause, object.QueueDeleted):
		return nil // it has just unsubscribed
	case errors.Is(cause, object.QueueSpaceNotAvailable), s.virtual && IsFull(cause):
		return cause
	case settings.Int(object.UseDeadLetterQueue) != object.DeadLettersNo && m.Report&message.ReportDiscard == 0 &&
		u.deadLetter(m, object.ReasonOf(cause), s.queue, "") == nil:
		return nil
	}
	policy := settings.Int(object.NonPersistentDelivery)
	if m.Persistence == message.Persistent {
		policy = settings.Int(object.PersistentDelivery)
	}
	if policy == object.DeliverToAvailable || policy != object.DeliverToAll && !s.durable {
		return nil
	}
	return object.Errorf(object.PublicationFailure, "a subscriber of topic %s cannot take the publication: %s", m.Topic, object.DetailOf(cause))
}
