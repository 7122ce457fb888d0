package svrconn

import (
	"errors"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// present gives a message the form that the get asks for. A warning goes into
// its Reason. A message that is read ahead stays whole, for the client to cut.
func (g *getter) present(d *qmgr.Delivery, ahead bool) (*mqwire.AsyncMessage, error) {
	if g.has(mqwire.GetCompleteMessage) && d.Message.Flags&segmentFlags != 0 {
		return nil, errSegments
	}
	shown := d.Message.Present(g.propertyChoice(), nil)
	out := &mqwire.AsyncMessage{Token: mqwire.Token(d.Token())}
	if g.has(mqwire.GetConvert) {
		switch err := shown.Convert(g.want.Selection.Form); {
		case errors.Is(err, message.ErrNoFormat):
			out.Reason = object.FormatError
		case err != nil:
			out.Reason = object.NotConverted
		}
	}
	out.MD = message.MQMD{Descriptor: shown.Descriptor, BackoutCount: d.BackoutCount}
	out.Data = mqwire.Data{Headers: shown.Header, Body: shown.Body}
	out.Length = int32(out.Data.Len())

	if room := g.want.MaxLength; room >= 0 && out.Length > room && !ahead {
		out.Data.Truncate(int(room))
		if out.Reason = object.TruncatedMessageFailed; g.has(mqwire.GetAcceptTruncated) {
			out.Reason = object.TruncatedMessageAccepted
		}
	}
	if limit := int(g.v.socket.terms.MaxMessage); out.Data.Len() > limit {
		return nil, object.Errorf(object.DataLengthError, "the next message has %d bytes, and the channel's MAXMSGL is %d", out.Length, limit)
	}
	return out, nil
}

// propertyChoice applies the get's options, or else the queue's PROPCTL. A
// client that fills a message handle does so from an RFH2.
func (g *getter) propertyChoice() message.PropertyChoice {
	switch {
	case g.has(mqwire.GetPropertiesInRFH2 | mqwire.GetPropertiesInHandle):
		return message.AllProperties
	case g.has(mqwire.GetNoProperties):
		return message.NoProperties
	case g.has(mqwire.GetPropertiesCompatible):
		return message.CompatProperties
	default:
		return g.h.target.PropertyChoice()
	}
}
