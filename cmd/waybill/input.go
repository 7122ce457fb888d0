package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/waybillmq/waybill/internal/object"
)

var errTooLong = object.Errorf(object.MessageTooBigForQMgr, "a message may have at most %d bytes", object.LargestMessage)

// openInput opens a file, where "-" is standard input.
func openInput(path string) (fs.File, error) {
	if path == "-" {
		return keptOpen{os.Stdin}, nil
	}
	return os.Open(path)
}

type keptOpen struct{ fs.File }

func (keptOpen) Close() error { return nil }

// readBody reads a whole file, unless it is longer than any message may be.
func readBody(path string) ([]byte, error) {
	file, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var size int64 // a pipe has none
	if info, err := file.Stat(); err == nil {
		size = min(info.Size(), object.LargestMessage)
	}
	body := bytes.NewBuffer(make([]byte, 0, size+1+bytes.MinRead))
	_, err = body.ReadFrom(io.LimitReader(file, object.LargestMessage+1))
	if body.Len() > object.LargestMessage {
		return nil, fmt.Errorf("%s: %w", path, errTooLong)
	}
	return body.Bytes(), err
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
func (r *lineReader) next() ([]byte, error) {
	var earlier [][]byte // the full buffers of a long line
	for size := 0; ; {
		part, err := r.in.ReadSlice('\n')
		switch size += len(part); {
		case size > object.LargestMessage+len("\r\n"):
			return nil, errTooLong
		case err == nil:
			return bytes.TrimSuffix(bytes.Join(append(earlier, part[:len(part)-1]), nil), []byte("\r")), nil
		case errors.Is(err, io.EOF) && size > 0:
			r.in = bufio.NewReader(failingReader{err})
			return bytes.Join(append(earlier, part), nil), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
		earlier = append(earlier, bytes.Clone(part))
	}
}

// ready reports whether next would return a line without waiting.
func (r *lineReader) ready() bool {
	buffered, _ := r.in.Peek(r.in.Buffered())
	return bytes.IndexByte(buffered, '\n') >= 0
}
