package mqwire

import (
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/msgcodec"
	"github.com/waybillmq/waybill/message"
)

// The calls that carry a Compact, between Waybill's own client and its server.
const (
	// TypeCompactPut is a put. Its reply has a MessageID after the Call.
	TypeCompactPut Type = 0xC1
	// TypeCompactMessage is a message of a stream. It has no reply.
	TypeCompactMessage Type = 0xC2
)

// Compact carries a message in its stored form, which spares both ends an MQMD
// and the XML of an RFH2. Only a message that IsCompact travels so.
type Compact struct {
	// Options are those of a put.
	Options PutOptions
	// Round and BackoutCount are those of a stream's message.
	Round, BackoutCount int32
	// Message is what a writer sends. A reader gets it from Unpack.
	Message *message.Message

	// lifeTenths stands in for Message.Expires, as the ends' clocks may differ.
	lifeTenths int32
	stored     []byte
}

func (p *Compact) code(c *codec) {
	word(c, &p.Options)
	word(c, &p.Round)
	word(c, &p.BackoutCount)
	if c.reading {
		word(c, &p.lifeTenths)
		p.stored = c.take(int(c.derived(0)))
		return
	}
	life := int32(Unlimited)
	if !p.Message.Expires.IsZero() {
		life = p.Message.Expiry(time.Now())
	}
	word(c, &life)
	c.derived(0)
	start := len(c.data)
	c.data = msgcodec.Append(c.data, p.Message)
	c.patch(start-4, int32(len(c.data)-start))
}

// Unpack fills m, which outlives the segment that p was decoded from.
func (p *Compact) Unpack(from *Segment, m *message.Message) error {
	stored := from.Keep(p.stored)
	if p.stored = nil; msgcodec.DecodeInto(m, stored) != nil || !IsCompact(m) {
		return malformed("a compact message is damaged, or holds what only an RFH2 may")
	}
	if m.Expires = (time.Time{}); p.lifeTenths > 0 {
		m.Expires = time.Now().Add(time.Duration(p.lifeTenths) * time.Second / 10)
	}
	return nil
}

// IsCompact reports whether m is ordinary, and has nothing that an MQMD and an
// RFH2 would change or could not carry. So a compact put can store only what any
// MQ client can.
func IsCompact(m *message.Message) bool {
	const mostProperties, longestURI = 64, 1024
	j := &m.JMS
	for _, d := range [...]*message.Destination{&j.Destination, &j.ReplyTo} {
		if d.Kind > message.Topic || len(d.Name)+len(d.QMgr)+len(d.Options) > longestURI {
			return false
		}
	}
	return m.Layout == message.Plain && m.NotBefore.IsZero() && !m.DeadLetterOnExpiry &&
		(m.Format == message.FormatNone || m.Format == message.FormatString) &&
		max(len(m.ReplyToQueue), len(m.ReplyToQMgr), len(m.UserID), len(m.ApplIdentityData), len(m.PutApplName), len(m.ApplOriginData)) <= nameLen &&
		j.MessageID == "" && j.OriginalDestination.Kind == message.NoDestination && len(m.Topic) <= longestURI &&
		len(m.Properties) <= mostProperties && !slices.ContainsFunc(m.Properties, isUnusual)
}

func isUnusual(p message.Property) bool {
	switch p.Value.(type) {
	case nil, bool, int8, int16, int32, int64, float32, float64, string, []byte:
		return p.Folder != "" || p.Name == ""
	default:
		return true
	}
}

// MessageID names the message that a compact put's reply is about.
type MessageID message.ID

func (id *MessageID) code(c *codec) { c.array(id[:]) }
