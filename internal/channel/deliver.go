package channel

import (
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// takeMessage adds a message to the open batch.
//
// Only a batch's first message is waited for, or may end the channel. For a
// later one, the sender is asked to cut the batch before it. So no message is
// held up by one behind it, and a queue never stays full of uncommitted puts.
func (r *receiver) takeMessage(body []byte) error {
	p, err := decode(body, readParcel)
	switch {
	case err != nil:
		return err
	case r.count == r.batchSize:
		return malformed("a batch has more than the agreed %d messages", r.batchSize)
	case p.message.Size() > r.maxMessage:
		return malformed("a message is longer than the agreed %d bytes", r.maxMessage)
	}

	err = r.put(p)
	if mayPass(err) && r.count == 0 {
		err = r.retry(p, err)
	}
	if err != nil && r.stopping.Err() == nil && (r.count == 0 || !mayPass(err)) {
		err = r.giveUp(p, err)
	}
	switch {
	case err == nil:
		r.count++
	case r.count > 0 && r.stopping.Err() == nil:
		taken := r.count
		r.skipping = true
		return r.endRound(frameCut, func(b []byte) []byte { return v.AppendCount(b, taken) })
	}
	return err
}

func mayPass(err error) bool {
	return err != nil && (qmgr.IsFull(err) || errors.Is(err, object.PutInhibited))
}

func (r *receiver) put(p parcel) error {
	h := r.handles[p.to]
	if h == nil {
		// The name of a model queue must not make a queue that nobody would read.
		const noDynamicName = "**"
		var err error
		h, err = r.conn.Open(qmgr.OpenRequest{Queue: p.to.Queue, QMgr: p.to.QMgr, Access: qmgr.Output, DynamicName: noDynamicName})
		if errors.Is(err, object.DynamicQueueNameError) {
			return object.Errorf(object.QueueTypeError, "%s is a model queue", p.to.Queue)
		} else if err != nil {
			return err
		}
		r.handles[p.to] = h
	}
	return r.unit.Put(h, p.message, qmgr.PutOptions{Context: qmgr.KeepContext})
}

// retry waits for up to MRRTY times MRTMR. It looks more often than that, so
// that a queue whose reader is only a little behind does not slow the channel.
func (r *receiver) retry(p parcel, err error) error {
	interval := time.Duration(r.def.Int(object.MessageRetryMillis)) * time.Millisecond
	began, pause, announced := time.Now(), time.Millisecond, false
	for interval > 0 && mayPass(err) && int(time.Since(began)/interval) < r.def.Int(object.MessageRetries) {
		if !announced && time.Since(began) >= min(interval, 100*time.Millisecond) {
			announced = true
			r.announcePause(object.ChannelPaused, paused(r.channel, r.service.core.Name(), p.to.Queue, err))
		}
		if !r.sleep(min(pause, interval), nil) {
			break
		}
		pause = min(2*pause, 100*time.Millisecond)
		err = r.put(p)
	}
	if announced {
		r.announcePause(object.ChannelRunning, nil)
	}
	return err
}

func (r *receiver) announcePause(state int, cause *problem) {
	substate := object.SubstateReceive
	if cause != nil {
		substate = object.SubstatePut
	}
	r.enter(state, substate)
	r.service.noteProblem(r.pair, cause)
	_ = r.link.sendNow(framePause, appendProblem(cause)) // the next read hears of a failure
}

// giveUp sets a message aside, unless the fault is the queue manager's and not the message's.
func (r *receiver) giveUp(p parcel, cause error) error {
	s := r.service
	switch object.ReasonOf(cause) {
	case object.ConnectionBroken, object.ObjectHandleError, object.QMgrStopping, object.ResourceProblem:
		return cause
	case object.QueueSpaceNotAvailable:
		return undeliverable(r.channel, s.core.Name(), p.to.Queue, cause, errors.New("that would take disk space too"))
	}
	if r.setAside == nil {
		r.setAside = func() { s.logSetAside(r.channel, p.to.Queue, cause) }
	}
	return s.setAside(r.unit, r.def, p, cause)
}
