package waybill

import (
	"context"
	"net"

	"github.com/waybillmq/waybill/internal/openwire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/svrconn"
)

// serveClients connects the front ends to the ports.
func (s *Server) serveClients() {
	openWire := openwire.NewServer(s.core, s.log)
	s.ports.serve(s.serveMQ, func(ctx context.Context, conn net.Conn) { openWire.Serve(ctx, conn, linkOf(conn)) })
	s.onClose(infallible(s.ports.close))
}

func (s *Server) serveMQ(ctx context.Context, conn net.Conn) {
	svrconn.Serve(ctx, conn, linkOf(conn), s.core, s.log)
}

func linkOf(conn net.Conn) qmgr.Link {
	return qmgr.Link{Address: conn.RemoteAddr().String(), Loopback: true}
}
