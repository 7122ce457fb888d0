package channel

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// transfer is a sender's work on one connection. One goroutine sends batches
// without waiting for answers, and another commits them as they are confirmed.
type transfer struct {
	*sender
	*answered
	pair
	conn     *qmgr.Conn
	consumer *qmgr.Consumer
	window   window
	// shortBatch, unless 0, is the size that the receiver asked of the next batch.
	shortBatch int
}

// lastWord is how a receiver ends a round. It has confirmed all that it will
// ever commit of that round.
type lastWord struct {
	cut     int // if not 0, it wants another round
	problem *problem
}

func (t *transfer) run() error {
	t.window.restart()
	for {
		word, sendErr, err := t.round()
		if err == nil {
			err = t.service.settle(t.window.restart(), 0)
		}
		switch {
		case err != nil:
			return err
		case word.problem != nil:
			return word.problem
		case sendErr != nil || t.stopping.Err() != nil:
			return sendErr
		case word.cut == 0:
			return malformed("the receiver ended without a reason")
		}
		t.shortBatch = word.cut
		t.link.send(frameResume, nil)
	}
}

// round sends until either end has had enough. sendErr is the sender's own
// reason to end. With err, the batches in the window stay in doubt.
func (t *transfer) round() (word lastWord, sendErr, err error) {
	ctx, interrupt := context.WithCancel(t.stopping)
	heard := make(chan struct{})
	go func() {
		defer close(heard)
		defer interrupt()
		if word, err = t.listen(); word.cut == 0 {
			t.link.close()
		}
	}()

	if sendErr = t.pump(ctx); errors.Is(sendErr, context.Canceled) {
		sendErr = nil
	}
	if sendErr != nil || t.stopping.Err() != nil {
		var reason *problem
		if sendErr != nil && !errors.Is(sendErr, errIdle) {
			reason = t.service.explain(t.channel, sendErr)
		}
		_ = t.link.sendNow(frameEnd, appendProblem(reason)) // listen hears of a failure
	}
	<-heard
	return word, sendErr, err
}

func (t *transfer) listen() (lastWord, error) {
	for {
		kind, body, err := t.link.read()
		if err != nil {
			return lastWord{}, err
		}
		switch kind {
		case frameConfirm:
			// A confirmation covers those before it, which then share its sync.
			if !t.link.holds(frameConfirm) {
				err = t.confirm(body)
			}
		case framePause:
			var p *problem
			p, err = decode(body, readProblem)
			t.service.noteProblem(pair{channel: t.channel}, p)
		case frameCut:
			n, err := decode(body, func(r *v.Reader) int { return r.Below(t.batchSize) })
			return lastWord{cut: n}, err
		case frameEnd:
			p, err := decode(body, readProblem)
			return lastWord{problem: p}, err
		default:
			err = outOfTurn(kind)
		}
		if err != nil {
			return lastWord{}, err
		}
	}
}

func (t *transfer) confirm(body []byte) error {
	id, err := decode(body, readLUWID)
	if err != nil {
		return err
	}
	batches, units, err := t.window.reached(id)
	if err == nil {
		err = t.service.core.CommitAll(units)
	}
	if err != nil {
		return err
	}
	for _, batch := range batches {
		t.countBatch(batch)
		t.delivered = true
	}
	t.window.release(len(units))
	return nil
}

// pump sends what arrives on the transmission queue, until ctx ends or it fails.
func (t *transfer) pump(ctx context.Context) error {
	// This many messages share one sync and one write.
	const gulp = 1000
	for {
		tip, batches, messages, err := t.window.awaitRoom(ctx, t.wrap)
		if err != nil {
			return err
		}
		size := cmp.Or(t.shortBatch, t.batchSize)
		deliveries, err := t.gather(ctx, min(size, messages), min(batches*size, messages, max(gulp, size)))
		if err != nil {
			return err
		}
		loads, fault := t.pack(deliveries, size, batches)
		if err := t.dispatch(tip, loads); err != nil {
			return err
		}
		if t.shortBatch = 0; fault != nil {
			return fault
		}
	}
}

// dispatch stores batches as in doubt, and then sends them.
func (t *transfer) dispatch(tip sequence.Position, loads []load) error {
	batches, units := make([]sequence.Batch, len(loads)), make([]*qmgr.Unit, len(loads))
	now := time.Now()
	for i, l := range loads {
		batches[i] = tip.Extend(newLUWID(), len(l.parcels), t.wrap, now)
		tip = batches[i].End
		var err error
		if units[i], err = t.hold(batches[i], l.deliveries); err != nil {
			return err
		}
	}
	if err := t.service.core.PrepareAll(units); err != nil {
		return err
	}

	for i, l := range loads {
		t.window.add(batches[i], units[i], l.bytes)
		for _, p := range l.parcels {
			t.link.send(frameMessage, func(b []byte) []byte { return p.append(b, now) })
		}
		t.link.send(frameCommit, batches[i].Append)
	}
	return t.link.flush()
}

// hold returns the unit of work that is committed once the receiver has the batch.
func (t *transfer) hold(batch sequence.Batch, deliveries []*qmgr.Delivery) (*qmgr.Unit, error) {
	unit, err := t.conn.BeginBranch(batchXID(t.pair, batch))
	if err != nil {
		return nil, err
	}
	after := record{sequence.Ledger{Last: batch.End, Partner: t.standing.Self}, t.address}
	return unit, cmp.Or(unit.Discard(deliveries...), unit.SetRow(qmgr.ChannelTable, ledgerRow.of(t.pair), after.encode()))
}
