package mqwire

import (
	"encoding/binary"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// RequestFlags say who wants the messages of a Request, and for how long.
type RequestFlags int32

// The request flags.
const (
	// InTransaction says that a callback's messages may join the unit of work,
	// and so must wait for NoteTransactionAllowed.
	InTransaction RequestFlags = 0x01
	// RequestAnswer asks for a NoteAnswer, after the message if there is one.
	// It goes with FlagConfirm.
	RequestAnswer RequestFlags = 0x02
	// RequestLapses ends the request with its answer.
	RequestLapses RequestFlags = 0x04
	// ForGet asks for a message on behalf of a caller of MQGET, not of a callback.
	ForGet RequestFlags = 0x08
	// NewSelection says that the request carries a Selection.
	NewSelection RequestFlags = 0x10
)

// Request is the body of TypeRequest. It asks for messages to be pushed, and
// replaces the last request on its handle. The client times its own wait.
type Request struct {
	Handle        Handle
	ReceivedBytes int32 // since the last request
	// WantedBytes is 1 for one message, and more when reading ahead.
	WantedBytes int32
	MaxLength   int32
	Options     GetOptions
	WaitMillis  int32
	ReadAhead   int32 // 1 while the handle reads ahead
	Flags       RequestFlags
	// GlobalIndex is that of the last message that reached the client.
	GlobalIndex int32
	// Selection, unless NewSelection is set, is that of the last request.
	Selection Selection
}

// Selection says which messages a handle wants, and in what form.
type Selection struct {
	Index     uint16 // messages carry it back
	MDVersion uint16
	Form      message.Form
	SeqNumber int32
	Offset    int32
	Match     MatchOptions
	ID        message.ID
	CorrelID  message.ID
	GroupID   message.ID
	Token     Token
}

func (r *Request) code(c *codec) {
	c.derived(1) // the version
	word(c, &r.Handle)
	word(c, &r.ReceivedBytes)
	word(c, &r.WantedBytes)
	word(c, &r.MaxLength)
	word(c, &r.Options)
	word(c, &r.WaitMillis)
	word(c, &r.ReadAhead)
	word(c, &r.Flags)
	word(c, &r.GlobalIndex)
	if r.Flags&NewSelection != 0 {
		r.Selection.code(c)
	}
}

func (s *Selection) code(c *codec) {
	if c.reading {
		*s = Selection{}
	}
	c.short(&s.Index)
	c.short(&s.MDVersion)
	word(c, &s.Form.CCSID)
	word(c, &s.Form.Encoding)
	word(c, &s.SeqNumber)
	word(c, &s.Offset)
	word(c, &s.Match)
	if s.Match&MatchID != 0 {
		c.array(s.ID[:])
	}
	if s.Match&MatchCorrelID != 0 {
		c.array(s.CorrelID[:])
	}
	if s.Match&MatchGroupID != 0 {
		c.array(s.GroupID[:])
	}
	if s.Match&MatchToken != 0 {
		c.array(s.Token[:])
	}
}

// AsyncMessage is the body of TypeAsyncMessage: a message that was requested,
// or the reason why a waiting get failed.
type AsyncMessage struct {
	Handle Handle
	// Index counts from 1 on the handle, and GlobalIndex on the conversation.
	Index          int32
	GlobalIndex    int32
	SelectionIndex uint16
	Reason         object.Reason
	// Length is that of the whole message, even if Data is truncated.
	Length int32
	Token  Token
	// ResolvedName may be empty if it is that of the last message.
	ResolvedName string
	MD           message.MQMD
	Data         Data
}

// Each piece of a long message repeats the first fields, and differs in two.
const (
	asyncPrefixLen     = 24
	asyncPieceLenField = 16
	asyncPieceNumField = 20
)

const (
	asyncLenField = 28
	// asyncHeadLen is the most that precedes the data.
	asyncHeadLen = 56 + nameLen + message.MQMDLen2
)

// placeFlags are those that the status word repeats. A client ends the
// connection if it finds others there.
const placeFlags = message.SegmentationAllowed | message.Segment | message.LastSegment | message.InGroup | message.LastInGroup

func (m *AsyncMessage) code(c *codec) {
	start := c.position()
	c.derived(1) // the version
	word(c, &m.Handle)
	word(c, &m.Index)
	word(c, &m.GlobalIndex)
	c.derived(m.Data.Len()) // in this piece
	c.skip(2)               // the number of this piece
	c.short(&m.SelectionIndex)
	word(c, &m.Reason)
	length := c.derived(m.Data.Len())
	word(c, &m.Length)
	c.array(m.Token[:])
	status := m.MD.Flags&placeFlags<<1 | 1
	c.short(new(uint16(status)))
	nameLength := uint8(min(len(m.ResolvedName), nameLen))
	octet(c, &nameLength)
	c.text(&m.ResolvedName, int(nameLength))
	c.align(start)
	m.MD.Version = 2
	c.descriptor(&m.MD)
	if !c.reading && len(m.Data.Body) > MaxSegment {
		c.data, c.lent = append(c.data, m.Data.Headers...), m.Data.Body
		return
	}
	m.Data.code(c, length)
}

// numberAsyncPiece updates the prefix for a piece that takes n of the bytes
// left. Its length field counts message data only, so that of the first piece
// is what the later pieces leave over.
func numberAsyncPiece(prefix []byte, number, n, left int) {
	if number == 0 {
		n = int(binary.LittleEndian.Uint32(prefix[asyncPieceLenField:])) - (left - n)
	}
	binary.LittleEndian.PutUint32(prefix[asyncPieceLenField:], uint32(n))
	binary.LittleEndian.PutUint16(prefix[asyncPieceNumField:], uint16(number))
}

// Note is the subject of a Notification.
type Note int32

// The notes.
const (
	// NoteConnectionState has ListenersRunning, or another value when they are
	// stopped or suspended.
	NoteConnectionState Note = 3
	// NoteQueueState has ListenerActive, or another value when a handle's
	// callback is suspended or gone.
	NoteQueueState Note = 5
	// NoteTransactionAllowed lets messages for listeners join the unit of work.
	// Its value is the GlobalIndex of the last message that the client has.
	NoteTransactionAllowed Note = 8
	NoteTransactionRevoked Note = 9
	// NoteAnswer answers a Request. Its value is 0 if a message came first, and
	// otherwise the reason why none did.
	NoteAnswer Note = 11
	// NoteGetFailed has the reason. A caller that has only just begun to wait can miss it.
	NoteGetFailed Note = 14
	// NoteStreamPaused has a client that reads ahead ask again when it next waits.
	NoteStreamPaused Note = 16
)

// Reply returns the note that confirms n.
func (n Note) Reply() Note { return n + 1 }

// The states in which callbacks take messages.
const (
	ListenersRunning = 0x02
	ListenerActive   = 0x10
)

// Notification is the body of TypeNotification.
type Notification struct {
	Handle Handle
	Note   Note
	Value  int32
}

func (n *Notification) code(c *codec) {
	c.derived(1) // the version
	word(c, &n.Handle)
	word(c, &n.Note)
	word(c, &n.Value)
}
