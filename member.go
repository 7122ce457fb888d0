package waybill

import (
	"errors"
	"fmt"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
	"github.com/waybillmq/waybill/internal/store"
)

func (cfg Config) network() replica.Network {
	return replica.Network{CertFile: cfg.PeerCert, KeyFile: cfg.PeerKey, CAFile: cfg.PeerCA}
}

func (cfg Config) isReplicated() bool {
	return cfg.Node != "" || len(cfg.Peers) > 0 || cfg.network() != replica.Network{}
}

// runAsMember starts a node of a group. It serves its client ports only while it leads:
// every client takes a refused or closed connection as the sign to try the next address.
func (s *Server) runAsMember(cfg Config, scripts []script, tried *ports) error {
	cfg.MQPort, cfg.OpenWirePort = tried.mq.port(), tried.openWire.port()
	tried.close()
	if cfg.Node == "" || len(cfg.Peers) == 0 {
		return errors.New("a member of a group needs both --node and --peers")
	}
	socket, err := cfg.network().Listen(cfg.Node, cfg.Peers)
	if err != nil {
		return err
	}
	started := make(chan struct{}) // the service reads s.node
	defer close(started)
	s.node, err = replica.Start(replica.Config{
		QMgr: s.dir.Name, Name: cfg.Node, Peers: cfg.Peers, Volumes: replica.Dir(s.dir.Path),
		Listener: socket, Dial: cfg.network().Dial, Store: store.Options{Journal: journal.Options{Logger: s.log, Quota: cfg.Quota}},
		Lead: func(st *store.Store) (func(), error) {
			<-started
			return s.lead(cfg, scripts, st)
		},
		Sever: func() {
			if svc := s.active.Load(); svc != nil {
				svc.visitors.cutOff()
			}
		},
	})
	if err != nil {
		return err
	}
	s.failed = s.node.Done()
	s.openLobby(cfg)
	s.onClose(func() error {
		if s.lobby == nil {
			return nil
		}
		return s.lobby.end().Close()
	})
	s.onClose(func() error { return s.logEnd(s.node.Close()) })
	if err := s.serveWeb(cfg); err != nil {
		return err
	}
	if err := s.serveTools(); err != nil {
		return err
	}
	s.log.Info(fmt.Sprintf("Started node '%s' of queue manager '%s'.", cfg.Node, s.dir.Name), "id", "AMQ3203I", "address", socket.Addr().String(), "dir", s.dir.Path)
	return nil
}

func (s *Server) lead(cfg Config, scripts []script, st *store.Store) (stop func(), err error) {
	core, err := qmgr.Run(st, s.coreConfig(cfg))
	if err != nil {
		return nil, err
	}
	closeCore := func() { _ = core.Close() } // it fails once the lead is lost, and the node reports a disk that fails
	ports, err := s.takePorts(cfg)
	if err != nil {
		closeCore()
		return nil, err
	}
	svc, err := s.startService(cfg, core, scripts, ports)
	if err != nil {
		ports.close()
		s.openLobby(cfg)
		closeCore()
		return nil, err
	}
	s.logReady()
	return func() {
		_ = svc.release() // none of its steps can fail
		s.openLobby(cfg)
		closeCore()
		s.log.Info(fmt.Sprintf("Node '%s' no longer leads queue manager '%s'.", cfg.Node, s.dir.Name), "id", "AMQ3204I")
	}, nil
}

func (s *Server) openLobby(cfg Config) {
	socket, err := bind(cfg.Bind, cfg.MQPort, "--mq-port")
	if err != nil {
		s.log.Warn("this node cannot lead while its MQ port is taken", "error", err)
	} else if socket != nil {
		s.lobby = newLobby(socket, s.node.AwaitElection)
	}
}

// takePorts opens the client ports. The MQ port comes from the lobby, with those who wait there.
func (s *Server) takePorts(cfg Config) (*ports, error) {
	if s.lobby == nil {
		return bindPorts(cfg, s.log)
	}
	cfg.MQPort = Off
	p, err := bindPorts(cfg, s.log)
	if err != nil {
		return nil, err
	}
	p.mq, p.mqOpen, s.lobby = s.lobby.end(), true, nil
	return p, nil
}
