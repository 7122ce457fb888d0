package mqwire

import (
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Handle names an open object within one conversation.
type Handle int32

// NoHandle stands for an object that is not open.
const NoHandle Handle = -1

// Completion says how a call went.
type Completion int32

// The completion codes.
const (
	OK      Completion = 0
	Warning Completion = 1
	Failed  Completion = 2
)

// Call opens every MQI request and reply.
type Call struct {
	// Completion, in a request to close, is instead the Index of the last
	// message that reached the client on the handle.
	Completion Completion
	Reason     object.Reason
	Handle     Handle
}

func (h *Call) code(c *codec) {
	c.skip(4) // a length, which the Writer fills in and no reader needs
	word(c, &h.Completion)
	word(c, &h.Reason)
	word(c, &h.Handle)
}

// Connect is the body of TypeConnect and of its reply.
type Connect struct {
	QMgr            string
	ApplName        string
	ApplType        int32
	AccountingToken [32]byte
	CallFlags       int32
	Options         int32 // those of the MQCNO
	Version         int32
	Flags           int32
	// ID is set in the reply.
	ID message.ID
}

// ConnectHasID is set in a reply's Flags.
const ConnectHasID = 1

func (n *Connect) code(c *codec) {
	c.text(&n.QMgr, nameLen)
	c.text(&n.ApplName, 28)
	word(c, &n.ApplType)
	c.array(n.AccountingToken[:])
	word(c, &n.CallFlags)
	word(c, &n.Options)
	c.structure("FCNO", &n.Version, 2)
	word(c, &n.Flags)
	c.array(n.ID[:])
	c.skip(176)
}

// descriptor codes an MQMD.
func (c *codec) descriptor(md *message.MQMD) {
	if !c.reading {
		c.data = md.Append(c.data, c.form, time.Now())
		return
	}
	var err error
	if *md, err = message.ParseMQMD(c.data[c.offset:], c.form, time.Now()); err != nil {
		c.fail("%v", err)
	}
	c.take(md.Len())
}

// Attributes is the body of TypeSet, and of the reply to an
// inquiry. The values stand in the order of their selectors.
type Attributes struct {
	Selectors []int32
	Ints      []int32
	Chars     []byte
}

func (a *Attributes) code(c *codec) {
	selectors, ints, chars := c.derived(len(a.Selectors)), c.derived(len(a.Ints)), c.derived(len(a.Chars))
	c.words(&a.Selectors, selectors)
	c.words(&a.Ints, ints)
	c.slice(&a.Chars, chars)
}

// Inquiry is the body of TypeInquire: selectors, and the room for their values.
type Inquiry struct {
	Selectors []int32
	IntRoom   int32
	CharRoom  int32
}

func (q *Inquiry) code(c *codec) {
	selectors := c.derived(len(q.Selectors))
	word(c, &q.IntRoom)
	word(c, &q.CharRoom)
	c.words(&q.Selectors, selectors)
}

// Stat is the body of TypeStat and of its reply: the fate of the asynchronous
// puts since the last such call, and the first of them to go wrong.
type Stat struct {
	Type       int32
	Version    int32
	Completion Completion
	Reason     object.Reason
	Succeeded  int32
	Warned     int32
	Failed     int32
	ObjectType ObjectType
	ObjectName string
}

// StatAsyncPuts is the Type that asks about asynchronous puts.
const StatAsyncPuts = 0

func (s *Stat) code(c *codec) {
	word(c, &s.Type)
	area := stringArea{start: c.position()}
	c.structure("STAT", &s.Version, 2)
	word(c, &s.Completion)
	word(c, &s.Reason)
	word(c, &s.Succeeded)
	word(c, &s.Warned)
	word(c, &s.Failed)
	word(c, &s.ObjectType)
	c.text(&s.ObjectName, nameLen)
	for range 3 { // its queue manager, and both names as resolved
		c.unusedText(nameLen)
	}
	if s.Version >= 2 {
		area.field(c, &VarString{}) // topic string
		area.field(c, &VarString{}) // subscription name
		c.skip(8)                   // open and subscribe options
		area.finish(c)
	}
}
