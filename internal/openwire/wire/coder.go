package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/waybillmq/waybill/internal/bulk"
	"github.com/waybillmq/waybill/internal/tagged"
)

// MaxStringLength is the most bytes that a string field can hold, as modified UTF-8.
const MaxStringLength = math.MaxUint16

var errTruncated = errors.New("the frame ends inside a field")

// coder moves one field at a time between a structure and a frame, in either
// direction. After the first error it decodes zeros, so that field lists need
// no checks of their own.
//
// The loose encoding writes fields one after another. The tight one takes out
// every boolean, including those that say whether a field is present, and puts
// them in a bit array before the rest.
type coder struct {
	Format
	decoding bool
	data     []byte // what has been written, or what is left to read
	bits     []byte
	bitCount int // bits written or read
	err      error

	// borrowed says that data will be overwritten, so byte fields must be copied.
	borrowed bool
	depth    int
	elements int

	sent     sentCache
	received []receivedSlot
}

func (c *coder) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.data, c.bits = nil, nil
	c.bitCount = 0
}

// take returns the next n bytes, or nil if there are not so many.
func (c *coder) take(n int) []byte {
	if n < 0 || n > len(c.data) {
		c.fail(errTruncated)
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

// flag writes v, or reads a boolean and ignores v. It returns what the frame says.
func (c *coder) flag(v bool) bool {
	if !c.Tight {
		var b uint8
		if v {
			b = 1
		}
		c.uint8(&b)
		return b != 0
	}
	index, mask := c.bitCount>>3, byte(1)<<(c.bitCount&7)
	if index == len(c.bits) {
		if c.decoding {
			c.fail(errTruncated)
			return false
		}
		c.bits = append(c.bits, 0)
	}
	c.bitCount++
	if v && !c.decoding {
		c.bits[index] |= mask
	}
	return c.bits[index]&mask != 0
}

func (c *coder) bool(p *bool) {
	if v := c.flag(*p); c.decoding {
		*p = v
	}
}

func (c *coder) uint8(p *uint8) {
	if !c.decoding {
		c.data = append(c.data, *p)
	} else if b := c.take(1); b != nil {
		*p = b[0]
	}
}

// word16, word32 and word64 are to numbers what flag is to booleans.
func (c *coder) word16(v uint16) uint16 {
	if !c.decoding {
		c.data = binary.BigEndian.AppendUint16(c.data, v)
		return v
	}
	if b := c.take(2); b != nil {
		return binary.BigEndian.Uint16(b)
	}
	return 0
}

func (c *coder) word32(v uint32) uint32 {
	if !c.decoding {
		c.data = binary.BigEndian.AppendUint32(c.data, v)
		return v
	}
	if b := c.take(4); b != nil {
		return binary.BigEndian.Uint32(b)
	}
	return 0
}

func (c *coder) word64(v uint64) uint64 {
	high := c.word32(uint32(v >> 32))
	return uint64(high)<<32 | uint64(c.word32(uint32(v)))
}

func (c *coder) int32(p *int32) {
	if v := c.word32(uint32(*p)); c.decoding {
		*p = int32(v)
	}
}

// A tight int64 takes 0, 2, 4 or 8 bytes, and two bits say which.
func (c *coder) int64(p *int64) {
	v := uint64(*p)
	wide, full := true, true
	if c.Tight {
		wide = c.flag(v > math.MaxUint16)
		full = c.flag(v > math.MaxUint32 || v > 0 && v <= math.MaxUint16)
	}
	switch {
	case wide && full:
		v = c.word64(v)
	case wide:
		v = uint64(c.word32(uint32(v)))
	case full:
		v = uint64(c.word16(uint16(v)))
	}
	if c.decoding {
		*p = int64(v)
	}
}

func (c *coder) string(p *string) {
	if !c.flag(*p != "") {
		return
	}
	if c.decoding {
		*p = c.readString()
	} else {
		c.writeString(*p)
	}
}

func (c *coder) readString() string {
	if c.Tight {
		c.flag(false) // whether it is all ASCII, which decodes the same way
	}
	return string(tagged.Standard(c.take(int(c.word16(0)))))
}

func (c *coder) writeString(s string) {
	start := len(c.data) + 2
	c.data = tagged.AppendModified(append(c.data, 0, 0), s)
	written := c.data[start:]
	if len(written) > MaxStringLength {
		c.fail(fmt.Errorf("a string of %d bytes is longer than OpenWire's limit of %d", len(written), MaxStringLength))
		return
	}
	binary.BigEndian.PutUint16(c.data[start-2:], uint16(len(written)))
	if c.Tight {
		// Java reads the length of an ASCII string as signed.
		c.flag(len(written) < math.MaxInt16 && isASCII(written))
	}
}

func isASCII(text []byte) bool {
	var all byte
	for _, b := range text {
		all |= b
	}
	return all < 0x80
}

func (c *coder) bytes(p *[]byte) {
	if !c.flag(*p != nil) {
		return
	}
	length := int32(c.word32(uint32(len(*p))))
	switch {
	case !c.decoding:
		c.data = append(bulk.Grow(c.data, len(*p)), *p...)
	case c.borrowed:
		*p = bytes.Clone(c.take(int(length)))
	default:
		*p = c.take(int(length))
	}
}

// text writes UTF-8 as the content of a text message, which has a length of its own inside that of the field.
func (c *coder) text(text []byte) {
	c.flag(true)
	start := len(c.data)
	if len(text) > cap(c.data)-start {
		c.data = bulk.Grow(c.data, 2*lengthSize+tagged.ModifiedLen(text))
	}
	c.data = tagged.AppendModified(append(c.data, make([]byte, 2*lengthSize)...), text)
	binary.BigEndian.PutUint32(c.data[start:], uint32(len(c.data)-start-lengthSize))
	binary.BigEndian.PutUint32(c.data[start+lengthSize:], uint32(len(c.data)-start-2*lengthSize))
}

// Stack traces would follow the message, but Offer turns them off.
func (c *coder) exception(p **Exception) {
	if !c.flag(*p != nil) {
		return
	}
	if c.decoding {
		*p = new(Exception)
	}
	c.string(&(*p).Class)
	c.string(&(*p).Message)
}
