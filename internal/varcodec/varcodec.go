// Package varcodec reads and writes the variable-length fields that all stored
// formats are made of. Numbers are varints; text and bytes follow their length.
package varcodec

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports data that ends early or holds an impossible value.
var ErrMalformed = errors.New("malformed stored data")

type unsigned interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

type signed interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64
}

// AppendUint appends an unsigned number.
func AppendUint[T unsigned](b []byte, n T) []byte { return binary.AppendUvarint(b, uint64(n)) }

// AppendInt appends a signed number.
func AppendInt[T signed](b []byte, n T) []byte { return binary.AppendVarint(b, int64(n)) }

// AppendCount appends the number of items that follow.
func AppendCount(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// AppendBytes appends text or bytes.
func AppendBytes[T ~string | ~[]byte](b []byte, s T) []byte {
	return append(AppendCount(b, len(s)), s...)
}

// AppendBool appends one byte.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// Reader takes fields from the front of a slice. After the first fault every
// field reads as zero, so that callers check Err once.
type Reader struct {
	data []byte
	// offset moves in place of data, since writing a pointer is slow during a collection.
	offset int
	err    error
}

// NewReader reads from data. The slices it returns point into data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

// Fail records a fault that the caller found in a value. A nil err is none.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.data, r.offset, r.err = nil, 0, err
	}
}

func (r *Reader) left() int { return len(r.data) - r.offset }

// More reports whether any bytes are left.
func (r *Reader) More() bool { return r.left() > 0 }

// Rest takes all that is left.
func (r *Reader) Rest() []byte { return r.Fixed(r.left()) }

// Uint reads an unsigned number.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.data[r.offset:])
	if size <= 0 {
		r.Fail(ErrMalformed)
		return 0
	}
	r.offset += size
	return n
}

// Below reads an unsigned number that must be less than limit.
func (r *Reader) Below(limit int) int {
	n := r.Uint()
	if n >= uint64(limit) {
		r.Fail(ErrMalformed)
		return 0
	}
	return int(n)
}

// Int reads a signed number.
func (r *Reader) Int() int64 {
	zigzag := r.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Count reads a number of items, each of which takes at least a byte.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(r.left()) {
		r.Fail(ErrMalformed)
		return 0
	}
	return int(n)
}

// Bool reads what AppendBool wrote.
func (r *Reader) Bool() bool { return r.Below(2) == 1 }

// Bytes reads what AppendBytes wrote.
func (r *Reader) Bytes() []byte { return r.Fixed(r.Count()) }

// Text reads what AppendBytes wrote, as a copy.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Uint32 reads four little-endian bytes.
func (r *Reader) Uint32() uint32 { return binary.LittleEndian.Uint32(r.Fixed(4)) }

// Uint64 reads eight little-endian bytes.
func (r *Reader) Uint64() uint64 { return binary.LittleEndian.Uint64(r.Fixed(8)) }

// Fixed reads n bytes that have no length before them.
func (r *Reader) Fixed(n int) []byte {
	if n > r.left() {
		r.Fail(ErrMalformed)
		return make([]byte, n)
	}
	r.offset += n
	return r.data[r.offset-n : r.offset : r.offset]
}
