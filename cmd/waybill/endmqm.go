package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
)

func (a *app) endmqmCommand() *cobra.Command {
	flags := newFlagSet()
	accept(flags, "every stop is prompt and clean, and endmqm waits for it", []string{"c", "w", "i", "p", "r", "s", "z"}, []string{"t", "tp"})
	return a.controlCommand(control{
		use: "endmqm [flags] QMGR", short: "Stop a queue manager, backing out uncommitted work", flags: flags, needsName: true,
		run: a.endmqm,
	})
}

func (a *app) endmqm(name string) error {
	dir, running, err := a.findWithStatus(name)
	if err != nil {
		return err
	}
	if !running {
		return exitf(exitNotRunning, "AMQ8146E: Queue manager '%s' is not running.", name)
	}
	c, err := local.DialNode(dir)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.Stop(); err != nil && !errors.Is(err, object.ConnectionBroken) { // the stop can overtake its answer
		return err
	}
	fmt.Printf("Queue manager '%s' ending.\n", name)
	for {
		switch status, err := dir.Status(); {
		case err != nil:
			return err
		case status == home.EndedUnexpectedly:
			return fmt.Errorf("queue manager %s did not end cleanly: see %s", name, dir.Errors())
		case status == home.EndedNormally:
			fmt.Printf("Queue manager '%s' ended.\n", name)
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
}
