package local

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
)

// applTypeUnix is the PutApplType of messages from local tools.
const applTypeUnix = 6

// Server answers local tools.
type Server struct {
	// Visit lends the queue manager until Leave is called, or says why this node does
	// not serve it. It calls cut if the visitor must go and be told nothing more.
	Visit func(cut func()) (Service, error)
	// Node is nil unless the queue manager is replicated.
	Node *replica.Node
	// ConsoleLink returns a new link that logs in to the console.
	ConsoleLink func() (string, error)
	// Stop begins the queue manager's shutdown. It must not wait for the end.
	Stop func()
}

// Service is a queue manager, on loan.
type Service struct {
	Core  *qmgr.Manager
	Admin *admin.Admin
	Leave func()
}

// session is one tool's connection.
type session struct {
	*Server
	Service                 // zero until the first visit
	ctx     context.Context // ends when the tool goes away
	socket  net.Conn
	stream  *stream

	conn *qmgr.Conn // nil until the tool has said who it is
	unit *qmgr.Unit
	messaging
}

// Serve answers one tool until it disconnects. It is a listener.Handler.
func (srv *Server) Serve(ctx context.Context, socket net.Conn) {
	_ = socket.SetDeadline(time.Time{}) // it fails only if the tool is gone, which the first read finds
	ctx, cancel := context.WithCancel(ctx)
	s := &session{Server: srv, ctx: ctx, socket: socket, stream: newStream(socket)}

	// Reading goes on during a call, so that one that waits or works for long
	// notices that nobody wants its result.
	jobs := make(chan job)
	go func() {
		defer close(jobs)
		defer cancel()
		for {
			next, err := readJob(s.stream)
			if err != nil {
				return
			}
			jobs <- next
		}
	}()
	defer func() {
		socket.Close()
		for range jobs { // until the reader has ended
		}
		if s.conn != nil {
			s.conn.Close()
		}
		if s.Leave != nil {
			s.Leave()
		}
	}()

	for next := range jobs {
		result, err := next(s)
		if s.stream.send(statusOf(err), result) != nil {
			return
		}
	}
}

func readJob(in *stream) (job, error) {
	var name string
	if err := in.receive(&name); err != nil {
		return nil, err
	}
	if read, known := jobReaders[name]; known {
		return read(in)
	}
	return func(*session) (any, error) {
		return nothing{}, fmt.Errorf("the running queue manager is an older Waybill that has no %q: restart it with this one", name)
	}, in.receive(nil) // drops the argument
}

// progress tells the tool how far the current call has got.
func (s *session) progress(done int) {
	_ = s.stream.send(status{InProgress: true, Done: done}) // if the tool is gone, ctx says so
}

func (s *session) visit() (err error) {
	if s.Core == nil {
		s.Service, err = s.Visit(func() { s.socket.Close() })
	}
	return err
}

var connectCall = defineForNode("connect", func(s *session, program string) (_ nothing, err error) {
	if s.conn != nil {
		return nothing{}, object.ConnectionHandleError
	}
	if err := s.visit(); err != nil {
		return nothing{}, err
	}
	s.conn, err = s.Core.Connect(qmgr.Client{
		Protocol: qmgr.Local, Application: program, ApplicationType: applTypeUnix,
		Stop: func() { s.socket.Close() },
	})
	if err != nil {
		return nothing{}, err
	}
	s.unit = s.conn.Begin()
	return nothing{}, nil
})

var stopCall = defineForNode("stop", func(s *session, _ nothing) (nothing, error) {
	s.Stop()
	return nothing{}, nil
})

// Stop asks the queue manager to end, and does not wait for that.
func (c *Client) Stop() error {
	_, err := stopCall.do(c, nothing{})
	return err
}
