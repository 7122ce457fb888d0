package web

import (
	"context"
	"io"
	"net"
	"net/http"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/listener"
	"github.com/waybillmq/waybill/internal/web/metrics"
)

const (
	healthPath = "/healthz"
	readyPath  = "/readyz"
)

func (s *Server) routeMonitoring() {
	s.routes.HandleFunc("GET "+healthPath, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "alive\n") })
	s.routes.HandleFunc("GET "+readyPath, s.ready)
	s.routeMetrics(challenging(anyone), mayMonitor)
}

// ServeOpenMetrics answers /metrics on a socket of its own, without TLS or a login, until stop is called.
func ServeOpenMetrics(socket net.Listener, cfg Config) (stop func()) {
	s := newServer(cfg)
	s.routeMetrics()
	s.connections.Serve(socket, listener.Endpoint{Protocol: "metrics", Handler: func(ctx context.Context, conn net.Conn) {
		s.serveRequests(ctx, conn, conn, s.routes)
	}})
	return s.Close
}

func (s *Server) routeMetrics(gates ...step) {
	exporter := metrics.New(s.QMgr, s.Version)
	whenServing := s.serve(append(gates, func(c *call) error {
		source := metrics.Source{Core: c.Core, Channels: c.Channels}
		if s.Group != nil {
			source.Members = s.Group(c.r.Context()).Members
		}
		exporter.Serve(c.w, c.r, source)
		return nil
	})...)
	s.routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if s.Serving() {
			whenServing(w, r)
		} else { // a standby cannot check a login, so it tells only of its process
			exporter.Serve(w, r, metrics.Source{})
		}
	})
}

// ready holds on a full disk too, since only connected consumers can empty it.
func (s *Server) ready(w http.ResponseWriter, _ *http.Request) {
	if core := s.maybeCore(); core == nil || core.Err() != nil {
		http.Error(w, "not serving: starting, stopping or a standby", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ready\n")
}

// mayMonitor asks no more where anonymous clients get in, as they can inquire on queues anyway.
func mayMonitor(c *call) error {
	if who := c.conn.Identity(); !who.Anonymous {
		return c.Core.Authorize(who, auth.Display, auth.QMgr, auth.Self)
	}
	return nil
}
