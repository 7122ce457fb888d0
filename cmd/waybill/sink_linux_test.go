package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/message"
)

func TestOnlyWhatAReaderTookCountsAsWritten(t *testing.T) {
	const read = 3
	for _, size := range []int{10, outputBufferBytes / 3, 2 * outputBufferBytes} {
		items := make([]local.Item, 20)
		for i := range items {
			items[i].Message = message.NewText(strings.Repeat("x", size-1))
		}
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			defer r.Close()
			_, _ = io.ReadFull(r, make([]byte, (read+1)*size-1)) // all but the end of one more
		}()
		if stored, err := streamSink(w, bodyLines())(items); stored != read || err == nil {
			t.Errorf("of messages of %d bytes, %d count as written: %v", size, stored, err)
		}
		w.Close()
	}
}
