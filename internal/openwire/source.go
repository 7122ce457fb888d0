package openwire

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
)

// source is one queue that a consumer reads, or its subscription to one topic.
type source struct {
	destination wire.Destination
	reader      *qmgr.Consumer
	release     func()
	credit      int // that the reader has left
	woken       atomic.Bool
	ended       bool // its queue or its connection has gone
	// lastFault is why the last read failed, and retry paces the next if it was not the first.
	lastFault string
	retry     *time.Timer
}

// sourceSet has a lock of its own because a wildcard consumer gains a source on
// whichever goroutine defines a queue. That may be one that holds the
// consumer's lock, and is defining the dead-letter queue.
type sourceSet struct {
	mu     sync.Mutex
	list   []*source // only ever appended to
	names  map[wire.Destination]bool
	sealed bool
}

// add reports false if the set is sealed or has that destination already.
func (set *sourceSet) add(s *source) bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.sealed || set.names[s.destination] {
		return false
	}
	if set.names == nil {
		set.names = map[wire.Destination]bool{}
	}
	set.list, set.names[s.destination] = append(set.list, s), true
	return true
}

func (set *sourceSet) all() []*source {
	set.mu.Lock()
	defer set.mu.Unlock()
	return set.list
}

func (set *sourceSet) seal() {
	set.mu.Lock()
	defer set.mu.Unlock()
	set.sealed = true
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
	case d.Kind == wire.TypeTopic && cl.server.findTemporary(d.Name) != nil:
		return errNotOwner(d) // the queue manager has one name for both kinds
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
		TopicString: modelDestination(&d).Name, Scheme: topic.Dotted, Selector: k.info.Selector,
		OwnTemporary: k.client.temporaries[d] != nil,
		NoLocal:      k.info.NoLocal, NewOnly: !k.info.Retroactive,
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
	if s.reader, err = h.Consume(options); err != nil || !k.sources.add(s) {
		release()
		return err
	}
	k.wake()
	return nil
}
