// Package bulk sizes the buffers that hold whole messages. Left to append, a
// large message is copied several times over, each time into fresh memory.
package bulk

import (
	"errors"
	"io"
)

const (
	// small is the size up to which a length is believed, and a copy does not matter.
	small = 1 << 20
	// trust is how many times the bytes that have arrived are believed.
	trust = 8
)

// Grow prepares b for the append of n bytes. If they are many, it also leaves
// room for what usually follows, such as padding or a few small records.
func Grow(b []byte, n int) []byte {
	if n < small || n <= cap(b)-len(b) {
		return b
	}
	return resize(b, len(b)+max(n, len(b))+n/16)
}

// Expect returns b with room for its next n bytes, on its way to a length that a
// peer has announced. Memory stays in proportion to the bytes that have arrived.
// The steps are counted back from the end, so that the last is the only large one.
func Expect(b []byte, n, announced int) []byte {
	needed := len(b) + n
	if needed <= cap(b) || needed > announced {
		return b
	}
	size := announced
	for size/trust >= needed {
		size /= trust
	}
	return resize(b, size)
}

// Read appends to b from r until b has the announced length. Any early end is io.ErrUnexpectedEOF.
func Read(b []byte, r io.Reader, announced int) ([]byte, error) {
	for len(b) < announced {
		b = Expect(b, min(announced-len(b), small/trust), announced)
		n, err := io.ReadFull(r, b[len(b):min(cap(b), announced)])
		if errors.Is(err, io.EOF) {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
		b = b[:len(b)+n]
	}
	return b, nil
}

// resize, unlike slices.Grow, neither rounds up nor writes to the new room.
func resize(b []byte, size int) []byte { return append(make([]byte, 0, size), b...) }
