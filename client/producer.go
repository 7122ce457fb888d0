package client

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Producer puts messages to one queue or topic. It is safe for concurrent use.
type Producer struct {
	conn        *Conn
	destination message.Destination
	overrides   overrides
	op          string

	opened atomic.Pointer[opened] // nil once closed
	// reopening is held while opened changes.
	reopening sync.Mutex
}

// opened is a handle, with the link on which it is good.
type opened struct {
	link   *link
	handle mqwire.Handle
}

// Producer opens a queue or topic for putting. The URI options targetClient,
// persistence, priority and expiry outrank the connection and each message.
func (c *Conn) Producer(ctx context.Context, destination string) (_ *Producer, err error) {
	p := &Producer{conn: c, overrides: overrides{target: c.cfg.Target}, op: "put to " + destination}
	if p.destination, err = parseDestination(destination); err == nil {
		err = p.overrides.parse(p.destination.Options)
	}
	if err == nil {
		err = c.withLink(ctx, func(l *link) error { return p.open(ctx, l) })
	}
	if err != nil {
		return nil, during("open "+destination, err)
	}
	return p, nil
}

func (p *Producer) open(ctx context.Context, l *link) error {
	h, err := l.open(ctx, &mqwire.Open{Object: objectFor(p.destination), Options: mqwire.OpenOutput})
	if err == nil {
		p.opened.Store(&opened{l, h})
	}
	return err
}

var errProducerClosed = failuref(object.ObjectHandleError, "the producer is closed")

// Close frees the producer's handle. Closing the connection does so too.
func (p *Producer) Close(ctx context.Context) error {
	p.reopening.Lock()
	defer p.reopening.Unlock()
	err := errProducerClosed
	if o := p.opened.Load(); o != nil {
		err = p.conn.unlessGone(o.link.closeHandle(ctx, o.handle, 0))
	}
	if err == nil {
		p.opened.Store(nil)
	}
	return during("close "+p.destination.URI(), err)
}

// Put sends m, and sets its ID and PutTime. The caller may then change m.
//
// Outside a transaction, a persistent message is on disk when Put returns. One that
// is marked NotPersistent is only on its way: if it is refused, a later Put, Flush
// or Close returns a LateError. In a transaction, a later refusal fails the commit.
// A Put that returns an error itself is no part of the transaction.
func (p *Producer) Put(ctx context.Context, m *message.Message) error {
	return during(p.op, p.put(ctx, m, 0))
}

// Retain publishes m like Put, and has the topic keep it for later subscribers.
func (p *Producer) Retain(ctx context.Context, m *message.Message) error {
	return during(p.op, p.put(ctx, m, mqwire.PutRetain))
}

func (p *Producer) put(ctx context.Context, m *message.Message, options mqwire.PutOptions) error {
	o, err := p.begin(ctx)
	if err != nil {
		return err
	}
	l, now, transacted := o.link, time.Now(), p.conn.cfg.Mode == Transacted
	if transacted || *cmp.Or(p.overrides.persistence, &m.Persistence) == message.NotPersistent {
		options |= mqwire.PutAsync
	}
	asked, err := p.send(o, m, options, now)
	switch {
	case err != nil:
	case asked != nil:
		l.report()
		err = l.flush()
	case transacted:
	case l.markIfDue(len(m.Body)):
		err = l.flush()
	default:
		err = l.flushSoon(now)
	}
	if l.unlock(); err != nil || asked == nil {
		return err
	}
	return l.wait(ctx, asked)
}

// PutAll puts the messages in order without waiting between them, so that they
// share round trips and disk writes. Outside a transaction each stands alone, and
// PutAll waits for the fate of each, persistent or not. If only some are put, the
// error is a BatchError.
func (p *Producer) PutAll(ctx context.Context, messages []*message.Message) error {
	o, err := p.begin(ctx)
	if err != nil {
		return during(p.op, err)
	}
	var options mqwire.PutOptions
	if p.conn.cfg.Mode == Transacted {
		options = mqwire.PutAsync
	}
	l, now := o.link, time.Now()
	calls, outcomes := make([]*call, len(messages)), make(BatchError, len(messages))
	for i, m := range messages {
		calls[i], outcomes[i] = p.send(o, m, options, now)
	}
	if cmp.Or(calls...) != nil {
		l.report()
		_ = l.flush() // if the connection breaks part of the way, waiting tells what became of each
	}
	l.unlock()
	for i, asked := range calls {
		if asked != nil {
			outcomes[i] = l.wait(ctx, asked)
		}
		outcomes[i] = during(p.op, outcomes[i])
	}
	if cmp.Or(outcomes...) == nil {
		return nil
	}
	return outcomes
}

// begin reports the failure of earlier puts, or else takes the writing lock.
func (p *Producer) begin(ctx context.Context) (*opened, error) {
	l, err := p.conn.linkForPut(ctx)
	if err != nil {
		return nil, err
	}
	o := p.opened.Load()
	if o == nil || o.link != l {
		if o, err = p.reopen(ctx, l); err != nil {
			return nil, err
		}
	}
	l.mu.Lock()
	err = l.await(ctx, func() bool { return l.lagging == nil || l.lagging.done })
	refused := len(l.refused) > 0
	l.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if refused {
		// Those still on their way are waited for, so that one error tells of all.
		if err := p.conn.confirmPuts(ctx, l); err != nil {
			return nil, err
		}
	}
	return o, l.lock(ctx)
}

// send adds a put to what is being written. It returns the call, if that will be answered.
func (p *Producer) send(o *opened, m *message.Message, options mqwire.PutOptions, now time.Time) (asked *call, err error) {
	l, transacted := o.link, p.conn.cfg.Mode == Transacted
	out, ready := &l.outgoing, &l.message
	defer func() { ready.Body, ready.Properties = nil, nil }()
	if options |= mqwire.PutNoSyncpoint; transacted {
		options ^= mqwire.PutNoSyncpoint | mqwire.PutSyncpoint
	}
	*ready = *m
	if p.prepare(ready, now); ready.Persistence > message.NotPersistent {
		return nil, failuref(object.PersistenceError, "%d is not a persistence", ready.Persistence)
	}
	out.head, out.body = mqwire.Call{Handle: o.handle}, mqwire.Compact{Options: options, Message: ready}

	kind, parts, size := mqwire.TypeCompactPut, []mqwire.Part{&out.head, &out.body}, ready.Size()
	if !mqwire.IsCompact(ready) {
		put, err := p.present(ready, options, now)
		if err != nil {
			return nil, err
		}
		kind, parts[1], size = mqwire.TypePut, &put.Put, put.Data.Len()
		if put.DelayMillis > 0 {
			options &^= mqwire.PutAsync // such a put is always answered
			kind, parts = mqwire.TypeSPI, []mqwire.Part{&out.head, &mqwire.SPI{Verb: mqwire.VerbPut}, put}
		}
	}
	if size > l.maxMessage {
		return nil, failuref(object.MessageTooBigForChannel, "it has %d bytes, and the channel's MAXMSGL is %d", size, l.maxMessage)
	}
	if err := l.notePut(transacted, options&mqwire.PutAsync != 0); err != nil {
		return nil, err
	}
	request := uint32(mqwire.AsyncRequest)
	if options&mqwire.PutAsync == 0 {
		asked = &call{}
		asked.answer = &asked.head
		request = l.register(asked)
	}
	l.out.Send(conversationHeader(kind, request, 0), parts...)
	m.ID, m.PutTime = ready.ID, now
	return asked, nil
}

// markIfDue keeps puts that wait for no answer within two marks of the queue manager.
// Left to fill the socket's buffers, they crowd out the consumers of their queue.
func (l *link) markIfDue(bodyLen int) bool {
	const markBytes, overhead = mqwire.StreamBytes / 4, 256
	if l.unmarked += bodyLen + overhead; l.unmarked < markBytes {
		return false
	}
	l.mu.Lock()
	l.lagging = l.mark
	l.mu.Unlock()
	l.mark, l.unmarked = mqiCall(mqwire.TypeStat, 0, &mqwire.Stat{}), 0
	l.ask(l.mark)
	return true
}

// notePut records what a break would cost from now on, unless it has happened.
func (l *link) notePut(transacted, async bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.uncommitted, l.unconfirmed = l.uncommitted || transacted, l.unconfirmed || async && !transacted
	}
	return l.err
}

// prepare works on a copy of the message, which may be one that was received.
func (p *Producer) prepare(m *message.Message, now time.Time) {
	m.Topic, m.Retained, m.JMS.MessageID = "", false, ""
	m.Type = cmp.Or(m.Type, message.Datagram)
	m.FillDescriptor()
	m.ID = p.conn.newID()
	p.overrides.apply(m, now)
	if m.JMS.ReplyTo.IsQueue() {
		m.JMS.ReplyTo.Kind = message.Queue // MQ has no other kind
	}
	switch {
	case p.overrides.target == TargetJMS:
		m.JMS.Destination, m.JMS.Timestamp, m.JMS.Expiration = p.destination, now, m.Expires
	case mqwire.IsCompact(m):
		m.JMS, m.Properties = message.JMS{}, nil
	}
}

// present makes an MQ put of a message that is not compact.
func (p *Producer) present(m *message.Message, options mqwire.PutOptions, now time.Time) (*mqwire.SPIPut, error) {
	if i := slices.IndexFunc(m.Properties, unsendable); i >= 0 {
		return nil, failuref(object.RFHError, "property %s has the type %T, which MQ lacks", m.Properties[i].Name, m.Properties[i].Value)
	}
	choice := message.AllProperties
	if p.overrides.target == TargetMQ {
		choice = message.NoProperties
	}
	shown, put := m.Present(choice, nil), &mqwire.SPIPut{}
	put.MD, put.Options = message.MQMD{Descriptor: shown.Descriptor, Version: 2}, options
	put.Data = mqwire.Data{Headers: shown.Header, Body: shown.Body}
	switch delay := m.NotBefore.Sub(now); {
	case delay >= math.MaxInt32*time.Millisecond:
		return nil, failuref(object.OptionsError, "a delivery can be delayed by 24 days at most")
	case delay > 0:
		put.DelayMillis = int32(delay.Milliseconds() + 1)
	}
	return put, nil
}

func unsendable(p message.Property) bool {
	switch p.Value.(type) {
	case nil, bool, int, int8, int16, int32, int64, float32, float64, string, []byte:
		return false
	default:
		return true
	}
}
