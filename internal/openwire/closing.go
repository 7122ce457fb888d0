package openwire

import (
	"slices"

	"github.com/waybillmq/waybill/internal/openwire/wire"
)

// seenNone is a last delivered sequence that comes before every dispatch.
const seenNone = -1

func (cl *client) closeConsumer(id wire.ConsumerID, lastDelivered int64) {
	if k := cl.consumers[id]; k != nil {
		delete(cl.consumers, id)
		k.close(lastDelivered)
	}
}

// closeConsumers closes those of a session or a connection. The client gives
// one last delivered sequence for all of them, the highest. That is exact for
// the consumer it came from. For another it is only a bound, and would flag
// what was merely prefetched, so that one's own acknowledgements decide.
func (cl *client) closeConsumers(lastDelivered int64, matches func(wire.ConsumerID) bool) {
	var closing []*consumer
	var latest *consumer
	for id, k := range cl.consumers {
		if !matches(id) {
			continue
		}
		// All stop first, so that what one gives back is not sent to the next.
		k.halt()
		closing = append(closing, k)
		if k.lastAcked == lastDelivered || k.holds(lastDelivered) {
			latest = k
		}
	}
	for _, k := range closing {
		seen := lastDelivered
		if lastDelivered > 0 && k != latest && k.isUpToDate(latest, lastDelivered) {
			seen = seenNone
		}
		cl.closeConsumer(*k.info.ConsumerID, seen)
	}
}

// isUpToDate reports whether k seems to have acknowledged all that its application saw.
func (k *consumer) isUpToDate(latest *consumer, lastDelivered int64) bool {
	if latest != nil && latest.info.ConsumerID.Session == k.info.ConsumerID.Session {
		return latest.lastAcked == lastDelivered // an acknowledgement covers the whole session
	}
	return k.lastAcked != 0 && !k.defersAcks
}

func (k *consumer) holds(sequence int64) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	_, found := k.ledger.search(sequence)
	return found
}

// halt stops the flow of messages for good.
func (k *consumer) halt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	k.sources.seal()
	k.endPull()
	for _, s := range k.sources.all() {
		s.reader.Withdraw()
	}
}

// close gives back what the consumer holds. Messages dispatched up to
// lastDelivered have been seen by the application.
func (k *consumer) close(lastDelivered int64) {
	if k.halt(); lastDelivered == wire.LastDeliveredUnknown {
		k.returnSuspects()
	} else {
		k.judgeSuspects()
	}
	k.mu.Lock()
	core, sent, unsent := k.client.core, k.ledger.sent, k.ledger.unsent
	k.ledger = ledger{}
	k.mu.Unlock()

	if lastDelivered == wire.LastDeliveredUnknown {
		core.ReturnLost(deliveriesOf(slices.Concat(sent, unsent))...)
	} else {
		seen := slices.DeleteFunc(slices.Clone(sent), func(e entry) bool { return e.seen || e.sequence > lastDelivered })
		core.Seen(deliveriesOf(seen)...)
		core.Return(deliveriesOf(slices.Concat(sent, unsent))...)
	}
	for _, cleanup := range k.cleanups {
		cleanup()
	}
	for _, s := range k.sources.all() {
		s.release()
	}
}
