package pcf

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

const (
	maxRequestBytes = 256 << 10
	maxWaiting      = 256 // requests, and as many replies
)

type server struct {
	core     *qmgr.Manager
	admin    *admin.Admin
	log      *slog.Logger
	requests chan request
	unsent   []*reply // oldest first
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
		var again <-chan time.Time
		if len(s.unsent) > 0 {
			again = time.After(fullPause)
		}
		select {
		case <-ctx.Done():
			return
		case r := <-s.requests:
			s.handle(r)
		case <-again:
			s.sendWaiting()
		}
	}
}

func (s *server) handle(r request) {
	if bodies := s.answer(r); r.ReplyToQueue != "" {
		s.send(r, bodies)
	}
}

// answer runs a command and returns its responses. After a panic there are none.
func (s *server) answer(r request) [][]byte {
	defer func() {
		if fault := recover(); fault != nil {
			s.log.Error("A fault in Waybill ended one PCF command.", "id", "AMQ9999E",
				"user", r.sender.User, "fault", fault, "stack", string(debug.Stack()), "action", "Please report this entry as a bug.")
		}
	}()
	bodies, err := respond(r.body, message.Form{Encoding: r.Encoding, CCSID: r.CCSID}, func(c *admin.Command) admin.Result {
		return s.admin.DoAs(r.sender, c)
	})
	// A response carries only the reason's number, so the words go to the log.
	// Monitors ask all day for status that is not there, which is no fault.
	if err != nil && !admin.IsNotFound(err) {
		s.log.Warn("a PCF command failed", "user", r.sender.User, "error", err)
	}
	return bodies
}
