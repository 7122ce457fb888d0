package svrconn

import (
	"net"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/tcp"
)

// watchedConn counts traffic and notes signs of life, which spares each read a deadline.
type watchedConn struct {
	net.Conn
	alive atomic.Bool
	// These say why the server ended it.
	timedOut, idled, stopped atomic.Bool

	// The socket's lock guards these. While hurried, Write does not wait, and may
	// leave the connection behind, with what it could not offer in unsent.
	writer          *tcp.Writer
	hurried, behind bool
	unsent          []byte
	canOffer        atomic.Bool

	reads, bytesRead     atomic.Int64
	writes, bytesWritten atomic.Int64
	calls, lastCallNanos atomic.Int64
}

// stop ends all traffic at once. Close could wait, since TLS says goodbye first.
func (c *watchedConn) stop() {
	c.stopped.Store(true)
	_ = c.SetDeadline(time.Unix(1, 0)) // fails only on a closed connection
}

func (c *watchedConn) Read(p []byte) (int, error) {
	if c.stopped.Load() {
		return 0, net.ErrClosed
	}
	n, err := c.Conn.Read(p)
	c.reads.Add(1)
	c.bytesRead.Add(int64(n))
	c.alive.Store(true)
	return n, err
}

// takeOverWrites is for a connection that will not be handed to a message channel.
func (c *watchedConn) takeOverWrites() {
	c.writer = tcp.NewWriter(c.Conn)
	c.canOffer.Store(c.writer.CanOffer())
}

func (c *watchedConn) Write(p []byte) (int, error) {
	switch {
	case !c.hurried:
		if err := c.catchUp(); err != nil {
			return 0, err
		}
	case c.behind || len(p) > tcp.MaxOffer:
		c.unsent, c.behind = append(c.unsent, p...), true
		return len(p), nil
	}
	return c.write(p)
}

// catchUp waits until what a hurried Write left over has gone.
func (c *watchedConn) catchUp() error {
	if !c.behind {
		return nil
	}
	rest := c.unsent
	c.unsent, c.behind = nil, false
	for {
		// In pieces, since each counts as a sign of life.
		n, err := c.write(rest[:min(len(rest), tcp.MaxOffer)])
		if rest = rest[n:]; len(rest) == 0 || err != nil {
			return err
		}
	}
}

func (c *watchedConn) write(p []byte) (n int, err error) {
	switch {
	case c.stopped.Load():
		return 0, net.ErrClosed
	case c.writer == nil:
		n, err = c.Conn.Write(p)
	case c.hurried:
		var sent bool
		sent, err = c.writer.Offer(p)
		n, c.behind = len(p), !sent
	default:
		n, err = c.writer.Write(p)
	}
	c.writes.Add(1)
	c.bytesWritten.Add(int64(n))
	// A client that is slowly taking a long message cannot be asked for a heartbeat.
	if n >= mqwire.MinSegment {
		c.alive.Store(true)
	}
	return n, err
}

func (c *watchedConn) countCall() {
	c.calls.Add(1)
	c.lastCallNanos.Store(time.Now().UnixNano())
}

// traffic needs no lock, as the terms stay the same once a client is connected.
func (s *socket) traffic() qmgr.Traffic {
	c := s.conn
	return qmgr.Traffic{
		Calls: c.calls.Load(), LastCall: time.Unix(0, c.lastCallNanos.Load()),
		BytesSent: c.bytesWritten.Load(), BytesReceived: c.bytesRead.Load(),
		SegmentsSent: c.writes.Load(), SegmentsReceived: c.reads.Load(),
		MaxConversations: int(s.terms.Conversations), HeartbeatSeconds: int(s.terms.HeartbeatSeconds),
	}
}
