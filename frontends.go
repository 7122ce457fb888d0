package waybill

import (
	"context"
	"net"

	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/svrconn"
)

// serveClients connects the front ends to the ports.
func (s *Server) serveClients() {
	hangUp := func(context.Context, net.Conn) {}
	s.ports.serve(s.serveMQ, hangUp)
	s.onClose(infallible(s.ports.close))
}

func (s *Server) serveMQ(ctx context.Context, conn net.Conn) {
	svrconn.Serve(ctx, conn, qmgr.Link{Address: conn.RemoteAddr().String(), Loopback: true}, s.core, s.log)
}
