package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
)

func (a *app) dltmqmCommand() *cobra.Command {
	flags := newFlagSet()
	accept(flags, "the output is short", []string{"z"}, nil)
	return a.controlCommand(control{
		use: "dltmqm QMGR", short: "Delete a stopped queue manager with all its messages", flags: flags, needsName: true,
		run: func(name string) error {
			dir, _, err := a.findWithStatus(name)
			if err != nil {
				return err
			}
			if err := dir.Delete(); errors.Is(err, home.ErrRunning) {
				return exitf(exitRunning, `AMQ8041W: Queue manager '%s' is running. Stop it first with "waybill endmqm %[1]s".`, name)
			} else if err != nil {
				return err
			}
			fmt.Printf("Queue manager '%s' deleted.\n", name)
			return nil
		},
	})
}
