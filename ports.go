package waybill

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/listener"
	"github.com/waybillmq/waybill/internal/object"
)

// ports holds the network sockets: those of the Config, and those of running
// LISTENER objects. It implements admin.Listeners.
//
// A socket is bound early, so that a port in use is found at once, but is not
// served before serve is called. Until then its clients wait in the backlog.
type ports struct {
	bind         string
	log          *slog.Logger
	group        *listener.Group
	mq, openWire *socket // nil if Off

	mu        sync.Mutex
	listeners map[string]*socket // by LISTENER name; one may be mq itself
	mqOpen    bool               // false once a LISTENER has adopted and closed mq
	mqHandler handlerFor         // nil before serve
	closed    bool
}

type socket struct {
	*net.TCPListener
	started time.Time
	early   chan net.Conn // clients that a lobby has accepted; nil without one
}

// Accept yields first the clients that came early.
func (s *socket) Accept() (net.Conn, error) {
	select {
	case conn := <-s.early:
		return conn, nil
	default:
		return s.TCPListener.Accept()
	}
}

// Close also closes the connections that Accept has not yielded.
func (s *socket) Close() error {
	for {
		select {
		case conn := <-s.early:
			conn.Close()
		default:
			return s.TCPListener.Close()
		}
	}
}

func (s *socket) address() string {
	if s == nil {
		return ""
	}
	return s.Addr().String()
}

func (s *socket) port() Port {
	if s == nil {
		return Off
	}
	return Port(s.Addr().(*net.TCPAddr).Port)
}

func (s *socket) isLoopback() bool { return s.Addr().(*net.TCPAddr).IP.IsLoopback() }

func bindPorts(cfg Config, log *slog.Logger) (p *ports, err error) {
	p = &ports{
		bind: cfg.Bind, log: log, listeners: map[string]*socket{},
		group: listener.NewGroup(listener.Config{MaxConnections: cfg.MaxConnections, Log: log}),
	}
	if _, err := listener.Resolve(p.bind, 0); err != nil {
		return nil, err
	}
	if p.mq, err = bind(p.bind, cfg.MQPort, "--mq-port"); err != nil {
		return nil, err
	}
	p.mqOpen = p.mq != nil
	if p.openWire, err = bind(p.bind, cfg.OpenWirePort, "--openwire-port"); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func bind(host string, port Port, setting string) (*socket, error) {
	if port == Off {
		return nil, nil
	}
	bound, err := listener.Bind(host, int(port), setting)
	if err != nil {
		return nil, err
	}
	return &socket{TCPListener: bound, started: time.Now()}, nil
}

// serve lets clients in.
func (p *ports) serve(mq, openWire handlerFor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mqHandler = mq
	for _, s := range p.listeners {
		if s != p.mq {
			p.serveMQ(s)
		}
	}
	if p.mqOpen {
		p.serveMQ(p.mq)
	}
	if p.openWire != nil {
		p.group.Serve(p.openWire, listener.Endpoint{Protocol: "openwire", Handler: openWire(p.openWire.isLoopback())})
	}
}

func (p *ports) serveMQ(s *socket) {
	if p.mqHandler != nil {
		p.group.Serve(s, listener.Endpoint{Protocol: "mq", Handler: p.mqHandler(s.isLoopback())})
	}
}

// close closes every socket and connection. It may be called again.
func (p *ports) close() {
	p.mu.Lock()
	p.closed = true
	for _, s := range p.listeners {
		s.Close()
	}
	p.mu.Unlock()
	for _, s := range []*socket{p.mq, p.openWire} {
		if s != nil {
			s.Close()
		}
	}
	p.group.Close()
}

// Start starts a LISTENER. One on the Config's MQ port adopts that socket.
func (p *ports) Start(def object.Definition) error {
	addr, err := listener.Resolve(cmp.Or(def.Text(object.IPAddress), p.bind), cmp.Or(def.Int(object.Port), object.DefaultPort))
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return object.QMgrStopping
	}
	for name, s := range p.listeners {
		if name == def.Name || s.address() == addr.String() {
			return fmt.Errorf("listener %s is running on %s", name, s.address())
		}
	}
	s := p.mq
	if !p.mqOpen || p.mq.address() != addr.String() {
		if s, err = bind(addr.IP.String(), Port(addr.Port), "the listener's PORT"); err != nil {
			return err
		}
		p.serveMQ(s)
	}
	p.listeners[def.Name] = s
	p.log.Info(fmt.Sprintf("Listener '%s' started.", def.Name), "id", "AMQ8021I", "address", s.address())
	return nil
}

// Stop closes a LISTENER's socket. Its clients stay connected.
func (p *ports) Stop(name string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.listeners[name]
	if s == nil {
		return object.ListenerStopped
	}
	delete(p.listeners, name)
	p.mqOpen = p.mqOpen && s != p.mq
	p.log.Info(fmt.Sprintf("Listener '%s' ended.", name), "id", "AMQ5027I", "address", s.address())
	return s.Close()
}

// Status reports whether a LISTENER is running, and where.
func (p *ports) Status(name string) (admin.ListenerStatus, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.listeners[name]
	if s == nil {
		return admin.ListenerStatus{}, false
	}
	return admin.ListenerStatus{Address: s.Addr().(*net.TCPAddr).AddrPort(), Started: s.started}, true
}
