package mqwire

import (
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Verb selects a call of the system programming interface, which the JMS client
// uses where the MQI falls short.
type Verb int32

// The verbs.
const (
	VerbQuery     Verb = 1
	VerbPut       Verb = 2
	VerbReserve   Verb = 6
	VerbSubscribe Verb = 7
	VerbNotify    Verb = 11
	VerbOpen      Verb = 12
)

// SPI follows the Call in the body of TypeSPI and of its reply. After it comes
// the part that the verb names, such as SPIOpen.
type SPI struct {
	Verb      Verb
	Version   int32
	ReplySize int32
}

func (s *SPI) code(c *codec) {
	word(c, &s.Verb)
	word(c, &s.Version)
	word(c, &s.ReplySize)
}

// block codes an eyecatcher, a version, a length and then the content.
func (c *codec) block(letters string, version int, content func(start int)) {
	start := c.position()
	c.eyecatcher(letters)
	c.derived(version)
	length := int(c.derived(0))
	if content != nil {
		content(start)
	}
	if c.reading {
		c.take(max(start+length-c.offset, 0))
	} else {
		c.patch(start+8, int32(len(c.data)-start))
	}
}

// blocks codes the two blocks of a verb: one that travels both ways and is
// mostly empty, then the input or the output.
func (c *codec) blocks(prefix string, version int, both, own func(start int)) {
	c.block(prefix+"U", 1, both)
	if c.reply {
		c.block(prefix+"O", version, own)
	} else {
		c.block(prefix+"I", version, own)
	}
}

// SPIQuery asks which verbs the server has. The reply lists those of this package.
type SPIQuery struct{}

// verbTable gives each verb its highest versions of the block that travels both
// ways, of the input and of the output, and a flag for being supported. Clients
// look a verb up by its position.
var verbTable = [12][5]int32{
	VerbQuery - 1:     {int32(VerbQuery), 1, 1, 1, 1},
	VerbPut - 1:       {int32(VerbPut), 1, 3, 1, 1},
	VerbReserve - 1:   {int32(VerbReserve), 1, 1, 1, 1},
	VerbSubscribe - 1: {int32(VerbSubscribe), 1, 1, 1, 1},
	VerbNotify - 1:    {int32(VerbNotify), 1, 1, 1, 1},
	VerbOpen - 1:      {int32(VerbOpen), 1, 2, 2, 1},
}

func (SPIQuery) code(c *codec) {
	c.blocks("SPQ", 1, nil, func(int) {
		if !c.reply {
			return
		}
		c.derived(len(verbTable))
		for _, entry := range verbTable {
			for _, v := range entry {
				c.derived(int(v))
			}
		}
	})
}

// SPIOpen is how the Java clients open queues and topics.
type SPIOpen struct {
	Object   Object
	Options  OpenOptions
	Internal int32
	Defaults Defaults
}

func (o *SPIOpen) code(c *codec) {
	c.blocks("SPO", 2, nil, func(start int) {
		c.structure("LPOO", new(int32), 3)
		word(c, &o.Options)
		word(c, &o.Internal)
		o.Defaults.code(c)
		fields := policyFields(c)
		o.Object.code(c)
		appendPolicy(c, start, fields)
	})
}

// SPIPut is a put with a delivery delay.
type SPIPut struct {
	Put
	DelayMillis int32
}

func (p *SPIPut) code(c *codec) {
	version := 3
	if c.reply {
		version = 1
	}
	c.blocks("SPP", version, func(int) { p.PutHead.code(c) }, func(int) {
		if c.reply {
			return
		}
		c.skip(4) // options
		length := c.derived(p.Data.Len())
		c.skip(8)
		word(c, &p.DelayMillis)
		p.Data.code(c, length)
	})
}

// SPIReserve asks for a run of message ids, so that the client can name its
// asynchronous puts itself.
type SPIReserve struct {
	// Count is how many ids are wanted, and in the reply how many are given.
	Count int32
	// First is the first id. The others count up in its last four bytes.
	First message.ID
}

func (r *SPIReserve) code(c *codec) {
	c.blocks("SPR", 1, nil, func(int) {
		if !c.reply {
			c.derived(len(r.First))
			word(c, &r.Count)
			return
		}
		word(c, &r.Count)
		c.derived(len(r.First) - 3) // where the counter begins, counting from 1
		c.array(r.First[:])
	})
}

// SPISubscribe is how the JMS client subscribes. The Call's handle is as for
// Subscribe.
type SPISubscribe struct {
	Subscribe
	Flags SubFlags
	// QueueOptions are those with which to open the managed queue.
	QueueOptions OpenOptions
}

// SubFlags ask for the rules of JMS where those of the MQI differ.
type SubFlags int32

// The subscription flags.
const (
	// SubShared lets several consumers use the subscription at once.
	SubShared SubFlags = 0x10
	// SubReplace starts afresh if the topic or the selector has changed.
	SubReplace SubFlags = 0x40000000
)

func (s *SPISubscribe) code(c *codec) {
	c.blocks("SPB", 1, nil, func(int) {
		word(c, &s.Handle)
		area := stringArea{start: c.position()}
		c.structure("LSD ", new(int32), 1)
		word(c, &s.Flags)
		area.field(c, &VarString{})
		c.skip(28)
		word(c, &s.QueueOptions)
		c.unusedText(nameLen)
		c.unusedText(nameLen)
		c.skip(24)
		c.derived(3)
		c.derived(0)
		c.derived(1)
		area.finish(c)
		s.Subscription.code(c)
	})
}

// SPINotify ends the waiting get of a connection with a reason.
type SPINotify struct {
	Reason     object.Reason
	Connection message.ID
}

func (n *SPINotify) code(c *codec) {
	c.blocks("SPN", 1, nil, func(int) {
		if c.reply {
			return
		}
		c.derived(1) // options
		word(c, &n.Reason)
		c.array(n.Connection[:])
	})
}
