package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
)

// The exit codes that scripts expect of the control commands.
const (
	exitRunning     = 5
	exitExists      = 8
	exitUnknownQMgr = 16
	exitBadArgument = 36
	exitNotRunning  = 40
	exitFailed      = 71
	exitBadName     = 72
)

// control describes a command whose flags may have several letters after one
// dash, such as crtmqm's -lc. Package flag reads those; cobra does not.
type control struct {
	use, short string
	flags      *flag.FlagSet
	// run gets the queue manager's name, which is empty if it was left out.
	run       func(qmgr string) error
	needsName bool
}

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

func (a *app) controlCommand(c control) *cobra.Command {
	c.flags.StringVar(&a.homePath, "home", "", "`DIR` that holds the queue managers")
	cmd := &cobra.Command{Use: c.use, Short: c.short, DisableFlagParsing: true, DisableFlagsInUseLine: true}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		fmt.Printf("%s\n\nUsage:\n  %s\n\nFlags:\n", c.short, cmd.UseLine())
		c.flags.SetOutput(os.Stdout)
		c.flags.PrintDefaults()
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, err := c.parse(args)
		if errors.Is(err, flag.ErrHelp) {
			return cmd.Help()
		} else if err != nil {
			return withCode(exitBadArgument, usageError(cmd, err))
		}
		err = c.run(name)
		if _, coded := errors.AsType[exitError](err); coded {
			return err
		}
		return withCode(exitFailed, err)
	}
	return cmd
}

// parse reads flags on either side of the one name.
func (c control) parse(args []string) (name string, err error) {
	if err := c.flags.Parse(args); err != nil {
		return "", err
	}
	if name = c.flags.Arg(0); name != "" {
		err = c.flags.Parse(c.flags.Args()[1:])
	}
	switch {
	case err == nil && c.flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", c.flags.Arg(0))
	case err == nil && name == "" && c.needsName:
		err = errors.New("name the queue manager")
	}
	return name, err
}

// accept declares flags that are read and change nothing.
func accept(flags *flag.FlagSet, why string, switches, valued []string) {
	for _, name := range switches {
		flags.Bool(name, false, "no effect: "+why)
	}
	for _, name := range valued {
		flags.String(name, "", "no effect: "+why)
	}
}

// refuse declares a flag that is known and cannot be honoured.
func refuse(flags *flag.FlagSet, name, why string) {
	flags.Func(name, "refused: "+why, func(string) error { return errors.New(why) })
}

// findWithStatus returns a queue manager and whether it runs.
func (a *app) findWithStatus(name string) (dir home.Dir, running bool, err error) {
	if dir, err = a.find(name); err != nil {
		return dir, false, withCode(exitUnknownQMgr, identified(err))
	}
	status, err := dir.Status()
	return dir, status == home.Running, err
}
