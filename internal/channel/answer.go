package channel

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// Serve runs a receiver for the queue manager whose initial data has been read
// from conn, until either end stops. A deadline on conn bounds the handshake.
func (s *Service) Serve(conn net.Conn, from qmgr.Link, proposal mqwire.InitialData) {
	p, out := pair{proposal.Channel, proposal.QMgr}, mqwire.NewWriter(conn)
	if !isWaybill(&proposal) || object.QMgr.CheckName(p.partner) != nil {
		s.report(foreignPartner(p.channel, from.Address, fmt.Sprintf("It calls itself %q, of product %q", p.partner, proposal.Product)))
		out.Send(mqwire.Header{Scope: mqwire.Unshared, Type: mqwire.TypeStatus, Flags: mqwire.FlagError | mqwire.FlagClosing}, new(mqwire.StatusNegotiationFailed))
		_ = out.Flush() // the refusal is logged, whether or not it arrives
		return
	}
	if sendInitialData(out, p.channel, s.core.Name(), terms{}) != nil {
		return
	}
	r := &receiver{service: s, pair: p, link: newLink(conn), handles: map[message.TransmitHeader]*qmgr.Handle{}}
	r.address, _, _ = net.SplitHostPort(from.Address)
	r.init(object.New(object.ReceiverChannel, p.channel))
	defer close(r.done)
	defer r.force()
	defer context.AfterFunc(r.forced, r.link.close)()

	h, err := expect(r.link, frameHello, readHello)
	if err != nil {
		s.report(s.explain(p.channel, err), "channel", p.channel, "partner", from.Address)
		return
	}
	if refusal := r.admit(from, h); refusal != nil {
		r.refuse(refusal, from)
		return
	}
	defer r.conn.Close()
	if h.ping {
		_ = r.link.sendNow(frameWelcome, (&welcome{r.terms, sequence.Standing{Self: s.origin}}).append) // only the sender needs to know
		return
	}
	refusal := r.takeOver()
	defer r.unregister()
	if refusal != nil {
		r.refuse(refusal, from)
		return
	}
	r.run()
}

func (r *receiver) refuse(refusal *problem, from qmgr.Link) {
	r.service.report(refusal, "channel", r.channel, "partner", r.partner+" at "+from.Address)
	_ = r.link.sendNow(frameEnd, appendProblem(refusal)) // it is logged, whether or not it arrives
}

// admit connects the partner to the core, or says why not.
func (r *receiver) admit(from qmgr.Link, h hello) *problem {
	s, here := r.service, r.service.core.Name()
	def, defined := s.core.Lookup(object.Channels, r.channel)
	if refusal := refusalOf(r.channel, here, def, defined); refusal != nil {
		return refusal
	}
	conn, err := s.core.Connect(qmgr.Client{
		Protocol: qmgr.Partner, Link: from, Channel: r.channel, User: h.user, Password: h.password,
		PartnerQMgr: r.partner, Application: "receiver channel", Stop: r.force,
	})
	if errors.Is(err, object.QMgrStopping) {
		return qmgrEnding(r.channel, here)
	} else if err != nil {
		return notAdmitted(r.channel, here) // the core has logged the reason
	}
	r.def, r.terms = def, termsOf(def).meet(h.terms)
	if h.wrap != r.wrap {
		conn.Close()
		return unequalWraps(r.channel, r.partner, here, h.wrap, r.wrap)
	}
	r.conn, r.unit = conn, conn.Begin()
	r.update(func(status *object.ChannelStatus) { status.User = conn.Identity().User })
	r.attach(r.link, r.terms, r.partner, r.address)
	return nil
}

// takeOver makes r the only receiver for its partner. One from an earlier
// connection may not have noticed the loss, and may still hold batches to commit.
func (r *receiver) takeOver() *problem {
	s := r.service
	for {
		s.mu.Lock()
		old, closed := s.receivers[r.pair], s.open.Err() != nil
		if old == nil && !closed {
			s.receivers[r.pair] = r
		}
		s.mu.Unlock()
		if closed {
			return qmgrEnding(r.channel, s.core.Name())
		}
		if old == nil {
			break
		}
		old.stop(true)
		<-old.done
	}
	// The earlier one's commits must show in the standing that this one tells.
	if s.core.Sync() != nil {
		return qmgrEnding(r.channel, s.core.Name())
	}
	def, defined := s.settledDefinition(r.channel)
	return refusalOf(r.channel, s.core.Name(), def, defined)
}

func (r *receiver) unregister() {
	s := r.service
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.receivers[r.pair] == r {
		delete(s.receivers, r.pair)
	}
}

// bind tells the sender where this end stands, and stores where they start.
func (r *receiver) bind() error {
	s := r.service
	own := s.standing(r.pair)
	if err := r.link.sendNow(frameWelcome, (&welcome{r.terms, own}).append); err != nil {
		return err
	}
	if _, err := r.link.in.Peek(frameHeaderLen); err != nil {
		return err
	}
	if r.link.holds(frameMismatch) {
		theirs, err := expect(r.link, frameMismatch, sequence.ReadStanding)
		if err != nil {
			return err
		}
		if plan := sequence.Reconcile(theirs, own, r.wrap, 0); plan.Mismatch != nil {
			return mismatchProblem(r.channel, plan.Mismatch)
		}
		return malformed("the sender sees a mismatch where there is none")
	}

	var err error
	if r.ledger, err = expect(r.link, frameBegin, sequence.ReadLedger); err != nil {
		return err
	}
	if err := s.bind(r.pair, record{r.ledger, r.address}, own.Reset); err != nil {
		return err
	}
	r.showPartnerAt(r.ledger.Last.Number)
	r.stored.Store(uint64(r.ledger.Last.LUWID))
	return r.confirm()
}
