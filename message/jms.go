package message

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const idPrefix = "ID:"

// String returns the id as 48 hexadecimal digits.
func (id ID) String() string { return hex.EncodeToString(id[:]) }

// JMS returns the id as JMS shows it: "ID:" and 48 hexadecimal digits, or
// nothing if it is unset.
func (id ID) JMS() string {
	if id.IsZero() {
		return ""
	}
	var text [len(idPrefix) + 2*len(id)]byte
	hex.Encode(text[copy(text[:], idPrefix):], id[:])
	return string(text[:])
}

// IDFromJMS returns the descriptor's form of a JMS message, correlation or
// group id. "ID:" and hexadecimal digits give the bytes that they spell. Other
// text gives its first 24 bytes, except for a long id that another provider
// made: those differ only at the end, so it gives a hash.
func IDFromJMS(s string) (id ID) {
	switch foreign := isForeignID(s); {
	case foreign && len(s) > len(id):
		sum := sha256.Sum256([]byte(s))
		copy(id[:], sum[:])
	case foreign || !strings.HasPrefix(s, idPrefix):
		copy(id[:], s)
	default:
		digits := s[len(idPrefix):min(len(s), len(idPrefix)+2*len(id))]
		_, _ = hex.Decode(id[:], []byte(digits)) // isForeignID has checked them
	}
	return id
}

// isForeignID reports whether s starts with "ID:" and does not go on to spell bytes.
func isForeignID(s string) bool {
	digits, ok := strings.CutPrefix(s, idPrefix)
	return ok && (len(digits)%2 != 0 || strings.TrimLeft(digits, "0123456789abcdefABCDEF") != "")
}

// FillDescriptor sets each descriptor field that follows from a JMS header in
// m.JMS: the ids, the reply queue and message type, the expiry, the group and
// the format. A header that is unset leaves its field alone.
func (m *Message) FillDescriptor() {
	h := &m.JMS
	if h.MessageID != "" {
		m.ID = IDFromJMS(h.MessageID)
	}
	if h.CorrelationID != "" {
		m.CorrelID = IDFromJMS(h.CorrelationID)
	}
	if h.ReplyTo.IsQueue() {
		m.Type, m.ReplyToQueue, m.ReplyToQMgr = Request, h.ReplyTo.Name, h.ReplyTo.QMgr
	}
	if !h.Expiration.IsZero() {
		m.Expires = h.Expiration
	}
	if h.GroupID != "" {
		m.GroupID, m.SeqNumber = IDFromJMS(h.GroupID), max(h.GroupSeq, 1)
		m.Flags |= InGroup
		if h.GroupSeq < 0 { // how ActiveMQ's clients end a group
			m.Flags |= LastInGroup
		}
	}
	if h.Body == TextBody || h.Body == MapBody || h.Body == StreamBody {
		m.Format = FormatString
	}
}

// Headers returns the JMS headers of any message. What m.JMS leaves unset comes
// from the descriptor, so Body is never NotJMS. Destination stays unset for a
// non-JMS message on a queue.
func (m *Message) Headers() JMS {
	h := m.JMS
	h.Body = m.BodyType()
	if h.MessageID == "" {
		h.MessageID = m.ID.JMS()
	}
	if h.Destination.Kind == NoDestination && m.Topic != "" {
		h.Destination = Destination{Kind: Topic, Name: m.Topic}
	}
	if h.ReplyTo.Kind == NoDestination && m.ReplyToQueue != "" {
		h.ReplyTo = Destination{Kind: Queue, Name: m.ReplyToQueue, QMgr: m.ReplyToQMgr}
	}
	if h.Timestamp.IsZero() {
		h.Timestamp = m.PutTime
	}
	if h.Expiration.IsZero() {
		h.Expiration = m.Expires
	}
	if h.CorrelationID == "" {
		h.CorrelationID = m.CorrelID.JMS()
	}
	if h.GroupID == "" && m.Grouped() {
		h.GroupID, h.GroupSeq = m.GroupID.JMS(), m.SeqNumber
	}
	return h
}

// Grouped reports whether the flags place the message in a group.
func (d *Descriptor) Grouped() bool { return d.Flags&(InGroup|LastInGroup) != 0 }

// BodyType returns the kind of message that a JMS reader gets.
func (m *Message) BodyType() BodyType {
	switch {
	case m.Format.isRouting():
		return BytesBody
	case m.JMS.Body != NotJMS:
		return m.JMS.Body
	case m.Format == FormatString:
		return TextBody
	default:
		return BytesBody
	}
}

var bodyTypeNames = [...]string{
	NotJMS: "", NoBody: "jms_none", TextBody: "jms_text", BytesBody: "jms_bytes",
	MapBody: "jms_map", StreamBody: "jms_stream", ObjectBody: "jms_object",
}

// String returns the name that an RFH2 uses, such as "jms_text".
func (t BodyType) String() string {
	if int(t) >= len(bodyTypeNames) {
		return ""
	}
	return bodyTypeNames[t]
}
