// Package openwire serves ActiveMQ's clients. It translates their commands into
// calls on the queue manager, and its deliveries into dispatches.
//
// Each socket has a goroutine that reads and applies commands in order, and one
// that encodes and writes. The reader does not wait for commits: their
// callbacks post the responses to the writer's outbox.
package openwire

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	// maxFrameSize leaves room for the largest message's headers.
	maxFrameSize = object.LargestMessage + 1<<20
	// maxOpeningBytes bounds each frame before a login, and the commands together,
	// since the marshal cache keeps what they name.
	maxOpeningBytes = 64 << 10
)

var ourOffer = wire.Offer{
	Format:        wire.Format{Version: wire.NewestVersion, Tight: true, CacheSize: 1024},
	MaxFrameSize:  maxFrameSize,
	MaxInactivity: 30 * time.Second,
	InitialDelay:  10 * time.Second,
	ProviderName:  "Waybill",
}

// Server holds what the OpenWire connections of one queue manager share. Use
// one for all its listeners.
type Server struct {
	manager    *qmgr.Manager
	logger     *slog.Logger
	brokerID   wire.BrokerID
	advisories advisories
	requests   requests
	lobby      lobby
	// advisoryProducer is new at each start, as the sequence of advisories is.
	advisoryProducer wire.ProducerID

	mu          sync.RWMutex
	clients     map[string]*client    // by client id
	temporaries map[string]*temporary // by the name that the queue manager knows
	branches    map[qmgr.XID]*transaction
}

// NewServer returns a server for the queue manager.
func NewServer(manager *qmgr.Manager, logger *slog.Logger) *Server {
	return &Server{
		manager:          manager,
		logger:           logger,
		lobby:            lobby{grace: loginGrace, places: usualLobbyPlaces},
		brokerID:         wire.BrokerID{Value: fmt.Sprintf("ID:%s-%x", manager.Name(), manager.Incarnation())},
		advisoryProducer: wire.ProducerID{Connection: manager.NewID().JMS()},
		clients:          map[string]*client{},
		temporaries:      map[string]*temporary{},
		branches:         map[qmgr.XID]*transaction{},
	}
}

// Serve speaks OpenWire on the socket until the client leaves or ctx ends, and
// closes it. Any deadline on the socket holds until the wire format is agreed.
// If the socket is a *tls.Conn, its state is added to link.
func (s *Server) Serve(ctx context.Context, socket net.Conn, link qmgr.Link) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer socket.Close()
	context.AfterFunc(ctx, func() { socket.Close() })

	c := &conn{server: s, ctx: ctx, stop: stop, socket: socket, link: link}
	c.logger = s.logger.With("protocol", "OpenWire", "client", link.Address)
	c.run()
}

func withTLSState(link qmgr.Link, socket net.Conn) qmgr.Link {
	if secured, ok := socket.(*tls.Conn); ok {
		link.TLS = new(secured.ConnectionState())
	}
	return link
}

// register claims a client id. A failover client takes over from its own old
// socket, which the server may not yet know to be dead.
func (s *Server) register(cl *client) error {
	for {
		s.mu.Lock()
		holder := s.clients[cl.clientID]
		if holder == nil {
			s.clients[cl.clientID] = cl
		}
		s.mu.Unlock()

		switch {
		case holder == nil:
			return nil
		case holder.id != cl.id || holder.core.Identity().User != cl.core.Identity().User:
			return invalidClientID.errorf("client id %q is in use by a connection from %s", cl.clientID, holder.link.Address)
		}
		holder.socket.Close()
		select {
		case <-holder.released:
		case <-cl.ctx.Done():
			return cl.ctx.Err()
		}
	}
}

func (s *Server) unregister(cl *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, cl.clientID)
	close(cl.released)
}
