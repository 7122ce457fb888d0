// Package mqwire is the codec of the MQ channel protocol, for both ends of a
// connection. It frames segments and lays out the structures inside them, and
// leaves the dialogue to its callers. docs/protocols/mq.md describes both.
//
// Each structure is a Part, whose layout is written once and serves for reading
// and for writing. A segment's body is a row of parts.
package mqwire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/waybillmq/waybill/message"
)

// Segment sizes, header included.
const (
	// MaxSegment is the size that both ends propose.
	MaxSegment = 32748
	// MinSegment leaves room for the structures that open any call.
	MinSegment = 2048
)

// ErrMalformed is wrapped by every error about bytes that break the protocol.
var ErrMalformed = errors.New("malformed MQ data")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

// Scope says what a segment belongs to. It is the eyecatcher's last letter.
type Scope byte

// The scopes.
const (
	// Unshared is the first negotiation round, and all of a connection that
	// carries no conversations, such as a message channel.
	Unshared Scope = ' '
	// Conversation is one of the conversations that share a connection.
	Conversation Scope = 'M'
	// Socket is a shared connection as a whole.
	Socket Scope = 'C'
)

func (s Scope) headerLen() int {
	if s == Conversation {
		return 36
	}
	return 28
}

// Type is the kind of a segment.
type Type uint8

// The segments that run a channel.
const (
	TypeInitialData  Type = 0x01
	TypeStatus       Type = 0x05
	TypeUserID       Type = 0x08
	TypeHeartbeat    Type = 0x09
	TypeCredentials  Type = 0x0A
	TypeSocketAction Type = 0x0C
	TypeAsyncMessage Type = 0x0D
	TypeRequest      Type = 0x0E
	TypeNotification Type = 0x0F
)

// The MQI calls. Their bodies begin with a Call.
const (
	TypeConnect    Type = 0x81
	TypeDisconnect Type = 0x82
	TypeOpen       Type = 0x83
	TypeClose      Type = 0x84
	TypeGet        Type = 0x85
	TypePut        Type = 0x86
	TypePut1       Type = 0x87
	TypeSet        Type = 0x88
	TypeInquire    Type = 0x89
	TypeCommit     Type = 0x8A
	TypeBackout    Type = 0x8B
	TypeSPI        Type = 0x8C
	TypeStat       Type = 0x8D
	TypeSubscribe  Type = 0x8E
	TypeSubRequest Type = 0x8F
)

// The XA calls. Their bodies begin with an XACall.
const (
	TypeXAStart    Type = 0xA1
	TypeXAEnd      Type = 0xA2
	TypeXAOpen     Type = 0xA3
	TypeXAClose    Type = 0xA4
	TypeXAPrepare  Type = 0xA5
	TypeXACommit   Type = 0xA6
	TypeXARollback Type = 0xA7
	TypeXAForget   Type = 0xA8
	TypeXARecover  Type = 0xA9
	TypeXAComplete Type = 0xAA
)

const replyBit Type = 0x10

// Reply returns the type of the answer to a call.
func (t Type) Reply() Type { return t | replyBit }

// IsXA reports whether t is an XA call.
func (t Type) IsXA() bool { return t >= TypeXAStart && t <= TypeXAComplete }

func (t Type) isCall() bool  { return t >= 0x80 }
func (t Type) isReply() bool { return t.isCall() && t&replyBit != 0 }

// splits reports whether a body of this type may span segments.
func (t Type) splits() bool { return t.isCall() || t == TypeAsyncMessage }

// Flags are a segment's control flags.
type Flags uint8

// The control flags.
const (
	FlagConfirm  Flags = 0x01 // the sender waits for an answer
	FlagError    Flags = 0x02
	FlagClosing  Flags = 0x08
	FlagFirst    Flags = 0x10
	FlagLast     Flags = 0x20
	FlagAccepted Flags = 0x40

	// FlagWhole marks a body that fits one segment.
	FlagWhole = FlagFirst | FlagLast
)

// AsyncRequest is the request id of segments that no caller waits for by id.
const AsyncRequest = 1

// Header is what precedes the body of a segment.
type Header struct {
	Scope Scope
	// Conversation and Request exist in the Conversation scope only. An answer
	// repeats the request id of its question.
	Conversation uint32
	Request      uint32
	Type         Type
	Flags        Flags
	// LUWID names a batch on a message channel.
	LUWID [8]byte
}

// Segment is a header and its body, which may have come in several pieces.
type Segment struct {
	Header
	// Form is the byte order and character set of the structures in Body.
	Form message.Form
	// Body is valid until the next Read, and so are the byte slices of parts
	// decoded from it. It may end in padding.
	Body []byte

	joined    bool  // Body has memory of its own
	announced int   // the length that the first piece gave
	codec     codec // kept here to spare each Decode an allocation
}

// Decode fills the parts, in order, from the start of the body.
func (s *Segment) Decode(parts ...Part) error {
	c := &s.codec
	*c = codec{reading: true, reply: s.Type.isReply(), form: s.Form, data: s.Body}
	for _, p := range parts {
		p.code(c)
	}
	if c.err != nil {
		return fmt.Errorf("segment of type 0x%02X: %w", uint8(s.Type), c.err)
	}
	return nil
}

// Keep returns a slice of the body in a form that outlives the next Read.
func (s *Segment) Keep(data []byte) []byte {
	if s.joined {
		return data
	}
	return append(make([]byte, 0, len(data)), data...)
}

// nativeForm is how Waybill writes. A client takes on the form of its server.
var nativeForm = message.Form{Encoding: message.LittleEndian, CCSID: message.UTF8}

const (
	bigEndianMark    = 1
	littleEndianMark = 2
)

// appendHeader leaves the segment's length for its caller to fill in.
func appendHeader(dst []byte, h Header) []byte {
	dst = append(dst, 'T', 'S', 'H', byte(h.Scope), 0, 0, 0, 0)
	if h.Scope == Conversation {
		dst = binary.BigEndian.AppendUint32(dst, h.Conversation)
		dst = binary.BigEndian.AppendUint32(dst, h.Request)
	}
	dst = append(dst, littleEndianMark, byte(h.Type), byte(h.Flags), 0)
	dst = append(dst, h.LUWID[:]...)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(nativeForm.Encoding))
	dst = binary.LittleEndian.AppendUint16(dst, uint16(nativeForm.CCSID))
	return append(dst, 0, 0)
}

// parseSegment takes apart data, which holds at least the header of its scope.
func parseSegment(data []byte, s *Segment) error {
	*s = Segment{Header: Header{Scope: Scope(data[3])}}
	data = data[8:]
	if s.Scope == Conversation {
		s.Conversation = binary.BigEndian.Uint32(data)
		s.Request = binary.BigEndian.Uint32(data[4:])
		data = data[8:]
	}
	// The header's own encoding field is often stale, so the mark decides.
	switch data[0] {
	case bigEndianMark:
		s.Form = message.Form{Encoding: message.BigEndian, CCSID: message.CCSID(binary.BigEndian.Uint16(data[16:]))}
	case littleEndianMark:
		s.Form = message.Form{Encoding: message.LittleEndian, CCSID: message.CCSID(binary.LittleEndian.Uint16(data[16:]))}
	default:
		return malformed("byte order mark %d is neither 1 nor 2", data[0])
	}
	if data[3]&0x03 != 0 {
		return malformed("the segment is compressed, which was not agreed")
	}
	s.Type, s.Flags = Type(data[1]), Flags(data[2])
	s.LUWID = [8]byte(data[4:])
	s.Body = data[20:]
	return nil
}
