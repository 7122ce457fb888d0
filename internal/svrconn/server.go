// Package svrconn serves MQ clients: it is the server-connection channel, and
// translates their protocol into calls on the core. docs/protocols/mq.md
// describes the dialogue.
//
// A socket carries conversations, each of which is one connection to the core.
// One goroutine reads the socket and answers what it can at once. What happens
// later, such as the end of a commit or the arrival of a message, is posted to
// the socket's mailbox, so that reading never waits for a slow disk. One lock
// guards the socket with all its conversations.
package svrconn

import (
	"context"
	"log/slog"
	"net"
	"sync"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// Server serves the MQ clients of one queue manager.
type Server struct {
	manager *qmgr.Manager
	logger  *slog.Logger

	mu sync.Mutex
	// instances counts sockets by channel, and by channel and host.
	instances map[instance]int
	// failed has the branches that were backed out at their end, until the
	// coordinator has heard so or the conversation that ended them is over.
	failed map[qmgr.XID]*conversation
}

type instance struct{ channel, host string }

// NewServer returns a Server that is safe for concurrent use.
func NewServer(manager *qmgr.Manager, logger *slog.Logger) *Server {
	return &Server{manager: manager, logger: logger, instances: map[instance]int{}, failed: map[qmgr.XID]*conversation{}}
}

// Serve talks with one client until the connection or ctx ends, and closes conn.
// A deadline on conn bounds the handshake: it is lifted once a client is admitted.
// If the caller is another queue manager, partner takes over conn; it may be nil.
func (server *Server) Serve(ctx context.Context, conn net.Conn, link qmgr.Link, partner func(mqwire.InitialData)) {
	watched := &watchedConn{Conn: conn}
	s := &socket{
		server: server, manager: server.manager, logger: server.logger.With("client", link.Address),
		conn: watched, link: link, partner: partner,
		in: mqwire.NewReader(watched), out: mqwire.NewWriter(watched),
		mailbox:       mailbox{signal: make(chan struct{}, 1)},
		done:          make(chan struct{}),
		conversations: map[uint32]*conversation{},
	}
	s.mailbox.lend = s.lend
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	defer s.close()
	s.workers.Go(s.serveMailbox)
	s.report(s.read())
}

// addInstance counts a socket against its channel's limits, until release is called.
func (server *Server) addInstance(channel object.Definition, address string) (release func(), err error) {
	host, _, _ := net.SplitHostPort(address)
	all, own := instance{channel: channel.Name}, instance{channel.Name, "@" + host}
	count := func(delta int) {
		for _, key := range []instance{all, own} {
			if server.instances[key] += delta; server.instances[key] == 0 {
				delete(server.instances, key)
			}
		}
	}

	server.mu.Lock()
	defer server.mu.Unlock()
	for key, limit := range map[instance]*object.Attr{all: object.MaxInstances, own: object.MaxClientInstances} {
		if server.instances[key] >= channel.Int(limit) {
			return nil, object.Errorf(object.ChannelNotAvailable, "channel %s has reached %s(%d)", channel.Name, limit, channel.Int(limit))
		}
	}
	count(+1)
	return func() {
		server.mu.Lock()
		defer server.mu.Unlock()
		count(-1)
	}, nil
}
