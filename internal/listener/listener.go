// Package listener accepts connections for every protocol. It owns the sockets,
// the connection limit and the handshake time limit, and knows no wire format.
package listener

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"time"
)

// The limits that apply unless a Config says otherwise.
const (
	DefaultMaxConnections = 20_000
	DefaultHandshakeTime  = 10 * time.Second
)

// acceptPause is the wait after a failed accept, such as for want of descriptors.
const acceptPause = 100 * time.Millisecond

// Handler serves one connection and returns when it is over.
//
// conn arrives with a deadline for the handshake, which the handler lifts once
// the client is in. When the Group closes, ctx is cancelled and conn is closed.
type Handler func(ctx context.Context, conn net.Conn)

// Config holds the limits that a Group's listeners share.
type Config struct {
	MaxConnections int
	HandshakeTime  time.Duration
	Log            *slog.Logger
	// Privileged connections may use the descriptors that are kept from clients.
	Privileged bool
}

// Group is a set of listeners and the connections that they accepted.
type Group struct {
	cfg     Config
	ctx     context.Context
	cancel  context.CancelFunc
	slots   chan struct{} // holds one value per open connection
	running sync.WaitGroup

	socketBudget int
}

// NewGroup returns a group with no listeners.
func NewGroup(cfg Config) *Group {
	cfg.HandshakeTime = cmp.Or(cfg.HandshakeTime, DefaultHandshakeTime)
	budget := socketBudget(cfg.Privileged)
	cfg.MaxConnections = min(cmp.Or(cfg.MaxConnections, DefaultMaxConnections), budget)
	ctx, cancel := context.WithCancel(context.Background())
	return &Group{cfg: cfg, ctx: ctx, cancel: cancel, slots: make(chan struct{}, cfg.MaxConnections), socketBudget: budget}
}

// MaxConnections returns the limit that is in force.
func (g *Group) MaxConnections() int { return g.cfg.MaxConnections }

// Endpoint says what is spoken on a socket.
type Endpoint struct {
	Protocol string // for the log
	Handler  Handler
}

// Serve accepts connections on socket until the socket or the group is closed.
// Closing the socket leaves its connections open. Serve returns at once.
func (g *Group) Serve(socket net.Listener, e Endpoint) {
	g.running.Go(func() {
		defer context.AfterFunc(g.ctx, func() { socket.Close() })()
		g.accept(socket, e)
	})
}

// Close closes every socket and connection, and waits for their handlers.
func (g *Group) Close() {
	g.cancel()
	g.running.Wait()
}

func (g *Group) accept(socket net.Listener, e Endpoint) {
	log := g.cfg.Log.With("protocol", e.Protocol, "address", socket.Addr().String())
	var failures, refusals throttle
	for {
		conn, err := socket.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			if failures.due() {
				log.Error("A connection could not be accepted.", "id", "AMQ9213E", "error", err,
					"action", "If the process is out of files, raise its limit (ulimit -n).")
			}
			time.Sleep(acceptPause)
			continue
		}
		ok, limit, cure := g.takeSlot()
		if ok {
			g.running.Go(func() { g.handle(conn, e, log) })
			continue
		}
		if refusals.due() {
			log.Error("A connection was refused, as the limit is reached.", "id", "AMQ9513E",
				"limit", limit, "client", conn.RemoteAddr().String(),
				"action", "Look for a program that leaks connections with DISPLAY CONN(*), or "+cure+".")
		}
		conn.Close()
	}
}

func (g *Group) handle(raw net.Conn, e Endpoint, log *slog.Logger) {
	defer g.freeSlot()
	defer raw.Close()
	defer context.AfterFunc(g.ctx, func() { raw.Close() })()
	defer func() {
		if fault := recover(); fault != nil {
			log.Error("A fault in Waybill ended one connection.", "id", "AMQ9999E",
				"client", raw.RemoteAddr().String(), "fault", fault, "stack", string(debug.Stack()),
				"action", "Please report this entry as a bug.")
		}
	}()

	if raw.SetDeadline(time.Now().Add(g.cfg.HandshakeTime)) != nil {
		return // already closed
	}
	e.Handler(g.ctx, raw)
}

// throttle keeps a lasting condition from flooding the log.
type throttle struct{ last time.Time }

func (t *throttle) due() bool {
	if time.Since(t.last) < 10*time.Second {
		return false
	}
	t.last = time.Now()
	return true
}
