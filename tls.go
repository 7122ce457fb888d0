package waybill

import (
	"context"
	"net"

	"github.com/waybillmq/waybill/internal/listener"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/tcp"
)

// frontEnd serves one connection in some protocol.
type frontEnd func(context.Context, net.Conn, qmgr.Link)

// handlerFor returns the handler for a socket that is bound to loopback, or is not.
type handlerFor func(loopback bool) listener.Handler

// secured lets each client of a front end choose TLS. Its channel says whether it must.
func (s *service) secured(protocol qmgr.Protocol, serve frontEnd) handlerFor {
	return func(loopback bool) listener.Handler {
		return func(ctx context.Context, conn net.Conn) {
			leave, ok := s.visitors.enter(func() { conn.Close() })
			if !ok {
				return
			}
			defer leave()
			client := qmgr.Client{Protocol: protocol, Link: qmgr.Link{Address: conn.RemoteAddr().String(), Loopback: loopback}}
			if conn, ok := s.maybeHandshake(ctx, tcp.Wrap(conn), &client); ok {
				serve(ctx, conn, client.Link)
			}
		}
	}
}

// maybeHandshake returns the connection to serve, and notes any TLS in the client's link.
func (s *service) maybeHandshake(ctx context.Context, conn net.Conn, client *qmgr.Client) (_ net.Conn, ok bool) {
	keys, channel := s.core.TLS(), ""
	if client.Protocol == qmgr.OpenWire {
		if channel = qmgr.OpenWireChannel; !keys.Configured() {
			return conn, true // in OpenWire the server need not wait for the client to speak
		}
	}
	conn, isTLS, err := listener.Sniff(conn)
	if !isTLS {
		return conn, err == nil
	}
	secured, err := keys.Accept(ctx, conn, channel)
	if err != nil {
		s.core.HandshakeFailed(*client, err)
		return nil, false
	}
	client.TLS = new(secured.ConnectionState())
	return secured, true
}
