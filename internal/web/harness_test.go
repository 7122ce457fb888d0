package web_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/message"
)

const (
	password = "open sesame"
	v2, v3   = "/ibmmq/rest/v2", "/ibmmq/rest/v3"
	queueURL = "/messaging/qmgr/QM1/queue/DEV.QUEUE.1/message"
	mqscURL  = v3 + "/admin/action/qmgr/QM1/mqsc"
)

// site is a running queue manager.
type site struct {
	*waybill.Server
	t      testing.TB
	dir    home.Dir
	tool   *local.Client
	client *http.Client
	root   string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start runs a queue manager, and reaches it by HTTPS, trusting only the certificate in its directory.
func start(t testing.TB, cfg waybill.Config) *site {
	t.Helper()
	cfg.Home = t.TempDir()
	s := &site{Server: must(waybill.Start(cfg)), t: t}
	s.dir = must(must(home.At(cfg.Home)).Dir(s.Name()))
	s.tool, s.root = must(local.Dial(s.dir, "test")), "https://"+s.HTTPAddr()
	s.trust(filepath.Join(s.dir.Path, "web.crt"))
	t.Cleanup(func() {
		s.tool.Close()
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	s.mqsc("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)", "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)")
	return s
}

func (s *site) trust(certFile string) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(certFile)))
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}, Timeout: time.Minute}
}

func (s *site) mqsc(commands ...string) {
	s.t.Helper()
	for i, response := range must(s.tool.MQSC(commands)) {
		if response.Outcome != mqsc.Succeeded {
			s.t.Fatalf("%s: %s", commands[i], response.Text)
		}
	}
}

// addUser returns the header with which the user logs in.
func (s *site) addUser(name string, groups ...string) string {
	user := auth.User{Name: name, Groups: groups, Password: must(auth.NewHash(password))}
	must(s.tool.Account(local.AccountRequest{Action: local.AddUser, User: user}))
	return basic(name, password)
}

func basic(user, password string) string {
	r := &http.Request{Header: http.Header{}}
	r.SetBasicAuth(user, password)
	return "Authorization: " + r.Header.Get("Authorization")
}

func (s *site) put(queue string, messages ...*message.Message) {
	s.t.Helper()
	if err := s.tool.OpenOutput(local.Output{Name: queue}); err != nil {
		s.t.Fatal(err)
	}
	must(s.tool.Put(messages))
	if err := s.tool.Commit(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) browse(queue string) []local.Item {
	must(s.tool.OpenInput(local.Input{Queue: queue, Browse: true}))
	return must(s.tool.Fetch(100, 0))
}

// shows reports whether a command's output holds some text.
func (s *site) shows(command, text string) bool {
	return strings.Contains(must(s.tool.MQSC([]string{command}))[0].Text, text)
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// request has the CSRF header and a text body, unless headers say otherwise. One without a value is left out.
func (s *site) request(method, path, body string, headers ...string) *http.Request {
	r := must(http.NewRequestWithContext(s.t.Context(), method, s.root+path, strings.NewReader(body)))
	for _, header := range append([]string{"ibm-mq-rest-csrf-token: x", "Content-Type: text/plain"}, headers...) {
		if name, value, found := strings.Cut(header, ": "); !found {
			r.Header.Del(name)
		} else if name == "Host" {
			r.Host = value
		} else {
			r.Header.Set(name, value)
		}
	}
	return r
}

type answer struct {
	*http.Response
	t    testing.TB
	body string
}

func (s *site) do(method, path, body string, headers ...string) answer {
	response := must(s.client.Do(s.request(method, path, body, headers...)))
	defer response.Body.Close()
	return answer{response, s.t, string(must(io.ReadAll(response.Body)))}
}

// is checks the status, and that the body matches each pattern.
func (a answer) is(status int, patterns ...string) answer {
	a.t.Helper()
	if a.StatusCode != status {
		a.t.Fatalf("%s %s: status %d, want %d: %.500s", a.Request.Method, a.Request.URL.Path, a.StatusCode, status, a.body)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(a.body) {
			a.t.Errorf("%s %s: no %s in %.2000s", a.Request.Method, a.Request.URL.Path, pattern, a.body)
		}
	}
	return a
}

func (a answer) has(header, want string) answer {
	a.t.Helper()
	if got := a.Header.Get(header); got != want {
		a.t.Errorf("header %s is %q, want %q", header, got, want)
	}
	return a
}
