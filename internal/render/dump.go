package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/printable"
	"github.com/waybillmq/waybill/message"
)

// Dump writes messages in the layout of amqsbcg.
type Dump struct {
	// Choice says which properties the dumped data has in an RFH2.
	Choice message.PropertyChoice
	// ListProperties adds a section with each property's name and value.
	ListProperties bool
}

// Write writes one message as an MQ application would get it.
func (d Dump) Write(w *bufio.Writer, number int, m *message.Message, backoutCount int) {
	got := m.Present(d.Choice, nil)
	fmt.Fprintf(w, "\n\n MQGET of message number %d, CompCode:0 Reason:0\n****Message descriptor****\n\n", number)
	dumpDescriptor(w, &got.Descriptor, backoutCount)
	if d.ListProperties {
		fmt.Fprint(w, "\n****Message properties****\n\n")
		dumpProperties(w, m)
	}
	fmt.Fprintf(w, "\n****   Message      ****\n\n length - %d of %[1]d bytes\n\n", got.Len())
	writeHex(w, "", got.Data())
}

func dumpDescriptor(w *bufio.Writer, d *message.Descriptor, backoutCount int) {
	line := func(format string, args ...any) { fmt.Fprintf(w, "  "+format+"\n", args...) }
	var date, clock string
	if !d.PutTime.IsZero() {
		date, clock = d.PutTime.UTC().Format("20060102"), strings.Replace(d.PutTime.UTC().Format("150405.00"), ".", "", 1)
	}
	line("StrucId  : 'MD  '  Version : 2")
	line("Report   : %d  MsgType : %d", d.Report, d.Type)
	line("Expiry   : %d  Feedback : %d", d.Expiry(time.Now()), d.Feedback)
	line("Encoding : %d  CodedCharSetId : %d", d.Encoding, d.CCSID)
	line("Format : %s", padded(string(d.Format), 8))
	line("Priority : %d  Persistence : %d", d.Priority, d.Persistence.MQ())
	line("MsgId : X'%X'", d.ID[:])
	line("CorrelId : X'%X'", d.CorrelID[:])
	line("BackoutCount : %d", backoutCount)
	line("ReplyToQ       : %s", padded(d.ReplyToQueue, 48))
	line("ReplyToQMgr    : %s", padded(d.ReplyToQMgr, 48))
	line("** Identity Context")
	line("UserIdentifier : %s", padded(d.UserID, 12))
	line("AccountingToken :\n   X'%X'", d.AccountingToken[:])
	line("ApplIdentityData : %s", padded(d.ApplIdentityData, 32))
	line("** Origin Context")
	line("PutApplType    : '%d'", d.PutApplType)
	line("PutApplName    : %s", padded(d.PutApplName, 28))
	line("PutDate  : %s    PutTime  : %s", padded(date, 8), padded(clock, 8))
	line("ApplOriginData : %s\n", padded(d.ApplOriginData, 4))
	line("GroupId : X'%X'", d.GroupID[:])
	line("MsgSeqNumber   : '%d'", d.SeqNumber)
	line("Offset         : '%d'", d.Offset)
	line("MsgFlags       : '%d'", d.Flags)
	line("OriginalLength : '%d'", d.OriginalLength)
}

func padded(text string, width int) string {
	return fmt.Sprintf("'%-*s'", width, printable.Line(text))
}

func dumpProperties(w *bufio.Writer, m *message.Message) {
	properties := slices.DeleteFunc(append(jmsProperties(m), m.Properties...), message.Property.IsData)
	if len(properties) == 0 {
		fmt.Fprintln(w, "  None")
	}
	for _, p := range properties {
		value := newProperty(p).String()
		switch v := p.Value.(type) {
		case nil, bool:
			value = strings.ToUpper(value)
		case string:
			value = "'" + v + "'"
		case []byte:
			value = fmt.Sprintf("X'%X'", v)
		}
		fmt.Fprintf(w, "  %s : %s\n", printable.Line(p.FullName()), printable.Line(value))
	}
}

// jmsProperties returns the JMS headers that the message carries beside its
// descriptor, under their property names.
func jmsProperties(m *message.Message) message.Properties {
	var set message.Properties
	add := func(name string, value any, isSet bool) {
		if isSet {
			set = append(set, message.Property{Name: name, Value: value})
		}
	}
	h := m.JMS
	add("mcd.Msd", h.Body.String(), h.Body != message.NotJMS)
	add("JMSType", h.Type, h.Type != "")
	add("JMSDestination", h.Destination.URI(), h.Destination.Kind != message.NoDestination)
	add("JMSReplyTo", h.ReplyTo.URI(), h.ReplyTo.Kind != message.NoDestination)
	add("JMSTimestamp", h.Timestamp.UnixMilli(), !h.Timestamp.IsZero())
	add("JMSExpiration", h.Expiration.UnixMilli(), !h.Expiration.IsZero())
	add("JMSCorrelationID", h.CorrelationID, h.CorrelationID != "")
	add("JMSXGroupID", h.GroupID, h.GroupID != "")
	add("JMSXGroupSeq", h.GroupSeq, h.GroupID != "")
	add("MQTopicString", m.Topic, m.Topic != "")
	return set
}
