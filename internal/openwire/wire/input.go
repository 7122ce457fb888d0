package wire

import (
	"io"
	"slices"
	"sync"

	"github.com/waybillmq/waybill/internal/bulk"
)

// A connection waits on the smallest buffer that its last read would not have
// filled, so a quiet one holds little and a busy one makes few system calls.
const (
	quietBufferSize = 2 << 10
	busyBufferSize  = 256 << 10
)

var (
	bufferSizes = [...]int{quietBufferSize, 32 << 10, busyBufferSize}
	bufferPools [len(bufferSizes)]sync.Pool // of *[]byte
)

// input is a buffered reader whose memory follows the traffic.
type input struct {
	source   io.Reader
	pooled   *[]byte // empty, with the capacity of bufferSizes[tier]
	tier     int
	buffer   []byte // as much of pooled as is filled
	start    int    // of the unread bytes
	lastRead int
}

func (in *input) unread() []byte { return in.buffer[in.start:] }

// next returns the next n bytes. If they are borrowed, the next call overwrites them.
func (in *input) next(n int) (data []byte, borrowed bool, err error) {
	if n > busyBufferSize {
		begun := slices.Clip(in.unread())
		in.start = len(in.buffer)
		data, err = bulk.Read(begun, in.source, n)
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
	tier := 0
	for tier < len(bufferSizes)-1 && bufferSizes[tier] <= max(in.lastRead, len(rest)) {
		tier++
	}
	switch {
	case in.pooled == nil, tier > in.tier, tier < in.tier && len(rest) == 0:
		in.moveTo(tier)
	case in.start > 0:
		in.buffer = append(in.buffer[:0], rest...)
	}
	in.start = 0
	filled := len(in.buffer)
	n, err := io.ReadAtLeast(in.source, in.buffer[filled:cap(in.buffer)], 1)
	in.buffer, in.lastRead = in.buffer[:filled+n], n
	return err
}

func (in *input) moveTo(tier int) {
	next, ok := bufferPools[tier].Get().(*[]byte)
	if !ok {
		next = new(make([]byte, 0, bufferSizes[tier]))
	}
	in.buffer = append(*next, in.unread()...)
	if in.pooled != nil {
		bufferPools[in.tier].Put(in.pooled)
	}
	in.pooled, in.tier = next, tier
}
