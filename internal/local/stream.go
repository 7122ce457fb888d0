package local

import (
	"bufio"
	"encoding/gob"
	"net"

	"github.com/waybillmq/waybill/internal/msgcodec"
)

const bufferBytes = 128 << 10

// stream carries values over the socket. One goroutine may send while another receives.
//
// Values are gobs, except that gob would copy a message several times. So of an
// []Item only the backout counts are a gob, and the messages follow in msgcodec's form.
type stream struct {
	in      *bufio.Reader // as an io.ByteReader, it keeps decoder from reading ahead
	out     *bufio.Writer
	decoder *gob.Decoder
	encoder *gob.Encoder
}

func newStream(socket net.Conn) *stream {
	in, out := bufio.NewReaderSize(socket, bufferBytes), bufio.NewWriterSize(socket, bufferBytes)
	return &stream{in, out, gob.NewDecoder(in), gob.NewEncoder(out)}
}

func (s *stream) send(values ...any) error {
	for _, value := range values {
		if err := s.encode(value); err != nil {
			return err
		}
	}
	return s.out.Flush()
}

func (s *stream) encode(value any) error {
	items, ok := value.([]Item)
	if !ok {
		return s.encoder.Encode(value)
	}
	backouts := make([]int, len(items))
	for i, item := range items {
		backouts[i] = item.BackoutCount
	}
	err := s.encoder.Encode(backouts)
	for i := 0; i < len(items) && err == nil; i++ {
		err = msgcodec.Write(s.out, items[i].Message)
	}
	return err
}

// receive reads a value into what a pointer points to. Nil drops a gob.
func (s *stream) receive(into any) error {
	items, ok := into.(*[]Item)
	if !ok {
		return s.decoder.Decode(into)
	}
	var backouts []int
	if err := s.decoder.Decode(&backouts); err != nil {
		return err
	}
	for _, count := range backouts {
		m, err := msgcodec.Read(s.in)
		if err != nil {
			return err
		}
		*items = append(*items, Item{m, count})
	}
	return nil
}
