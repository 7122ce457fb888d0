package main

import (
	"bufio"
	"os"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/render"
)

type browseCommand struct {
	readFlags
	json, bodies, full bool
}

func (a *app) browseCommand() *cobra.Command {
	var b browseCommand
	cmd := &cobra.Command{
		Use:   "browse QUEUE [QMGR]",
		Short: "Show the messages on a queue, and leave them there",
		Long:  "Show each message's descriptor, JMS headers, properties and body,\nand whether a reader that is not JMS would get an RFH2.",
		Args:  argRange(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 1), func(c *local.Client) error { return b.run(c, args[0]) })
		},
	}
	b.register(cmd)
	cmd.Flags().BoolVar(&b.json, "json", false, "print each message whole, as a line of JSON")
	cmd.Flags().BoolVar(&b.bodies, "bodies", false, "print only the bodies, a line each, as get does")
	cmd.Flags().BoolVar(&b.full, "full", false, "do not shorten long bodies")
	cmd.MarkFlagsMutuallyExclusive("json", "bodies", "full")
	return cmd
}

func (b *browseCommand) run(c *local.Client, queue string) error {
	opened, err := c.OpenInput(local.Input{Queue: queue, Selector: b.selector, Browse: true})
	if err != nil {
		return err
	}
	printBody := bodyLines()
	total, err := b.print(c, func(out *bufio.Writer, number int, item local.Item) {
		if b.bodies {
			printBody(out, item)
			return
		}
		view := render.NewView(item.Message, item.BackoutCount, opened.Choice)
		if b.json {
			view.WriteJSON(out)
			return
		}
		view.Describe(out, number, b.full)
	})
	if err == nil && total == 0 && !b.json && !b.bodies {
		complain("No messages.")
	}
	return err
}

// print formats each browsed message, numbered from 1, on standard output.
func (r *readFlags) print(c *local.Client, format func(out *bufio.Writer, number int, item local.Item)) (int, error) {
	out := bufio.NewWriterSize(os.Stdout, outputBufferBytes)
	number := 0
	return r.batches(c, func(items []local.Item) error {
		for _, item := range items {
			number++
			format(out, number, item)
		}
		return out.Flush()
	})
}
