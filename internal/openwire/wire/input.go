package wire

import (
	"io"
	"slices"
	"sync"
)

// A quiet connection waits on a small buffer of its own. Once a read fills it,
// the connection borrows a large one until the traffic thins again.
const (
	quietBufferSize = 4 << 10
	busyBufferSize  = 256 << 10
)

var busyBuffers = sync.Pool{New: func() any { return new([busyBufferSize]byte) }}

// input is a buffered reader whose memory follows the traffic.
type input struct {
	source   io.Reader
	buffer   []byte // quiet or busy, as far as it is filled
	start    int    // of the unread bytes
	lastRead int
	quiet    *[quietBufferSize]byte
	busy     *[busyBufferSize]byte
}

func (in *input) unread() []byte { return in.buffer[in.start:] }

// next returns the next n bytes. If they are borrowed, the next call overwrites them.
func (in *input) next(n int) (data []byte, borrowed bool, err error) {
	if n > busyBufferSize {
		data, err = in.readLarge(n)
		return data, false, err
	}
	for len(in.unread()) < n {
		if err := in.fill(); err != nil {
			return nil, false, err
		}
	}
	in.start += n
	return in.buffer[in.start-n : in.start], true, nil
}

func (in *input) fill() error {
	rest := in.unread()
	switch {
	case len(rest) == 0 && in.lastRead < quietBufferSize:
		in.useQuietBuffer()
	case in.busy == nil && len(in.buffer) == quietBufferSize:
		in.busy = busyBuffers.Get().(*[busyBufferSize]byte)
		in.buffer = append(in.busy[:0], rest...)
	case in.start > 0:
		in.buffer = append(in.buffer[:0], rest...)
	}
	in.start = 0
	filled := len(in.buffer)
	n, err := io.ReadAtLeast(in.source, in.buffer[filled:cap(in.buffer)], 1)
	in.buffer, in.lastRead = in.buffer[:filled+n], n
	return err
}

func (in *input) useQuietBuffer() {
	if in.busy != nil {
		busyBuffers.Put(in.busy)
		in.busy = nil
	}
	if in.quiet == nil {
		in.quiet = new([quietBufferSize]byte)
	}
	in.buffer = in.quiet[:0]
}

// readLarge grows its result as bytes arrive, so that a length alone costs little.
func (in *input) readLarge(n int) ([]byte, error) {
	const growth = 4
	data := append(make([]byte, 0, min(n, growth*busyBufferSize)), in.unread()...)
	in.start = len(in.buffer)
	for len(data) < n {
		filled := len(data)
		size := min(n, growth*max(filled, busyBufferSize))
		data = slices.Grow(data, size-filled)[:size]
		if _, err := io.ReadFull(in.source, data[filled:]); err != nil {
			return nil, err
		}
	}
	return data, nil
}
