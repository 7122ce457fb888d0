package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/home"
)

func (a *app) strmqmCommand() *cobra.Command {
	// Several queue managers may share a machine, so none takes a port unasked.
	mq, openWire, http := waybill.Off, waybill.Off, waybill.Off
	flags := newFlagSet()
	flags.Var(portFlag{&mq}, "mq-port", "`PORT` for IBM MQ clients, besides those of LISTENER objects")
	flags.Var(portFlag{&openWire}, "openwire-port", "`PORT` for ActiveMQ clients")
	flags.Var(portFlag{&http}, "http-port", "`PORT` for REST, the console and metrics")
	accept(flags, "the output is short", []string{"z"}, nil)
	return a.controlCommand(control{
		use: "strmqm [flags] [QMGR]", short: "Start a queue manager in the background", flags: flags,
		run: func(name string) error {
			dir, running, err := a.findWithStatus(name)
			if err != nil {
				return err
			}
			if running {
				return exitf(exitRunning, "AMQ8041W: Queue manager '%s' is already running.", dir.Name)
			}
			fmt.Printf("Queue manager '%s' starting.\n", dir.Name)
			if err := startInBackground(dir, "--mq-port", portFlag{&mq}.String(), "--openwire-port", portFlag{&openWire}.String(), "--http-port", portFlag{&http}.String()); err != nil {
				return err
			}
			fmt.Printf("Queue manager '%s' started.\n", dir.Name)
			return nil
		},
	})
}

// startInBackground runs serve in a process of its own, and returns when that
// is ready or has failed. From then on it logs only to its error log.
func startInBackground(dir home.Dir, flags ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	serve := exec.Command(self, append([]string{"serve", dir.Name, "--home", dir.Home().Path()}, flags...)...)
	serve.Args[0] = "waybill" // this binary may be a copy named strmqm
	serve.Dir = dir.Path
	serve.SysProcAttr = detached()
	log, err := serve.StderrPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return err
	}
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadString('\n')
		switch {
		case strings.Contains(line, " id="+waybill.ReadyID):
			return serve.Process.Release()
		case !strings.Contains(line, " level=INFO "):
			_, _ = io.WriteString(os.Stderr, line)
		}
		if err != nil {
			return fmt.Errorf("queue manager %s did not start: %w", dir.Name, serve.Wait())
		}
	}
}
