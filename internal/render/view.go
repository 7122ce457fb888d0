package render

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/message"
)

// View is a message taken apart for reading. Its JSON is what --json prints.
type View struct {
	MessageID     string `json:"messageId"`
	CorrelationID string `json:"correlationId,omitempty"`
	PutTime       Time   `json:"putTime,omitzero"`
	Expires       Time   `json:"expires,omitzero"`
	Priority      int32  `json:"priority"`
	Persistent    bool   `json:"persistent"`
	BackoutCount  int    `json:"backoutCount"`
	Destination   string `json:"destination,omitempty"`
	ReplyTo       string `json:"replyTo,omitempty"`
	JMSType       string `json:"jmsType,omitempty"`
	GroupID       string `json:"groupId,omitempty"`
	GroupSeq      int32  `json:"groupSeq,omitempty"`

	Descriptor Descriptor  `json:"descriptor"`
	Properties []Property  `json:"properties"`
	DeadLetter *DeadLetter `json:"deadLetter,omitempty"`

	// SeesRFH2 says whether a reader that is not JMS, and asks for nothing
	// special, finds an RFH2 before the body.
	SeesRFH2 bool `json:"nonJmsReaderSeesRfh2"`
	// Folders is the RFH2 that holds all the headers and properties.
	Folders []string `json:"folders,omitempty"`

	// The rest describes the body, which for a dead letter is the original's.
	BodyType string `json:"bodyType"`
	Length   int    `json:"length"`
	// Text is set for text that is valid in its character set, and Bytes otherwise.
	// Either may be the message's own body, and must not be changed.
	Text  UTF8   `json:"text,omitzero"`
	Bytes []byte `json:"base64,omitzero"`
}

// UTF8 is text, which JSON shows as a string.
type UTF8 []byte

// MarshalText implements encoding.TextMarshaler.
func (t UTF8) MarshalText() ([]byte, error) { return t, nil }

// Descriptor holds the MQMD's fields that a View does not already show.
type Descriptor struct {
	MsgID            string `json:"msgId"`
	CorrelID         string `json:"correlId,omitempty"`
	MsgType          int32  `json:"msgType"`
	Format           string `json:"format"`
	CCSID            int32  `json:"ccsid"`
	Encoding         int32  `json:"encoding"`
	Report           int32  `json:"report,omitempty"`
	Feedback         int32  `json:"feedback,omitempty"`
	UserID           string `json:"userId"`
	AccountingToken  string `json:"accountingToken,omitempty"`
	ApplIdentityData string `json:"applIdentityData,omitempty"`
	PutApplType      int32  `json:"putApplType"`
	PutApplName      string `json:"putApplName"`
	ApplOriginData   string `json:"applOriginData,omitempty"`
	Offset           int32  `json:"offset,omitempty"`
	MsgFlags         int32  `json:"msgFlags,omitempty"`
}

// DeadLetter says why a message was set aside.
type DeadLetter struct {
	Destination string `json:"destination"`
	Reason      int32  `json:"reason,omitempty"`
	Cause       string `json:"cause"`
}

// Time is written in UTC to the millisecond. Unlike time.Time, it has a JSON
// form whatever year a sender chose.
type Time struct{ at time.Time }

// IsZero reports whether the time is unset.
func (t Time) IsZero() bool { return t.at.IsZero() }

// String returns the time as in RFC 3339, or "" if it is unset.
func (t Time) String() string {
	if t.IsZero() {
		return ""
	}
	return t.at.UTC().Format("2006-01-02T15:04:05.000Z")
}

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// NewView takes m apart. choice is what its queue gives readers of the properties.
func NewView(m *message.Message, backoutCount int, choice message.PropertyChoice) *View {
	h := m.Headers()
	v := &View{
		MessageID: h.MessageID, CorrelationID: h.CorrelationID, PutTime: Time{m.PutTime}, Expires: Time{h.Expiration},
		Priority: int32(m.Priority), Persistent: m.Persistence == message.Persistent, BackoutCount: backoutCount,
		Destination: h.Destination.URI(), ReplyTo: h.ReplyTo.URI(), JMSType: h.Type, GroupID: h.GroupID, GroupSeq: h.GroupSeq,
		Descriptor: newDescriptor(&m.Descriptor), Properties: newProperties(m.Properties),
	}
	if letter, ok := chores.ReadDeadLetter(m); ok {
		v.DeadLetter = &DeadLetter{letter.Destination.URI(), int32(letter.Reason), letter.Cause}
		if m.Format == message.FormatDeadLetter {
			m = letter.Original
		}
	}
	v.readHeader(m, choice)
	v.readBody(m)
	return v
}

func newDescriptor(d *message.Descriptor) Descriptor {
	return Descriptor{
		MsgID: d.ID.String(), CorrelID: hexUnlessZero(d.CorrelID[:]), MsgType: int32(d.Type),
		Format: string(d.Format), CCSID: int32(d.CCSID), Encoding: int32(d.Encoding), Report: int32(d.Report), Feedback: d.Feedback,
		UserID: d.UserID, AccountingToken: hexUnlessZero(d.AccountingToken[:]), ApplIdentityData: d.ApplIdentityData,
		PutApplType: d.PutApplType, PutApplName: d.PutApplName, ApplOriginData: d.ApplOriginData,
		Offset: d.Offset, MsgFlags: int32(d.Flags),
	}
}

func hexUnlessZero(b []byte) string {
	if len(bytes.TrimLeft(b, "\x00")) == 0 {
		return ""
	}
	return hex.EncodeToString(b)
}

func (v *View) readHeader(m *message.Message, choice message.PropertyChoice) {
	seen := m.Present(choice, nil)
	v.SeesRFH2 = len(seen.Header) > 0 || seen.Format == message.FormatRFH2
	all := m.Present(message.AllProperties, nil)
	if header, _, err := message.ParseRFH2(all.Header, all.Form()); err == nil {
		v.Folders = header.Folders
	}
}

func (v *View) readBody(m *message.Message) {
	v.BodyType = strings.TrimPrefix(m.BodyType().String(), "jms_")
	body := Body(m)
	v.Length = len(body)
	if body == nil {
		body = []byte{} // JSON shows an empty body
	}
	if text, ok := asText(m, body); !ok || !utf8.Valid(text) {
		v.Bytes = body
	} else if v.Text = text; text == nil {
		v.Text = UTF8{}
	}
}

// WriteJSON writes the view as one line. The body goes in pieces, since encoding/json would hold all of it.
func (v *View) WriteJSON(w *bufio.Writer) {
	scratch := bytes.NewBuffer(make([]byte, 0, 2<<10))
	encoder := json.NewEncoder(scratch)
	encoder.SetEscapeHTML(false)
	// inside returns a value's JSON without the brackets or quotes around it.
	inside := func(value any) []byte {
		scratch.Reset()
		if err := encoder.Encode(value); err != nil {
			panic(err) // every field has a JSON form, and get must not drop a message that it failed to print
		}
		return scratch.Bytes()[1 : scratch.Len()-len("}\n")]
	}
	head := *v
	head.Text, head.Bytes = nil, nil
	writeStrings(w, "{")
	write(w, inside(&head))
	if v.Text != nil {
		writeStrings(w, `,"text":"`)
		for piece := range pieces(v.Text) {
			write(w, inside(UTF8(piece)))
		}
	} else {
		writeStrings(w, `,"base64":"`)
		for piece := range slices.Chunk(v.Bytes, 3<<12) { // whole groups of three need no padding
			write(w, inside(piece))
		}
	}
	writeStrings(w, "\"}\n")
}
