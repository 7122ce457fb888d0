package openwire

import (
	"errors"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/openwire/wire"
)

var errUnmatchedAck = errors.New("it acknowledges messages that are no longer with their consumer")

// onMessageAck passes over an acknowledgement that matches nothing, since a
// failover client sends stale ones. In a transaction, that fails the commit.
func (cl *client) onMessageAck(ack *wire.MessageAck) (err error) {
	k := cl.consumer(ack.ConsumerID)
	consumes := ack.Kind == wire.AckStandard || ack.Kind == wire.AckIndividual
	if consumes && ack.TransactionID != nil && (k == nil || k.holdsMessages()) {
		t, err := cl.transaction(ack.TransactionID)
		if err != nil {
			return err
		}
		if err = errUnmatchedAck; k != nil {
			err = k.acknowledge(ack, t)
		}
		if err != nil {
			t.fail(err)
		}
		if k == nil {
			return nil
		}
		return k.checkStale(ack, err)
	}
	if k != nil {
		err = k.acknowledge(ack, nil)
	}
	switch {
	case err != nil && !errors.Is(err, errUnmatchedAck):
		return err
	case ack.ResponseRequired:
		cl.commits.Start(cl.acks, cl.responder(&ack.Header))
		return errAnswersLater
	}
	return nil
}

// holdsMessages is false for consumers whose acknowledgements only return credit.
func (k *consumer) holdsMessages() bool { return !k.info.Browser && !k.advisory }

// acknowledge applies an acknowledgement, in t if that is not nil.
func (k *consumer) acknowledge(ack *wire.MessageAck, t *transaction) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	defer k.maybeResume()
	k.noteHabit(ack)
	l := &k.ledger
	switch {
	case k.info.Browser:
		l.remove(0, l.find(ack.Last)+1)
		return nil
	case ack.Kind == wire.AckDelivered || ack.Kind == wire.AckRedelivered:
		if last := l.find(ack.Last); last >= 0 {
			l.sent[last].named = true
			k.client.core.Seen(deliveriesOf(l.markSeen(last))...)
		}
		return nil
	}
	start, end, ok := l.span(ack)
	// A message missing from the middle is another consumer's by now, or gone. What
	// the transaction did with it must not commit.
	if !ok || t != nil && end-start < int(ack.Count) {
		return errUnmatchedAck
	}
	if err := k.settle(ack, l.sent[start:end], t); err != nil {
		k.client.core.Seen(deliveriesOf(l.markSeen(end - 1))...) // they stay, and must not use up the prefetch
		return err
	}
	l.remove(start, end)
	k.noteAcknowledged(end - start)
	return nil
}

// noteHabit keeps what closeConsumers needs, as a client never says its acknowledgement mode.
func (k *consumer) noteHabit(ack *wire.MessageAck) {
	if ack.Kind == wire.AckStandard && ack.Last != nil {
		k.lastAcked, k.acksOutside = ack.Last.BrokerSequence, ack.TransactionID == nil
	}
	// A transaction's messages are all acknowledged before it ends, even by rollback.
	if ack.TransactionID == nil && (ack.Kind == wire.AckDelivered || ack.Kind == wire.AckIndividual || ack.Count > 1) {
		k.defersAcks = true
	}
}

func (k *consumer) settle(ack *wire.MessageAck, entries []entry, t *transaction) error {
	unit := k.client.acks
	switch {
	case t != nil:
		if err := t.unit.Ack(deliveriesOf(entries)...); err != nil {
			return err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.acked = append(t.acked, ackedRun{k, slices.Clone(entries)})
		return nil
	case ack.Kind == wire.AckStandard || ack.Kind == wire.AckIndividual:
		return unit.Ack(deliveriesOf(entries)...)
	case ack.Kind == wire.AckExpired:
		return unit.Expire(deliveriesOf(entries)...)
	case ack.Kind != wire.AckPoison:
		return unsupported("a network bridge's acknowledgements", "connect applications to it directly")
	}

	cause := "the consumer gave up on the message"
	if c := ack.PoisonCause; c != nil {
		cause = c.Class + ": " + c.Message
	}
	if len(entries) == 1 && !entries[0].disguised && strings.Contains(cause, "duplicate delivery") {
		k.onDuplicate(entries[0], cause)
		return nil
	}
	return unit.Poison(cause, deliveriesOf(entries)...)
}

// maybeResume wakes a starved pump once it has room for a batch. A client
// acknowledges by the time it has used two thirds of its prefetch, so an eighth
// is sure to come.
func (k *consumer) maybeResume() {
	if k.starved && k.room() > k.prefetch/8 {
		k.starved = false
		k.wake()
	}
}

// restore gives the consumer back what a transaction had acknowledged, or
// returns it to its queue if the consumer has closed.
func (k *consumer) restore(entries []entry) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		k.client.core.Return(deliveriesOf(entries)...)
		return
	}
	k.ledger.restore(entries)
}
