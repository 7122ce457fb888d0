package msgcodec

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/waybillmq/waybill/internal/bulk"
	"github.com/waybillmq/waybill/message"
)

// In a stream, each message follows its length as four big-endian bytes.
const (
	lengthSize = 4
	// maxLength leaves room for the largest body with all its headers.
	maxLength = 256 << 20
)

// Write adds m to a stream, without making a copy of a large body.
func Write(w *bufio.Writer, m *message.Message) error {
	head := appendHead(append(w.AvailableBuffer(), make([]byte, lengthSize)...), m)
	binary.BigEndian.PutUint32(head, uint32(len(head)-lengthSize+len(m.Body)))
	_, _ = w.Write(head) // the next Write repeats any error
	_, err := w.Write(m.Body)
	return err
}

// Read returns the next message of a stream, or io.EOF if it ends between messages.
func Read(r io.Reader) (*message.Message, error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > maxLength {
		return nil, fmt.Errorf("a message claims %d bytes", length)
	}
	data, err := bulk.Read(nil, r, int(length))
	if err != nil {
		return nil, err
	}
	return Decode(data)
}
