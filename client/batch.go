package client

import (
	"context"
	"errors"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
)

// waveGrowth is how many more gets are sent together for each message already
// got, so that few are wasted on a queue that is nearly empty.
const waveGrowth = 4

// GetBatch waits for a message like Get, and returns it with those that are ready
// behind it, up to limit in all. They share round trips. In AutoAck and DupsOK
// mode they are acknowledged together before it returns.
func (r *Consumer) GetBatch(ctx context.Context, limit int) (batch []*Delivery, err error) {
	if limit < 1 {
		return nil, during(r.op, failuref(object.OptionsError, "a batch needs room for a message, and the limit is %d", limit))
	}
	c := r.conn
	err = c.inTurn(func() error {
		first, err := r.fetch(ctx, Match{}, r.heldOptions(), true)
		if err != nil {
			return err
		}
		// From here on messages are in hand, which the end of ctx must not lose.
		defer c.link.breakIfStuck(ctx)()
		batch = []*Delivery{first}
		for more := true; more && len(batch) < limit; {
			want := min(limit, len(batch)*(1+waveGrowth))
			if batch, err = r.appendReady(batch, want-len(batch)); err != nil {
				return err
			}
			more = len(batch) == want && ctx.Err() == nil
		}
		if !r.browse && (c.mode == AutoAck || c.mode == DupsOK) {
			// If this fails they may come again, and to withhold them might be to lose them.
			_ = c.settle(context.WithoutCancel(ctx), mqwire.TypeCommit)
		}
		return nil
	})
	return batch, during(r.op, err)
}

// appendReady sends n gets that do not wait. It needs the turn. A refusal, like
// an empty queue, only shortens the batch: the next get reports it if it lasts.
func (r *Consumer) appendReady(batch []*Delivery, n int) ([]*Delivery, error) {
	c, options := r.conn, r.heldOptions()
	gets, calls := make([]mqwire.Get, n), make([]*call, n)
	for i := range gets {
		gets[i] = mqwire.Get{Options: options | everyGet, Length: int32(c.maxMessage)}
		gets[i].MD.Version = 2
		calls[i] = mqiCall(mqwire.TypeGet, r.queue, &gets[i])
	}
	if err := c.link.send(context.Background(), calls...); err != nil {
		return nil, err
	}
	for i, call := range calls {
		err := c.link.wait(context.Background(), call)
		if errors.Is(err, ConnectionBroken) {
			return nil, err
		}
		// A warning is for a message that was cut short, and stays on the queue.
		if err == nil && call.head.Reason == object.None {
			batch = append(batch, r.deliver(gets[i].MD, gets[i].Data, options))
		}
	}
	return batch, nil
}
