// Package tcp makes the per-message reads and writes of a TCP connection
// cheap, and lets any goroutine write to one without waiting for its peer.
package tcp

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// keptLimit is far above what a Writer leaves unsent. Only TLS's own answers,
// to a peer that asks for them and never reads, can reach it.
const keptLimit = 8 * MaxOffer

var errNotReading = errors.New("the peer is not reading")

// conn is a TCP connection that makes its own system calls.
type conn struct {
	net.Conn
	raw syscall.RawConn

	readMu sync.Mutex
	reads  call

	writeMu sync.Mutex
	writes  call
	// keeps makes Write return at once, with what did not fit in kept. See Writer.
	keeps bool
	kept  []byte
}

// Wrap returns a connection to use in place of c. TLS may go on top of it.
func Wrap(c net.Conn) net.Conn {
	plain, ok := c.(*net.TCPConn)
	if !ok || !supported {
		return c
	}
	raw, err := plain.SyscallConn()
	if err != nil {
		return c
	}
	wrapped := &conn{Conn: c, raw: raw}
	wrapped.reads.attempt, wrapped.writes.attempt = wrapped.reads.read, wrapped.writes.write
	return wrapped
}

// call holds the arguments and results of a read or write, which as a closure would allocate.
type call struct {
	attempt func(fd uintptr) (done bool)
	data    []byte
	wait    bool // for room to write everything
	n       int
	err     error
}

func (c *call) read(fd uintptr) (done bool) {
	n, err := receive(fd, c.data)
	if errors.Is(err, syscall.EAGAIN) {
		return false
	}
	c.n, c.err = max(n, 0), err
	return true
}

func (c *call) write(fd uintptr) (done bool) {
	for c.n < len(c.data) && c.err == nil {
		n, err := send(fd, c.data[c.n:])
		if errors.Is(err, syscall.EAGAIN) {
			return !c.wait
		}
		c.n, c.err = c.n+max(n, 0), err
	}
	return true
}

func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c.readMu.Lock()
	defer c.readMu.Unlock()
	c.reads.data = p
	n, err := c.finish("read", &c.reads, c.raw.Read(c.reads.attempt))
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (c *conn) Write(p []byte) (n int, err error) {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if len(c.kept) == 0 {
		c.writes.data, c.writes.wait = p, !c.keeps
		if n, err = c.finish("write", &c.writes, c.raw.Write(c.writes.attempt)); err != nil {
			return n, err
		}
	}
	if len(c.kept) > keptLimit {
		return n, errNotReading
	}
	c.kept = append(c.kept, p[n:]...)
	return len(p), nil
}

// finish returns a call's results as package net would, and resets it.
func (c *conn) finish(op string, made *call, waitErr error) (int, error) {
	n, cause := made.n, os.NewSyscallError(op, made.err)
	made.data, made.n, made.err = nil, 0, nil
	if waitErr != nil {
		cause = errors.Unwrap(waitErr)
	}
	if cause == nil {
		return n, nil
	}
	return n, &net.OpError{Op: op, Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: cause}
}

func (c *conn) unsent() []byte {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	return c.kept
}

// drain waits until nothing is kept. Write only adds to kept meanwhile.
func (c *conn) drain() error {
	for unsent := c.unsent(); len(unsent) > 0; unsent = c.unsent() {
		if _, err := c.Conn.Write(unsent); err != nil {
			return err
		}
		c.writeMu.Lock()
		if c.kept = c.kept[len(unsent):]; len(c.kept) == 0 {
			c.kept = nil
		}
		c.writeMu.Unlock()
	}
	return nil
}
