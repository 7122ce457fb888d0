package selector

import (
	"strings"
	"time"

	"github.com/waybillmq/waybill/message"
)

// A header reads something other than a property.
type header func(m subject) value

func (h header) eval(m subject) value { return h(m) }

// A padded header is text that an MQMD pads with blanks, which do not count.
type padded func(m subject) string

func (p padded) eval(m subject) value { return textValue(p(m)) }

// A property is found under its whole name, or as a folder and the rest.
type property struct{ name, folder, nameInFolder string }

func (p *property) eval(m subject) value {
	for i := range m.Properties {
		have := &m.Properties[i]
		if have.Folder == "" && have.Name == p.name || have.Name == p.nameInFolder && have.Folder == p.folder {
			return propertyValue(have.Value)
		}
	}
	return value{}
}

// resolve returns what a name stands for, or nil for an MQMD field that does not exist.
func resolve(name string) expr {
	for _, prefix := range []string{"Root.MQMD.", "JMS_IBM_MQMD_"} {
		if field, ok := strings.CutPrefix(name, prefix); ok {
			return descriptorFields[field]
		}
	}
	name = strings.TrimPrefix(name, "Root.MQRFH2.")
	if other, ok := synonyms[name]; ok {
		return resolve(other)
	}
	if e, ok := headers[name]; ok {
		return e
	}
	folder, rest, dotted := strings.Cut(name, ".")
	if !dotted {
		return &property{name: name, nameInFolder: name}
	}
	if folder == "usr" {
		folder = ""
	}
	return &property{name, folder, rest}
}

var descriptorFields = map[string]expr{
	"Report":           header(func(m subject) value { return integerValue(m.Report) }),
	"MsgType":          header(func(m subject) value { return integerValue(m.Type) }),
	"Expiry":           header(func(m subject) value { return integerValue(m.Expiry(time.Now())) }),
	"Feedback":         header(func(m subject) value { return integerValue(m.Feedback) }),
	"Encoding":         header(func(m subject) value { return integerValue(m.Encoding) }),
	"CodedCharSetId":   header(func(m subject) value { return integerValue(m.CCSID) }),
	"Format":           padded(func(m subject) string { return string(m.Format) }),
	"Priority":         header(func(m subject) value { return integerValue(m.Priority) }),
	"Persistence":      header(func(m subject) value { return integerValue(m.Persistence.MQ()) }),
	"MsgId":            idName{messageIDField, true},
	"CorrelId":         idName{correlIDField, true},
	"BackoutCount":     header(func(m subject) value { return integerValue(m.backoutCount) }),
	"ReplyToQ":         padded(func(m subject) string { return m.ReplyToQueue }),
	"ReplyToQMgr":      padded(func(m subject) string { return m.ReplyToQMgr }),
	"UserIdentifier":   padded(func(m subject) string { return m.UserID }),
	"AccountingToken":  header(func(m subject) value { return bytesValue(m.AccountingToken[:]) }),
	"ApplIdentityData": padded(func(m subject) string { return m.ApplIdentityData }),
	"PutApplType":      header(func(m subject) value { return integerValue(m.PutApplType) }),
	"PutApplName":      padded(func(m subject) string { return m.PutApplName }),
	"PutDate":          header(func(m subject) value { return textValue(m.PutTime.UTC().Format("20060102")) }),
	"PutTime":          header(putTime),
	"ApplOriginData":   padded(func(m subject) string { return m.ApplOriginData }),
	"GroupId":          idName{groupIDField, true},
	"MsgSeqNumber":     header(func(m subject) value { return integerValue(m.SeqNumber) }),
	"Offset":           header(func(m subject) value { return integerValue(m.Offset) }),
	"MsgFlags":         header(func(m subject) value { return integerValue(m.Flags) }),
	"OriginalLength":   header(func(m subject) value { return integerValue(m.OriginalLength) }),
}

var headers = map[string]expr{
	"JMSMessageID":      idName{field: messageIDField},
	"JMSCorrelationID":  idName{field: correlIDField},
	"JMSXGroupID":       idName{field: groupIDField},
	"JMSXGroupSeq":      header(groupSeq),
	"JMSDeliveryMode":   header(deliveryMode),
	"JMSType":           header(func(m subject) value { return optionalText(m.JMS.Type) }),
	"JMSTimestamp":      header(func(m subject) value { return millis(m.JMS.Timestamp, m.PutTime) }),
	"JMSExpiration":     header(func(m subject) value { return millis(m.JMS.Expiration, m.Expires) }),
	"JMSDeliveryTime":   header(func(m subject) value { return millis(m.NotBefore, m.JMS.Timestamp) }),
	"JMSRedelivered":    header(func(m subject) value { return booleanValue(m.backoutCount > 0) }),
	"JMSXDeliveryCount": header(func(m subject) value { return integerValue(m.backoutCount + 1) }),
	"JMSDestination":    header(destination),
	"JMSReplyTo":        header(func(m subject) value { return destinationValue(m.Headers().ReplyTo) }),

	"JMSActiveMQBrokerInTime":   header(func(m subject) value { return millis(m.PutTime, time.Time{}) }),
	"JMS_IBM_Last_Msg_In_Group": header(func(m subject) value { return booleanValue(m.Flags&message.LastInGroup != 0) }),

	"JMS_IBM_Report_PAN":            reportBits(1),
	"JMS_IBM_Report_NAN":            reportBits(2),
	"JMS_IBM_Report_COA":            reportBits(7 * message.ReportArrival),
	"JMS_IBM_Report_COD":            reportBits(7 * message.ReportDelivery),
	"JMS_IBM_Report_Expiration":     reportBits(7 * message.ReportExpiration),
	"JMS_IBM_Report_Exception":      reportBits(7 * message.ReportException),
	"JMS_IBM_Report_Pass_Msg_ID":    reportBits(message.ReportPassID),
	"JMS_IBM_Report_Pass_Correl_ID": reportBits(message.ReportPassCorrelID),
	"JMS_IBM_Report_Discard_Msg":    reportBits(message.ReportDiscard),

	"mcd.Msd":  header(messageDomain),
	"mqps.Top": header(func(m subject) value { return optionalText(m.Topic) }),
	"mqps.Ret": header(func(m subject) value { return booleanValue(m.Retained) }),
}

var synonyms = map[string]string{
	"JMSPriority":         "Root.MQMD.Priority",
	"JMSXUserID":          "Root.MQMD.UserIdentifier",
	"JMSXAppID":           "Root.MQMD.PutApplName",
	"JMS_IBM_Format":      "Root.MQMD.Format",
	"JMS_IBM_MsgType":     "Root.MQMD.MsgType",
	"JMS_IBM_Feedback":    "Root.MQMD.Feedback",
	"JMS_IBM_Encoding":    "Root.MQMD.Encoding",
	"JMS_IBM_PutApplType": "Root.MQMD.PutApplType",
	"JMS_IBM_PutDate":     "Root.MQMD.PutDate",
	"JMS_IBM_PutTime":     "Root.MQMD.PutTime",
	"MQTopicString":       "mqps.Top",
	"MQIsRetained":        "mqps.Ret",
	"mcd.Type":            "JMSType",
	"jms.Cid":             "JMSCorrelationID",
	"jms.Gid":             "JMSXGroupID",
	"jms.Seq":             "JMSXGroupSeq",
	"jms.Tms":             "JMSTimestamp",
	"jms.Exp":             "JMSExpiration",
	"jms.Pri":             "JMSPriority",
}

func reportBits(mask message.Report) header {
	return func(m subject) value {
		if m.Report&mask == 0 {
			return value{}
		}
		return integerValue(m.Report & mask)
	}
}

func putTime(m subject) value {
	return textValue(strings.Replace(m.PutTime.UTC().Format("150405.00"), ".", "", 1))
}

func groupSeq(m subject) value {
	switch {
	case m.JMS.GroupID != "" || m.JMS.GroupSeq != 0:
		return integerValue(m.JMS.GroupSeq)
	case m.Grouped():
		return integerValue(m.SeqNumber)
	default:
		return value{}
	}
}

func deliveryMode(m subject) value {
	if m.Persistence == message.NotPersistent {
		return textValue("NON_PERSISTENT")
	}
	return textValue("PERSISTENT")
}

var foreignDomain = property{"mcd.Msd", "mcd", "Msd"}

func messageDomain(m subject) value {
	if m.JMS.Body == message.NotJMS {
		return foreignDomain.eval(m)
	}
	return textValue(m.JMS.Body.String())
}

// destination is where the message was first sent, as in ActiveMQ.
func destination(m subject) value {
	if m.JMS.OriginalDestination.Kind != message.NoDestination {
		return destinationValue(m.JMS.OriginalDestination)
	}
	return destinationValue(m.Headers().Destination)
}

// Only ActiveMQ lets a selector name destinations, so these are its spellings.
var destinationPrefixes = map[message.DestinationKind]string{
	message.Queue:          "queue://",
	message.Topic:          "topic://",
	message.TemporaryQueue: "temp-queue://",
	message.TemporaryTopic: "temp-topic://",
}

func destinationValue(d message.Destination) value {
	return optionalText(destinationPrefixes[d.Kind] + d.Name)
}
