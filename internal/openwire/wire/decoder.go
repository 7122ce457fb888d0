package wire

import (
	"encoding/binary"
	"fmt"
	"io"
)

// FrameError says why a frame cannot be decoded. The rest of the stream is lost with it.
type FrameError struct{ Cause error }

func (e *FrameError) Error() string { return "bad OpenWire frame: " + e.Cause.Error() }
func (e *FrameError) Unwrap() error { return e.Cause }

// Decoder reads the frames of one direction of a connection.
type Decoder struct {
	// MaxFrameSize is the length above which a frame is refused unread.
	MaxFrameSize int

	input input
	last  int // the length of the last frame
	coder coder
	// The commands of the per-message path are decoded in place.
	message Message
	ack     MessageAck
}

// NewDecoder returns a decoder that expects the Handshake format.
func NewDecoder(r io.Reader, maxFrameSize int) *Decoder {
	return &Decoder{
		MaxFrameSize: maxFrameSize,
		input:        input{source: r},
		coder:        coder{Format: Handshake, decoding: true},
	}
}

// SetFormat applies the outcome of negotiation to the frames that follow.
func (d *Decoder) SetFormat(f Format) { d.coder.Format = f }

// Ready reports whether Next can return without waiting for the peer.
func (d *Decoder) Ready() bool {
	waiting := d.input.unread()
	return len(waiting) >= lengthSize && int64(len(waiting)-lengthSize) >= int64(binary.BigEndian.Uint32(waiting))
}

// LastSize returns the length of the frame that Next has just read.
func (d *Decoder) LastSize() int { return d.last }

// Next returns the next structure, or nil for a null frame. A *Message or
// *MessageAck is overwritten by the next call, though what its fields point to
// is not. The error is a *FrameError or else the reader's own.
func (d *Decoder) Next() (Structure, error) {
	d.message, d.coder.data, d.coder.bits = Message{}, nil, nil // hold no body or buffer while idle
	prefix, _, err := d.input.next(lengthSize)
	if err != nil {
		return nil, err
	}
	length := int64(binary.BigEndian.Uint32(prefix))
	if length > int64(d.MaxFrameSize) {
		return nil, &FrameError{fmt.Errorf("its length of %d bytes is over the limit of %d", length, d.MaxFrameSize)}
	}
	frame, borrowed, err := d.input.next(int(length))
	if err != nil {
		return nil, err
	}
	d.last = len(frame)
	c := &d.coder
	c.data, c.borrowed = frame, borrowed
	c.bitCount, c.elements = 0, 0
	s := d.decode()
	if len(c.data) > 0 {
		c.fail(fmt.Errorf("%d bytes follow the last field", len(c.data)))
	}
	if c.err != nil {
		return nil, &FrameError{c.err}
	}
	return s, nil
}

func (d *Decoder) decode() Structure {
	c := &d.coder
	var kind Type
	c.uint8((*uint8)(&kind))
	var s Structure
	switch {
	case kind == TypeNull:
		return nil
	case kind.isMessage():
		d.message.Kind = kind
		s = &d.message
	case kind == TypeMessageAck:
		d.ack = MessageAck{}
		s = &d.ack
	default:
		if s = newStructure(kind); s == nil {
			c.fail(unknownType(kind))
			return nil
		}
	}
	if c.Tight {
		c.readBits()
	}
	s.fields(c)
	return s
}

func (c *coder) readBits() {
	var first uint8
	c.uint8(&first)
	count := int(first)
	switch first {
	case byteCountMark:
		c.uint8(&first)
		count = int(first)
	case wordCountMark:
		count = int(c.word16(0))
	}
	c.bits = c.take(count)
}
