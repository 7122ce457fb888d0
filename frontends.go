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
	mq := svrconn.NewServer(s.core, s.log)
	s.ports.serve(
		func(ctx context.Context, conn net.Conn) { mq.Serve(ctx, conn, linkOf(conn), nil) },
		func(ctx context.Context, conn net.Conn) { openWire.Serve(ctx, conn, linkOf(conn)) },
	)
	s.onClose(infallible(s.ports.close))
}

func linkOf(conn net.Conn) qmgr.Link {
	return qmgr.Link{Address: conn.RemoteAddr().String(), Loopback: true}
}
