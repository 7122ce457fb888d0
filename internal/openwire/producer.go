package openwire

import (
	"errors"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// A producer that names a destination with each message keeps this many open.
const maxOpenDestinations = 128

// producer keeps the destinations that it sends to open.
type producer struct {
	windowed bool
	targets  map[wire.Destination][]target
	withdraw func() // its advisories; nil if it has none
}

// target is one member of a destination, open for sending.
type target struct {
	handle *qmgr.Handle
	name   message.Destination
}

func (cl *client) onProducerInfo(info *wire.ProducerInfo) error {
	if info.ProducerID == nil {
		return missing("producer id")
	}
	if cl.producers[*info.ProducerID] != nil {
		return nil
	}
	p := &producer{windowed: info.WindowSize > 0}
	// The client itself refuses to send to a temporary destination that has gone.
	if d := info.Destination; d != nil && !isTemporary(*d) {
		if _, err := p.open(cl, *d); err != nil {
			return err
		}
		p.withdraw = cl.server.advisories.addProducer(info)
	}
	cl.producers[*info.ProducerID] = p
	return nil
}

func (cl *client) closeProducer(id wire.ProducerID) {
	if p := cl.producers[id]; p != nil {
		delete(cl.producers, id)
		p.closeTargets()
		if p.withdraw != nil {
			p.withdraw()
		}
	}
}

func (cl *client) closeProducers(matches func(wire.ProducerID) bool) {
	for id := range cl.producers {
		if matches(id) {
			cl.closeProducer(id)
		}
	}
}

func (p *producer) open(cl *client, d wire.Destination) ([]target, error) {
	if targets, ok := p.targets[d]; ok {
		return targets, nil
	}
	if err := checkDestination(&d); err != nil {
		return nil, err
	}
	var targets []target
	for _, member := range members(d) {
		h, err := cl.openForSending(member)
		if err != nil {
			closeAll(targets)
			return nil, err
		}
		targets = append(targets, target{h, modelDestination(&member)})
	}
	if p.targets == nil || len(p.targets) == maxOpenDestinations {
		p.closeTargets()
		p.targets = map[wire.Destination][]target{}
	}
	p.targets[d] = targets
	return targets, nil
}

func (cl *client) openForSending(d wire.Destination) (*qmgr.Handle, error) {
	switch {
	case isWildcard(d):
		return nil, invalidDestination.errorf("Waybill does not support sending to a wildcard, as in %s: list the destinations, with commas", d.Name)
	case isTopic(d):
		return cl.core.OpenTopic("", modelDestination(&d).Name)
	}
	return cl.openQueue(d, qmgr.Output)
}

func (p *producer) closeTargets() {
	for _, targets := range p.targets {
		closeAll(targets)
	}
	p.targets = nil
}

func closeAll(targets []target) {
	for _, t := range targets {
		t.handle.Close()
	}
}

// send is a message from a client, ready to put.
type send struct {
	destination wire.Destination
	message     *message.Message
	options     qmgr.PutOptions
	// windowAck gives the producer its window back, once the message is dealt with. It may be nil.
	windowAck *wire.ProducerAck
}

func (cl *client) onMessage(w *wire.Message) error {
	p, s := &cl.stray, send{}
	if w.ProducerID != nil {
		if opened := cl.producers[*w.ProducerID]; opened != nil {
			p = opened
		}
	}
	if p.windowed && !w.ResponseRequired {
		s.windowAck = &wire.ProducerAck{ProducerID: w.ProducerID, Size: w.WindowCost()}
	}
	err := cl.readSend(w, &s)
	switch {
	case w.TransactionID != nil:
		err = cl.sendInTransaction(w, p, &s, err)
	case err == nil:
		err = cl.sendAlone(&w.Header, p, &s)
	}
	cl.releaseWindow(&s)
	return err
}

func (cl *client) releaseWindow(s *send) {
	if s.windowAck != nil {
		cl.post(s.windowAck)
	}
}

func (cl *client) readSend(w *wire.Message, s *send) (err error) {
	if w.Destination == nil {
		return checkDestination(nil)
	}
	s.destination = *w.Destination
	if s.message, err = toModel(w); err != nil {
		return err
	}
	if w.ReplyTo != nil {
		cl.server.requests.remember(s.message)
	}
	// Only a failover client resends, and it may claim no ids but its own.
	if id := w.MessageID; cl.faultTolerant && id.Text == "" && id.Producer.Connection == cl.id {
		text := s.message.JMS.MessageID
		s.options.Send = qmgr.Send{Producer: text[:strings.LastIndexByte(text, ':')], Number: id.Sequence}
	}
	return nil
}

// sendAlone deals with a send outside any transaction.
func (cl *client) sendAlone(request *wire.Header, p *producer, s *send) error {
	err := cl.backlog.obstacle(s.destination)
	if err == nil {
		several := s.isSeveral()
		if several {
			cl.flushSends()
		}
		if err = p.put(cl, cl.sends, s); err != nil && several {
			_ = cl.sends.Rollback() // only a branch can fail to
		}
	}
	switch {
	case err == nil && request.ResponseRequired:
		cl.commits.Start(cl.sends, cl.responder(request))
		return errAnswersLater
	case err != nil && !request.ResponseRequired && qmgr.IsFull(err):
		cl.park(*s, err)
		s.windowAck = nil
		return nil
	}
	return err
}

// isSeveral reports whether the send may take more than one put, and so fail half done.
func (s *send) isSeveral() bool {
	return isComposite(s.destination) || hasSchedule(s.message.Properties)
}

// put adds the send to a unit of work.
func (p *producer) put(cl *client, unit *qmgr.Unit, s *send) error {
	targets, err := p.open(cl, s.destination)
	if err != nil {
		return err
	}
	var one [1]*message.Message
	messages, err := appendScheduled(one[:0], s.message)
	if err != nil {
		return err
	}
	for _, t := range targets {
		if t.name.Kind == message.TemporaryTopic && cl.server.findTemporary(t.name.Name) == nil {
			return errGone(s.destination)
		}
		for _, m := range messages {
			if isComposite(s.destination) {
				m = new(*m)
				m.JMS.OriginalDestination, m.JMS.Destination = m.JMS.Destination, t.name
			}
			if err := unit.Put(t.handle, m, s.options); err != nil {
				if errors.Is(err, object.QueueDeleted) {
					p.closeTargets() // a failover client makes its temporary queues again
				}
				return err
			}
		}
	}
	return nil
}
