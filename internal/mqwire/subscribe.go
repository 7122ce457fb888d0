package mqwire

import "github.com/waybillmq/waybill/message"

// SubOptions are the MQSO options.
type SubOptions int32

// The subscribe options.
const (
	SubAlter           SubOptions = 0x1
	SubCreate          SubOptions = 0x2
	SubResume          SubOptions = 0x4
	SubDurable         SubOptions = 0x8
	SubGroup           SubOptions = 0x10
	SubManaged         SubOptions = 0x20
	SubOnRequest       SubOptions = 0x800
	SubNewOnly         SubOptions = 0x1000
	SubFailIfQuiescing SubOptions = 0x2000
	SubWildcardChar    SubOptions = 0x100000
	SubWildcardTopic   SubOptions = 0x200000
	SubSetCorrelID     SubOptions = 0x400000
)

// Subscription is an MQSD.
type Subscription struct {
	Options SubOptions
	// TopicObject names a topic object, whose string goes before Topic.
	TopicObject   string
	ExpiryTenths  int32
	Topic         VarString
	Name          VarString
	UserData      VarString
	CorrelID      message.ID
	Priority      int32
	Selector      VarString
	Level         int32
	ResolvedTopic VarString
}

func (s *Subscription) code(c *codec) {
	area := stringArea{start: c.position()}
	c.structure("SD  ", new(int32), 1)
	word(c, &s.Options)
	c.text(&s.TopicObject, nameLen)
	c.unusedText(12) // an alternate user
	c.skip(40)       // and security id
	word(c, &s.ExpiryTenths)
	area.field(c, &s.Topic)
	area.field(c, &s.Name)
	area.field(c, &s.UserData)
	c.array(s.CorrelID[:])
	word(c, &s.Priority)
	c.skip(32)       // an accounting token
	c.unusedText(32) // and identity data for publications
	area.field(c, &s.Selector)
	word(c, &s.Level)
	area.field(c, &s.ResolvedTopic)
	area.finish(c)
}

// Subscribe is the body of TypeSubscribe and of its reply. The Call's handle is
// that of the queue: given in the request, or returned if it is managed.
type Subscribe struct {
	// Handle, in the reply, is that of the subscription.
	Handle       Handle
	Subscription Subscription
}

func (s *Subscribe) code(c *codec) {
	word(c, &s.Handle)
	c.skip(4)
	s.Subscription.code(c)
}

// SubRequest is the body of TypeSubRequest and of its reply. It asks for the
// retained publications of the subscription that the Call names.
type SubRequest struct {
	Options int32
	// Count, in the reply, is how many were sent.
	Count int32
}

func (r *SubRequest) code(c *codec) {
	c.derived(1) // the only action
	c.structure("SRO ", new(int32), 1)
	word(c, &r.Options)
	word(c, &r.Count)
}
