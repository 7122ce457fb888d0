package qmgr

import (
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/selector"
	"github.com/waybillmq/waybill/internal/topic"
	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// subscription is a subscription as the topic index holds it. Manager.mu guards it.
type subscription struct {
	*managed
	interest *interest
	// exclusive says that its one subscriber did not ask to share it.
	exclusive bool
}

// interest is what a subscription wants, and where. It never changes.
type interest struct {
	subscriptionTerms
	pattern    topic.Pattern
	selector   *selector.Selector // nil takes everything
	queue      string
	correlID   message.ID
	properties int // PSPROP
	durable    bool
	virtual    bool
	provided   bool // queue is its subscriber's choice
	// user is the one whose rights limit what it gets. An administrator's command sets no limit.
	user string
}

// subscriptionTerms is what a subscription's definition has no attribute for.
type subscriptionTerms struct {
	// topic is the whole topic string, fixed when the subscription is made.
	topic  string
	dotted bool // its wildcards are ActiveMQ's
	// notFrom is the client id whose publications it leaves out.
	notFrom   string
	onRequest bool
}

func (t subscriptionTerms) appendTo(b []byte) []byte {
	return v.AppendBool(v.AppendBytes(v.AppendBool(v.AppendBytes(b, t.topic), t.dotted), t.notFrom), t.onRequest)
}

func readSubscriptionTerms(r *v.Reader) subscriptionTerms {
	return subscriptionTerms{topic: r.Text(), dotted: r.Bool(), notFrom: r.Text(), onRequest: r.Bool()}
}

func newInterest(def object.Definition, terms subscriptionTerms) (*interest, error) {
	scheme := topic.Levels
	if terms.dotted {
		scheme = topic.Dotted
	} else if def.Int(object.WildcardSchema) == object.WildcardChar {
		scheme = topic.Characters
	}
	in := &interest{
		subscriptionTerms: terms, queue: def.Text(object.Destination),
		properties: def.Int(object.SubProperties), durable: def.Int(object.Durable) == object.DurableYes,
		provided: def.Int(object.DestinationClass) == object.DestinationProvided,
	}
	copy(in.correlID[:], def.Text(object.DestinationCorrelID))
	if def.Int(object.SubType) == object.SubByProgram {
		in.user = def.Text(object.SubUser)
	}

	var err error
	if in.pattern, err = topic.Parse(terms.topic, scheme); err != nil {
		return nil, object.Errorf(object.TopicStringError, "%v", err)
	}
	in.selector, err = ParseSelector(def.Text(object.Selector))
	return in, err
}

// virtualTopic returns the topic that ActiveMQ's convention implies for a queue
// named Consumer.<any>.VirtualTopic.<any>.
func virtualTopic(queue string) (topicString string, ok bool) {
	rest, isConsumer := strings.CutPrefix(queue, "Consumer.")
	_, topicString, _ = strings.Cut(rest, ".")
	return topicString, isConsumer && strings.HasPrefix(topicString, "VirtualTopic.")
}

// virtualSubscription returns the subscription of a virtual topic's queue, or nil.
func virtualSubscription(o *managed) *subscription {
	name := o.queue.name
	topicString, isVirtual := virtualTopic(name)
	if !isVirtual {
		return nil
	}
	pattern, err := topic.Parse(topicString, topic.Dotted)
	if err != nil {
		return nil
	}
	return &subscription{managed: o, interest: &interest{
		subscriptionTerms: subscriptionTerms{topic: topicString, dotted: true},
		pattern:           pattern, queue: name, properties: object.SubPropertiesMessage, durable: true, virtual: true,
	}}
}

func (in *interest) wants(m *message.Message, publisher string) bool {
	return (in.notFrom == "" || in.notFrom != publisher) && !in.overhears(m.Topic) && (in.selector == nil || in.selector.Matches(m, 0))
}

// tailor returns the publication as this subscription gets it. That is m itself,
// and its one stored body, unless the subscription asks for something else.
func (in *interest) tailor(m *message.Message) *message.Message {
	if in.correlID.IsZero() && in.properties == object.SubPropertiesMessage {
		return m
	}
	own := *m
	if in.properties != object.SubPropertiesMessage {
		choice := message.AllProperties
		if in.properties == object.SubPropertiesNone {
			choice = message.NoProperties
		}
		presented := m.Present(choice, nil)
		own = message.Message{Descriptor: presented.Descriptor, NotBefore: m.NotBefore, Body: presented.Data()}
	}
	if !in.correlID.IsZero() {
		own.CorrelID = in.correlID
	}
	return &own
}

const managedPrefix = "SYSTEM.MANAGED."

func isManagedQueue(name string) bool { return strings.HasPrefix(name, managedPrefix) }

// feedsSubscriber reports whether a subscription names the queue. The caller holds mu.
func (m *Manager) feedsSubscriber(queue string) bool {
	for _, o := range m.objects {
		if o.subscription != nil && o.subscription.interest.queue == queue {
			return true
		}
	}
	return false
}

// managedQueue returns the definition of a new queue for a subscription. The caller holds mu.
func (m *Manager) managedQueue(topicString string, durable bool) (object.Definition, error) {
	attr, kind := object.NonDurableModel, "NDURABLE."
	if durable {
		attr, kind = object.DurableModel, "DURABLE."
	}
	name := m.topicSettings(topicString).Text(attr)
	model := m.find(object.Queues, name)
	if model == nil || model.definition().Type != object.ModelQueue {
		return object.Definition{}, object.Errorf(object.UnknownObjectName, "%s(%s) of topic %s is not a model queue", attr.Name, name, topicString)
	}
	def := model.definition().As(object.LocalQueue).Named(managedPrefix + kind + m.uniqueSuffix())
	return def.WithInt(object.DefinitionType, object.PermanentDynamic).Created(time.Now()), nil
}

// draftSubscription completes a subscription that an edit puts. terms is nil for
// a command. The caller holds mu.
func (e *Edit) draftSubscription(d, old *draft, terms *subscriptionTerms) (err error) {
	m, def := e.manager, d.def
	isManaged := def.Int(object.DestinationClass) == object.DestinationManaged
	switch {
	case old != nil:
		if def, err = keepFixedTerms(def, old.def); err != nil {
			return err
		}
		terms = &old.interest.subscriptionTerms
	case terms == nil:
		def = def.WithInt(object.SubType, object.SubByAdmin)
		if terms, err = e.adminTerms(def); err != nil {
			return err
		}
	}
	if old == nil {
		id := m.NewID()
		def = def.WithText(object.SubID, string(id[:])).WithInt(object.Durable, object.DurableYes)
	}

	var queue object.Definition
	if isManaged && old == nil {
		if queue, err = m.managedQueue(terms.topic, true); err != nil {
			return err
		}
		def = def.WithText(object.Destination, queue.Name)
	} else if name := def.Text(object.Destination); e.current(objectKey{object.Queues, name}) == nil {
		return object.Errorf(object.UnknownObjectName, "subscription %s needs a defined queue in DEST, or DESTCLAS(MANAGED)", def.Name)
	}
	d.def = def
	if d.interest, err = newInterest(def, *terms); err != nil || queue.Name == "" {
		return err
	}
	return e.put(queue, nil)
}

func (e *Edit) adminTerms(def object.Definition) (*subscriptionTerms, error) {
	var prefix string
	if name := def.Text(object.TopicObject); name != "" {
		topicObject := e.current(objectKey{object.Topics, name})
		if topicObject == nil {
			return nil, errUnknown(object.Topics, name)
		}
		prefix = topicObject.def.Text(object.TopicString)
	}
	full, err := joinTopicStrings(prefix, def.Text(object.TopicString))
	return &subscriptionTerms{topic: full}, err
}

// keepFixedTerms refuses a change to what a subscription is, and carries over what the queue manager set.
func keepFixedTerms(def, old object.Definition) (object.Definition, error) {
	for _, attr := range []*object.Attr{object.TopicObject, object.TopicString, object.WildcardSchema, object.Selector, object.DestinationClass} {
		if !def.Get(attr).Equal(old.Get(attr)) {
			reason := object.TopicNotAlterable
			if attr == object.Selector {
				reason = object.SelectorNotAlterable
			}
			return def, object.Errorf(reason, "the %s of subscription %s cannot change; delete it and define it again", attr.Name, def.Name)
		}
	}
	kept := []*object.Attr{object.SubID, object.SubType, object.Durable}
	if old.Int(object.DestinationClass) == object.DestinationManaged {
		kept = append(kept, object.Destination)
	}
	for _, attr := range kept {
		def = def.With(attr, old.Get(attr))
	}
	return def, nil
}
