package svrconn

import (
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	// trustedWait is how long a JMS receive is taken to be still waiting. Checking
	// costs a round trip, which a busy consumer should not pay.
	trustedWait = 100 * time.Millisecond
	// offerTime is how long a message is kept for a client that has been told of it.
	offerTime = time.Second
)

// doubtsWaiter reports whether the receive may have been interrupted. The client
// then leaves its request standing, and its next commit would consume the answer unseen.
func (g *getter) doubtsWaiter() bool {
	return !g.waitingSince.IsZero() && g.window == 0 && time.Since(g.waitingSince) > trustedWait &&
		!g.has(mqwire.GetBrowse|mqwire.GetAcceptTruncated|underCursor) && g.match.Token == (qmgr.Token{})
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
