package wire

import (
	"encoding/binary"
	"slices"
)

// A frame is a 32-bit length, then that many bytes: a type, the bit array if
// the encoding is tight, and the fields. Everything is big-endian.
const lengthSize = 4

// The byte count of a bit array takes one byte if it is small. Otherwise one of
// these markers comes first.
const (
	maxBareCount  = 63
	byteCountMark = 0xC0
	wordCountMark = 0x80
)

// Encoder makes the frames for one direction of a connection. They must all be
// sent, in order, since each may fill the peer's cache.
type Encoder struct {
	coder coder
}

// NewEncoder returns an encoder for the format.
func NewEncoder(f Format) *Encoder { return &Encoder{coder{Format: f}} }

// Append appends the frame of s to dst. After an error the encoder is of no more use.
func (e *Encoder) Append(dst []byte, s Structure) ([]byte, error) {
	c := &e.coder
	c.data = append(dst, 0, 0, 0, 0, byte(s.Type()))
	c.bits, c.bitCount, c.elements = c.bits[:0], 0, 0
	fieldsStart := len(c.data)
	s.fields(c)
	frames := c.data
	c.data = nil
	if c.err != nil {
		return dst, c.err
	}
	if c.Tight {
		frames = slices.Insert(frames, fieldsStart, c.countedBits()...)
	}
	binary.BigEndian.PutUint32(frames[len(dst):], uint32(len(frames)-len(dst)-lengthSize))
	return frames, nil
}

// countedBits puts the bit array's byte count before it.
func (c *coder) countedBits() []byte {
	switch n := len(c.bits); {
	case n <= maxBareCount:
		c.bits = slices.Insert(c.bits, 0, byte(n))
	case n <= 0xFF:
		c.bits = slices.Insert(c.bits, 0, byteCountMark, byte(n))
	default:
		c.bits = slices.Insert(c.bits, 0, wordCountMark, byte(n>>8), byte(n))
	}
	return c.bits
}
