// Package msgcodec turns a whole message into bytes and back. It is the stored
// form of a message, so a change here is a change of the store's format, and of
// what the Go client sends.
//
// The fields follow in the order of Append, in varcodec's forms. Times are Unix
// milliseconds, ids lose their trailing zeros, and the body takes all the rest.
package msgcodec

import (
	"bytes"
	"time"

	"github.com/waybillmq/waybill/internal/bulk"
	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// Append appends the encoding of m to b. Its property values must have passed Check.
func Append(b []byte, m *message.Message) []byte {
	return append(bulk.Grow(appendHead(b, m), len(m.Body)), m.Body...)
}

// appendHead appends all but the body.
func appendHead(b []byte, m *message.Message) []byte {
	b = appendDescriptor(b, &m.Descriptor)
	b = appendJMS(b, &m.JMS)
	b = appendProperties(b, m.Properties)
	b = v.AppendBytes(b, m.Topic)
	b = v.AppendBool(b, m.Retained)
	b = appendTime(b, m.NotBefore)
	b = v.AppendBool(b, m.DeadLetterOnExpiry)
	return v.AppendUint(b, m.Layout)
}

// Decode reads one message. Its body and byte properties point into data.
func Decode(data []byte) (*message.Message, error) {
	m := new(message.Message)
	if err := DecodeInto(m, data); err != nil {
		return nil, err
	}
	return m, nil
}

// DecodeInto is Decode into a zero message of the caller's.
func DecodeInto(m *message.Message, data []byte) error {
	r := v.NewReader(data)
	readDescriptor(r, &m.Descriptor)
	readJMS(r, &m.JMS)
	m.Properties = readProperties(r, 0)
	m.Topic = r.Text()
	m.Retained = r.Bool()
	m.NotBefore = readTime(r)
	m.DeadLetterOnExpiry = r.Bool()
	m.Layout = message.Layout(r.Below(int(message.Absent) + 1))
	m.Body = r.Rest()
	return r.Err()
}

func appendDescriptor(b []byte, d *message.Descriptor) []byte {
	b = v.AppendInt(b, d.Report)
	b = v.AppendInt(b, d.Type)
	b = appendTime(b, d.Expires)
	b = v.AppendInt(b, d.Feedback)
	b = v.AppendInt(b, d.Encoding)
	b = v.AppendInt(b, d.CCSID)
	b = v.AppendBytes(b, d.Format)
	b = v.AppendInt(b, d.Priority)
	b = v.AppendUint(b, d.Persistence)
	b = appendID(b, d.ID[:])
	b = appendID(b, d.CorrelID[:])
	b = v.AppendBytes(b, d.ReplyToQueue)
	b = v.AppendBytes(b, d.ReplyToQMgr)
	b = v.AppendBytes(b, d.UserID)
	b = appendID(b, d.AccountingToken[:])
	b = v.AppendBytes(b, d.ApplIdentityData)
	b = v.AppendInt(b, d.PutApplType)
	b = v.AppendBytes(b, d.PutApplName)
	b = appendTime(b, d.PutTime)
	b = v.AppendBytes(b, d.ApplOriginData)
	b = appendID(b, d.GroupID[:])
	b = v.AppendInt(b, d.SeqNumber)
	b = v.AppendInt(b, d.Offset)
	b = v.AppendInt(b, d.Flags)
	return v.AppendInt(b, d.OriginalLength)
}

func readDescriptor(r *v.Reader, d *message.Descriptor) {
	d.Report = message.Report(r.Int())
	d.Type = message.Type(r.Int())
	d.Expires = readTime(r)
	d.Feedback = int32(r.Int())
	d.Encoding = message.Encoding(r.Int())
	d.CCSID = message.CCSID(r.Int())
	d.Format = message.Format(r.Text())
	d.Priority = message.Priority(r.Int())
	d.Persistence = message.Persistence(r.Below(int(message.NotPersistent) + 1))
	copy(d.ID[:], r.Bytes())
	copy(d.CorrelID[:], r.Bytes())
	d.ReplyToQueue = r.Text()
	d.ReplyToQMgr = r.Text()
	d.UserID = r.Text()
	copy(d.AccountingToken[:], r.Bytes())
	d.ApplIdentityData = r.Text()
	d.PutApplType = int32(r.Int())
	d.PutApplName = r.Text()
	d.PutTime = readTime(r)
	d.ApplOriginData = r.Text()
	copy(d.GroupID[:], r.Bytes())
	d.SeqNumber = int32(r.Int())
	d.Offset = int32(r.Int())
	d.Flags = message.Flags(r.Int())
	d.OriginalLength = int32(r.Int())
}

func appendJMS(b []byte, j *message.JMS) []byte {
	b = v.AppendUint(b, j.Body)
	b = v.AppendBytes(b, j.MessageID)
	b = appendDestination(b, &j.Destination)
	b = appendDestination(b, &j.ReplyTo)
	b = appendDestination(b, &j.OriginalDestination)
	b = appendTime(b, j.Timestamp)
	b = appendTime(b, j.Expiration)
	b = v.AppendBytes(b, j.CorrelationID)
	b = v.AppendBytes(b, j.Type)
	b = v.AppendBytes(b, j.GroupID)
	return v.AppendInt(b, j.GroupSeq)
}

func readJMS(r *v.Reader, j *message.JMS) {
	j.Body = message.BodyType(r.Below(int(message.ObjectBody) + 1))
	j.MessageID = r.Text()
	readDestination(r, &j.Destination)
	readDestination(r, &j.ReplyTo)
	readDestination(r, &j.OriginalDestination)
	j.Timestamp = readTime(r)
	j.Expiration = readTime(r)
	j.CorrelationID = r.Text()
	j.Type = r.Text()
	j.GroupID = r.Text()
	j.GroupSeq = int32(r.Int())
}

func appendDestination(b []byte, d *message.Destination) []byte {
	b = v.AppendUint(b, d.Kind)
	if d.Kind == message.NoDestination {
		return b
	}
	b = v.AppendBytes(b, d.Name)
	b = v.AppendBytes(b, d.QMgr)
	return v.AppendBytes(b, d.Options)
}

func readDestination(r *v.Reader, d *message.Destination) {
	d.Kind = message.DestinationKind(r.Below(int(message.TemporaryTopic) + 1))
	if d.Kind != message.NoDestination {
		d.Name, d.QMgr, d.Options = r.Text(), r.Text(), r.Text()
	}
}

var noID [32]byte

func appendID(b, id []byte) []byte {
	if bytes.Equal(id, noID[:len(id)]) {
		return v.AppendCount(b, 0)
	}
	return v.AppendBytes(b, bytes.TrimRight(id, "\x00"))
}

func appendTime(b []byte, t time.Time) []byte { return v.AppendInt(b, Millis(t)) }

func readTime(r *v.Reader) time.Time {
	if ms := r.Int(); ms != 0 {
		return time.UnixMilli(ms)
	}
	return time.Time{}
}

// Millis returns a time in its stored form: Unix milliseconds, or 0 for the zero time.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
