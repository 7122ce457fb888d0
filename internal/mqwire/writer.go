package mqwire

import (
	"encoding/binary"
	"io"
)

// flushAt is how much a Writer gathers before it writes without being asked.
const flushAt = 128 << 10

// Writer gathers segments, so that several can leave in one system call. It is
// not safe for concurrent use.
type Writer struct {
	// MaxSegment is the agreed segment size: a multiple of 4, at least MinSegment.
	MaxSegment int

	out   io.Writer
	buf   []byte
	spare []byte
	codec codec
	err   error
}

// NewWriter returns a Writer to w.
func NewWriter(w io.Writer) *Writer { return &Writer{MaxSegment: MaxSegment, out: w} }

// Send adds a segment whose body is the parts. A call or a message is split if
// it is long, and gets its first and last flags here. Flush reports any error.
func (w *Writer) Send(h Header, parts ...Part) {
	if h.Type.splits() {
		h.Flags |= FlagWhole
	}
	start := len(w.buf)
	bodyStart := start + h.Scope.headerLen()
	w.codec = codec{reply: h.Type.isReply(), form: nativeForm, data: appendHeader(w.buf, h)}
	for _, p := range parts {
		p.code(&w.codec)
	}
	lent := w.codec.lent
	w.buf, w.codec.data, w.codec.lent = w.codec.data, nil, nil
	if body := w.buf[bodyStart:]; h.Type.isCall() {
		binary.BigEndian.PutUint32(body, uint32(Unshared.headerLen()+len(body)))
	}
	if len(w.buf)-start+len(lent) <= w.MaxSegment {
		w.finish(start)
		return
	}
	// The body keeps its memory, and the pieces go into the other buffer.
	whole := w.buf
	w.buf, w.spare = append(w.spare[:0], whole[:start]...), nil
	if w.split(h, whole[bodyStart:], lent); cap(whole) <= 2*flushAt {
		w.spare = whole
	}
}

// split sends body, followed by lent, in pieces.
func (w *Writer) split(h Header, body, lent []byte) {
	var prefix []byte // what each piece of a pushed message repeats
	if h.Type == TypeAsyncMessage {
		prefix, body = body[:asyncPrefixLen], body[asyncPrefixLen:]
	}
	room := w.MaxSegment - h.Scope.headerLen() - len(prefix)
	h.Flags &^= FlagLast
	for index, left := 0, len(body)+len(lent); left > 0; index++ {
		n := min(room, left)
		if n == left {
			h.Flags |= FlagLast
		}
		if prefix != nil {
			numberAsyncPiece(prefix, index, n, left)
		}
		start, own := len(w.buf), min(n, len(body))
		w.buf = append(append(appendHeader(w.buf, h), prefix...), body[:own]...)
		w.buf = append(w.buf, lent[:n-own]...)
		w.finish(start)
		body, lent, left = body[own:], lent[n-own:], left-n
		h.Flags &^= FlagFirst
	}
}

// finish fills in the length of the segment that begins at start. Clients
// expect padding on a shared connection, and fail on it elsewhere.
func (w *Writer) finish(start int) {
	if Scope(w.buf[start+3]) != Unshared {
		w.buf = append(w.buf, zeros[:padding(len(w.buf)-start)]...)
	}
	binary.BigEndian.PutUint32(w.buf[start+4:], uint32(len(w.buf)-start))
	if len(w.buf) >= flushAt {
		_ = w.Flush() // the error stays for the caller's own Flush
	}
}

// Flush writes what was gathered. Once it has failed it always does.
func (w *Writer) Flush() error {
	if len(w.buf) > 0 && w.err == nil {
		_, w.err = w.out.Write(w.buf)
	}
	w.buf = w.buf[:0]
	return w.err
}
