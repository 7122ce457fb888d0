package waybill

import (
	"net/http"
	"time"

	"github.com/waybillmq/waybill/internal/web/metrics"
)

// scrapeTime bounds each stage of a request on the open metrics port.
const scrapeTime = 30 * time.Second

// serveOpenMetrics answers /metrics on its own port, if there is one, without TLS or a login.
func (s *Server) serveOpenMetrics(cfg Config) error {
	if cfg.OpenMetricsPort == nil {
		return nil
	}
	socket, err := bind(cfg.Bind, *cfg.OpenMetricsPort, "--metrics-port")
	if socket == nil {
		return err
	}
	exporter := metrics.New(s.dir.Name, Version())
	routes := http.NewServeMux()
	server := &http.Server{Handler: routes, ReadTimeout: scrapeTime, WriteTimeout: scrapeTime}
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		var source metrics.Source // a standby tells only of its process
		hangUp := func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now()) }
		if svc, leave, err := s.visit(hangUp); err == nil {
			defer leave()
			source = metrics.Source{Core: svc.core, Channels: svc.channels}
			if s.node != nil {
				source.Members = s.node.Status(r.Context()).Members
			}
		}
		exporter.Serve(w, r, source)
	})
	go func() { _ = server.Serve(socket) }() // it ends only through Close
	s.onClose(server.Close)
	s.log.Info("Started metrics gathering.", "url", "http://"+socket.address()+"/metrics")
	return nil
}
