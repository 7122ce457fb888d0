package svrconn

import (
	"cmp"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	// busyPace is the time between messages, beyond that of the network, below
	// which a JMS consumer is spared the round trip of an offer.
	busyPace = 5 * time.Millisecond
	// offerTime is how long a message is kept for a client that has been told of it.
	offerTime = time.Second
	// offerRepeat is how often it is told meanwhile, since it can miss a notification as it begins to wait.
	offerRepeat = 100 * time.Millisecond
)

// doubtsWaiter reports whether to check that a JMS receive is still there. One that is
// interrupted, even before it begins, leaves its request standing, and the session's next
// commit would consume the answer unseen. No check can cover the last round trip, which
// is where a busy consumer spends its time anyway.
func (g *getter) doubtsWaiter() bool {
	const tripsPerMessage = 4
	s := g.v.socket
	return s.isJMS && g.plain == nil && !g.polling && !g.forListener() && g.window == 0 &&
		!g.has(mqwire.GetBrowse|mqwire.GetAcceptTruncated|underCursor) && g.match.Token == (qmgr.Token{}) &&
		time.Since(g.lastPresent) > busyPace+tripsPerMessage*s.roundTrip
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

// offer has a receive that still waits ask again. Meanwhile the message is kept back,
// or it would be offered to every other waiter too. A message cut short would serve as
// well, but each one doubles the buffer that the client makes for every later receive.
func (g *getter) offer(d *qmgr.Delivery) {
	g.offered, g.offerMatch, g.recalled = d, g.match, true
	g.repeatOffer(d, time.Now())
}

func (g *getter) repeatOffer(d *qmgr.Delivery, began time.Time) {
	if g.offered != d || g.stopped {
		return
	}
	if time.Since(began) >= offerTime {
		g.endOffer()
		return
	}
	g.pauseStream()
	g.offerEnds = time.AfterFunc(offerRepeat, func() { g.v.socket.mailbox.post(func() { g.repeatOffer(d, began) }) })
}

// takeOffer returns the offered message if the get in hand is the same. Any other ends the offer.
func (s *source) takeOffer() *qmgr.Delivery {
	d := s.offered
	if s.role != taking || s.match != s.offerMatch {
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
