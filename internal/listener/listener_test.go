package listener_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/waybillmq/waybill/internal/listener"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// echo repeats bytes, takes the first as the handshake and panics on '!'.
func echo(_ context.Context, conn net.Conn) {
	b := make([]byte, 1)
	for {
		if _, err := conn.Read(b); err != nil {
			return
		}
		if b[0] == '!' {
			panic("boom")
		}
		if _, err := conn.Write(b); err != nil || conn.SetDeadline(time.Time{}) != nil {
			return
		}
	}
}

type fixture struct {
	*testing.T
	group  *listener.Group
	socket *net.TCPListener
	log    bytes.Buffer // read only once the group is closed
}

func start(t *testing.T, cfg listener.Config) *fixture {
	f := &fixture{T: t}
	cfg.Log = slog.New(slog.NewTextHandler(&f.log, nil))
	f.group = listener.NewGroup(cfg)
	t.Cleanup(f.group.Close)
	var err error
	if f.socket, err = listener.Bind("127.0.0.1", 0, "--port"); err != nil {
		t.Fatal(err)
	}
	f.group.Serve(f.socket, listener.Endpoint{Protocol: "echo", Handler: echo})
	return f
}

func (f *fixture) dial() net.Conn {
	conn, err := net.Dial("tcp", f.socket.Addr().String())
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { conn.Close() })
	return conn
}

func echoes(conn net.Conn, text string) bool {
	if _, err := io.WriteString(conn, text); err != nil {
		return false
	}
	_, err := conn.Read(make([]byte, 1))
	return err == nil
}

func (f *fixture) wantLogged(text string) {
	f.group.Close()
	if n := strings.Count(f.log.String(), text); n != 1 {
		f.Errorf("%q logged %d times:\n%s", text, n, &f.log)
	}
}

func TestPanicEndsOnlyItsConnection(t *testing.T) {
	f := start(t, listener.Config{})
	other := f.dial()
	if echoes(f.dial(), "!") || !echoes(other, "a") {
		t.Error("the wrong connection ended")
	}
	f.wantLogged("fault=boom")
}

func TestConnectionLimit(t *testing.T) {
	f := start(t, listener.Config{MaxConnections: 1})
	first := f.dial()
	if !echoes(first, "a") || echoes(f.dial(), "a") || echoes(f.dial(), "a") {
		t.Fatal("only the first connection should be served")
	}
	first.Close()
	for deadline := time.Now().Add(time.Minute); !echoes(f.dial(), "a"); {
		if time.Now().After(deadline) {
			t.Fatal("the closed connection's place was not freed")
		}
	}
	f.wantLogged("AMQ9513E")
}

func TestSilentClientIsDropped(t *testing.T) {
	f := start(t, listener.Config{HandshakeTime: time.Millisecond})
	if _, err := f.dial().Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("read: %v, want EOF", err)
	}
}

func TestConnectionsOutliveTheirSocketButNotTheGroup(t *testing.T) {
	f := start(t, listener.Config{})
	conn := f.dial()
	echoes(conn, "a")
	f.socket.Close()
	if !echoes(conn, "b") {
		t.Error("closing the socket ended a connection")
	}
	f.group.Close()
	if echoes(conn, "c") {
		t.Error("closing the group left a connection")
	}
}

func TestPortInUseSaysWhatToDo(t *testing.T) {
	f := start(t, listener.Config{})
	_, err := listener.Bind("127.0.0.1", f.socket.Addr().(*net.TCPAddr).Port, "--port")
	if err == nil || !strings.Contains(err.Error(), "choose another port with --port") {
		t.Errorf("error: %v", err)
	}
}

func TestHostsResolve(t *testing.T) {
	for host, want := range map[string]string{"127.0.0.1": "127.0.0.1:1", "::1": "[::1]:1", "[::1]": "[::1]:1", "0.0.0.0": "0.0.0.0:1"} {
		if addr, err := listener.Resolve(host, 1); err != nil || addr.String() != want {
			t.Errorf("%q resolves to %v, %v; want %s", host, addr, err, want)
		}
	}
}
