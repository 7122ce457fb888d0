package client

import (
	"cmp"
	"context"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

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
	return r.getOne(ctx, request{match: match, wait: true})
}

// TryGet is like GetMatch, but fails with NoMessageAvailable in place of waiting.
func (r *Consumer) TryGet(ctx context.Context, match Match) (*Delivery, error) {
	return r.getOne(ctx, request{match: match})
}

// GetBatch waits for a message like Get, and returns it with those that are ready
// behind it, up to limit in all. In AutoAck mode a batch ends at about 1 MB.
func (r *Consumer) GetBatch(ctx context.Context, limit int) (batch []*Delivery, err error) {
	if limit < 1 {
		return nil, during(r.op, failuref(object.OptionsError, "a batch needs room for a message, and the limit is %d", limit))
	}
	err = r.conn.inTurn(func() error {
		batch, err = r.get(ctx, nil, request{limit: limit, wait: true, fate: r.fate()})
		return err
	})
	return batch, during(r.op, err)
}

// request describes one get.
type request struct {
	match Match
	limit int
	wait  bool
	fate  fate
}

func (r *Consumer) fate() fate {
	if r.options.Browse || r.conn.cfg.Mode.automatic() {
		return acknowledged
	}
	return held
}

func (r *Consumer) getOne(ctx context.Context, asked request) (*Delivery, error) {
	var room [1]*Delivery
	asked.limit, asked.fate = 1, r.fate()
	err := r.conn.inTurn(func() error {
		_, err := r.get(ctx, room[:0], asked)
		return err
	})
	return room[0], during(r.op, err)
}

// get needs the turn. It carries on over a reconnection, unless that has cost something.
func (r *Consumer) get(ctx context.Context, room []*Delivery, asked request) (batch []*Delivery, err error) {
	if r.stream == nil {
		return nil, errConsumerClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for {
		l, err := r.conn.current(ctx)
		if err != nil {
			return nil, err
		}
		if r.conn.workLost.Load() {
			return nil, errWorkLost
		}
		if l != r.stream.link {
			err = r.reopen(ctx, l)
		}
		if err == nil {
			batch, err = r.stream.get(ctx, room, asked)
		}
		if err == nil && r.conn.ackedOn == nil && !r.options.Browse {
			r.conn.ackedOn = l
		}
		if err == nil || !l.isBroken() || !r.conn.reconnects() {
			return batch, err
		}
	}
}

// Consume calls handle with each message until ctx ends or something fails.
// Whatever the Mode, a message is acknowledged only after handle has returned
// nil; in ClientAck and Transacted mode that is a commit. When handle fails or
// panics it rolls back, and passes that on. In Transacted mode, what handle puts
// on the same connection shares the message's fate.
func (r *Consumer) Consume(ctx context.Context, handle func(*Delivery) error) error {
	if !r.conn.turn.TryLock() {
		return during(r.op, errInProgress)
	}
	defer r.conn.turn.Unlock()
	asked := request{limit: 1, wait: true, fate: held}
	if r.conn.cfg.Mode.automatic() {
		asked.fate = handled
	}
	var room [1]*Delivery
	for {
		if _, err := r.get(ctx, room[:0], asked); err != nil {
			return during(r.op, err)
		}
		if err := r.process(ctx, room[0], handle); err != nil {
			return err
		}
	}
}

func (r *Consumer) process(ctx context.Context, d *Delivery, handle func(*Delivery) error) (err error) {
	c, how := r.conn, mqwire.TypeBackout
	defer func() {
		if c.cfg.Mode.automatic() {
			if how == mqwire.TypeCommit {
				r.stream.settle(acknowledged)
				return
			}
			r.stream.settle(held)
		}
		// The message has been handled, which the end of ctx must not undo.
		lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
		err = cmp.Or(err, during("acknowledge", c.settle(lasting, how)))
	}()
	if err = handle(d); err == nil {
		how = mqwire.TypeCommit
	}
	return err
}
