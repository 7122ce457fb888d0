package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/home"
)

type crtmqmCommand struct {
	makeDefault, dev bool
	scripts          string
	setup            strings.Builder // MQSC that does what the other flags ask
}

func (a *app) crtmqmCommand() *cobra.Command {
	var c crtmqmCommand
	flags := newFlagSet()
	flags.BoolVar(&c.makeDefault, "q", false, "make it the default queue manager")
	flags.BoolVar(&c.dev, "dev", true, "add the developer objects, such as DEV.QUEUE.1")
	flags.StringVar(&c.scripts, "ic", "", "MQSC file or folder at `PATH` to apply on every start")
	setting := func(name, usage, command string) {
		flags.Func(name, usage, func(value string) error {
			if strings.ContainsAny(value, "\r\n") {
				return errors.New("it must be one line")
			}
			fmt.Fprintf(&c.setup, command+"\n", auth.Quote(value))
			return nil
		})
	}
	setting("c", "description `TEXT`", "ALTER QMGR DESCR(%s)")
	setting("u", "dead-letter `QUEUE`", "ALTER QMGR DEADQ(%s)")
	setting("d", "default transmission `QUEUE`", "ALTER QMGR DEFXMITQ(%s)")
	setting("h", "most open handles, a `NUMBER`", "ALTER QMGR MAXHANDS(%s)")
	setting("x", "most uncommitted messages, a `NUMBER`", "ALTER QMGR MAXUMSGS(%s)")
	setting("t", "trigger interval in `MILLISECONDS`", "ALTER QMGR TRIGINT(%s)")
	setting("p", "`PORT` of a listener that starts with the queue manager", "DEFINE LISTENER(SYSTEM.LISTENER.TCP.1) TRPTYPE(TCP) CONTROL(QMGR) PORT(%s)")
	accept(flags, "the journal sizes itself", []string{"lc", "ll", "lla", "lln"}, []string{"lf", "lp", "ls"})
	accept(flags, "the output is short", []string{"z"}, nil)
	refuse(flags, "md", "choose the directory with --home")
	refuse(flags, "ld", "the journal is the data; choose its directory with --home")
	refuse(flags, "ii", "Waybill has no qm.ini")
	return a.controlCommand(control{
		use: "crtmqm [flags] QMGR", short: "Create a queue manager", flags: flags, needsName: true,
		run: func(name string) error { return c.run(a.homePath, name) },
	})
}

func (c *crtmqmCommand) run(homePath, name string) error {
	h, err := home.At(homePath)
	if err != nil {
		return err
	}
	dir, err := h.Dir(name)
	if err != nil {
		return withCode(exitBadName, err)
	}
	if dir.Exists() {
		return exitf(exitExists, "AMQ8110E: Queue manager '%s' already exists.", name)
	}
	if c.scripts != "" {
		if c.scripts, err = filepath.Abs(c.scripts); err == nil {
			_, err = os.Stat(c.scripts)
		}
		if err != nil {
			return withCode(exitBadArgument, err)
		}
	}
	server, err := waybill.Start(waybill.Config{Name: name, Home: h.Path(), MQPort: waybill.Off, OpenWirePort: waybill.Off, HTTPPort: waybill.Off, NoDevObjects: !c.dev})
	if err != nil {
		return err
	}
	_, err = server.MQSC(c.setup.String())
	if err == nil && c.scripts != "" {
		err = dir.SetStartupScripts(c.scripts)
	}
	if err := errors.Join(err, server.Close()); err != nil {
		return errors.Join(err, dir.Delete())
	}
	fmt.Printf("Queue manager '%s' created.\nDirectory '%s' created.\nSetup completed.\n", name, dir.Path)
	if c.makeDefault {
		return h.SetDefault(dir)
	}
	return nil
}
