package bulk_test

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"testing"

	"github.com/waybillmq/waybill/internal/bulk"
)

func allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestReadTakesLittleMoreThanItsResult(t *testing.T) {
	source := bytes.Repeat([]byte("0123456"), 3<<20)
	for _, size := range []int{3, 1000, 1<<20 - 1, 1 << 20, 8<<20 + 9, 20 << 20} {
		r := bytes.NewReader(source[3:])
		var got []byte
		var err error
		cost := allocated(func() { got, err = bulk.Read(source[:3:3], r, size) })
		if err != nil || !bytes.Equal(got, source[:size]) || r.Len() != len(source)-size {
			t.Errorf("size %d: read %d bytes, left %d: %v", size, len(got), r.Len(), err)
		}
		if cost > size+size/6+32<<10 {
			t.Errorf("size %d took %d bytes", size, cost)
		}
	}
}

func TestALengthAloneCostsLittle(t *testing.T) {
	for _, sent := range []int{0, 100, 1 << 20, 3 << 20} {
		r := bytes.NewReader(make([]byte, sent))
		var err error
		cost := allocated(func() { _, err = bulk.Read(nil, r, 1<<30) })
		if !errors.Is(err, io.ErrUnexpectedEOF) || cost > 10*sent+2<<20 {
			t.Errorf("%d bytes sent took %d: %v", sent, cost, err)
		}
	}
}

func TestGrowLeavesRoomForATrailer(t *testing.T) {
	const size, trailer = 4 << 20, 64 << 10
	if b := bulk.Grow([]byte("head"), size); string(b) != "head" || cap(b) < size+trailer || cap(b) > size+size/8 {
		t.Errorf("got %q with capacity %d", b, cap(b))
	}
}
