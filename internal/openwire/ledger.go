package openwire

import (
	"cmp"
	"slices"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// entry is a message that a consumer holds.
type entry struct {
	delivery *qmgr.Delivery
	source   *source
	sequence int64 // of its dispatch
	seen     bool  // by the application
	named    bool  // in a report that the application has it
	// disguised entries go out under an identity that is theirs alone.
	disguised bool
	shed      bool // its body has been let go of
}

// ledger is what a consumer holds and has not acknowledged. The prefetch limits
// the entries that its application has not seen. Adding up the counts in the
// client's acknowledgements would drift, as a redelivery reports a message twice.
type ledger struct {
	unsent []entry
	sent   []entry // in order of dispatch
	seen   int     // of the sent ones
}

func (l *ledger) unseen() int { return len(l.unsent) + len(l.sent) - l.seen }

// find returns the index in sent of the message with that id, or -1.
func (l *ledger) find(id *wire.MessageID) int {
	if id == nil || id.Producer == nil {
		return -1
	}
	if i, ok := l.search(id.BrokerSequence); ok && l.sent[i].is(id) {
		return i
	}
	// After a failover, the client names a message as it was dispatched on the old socket.
	return slices.IndexFunc(l.sent, func(e entry) bool { return e.is(id) })
}

func (l *ledger) search(sequence int64) (int, bool) {
	return slices.BinarySearchFunc(l.sent, sequence, func(e entry, sequence int64) int { return cmp.Compare(e.sequence, sequence) })
}

func (e *entry) is(id *wire.MessageID) bool {
	producer, sequence, _ := e.identity()
	return sequence == id.Sequence && producer == *id.Producer
}

// span returns the part of sent that an acknowledgement covers. It refuses a
// range that holds more than the client counted, as that would consume messages
// that the application never had.
func (l *ledger) span(ack *wire.MessageAck) (start, end int, ok bool) {
	last := l.find(ack.Last)
	if last < 0 {
		return 0, 0, false
	}
	count := max(int(ack.Count), 1)
	switch {
	case ack.Kind == wire.AckIndividual:
		start = last
	case ack.First == nil:
		start = max(last+1-count, 0)
	default:
		start = l.find(ack.First)
	}
	if start < 0 || start > last || last-start >= count {
		return 0, 0, false
	}
	// The ends of a range from the old socket may now enclose other messages. A client
	// that is sent again what it already has reports each one, so the rest are new to it.
	between := l.sent[start:last]
	if ack.First != nil && start < last {
		between = between[1:]
	}
	old := l.sent[last].sequence != ack.Last.BrokerSequence
	return start, last + 1, !old || !slices.ContainsFunc(between, func(e entry) bool { return !e.named })
}

// markSeen marks the entries up to that index, and returns those that were not marked yet.
func (l *ledger) markSeen(last int) []entry {
	first := last + 1
	for first > 0 && !l.sent[first-1].seen {
		first--
		l.sent[first].seen = true
		l.seen++
	}
	return l.sent[first : last+1]
}

func (l *ledger) remove(start, end int) {
	for _, e := range l.sent[start:end] {
		if e.seen {
			l.seen--
		}
	}
	if start > 0 || end == len(l.sent) {
		l.sent = slices.Delete(l.sent, start, end)
		return
	}
	clear(l.sent[:end])
	l.sent = l.sent[end:]
}

// restore takes back entries whose acknowledgement was rolled back.
func (l *ledger) restore(entries []entry) {
	for i := range entries {
		entries[i].seen = true
	}
	l.seen += len(entries)
	l.sent = append(entries, l.sent...)
	slices.SortFunc(l.sent, func(a, b entry) int { return cmp.Compare(a.sequence, b.sequence) })
}

func deliveriesOf(entries []entry) []*qmgr.Delivery {
	deliveries := make([]*qmgr.Delivery, len(entries))
	for i := range entries {
		deliveries[i] = entries[i].delivery
	}
	return deliveries
}
