package client

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Producer puts messages to one queue or topic. It is safe for concurrent use.
type Producer struct {
	conn        *Conn
	handle      mqwire.Handle
	destination message.Destination
	overrides   overrides
	op          string
}

// Producer opens a queue or topic for putting. The URI options targetClient,
// persistence, priority and expiry outrank the connection and each message.
func (c *Conn) Producer(ctx context.Context, destination string) (_ *Producer, err error) {
	p := &Producer{conn: c, overrides: overrides{target: c.target}, op: "put to " + destination}
	if p.destination, err = parseDestination(destination); err == nil {
		err = p.overrides.parse(p.destination.Options)
	}
	if err == nil {
		p.handle, err = c.open(ctx, &mqwire.Open{Object: objectFor(p.destination), Options: mqwire.OpenOutput})
	}
	if err != nil {
		return nil, during("open "+destination, err)
	}
	return p, nil
}

// Close frees the producer's handle. Closing the connection does so too.
func (p *Producer) Close(ctx context.Context) error {
	return during("close "+p.destination.URI(), p.conn.closeHandle(ctx, p.handle, 0))
}

// Put sends m, and sets its ID and PutTime. Outside a transaction, a persistent
// message is on disk when Put returns.
func (p *Producer) Put(ctx context.Context, m *message.Message) error { return p.put(ctx, m, 0) }

// Retain publishes m like Put, and has the topic keep it for later subscribers.
func (p *Producer) Retain(ctx context.Context, m *message.Message) error {
	return p.put(ctx, m, mqwire.PutRetain)
}

func (p *Producer) put(ctx context.Context, m *message.Message, options mqwire.PutOptions) error {
	s, err := p.prepare(m, options)
	if err == nil {
		err = p.conn.link.send(ctx, s.call)
	}
	if err == nil {
		err = p.finish(ctx, s)
	}
	return during(p.op, err)
}

// PutAll puts the messages in order without waiting between them, so that they
// share round trips and disk writes. Outside a transaction each stands alone:
// if only some are put, the error is a BatchError.
func (p *Producer) PutAll(ctx context.Context, messages []*message.Message) (err error) {
	sendings, calls := make([]*sending, len(messages)), make([]*call, len(messages))
	for i, m := range messages {
		if sendings[i], err = p.prepare(m, 0); err != nil {
			return during(p.op, err)
		}
		calls[i] = sendings[i].call
	}
	// If the connection breaks part of the way, waiting tells what became of each.
	if err := p.conn.link.send(ctx, calls...); err != nil && err == ctx.Err() { //nolint:errorlint // a broken connection may wrap it
		return err
	}
	outcomes := make(BatchError, len(messages))
	for i, s := range sendings {
		outcomes[i] = during(p.op, p.finish(ctx, s))
	}
	if cmp.Or(outcomes...) == nil {
		return nil
	}
	return outcomes
}

// A sending is a put on its way.
type sending struct {
	message *message.Message
	body    mqwire.SPIPut
	call    *call
}

func (p *Producer) prepare(m *message.Message, options mqwire.PutOptions) (*sending, error) {
	if i := slices.IndexFunc(m.Properties, unsendable); i >= 0 {
		return nil, failuref(object.RFHError, "property %s has the type %T, which MQ lacks", m.Properties[i].Name, m.Properties[i].Value)
	}
	now := time.Now()
	shown := p.present(*m, now)
	if shown.Len() > p.conn.maxMessage {
		return nil, failuref(object.MessageTooBigForChannel, "it has %d bytes, and the channel's MAXMSGL is %d", shown.Len(), p.conn.maxMessage)
	}
	s := &sending{message: m}
	s.body.MD = message.MQMD{Descriptor: shown.Descriptor, Version: 2}
	s.body.Data = mqwire.Data{Headers: shown.Header, Body: shown.Body}
	s.body.Options = options | mqwire.PutNewID | mqwire.PutFailIfQuiescing | mqwire.PutNoSyncpoint
	if p.conn.mode == Transacted {
		s.body.Options ^= mqwire.PutNoSyncpoint | mqwire.PutSyncpoint
	}
	switch delay := m.NotBefore.Sub(now); {
	case delay <= 0:
		s.call = mqiCall(mqwire.TypePut, p.handle, &s.body.Put)
	case delay >= math.MaxInt32*time.Millisecond:
		return nil, failuref(object.OptionsError, "a delivery can be delayed by 24 days at most")
	default:
		s.body.DelayMillis = int32(delay.Milliseconds() + 1)
		s.call = mqiCall(mqwire.TypeSPI, p.handle, &mqwire.SPI{Verb: mqwire.VerbPut}, &s.body)
	}
	return s, nil
}

// present works on a copy of the message, which may be one that was received.
func (p *Producer) present(m message.Message, now time.Time) message.Presented {
	m.Topic, m.Retained, m.JMS.MessageID = "", false, ""
	m.Type = cmp.Or(m.Type, message.Datagram)
	m.FillDescriptor()
	p.overrides.apply(&m, now)
	if p.overrides.target == TargetMQ {
		return m.Present(message.NoProperties, nil)
	}
	m.JMS.Destination, m.JMS.Timestamp, m.JMS.Expiration = p.destination, now, m.Expires
	return m.Present(message.AllProperties, make([]byte, 0, usualHeaderLen))
}

const usualHeaderLen = 256

func unsendable(p message.Property) bool {
	switch p.Value.(type) {
	case nil, bool, int, int8, int16, int32, int64, float32, float64, string, []byte:
		return false
	default:
		return true
	}
}

func (p *Producer) finish(ctx context.Context, s *sending) error {
	err := p.conn.link.wait(ctx, s.call)
	if err == nil {
		s.message.ID, s.message.PutTime = s.body.MD.ID, s.body.MD.PutTime
	}
	return err
}
