package channel

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/bulk"
)

// After the initial data, each end writes frames:
//
//	length of the body  4 bytes, big-endian
//	kind                1 byte
//	body                fields in varcodec's forms
const frameHeaderLen = 5

const (
	// controlLimit bounds a body until the ends have agreed on a message size.
	controlLimit = 64 << 10
	bufferSize   = 128 << 10
)

var errMalformed = errors.New("the partner broke the protocol")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errMalformed, fmt.Sprintf(format, args...))
}

// link carries frames over a connection. One goroutine reads, and any may send.
type link struct {
	conn      net.Conn
	in        *bufio.Reader
	bodyLimit int
	// patience is how long a read waits, once begin has lifted the handshake's deadline.
	patience    time.Duration
	interrupted atomic.Bool

	mu  sync.Mutex
	out []byte
	err error

	sent, received traffic
}

type traffic struct{ bytes, frames atomic.Int64 }

func (t *traffic) count(bytes int) {
	t.bytes.Add(int64(bytes))
	t.frames.Add(1)
}

func newLink(conn net.Conn) *link {
	l := &link{conn: conn, bodyLimit: controlLimit}
	l.in = bufio.NewReaderSize(l, bufferSize)
	return l
}

// begin applies the agreed terms, and sends heartbeats until stop is called.
func (l *link) begin(t terms) (stop func()) {
	// Encoded properties can take a few times their counted size.
	l.bodyLimit = 4*t.maxMessage + 1<<20
	_ = l.conn.SetDeadline(time.Time{}) // a closed connection fails its next read
	if t.heartbeatSeconds == 0 {
		return l.close
	}
	interval := time.Duration(t.heartbeatSeconds) * time.Second
	l.patience = interval + min(interval, time.Minute)

	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				_ = l.sendNow(frameHeartbeat, nil) // the reader hears of a failure
			case <-done:
				return
			}
		}
	})
	return func() {
		l.close()
		close(done)
		beating.Wait()
	}
}

func (l *link) close() { l.conn.Close() }

var errInterrupted = errors.New("reading was interrupted")

// interrupt makes reads fail, and leaves the connection open for last words.
func (l *link) interrupt() {
	l.interrupted.Store(true)
	_ = l.conn.SetReadDeadline(time.Now())
}

// Read feeds the buffer. Any bytes count as a sign of life, so that a long
// message may cross a slow line.
func (l *link) Read(p []byte) (int, error) {
	if l.patience > 0 {
		_ = l.conn.SetReadDeadline(time.Now().Add(l.patience))
	}
	if l.interrupted.Load() {
		return 0, errInterrupted
	}
	return l.conn.Read(p)
}

// read returns the next frame that is not a heartbeat. The body is the caller's.
func (l *link) read() (frameKind, []byte, error) {
	for {
		header, err := l.in.Peek(frameHeaderLen)
		if err != nil {
			return 0, nil, err
		}
		length, kind := binary.BigEndian.Uint32(header), frameKind(header[4])
		if int64(length) > int64(l.bodyLimit) {
			return 0, nil, malformed("a frame of %d bytes is over the limit of %d", length, l.bodyLimit)
		}
		_, _ = l.in.Discard(frameHeaderLen) // cannot fail: the bytes are buffered
		body, err := bulk.Read(nil, l.in, int(length))
		l.received.count(frameHeaderLen + len(body))
		if err != nil || kind != frameHeartbeat {
			return kind, body, err
		}
	}
}

// holds reports whether a frame of that kind has begun to arrive.
func (l *link) holds(kind frameKind) bool {
	header, _ := l.in.Peek(min(l.in.Buffered(), frameHeaderLen))
	return len(header) == frameHeaderLen && frameKind(header[4]) == kind
}

// send adds a frame, whose body is appended under the link's lock. body may be
// nil. A failure shows at the next flush.
func (l *link) send(kind frameKind, body func([]byte) []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	start := len(l.out)
	l.out = append(l.out, 0, 0, 0, 0, byte(kind))
	if body != nil {
		l.out = body(l.out)
	}
	binary.BigEndian.PutUint32(l.out[start:], uint32(len(l.out)-start-frameHeaderLen))
	l.sent.count(len(l.out) - start)
	if len(l.out) >= bufferSize {
		l.write()
	}
}

func (l *link) sendNow(kind frameKind, body func([]byte) []byte) error {
	l.send(kind, body)
	return l.flush()
}

func (l *link) flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.write()
	return l.err
}

func (l *link) write() {
	if len(l.out) > 0 && l.err == nil {
		_, l.err = l.conn.Write(l.out)
	}
	if l.out = l.out[:0]; cap(l.out) > 8*bufferSize {
		l.out = nil
	}
}

// linger waits for the partner to hang up. Closing with input unread would
// reset the connection, and could take the last frame with it.
func (l *link) linger() {
	_ = l.conn.SetReadDeadline(time.Now().Add(closingTime))
	_, _ = io.Copy(io.Discard, l.conn)
}
