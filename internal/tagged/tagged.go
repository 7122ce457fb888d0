// Package tagged reads and writes the pieces of OpenWire's primitive maps:
// counts, names and tagged values, and Java's modified UTF-8.
//
//	map     i32 count (-1 is null), then for each entry: u16 length, name, value
//	list    i32 count, then the values
//	value   u8 tag, then the content that the tag implies
//
// All numbers are big-endian. Package message assembles the pieces into
// properties; see message.ParseTagged.
package tagged

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

const (
	tagNull byte = iota
	tagBool
	tagByte
	tagChar
	tagShort
	tagInt
	tagLong
	tagDouble
	tagFloat
	tagString
	tagBytes
	tagMap
	tagList
	tagBigString
)

// Java's client switches to the long string form at this length.
const bigStringBytes = math.MaxInt16 / 4

// Char is a Java char.
type Char uint16

// MapStart opens a nested map. That many names and values follow.
type MapStart int

// ListStart opens a nested list. That many values follow.
type ListStart int

// ErrShort reports data that ends before the value that it announces.
var ErrShort = errors.New("tagged value is cut short")

// MaxValues is the most values that one Reader reads. A value of one byte takes
// many more once decoded.
const MaxValues = 1 << 20

// ErrTooMany reports data that goes over MaxValues.
var ErrTooMany = fmt.Errorf("more than %d values", MaxValues)

// Reader reads from a byte slice. After the first error every method returns a
// zero value, so a caller may check Err once per entry.
type Reader struct {
	data   []byte
	values int
	err    error
}

// NewReader reads from data. What it returns never shares memory with data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// More reports whether there is data left to read.
func (r *Reader) More() bool { return len(r.data) > 0 }

// Fail stops the reader with err, unless it has failed already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.data, r.err = nil, err
	}
}

// Count reads the size of a map or list, which never exceeds the bytes left.
// A null map counts as empty.
func (r *Reader) Count() int {
	n := int32(r.uint(4))
	if int(n) > len(r.data) || n < -1 {
		r.Fail(ErrShort)
		return 0
	}
	return max(int(n), 0)
}

// Name reads the name of a map entry.
func (r *Reader) Name() string { return string(Standard(r.take(r.uint(2)))) }

// Value reads one value: nil, bool, int8, int16, int32, int64, float32,
// float64, string, []byte, Char, MapStart or ListStart.
func (r *Reader) Value() any {
	if r.values++; r.values > MaxValues {
		r.Fail(ErrTooMany)
	}
	switch tag := byte(r.uint(1)); tag {
	case tagNull:
		return nil
	case tagBool:
		return r.uint(1) != 0
	case tagByte:
		return int8(r.uint(1))
	case tagChar:
		return Char(r.uint(2))
	case tagShort:
		return int16(r.uint(2))
	case tagInt:
		return int32(r.uint(4))
	case tagLong:
		return int64(r.uint(8))
	case tagDouble:
		return math.Float64frombits(r.uint(8))
	case tagFloat:
		return math.Float32frombits(uint32(r.uint(4)))
	case tagString:
		return r.Name()
	case tagBigString:
		return string(Standard(r.take(r.uint(4))))
	case tagBytes:
		return append([]byte{}, r.take(r.uint(4))...)
	case tagMap:
		return MapStart(r.Count())
	case tagList:
		return ListStart(r.Count())
	default:
		r.Fail(fmt.Errorf("unknown value tag %d", tag))
		return nil
	}
}

func (r *Reader) take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.Fail(ErrShort)
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *Reader) uint(size uint64) (v uint64) {
	for _, b := range r.take(size) {
		v = v<<8 | uint64(b)
	}
	return v
}

// Charset is the form of UTF-8 to write. Java's client reads the names and
// strings of an outermost map as standard UTF-8, and all others as modified.
type Charset bool

// The two forms of UTF-8.
const (
	StandardUTF8 Charset = false
	ModifiedUTF8 Charset = true
)

func (c Charset) len(s string) int {
	if c == ModifiedUTF8 {
		return ModifiedLen(s)
	}
	return len(s)
}

func (c Charset) append(dst []byte, s string) []byte {
	if c == ModifiedUTF8 {
		return AppendModified(dst, s)
	}
	return append(dst, s...)
}

var be = binary.BigEndian

// AppendCount appends the size of an outermost map.
func AppendCount(dst []byte, n int) []byte { return be.AppendUint32(dst, uint32(n)) }

// AppendName appends the name of a map entry.
func AppendName(dst []byte, name string, c Charset) ([]byte, error) {
	n := c.len(name)
	if n > math.MaxUint16 {
		return dst, fmt.Errorf("a name of %d bytes is over the limit of %d", n, math.MaxUint16)
	}
	return c.append(be.AppendUint16(dst, uint16(n)), name), nil
}

// AppendValue appends a value of any type that Reader.Value returns.
func AppendValue(dst []byte, value any, c Charset) ([]byte, error) {
	switch v := value.(type) {
	case nil:
		return append(dst, tagNull), nil
	case bool:
		if v {
			return append(dst, tagBool, 1), nil
		}
		return append(dst, tagBool, 0), nil
	case int8:
		return append(dst, tagByte, byte(v)), nil
	case Char:
		return be.AppendUint16(append(dst, tagChar), uint16(v)), nil
	case int16:
		return be.AppendUint16(append(dst, tagShort), uint16(v)), nil
	case int32:
		return be.AppendUint32(append(dst, tagInt), uint32(v)), nil
	case int64:
		return be.AppendUint64(append(dst, tagLong), uint64(v)), nil
	case float64:
		return be.AppendUint64(append(dst, tagDouble), math.Float64bits(v)), nil
	case float32:
		return be.AppendUint32(append(dst, tagFloat), math.Float32bits(v)), nil
	case string:
		n := c.len(v)
		if n < bigStringBytes {
			return c.append(be.AppendUint16(append(dst, tagString), uint16(n)), v), nil
		}
		return c.append(AppendCount(append(dst, tagBigString), n), v), nil
	case []byte:
		return append(AppendCount(append(dst, tagBytes), len(v)), v...), nil
	case MapStart:
		return AppendCount(append(dst, tagMap), int(v)), nil
	case ListStart:
		return AppendCount(append(dst, tagList), int(v)), nil
	default:
		return dst, fmt.Errorf("a value of type %T cannot be sent", value)
	}
}
