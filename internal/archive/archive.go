// Package archive reads and writes the files that queues are exported to.
//
// A file is the line "Waybill messages 1", then a gzip stream of messages, each
// in msgcodec's form after its length as four big-endian bytes. The stream's
// checksum shows up a file that was damaged or cut short.
package archive

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/waybillmq/waybill/internal/msgcodec"
	"github.com/waybillmq/waybill/message"
)

const (
	title     = "Waybill messages "
	firstLine = title + "1\n"
)

// Writer writes an archive.
type Writer struct {
	zip     *gzip.Writer
	records *bufio.Writer
}

// NewWriter starts an archive on w.
func NewWriter(w io.Writer) (*Writer, error) {
	if _, err := io.WriteString(w, firstLine); err != nil {
		return nil, err
	}
	zip, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	return &Writer{zip, bufio.NewWriterSize(zip, 64<<10)}, err
}

// Write adds a message.
func (w *Writer) Write(m *message.Message) error { return msgcodec.Write(w.records, m) }

// Close ends the archive, which is not valid before then.
func (w *Writer) Close() error { return errors.Join(w.records.Flush(), w.zip.Close()) }

// Reader reads an archive.
type Reader struct{ records *bufio.Reader }

// NewReader checks that r holds an archive.
func NewReader(r io.Reader) (*Reader, error) {
	line := make([]byte, len(firstLine))
	n, err := io.ReadFull(r, line)
	switch got := string(line[:n]); {
	case got == firstLine:
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case got == title+"1\r":
		return nil, errors.New("the file's line ends were changed: copy it again, as binary")
	case err == nil && strings.HasPrefix(got, title):
		return nil, errors.New("the file was exported by a newer Waybill")
	default:
		return nil, errors.New(`the file was not made by "waybill export"; to send a file as it is, use "waybill put --file"`)
	}
	zip, err := gzip.NewReader(r)
	if err != nil {
		return nil, damaged(err)
	}
	return &Reader{bufio.NewReader(zip)}, nil
}

// Read returns the next message, or io.EOF after the last. Only io.EOF proves
// that the messages before it were whole.
func (r *Reader) Read() (*message.Message, error) {
	m, err := msgcodec.Read(r.records)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, damaged(err)
	}
	return m, err
}

// damaged keeps only the text of cause, which may be an io.EOF that came too soon.
func damaged(cause error) error {
	return errors.New("the file is damaged or cut short: " + cause.Error())
}
