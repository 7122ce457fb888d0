package waybill

import (
	"context"
	"net"
)

// serveClients connects the front ends to the ports.
func (s *Server) serveClients() {
	hangUp := func(context.Context, net.Conn) {}
	s.ports.serve(hangUp, hangUp)
	s.onClose(infallible(s.ports.close))
}
