package waybill

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/pcf"
	"github.com/waybillmq/waybill/internal/channel"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// service is all that works on an open core. A single queue manager has one for
// its whole life, and a member of a group a new one each time it takes the lead.
type service struct {
	log      *slog.Logger
	core     *qmgr.Manager
	admin    *admin.Admin
	ports    *ports
	channels *channel.Service
	visitors visitors
	closers
}

// startService lets clients in. The caller releases the service, and then closes the core.
func (s *Server) startService(cfg Config, core *qmgr.Manager, scripts []script, ports *ports) (*service, error) {
	svc := &service{log: s.log, core: core, ports: ports}
	if err := svc.prepare(cfg, scripts); err != nil {
		return nil, errors.Join(err, svc.release())
	}
	s.active.Store(svc)
	svc.onClose(infallible(func() {
		s.active.Store(nil)
		svc.visitors.cutOff()
		svc.visitors.inside.Wait()
	}))
	svc.serveClients()
	return svc, nil
}

func (s *service) prepare(cfg Config, scripts []script) (err error) {
	if s.channels, err = channel.Open(s.core, s.log); err != nil {
		return err
	}
	s.onClose(infallible(s.channels.Close)) // for a start that fails before serveClients
	s.admin = admin.New(s.core, admin.Config{Listeners: s.ports, MessageChannels: s.channels})
	stopCommands, err := pcf.Serve(s.core, s.admin, s.log)
	if err != nil {
		return err
	}
	s.onClose(infallible(stopCommands))
	if err := s.provision(cfg); err != nil {
		return err
	}
	if err := s.applyScripts(scripts); err != nil {
		return err
	}
	if err := s.admin.StartListeners(); err != nil {
		s.log.Error("A listener did not start.", "id", "AMQ9218E", "error", err, "action", "Mend the cause, then run START LISTENER.")
	}
	return nil
}

// visit lends the service until leave is called. cut must close the visitor's
// connection, without waiting: it is to be told nothing more.
func (s *Server) visit(cut func()) (_ *service, leave func(), err error) {
	if svc := s.active.Load(); svc != nil {
		if leave, ok := svc.visitors.enter(cut); ok {
			return svc, leave, nil
		}
	}
	if s.node == nil {
		return nil, nil, object.QMgrStopping
	}
	status := s.node.Status(context.Background())
	return nil, nil, object.Errorf(object.QMgrNotAvailable, "node %s does not serve queue manager %s now. %s", status.Node, status.QMgr, status.Verdict())
}

// visitors are the connections that use a service.
type visitors struct {
	mu     sync.Mutex
	cuts   map[*func()]struct{}
	closed bool
	inside sync.WaitGroup
}

func (v *visitors) enter(cut func()) (leave func(), ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return nil, false
	}
	if v.cuts == nil {
		v.cuts = map[*func()]struct{}{}
	}
	v.cuts[&cut] = struct{}{}
	v.inside.Add(1)
	return func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		delete(v.cuts, &cut)
		v.inside.Done()
	}, true
}

// cutOff returns when every connection is closed, and lets no more in.
func (v *visitors) cutOff() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.closed = true
	for cut := range v.cuts {
		(*cut)()
	}
}
