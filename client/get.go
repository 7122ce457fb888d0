package client

import (
	"cmp"
	"context"
	"errors"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// dupsOKBatch is the most messages that DupsOK leaves unacknowledged.
const dupsOKBatch = 100

// everyGet holds the options that all gets share.
const everyGet = mqwire.GetPropertiesInRFH2 | mqwire.GetFailIfQuiescing

// Delivery is a message that a consumer got.
type Delivery struct {
	message.Message
	// BackoutCount is how often the message was got and rolled back before.
	BackoutCount int
}

// ReplyTo returns the destination for a reply, or "" if the message names none.
// If the message came without JMS headers, the reply will have none either.
func (d *Delivery) ReplyTo() string {
	to := d.Headers().ReplyTo
	if to.IsQueue() && d.JMS == (message.JMS{}) {
		to.Options = "targetClient=1"
	}
	return to.URI()
}

// Match picks messages by their ids. An id that is zero matches any.
type Match struct{ ID, CorrelID, GroupID message.ID }

// Get waits for the next message, until ctx ends. A message that arrives just
// then is returned, not lost.
func (r *Consumer) Get(ctx context.Context) (*Delivery, error) { return r.GetMatch(ctx, Match{}) }

// GetMatch is like Get, for the next message that matches.
func (r *Consumer) GetMatch(ctx context.Context, match Match) (*Delivery, error) {
	return r.get(ctx, match, true)
}

// TryGet is like GetMatch, but fails with NoMessageAvailable in place of waiting.
func (r *Consumer) TryGet(ctx context.Context, match Match) (*Delivery, error) {
	return r.get(ctx, match, false)
}

func (r *Consumer) get(ctx context.Context, match Match, wait bool) (d *Delivery, err error) {
	c := r.conn
	err = c.inTurn(func() error {
		switch {
		case r.browse:
			d, err = r.fetch(ctx, match, mqwire.GetBrowseNext, wait)
		case c.mode == DupsOK:
			d, err = r.fetchLazily(ctx, match, wait)
		case c.mode != AutoAck:
			d, err = r.fetch(ctx, match, mqwire.GetSyncpoint, wait)
		default:
			// A persistent message is acknowledged only once it is here. If that
			// fails it may come again, and to withhold it might be to lose it.
			if d, err = r.fetch(ctx, match, mqwire.GetSyncpointIfPersistent, wait); err == nil && d.Persistence == message.Persistent {
				defer c.link.breakIfStuck(ctx)()
				_ = c.settle(context.WithoutCancel(ctx), mqwire.TypeCommit)
			}
		}
		return err
	})
	return d, during(r.op, err)
}

// fetchLazily acknowledges earlier messages if there are many, or none follows.
func (r *Consumer) fetchLazily(ctx context.Context, match Match, wait bool) (*Delivery, error) {
	c := r.conn
	if c.unacknowledged > 0 && c.unacknowledged < dupsOKBatch {
		if d, err := r.fetch(ctx, match, mqwire.GetSyncpoint, false); !errors.Is(err, NoMessageAvailable) {
			return d, err
		}
	}
	if c.unacknowledged > 0 {
		if err := c.settle(ctx, mqwire.TypeCommit); err != nil {
			return nil, err
		}
	}
	return r.fetch(ctx, match, mqwire.GetSyncpoint, wait)
}

// Consume calls handle with each message until ctx ends or something fails.
// Whatever the Mode, it commits when handle returns nil. When handle fails or
// panics it rolls back, and passes that on. In Transacted mode, what handle puts
// on the same connection shares the message's fate.
func (r *Consumer) Consume(ctx context.Context, handle func(*Delivery) error) error {
	return r.conn.consumeInTurn(r.op, func() error {
		for {
			d, err := r.fetch(ctx, Match{}, r.heldOptions(), true)
			if err != nil {
				return during(r.op, err)
			}
			if err := r.conn.process(ctx, d, handle); err != nil {
				return err
			}
		}
	})
}

// heldOptions are for a get that takes nothing for good until a commit.
func (r *Consumer) heldOptions() mqwire.GetOptions {
	if r.browse {
		return mqwire.GetBrowseNext
	}
	return mqwire.GetSyncpoint
}

// consumeInTurn leaves the errors of work as they are, since they may be the application's.
func (c *Conn) consumeInTurn(op string, work func() error) (err error) {
	refused := c.inTurn(func() error {
		err = work()
		return nil
	})
	return cmp.Or(during(op, refused), err)
}

func (c *Conn) process(ctx context.Context, d *Delivery, handle func(*Delivery) error) (err error) {
	how := mqwire.TypeBackout
	defer func() {
		defer c.link.breakIfStuck(ctx)()
		err = cmp.Or(err, during("acknowledge", c.settle(context.WithoutCancel(ctx), how)))
	}()
	if err = handle(d); err == nil {
		how = mqwire.TypeCommit
	}
	return err
}

// fetch needs the turn.
func (r *Consumer) fetch(ctx context.Context, match Match, options mqwire.GetOptions, wait bool) (*Delivery, error) {
	if r.queue == mqwire.NoHandle {
		return nil, failuref(object.ObjectHandleError, "the consumer is closed")
	}
	c := r.conn
	request := &mqwire.Request{
		Handle: r.queue, WantedBytes: 1, MaxLength: mqwire.Unlimited, GlobalIndex: c.globalIndex,
		Options: options | everyGet,
		Flags:   mqwire.ForGet | mqwire.NewSelection,
		Selection: mqwire.Selection{
			MDVersion: 2, Match: mqwire.MatchID | mqwire.MatchCorrelID | mqwire.MatchGroupID,
			ID: match.ID, CorrelID: match.CorrelID, GroupID: match.GroupID,
		},
	}
	ask := c.link.askOnce
	if wait {
		ask = c.link.await
	}
	pushed, err := ask(ctx, request)
	if err != nil {
		return nil, err
	}
	if c.globalIndex = pushed.GlobalIndex; pushed.Reason != object.None {
		return nil, failure(pushed.Reason, nil)
	}
	return r.deliver(pushed.MD, pushed.Data, options), nil
}

func (r *Consumer) deliver(md message.MQMD, data mqwire.Data, options mqwire.GetOptions) *Delivery {
	if options == mqwire.GetSyncpoint {
		r.conn.unacknowledged++
	}
	d := &Delivery{message.Message{Descriptor: md.Descriptor, Body: data.Body}, md.BackoutCount}
	d.Unpack()
	return d
}

// await leaves a request standing until it is answered or ctx ends.
func (l *link) await(ctx context.Context, request *mqwire.Request) (*mqwire.AsyncMessage, error) {
	if err := l.send(ctx, &call{kind: mqwire.TypeRequest, parts: []mqwire.Part{request}}); err != nil {
		return nil, err
	}
	select {
	case pushed := <-l.pushed:
		return pushed, nil
	case <-l.broken:
		return l.pushedOr(l.err)
	case <-ctx.Done():
	}
	defer l.breakIfStuck(ctx)()
	pushed, err := l.askOnce(context.Background(), request)
	if errors.Is(err, NoMessageAvailable) {
		err = ctx.Err()
	}
	return pushed, err
}

// askOnce replaces any standing request by one that lapses at once. Its answer
// follows the message, if there is one.
func (l *link) askOnce(ctx context.Context, request *mqwire.Request) (*mqwire.AsyncMessage, error) {
	request.Flags |= mqwire.RequestAnswer | mqwire.RequestLapses
	var note mqwire.Notification
	err := l.do(ctx, &call{
		kind: mqwire.TypeRequest, flags: mqwire.FlagConfirm, parts: []mqwire.Part{request},
		answer: &note, done: make(chan struct{}),
	})
	if err == nil {
		err = failure(cmp.Or(object.Reason(note.Value), object.NoMessageAvailable), nil)
	}
	return l.pushedOr(err)
}

func (l *link) pushedOr(err error) (*mqwire.AsyncMessage, error) {
	select {
	case pushed := <-l.pushed:
		return pushed, nil
	default:
		return nil, err
	}
}
