package tcp

import (
	"net"
	"slices"
)

// MaxOffer is the most that one call of Offer may be given.
const MaxOffer = 128 << 10

// Writer writes to a connection, with or without waiting for its peer. One
// goroutine at a time may use it, and nothing else may write to the connection.
type Writer struct {
	top  net.Conn
	base *conn // nil if there is no wrapped connection under top
}

// NewWriter looks through layers with a NetConn method, such as TLS, for the result of Wrap.
func NewWriter(top net.Conn) *Writer {
	for layer := top; ; {
		switch c := layer.(type) {
		case *conn:
			c.writeMu.Lock()
			defer c.writeMu.Unlock()
			c.keeps = true
			return &Writer{top: top, base: c}
		case interface{ NetConn() net.Conn }:
			layer = c.NetConn()
		default:
			return &Writer{top: top}
		}
	}
}

// CanOffer reports whether Offer may be called on this connection.
func (w *Writer) CanOffer() bool { return w.base != nil }

// Offer writes p without waiting. Unless sent is true, a copy of the rest is
// kept, and the next call must be Write, with or without more.
func (w *Writer) Offer(p []byte) (sent bool, err error) {
	_, err = w.top.Write(p)
	return len(w.base.unsent()) == 0, err
}

// Write returns when the system has taken p, and whatever Offer had kept.
func (w *Writer) Write(p []byte) (n int, err error) {
	if w.base == nil {
		return w.top.Write(p)
	}
	if err := w.base.drain(); err != nil {
		return 0, err
	}
	for chunk := range slices.Chunk(p, 2*MaxOffer) {
		if _, err = w.top.Write(chunk); err == nil {
			err = w.base.drain()
		}
		if err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}
