// Package waybill runs a queue manager inside a Go program or test. It is the
// same one that "waybill serve" runs: IBM MQ and ActiveMQ clients connect to its
// ports, and the command-line tools find it in its home directory.
package waybill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/errlog"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/listener"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
	"github.com/waybillmq/waybill/internal/web"
)

// ReadyID is the "id" of the log record that says a queue manager is ready.
const ReadyID = "AMQ5026I"

const minQuota = 256 << 20

// Port is a TCP port. Zero picks a free one.
type Port int

// Off is the Port that leaves a protocol without one.
const Off Port = -1

// Config describes a queue manager. The zero value is QM1 in the user's home
// for queue managers, on free loopback ports.
type Config struct {
	// Name defaults to QM1.
	Name string
	// Home holds the data, in qmgrs/NAME. It defaults to $WAYBILL_HOME, or else
	// to "waybill" in the user's data directory.
	Home string
	// Bind is the address to listen on, by default 127.0.0.1. On any but
	// loopback, clients must authenticate.
	Bind string
	// MQPort and OpenWirePort are for IBM MQ's and ActiveMQ's clients.
	MQPort, OpenWirePort Port
	// HTTPPort is for the REST API, the console, metrics and health.
	HTTPPort Port
	// OpenMetricsPort, if not nil, serves /metrics to anyone, over plain HTTP.
	OpenMetricsPort *Port
	// Quota limits the store's size in bytes, to no less than 256 MiB. Zero leaves that to the disk.
	Quota int64
	// MaxConnections limits network connections. Zero means 20,000.
	MaxConnections int
	// Scripts are MQSC files, or folders of *.mqsc files. They are applied on
	// every start, before any client is let in.
	Scripts []string
	// Users are added, changed or removed on every start, before Scripts.
	Users []User
	// Keys, if not nil, are set on every start, before Scripts. With a Label, the
	// developer channels and OpenWire then demand TLS.
	Keys *Keys
	// NoDevObjects leaves DEV.QUEUE.1, DEV.APP.SVRCONN and the other developer
	// objects out of a new queue manager.
	NoDevObjects bool
	// Log, if set, gets every log record. The error log is written regardless.
	Log *slog.Logger

	// Node makes this process one member of a replicated group. Peers gives the
	// HOST:PORT at which each member, this one too, listens for the others.
	Node  string
	Peers map[string]string
	// PeerCert, PeerKey and PeerCA name the PEM files for TLS between members,
	// which any address but loopback requires. The certificate must name the Node.
	PeerCert, PeerKey, PeerCA string
}

// Server is a running queue manager. It is safe for concurrent use.
type Server struct {
	dir      home.Dir
	log      *slog.Logger
	errorLog *slog.Logger // for what the caller is told in another way
	// The client ports' addresses, which last though a standby does not serve them.
	mqAddr, openWireAddr string
	http                 *socket // nil if Off
	web                  *web.Server

	node   *replica.Node           // nil unless replicated
	lobby  *lobby                  // nil unless this is a standby with an MQ port
	active atomic.Pointer[service] // nil on a standby
	failed <-chan struct{}

	closers
	stop context.CancelFunc
	done chan struct{}
	err  error // set before done closes
}

// Start creates the queue manager if it is new, and returns when it is ready
// for clients. A member of a group returns sooner, and serves clients whenever
// it leads. The caller must Close it.
func Start(cfg Config) (*Server, error) {
	stopping, stop := context.WithCancel(context.Background())
	s := &Server{stop: stop, done: make(chan struct{})}
	if err := s.start(cfg); err != nil {
		stop()
		return nil, errors.Join(err, s.release())
	}
	go func() {
		defer close(s.done)
		select {
		case <-stopping.Done():
		case <-s.failed:
		}
		s.err = s.release()
	}()
	return s, nil
}

func (s *Server) start(cfg Config) error {
	if cfg.MaxConnections < 0 {
		return errors.New("the connection limit cannot be negative")
	}
	if cfg.Quota != 0 && cfg.Quota < minQuota {
		return errors.New("the quota must be at least 256 MiB, as the store keeps room to drain in")
	}
	cfg.Bind = cmp.Or(cfg.Bind, "127.0.0.1")
	h, err := home.At(cfg.Home)
	if err != nil {
		return err
	}
	if s.dir, err = h.Dir(cmp.Or(cfg.Name, "QM1")); err != nil {
		return err
	}
	if err := s.claimDirectory(cfg.Log); err != nil {
		return err
	}
	err = s.assemble(cfg)
	if err != nil {
		s.errorLog.Error("The queue manager could not start.", "id", "AMQ7017S", "explanation", err, "action", "Mend the cause and start it again.")
	}
	return err
}

// claimDirectory takes the lock and opens the error log.
func (s *Server) claimDirectory(userLog *slog.Logger) error {
	lock, err := s.dir.Lock()
	if err != nil {
		return err
	}
	s.onClose(lock.Release)
	file, err := errlog.Open(errlog.Config{Dir: s.dir.Errors(), QMgr: s.dir.Name, Version: Version()})
	if err != nil {
		return err
	}
	s.onClose(file.Close)
	s.errorLog = slog.New(file)
	if s.log = s.errorLog; userLog != nil {
		s.log = slog.New(slog.NewMultiHandler(file, userLog.Handler()))
	}
	return nil
}

// assemble reads the scripts and takes the ports before it opens the store, so
// that a mistake in either creates no queue manager.
func (s *Server) assemble(cfg Config) error {
	scripts, err := readScripts(s.dir, cfg.Scripts)
	if err != nil {
		return err
	}
	ports, err := bindPorts(cfg, s.log)
	if err != nil {
		return err
	}
	s.onClose(infallible(ports.close))
	s.mqAddr, s.openWireAddr = ports.mq.address(), ports.openWire.address()
	if s.http, err = bind(ports.bind, cfg.HTTPPort, "--http-port"); err != nil {
		return err
	} else if s.http != nil {
		s.onClose(infallible(func() { s.http.Close() })) // for a start that fails before serveWeb
	}

	if cfg.isReplicated() {
		return s.runAsMember(cfg, scripts, ports)
	}
	return s.runAlone(cfg, scripts, ports)
}

func (s *Server) runAlone(cfg Config, scripts []script, ports *ports) error {
	config := s.coreConfig(cfg)
	var err error
	if config.FS, err = s.dir.SingleStore(); err != nil {
		return err
	}
	core, err := qmgr.Open(config)
	if err != nil {
		return err
	}
	s.failed = core.Failed()
	s.onClose(func() error { return s.logEnd(cmp.Or(core.Err(), core.Close())) })
	svc, err := s.startService(cfg, core, scripts, ports)
	if err != nil {
		return err
	}
	s.onClose(svc.release)
	if err := s.serveWeb(cfg); err != nil {
		return err
	}
	if err := s.serveTools(); err != nil {
		return err
	}
	s.logReady()
	return nil
}

func (s *Server) coreConfig(cfg Config) qmgr.Config {
	return qmgr.Config{Name: s.dir.Name, Logger: s.log, Dev: !cfg.NoDevObjects, Quota: cfg.Quota}
}

func (s *Server) logReady() {
	s.log.Info(fmt.Sprintf("Started queue manager '%s'.", s.dir.Name), "id", ReadyID,
		"mq", cmp.Or(s.MQAddr(), "off"), "openwire", cmp.Or(s.OpenWireAddr(), "off"), "http", cmp.Or(s.HTTPAddr(), "off"), "dir", s.dir.Path)
}

// logEnd logs how the queue manager ended, and returns failure.
func (s *Server) logEnd(failure error) error {
	if failure != nil {
		s.log.Error(fmt.Sprintf("Queue manager '%s' ended after a failure.", s.dir.Name), "id", "AMQ6119S", "error", failure,
			"action", "Mend the cause and start it again. It keeps all that it confirmed.")
	} else {
		s.log.Info(fmt.Sprintf("Queue manager '%s' ended.", s.dir.Name), "id", "AMQ8004I")
	}
	return failure
}

// serveTools opens the local socket. It has its own connection limit, so that
// a flood of clients cannot lock the operator out.
func (s *Server) serveTools() error {
	socket, err := local.Listen(s.dir.Socket())
	if err != nil {
		return err
	}
	tools := listener.NewGroup(listener.Config{Log: s.log, Privileged: true})
	server := &local.Server{Visit: s.lendToTool, Node: s.node, Stop: s.stop, ConsoleLink: s.ConsoleLink}
	tools.Serve(socket, listener.Endpoint{Protocol: "local", Handler: server.Serve})
	s.onClose(func() error {
		tools.Close()
		return os.RemoveAll(s.dir.Socket())
	})
	return nil
}

func (s *Server) lendToTool(cut func()) (local.Service, error) {
	svc, leave, err := s.visit(cut)
	if err != nil {
		return local.Service{}, err
	}
	return local.Service{Core: svc.core, Admin: svc.admin, Leave: leave}, nil
}

// closers undo the steps of a start, in reverse.
type closers []func() error

func (c *closers) onClose(closer func() error) { *c = append(*c, closer) }

func infallible(do func()) func() error {
	return func() error {
		do()
		return nil
	}
}

func (c *closers) release() (err error) {
	for _, closer := range slices.Backward(*c) {
		err = errors.Join(err, closer())
	}
	return err
}

// Name returns the queue manager's name.
func (s *Server) Name() string { return s.dir.Name }

// MQAddr returns the host:port for IBM MQ clients, or "" if MQPort is Off.
func (s *Server) MQAddr() string { return s.mqAddr }

// OpenWireAddr returns the host:port for ActiveMQ clients, or "" if OpenWirePort is Off.
func (s *Server) OpenWireAddr() string { return s.openWireAddr }

// Done is closed once the queue manager has ended: through Close or endmqm, or
// because its disk failed.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close disconnects all clients, backs out their uncommitted work and closes
// the store. It returns the failure that ended the queue manager, if one did.
// It may be called more than once.
func (s *Server) Close() error {
	s.stop()
	<-s.done
	return s.err
}

// Version returns Waybill's version, as the Go toolchain recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/waybillmq/waybill" && strings.HasPrefix(module.Version, "v") {
				return module.Version[1:]
			}
		}
	}
	return "devel"
}
