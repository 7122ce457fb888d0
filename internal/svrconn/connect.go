package svrconn

import (
	"cmp"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// noteUserID keeps a user id only if a password backs it.
func (s *socket) noteUserID(segment *mqwire.Segment) error {
	var id mqwire.UserID
	err := segment.Decode(&id)
	if id.Password != "" {
		s.compatible = mqwire.Credentials(id)
	}
	return err
}

func (v *conversation) noteCredentials(segment *mqwire.Segment) error {
	err := segment.Decode(&v.credentials)
	v.send(answer(segment.Header, mqwire.TypeStatus, mqwire.FlagAccepted))
	return err
}

func (v *conversation) connect(segment *mqwire.Segment) error {
	var connect mqwire.Connect
	if err := segment.Decode(&mqwire.Call{}, &connect); err != nil {
		return err
	}
	s, header := v.socket, segment.Header
	if v.core != nil || s.connecting == v {
		return violation("conversation %d connected twice", v.id)
	}
	credentials := cmp.Or(v.credentials, s.compatible)
	v.credentials = mqwire.Credentials{}

	if !s.admitted || s.connecting != nil {
		core, err := s.admit(&connect, credentials)
		if err == nil && !s.admitted {
			s.liftLimits()
		}
		v.finishConnect(header, &connect, core, err)
		return nil
	}
	// Checking a password takes a while, which the other conversations need not wait.
	s.connecting = v
	s.workers.Go(func() {
		defer s.contain()
		core, err := s.admit(&connect, credentials)
		s.mailbox.post(func() {
			s.connecting = nil
			v.finishConnect(header, &connect, core, err)
		})
	})
	return nil
}

// liftLimits lets a client take up time and memory, once it has been admitted.
func (s *socket) liftLimits() {
	s.admitted = true
	s.in.MaxMessage, s.in.MaxConversations = int(s.terms.MaxMessage), max(int(s.terms.Conversations), 1)
	_ = s.conn.SetDeadline(time.Time{}) // fails only on a closed connection, which the reader notices
}

// admit needs no lock.
func (s *socket) admit(connect *mqwire.Connect, credentials mqwire.Credentials) (*qmgr.Conn, error) {
	// A name that starts with an asterisk accepts any queue manager.
	if name := connect.QMgr; name != "" && name != s.manager.Name() && !strings.HasPrefix(name, "*") {
		return nil, object.Errorf(object.QMgrNameError, "the client asked for queue manager %s, and this is %s", name, s.manager.Name())
	}
	return s.manager.Connect(qmgr.Client{
		Protocol: qmgr.MQ, Link: s.link, Channel: s.terms.Channel,
		User: credentials.User, Password: credentials.Password,
		Application: connect.ApplName, ApplicationType: connect.ApplType,
		Stop: s.conn.stop, Traffic: s.traffic,
	})
}

func (v *conversation) finishConnect(call mqwire.Header, connect *mqwire.Connect, core *qmgr.Conn, err error) {
	if err != nil {
		v.socket.logRefusal("An MQ client could not connect", err, "application", connect.ApplName)
	} else {
		v.attach(core)
		connect.ID = core.ID()
		connect.Flags |= mqwire.ConnectHasID
	}
	if v.ended {
		v.detach()
	} else {
		v.reply(call, outcome(0, err), connect)
	}
}

// logRefusal gives the detail that a client, which gets only a reason code,
// cannot show. The core logs its own refusals of authority.
func (s *socket) logRefusal(what string, err error, attrs ...any) {
	if object.ReasonOf(err) != object.NotAuthorized {
		s.logger.Info(what, append(attrs, "cause", err)...)
	}
}
