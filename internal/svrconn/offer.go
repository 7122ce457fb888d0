package svrconn

import (
	"cmp"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	// busyPace is the time between messages, beyond that of the network, below
	// which a JMS consumer is spared the round trip of an offer.
	busyPace = 5 * time.Millisecond
	// offerTime is how long a message is kept for a client that has been told of it.
	offerTime = time.Second
)

// doubtsWaiter reports whether to check that a JMS receive is still there. One that is
// interrupted, even before it begins, leaves its request standing, and the session's next
// commit would consume the answer unseen. No check can cover the last round trip, which
// is where a busy consumer spends its time anyway.
func (g *getter) doubtsWaiter() bool {
	const tripsPerMessage = 4
	s := g.v.socket
	return s.isJMS && g.plain == nil && !g.forListener() && g.window == 0 &&
		!g.has(mqwire.GetBrowse|mqwire.GetAcceptTruncated|underCursor) && g.match.Token == (qmgr.Token{}) &&
		time.Since(g.lastConsumed) > busyPace+tripsPerMessage*s.roundTrip
}

// timeRoundTrip learns the network's delay from the calls with which a client sets
// itself up, since it sends the next as soon as one is answered.
func (v *conversation) timeRoundTrip(call mqwire.Type) {
	if s := v.socket; !v.answered.IsZero() {
		trip := time.Since(v.answered)
		s.roundTrip, v.answered = min(cmp.Or(s.roundTrip, trip), trip), time.Time{}
	}
	if call == mqwire.TypeInquire || call == mqwire.TypeOpen {
		v.answered = time.Now()
	}
}

// offer sends a message cut to nothing. A receive that still waits asks for it
// by its token, as it does for one that is too long. Meanwhile the message is
// kept back, or it would be offered to every other waiter too.
func (g *getter) offer(d *qmgr.Delivery, out *mqwire.AsyncMessage) {
	out.Reason, out.Data = object.TruncatedMessageFailed, mqwire.Data{}
	g.offered = d
	g.offerEnds = time.AfterFunc(offerTime, func() {
		g.v.socket.mailbox.post(func() {
			if g.offered == d && !g.stopped {
				g.endOffer()
			}
		})
	})
}

// takeOffer returns the offered message if the get in hand names it. Any other get ends the offer.
func (s *source) takeOffer() *qmgr.Delivery {
	d := s.offered
	if s.role != taking || s.match.Token != d.Token() {
		s.endOffer()
		return nil
	}
	s.offerEnds.Stop()
	s.offered = nil
	return d
}

func (s *source) endOffer() {
	if s.offered != nil {
		s.offerEnds.Stop()
		s.core.Return(s.offered)
		s.offered = nil
	}
}
