package openwire

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
	"github.com/waybillmq/waybill/message"
)

// The advisory topics. Those of consumers and producers go on with "Queue." or
// "Topic." and the destination's name.
const (
	advisoryPrefix    = "ActiveMQ.Advisory."
	queueAdvisory     = advisoryPrefix + "Queue"
	topicAdvisory     = advisoryPrefix + "Topic"
	tempQueueAdvisory = advisoryPrefix + "TempQueue"
	tempTopicAdvisory = advisoryPrefix + "TempTopic"
	clientAdvisory    = advisoryPrefix + "Connection"
	consumerAdvisory  = advisoryPrefix + "Consumer"
	producerAdvisory  = advisoryPrefix + "Producer"
)

var destinationAdvisories = map[wire.Type]string{
	wire.TypeQueue: queueAdvisory, wire.TypeTopic: topicAdvisory,
	wire.TypeTempQueue: tempQueueAdvisory, wire.TypeTempTopic: tempTopicAdvisory,
}

func isAdvisory(d wire.Destination) bool {
	return d.Kind == wire.TypeTopic && strings.HasPrefix(d.Name, advisoryPrefix)
}

// advisories tells listeners what exists, and then what comes and goes. The
// messages are made for each listener and never pass through a queue.
type advisories struct {
	lastID atomic.Int64

	mu        sync.Mutex
	subjects  map[string]map[any]*subject // by advisory topic, then by the subject's id
	listeners topic.Index[*consumer]
}

// subject is something that exists: a connection, consumer, producer or destination.
type subject struct {
	topic          string
	id             any
	added, removed wire.Structure
	// counter, if set, names the property that says how many subjects the topic has.
	counter string
	holders int
}

// add announces a subject, and returns what withdraws it. A subject that is
// added several times goes when all have withdrawn it.
func (a *advisories) add(s *subject) (withdraw func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.subjects == nil {
		a.subjects = map[string]map[any]*subject{}
	}
	if a.subjects[s.topic] == nil {
		a.subjects[s.topic] = map[any]*subject{}
	}
	if existing := a.subjects[s.topic][s.id]; existing != nil {
		s = existing
	} else {
		a.subjects[s.topic][s.id] = s
		a.announce(s, s.added)
	}
	s.holders++
	return func() { a.remove(s) }
}

func (a *advisories) remove(s *subject) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s.holders--; s.holders > 0 {
		return
	}
	if delete(a.subjects[s.topic], s.id); len(a.subjects[s.topic]) == 0 {
		delete(a.subjects, s.topic)
	}
	a.announce(s, s.removed)
}

func (a *advisories) announce(s *subject, news wire.Structure) {
	for _, k := range a.listeners.AppendMatches(nil, s.topic) {
		a.tell(k, s.topic, news, a.properties(s))
	}
}

func (a *advisories) properties(s *subject) []byte {
	if s.counter == "" {
		return nil
	}
	properties, _ := message.Properties{{Name: s.counter, Value: int32(len(a.subjects[s.topic]))}}.AppendTagged(nil) // an int32 never fails
	return properties
}

func (a *advisories) tell(k *consumer, topicName string, news wire.Structure, properties []byte) {
	destination := &wire.Destination{Kind: wire.TypeTopic, Name: topicName}
	producer := &k.client.server.advisoryProducer
	k.client.post(&wire.MessageDispatch{ConsumerID: k.info.ConsumerID, Destination: destination, Message: &wire.Message{
		Kind: wire.TypePlainMessage, JMSType: "Advisory", Destination: destination, Data: news, Properties: properties,
		ProducerID: producer, MessageID: &wire.MessageID{Producer: producer, Sequence: a.lastID.Add(1)},
		Timestamp: time.Now().UnixMilli(),
	}})
}

// listen replays the subjects on matching topics, and keeps k told until stop is called.
func (a *advisories) listen(k *consumer, d wire.Destination, pattern topic.Pattern) (stop func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	replay := func(topicName string) {
		for _, s := range a.subjects[topicName] {
			a.tell(k, topicName, s.added, a.properties(s))
		}
	}
	if !isWildcard(d) {
		replay(d.Name)
	} else {
		for topicName := range a.subjects {
			if pattern.Matches(topicName) {
				replay(topicName)
			}
		}
	}
	a.listeners.Add(pattern, k)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.listeners.Remove(pattern, k)
	}
}

func (k *consumer) listenToAdvisories(d wire.Destination) error {
	if err := k.checkAdvisory(d); err != nil {
		return err
	}
	pattern, err := topic.Parse(d.Name, topic.Dotted)
	if err != nil {
		return invalidDestination.errorf("%v", err)
	}
	s := k.client.server
	k.advisory = true
	k.cleanups = append(k.cleanups, s.advisories.listen(k, d, pattern))
	if pattern.Matches(queueAdvisory) {
		k.cleanups = append(k.cleanups, s.watchQueues(func(queue wire.Destination, operation wire.DestinationOperation) {
			s.advisories.tell(k, queueAdvisory, &wire.DestinationInfo{Destination: &queue, Operation: operation}, nil)
		}))
	}
	return nil
}

func (k *consumer) checkAdvisory(d wire.Destination) error {
	kind, _, _ := strings.Cut(strings.TrimPrefix(d.Name, advisoryPrefix), ".")
	switch {
	case k.info.Selector != "" || k.info.SubscriptionName != "":
		return unsupported("selectors or durable subscriptions on advisory topics", "use a plain consumer")
	case d.Name == tempQueueAdvisory || d.Name == tempTopicAdvisory:
		return nil // every connection needs these
	case !slices.Contains([]string{"Queue", "Topic", "TempQueue", "TempTopic", "Connection", "Consumer", "Producer", "*", ">"}, kind):
		return unsupported("the advisory topic "+d.Name, "it has those of connections, destinations, consumers and producers")
	}
	// The rest tell of other clients, and are for those who may subscribe to a topic of that name.
	// The subscription gets nothing. It stays so that the loss of that right is noticed.
	s, err := k.client.core.Subscribe(qmgr.SubscribeRequest{TopicString: d.Name, Scheme: topic.Dotted, OnRequest: true})
	if err == nil {
		k.cleanups = append(k.cleanups, s.Close)
	}
	return err
}

func (a *advisories) addConnection(info *wire.ConnectionInfo, address string) (withdraw func()) {
	return a.add(&subject{
		topic: clientAdvisory, id: *info.ConnectionID, removed: &wire.RemoveInfo{Object: info.ConnectionID},
		added: &wire.ConnectionInfo{ConnectionID: info.ConnectionID, ClientID: info.ClientID, ClientIP: "tcp://" + address},
	})
}

func (a *advisories) addDestination(d wire.Destination, connection string) (withdraw func()) {
	owner := &wire.ConnectionID{Value: connection}
	return a.add(&subject{
		topic: destinationAdvisories[d.Kind], id: d,
		added:   &wire.DestinationInfo{ConnectionID: owner, Destination: &d, Operation: wire.AddDestination},
		removed: &wire.DestinationInfo{ConnectionID: owner, Destination: &d, Operation: wire.RemoveDestination},
	})
}

func (a *advisories) addConsumer(info *wire.ConsumerInfo) (withdraw func()) {
	// Only what describes the consumer is passed on: the other fields can nest whole commands.
	described := &wire.ConsumerInfo{
		ConsumerID: info.ConsumerID, Browser: info.Browser, Destination: info.Destination, Prefetch: info.Prefetch,
		Selector: info.Selector, SubscriptionName: info.SubscriptionName, NoLocal: info.NoLocal,
		Exclusive: info.Exclusive, Retroactive: info.Retroactive, Priority: info.Priority,
	}
	return a.addUser(*info.Destination, info.ConsumerID.Connection, subject{
		topic: consumerAdvisory, id: *info.ConsumerID, counter: "consumerCount",
		added: described, removed: &wire.RemoveInfo{Object: info.ConsumerID},
	})
}

func (a *advisories) addProducer(info *wire.ProducerInfo) (withdraw func()) {
	return a.addUser(*info.Destination, info.ProducerID.Connection, subject{
		topic: producerAdvisory, id: *info.ProducerID, counter: "producerCount",
		added:   &wire.ProducerInfo{ProducerID: info.ProducerID, Destination: info.Destination, WindowSize: info.WindowSize},
		removed: &wire.RemoveInfo{Object: info.ProducerID},
	})
}

// addUser announces a consumer or producer under each member of its
// destination. A topic is listed for as long as it has one.
func (a *advisories) addUser(d wire.Destination, connection string, user subject) (withdraw func()) {
	var withdrawals []func()
	for _, member := range members(d) {
		s, kind := user, ".Queue."
		if isTopic(member) {
			kind = ".Topic."
		}
		s.topic += kind + member.Name
		withdrawals = append(withdrawals, a.add(&s))
		if member.Kind == wire.TypeTopic && !isWildcard(member) {
			withdrawals = append(withdrawals, a.addDestination(member, connection))
		}
	}
	return func() {
		for _, withdraw := range withdrawals {
			withdraw()
		}
	}
}
