package qmgr

import (
	"cmp"
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/topic"
	"github.com/waybillmq/waybill/message"
)

// SubscribeRequest makes a subscription, or joins one by name.
type SubscribeRequest struct {
	// Name is needed for a durable or shared subscription.
	Name string
	// TopicObject, if given, puts its string before TopicString.
	TopicObject, TopicString string
	Scheme                   topic.Scheme
	Selector                 string
	// NoLocal leaves out what is published under this connection's ClientID.
	NoLocal bool
	Durable bool
	// Shared lets several subscribers join. A non-durable one ends with the last.
	Shared bool
	// OwnTemporary vouches that the topic is a temporary one that this connection made.
	OwnTemporary bool

	Mode SubscribeMode
	// Queue gets the publications. If nil, the queue manager supplies a queue.
	Queue *Handle
	// CorrelID, if set, replaces the correlation id of each publication.
	CorrelID message.ID
	UserData string
	// NewOnly leaves out retained publications. OnRequest gives only those, and only when asked.
	NewOnly, OnRequest bool
}

// SubscribeMode says what to do if the name is in use, or is not.
type SubscribeMode uint8

const (
	// CreateOrReplace joins a subscription with the same topic, selector and
	// NoLocal, and replaces one that differs, as JMS asks.
	CreateOrReplace SubscribeMode = iota
	// CreateOrResume joins the subscription as it is.
	CreateOrResume
	// CreateOnly fails if the name is in use.
	CreateOnly
	// ResumeOnly fails if it is not.
	ResumeOnly
)

// Subscription is one subscriber's hold on a subscription.
type Subscription struct {
	conn         *Conn
	subscription *subscription
	topic        string
	queue        *Handle
	resumed      bool
}

// Subscribe makes or joins a subscription. A durable one waits for a sync.
func (c *Conn) Subscribe(request SubscribeRequest) (*Subscription, error) {
	m := c.manager
	if request.Name == "" {
		if request.Durable || request.Mode == ResumeOnly {
			return nil, object.Errorf(object.SubscriptionNameError, "a durable subscription needs a name")
		}
		request.Name = "SYSTEM.SUBSCRIPTION." + m.uniqueSuffix()
	}
	s, err := c.subscribe(request)
	if err != nil {
		return nil, c.explain(err)
	}
	if !s.resumed && !request.NewOnly && !request.OnRequest {
		if _, err := m.sendRetained(request.Name); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (c *Conn) subscribe(request SubscribeRequest) (*Subscription, error) {
	m := c.manager
	m.subscribeMu.Lock()
	defer m.subscribeMu.Unlock()

	m.mu.RLock()
	existing := m.find(object.Subscriptions, request.Name)
	def, terms, err := c.describe(request)
	same := existing != nil && existing.subscription.interest.subscriptionTerms == terms &&
		existing.definition().Text(object.Selector) == request.Selector && existing.temporary != request.Durable
	refusal := c.checkOwner(existing)
	m.mu.RUnlock()

	switch {
	case refusal != nil:
		return nil, refusal
	case existing != nil && request.Mode == CreateOnly:
		return nil, object.Errorf(object.SubscriptionExists, "subscription %s already exists", request.Name)
	case existing != nil && (request.Mode != CreateOrReplace || same):
		return c.join(request, true)
	case request.Mode == ResumeOnly:
		return nil, object.Errorf(object.NoSubscription, "there is no subscription %s", request.Name)
	case err != nil:
	case request.Durable:
		err = m.edit(func(e *Edit) error { return e.replaceSubscription(def, terms) })
	case existing != nil:
		err = object.Errorf(object.SubscriptionInUse, "subscription %s exists with another topic or selector", request.Name)
	default:
		err = m.installNonDurable(def, terms)
	}
	if err != nil {
		return nil, err
	}
	return c.join(request, false)
}

// describe checks a request and returns the subscription that it asks for. The caller holds mu.
func (c *Conn) describe(request SubscribeRequest) (def object.Definition, terms subscriptionTerms, err error) {
	m := c.manager
	terms = subscriptionTerms{dotted: request.Scheme == topic.Dotted, onRequest: request.OnRequest}
	if terms.topic, err = m.joinTopic(request.TopicObject, request.TopicString); err != nil {
		return def, terms, err
	}
	if err := cmp.Or(c.checkTopic(terms.topic, auth.Subscribe), c.checkPrivacy(terms.topic, request.OwnTemporary)); err != nil {
		return def, terms, err
	}
	if request.NoLocal {
		terms.notFrom = c.client.ClientID
	}
	switch settings := m.topicSettings(terms.topic); {
	case settings.Int(object.Subscribe) == object.TopicInhibited:
		return def, terms, object.Errorf(object.SubscribeInhibited, "topic %s has SUB(DISABLED)", terms.topic)
	case request.Durable && request.OwnTemporary:
		return def, terms, object.Errorf(object.DurabilityNotAllowed, "topic %s is temporary, and a subscription cannot outlast it", terms.topic)
	case request.Durable && settings.Int(object.DurableSubscriptions) == object.DurableNo:
		return def, terms, object.Errorf(object.DurabilityNotAllowed, "topic %s has DURSUB(NO)", terms.topic)
	}

	def = object.New(object.Subscription, request.Name).Created(time.Now()).
		WithText(object.TopicString, terms.topic).WithText(object.Selector, request.Selector).
		WithText(object.SubUser, c.identity.User).WithText(object.SubUserData, request.UserData).
		WithInt(object.SubType, object.SubByProgram).WithInt(object.DestinationClass, object.DestinationManaged)
	if request.Scheme == topic.Characters {
		def = def.WithInt(object.WildcardSchema, object.WildcardChar)
	}
	if !request.CorrelID.IsZero() {
		def = def.WithText(object.DestinationCorrelID, string(request.CorrelID[:]))
	}
	if h := request.Queue; h != nil {
		if h.queue == nil || request.Durable && h.queue.temporary || len(h.via) == 0 && h.remoteQMgr != "" {
			return def, terms, object.Errorf(object.ObjectHandleError, "a subscription needs a queue that is defined here and lasts as long")
		}
		if err := c.checkDestination(h); err != nil {
			return def, terms, err
		}
		def = def.WithInt(object.DestinationClass, object.DestinationProvided).WithText(object.Destination, h.Definition().Name)
	}
	return def, terms, nil
}

func (e *Edit) replaceSubscription(def object.Definition, terms subscriptionTerms) error {
	e.manager.mu.Lock()
	defer e.manager.mu.Unlock()
	if key := keyOf(def); e.current(key) != nil {
		if err := e.delete(key, true); err != nil {
			return err
		}
	}
	return e.put(def, &terms)
}

func (m *Manager) installNonDurable(def object.Definition, terms subscriptionTerms) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.checkFree(def); err != nil {
		return err
	}
	id := m.NewID()
	def = def.WithText(object.SubID, string(id[:])).WithInt(object.Durable, object.DurableNo)

	var queue object.Definition
	var err error
	if def.Int(object.DestinationClass) == object.DestinationManaged {
		if queue, err = m.managedQueue(terms.topic, false); err != nil {
			return err
		}
		def = def.WithText(object.Destination, queue.Name)
	}
	in, err := newInterest(def, terms)
	if err == nil && queue.Name != "" {
		_, err = m.installTemporaryQueue(queue, nil)
	}
	if err == nil {
		m.install(&draft{def: def, temporary: true, interest: in})
	}
	return err
}

// join attaches the connection to a subscription. The caller holds subscribeMu.
func (c *Conn) join(request SubscribeRequest, resumed bool) (*Subscription, error) {
	s, err := c.attachSubscription(request, resumed)
	if err != nil && s != nil {
		s.leave()
		return nil, err
	}
	return s, err
}

// attachSubscription returns a subscription with its error if that has to be left again.
func (c *Conn) attachSubscription(request SubscribeRequest, resumed bool) (*Subscription, error) {
	m := c.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	o := m.find(object.Subscriptions, request.Name)
	if o == nil {
		return nil, object.Errorf(object.NoSubscription, "there is no subscription %s", request.Name)
	}
	if err := m.checkSubscriber(o.subscription.interest, o.subscription.interest.topic); err != nil && !c.identity.Administrator {
		return nil, err
	}
	if o.opens > 0 && (o.subscription.exclusive || !request.Shared) {
		return nil, object.Errorf(object.SubscriptionInUse, "subscription %s has an active subscriber", request.Name)
	}
	o.opens++
	o.subscription.exclusive = !request.Shared
	s := &Subscription{conn: c, subscription: o.subscription, topic: o.subscription.interest.topic, resumed: resumed}

	if def := o.definition(); def.Int(object.DestinationClass) == object.DestinationManaged {
		q := m.localQueue(def.Text(object.Destination))
		if q == nil {
			return s, errUnknown(object.Queues, def.Text(object.Destination))
		}
		var err error
		if s.queue, err = c.attach(route{queue: q}, Input|Browse|Inquire); err != nil {
			return s, err
		}
		s.queue.subscription = request.Name
	}
	return s, track(c, c.subscriptions, s)
}

// Queue returns the handle on the queue that the queue manager supplied, or nil.
// It closes with the subscription.
func (s *Subscription) Queue() *Handle { return s.queue }

// Definition returns the subscription's attributes.
func (s *Subscription) Definition() object.Definition { return s.subscription.definition() }

// Topic returns the whole topic string.
func (s *Subscription) Topic() string { return s.topic }

// Resumed reports whether the subscription existed before.
func (s *Subscription) Resumed() bool { return s.resumed }

// RequestRetained has the matching retained publications sent, and counts them.
func (s *Subscription) RequestRetained() (int, error) {
	count, err := s.conn.manager.sendRetained(s.Definition().Name)
	if err == nil && count == 0 {
		err = object.NoRetainedMessage
	}
	return count, err
}

// Close leaves the subscription. A non-durable one ends with its last subscriber.
func (s *Subscription) Close() {
	if untrack(s.conn, s.conn.subscriptions, s) {
		s.conn.manager.subscribeMu.Lock()
		defer s.conn.manager.subscribeMu.Unlock()
		s.leave()
	}
}

func (s *Subscription) leave() {
	m, o := s.conn.manager, s.subscription.managed
	if s.queue != nil {
		s.queue.Close()
	}
	var ended []*managed
	m.mu.Lock()
	if o.opens--; o.opens == 0 && o.temporary {
		ended = append(ended, o)
		if def := o.definition(); def.Int(object.DestinationClass) == object.DestinationManaged {
			if q := m.localQueue(def.Text(object.Destination)); q != nil {
				ended = append(ended, q.managed)
			}
		}
	}
	m.mu.Unlock()
	m.dropTemporary(ended...)
}

// Unsubscribe deletes a durable subscription that has no subscriber, with its backlog.
func (c *Conn) Unsubscribe(name string) error {
	m := c.manager
	m.subscribeMu.Lock()
	defer m.subscribeMu.Unlock()
	m.mu.RLock()
	err := c.checkOwner(m.find(object.Subscriptions, name))
	m.mu.RUnlock()
	if err != nil {
		return c.explain(err)
	}
	err = m.edit(func(e *Edit) error { return e.Delete(object.Subscriptions, name, true) })
	if errors.Is(err, object.UnknownObjectName) {
		return object.Errorf(object.NoSubscription, "there is no subscription %s", name)
	}
	return err
}
