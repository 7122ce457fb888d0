package waybill

import (
	"fmt"

	"github.com/waybillmq/waybill/internal/web"
)

// serveWeb answers on the HTTP port, if there is one, for as long as the process lives.
func (s *Server) serveWeb(cfg Config) (err error) {
	if err := s.serveOpenMetrics(cfg); err != nil || s.http == nil {
		return err
	}
	config := web.Config{
		QMgr: s.dir.Name, Version: Version(), Dir: s.dir.Path, Log: s.log, MaxConnections: cfg.MaxConnections,
		Serving: func() bool { return s.active.Load() != nil }, Visit: s.lendToWeb,
	}
	if s.node != nil {
		config.Group = s.node.Status
	}
	if s.web, err = web.Start(s.http.TCPListener, config); err != nil {
		return err
	}
	s.onClose(infallible(s.web.Close))
	s.log.Info("Started web server.", "url", s.web.URL())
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
