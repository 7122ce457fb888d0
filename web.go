package waybill

import (
	"fmt"

	"github.com/waybillmq/waybill/internal/web"
)

// serveWeb answers on the HTTP and metrics ports, if there are any, for as long as the process lives.
func (s *Server) serveWeb(cfg Config) (err error) {
	config := web.Config{
		QMgr: s.dir.Name, Version: Version(), Dir: s.dir.Path, Log: s.log, MaxConnections: cfg.MaxConnections,
		Serving: func() bool { return s.active.Load() != nil }, Visit: s.lendToWeb,
	}
	if s.node != nil {
		config.Group = s.node.Status
	}
	if err := s.serveOpenMetrics(cfg, config); err != nil || s.http == nil {
		return err
	}
	if s.web, err = web.Start(s.http.TCPListener, config); err != nil {
		return err
	}
	s.onClose(infallible(s.web.Close))
	s.log.Info("Started web server.", "url", s.web.URL())
	return nil
}

func (s *Server) serveOpenMetrics(cfg Config, config web.Config) error {
	if cfg.OpenMetricsPort == nil {
		return nil
	}
	socket, err := bind(cfg.Bind, *cfg.OpenMetricsPort, "--metrics-port")
	if socket == nil {
		return err
	}
	s.onClose(infallible(web.ServeOpenMetrics(socket, config)))
	s.log.Info("Started metrics gathering.", "url", "http://"+socket.address()+"/metrics")
	return nil
}

func (s *Server) lendToWeb(cut func()) (web.Service, error) {
	svc, leave, err := s.visit(cut)
	if err != nil {
		return web.Service{}, err
	}
	return web.Service{Core: svc.core, Admin: svc.admin, Channels: svc.channels, Leave: leave}, nil
}

// HTTPAddr returns the host:port of the REST API, the console and the metrics,
// or "" if HTTPPort is Off.
func (s *Server) HTTPAddr() string { return s.http.address() }

// ConsoleLink returns a URL that logs one browser in to the console, as an
// administrator, within five minutes.
func (s *Server) ConsoleLink() (string, error) {
	if s.web == nil {
		return "", fmt.Errorf("queue manager %s has no HTTP port: start it with --http-port 9443", s.dir.Name)
	}
	return s.web.ConsoleLink(), nil
}
