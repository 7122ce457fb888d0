package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/waybillmq/waybill/internal/object"
)

var errTooLong = object.Errorf(object.MessageTooBigForQMgr, "a message may have at most %d bytes", object.LargestMessage)

// openInput opens a file, where "-" is standard input.
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}

// readBody reads a whole file, unless it is longer than any message may be.
func readBody(path string) ([]byte, error) {
	file, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, object.LargestMessage+1))
	if len(body) > object.LargestMessage {
		return nil, fmt.Errorf("%s: %w", path, errTooLong)
	}
	return body, err
}

// lineReader splits input at LF or CRLF.
type lineReader struct{ in *bufio.Reader }

const lineBufferBytes = 256 << 10

// newLineReader reads lines from r. With text, a byte order mark says how r is
// encoded, and the lines are UTF-8.
func newLineReader(r io.Reader, text bool) *lineReader {
	in := bufio.NewReaderSize(r, lineBufferBytes)
	if !text {
		return &lineReader{in}
	}
	// BOMOverride waits for three bytes, which would hold back a short first
	// line that is being typed. Every mark starts with a byte this high.
	if first, err := in.Peek(1); err != nil {
		in = bufio.NewReader(failingReader{err}) // a terminal reports its end only once
	} else if first[0] >= 0xEF {
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), lineBufferBytes)
	}
	return &lineReader{in}
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// next returns a line without its end, or io.EOF.
func (r *lineReader) next() (line []byte, err error) {
	for {
		part, err := r.in.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > object.LargestMessage+len("\r\n"):
			return nil, errTooLong
		case err == nil:
			return bytes.TrimSuffix(line[:len(line)-1], []byte("\r")), nil
		case errors.Is(err, io.EOF) && len(line) > 0:
			r.in = bufio.NewReader(failingReader{err})
			return line, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

// ready reports whether next would return a line without waiting.
func (r *lineReader) ready() bool {
	buffered, _ := r.in.Peek(r.in.Buffered())
	return bytes.IndexByte(buffered, '\n') >= 0
}
