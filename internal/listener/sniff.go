package listener

import (
	"io"
	"net"
)

// Sniff waits for a client's first byte and reports whether it starts a TLS
// handshake. The connection that it returns has that byte still to be read.
func Sniff(conn net.Conn) (_ net.Conn, isTLS bool, err error) {
	const handshakeRecord = 22
	first := make([]byte, 1)
	if _, err := io.ReadFull(conn, first); err != nil {
		return nil, false, err
	}
	return &sniffedConn{conn, first}, first[0] == handshakeRecord, nil
}

type sniffedConn struct {
	net.Conn
	unread []byte
}

func (c *sniffedConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// NetConn returns the connection underneath, as that of TLS does.
func (c *sniffedConn) NetConn() net.Conn { return c.Conn }
