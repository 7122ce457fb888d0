package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
)

type mqscCommand struct {
	options mqsc.Options
	file    string
	client  bool
	remote  remoteFlags
}

// mqscTarget is a connection that runs MQSC.
type mqscTarget interface {
	io.Closer
	QMgr() string
	MQSC(commands []string) ([]mqsc.Response, error)
}

// mqscCommand returns the MQSC tool under one of its two names.
func (a *app) mqscCommand(name string) *cobra.Command {
	var m mqscCommand
	cmd := &cobra.Command{
		Use:   name + " [QMGR]",
		Short: "Run MQSC commands from standard input, a file or the terminal",
		Long: `Run MQSC commands from standard input, a file or the terminal.
The exit code is 0 if all succeeded, 10 if some failed, and 20 if none could be run.`,
		Example: `  echo "DEFINE QLOCAL(ORDERS)" | waybill ` + name,
		Args: func(cmd *cobra.Command, args []string) error {
			return withCode(mqsc.ExitCannotRun, argRange(0, 1)(cmd, args))
		},
		RunE: func(_ *cobra.Command, args []string) error {
			m.options.QMgr = optional(args, 0)
			return m.run(a)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return withCode(mqsc.ExitCannotRun, usageError(cmd, err)) })
	flags := cmd.Flags()
	flags.BoolVarP(&m.options.NoEcho, "no-echo", "e", false, "leave the commands out of the report")
	flags.BoolVarP(&m.options.Verify, "verify", "v", false, "only check the syntax; needs no queue manager")
	flags.StringVarP(&m.file, "file", "f", "-", "read the commands from `PATH`")
	flags.BoolVarP(&m.client, "client", "c", false, "connect as an MQ client, to where $MQSERVER says")
	flags.StringVarP(&m.remote.user, "user", "u", "", "log in as `NAME`, with a password from a prompt or the first line of input")
	flags.BoolVar(&m.remote.tls, "tls", false, "with -c, use TLS and check the server's certificate")
	flags.Uint16VarP(&m.remote.waitSeconds, "wait", "w", 30, "with -c, wait this many `SECONDS` for each reply")
	return cmd
}

func (m *mqscCommand) run(a *app) error {
	if m.options.Verify && m.remote.user == "" {
		return m.report(nil)
	}
	c, err := m.connect(a)
	if err != nil {
		return withCode(mqsc.ExitCannotRun, identified(err))
	}
	defer c.Close()
	m.options.QMgr = c.QMgr()
	return m.report(c.MQSC)
}

func (m *mqscCommand) connect(a *app) (mqscTarget, error) {
	if m.client {
		return m.remote.dial(m.options.QMgr)
	}
	if m.remote.user != "" || m.remote.tls {
		// Going on would echo the password as a command.
		return nil, errors.New("-u and --tls need -c; a local connection needs no login")
	}
	return a.connect(m.options.QMgr)
}

func (m *mqscCommand) report(execute mqsc.Executor) error {
	var script io.ReadCloser
	var err error
	if m.file == "-" && isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		script, m.options.NoEcho = newPrompt(), true
	} else if script, err = openInput(m.file); err != nil {
		return withCode(mqsc.ExitCannotRun, err)
	}
	defer script.Close()
	if code := mqsc.Run(script, os.Stdout, execute, m.options); code != mqsc.ExitOK {
		return exitError{code: code}
	}
	return nil
}

// identified puts the identifier that scripts look for before a failure to connect.
func identified(err error) error {
	switch {
	case errors.Is(err, object.QMgrNameError):
		return exitf(1, "AMQ8118E: %s", object.DetailOf(err))
	case errors.Is(err, object.QMgrNotAvailable):
		return exitf(1, "AMQ8146E: %s", object.DetailOf(err))
	case errors.Is(err, object.NotAuthorized):
		return exitf(1, "AMQ8135E: %s", object.DetailOf(err))
	}
	return err
}
