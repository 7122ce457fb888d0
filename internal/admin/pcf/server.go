package pcf

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

const (
	maxRequestBytes = 256 << 10
	maxWaiting      = 256 // requests

	// A reply queue that fills up is given fullPatience to drain.
	fullPatience = 5 * time.Second
	fullPause    = 10 * time.Millisecond
)

type server struct {
	core     *qmgr.Manager
	admin    *admin.Admin
	log      *slog.Logger
	requests chan request
}

type request struct {
	sender qmgr.Identity
	message.Descriptor
	body []byte
}

// Serve answers the commands put on SYSTEM.ADMIN.COMMAND.QUEUE, one at a time,
// until stop is called. Each runs with its sender's rights.
func Serve(core *qmgr.Manager, a *admin.Admin, log *slog.Logger) (stop func(), err error) {
	// This connection is how DISPLAY CONN and QMSTATUS know that the server runs.
	conn, err := core.Connect(qmgr.Client{Protocol: qmgr.Internal, Application: admin.CommandServer})
	if err != nil {
		return nil, fmt.Errorf("start the command server: %w", err)
	}
	s := &server{core: core, admin: a, log: log, requests: make(chan request, maxWaiting)}
	stopWatching := core.Watch(func(event qmgr.Event) {
		if event.Action == qmgr.Defined && event.Definition.Name == object.CommandQueue {
			s.attach()
		}
	})
	s.attach()

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.run(ctx) })
	return func() {
		stopWatching()
		cancel()
		running.Wait()
		conn.Close()
	}, nil
}

func (s *server) attach() {
	if err := s.core.Intercept(object.CommandQueue, s.accept); err != nil {
		s.log.Warn("PCF commands are not answered until the command queue is defined again", "error", err)
	}
}

// accept must not block.
func (s *server) accept(sender qmgr.Identity, m *message.Message) {
	r := request{sender: sender, Descriptor: m.Descriptor}
	if len(m.Body) <= maxRequestBytes { // a longer one is answered as having a bad length
		r.body = m.Body
	}
	select {
	case s.requests <- r:
	default:
		s.log.Warn("a PCF command was dropped because too many are waiting", "user", sender.User)
	}
}

func (s *server) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case r := <-s.requests:
			s.handle(ctx, r)
		}
	}
}

func (s *server) handle(ctx context.Context, r request) {
	bodies, err := respond(r.body, message.Form{Encoding: r.Encoding, CCSID: r.CCSID}, func(c *admin.Command) admin.Result {
		return s.admin.DoAs(r.sender, c)
	})
	// A response carries only the reason's number, so the words go to the log.
	// Monitors ask all day for status that is not there, which is no fault.
	if err != nil && !admin.IsNotFound(err) {
		s.log.Warn("a PCF command failed", "user", r.sender.User, "error", err)
	}
	if r.ReplyToQueue == "" {
		return
	}
	if err := s.reply(ctx, r, bodies); err != nil {
		s.log.Warn("the reply to a PCF command could not be put", "queue", r.ReplyToQueue, "user", r.sender.User, "error", err)
	}
}

// reply puts with the sender's rights, so that naming a reply queue gains it none.
func (s *server) reply(ctx context.Context, r request, bodies [][]byte) error {
	conn, err := s.core.ConnectAs(r.sender, admin.CommandServer)
	if err != nil {
		return err
	}
	defer conn.Close()
	h, err := conn.Open(qmgr.OpenRequest{Queue: r.ReplyToQueue, QMgr: r.ReplyToQMgr, Access: qmgr.Output})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, fullPatience)
	defer cancel()
	unit := conn.Begin()
	for len(bodies) > 0 {
		err := unit.Put(h, r.replyWith(bodies[0]), qmgr.PutOptions{})
		if err == nil {
			bodies = bodies[1:]
			continue
		}
		// Let the client see, and so take away, what has been put so far.
		if err := unit.Commit(); err != nil {
			return err
		}
		if !qmgr.IsFull(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(fullPause):
		}
	}
	return unit.Commit()
}

func (r request) replyWith(body []byte) *message.Message {
	m := &message.Message{Descriptor: message.NewDescriptor(), Body: body}
	m.Type, m.Format, m.Encoding, m.CCSID = message.Reply, message.FormatAdmin, r.Encoding, r.CCSID
	m.Priority, m.Persistence, m.Expires, m.CorrelID = r.Priority, r.Persistence, r.Expires, r.ID
	if r.Report&message.ReportPassID != 0 {
		m.ID = r.ID
	}
	if r.Report&message.ReportPassCorrelID != 0 {
		m.CorrelID = r.CorrelID
	}
	return m
}
