package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/printable"
)

// choreFlags are the flags of the commands that change many messages.
type choreFlags struct {
	readFlags
	dryRun bool
}

func (f *choreFlags) register(cmd *cobra.Command) {
	f.readFlags.register(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "count the messages and change nothing")
}

func (f *choreFlags) job(queue string) chores.Job {
	return chores.Job{Queue: queue, Selector: f.selector, Limit: f.count, DryRun: f.dryRun, Progress: newProgress(" so far")}
}

// summarize says how far a chore got, where verb is "move" and past is "Moved".
// It passes err on, or makes one if messages were left.
func (f *choreFlags) summarize(verb, past, where string, result chores.Result, err error) error {
	if f.dryRun {
		past = "Would " + verb
	}
	if err == nil || result.Done > 0 {
		fmt.Printf("%s %s %s.\n", past, counted(result.Done, "message"), printable.Line(where))
	}
	for _, why := range slices.Sorted(maps.Keys(result.Left)) {
		fmt.Printf("Left %d: %s.\n", result.Left[why], printable.Line(why))
	}
	if err == nil && len(result.Left) > 0 {
		return exitError{code: 1}
	}
	return err
}

func (a *app) moveCommand() *cobra.Command {
	var f choreFlags
	cmd := &cobra.Command{
		Use:     "move FROM TO [QMGR]",
		Short:   "Move messages to another queue, with their descriptors and properties",
		Example: `  waybill move ORDERS ORDERS.EU --selector "region = 'EU'"`,
		Args:    argRange(2, 3),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 2), func(c *local.Client) error {
				result, err := c.Move(f.job(args[0]), args[1])
				return f.summarize("move", "Moved", "from "+args[0]+" to "+args[1], result, err)
			})
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) purgeCommand() *cobra.Command {
	var f choreFlags
	cmd := &cobra.Command{
		Use:     "purge QUEUE [QMGR]",
		Short:   "Delete a queue's messages, or those that match a selector",
		Example: `  waybill purge ORDERS --selector "JMSPriority < 4" --dry-run`,
		Args:    argRange(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 1), func(c *local.Client) error {
				result, err := c.Purge(f.job(args[0]))
				return f.summarize("purge", "Purged", "from "+args[0], result, err)
			})
		},
	}
	f.register(cmd)
	return cmd
}
