package admin_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/admintest"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

const password = "a password"

var passwordHash = sync.OnceValues(func() (auth.Hash, error) { return auth.NewHash(password) })

// site is a queue manager with the client channel APP.
type site struct {
	t     *testing.T
	dir   string
	core  *qmgr.Manager
	admin *admin.Admin
}

func newSite(t *testing.T, script ...string) *site {
	s := &site{t: t, dir: t.TempDir()}
	s.core, s.admin = admintest.Open(t, s.dir)
	s.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)", "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)")
	s.mqsc(script...)
	return s
}

func (s *site) restart() {
	s.must(s.core.Close())
	s.core, s.admin = admintest.Open(s.t, s.dir)
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) mqsc(commands ...string) (report string) {
	s.t.Helper()
	for i, response := range mqsc.Execute(s.admin, commands) {
		if report += response.Text; response.Outcome != mqsc.Succeeded {
			s.t.Fatalf("%s: %s", commands[i], response.Text)
		}
	}
	return report
}

func (s *site) addUser(name string, groups ...string) {
	s.t.Helper()
	hash, err := passwordHash()
	s.must(err)
	_, err = s.core.AddUser(auth.User{Name: name, Groups: groups, Password: hash})
	s.must(err)
}

// caller returns an MQ client on a loopback listener, with the password if it has a user.
func caller(user string) qmgr.Client {
	client := qmgr.Client{Protocol: qmgr.MQ, Channel: "APP", User: user, Link: qmgr.Link{Address: "192.0.2.7:5000", Loopback: true}}
	if user != "" {
		client.Password = password
	}
	return client
}

func (s *site) connect(user string) *qmgr.Conn {
	s.t.Helper()
	conn, err := s.core.Connect(caller(user))
	s.must(err)
	return conn
}

// wantRefusal checks that err is a refusal that was logged with the problem, and returns the remedy's MQSC.
func (s *site) wantRefusal(err error, problem string) (remedy string) {
	s.t.Helper()
	refusals := s.core.Refusals()
	if !errors.Is(err, object.NotAuthorized) || len(refusals) == 0 {
		s.t.Fatalf("got %v and %d logged refusals, want one about %q", err, len(refusals), problem)
	}
	last := refusals[len(refusals)-1]
	if !strings.Contains(last.Problem, problem) || last.Address != "192.0.2.7" || last.Channel == "" {
		s.t.Fatalf("logged %+v, want the client's address and channel and %q", last, problem)
	}
	for _, verb := range []string{"SET ", "ALTER ", "DEFINE "} {
		if i := strings.Index(last.Remedy, verb); i >= 0 {
			return last.Remedy[i:]
		}
	}
	return ""
}

func newMessage(body string) *message.Message {
	return &message.Message{Descriptor: message.NewDescriptor(), Body: []byte(body)}
}

func put(conn *qmgr.Conn, h *qmgr.Handle, m *message.Message, options qmgr.PutOptions) error {
	u := conn.Begin()
	if err := u.Put(h, m, options); err != nil {
		return err
	}
	return u.Commit()
}

// drain returns the deliveries that are waiting, and their bodies joined by blanks.
func (s *site) drain(h *qmgr.Handle) (deliveries []*qmgr.Delivery, bodies string) {
	s.t.Helper()
	consumer, err := h.Consume(qmgr.ConsumeOptions{})
	s.must(err)
	defer consumer.Close()
	for {
		d, err := consumer.Get(s.t.Context(), qmgr.Match{}, 0)
		if errors.Is(err, object.NoMessageAvailable) {
			return deliveries, strings.TrimSpace(bodies)
		}
		s.must(err)
		deliveries, bodies = append(deliveries, d), bodies+" "+string(d.Message.Body)
	}
}
