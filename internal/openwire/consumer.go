package openwire

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
)

// consumer is a client's consumer or browser. The reader applies its
// acknowledgements, and the writer pumps its messages.
type consumer struct {
	client *client
	info   *wire.ConsumerInfo
	// cleanups undo what the reader set up beside the sources.
	cleanups []func()
	advisory bool // it listens to advisories, which need no acknowledgement
	// lastAcked is the sequence of the last message that a standard acknowledgement covered.
	lastAcked int64
	// defersAcks says that it has been seen not to acknowledge each message at once.
	defersAcks bool

	scheduled bool // guarded by the outbox's lock

	mu       sync.Mutex
	closed   bool
	sources  []*source
	turn     int // the source to ask first
	prefetch int
	ledger   ledger
	// starved says that the pump stopped for lack of room, and no arrival will wake it.
	starved bool
	// browsed says that a browser has been sent its end marker.
	browsed bool
	pull    *pull // nil unless a consumer without prefetch waits for a message
}

// source is one queue that a consumer reads, or its subscription to one topic.
type source struct {
	destination wire.Destination
	reader      *qmgr.Consumer
	release     func()
	credit      int // that the reader has left
	woken       atomic.Bool
	ended       bool // its queue or its connection has gone
}

type pull struct {
	deadline time.Time // zero waits for ever
	timer    *time.Timer
}

func (cl *client) onConsumerInfo(info *wire.ConsumerInfo) error {
	if info.ConsumerID == nil {
		return missing("consumer id")
	}
	if err := checkDestination(info.Destination); err != nil {
		return err
	}
	if cl.consumers[*info.ConsumerID] != nil {
		return nil
	}
	if _, err := qmgr.ParseSelector(info.Selector); err != nil {
		return err
	}
	if info.SubscriptionName != "" && isComposite(*info.Destination) {
		return unsupported("a durable subscription to a composite destination", "use a wildcard, or one subscription for each topic")
	}

	if info.Browser { // it must not show what has been acknowledged, and is only waiting for a sync
		if err := cl.server.manager.Sync(); err != nil {
			return err
		}
	}

	// It has no room until all its sources are open, so a failure leaves nothing to take back.
	k := &consumer{client: cl, info: info}
	for _, d := range members(*info.Destination) {
		if err := k.attach(d); err != nil {
			k.close(wire.LastDeliveredUnknown)
			return err
		}
	}
	cl.consumers[*info.ConsumerID] = k
	if !isAdvisory(*info.Destination) {
		k.cleanups = append(k.cleanups, cl.server.advisories.addConsumer(info))
	}
	k.setPrefetch(info.Prefetch)
	return nil
}

func (k *consumer) attach(d wire.Destination) error {
	cl := k.client
	switch {
	case isAdvisory(d):
		return k.listenToAdvisories(d)
	case isTemporary(d) && cl.temporaries[d] == nil:
		if cl.server.findTemporary(modelDestination(&d).Name) == nil {
			return errGone(d)
		}
		return errNotOwner(d)
	case isTopic(d):
		return k.subscribe(d)
	case isWildcard(d):
		return k.followQueues(d)
	}
	h, err := cl.openQueue(d, k.access())
	if err != nil {
		return err
	}
	return k.readQueue(d, h)
}

func (k *consumer) access() qmgr.Access {
	if k.info.Browser {
		return qmgr.Browse
	}
	return qmgr.Input
}

func (k *consumer) readQueue(d wire.Destination, h *qmgr.Handle) error {
	return k.addSource(d, h, h.Close, qmgr.ConsumeOptions{
		Selector: k.info.Selector, Browse: k.info.Browser, StickyGroups: true,
		Exclusive: k.info.Exclusive, Priority: int(int8(k.info.Priority)),
	})
}

func (k *consumer) subscribe(d wire.Destination) error {
	request := qmgr.SubscribeRequest{
		TopicString: d.Name, Scheme: topic.Dotted, Selector: k.info.Selector,
		NoLocal: k.info.NoLocal, NewOnly: !k.info.Retroactive,
	}
	if name := k.info.SubscriptionName; name != "" {
		request.Name, request.Durable = subscriptionName(k.client.clientID, name), true
	}
	s, err := k.client.core.Subscribe(request)
	if err != nil {
		return err
	}
	if s.Queue() == nil {
		s.Close()
		return illegalState.errorf("subscription %s delivers to a queue that an administrator chose", request.Name)
	}
	return k.addSource(d, s.Queue(), s.Close, qmgr.ConsumeOptions{Browse: k.info.Browser})
}

// followQueues reads every queue that matches, now or later, and that the client may read.
func (k *consumer) followQueues(d wire.Destination) error {
	pattern, err := topic.Parse(d.Name, topic.Dotted)
	if err != nil {
		return invalidDestination.errorf("%v", err)
	}
	k.cleanups = append(k.cleanups, k.client.server.watchQueues(func(queue wire.Destination, operation wire.DestinationOperation) {
		if operation != wire.AddDestination || !pattern.Matches(queue.Name) {
			return
		}
		if h, err := k.client.core.Open(qmgr.OpenRequest{Queue: queue.Name, Access: k.access()}); err == nil {
			_ = k.readQueue(queue, h) // the selector is good, so only a closing connection fails here
		}
	}))
	return nil
}

// watchQueues reports the applications' lasting queues, and then each that is
// defined or deleted. One that is being defined meanwhile may be reported twice.
func (s *Server) watchQueues(notify func(wire.Destination, wire.DestinationOperation)) (stop func()) {
	report := func(def object.Definition, operation wire.DestinationOperation) {
		if def.Type == object.LocalQueue && !strings.HasPrefix(def.Name, "SYSTEM.") && !generatedName.MatchString(def.Name) &&
			def.Int(object.Usage) != object.UsageTransmission && def.Int(object.DefinitionType) != object.TemporaryDynamic {
			notify(wire.Destination{Kind: wire.TypeQueue, Name: def.Name}, operation)
		}
	}
	stop = s.manager.Watch(func(event qmgr.Event) {
		switch event.Action {
		case qmgr.Defined:
			report(event.Definition, wire.AddDestination)
		case qmgr.Deleted:
			report(event.Definition, wire.RemoveDestination)
		}
	})
	for _, def := range s.manager.Definitions(object.Queues) {
		report(def, wire.AddDestination)
	}
	return stop
}

// addSource starts to read h. It calls release when it has finished with it, or fails.
func (k *consumer) addSource(d wire.Destination, h *qmgr.Handle, release func(), options qmgr.ConsumeOptions) (err error) {
	s := &source{destination: d, release: release}
	options.Wake = func() {
		s.woken.Store(true)
		k.wake()
	}
	if s.reader, err = h.Consume(options); err != nil || !k.adopt(s) {
		release()
	}
	return err
}

func (k *consumer) adopt(s *source) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed || slices.ContainsFunc(k.sources, func(other *source) bool { return other.destination == s.destination }) {
		return false
	}
	k.sources = append(k.sources, s)
	k.wake()
	return true
}

func (k *consumer) wake() { k.client.outbox.schedule(k) }

func (k *consumer) setPrefetch(prefetch int32) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.prefetch = max(int(prefetch), 0)
	if k.info.Browser { // a pull's empty answer would end the browse, so it is fed without them
		k.prefetch = max(k.prefetch, 1)
	}
	k.wake()
}

// consumer returns the open consumer with that id, or nil.
func (cl *client) consumer(id *wire.ConsumerID) *consumer {
	if id == nil {
		return nil
	}
	return cl.consumers[*id]
}

func (cl *client) hasConsumers(session int64) bool {
	for id := range cl.consumers {
		if id.Session == session {
			return true
		}
	}
	return false
}

func (cl *client) onConsumerControl(control *wire.ConsumerControl) {
	if k := cl.consumer(control.ConsumerID); k != nil {
		k.setPrefetch(control.Prefetch)
	}
}

func (cl *client) onMessagePull(request *wire.MessagePull) {
	k := cl.consumer(request.ConsumerID)
	if k == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.prefetch > 0 {
		return
	}
	k.endPull()
	k.pull = &pull{}
	if request.Timeout != 0 {
		wait := wire.Milliseconds(request.Timeout)
		k.pull.deadline = time.Now().Add(wait)
		if wait > 0 {
			k.pull.timer = time.AfterFunc(wait, k.wake)
		}
	}
	k.wake()
}

func (k *consumer) endPull() {
	if k.pull != nil && k.pull.timer != nil {
		k.pull.timer.Stop()
	}
	k.pull = nil
}
