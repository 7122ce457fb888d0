// Package chores moves, purges and replays messages in bulk, for any tool.
//
// Each chore works in batches, and each batch is one unit of work. So whenever
// it is interrupted, every message is either where it was or where it should go.
package chores

import (
	"context"
	"errors"

	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// Job says which messages a chore deals with. It looks at no more messages than
// the queue held when it began, so it ends even while others keep putting.
type Job struct {
	Queue    string
	Selector string
	// Limit is the most messages to deal with. Zero means all.
	Limit int
	// DryRun counts the messages and changes nothing.
	DryRun bool
	// Progress, if set, is told the number done after each batch.
	Progress func(done int)
}

// Result says how far a chore got, even if it failed.
type Result struct {
	Done int
	// Left counts, by the reason in words, the messages that a replay passed over.
	Left map[string]int
}

// Purge deletes messages.
func Purge(ctx context.Context, conn *qmgr.Conn, job Job) (Result, error) {
	s := sweep{Job: job, conn: conn}
	return s.run(ctx)
}

// Move puts messages on another queue, whole, and takes them off their own. It
// stops at the first that the other queue refuses, so that their order is kept.
func Move(ctx context.Context, conn *qmgr.Conn, job Job, to string) (Result, error) {
	if to == "" {
		return Result{}, errors.New("name the queue to move the messages to")
	}
	s := sweep{Job: job, conn: conn, named: address{queue: to}}
	s.route = func(m *message.Message) (*message.Message, address, error) {
		moved := *m
		return &moved, address{queue: to}, nil
	}
	return s.run(ctx)
}

// Replay returns dead letters to the queues that they were meant for, or to the
// queue named by to. One that cannot go there stays, and is counted in Left.
func Replay(ctx context.Context, conn *qmgr.Conn, job Job, to string) (Result, error) {
	s := sweep{Job: job, conn: conn, passOver: true, named: address{queue: to}}
	s.route = func(m *message.Message) (*message.Message, address, error) {
		letter, ok := ReadDeadLetter(m)
		switch {
		case !ok:
			return nil, address{}, errors.New("not a dead letter: it does not say where it was going")
		case to != "":
			return letter.Original, address{queue: to}, nil
		case !letter.Destination.IsQueue():
			return nil, address{}, errors.New("a publication, which every subscriber would get again: name a queue to send it to")
		}
		return letter.Original, address{letter.Destination.Name, letter.Destination.QMgr}, nil
	}
	return s.run(ctx)
}
