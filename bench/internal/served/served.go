//go:build linux

// Package served runs "waybill serve" as a process on loopback, for programs that measure it.
package served

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/waybillmq/waybill"
)

// Build compiles the waybill command into dir, and returns its path.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "waybill")
	output, err := exec.Command("go", "build", "-o", binary, "github.com/waybillmq/waybill/cmd/waybill").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building waybill: %w: %s", err, output)
	}
	return binary, nil
}

// Server is a queue manager named QM1 in a home of its own.
type Server struct {
	Home string
	// MQ, OpenWire and HTTP are addresses, which change at each start.
	MQ, OpenWire, HTTP string
	// StartTime is how long the process last took to be ready.
	StartTime time.Duration

	binary  string
	process *exec.Cmd
}

// New starts a new queue manager in a folder under dir.
func New(binary, dir string) (*Server, error) {
	home, err := os.MkdirTemp(dir, "qm")
	if err != nil {
		return nil, err
	}
	s := &Server{Home: home, binary: binary}
	if err := s.Start(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Start runs the queue manager, and returns when it is ready.
func (s *Server) Start() error {
	cmd := s.Command(context.Background(), "serve", "--log-format=json", "--max-connections=1000000",
		"--mq-port=0", "--openwire-port=0", "--http-port=0")
	log, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd
	var last string
	for lines := bufio.NewScanner(log); lines.Scan(); last = lines.Text() {
		var record struct{ ID, MQ, OpenWire, HTTP string }
		if json.Unmarshal(lines.Bytes(), &record) == nil && record.ID == waybill.ReadyID {
			s.StartTime = time.Since(began)
			s.MQ, s.OpenWire, s.HTTP = record.MQ, record.OpenWire, record.HTTP
			go func() { _, _ = io.Copy(io.Discard, log) }() // a full pipe would stop the server
			return nil
		}
	}
	return errors.New("the queue manager did not start: " + last)
}

// PID returns the id of the running process.
func (s *Server) PID() int { return s.process.Process.Pid }

// Kill ends the process with SIGKILL, if it runs.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait() // reports the signal
		s.process = nil
	}
}

// Close kills the process and deletes its home.
func (s *Server) Close() {
	s.Kill()
	os.RemoveAll(s.Home)
}

// Command returns a waybill command that runs in the server's home and acts on it.
func (s *Server) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.binary, args...)
	cmd.Dir, cmd.Env = s.Home, append(os.Environ(), "WAYBILL_HOME="+s.Home,
		"MQSERVER=DEV.ADMIN.SVRCONN/TCP/"+strings.Replace(s.MQ, ":", "(", 1)+")")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Run runs a waybill command, and returns the CPU time that the command itself used.
func (s *Server) Run(ctx context.Context, input string, args ...string) (time.Duration, error) {
	cmd := s.Command(ctx, args...)
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("waybill %s: %w: %.300s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

// Numbered returns n lines, each the format with its number.
func Numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}
