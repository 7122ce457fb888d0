package client

import (
	"cmp"
	"context"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/selector"
	"github.com/waybillmq/waybill/message"
)

// ConsumerOptions say which messages a consumer gets, and how.
type ConsumerOptions struct {
	// Selector is a JMS message selector.
	Selector string
	// Browse, on a queue, gives each message in turn and leaves it there.
	Browse bool
	// Exclusive, on a queue, shuts other consumers out.
	Exclusive bool
	// Durable, on a topic, names a subscription that collects publications while
	// no consumer is open. A changed topic or selector starts it afresh.
	Durable string
	// Shared lets several consumers divide a durable subscription among them.
	Shared bool
	// NoReadAhead has no message sent before a get asks for it, which costs a
	// round trip each. Priorities and expiry then hold up to that moment.
	NoReadAhead bool
}

// Consumer gets messages from one queue or subscription.
type Consumer struct {
	conn        *Conn
	destination message.Destination
	options     ConsumerOptions
	op          string

	// The connection's turn guards the rest.
	stream       *stream       // nil once closed
	subscription mqwire.Handle // NoHandle for a queue
}

// Consumer opens a queue, or subscribes to a topic, whose wildcards are + and #.
func (c *Conn) Consumer(ctx context.Context, destination string, options ConsumerOptions) (*Consumer, error) {
	d, err := parseDestination(destination)
	if err == nil {
		err = options.check(d)
	}
	r := &Consumer{conn: c, destination: d, options: options, op: "get from " + destination}
	if err == nil {
		err = c.withLink(ctx, func(l *link) error { return r.open(ctx, l) })
	}
	if err != nil {
		return nil, during("open "+destination, err)
	}
	return r, nil
}

func (r *Consumer) open(ctx context.Context, l *link) error {
	if r.destination.IsTopic() {
		return r.subscribe(ctx, l)
	}
	open := &mqwire.Open{Object: objectFor(r.destination), Options: r.options.access()}
	open.Object.Selector.Text = r.options.Selector
	queue, err := l.open(ctx, open)
	if err == nil {
		r.attach(l, queue, mqwire.NoHandle)
	}
	return err
}

func (r *Consumer) attach(l *link, queue, subscription mqwire.Handle) {
	r.stream, r.subscription = &stream{link: l, handle: queue, onDemand: r.options.Browse || r.options.NoReadAhead}, subscription
	switch {
	case r.options.Browse:
		r.stream.flags = mqwire.FlowBrowse
	case !r.conn.cfg.Mode.automatic():
		r.stream.flags = mqwire.FlowSyncpoint
	}
	r.stream.restart()
}

func (o *ConsumerOptions) check(d message.Destination) error {
	// The queue manager would send back only the reason code, not the position.
	if _, err := selector.Parse(o.Selector); err != nil {
		return failure(object.SelectorSyntaxError, err)
	}
	if d.IsTopic() && (o.Browse || o.Exclusive) || d.IsQueue() && o.Durable != "" || o.Shared && o.Durable == "" || o.Browse && o.Exclusive {
		return failuref(object.OptionsError, "a queue takes Browse or Exclusive, and a topic takes Durable, which Shared needs")
	}
	return nil
}

func (o *ConsumerOptions) access() mqwire.OpenOptions {
	switch {
	case o.Browse:
		return mqwire.OpenBrowse
	case o.Exclusive:
		return mqwire.OpenInputExclusive
	default:
		return mqwire.OpenInputShared
	}
}

func (r *Consumer) subscribe(ctx context.Context, l *link) error {
	options := &r.options
	body := &mqwire.SPISubscribe{Flags: mqwire.SubReplace, QueueOptions: mqwire.OpenInputShared}
	asked := &body.Subscription
	asked.Options = mqwire.SubCreate | mqwire.SubManaged | mqwire.SubWildcardTopic | mqwire.SubFailIfQuiescing
	asked.Topic.Text, asked.Selector.Text, asked.Name.Text = r.destination.Name, options.Selector, options.Durable
	if options.Durable != "" {
		asked.Options |= mqwire.SubDurable | mqwire.SubResume
	}
	if options.Shared {
		body.Flags |= mqwire.SubShared
	}
	subscribed := mqiCall(mqwire.TypeSPI, 0, &mqwire.SPI{Verb: mqwire.VerbSubscribe}, body)
	if err := l.do(ctx, subscribed); err != nil {
		return err
	}
	r.attach(l, subscribed.head.Handle, body.Handle)
	return nil
}

// Unsubscribe deletes a durable subscription that has no consumer, and its messages.
func (c *Conn) Unsubscribe(ctx context.Context, name string) error {
	body := &mqwire.Subscribe{}
	body.Subscription.Options = mqwire.SubResume | mqwire.SubDurable | mqwire.SubManaged
	body.Subscription.Name.Text = name
	resumed := mqiCall(mqwire.TypeSubscribe, 0, body)
	return during("unsubscribe "+name, c.withLink(ctx, func(l *link) error {
		if err := l.do(ctx, resumed); err != nil {
			return err
		}
		ctx := context.WithoutCancel(ctx) // or the subscription would stay in use
		return cmp.Or(l.closeHandle(ctx, resumed.head.Handle, 0), l.closeHandle(ctx, body.Handle, mqwire.CloseRemoveSub))
	}))
}

// TemporaryQueue creates a queue that lasts until its consumer is closed. Name
// it in a request's JMS.ReplyTo with the consumer's Destination.
func (c *Conn) TemporaryQueue(ctx context.Context) (*Consumer, error) {
	open := &mqwire.Open{
		Object:  mqwire.Object{Type: mqwire.ObjectQueue, Name: object.DefaultModelQueue, DynamicName: "AMQ.*"},
		Options: mqwire.OpenInputExclusive,
	}
	r := &Consumer{conn: c}
	err := c.withLink(ctx, func(l *link) error {
		queue, err := l.open(ctx, open)
		r.attach(l, queue, mqwire.NoHandle)
		return err
	})
	if err != nil {
		return nil, during("create a temporary queue", err)
	}
	r.destination = message.Destination{Kind: message.TemporaryQueue, Name: open.Object.Name, QMgr: c.QMgr()}
	r.op = "get from " + open.Object.Name
	return r, nil
}

// Destination returns the queue or topic.
func (r *Consumer) Destination() message.Destination { return r.destination }

// Close ends the consumer, and its subscription unless that is durable. What it
// got stays in the connection's unit of work, and what was only sent ahead goes
// back. If ctx has ended, the consumer stays open and Close can be called again.
func (r *Consumer) Close(ctx context.Context) error {
	return during("close "+r.destination.URI(), r.conn.inTurn(func() error {
		s := r.stream
		if s == nil {
			return errConsumerClosed
		}
		l := s.link
		l.mu.Lock()
		if !s.idle() && !r.options.Browse {
			s.restart()
		}
		l.mu.Unlock()
		var err error
		if r.subscription != mqwire.NoHandle {
			if err = l.closeHandle(ctx, r.subscription, 0); err == nil {
				r.subscription = mqwire.NoHandle
			}
		}
		if err == nil {
			err = l.closeHandle(ctx, s.handle, 0)
		}
		if err = r.conn.unlessGone(err); err == nil {
			l.mu.Lock()
			delete(l.streams, s.handle)
			l.mu.Unlock()
			r.stream = nil
		}
		return err
	}))
}

var errConsumerClosed = failuref(object.ObjectHandleError, "the consumer is closed")
