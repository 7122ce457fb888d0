package openwire

import (
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
)

// room returns how many more messages the consumer can take.
func (k *consumer) room() int {
	switch {
	case k.browsed:
		return 0
	case k.prefetch > 0:
		return max(k.prefetch-k.ledger.unseen(), 0)
	case k.pull != nil && len(k.ledger.unsent) == 0:
		return 1
	}
	return 0
}

// pump has the writer encode as many of the consumer's messages as it can now.
func (k *consumer) pump(w *writer) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return
	}
	more := true
	if len(k.ledger.unsent) == 0 {
		more = k.fetch(w)
	}
	if len(k.ledger.unsent) > 0 {
		// The advisory of a temporary destination must come before a message that names it.
		w.encodeCommands()
		more = k.dispatch(w) || more
	}
	k.starved = k.room() == 0
	switch {
	case more:
		k.wake()
	case k.starved:
	case k.info.Browser:
		k.browsed = true
		k.dispatchNothing(w)
	case k.pull != nil && !k.pull.deadline.IsZero() && !time.Now().Before(k.pull.deadline):
		k.endPull()
		k.dispatchNothing(w)
	}
}

// fetch takes what the sources have, and reports whether to try again at once.
//
// Each waiting source has credit for all the room. One that wakes to find that
// another has used it gives its messages back.
func (k *consumer) fetch(w *writer) (more bool) {
	k.turn++
	sources := k.sources.all()
	for i := range sources {
		s := sources[(k.turn+i)%len(sources)]
		if woken := s.woken.Swap(false); s.ended || !woken && s.credit > 0 && len(sources) > 1 {
			continue
		}
		if s.setCredit(k.room()); s.credit > 0 && k.take(s, w) {
			s.woken.Store(true)
			more = true
		}
	}
	return more
}

func (s *source) setCredit(credit int) {
	if s.credit > credit {
		s.reader.Withdraw()
		s.credit = 0
	}
	if credit > s.credit {
		s.reader.Grant(credit - s.credit)
		s.credit = credit
	}
}

func (k *consumer) take(s *source, w *writer) (more bool) {
	deliveries, more, err := s.reader.Take(w.deliveries[:0])
	s.credit -= len(deliveries)
	for _, d := range deliveries {
		k.ledger.unsent = append(k.ledger.unsent, entry{delivery: d, source: s})
	}
	clear(deliveries)
	w.deliveries = deliveries

	switch {
	case err == nil, errors.Is(err, object.GetInhibited):
		s.lastFault = ""
		return more
	case errors.Is(err, object.ObjectDamaged), errors.Is(err, object.ResourceProblem):
		return k.afterFault(s, err)
	case errors.Is(err, object.QueueDeleted) && len(k.sources.all()) == 1:
		k.client.post(&wire.ConsumerControl{ConsumerID: k.info.ConsumerID, Destination: k.info.Destination, Close: true})
	}
	s.ended = true
	return false
}

// faultPause is the wait before a read that keeps failing is tried again.
const faultPause = time.Second

// afterFault reports whether to read on at once. What is damaged is passed
// over, but a lack of descriptors fails every read alike.
func (k *consumer) afterFault(s *source, err error) (again bool) {
	s.reader.Withdraw() // what it had cost in credit is not known
	s.credit = 0
	switch {
	case err.Error() != s.lastFault:
		s.lastFault = err.Error()
		k.client.logger.Error("a message could not be read", "destination", s.destination.Name, "error", err)
		return true
	case s.retry == nil:
		s.retry = time.AfterFunc(faultPause, k.wake)
	default:
		s.retry.Reset(faultPause)
	}
	return false
}

// dispatch encodes unsent entries until the writer is full, and reports whether there is more to do.
func (k *consumer) dispatch(w *writer) (more bool) {
	l := &k.ledger
	done := 0
	for ; done < len(l.unsent) && !w.full(); done++ {
		w.sequence++
		e := l.unsent[done]
		e.sequence = w.sequence
		dispatch, err := w.outbound.convert(k.client.server, k.info.ConsumerID, &e)
		if err != nil {
			k.setAside(e, err)
			more = true
			continue
		}
		w.encode(dispatch)
		e.maybeShed(dispatch.Message)
		l.sent = append(l.sent, e)
		k.endPull()
	}
	w.outbound.forget()
	clear(l.unsent[:done])
	if done == len(l.unsent) {
		l.unsent = l.unsent[:0]
		return more
	}
	l.unsent = l.unsent[done:]
	return true
}

// maybeShed lets go of a large body that has been sent, since a prefetch of them can take gigabytes.
func (e *entry) maybeShed(sent *wire.Message) {
	const largeBody = 16 << 10
	if e.shed = len(sent.Content) > largeBody; e.shed {
		e.delivery.Shed()
	}
}

// setAside dead-letters a message that the client cannot be given. If it cannot, the
// message stays with the connection until that closes.
func (k *consumer) setAside(e entry, cause error) {
	unit := k.client.core.Begin()
	err := unit.Poison(cause.Error(), e.delivery)
	unit.CommitLater()
	k.client.logger.Warn("a message cannot be sent to an OpenWire client", "queue", e.delivery.Queue(), "error", errors.Join(cause, err))
}

// dispatchNothing ends a browse or a pull.
func (k *consumer) dispatchNothing(w *writer) {
	for _, s := range k.sources.all() {
		s.setCredit(0)
	}
	w.encode(&wire.MessageDispatch{ConsumerID: k.info.ConsumerID, Destination: k.info.Destination})
}
