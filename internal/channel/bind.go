package channel

import (
	"context"
	"math/rand/v2"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// newLUWID is random, so that not even a restored queue manager repeats one.
func newLUWID() sequence.LUWID { return sequence.LUWID(max(rand.Uint64(), 1)) }

func readLUWID(r *v.Reader) sequence.LUWID { return sequence.LUWID(r.Uint()) }

// attempt connects, and moves messages until something ends that. It returns nil
// for a stop in good order, or if the channel may no longer run.
func (snd *sender) attempt() error {
	s := snd.service
	snd.bound, snd.delivered = false, false
	def, ok := s.settledDefinition(snd.def.Name)
	if !ok || def.Type != object.SenderChannel || def.Int(object.Stopped) == object.Yes {
		return nil
	}
	snd.def = def
	snd.enter(object.ChannelBinding, object.SubstateConnect)

	ctx, hangUp := context.WithCancel(snd.forced)
	defer hangUp()
	conn, err := s.core.Connect(qmgr.Client{Protocol: qmgr.Internal, Channel: def.Name, Application: "sender channel", Stop: hangUp})
	if err != nil {
		return err
	}
	defer conn.Close()
	consumer, err := s.openXmitQueue(conn, def)
	if err != nil {
		return unusableXmitQueue(def, err)
	}

	// Until messages move, there is nothing that a stop should wait for.
	bindingEnds := context.AfterFunc(snd.stopping, hangUp)
	a, err := s.call(ctx, def, false)
	if err != nil {
		return err
	}
	release, ok := s.claimBatches(def.Name)
	if !ok {
		return object.Errorf(object.ChannelInUse, "RESOLVE CHANNEL is under way")
	}
	defer release()
	t := &transfer{sender: snd, answered: a, pair: pair{def.Name, a.standing.Self.QMgr}, conn: conn, consumer: consumer}
	snd.attach(a.link, a.terms, t.partner, a.address)
	if err := t.bind(); err != nil {
		return err
	}
	bindingEnds()
	defer a.link.begin(a.terms)()
	snd.bound = true
	snd.enter(object.ChannelRunning, object.SubstateGet)
	s.noteProblem(pair{channel: def.Name}, nil)
	return t.run()
}

// openXmitQueue takes the queue for itself, as a second reader would break the order.
func (s *Service) openXmitQueue(conn *qmgr.Conn, def object.Definition) (*qmgr.Consumer, error) {
	name := def.Text(object.TransmissionQueue)
	switch queue, ok := s.core.Lookup(object.Queues, name); {
	case !ok:
	case queue.Type != object.LocalQueue || queue.Int(object.Usage) != object.UsageTransmission:
		return nil, object.Errorf(object.XmitQueueUsageError, "%s is not a local queue with USAGE(XMITQ)", name)
	case queue.Int(object.InhibitGet) == object.Inhibited:
		return nil, object.Errorf(object.GetInhibited, "queue %s has GET(DISABLED)", name)
	}
	h, err := conn.Open(qmgr.OpenRequest{Queue: name, Access: qmgr.InputExclusive})
	if err != nil {
		return nil, err
	}
	return h.Consume(qmgr.ConsumeOptions{})
}

// bind settles what is in doubt, and has both ends store where they start.
func (t *transfer) bind() error {
	s := t.service
	doubt := s.doubt(t.channel)
	if len(doubt.batches) > 0 && doubt.partner != t.partner {
		return t.leave(doubtElsewhere(t.channel, doubt.partner, t.partner))
	}
	own := s.standing(t.pair)
	own.InDoubt = doubt.batches
	plan := sequence.Reconcile(own, t.standing, t.wrap, newLUWID())
	if plan.Settled {
		if err := s.settle(doubt.units, plan.Commit); err != nil {
			return err
		}
	}
	if plan.Mismatch != nil {
		t.showPartnerAt(plan.Mismatch.Expected - 1)
		_ = t.link.sendNow(frameMismatch, own.Append) // the mismatch matters more than a lost link
		t.link.linger()
		return mismatchProblem(t.channel, plan.Mismatch)
	}

	if err := t.link.sendNow(frameBegin, sequence.Ledger{Last: plan.Start, Partner: own.Self}.Append); err != nil {
		return err
	}
	if _, err := expect(t.link, frameConfirm, readLUWID); err != nil {
		return err
	}
	t.showPartnerAt(plan.Start.Number)
	t.window.chain.Ledger = sequence.Ledger{Last: plan.Start, Partner: t.standing.Self}
	return s.bind(t.pair, record{t.window.chain.Ledger, t.address}, own.Reset)
}

// leave tells the receiver why the sender goes no further.
func (t *transfer) leave(p *problem) error {
	_ = t.link.sendNow(frameEnd, appendProblem(p)) // p matters more than a lost link
	return p
}
