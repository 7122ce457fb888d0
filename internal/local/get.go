package local

import (
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// Input names the messages that Fetch returns.
type Input struct {
	Queue    string
	Selector string
	// Browse leaves them on the queue, so that there is nothing to settle.
	Browse bool
}

// Opened describes the queue that OpenInput found.
type Opened struct {
	// Choice is what a reader that is not JMS gets of the properties by default.
	Choice message.PropertyChoice
	// Depth includes messages that no reader can have yet.
	Depth int
}

var openInputCall = define("open input", func(s *session, in Input) (opened Opened, err error) {
	if s.input != nil {
		s.conn.Return(s.fetched...)
		s.input.Close()
		s.consumer, s.fetched = nil, nil
	}
	access := qmgr.Input
	if in.Browse {
		access = qmgr.Browse
	}
	if s.input, err = chores.OpenQueue(s.conn, qmgr.OpenRequest{Queue: in.Queue, Access: access | qmgr.Inquire}); err != nil {
		return opened, err
	}
	if s.consumer, err = s.input.Consume(qmgr.ConsumeOptions{Selector: in.Selector, Browse: in.Browse}); err != nil {
		return opened, err
	}
	_, status, err := s.input.Inquire()
	return Opened{Choice: s.input.PropertyChoice(), Depth: status.Depth()}, err
})

// OpenInput chooses the queue for Fetch.
func (c *Client) OpenInput(in Input) (Opened, error) { return openInputCall.do(c, in) }

// Item is a message on its way through the socket.
type Item struct {
	Message      *message.Message
	BackoutCount int
}

type fetchRequest struct {
	Limit int
	Wait  time.Duration
}

var fetchCall = define("fetch", func(s *session, r fetchRequest) (items []Item, err error) {
	if s.consumer == nil {
		return nil, object.NotOpenForInput
	}
	s.conn.Return(s.fetched...)
	s.fetched, err = s.consumer.GetBatch(s.ctx, qmgr.Match{}, max(r.Wait, 0), min(r.Limit, batchMessages))
	if errors.Is(err, object.NoMessageAvailable) {
		return nil, nil
	}
	for _, d := range s.fetched {
		items = append(items, Item{d.Message, d.BackoutCount})
	}
	return items, err
})

// Fetch returns up to limit messages, or none if none comes within wait. Other
// readers cannot have them until Settle, the next Fetch or Close.
func (c *Client) Fetch(limit int, wait time.Duration) ([]Item, error) {
	return fetchCall.do(c, fetchRequest{limit, wait})
}

var settleCall = define("settle", func(s *session, n int) (nothing, error) {
	fetched := s.fetched
	s.fetched = nil
	defer s.conn.Return(fetched...) // passes over those that were consumed
	err := s.unit.Ack(fetched[:min(max(n, 0), len(fetched))]...)
	return nothing{}, errors.Join(err, s.unit.Commit())
})

// Settle removes the first n messages of the last Fetch from their queue, and
// gives the rest back as they were.
func (c *Client) Settle(n int) error {
	_, err := settleCall.do(c, n)
	return err
}
