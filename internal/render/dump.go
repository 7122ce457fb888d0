package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
	// Only the line in which the header ends needs the two joined.
	shared := min(len(got.Body), bytesPerLine-len(got.Header)%bytesPerLine)
	writeHex(w, "", 0, slices.Concat(got.Header, got.Body[:shared]))
	writeHex(w, "", len(got.Header)+shared, got.Body[shared:])
}

const descriptorLayout = `  StrucId  : 'MD  '  Version : 2
  Report   : %d  MsgType : %d
  Expiry   : %d  Feedback : %d
  Encoding : %d  CodedCharSetId : %d
  Format : '%s'
  Priority : %d  Persistence : %d
  MsgId : X'%X'
  CorrelId : X'%X'
  BackoutCount : %d
  ReplyToQ       : '%s'
  ReplyToQMgr    : '%s'
  ** Identity Context
  UserIdentifier : '%s'
  AccountingToken :
   X'%X'
  ApplIdentityData : '%s'
  ** Origin Context
  PutApplType    : '%d'
  PutApplName    : '%s'
  PutDate  : '%s'    PutTime  : '%s'
  ApplOriginData : '%s'

  GroupId : X'%X'
  MsgSeqNumber   : '%d'
  Offset         : '%d'
  MsgFlags       : '%d'
  OriginalLength : '%d'
`

func dumpDescriptor(w *bufio.Writer, d *message.Descriptor, backoutCount int) {
	var date, clock string
	if !d.PutTime.IsZero() {
		date, clock = d.PutTime.UTC().Format("20060102"), strings.Replace(d.PutTime.UTC().Format("150405.00"), ".", "", 1)
	}
	fmt.Fprintf(w, descriptorLayout, d.Report, d.Type, d.Expiry(time.Now()), d.Feedback, d.Encoding, d.CCSID,
		padded(string(d.Format), 8), d.Priority, d.Persistence.MQ(), d.ID[:], d.CorrelID[:], backoutCount,
		padded(d.ReplyToQueue, 48), padded(d.ReplyToQMgr, 48),
		padded(d.UserID, 12), d.AccountingToken[:], padded(d.ApplIdentityData, 32),
		d.PutApplType, padded(d.PutApplName, 28), padded(date, 8), padded(clock, 8), padded(d.ApplOriginData, 4),
		d.GroupID[:], d.SeqNumber, d.Offset, d.Flags, d.OriginalLength)
}

func padded(text string, width int) string {
	text = printable.Line(text)
	return text + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(text)))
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
