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
}

// Consumer gets messages from one queue or subscription.
type Consumer struct {
	conn         *Conn
	queue        mqwire.Handle
	subscription mqwire.Handle // NoHandle for a queue
	destination  message.Destination
	browse       bool
	op           string
}

// Consumer opens a queue, or subscribes to a topic, whose wildcards are + and #.
func (c *Conn) Consumer(ctx context.Context, destination string, options ConsumerOptions) (*Consumer, error) {
	d, err := parseDestination(destination)
	if err == nil {
		err = options.check(d)
	}
	consumer := &Consumer{conn: c, subscription: mqwire.NoHandle, destination: d, browse: options.Browse, op: "get from " + destination}
	switch {
	case err != nil:
	case d.IsTopic():
		err = consumer.subscribe(ctx, options)
	default:
		open := &mqwire.Open{Object: objectFor(d), Options: options.access()}
		open.Object.Selector.Text = options.Selector
		consumer.queue, err = c.open(ctx, open)
	}
	if err != nil {
		return nil, during("open "+destination, err)
	}
	return consumer, nil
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

func (r *Consumer) subscribe(ctx context.Context, options ConsumerOptions) error {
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
	if err := r.conn.link.do(ctx, subscribed); err != nil {
		return err
	}
	r.queue, r.subscription = subscribed.head.Handle, body.Handle
	return nil
}

// Unsubscribe deletes a durable subscription that has no consumer, and its messages.
func (c *Conn) Unsubscribe(ctx context.Context, name string) error {
	body := &mqwire.Subscribe{}
	body.Subscription.Options = mqwire.SubResume | mqwire.SubDurable | mqwire.SubManaged
	body.Subscription.Name.Text = name
	resumed := mqiCall(mqwire.TypeSubscribe, 0, body)
	err := c.link.do(ctx, resumed)
	if err == nil {
		ctx := context.WithoutCancel(ctx) // or the subscription would stay in use
		err = cmp.Or(c.closeHandle(ctx, resumed.head.Handle, 0), c.closeHandle(ctx, body.Handle, mqwire.CloseRemoveSub))
	}
	return during("unsubscribe "+name, err)
}

// TemporaryQueue creates a queue that lasts until its consumer is closed. Name
// it in a request's JMS.ReplyTo with the consumer's Destination.
func (c *Conn) TemporaryQueue(ctx context.Context) (*Consumer, error) {
	open := &mqwire.Open{
		Object:  mqwire.Object{Type: mqwire.ObjectQueue, Name: object.DefaultModelQueue, DynamicName: "AMQ.*"},
		Options: mqwire.OpenInputExclusive,
	}
	h, err := c.open(ctx, open)
	if err != nil {
		return nil, during("create a temporary queue", err)
	}
	d := message.Destination{Kind: message.TemporaryQueue, Name: open.Object.Name, QMgr: c.qmgr}
	return &Consumer{conn: c, queue: h, subscription: mqwire.NoHandle, destination: d, op: "get from " + d.Name}, nil
}

// Destination returns the queue or topic.
func (r *Consumer) Destination() message.Destination { return r.destination }

// Close ends the consumer, and its subscription unless that is durable. What it
// got stays in the connection's unit of work. If ctx has ended, the consumer
// stays open and Close can be called again.
func (r *Consumer) Close(ctx context.Context) error {
	return during("close "+r.destination.URI(), r.conn.inTurn(func() error {
		if r.subscription != mqwire.NoHandle {
			if err := r.conn.closeHandle(ctx, r.subscription, 0); err != nil {
				return err
			}
			r.subscription = mqwire.NoHandle
		}
		err := r.conn.closeHandle(ctx, r.queue, 0)
		if err == nil {
			r.queue = mqwire.NoHandle
		}
		return err
	}))
}
