package channel

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// receiver is the receiving end of one connection. It reads on while earlier
// batches are being synced, and another goroutine confirms them.
type receiver struct {
	agent
	pair
	terms
	service *Service
	def     object.Definition
	address string
	link    *link
	conn    *qmgr.Conn

	// ledger is as of the last batch whose commit has begun.
	ledger sequence.Ledger
	// stored is the LUWID of the last batch that is durable, and synced says that it changed.
	stored atomic.Uint64
	synced chan struct{}

	// The batch that is arriving.
	unit    *qmgr.Unit
	count   int
	handles map[message.TransmitHeader]*qmgr.Handle
	// setAside, unless nil, logs the first message of the batch that was dead-lettered.
	setAside func()
	// skipping drops what the sender had sent before it heard of a cut.
	skipping bool
}

// senderEnded is the sender's last word. Its problem may be nil.
type senderEnded struct{ *problem }

func (senderEnded) Error() string { return "the sender ended the channel" }

func (r *receiver) run() {
	s := r.service
	err := r.bind()
	if err == nil {
		s.log.Info(fmt.Sprintf("Channel '%s' is starting.", r.channel), "id", "AMQ9002I", "channel", r.channel, "partner", r.partner)
		s.noteProblem(r.pair, nil)
		r.enter(object.ChannelRunning, object.SubstateReceive)
		err = r.converse()
	}
	if err != nil && r.stopping.Err() == nil {
		s.fail(r.pair, err)
		return
	}
	s.log.Info(fmt.Sprintf("Channel '%s' ended normally.", r.channel), "id", "AMQ9001I", "channel", r.channel, "partner", r.partner)
}

// converse returns the failure, at either end, that ended the channel.
func (r *receiver) converse() error {
	var confirming sync.WaitGroup
	defer confirming.Wait()
	defer r.link.begin(r.terms)()
	defer context.AfterFunc(r.stopping, r.link.interrupt)()
	over := make(chan struct{})
	defer close(over)
	r.synced = make(chan struct{}, 1)
	confirming.Go(func() {
		for {
			select {
			case <-r.synced:
				_ = r.confirm() // the reader hears of a failure
			case <-over:
				return
			}
		}
	})

	err := r.receive()
	s := r.service
	ended, bySender := errors.AsType[senderEnded](err)
	switch {
	case bySender && ended.problem == nil:
		r.sayGoodbye(nil)
		return nil
	case bySender:
		r.sayGoodbye(nil)
		return ended.problem
	case s.open.Err() != nil:
		r.sayGoodbye(qmgrEnding(r.channel, s.core.Name()))
	case r.stopping.Err() != nil:
		r.sayGoodbye(receiverStopped(r.channel, s.core.Name()))
	default:
		if p := s.explain(r.channel, err); !passes(p) {
			r.sayGoodbye(p)
		}
	}
	return err
}

// confirm reads the LUWID under the link's lock, so that confirmations never go backwards.
func (r *receiver) confirm() error {
	return r.link.sendNow(frameConfirm, func(b []byte) []byte { return v.AppendUint(b, r.stored.Load()) })
}

// endRound drops the open batch and confirms all the others. The frame that
// follows lets the sender back out the rest, so it is sent only if the disk has
// said which those are.
func (r *receiver) endRound(kind frameKind, body func([]byte) []byte) error {
	r.closeBatch()
	if err := errors.Join(r.unit.Rollback(), r.service.core.Sync()); err != nil {
		return err
	}
	if err := r.confirm(); err != nil {
		return err
	}
	return r.link.sendNow(kind, body)
}

func (r *receiver) sayGoodbye(reason *problem) {
	// A sender that no longer reads must not keep this end alive.
	defer time.AfterFunc(2*closingTime, r.link.close).Stop()
	if r.endRound(frameEnd, appendProblem(reason)) == nil {
		r.link.linger()
	}
}

func (r *receiver) receive() error {
	for {
		kind, body, err := r.link.read()
		switch {
		case err != nil:
		case r.skipping && (kind == frameMessage || kind == frameCommit):
		case kind == frameMessage:
			err = r.takeMessage(body)
		case kind == frameCommit:
			err = r.commit(body)
		case kind == frameResume && r.skipping:
			r.skipping = false
		case kind == frameEnd:
			var p *problem
			if p, err = decode(body, readProblem); err == nil {
				err = senderEnded{p}
			}
		default:
			err = outOfTurn(kind)
		}
		if err != nil {
			return err
		}
	}
}

func (r *receiver) commit(body []byte) error {
	batch, err := decode(body, sequence.ReadBatch)
	if err != nil {
		return err
	}
	if !r.ledger.Last.Leads(batch, r.count, r.wrap) {
		return malformed("batch %s, from message %d, does not follow batch %s", batch.End.LUWID, batch.First, r.ledger.Last.LUWID)
	}
	r.ledger.Last = batch.End
	if err := r.unit.SetRow(qmgr.ChannelTable, ledgerRow.of(r.pair), record{r.ledger, r.address}.encode()); err != nil {
		return err
	}
	// A commit fails only with the connection or the disk, and then so do all later ones.
	r.unit.CommitThen(func(err error) {
		if err != nil {
			r.force()
			return
		}
		r.stored.Store(uint64(batch.End.LUWID))
		nudge(r.synced)
	})
	if r.setAside != nil {
		r.setAside()
	}
	r.countBatch(batch)
	r.closeBatch()
	return nil
}

// closeBatch lets go of the queues, so that they can be altered or deleted between batches.
func (r *receiver) closeBatch() {
	for _, h := range r.handles {
		h.Close()
	}
	clear(r.handles)
	r.count, r.setAside = 0, nil
}
