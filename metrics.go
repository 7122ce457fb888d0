package waybill

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/waybillmq/waybill/internal/web/metrics"
)

// scrapeTime bounds each stage of a request on the open metrics port.
const scrapeTime = 30 * time.Second

// serveOpenMetrics answers /metrics on address, if there is one, without TLS or a login.
func (s *Server) serveOpenMetrics(address string) error {
	if address == "" {
		return nil
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("open the metrics port: %w", err)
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
	s.log.Info("Started metrics gathering.", "url", "http://"+socket.Addr().String()+"/metrics")
	return nil
}
