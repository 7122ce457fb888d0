// Package web is the HTTP port: the REST API that IBM MQ's tools speak, the
// console, metrics and health.
//
// A Server lasts as long as the process, so a standby answers probes too. It
// borrows a Service for the rest. Each request is one connection to
// the core, which decides who the caller is and what it may do.
package web

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"path"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/doctor"
	"github.com/waybillmq/waybill/internal/listener"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
)

const (
	idleTime = 2 * time.Minute
	// transferTime bounds the reading of one request, and the writing of one response.
	transferTime = 5 * time.Minute
	// maxHeaderBytes bounds the headers of a request, and the properties in those of a response.
	maxHeaderBytes = 64 << 10

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)

// Config describes the process that a Server speaks for.
type Config struct {
	QMgr, Version string
	// Dir keeps the certificate that is used while there is no SSLKEYR.
	Dir string
	Log *slog.Logger
	// MaxConnections limits the port's connections. Zero picks the usual limit.
	MaxConnections int
	// Serving reports cheaply whether there is a Service to visit.
	Serving func() bool
	// Visit lends the Service, or says why there is none. When the service ends it
	// calls cut, which keeps a commit of unknown outcome from being answered.
	Visit func(cut func()) (Service, error)
	// Group reports on the replicated group. It is nil for a queue manager that runs alone.
	Group func(context.Context) replica.Status
}

// Service is a queue manager that takes clients, lent until Leave is called.
type Service struct {
	Core     *qmgr.Manager
	Admin    *admin.Admin
	Channels doctor.Channels
	Leave    func()
}

// Server answers on the HTTP port. It is safe for concurrent use.
type Server struct {
	Config
	address     netip.AddrPort
	connections *listener.Group
	routes      *http.ServeMux
	ownTLS      *tls.Config
	sessions    sessions
}

// Start serves a socket until Close. Clients may use HTTPS or, from loopback, plain HTTP.
func Start(socket *net.TCPListener, cfg Config) (*Server, error) {
	certificate, err := ownCertificate(cfg.Dir, cfg.QMgr, time.Now())
	if err != nil {
		return nil, fmt.Errorf("the HTTP port's certificate: %w", err)
	}
	s := newServer(cfg)
	s.address, s.ownTLS = socket.Addr().(*net.TCPAddr).AddrPort(), &tls.Config{Certificates: []tls.Certificate{certificate}}
	s.routeMonitoring()
	s.routeREST()
	s.routeConsole()
	s.connections.Serve(socket, listener.Endpoint{Protocol: "http", Handler: s.serveConn})
	return s, nil
}

func newServer(cfg Config) *Server {
	return &Server{Config: cfg, routes: http.NewServeMux(), connections: listener.NewGroup(listener.Config{MaxConnections: cfg.MaxConnections, Log: cfg.Log})}
}

// Close closes the socket and its connections, and waits for their requests.
func (s *Server) Close() { s.connections.Close() }

// URL returns the root that is easiest for a browser on this machine: one
// without a certificate warning, if that is safe.
func (s *Server) URL() string {
	switch host := s.address.Addr(); {
	case host.IsLoopback():
		return "http://" + s.address.String()
	case host.IsUnspecified():
		return fmt.Sprintf("https://localhost:%d", s.address.Port())
	}
	return "https://" + s.address.String()
}

// socketKey finds a request's own socket in its context.
type socketKey struct{}

func (s *Server) serveConn(ctx context.Context, socket net.Conn) {
	conn, isTLS, err := listener.Sniff(socket)
	if isTLS {
		conn, err = s.handshake(ctx, conn)
	}
	if err == nil {
		s.serveRequests(ctx, socket, conn, http.HandlerFunc(s.serveHTTP))
	}
}

// serveRequests returns when conn, which is socket or lies over it, has closed.
func (s *Server) serveRequests(ctx context.Context, socket, conn net.Conn, handler http.Handler) {
	closed := make(chan struct{})
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelError),
		ReadHeaderTimeout: listener.DefaultHandshakeTime, ReadTimeout: transferTime, WriteTimeout: transferTime,
		IdleTimeout: idleTime, MaxHeaderBytes: maxHeaderBytes,
		BaseContext: func(net.Listener) context.Context { return context.WithValue(ctx, socketKey{}, socket) },
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				close(closed)
			}
		},
	}
	_ = server.Serve(&oneConn{conn: conn}) // it fails as soon as it has taken conn
	<-closed
}

func (s *Server) handshake(ctx context.Context, conn net.Conn) (*tls.Conn, error) {
	core := s.maybeCore()
	if core == nil || !core.TLS().Configured() {
		secured := tls.Server(conn, s.ownTLS)
		return secured, secured.HandshakeContext(ctx)
	}
	secured, err := core.TLS().Accept(ctx, conn, qmgr.HTTPChannel)
	if err != nil {
		core.HandshakeFailed(qmgr.Client{Protocol: qmgr.HTTP, Link: qmgr.Link{Address: conn.RemoteAddr().String()}}, err)
	}
	return secured, err
}

// maybeCore returns the core for what is safe even once it has closed, or nil on a standby.
func (s *Server) maybeCore() *qmgr.Manager {
	if !s.Serving() {
		return nil
	}
	service, err := s.Visit(func() {})
	if err != nil {
		return nil
	}
	service.Leave()
	return service.Core
}

// oneConn hands net/http a connection that the listener package accepted.
type oneConn struct {
	conn  net.Conn
	taken bool
}

func (l *oneConn) Accept() (net.Conn, error) {
	if l.taken {
		return nil, net.ErrClosed
	}
	l.taken = true
	return l.conn, nil
}

func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }
func (*oneConn) Close() error     { return nil }

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	switch given := r.URL.EscapedPath(); {
	case given != "/" && path.Clean(given) != strings.TrimSuffix(given, "/"):
		// The usual redirect would send a message to another topic than was meant.
		fail(w, refuse(http.StatusBadRequest, "the path has an empty or dotted part: write a slash in a name as %%2F"))
	case isPrivate(r) || given == healthPath || given == readyPath:
		s.routes.ServeHTTP(w, r)
	case given == "/" || given == "/console/":
		http.Redirect(w, r, "https://"+r.Host+given, http.StatusTemporaryRedirect)
	default:
		// No redirect here, since a client that followed it would go on leaking its password.
		fail(w, refuse(http.StatusForbidden, "plain HTTP is served to loopback only: use https:// on the same port"))
	}
}

// isPrivate reports whether a request cannot have been overheard on a network.
func isPrivate(r *http.Request) bool {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return r.TLS != nil || peer.Addr().IsLoopback()
}

// link returns what is proven of a request. One that names another host does not
// count as loopback: any web page can have its own name lead to 127.0.0.1.
func (s *Server) link(r *http.Request) qmgr.Link {
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	named := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
	return qmgr.Link{Address: r.RemoteAddr, Loopback: named && s.address.Addr().IsLoopback(), TLS: r.TLS}
}
