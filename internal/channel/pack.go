package channel

import (
	"context"
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// load is the messages of one batch.
type load struct {
	deliveries []*qmgr.Delivery
	parcels    []parcel
	bytes      int
}

// gather waits for messages, and returns at most limit. With BATCHINT it waits
// that much longer to fill one batch.
func (t *transfer) gather(ctx context.Context, batchSize, limit int) ([]*qmgr.Delivery, error) {
	interval := time.Duration(t.def.Int(object.BatchInterval)) * time.Millisecond
	if interval > 0 {
		limit = batchSize
	}
	deliveries, err := t.awaitMessages(ctx, limit)
	if err != nil || interval == 0 {
		return deliveries, err
	}
	deadline, bytes := time.Now().Add(interval), 0
	for more := deliveries; len(more) > 0 && len(deliveries) < limit; deliveries = append(deliveries, more...) {
		for _, d := range more {
			bytes += d.Message.Size()
		}
		if t.reachesLimit(bytes) || bytes >= windowBytes {
			break
		}
		// A failure that lasts comes back with the next batch.
		more, _ = t.consumer.GetBatch(ctx, qmgr.Match{}, max(time.Until(deadline), 0), limit-len(deliveries))
	}
	return deliveries, nil
}

func (t *transfer) awaitMessages(ctx context.Context, limit int) ([]*qmgr.Delivery, error) {
	wait := time.Duration(t.def.Int(object.DisconnectInterval)) * time.Second
	if wait == 0 {
		wait = qmgr.Forever
	}
	for {
		deliveries, err := t.consumer.GetBatch(ctx, qmgr.Match{}, wait, limit)
		switch {
		case err == nil || errors.Is(err, context.Canceled):
			return deliveries, err
		case !errors.Is(err, object.NoMessageAvailable):
			return nil, unusableXmitQueue(t.def, err)
		case t.window.empty():
			return nil, errIdle
		}
	}
}

func (t *transfer) reachesLimit(bytes int) bool {
	limit := t.def.Int(object.BatchLimit) << 10
	return limit > 0 && bytes >= limit
}

// pack cuts deliveries into at most so many batches, and returns the rest to the
// queue. The loads are good even if a message behind them is at fault.
func (t *transfer) pack(deliveries []*qmgr.Delivery, batchSize, batches int) (loads []load, fault error) {
	now := time.Now()
	var open *load
	for i, d := range deliveries {
		if open == nil && len(loads) == batches {
			t.conn.Return(deliveries[i:]...)
			break
		}
		p, cause := t.unwrap(d.Message, now)
		if cause != nil {
			if fault = t.reject(d, p, cause); fault != nil {
				break
			}
			continue
		}
		if open == nil {
			n := min(batchSize, len(deliveries)-i)
			loads = append(loads, load{deliveries: make([]*qmgr.Delivery, 0, n), parcels: make([]parcel, 0, n)})
			open = &loads[len(loads)-1]
		}
		open.deliveries, open.parcels, open.bytes = append(open.deliveries, d), append(open.parcels, p), open.bytes+d.Message.Size()
		if len(open.parcels) == batchSize || t.reachesLimit(open.bytes) {
			open = nil
		}
	}
	return loads, fault
}

// unwrap returns a parcel even with the cause for which it cannot be sent.
func (t *transfer) unwrap(outer *message.Message, now time.Time) (parcel, error) {
	to, m, err := message.UnwrapTransmit(outer, now)
	if err != nil {
		return parcel{message.TransmitHeader{Queue: t.def.Text(object.TransmissionQueue)}, outer},
			object.Errorf(object.HeaderError, "a message was put straight on the transmission queue, and does not say where it is going")
	}
	// A reply queue without a queue manager is a local one, which it will not be over there.
	if reply := &m.JMS.ReplyTo; reply.IsQueue() && reply.QMgr == "" && m.ReplyToQueue != "" {
		reply.Kind, reply.Name, reply.QMgr = message.Queue, m.ReplyToQueue, m.ReplyToQMgr
	}
	if t.def.Int(object.PropertyControl) == object.PropertiesNone {
		presented := m.Present(message.NoProperties, nil)
		m = &message.Message{Descriptor: presented.Descriptor, Body: presented.Data()}
	}
	if size := m.Size(); size > t.maxMessage {
		err = object.Errorf(object.MessageTooBigForChannel, "the message has %d bytes, and the lower MAXMSGL of the channel's ends is %d", size, t.maxMessage)
	}
	return parcel{to, m}, err
}

func (t *transfer) reject(d *qmgr.Delivery, p parcel, cause error) error {
	u := t.conn.Begin()
	// After a failure the connection is closed, which rolls the unit back.
	if err := t.service.setAside(u, t.def, p, cause); err != nil {
		return err
	}
	if err := u.Discard(d); err != nil {
		return err
	}
	t.service.logSetAside(t.channel, p.to.Queue, cause)
	return u.Commit()
}
