package local

import (
	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// messaging is what a session has open: at most one output and one input.
type messaging struct {
	output     *qmgr.Handle
	putOptions qmgr.PutOptions

	input    *qmgr.Handle
	consumer *qmgr.Consumer
	fetched  []*qmgr.Delivery // those that await Settle
}

// Output names where Put sends messages.
type Output struct {
	Name  string
	Topic bool // whether Name is a topic string
	// Whole keeps each message's user, application and put time.
	Whole bool
}

var openOutputCall = define("open output", func(s *session, o Output) (_ nothing, err error) {
	if s.output != nil {
		s.output.Close()
	}
	if s.putOptions = (qmgr.PutOptions{}); o.Whole {
		s.putOptions = qmgr.PutOptions{Context: qmgr.KeepContext, Relay: true}
	}
	if o.Topic {
		s.output, err = s.conn.OpenTopic("", o.Name)
	} else {
		s.output, err = chores.OpenQueue(s.conn, qmgr.OpenRequest{Queue: o.Name, Access: qmgr.Output})
	}
	return nothing{}, err
})

// OpenOutput chooses the queue or topic for Put.
func (c *Client) OpenOutput(o Output) error {
	_, err := openOutputCall.do(c, o)
	return err
}

var putCall = define("put", func(s *session, items []Item) (accepted int, err error) {
	if s.output == nil {
		return 0, object.NotOpenForOutput
	}
	for i, item := range items {
		if err := s.unit.Put(s.output, item.Message, s.putOptions); err != nil {
			return i, err
		}
	}
	return len(items), nil
})

// Put adds messages to the unit of work, up to the first that is refused, and
// returns how many it added.
func (c *Client) Put(messages []*message.Message) (accepted int, err error) {
	items := make([]Item, len(messages))
	for i, m := range messages {
		items[i].Message = m
	}
	return putCall.do(c, items)
}

var commitCall = define("commit", func(s *session, _ nothing) (nothing, error) { return nothing{}, s.unit.Commit() })

// Commit returns when what Put accepted is durable and visible.
func (c *Client) Commit() error {
	_, err := commitCall.do(c, nothing{})
	return err
}

// The size at which a batch is sent. One message may take it past batchBytes.
const (
	batchMessages = 1000
	batchBytes    = 4 << 20
)

// Batch gathers messages for one call of Put.
type Batch struct {
	messages []*message.Message
	bytes    int
}

// Add adds a message.
func (b *Batch) Add(m *message.Message) {
	b.messages = append(b.messages, m)
	b.bytes += m.Size()
}

// Full reports whether more messages would gain no speed.
func (b *Batch) Full() bool { return len(b.messages) >= batchMessages || b.bytes >= batchBytes }

// Take returns the messages and empties the batch.
func (b *Batch) Take() []*message.Message {
	messages := b.messages
	*b = Batch{}
	return messages
}
