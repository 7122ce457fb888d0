package mqwire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/waybillmq/waybill/internal/bulk"
	"github.com/waybillmq/waybill/message"
)

// structureRoom is what a body may hold besides message data: descriptors,
// options, a topic string and a selector.
const structureRoom = 64 << 10

// Reader reads segments and joins the pieces of long bodies. Its memory grows
// only with bytes that have arrived.
type Reader struct {
	// MaxMessage bounds the message data in one body. It starts at 0, which
	// leaves room for a handshake.
	MaxMessage int
	// MaxConversations bounds the bodies that may be unfinished at once.
	MaxConversations int

	in         *bufio.Reader
	segment    Segment
	unfinished map[uint32]*Segment // by conversation
}

// NewReader returns a Reader that buffers r.
func NewReader(r io.Reader) *Reader {
	return &Reader{
		MaxConversations: 1,
		in:               bufio.NewReaderSize(r, 2*MaxSegment),
		unfinished:       map[uint32]*Segment{},
	}
}

// Ready reports whether the next Read will return without waiting for the
// network. A caller can put off its Flush until that is false.
func (r *Reader) Ready() bool {
	buffered, _ := r.in.Peek(r.in.Buffered())
	if len(buffered) < Conversation.headerLen() || len(buffered) < int(binary.BigEndian.Uint32(buffered[4:])) {
		return false
	}
	flags := buffered[Scope(buffered[3]).headerLen()-18]
	return Flags(flags)&FlagLast != 0
}

// Read returns the next whole segment, which is valid until the next call. It
// returns io.EOF if the stream ends between segments. After a timeout it can be
// called again.
func (r *Reader) Read() (*Segment, error) {
	for {
		piece := &r.segment
		if err := r.readPiece(piece); err != nil {
			return nil, err
		}
		if !piece.Type.splits() || piece.Flags&FlagWhole == FlagWhole {
			return piece, nil
		}
		if whole, err := r.join(piece); whole != nil || err != nil {
			return whole, err
		}
	}
}

func (r *Reader) readPiece(s *Segment) error {
	start, err := r.peek(8)
	if err != nil {
		return err
	}
	scope := Scope(start[3])
	if string(start[:3]) != "TSH" || scope != Unshared && scope != Conversation && scope != Socket {
		return notMQ(start)
	}
	length := binary.BigEndian.Uint32(start[4:])
	if length < uint32(scope.headerLen()) || length > MaxSegment {
		return malformed("a segment of %d bytes; the size must be %d to %d", length, scope.headerLen(), MaxSegment)
	}
	data, err := r.peek(int(length))
	if err != nil {
		return err
	}
	_, _ = r.in.Discard(len(data)) // cannot fail: the bytes are buffered
	return parseSegment(data, s)
}

func (r *Reader) peek(n int) ([]byte, error) {
	data, err := r.in.Peek(n)
	if errors.Is(err, io.EOF) && len(data) > 0 {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}

// notMQ names the likely cause of a stream that does not start with a segment.
func notMQ(start []byte) error {
	switch {
	case start[0] == 0x16 && start[1] == 0x03:
		return malformed("a TLS handshake arrived where TLS is not in use")
	case string(start[:3]) == "\xE3\xE2\xC8":
		return malformed("the partner writes its headers in EBCDIC, which is not supported")
	case string(start[4:]) == "\x01Act":
		return malformed("an OpenWire client connected to the MQ port")
	default:
		return malformed("expected a segment header and got %q", start)
	}
}

// join adds a piece to its conversation's body, and returns that once complete.
func (r *Reader) join(piece *Segment) (*Segment, error) {
	whole, begun := r.unfinished[piece.Conversation]
	data := piece.Body
	switch first := piece.Flags&FlagFirst != 0; {
	case first && begun:
		return nil, malformed("a new body began before the last one ended")
	case first && len(r.unfinished) >= r.MaxConversations:
		return nil, malformed("more unfinished bodies than conversations")
	case first:
		whole = &Segment{Header: piece.Header, Form: piece.Form, joined: true, announced: announcedLen(piece)}
		r.unfinished[piece.Conversation] = whole
	case !begun || whole.Type != piece.Type:
		return nil, malformed("a later piece of type 0x%02X has no first piece", uint8(piece.Type))
	case piece.Type == TypeAsyncMessage:
		data = data[min(asyncPrefixLen, len(data)):]
	}
	if len(whole.Body)+len(data) > r.MaxMessage+structureRoom {
		return nil, malformed("a message is longer than the agreed %d bytes", r.MaxMessage)
	}
	whole.Body = append(bulk.Expect(whole.Body, len(data), whole.announced), data...)
	if piece.Flags&FlagLast == 0 {
		return nil, nil
	}
	delete(r.unfinished, piece.Conversation)
	whole.Flags |= piece.Flags
	return whole, nil
}

// announcedLen returns about how long a body will be, if its first piece is truthful.
func announcedLen(first *Segment) int {
	c := codec{reading: true, form: message.Form{Encoding: message.BigEndian}, data: first.Body}
	structures := 0
	if first.Type == TypeAsyncMessage {
		c.form, structures = first.Form, asyncHeadLen
		c.skip(asyncLenField)
	}
	return structures + int(c.derived(0))
}
