package svrconn

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// socket is one network connection.
type socket struct {
	server  *Server
	conn    *watchedConn
	link    qmgr.Link
	manager *qmgr.Manager
	logger  *slog.Logger
	partner func(mqwire.InitialData)
	in      *mqwire.Reader
	commits qmgr.PendingCommits // the reader's
	mailbox mailbox
	done    chan struct{} // closed when reading has ended
	workers sync.WaitGroup

	// mu is taken by enter, and guards the rest.
	mu  sync.Mutex
	out *mqwire.Writer
	// release, if set, takes the socket off its channel's count.
	release func()
	// terms is nil until the ends have agreed.
	terms *mqwire.InitialData
	// isJMS tells the JMS client from those that give the application the MQI.
	isJMS bool
	// roundTrip is the shortest that has been seen, or 0.
	roundTrip time.Duration
	// streams says that the client is Waybill's own.
	streams bool
	// bursting has puts that wait in its single unit for those that came with them.
	bursting *conversation
	// postponed is work that an errand has left, as it could take long.
	postponed []func()
	// admitted says that a client has connected, and connecting is one being checked.
	admitted   bool
	connecting *conversation
	// compatible holds the credentials of a client in compatibility mode.
	compatible    mqwire.Credentials
	conversations map[uint32]*conversation
}

// errRefused ends a connection whose refusal has been logged.
var errRefused = errors.New("the channel was refused")

func (s *socket) read() error {
	for {
		segment, err := s.in.Read()
		if err == nil {
			err = s.process(segment)
		}
		if err != nil || !s.in.Ready() {
			s.commits.Hasten(s.manager)
		}
		if err != nil {
			return err
		}
	}
}

func (s *socket) process(segment *mqwire.Segment) (err error) {
	s.enter()
	// Answers to segments that came together leave together.
	last := true
	defer func() { s.leave(last) }()
	defer func() {
		if last = err != nil || !s.in.Ready(); last {
			s.endBurst()
		}
	}()
	if segment.Type != mqwire.TypeCompactPut {
		s.endBurst()
	}

	switch {
	case s.terms == nil && segment.Type == mqwire.TypeInitialData:
		return s.negotiate(segment)
	case s.terms == nil:
		return violation("a segment of type 0x%02X came before the channel was agreed", segment.Type)
	case segment.Type == mqwire.TypeUserID:
		return s.noteUserID(segment)
	case segment.Type == mqwire.TypeSocketAction:
		return s.act(segment)
	case segment.Type == mqwire.TypeHeartbeat:
		if segment.Flags&mqwire.FlagConfirm != 0 {
			s.out.Send(answer(segment.Header, mqwire.TypeHeartbeat, 0))
		}
		return nil
	case segment.Type == mqwire.TypeStatus && segment.Flags&mqwire.FlagClosing != 0:
		return io.EOF
	}
	v := s.conversations[segment.Conversation]
	if v == nil {
		return violation("conversation %d has not been started", segment.Conversation)
	}
	s.conn.countCall()
	return v.process(segment)
}

// answer returns the header of the answer to a segment.
func answer(question mqwire.Header, t mqwire.Type, flags mqwire.Flags) mqwire.Header {
	return mqwire.Header{Scope: question.Scope, Conversation: question.Conversation, Request: question.Request, Type: t, Flags: flags}
}

// violation describes well-formed data that has no place in the dialogue.
func violation(format string, args ...any) error {
	return fmt.Errorf("%w: %s", mqwire.ErrMalformed, fmt.Sprintf(format, args...))
}

func (s *socket) act(segment *mqwire.Segment) error {
	var action mqwire.SocketAction
	if err := segment.Decode(&action); err != nil {
		return err
	}
	v := s.conversations[action.Conversation]
	switch {
	case action.Action == mqwire.EndConversation:
		if v != nil {
			v.end()
		}
	case action.Action != mqwire.StartConversation:
		return violation("socket action %d is unknown", action.Action)
	case v != nil:
		return violation("conversation %d was started twice", action.Conversation)
	case len(s.conversations) >= int(s.terms.Conversations):
		return violation("more than the agreed %d conversations were started", s.terms.Conversations)
	default:
		v = s.start(mqwire.Conversation, action.Conversation)
		action.Action = mqwire.ConversationStarted
		s.out.Send(v.header(mqwire.TypeSocketAction, 0), &action)
	}
	return nil
}

// report logs why the connection ended, unless that was in good order.
func (s *socket) report(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	connected := false
	for _, v := range s.conversations {
		connected = connected || v.core != nil
	}
	switch {
	case errors.Is(err, mqwire.ErrMalformed):
		s.logger.Warn("Ended an MQ connection that sent invalid data", "id", "AMQ9207E", "cause", err)
	case s.conn.timedOut.Load():
		s.logger.Warn("Ended an MQ connection that answered no heartbeat", "id", "AMQ9259E")
	case s.conn.idled.Load():
		s.logger.Info("Ended an MQ connection that made no call for the channel's DISCINT", "id", "AMQ9545I")
	case errors.Is(err, errRefused), errors.Is(err, net.ErrClosed), s.conn.stopped.Load():
	case connected:
		s.logger.Warn("An MQ client went away without disconnecting; its uncommitted work is backed out", "id", "AMQ9209E", "cause", err)
	case !errors.Is(err, io.EOF):
		s.logger.Info("An MQ connection ended with no client connected", "cause", err)
	}
}

func (s *socket) close() {
	s.conn.Close()
	close(s.done)
	s.mu.Lock()
	for _, v := range s.conversations {
		v.end()
	}
	s.mu.Unlock()
	s.workers.Wait()
	s.mu.Lock()
	s.mailbox.drain() // a connect may have ended meanwhile
	s.mu.Unlock()
	if s.release != nil {
		s.release()
	}
}
