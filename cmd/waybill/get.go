package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/render"
)

// readFlags choose the messages that a command reads.
type readFlags struct {
	selector string
	count    int // zero means all
	wait     time.Duration
}

func (r *readFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&r.selector, "selector", "s", "", "only messages that match the JMS selector `EXPR`")
	cmd.Flags().IntVarP(&r.count, "count", "n", 0, "stop after `N` messages (default: all)")
	// A script's unset variable must not be taken for "all messages".
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		switch given := cmd.Flags().Changed; {
		case given("count") && r.count < 1:
			return usageError(cmd, errors.New("--count must be at least 1"))
		case given("selector") && strings.TrimSpace(r.selector) == "":
			return usageError(cmd, errors.New("--selector is empty"))
		}
		return nil
	}
}

// batches hands use each batch of messages, until the count is reached or no
// message comes in time. It returns how many there were.
func (r *readFlags) batches(c *local.Client, use func([]local.Item) error) (total int, err error) {
	limit := cmp.Or(r.count, math.MaxInt)
	for total < limit {
		items, err := c.Fetch(limit-total, r.wait)
		if err != nil || len(items) == 0 {
			return total, err
		}
		if err := use(items); err != nil {
			return total, err
		}
		total += len(items)
	}
	return total, nil
}

// drain takes messages off the open queue and into a sink. A message leaves the
// queue only once the sink holds all of it.
func (r *readFlags) drain(c *local.Client, to sink) (int, error) {
	return r.batches(c, func(items []local.Item) error {
		stored, err := to(items)
		if settleErr := c.Settle(stored); settleErr != nil {
			return fmt.Errorf("%w; the last messages written may also still be on the queue", settleErr)
		}
		if err != nil {
			return fmt.Errorf("%w; what was not written out is still on the queue", err)
		}
		return nil
	})
}

type getCommand struct {
	readFlags
	json      bool
	file, dir string
}

func (a *app) getCommand() *cobra.Command {
	var g getCommand
	cmd := &cobra.Command{
		Use:   "get QUEUE [QMGR]",
		Short: "Take the messages off a queue and print each on a line",
		Long:  "Take the messages off a queue and print each on a line.\nA message leaves the queue only after it has been written out.",
		Example: `  waybill get DEV.QUEUE.1 --count 1 --wait 30s
  waybill get DEV.QUEUE.1 --file order.xml`,
		Args: argRange(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 1), func(c *local.Client) error { return g.run(c, args[0]) })
		},
	}
	g.register(cmd)
	flags := cmd.Flags()
	flags.DurationVarP(&g.wait, "wait", "w", 0, "wait this long for each message, such as 30s")
	flags.BoolVar(&g.json, "json", false, "print each message whole, as a line of JSON")
	flags.StringVarP(&g.file, "file", "f", "", "write one message's body, byte for byte, to a new file at `PATH`; - is standard output")
	flags.StringVar(&g.dir, "dir", "", "write each message's body, byte for byte, to a new file in `DIR`")
	cmd.MarkFlagsMutuallyExclusive("json", "file", "dir")
	cmd.MarkFlagsMutuallyExclusive("count", "file")
	return cmd
}

func (g *getCommand) run(c *local.Client, queue string) error {
	opened, err := c.OpenInput(local.Input{Queue: queue, Selector: g.selector})
	if err != nil {
		return err
	}
	var to sink
	switch {
	case g.file == "-":
		to = streamSink(os.Stdout, func(w *bufio.Writer, item local.Item) { write(w, render.Body(item.Message)) })
	case g.file != "":
		to = fileSink(g.file)
	case g.dir != "":
		to = dirSink(g.dir)
	case g.json:
		to = streamSink(os.Stdout, func(w *bufio.Writer, item local.Item) {
			render.NewView(item.Message, item.BackoutCount, opened.Choice).WriteJSON(w)
		})
	default:
		to = streamSink(os.Stdout, bodyLines())
	}
	if g.file != "" {
		g.count = 1
	}
	got, err := g.drain(c, to)
	if err == nil && got == 0 && g.file != "" {
		return object.NoMessageAvailable
	}
	return err
}
