package chores

import (
	"context"
	"errors"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// batchSize is the most messages that share a commit.
const batchSize = 1000

// address names a queue.
type address struct{ queue, qmgr string }

// sweep deals with a queue's messages in batches. One that may pass over some
// browses, and claims each that it can deal with, so that it holds nothing that it
// skips. Any other claims whole batches, which reads each message only once.
type sweep struct {
	Job
	conn *qmgr.Conn
	// route returns what to put in a message's place, and where. Nil puts nothing.
	route func(*message.Message) (*message.Message, address, error)
	// named is the target that the operator gave, if any. It is checked even if
	// no message is sent there.
	named address
	// passOver goes on after a message that cannot be routed or put.
	passOver bool

	source  *qmgr.Handle
	taker   *qmgr.Consumer // claims browsed messages; nil unless passOver
	targets map[address]target
	unit    *qmgr.Unit
	result  Result
}

func (s *sweep) run(ctx context.Context) (_ Result, err error) {
	access := qmgr.Browse | qmgr.Inquire
	if !s.DryRun {
		access |= qmgr.Input
	}
	if s.source, err = OpenQueue(s.conn, qmgr.OpenRequest{Queue: s.Queue, Access: access}); err != nil {
		return Result{}, err
	}
	s.targets, s.unit = map[address]target{}, s.conn.Begin()
	defer s.closeHandles()
	if s.named.queue != "" {
		if _, err := s.target(s.named); err != nil {
			return Result{}, err
		}
	}
	if s.passOver && !s.DryRun {
		if s.taker, err = s.source.Consume(qmgr.ConsumeOptions{}); err != nil {
			return Result{}, err
		}
	}
	err = s.walk(ctx)
	return s.result, err
}

func (s *sweep) closeHandles() {
	s.source.Close()
	for _, t := range s.targets {
		if t.handle != nil {
			t.handle.Close()
		}
	}
}

func (s *sweep) walk(ctx context.Context) error {
	reader, err := s.source.Consume(qmgr.ConsumeOptions{Selector: s.Selector, Browse: s.passOver || s.DryRun})
	if err != nil {
		return err
	}
	_, status, err := s.source.Inquire()
	if err != nil {
		return err
	}
	for unseen := status.Depth(); ctx.Err() == nil; {
		size := min(unseen, batchSize)
		if s.Limit > 0 {
			size = min(size, s.Limit-s.result.Done)
		}
		if size <= 0 {
			return nil
		}
		batch, err := reader.GetBatch(ctx, qmgr.Match{}, 0, size)
		if errors.Is(err, object.NoMessageAvailable) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.commitBatch(ctx, batch); err != nil {
			return err
		}
		unseen -= len(batch)
	}
	return ctx.Err()
}

// commitBatch deals with messages, and commits those before any failure.
func (s *sweep) commitBatch(ctx context.Context, batch []*qmgr.Delivery) (failure error) {
	defer s.conn.Return(batch...) // passes over those that were browsed or removed
	done := 0
	for _, d := range batch {
		err := s.transfer(ctx, d)
		if refusal, refused := errors.AsType[refusal](err); refused && s.passOver {
			s.leave(refusal.error)
		} else if err == nil {
			done++
		} else if !errors.Is(err, object.NoMessageAvailable) { // else another reader was quicker
			failure = err
			break
		}
	}
	if errors.Is(failure, errHalfDone) {
		return errors.Join(failure, s.unit.BackOut())
	}
	if err := s.unit.Commit(); err != nil {
		return err
	}
	if s.result.Done += done; s.Progress != nil {
		s.Progress(s.result.Done)
	}
	return failure
}

// refusal is a failure that concerns one message, and leaves the unit as it was.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// errHalfDone marks a unit that holds a put without its removal.
var errHalfDone = errors.New("the last batch was backed out")

func (s *sweep) leave(cause error) {
	if s.result.Left == nil {
		s.result.Left = map[string]int{}
	}
	s.result.Left[object.DetailOf(cause)]++
}

// transfer adds one message's removal, and any put in its place, to the unit.
func (s *sweep) transfer(ctx context.Context, d *qmgr.Delivery) (err error) {
	var successor *message.Message
	var output *qmgr.Handle
	if s.route != nil {
		var to address
		if successor, to, err = s.route(d.Message); err == nil {
			output, err = s.target(to)
		}
		if err != nil {
			return refusal{err}
		}
	}
	if s.DryRun {
		return nil
	}
	if s.taker != nil {
		if d, err = s.taker.Get(ctx, qmgr.Match{Token: d.Token()}, 0); err != nil {
			return err
		}
	}
	if output != nil {
		if err := s.unit.Put(output, successor, qmgr.PutOptions{Context: qmgr.KeepContext, Relay: true}); err != nil {
			s.conn.Return(d)
			return refusal{err}
		}
	}
	if err := s.unit.Discard(d); err != nil {
		s.conn.Return(d)
		return errors.Join(err, errHalfDone)
	}
	return nil
}

// target returns a handle for putting, which stays open until the sweep ends.
func (s *sweep) target(to address) (*qmgr.Handle, error) {
	t, tried := s.targets[to]
	if !tried {
		if t.handle, t.err = OpenQueue(s.conn, qmgr.OpenRequest{Queue: to.queue, QMgr: to.qmgr, Access: qmgr.Output}); t.err == nil {
			t.err = s.checkTarget(t.handle, to)
		}
		s.targets[to] = t
	}
	return t.handle, t.err
}

// target is the outcome of opening a queue, which may have both parts.
type target struct {
	handle *qmgr.Handle
	err    error
}

func (s *sweep) checkTarget(h *qmgr.Handle, to address) error {
	switch end := resolved(h); {
	case end == resolved(s.source):
		return errors.New("the messages are on queue " + end.queue + " already")
	case h.Topic() != "":
		return errors.New(to.queue + " is an alias of a topic, which drops what nobody subscribes to")
	case to != s.named && s.isPrivileged(end):
		return errors.New("it is addressed to " + end.queue + ", where only an administrator may put: name that queue to send it there")
	}
	return nil
}

// isPrivileged keeps a replay from lending its rights to a forged dead letter,
// such as one that holds a command.
func (s *sweep) isPrivileged(queue address) bool {
	if strings.HasPrefix(queue.queue, "SYSTEM.") {
		return !strings.HasPrefix(queue.queue, "SYSTEM.MANAGED.")
	}
	m := s.conn.Manager()
	def, found := m.Lookup(object.Queues, queue.queue)
	return found && queue.qmgr == m.Name() && def.Int(object.Usage) == object.UsageTransmission
}

func resolved(h *qmgr.Handle) address {
	queue, manager := h.Resolved()
	return address{queue, manager}
}
