package waybill

import (
	"context"
	"net"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/openwire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/svrconn"
)

// serveClients connects the front ends to the ports.
func (s *service) serveClients() {
	openWire := openwire.NewServer(s.core, s.log)
	openWire.LimitStrangers(s.ports.group.MaxConnections() / 10)
	mq := svrconn.NewServer(s.core, s.log)
	s.ports.serve(
		s.secured(qmgr.MQ, func(ctx context.Context, conn net.Conn, link qmgr.Link) {
			mq.Serve(ctx, conn, link, func(proposal mqwire.InitialData) { s.channels.Serve(conn, link, proposal) })
		}),
		s.secured(qmgr.OpenWire, openWire.Serve),
	)
	s.onClose(infallible(s.ports.close))
	s.channels.Resume()
	s.onClose(infallible(s.channels.Close)) // while their connections are still open
}
