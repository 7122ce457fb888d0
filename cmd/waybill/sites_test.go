//go:build unix

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
)

// sites is a home whose queue managers run as processes, each always on one port.
type sites struct {
	t       *testing.T
	home    string
	ports   map[string]string
	running map[string]*exec.Cmd
}

func newSites(t *testing.T, names ...string) *sites {
	s := &sites{t: t, home: t.TempDir(), ports: map[string]string{}, running: map[string]*exec.Cmd{}}
	t.Cleanup(func() {
		for name := range s.running {
			s.kill(name)
		}
	})
	for _, name := range names {
		socket := s.listen()
		defer socket.Close()
		_, s.ports[name], _ = net.SplitHostPort(socket.Addr().String())
	}
	return s
}

func (s *sites) listen() net.Listener {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	return socket
}

func (s *sites) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *sites) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.home, append(os.Environ(), "WAYBILL_HOME="+s.home)
	return cmd
}

// serve kills a queue manager if it runs, and starts it. It runs the commands before it lets anyone in.
func (s *sites) serve(name string, commands ...string) {
	s.t.Helper()
	s.kill(name)
	script := filepath.Join(s.home, name+".mqsc")
	s.must(os.WriteFile(script, []byte(strings.Join(commands, "\n")), 0o600))
	s.running[name] = s.command("waybill", "serve", name, "--mq-port", s.ports[name], "--openwire-port", "off", "--http-port", "off", "--mqsc", script)
	s.must(s.running[name].Start())
	s.await(func() string {
		c, err := s.dial(name)
		if err == nil {
			err = c.Close()
		}
		return fmt.Sprint(err)
	}, "<nil>")
}

func (s *sites) dial(name string) (*local.Client, error) {
	h, err := home.At(s.home)
	if err != nil {
		return nil, err
	}
	dir, err := h.Dir(name)
	if err != nil {
		return nil, err
	}
	return local.Dial(dir, "test")
}

func (s *sites) kill(name string) {
	if process := s.running[name]; process != nil {
		_ = process.Process.Kill() // it may have been stopped
		_ = process.Wait()
	}
}

func (s *sites) shell(line string) (string, error) {
	out, err := s.command("sh", "-c", line).CombinedOutput()
	return string(out), err
}

func (s *sites) run(line string) string {
	s.t.Helper()
	out, err := s.shell(line)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return out
}

func mqscLine(name string, commands ...string) string {
	return "waybill mqsc " + name + " <<EOF\n" + strings.Join(commands, "\n") + "\nEOF"
}

func (s *sites) mqsc(name string, commands ...string) {
	s.t.Helper()
	s.run(mqscLine(name, commands...))
}

// await polls until look returns the wanted text, in which "..." stands for
// anything and all white space is alike.
func (s *sites) await(look func() string, want string) {
	s.t.Helper()
	words := strings.Fields(regexp.QuoteMeta(want))
	pattern := regexp.MustCompile(`(?s)` + strings.ReplaceAll(strings.Join(words, `\s*`), `\.\.\.`, `.*`))
	for deadline := time.Now().Add(30 * time.Second); !pattern.MatchString(look()); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("got:\n%s\nwant:\n%s", look(), want)
		}
	}
}

// prints repeats a line that changes nothing, until it prints the wanted text.
func (s *sites) prints(line, want string) {
	s.t.Helper()
	s.await(func() string {
		out, _ := s.shell(line)
		return out
	}, want)
}

func (s *sites) errorLog(name string) string {
	text, err := os.ReadFile(filepath.Join(s.home, "qmgrs", name, "errors", "AMQERR01.LOG"))
	s.must(err)
	return string(text)
}
