package main

import (
	"bufio"
	"encoding/hex"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	programs := map[string]func(){}
	for _, name := range []string{"waybill", "crtmqm", "strmqm", "endmqm", "dltmqm", "dspmq", "dmpmqcfg", "runmqsc", "amqsput", "amqsget", "amqsbcg", "chkmqhealthy", "chkmqstarted", "chkmqready"} {
		programs[name] = main
	}
	testscript.Main(m, programs)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			// Far longer than a socket address may be.
			env.Setenv("WAYBILL_HOME", filepath.Join(env.WorkDir, strings.Repeat("long", 30)))
			env.Values[serverKey{}] = new(server)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": starter("serve"), "container": starter("container"), "certificate": certificateMaker(t), "scrape": scrape,
			"stop-server": stopServer, "stop-at-end": stopAtEnd,
			"exits": exits, "unhex": unhex, "flip": flip, "repeat": repeat,
		},
	})
}

type serverKey struct{}

type server struct {
	process *exec.Cmd
	log     *bufio.Reader
}

// starter runs "waybill serve" or "waybill container" on free ports until it is ready. Its log so
// far becomes stderr, and its ports $MQ_PORT and $OPENWIRE_PORT. Arguments of the form MQ_NAME=VALUE set variables.
func starter(command string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) { startServer(ts, command, args) }
}

func startServer(ts *testscript.TestScript, command string, args []string) {
	env := append(os.Environ(), "WAYBILL_HOME="+ts.Getenv("WAYBILL_HOME"))
	for len(args) > 0 && strings.HasPrefix(args[0], "MQ_") {
		env, args = append(env, args[0]), args[1:]
	}
	process := exec.Command("waybill", append([]string{command, "--mq-port", "0", "--openwire-port", "0", "--http-port", "0"}, args...)...)
	process.Dir, process.Env = ts.MkAbs("."), env
	pipe, err := process.StderrPipe()
	ts.Check(err)
	ts.Check(process.Start())
	ts.Defer(func() {
		_ = process.Process.Kill() // the script may have stopped it
		_ = process.Wait()
	})
	s := ts.Value(serverKey{}).(*server)
	*s = server{process, bufio.NewReader(pipe)}

	ready := regexp.MustCompile(`AMQ5026I.*\bmq\W+(?:[\d.]+:(\d+)|off)\W+openwire\W+(?:[\d.]+:(\d+)|off)`)
	for {
		line, err := s.log.ReadString('\n')
		_, _ = io.WriteString(ts.Stderr(), line)
		ts.Check(err)
		if url := metricsURL.FindString(line); url != "" {
			ts.Setenv("METRICS_URL", url)
		}
		if ports := ready.FindStringSubmatch(line); ports != nil {
			ts.Setenv("MQ_PORT", ports[1])
			ts.Setenv("OPENWIRE_PORT", ports[2])
			return
		}
	}
}

// stopServer sends SIGTERM and expects a clean exit, or with "-9" kills.
func stopServer(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(serverKey{}).(*server)
	if len(args) > 0 {
		ts.Check(s.process.Process.Kill())
		_ = s.process.Wait()
		return
	}
	ts.Check(s.process.Process.Signal(syscall.SIGTERM))
	_, err := io.Copy(ts.Stderr(), s.log)
	ts.Check(err)
	ts.Check(s.process.Wait())
}

// stopAtEnd keeps a script that fails from leaving what strmqm started.
func stopAtEnd(ts *testscript.TestScript, _ bool, names []string) {
	homePath := ts.Getenv("WAYBILL_HOME")
	for _, name := range names {
		ts.Defer(func() { _ = exec.Command("endmqm", "--home", homePath, name).Run() })
	}
}

// exits is exec for a command that must end with the code given first.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("ended with %v, want exit status %s", err, args[0])
	}
}

// unhex writes the file named first, with the bytes that the rest spell.
func unhex(ts *testscript.TestScript, _ bool, args []string) {
	data, err := hex.DecodeString(strings.Join(args[1:], ""))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o600))
}

// repeat writes the file named first, with a count of copies of a text in which
// \n is a line end and # is the copy's number.
func repeat(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	text := strings.ReplaceAll(args[2], `\n`, "\n")
	var all strings.Builder
	for n := range count {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(n+1)))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(all.String()), 0o600))
}
