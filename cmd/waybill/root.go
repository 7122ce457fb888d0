package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/printable"
)

// The groups in which help lists the commands.
const (
	mainGroup  = "main"
	choreGroup = "chores"
	mqGroup    = "mq"
)

// app holds what all commands share.
type app struct {
	homePath string
	program  string // the running command, as DISPLAY CONN shows it
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "waybill",
		Short:         "A queue manager for programs written for IBM MQ or ActiveMQ",
		Version:       waybill.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&a.homePath, "home", "", "`DIR` that holds the queue managers (default $WAYBILL_HOME, or your data directory)")
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) { a.program = cmd.CommandPath() }
	root.SetFlagErrorFunc(usageError)
	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	group(mainGroup, "Commands:",
		a.serveCommand(), a.mqscCommand("mqsc"), a.putCommand(), a.getCommand(), a.browseCommand(), a.doctorCommand(), a.consoleCommand(), a.ccdtCommand(),
		a.userCommand(), a.tokenCommand(), a.groupCommand(), a.containerCommand())
	group(choreGroup, "Chores:",
		a.dlqCommand(), a.moveCommand(), a.purgeCommand(), a.exportCommand(), a.importCommand(),
		a.backupCommand(), a.restoreCommand(), a.verifyCommand(), a.salvageCommand())
	group(mqGroup, "Commands for MQ scripts (they also run from a link of that name):",
		a.crtmqmCommand(), a.strmqmCommand(), a.endmqmCommand(), a.dltmqmCommand(), a.dspmqCommand(), a.dmpmqcfgCommand(), a.setmqautCommand(),
		a.mqscCommand("runmqsc"), a.amqsputCommand(), a.amqsgetCommand(), a.amqsbcgCommand(),
		a.chkmqhealthyCommand(), a.chkmqstartedCommand(), a.chkmqreadyCommand())
	return root
}

// run runs a command line and returns its exit code.
func run(commandLine []string) int {
	root := new(app).rootCommand()
	args := commandLine[1:]
	linkedAs := strings.TrimSuffix(filepath.Base(commandLine[0]), ".exe")
	if cmd, _, err := root.Find([]string{linkedAs}); err == nil && cmd.GroupID == mqGroup {
		args = append([]string{linkedAs}, args...)
	}
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		complain(exit.text)
		return exit.code
	}
	complain("waybill: " + err.Error())
	return 1
}

// complain prints any text on standard error.
func complain(text string) {
	if text != "" {
		fmt.Fprintln(os.Stderr, printable.Text(strings.TrimRight(text, "\n")))
	}
}

// exitError ends the program with a particular code, after printing any text.
type exitError struct {
	code int
	text string
}

func (e exitError) Error() string { return e.text }

func exitf(code int, format string, args ...any) error {
	return exitError{code, fmt.Sprintf(format, args...)}
}

// withCode gives an error an exit code. It returns nil for nil.
func withCode(code int, err error) error {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exitError{code, exit.text}
	} else if err != nil {
		return exitf(code, "waybill: %v", err)
	}
	return nil
}

func usageError(cmd *cobra.Command, err error) error {
	return exitf(2, "waybill: %v\nusage: %s\nRun \"%s --help\" for more.", err, cmd.UseLine(), cmd.CommandPath())
}

// parentCommand only holds others, and prints its help.
func parentCommand(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: argRange(0, 0), RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}

// argRange is cobra.RangeArgs with a message that shows what to type.
func argRange(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, errors.New("an argument is missing"))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

// optional returns an argument that may have been left out.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// find returns the named queue manager, or the default or only one.
func (a *app) find(qmgr string) (home.Dir, error) {
	h, err := home.At(a.homePath)
	if err != nil {
		return home.Dir{}, err
	}
	dir, err := h.Find(qmgr)
	if err != nil {
		return dir, object.Errorf(object.QMgrNameError, "%v", err)
	}
	return dir, nil
}

// connect reaches the running queue manager that find returns.
func (a *app) connect(qmgr string) (*local.Client, error) {
	dir, err := a.find(qmgr)
	if err != nil {
		return nil, err
	}
	return local.Dial(dir, a.program)
}

func (a *app) withClient(qmgr string, use func(*local.Client) error) error {
	c, err := a.connect(qmgr)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}
