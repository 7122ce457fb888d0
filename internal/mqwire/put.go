package mqwire

import "github.com/waybillmq/waybill/message"

// PutOptions are the MQPMO options.
type PutOptions int32

// The put options.
const (
	PutSyncpoint       PutOptions = 0x2
	PutNoSyncpoint     PutOptions = 0x4
	PutNewID           PutOptions = 0x40
	PutNewCorrelID     PutOptions = 0x80
	PutPassIdentity    PutOptions = 0x100
	PutPassAll         PutOptions = 0x200
	PutSetIdentity     PutOptions = 0x400
	PutSetAll          PutOptions = 0x800
	PutFailIfQuiescing PutOptions = 0x2000
	PutNoContext       PutOptions = 0x4000
	PutLogicalOrder    PutOptions = 0x8000
	// PutAsync asks for no reply. A later TypeStat learns how the put went.
	PutAsync           PutOptions = 0x10000
	PutWarnIfNoSubs    PutOptions = 0x80000
	PutRetain          PutOptions = 0x200000
	PutSuppressReplyTo PutOptions = 0x8000000
	PutNotOwnSubs      PutOptions = 0x10000000
)

// PutHead is the MQMD and the MQPMO that open a put and its reply.
type PutHead struct {
	MD      message.MQMD
	Version int32 // of the MQPMO; 0 writes the highest
	Options PutOptions
	// Context is the handle whose last message's context is passed on.
	Context      Handle
	KnownCount   int32
	ResolvedName string
	ResolvedQMgr string
}

func (p *PutHead) code(c *codec) {
	c.descriptor(&p.MD)
	c.structure("PMO ", &p.Version, 3)
	word(c, &p.Options)
	c.derived(-1) // a timeout
	word(c, &p.Context)
	word(c, &p.KnownCount)
	c.skip(8) // counts for a distribution list
	c.text(&p.ResolvedName, nameLen)
	c.text(&p.ResolvedQMgr, nameLen)
	if p.Version >= 2 {
		c.skip(24) // records of a distribution list
	}
	if p.Version >= 3 {
		c.skip(20)   // message handles and their action
		c.derived(9) // the publication level
	}
}

// Put is the body of TypePut and of its reply, and follows the Object in those
// of TypePut1. A reply gives the length of the data and leaves the data out.
type Put struct {
	PutHead
	Data Data
}

func (p *Put) code(c *codec) {
	p.PutHead.code(c)
	length := c.derived(p.Data.Len())
	if !c.reply {
		p.Data.code(c, length)
	}
}

// Data is message data. A writer may give it in two slices, so that headers
// need not be joined to a body first. A reader gets all of it in Body.
type Data struct {
	Headers []byte
	Body    []byte
}

// Len returns the length of the data.
func (d *Data) Len() int { return len(d.Headers) + len(d.Body) }

// Truncate drops all but the first n bytes.
func (d *Data) Truncate(n int) {
	d.Headers = d.Headers[:min(n, len(d.Headers))]
	d.Body = d.Body[:min(n-len(d.Headers), len(d.Body))]
}

func (d *Data) code(c *codec, length int32) {
	c.slice(&d.Headers, 0)
	c.slice(&d.Body, length)
}
