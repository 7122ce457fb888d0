package mqwire

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/waybillmq/waybill/internal/bulk"
	"github.com/waybillmq/waybill/message"
)

// Part is a structure that can stand in the body of a segment.
type Part interface{ code(*codec) }

// codec moves fields between a body and their variables, in either direction.
// After an error, reading yields zeros.
type codec struct {
	reading bool
	reply   bool // the body answers a call
	form    message.Form
	data    []byte
	lent    []byte // a long body that follows data, and has not been copied there
	offset  int    // of the next byte to read
	err     error
}

const nameLen = 48

var (
	zeros  [256]byte
	blanks = strings.Repeat(" ", 64)
)

func padding(n int) int { return -n & 3 }

func (c *codec) fail(format string, args ...any) {
	if c.err == nil {
		c.err = malformed(format, args...)
	}
}

// position returns the offset of the next field.
func (c *codec) position() int {
	if c.reading {
		return c.offset
	}
	return len(c.data)
}

// more reports whether n bytes remain to be read. A writer always has more.
func (c *codec) more(n int) bool { return !c.reading || len(c.data)-c.offset >= n }

// take reads n bytes. It returns nil if they are not there.
func (c *codec) take(n int) []byte {
	if c.err == nil && (n < 0 || !c.more(n)) {
		c.fail("%d bytes are needed at offset %d of a body of %d", n, c.offset, len(c.data))
	}
	if c.err != nil {
		return nil
	}
	c.offset += n
	return c.data[c.offset-n : c.offset : c.offset]
}

// skip passes over n bytes, and writes them as zeros.
func (c *codec) skip(n int) {
	if c.reading {
		c.take(n)
	} else {
		c.data = append(c.data, zeros[:n]...)
	}
}

// align pads to a multiple of 4 from start. A body may end without its padding.
func (c *codec) align(start int) {
	if n := padding(c.position() - start); c.more(n) {
		c.skip(n)
	}
}

// array codes a field of fixed size.
func (c *codec) array(field []byte) {
	if c.reading {
		copy(field, c.take(len(field)))
	} else {
		c.data = append(c.data, field...)
	}
}

// slice codes n bytes, which a reader shares with the body.
func (c *codec) slice(field *[]byte, n int32) {
	if c.reading {
		*field = c.take(int(n))
	} else {
		c.data = append(bulk.Grow(c.data, len(*field)), *field...)
	}
}

func (c *codec) bigEndian() bool { return c.form.Encoding == message.BigEndian }

// word codes a 32-bit integer.
func word[T ~int32 | ~uint32](c *codec, field *T) {
	if !c.reading {
		c.data = append(c.data, 0, 0, 0, 0)
		c.patch(len(c.data)-4, int32(*field))
		return
	}
	*field = 0
	if data := c.take(4); data != nil {
		v := binary.LittleEndian.Uint32(data)
		if c.bigEndian() {
			v = bits.ReverseBytes32(v)
		}
		*field = T(v)
	}
}

// patch overwrites a word that was written earlier.
func (c *codec) patch(offset int, v int32) {
	if c.bigEndian() {
		binary.BigEndian.PutUint32(c.data[offset:], uint32(v))
	} else {
		binary.LittleEndian.PutUint32(c.data[offset:], uint32(v))
	}
}

// derived codes a word that a writer computes, and returns what a reader found.
func (c *codec) derived(v int) int32 {
	field := int32(v)
	word(c, &field)
	return field
}

func (c *codec) short(field *uint16) {
	low, high := 0, 1
	if c.bigEndian() {
		low, high = 1, 0
	}
	var data [2]byte
	data[low], data[high] = byte(*field), byte(*field>>8)
	c.array(data[:])
	*field = uint16(data[low]) | uint16(data[high])<<8
}

func octet[T ~uint8](c *codec, field *T) {
	data := [1]byte{byte(*field)}
	c.array(data[:])
	*field = T(data[0])
}

// text codes n bytes of text, padded with blanks or ended by a NUL.
func (c *codec) text(field *string, n int) {
	if !c.reading {
		s := (*field)[:min(n, len(*field))]
		c.data = append(append(c.data, s...), blanks[:n-len(s)]...)
		return
	}
	data, _, _ := bytes.Cut(c.take(n), zeros[:1])
	*field = string(bytes.TrimRight(data, " "))
}

// unusedText passes over text, and writes it as blanks.
func (c *codec) unusedText(n int) {
	if c.reading {
		c.take(n)
	} else {
		c.data = append(c.data, blanks[:n]...)
	}
}

// eyecatcher codes the four letters that open a structure.
func (c *codec) eyecatcher(letters string) {
	if !c.reading {
		c.data = append(c.data, letters...)
	} else if found := c.take(4); string(found) != letters {
		c.fail("expected the structure %q and got %q", letters, found)
	}
}

// structure codes an eyecatcher and a version from 1 to highest. A writer that
// names no version gets the highest.
func (c *codec) structure(letters string, version *int32, highest int32) {
	c.eyecatcher(letters)
	if *version == 0 {
		*version = highest
	}
	word(c, version)
	if *version < 1 || *version > highest {
		c.fail("version %d of the structure %q is unknown", *version, letters)
	}
}

// words codes n integers.
func (c *codec) words(field *[]int32, n int32) {
	if c.reading {
		if n < 0 || int(n) > (len(c.data)-c.offset)/4 {
			c.fail("a list of %d integers does not fit the body", n)
			return
		}
		*field = make([]int32, n)
	}
	for i := range *field {
		word(c, &(*field)[i])
	}
}

// Word is a lone integer, such as the options of a close.
type Word int32

func (w *Word) code(c *codec) { word(c, w) }
