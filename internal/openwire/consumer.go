package openwire

import (
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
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
	// staleIn holds the local transactions, in a row, in which its acknowledgement matched nothing.
	staleIn []int64

	scheduled bool // guarded by the outbox's lock

	sources sourceSet

	mu       sync.Mutex
	closed   bool
	turn     int // the source to ask first
	prefetch int
	ledger   ledger
	pace     pace
	suspects []suspect
	// acksOutside says that it has been seen to acknowledge outside a transaction.
	acksOutside bool
	// starved says that the pump stopped for lack of room, and no arrival will wake it.
	starved bool
	// browsed says that a browser has been sent its end marker.
	browsed bool
	pull    *pull // nil unless a consumer without prefetch waits for a message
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
