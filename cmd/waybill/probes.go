package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
)

// probeCommand succeeds in silence if check does.
func (a *app) probeCommand(name, short string, check func(home.Dir) error) *cobra.Command {
	return &cobra.Command{Use: name + " [QMGR]", Short: short, Args: argRange(0, 1), RunE: func(_ *cobra.Command, args []string) error {
		dir, err := a.find(cmp.Or(optional(args, 0), os.Getenv("MQ_QMGR_NAME")))
		if err != nil {
			return err
		}
		return check(dir)
	}}
}

func (a *app) chkmqhealthyCommand() *cobra.Command {
	return a.probeCommand("chkmqhealthy", "Succeed if the process runs, even if it is still recovering", func(dir home.Dir) error {
		status, err := dir.Status()
		if err == nil && status != home.Running {
			return fmt.Errorf("queue manager %s is not running", dir.Name)
		}
		return err
	})
}

func (a *app) chkmqstartedCommand() *cobra.Command {
	return a.probeCommand("chkmqstarted", "Succeed if the process has started, even as a standby", func(dir home.Dir) error {
		return hangUp(local.DialNode(dir))
	})
}

func (a *app) chkmqreadyCommand() *cobra.Command {
	return a.probeCommand("chkmqready", "Succeed if the queue manager takes clients", func(dir home.Dir) error {
		return hangUp(local.Dial(dir, a.program))
	})
}

func hangUp(c *local.Client, err error) error {
	if err != nil {
		return err
	}
	return c.Close()
}
