package listener

import (
	"io"
	"net"
)

// Sniff waits for a client's first byte and reports whether it starts a TLS
// handshake. The connection that it returns has that byte still to be read.
func Sniff(conn *net.TCPConn) (_ net.Conn, isTLS bool, err error) {
	const handshakeRecord = 22
	first := make([]byte, 1)
	if _, err := io.ReadFull(conn, first); err != nil {
		return nil, false, err
	}
	return &sniffedConn{conn, first}, first[0] == handshakeRecord, nil
}

// sniffedConn embeds the concrete type, so that vectored writes still reach the socket.
type sniffedConn struct {
	*net.TCPConn
	unread []byte
}

func (c *sniffedConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.TCPConn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// WriteTo hides the socket's own, which would skip the unread byte.
func (c *sniffedConn) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, struct{ io.Reader }{c}) }
