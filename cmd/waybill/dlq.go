package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/printable"
)

type dlqCommand struct {
	choreFlags
	queue, to string
}

func (a *app) dlqCommand() *cobra.Command {
	var d dlqCommand
	subcommand := func(use, short string, run func(*local.Client, string) (int, error)) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: argRange(0, 1), RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 0), func(c *local.Client) error { return d.eachQueue(c, run) })
		}}
	}
	list := subcommand("list [QMGR]", "List dead letters, with where each was going and why it did not arrive", d.list)
	d.readFlags.register(list)
	replay := subcommand("replay [QMGR]", "Return dead letters to the queues that they were meant for", d.replay)
	d.register(replay)
	replay.Flags().StringVar(&d.to, "to", "", "send them to `QUEUE` instead")

	cmd := parentCommand("dlq", "List or replay dead letters", list, replay)
	cmd.PersistentFlags().StringVar(&d.queue, "queue", "", "the dead-letter `QUEUE` (default: the DEADQ and ActiveMQ.DLQ)")
	return cmd
}

// eachQueue runs a command on each dead-letter queue, within one --count.
func (d *dlqCommand) eachQueue(c *local.Client, run func(*local.Client, string) (int, error)) (failures error) {
	queues := []string{d.queue}
	if d.queue == "" {
		var err error
		if queues, err = c.DeadLetterQueues(); err != nil {
			return err
		}
	}
	if len(queues) == 0 {
		return errors.New("the queue manager's DEADQ names no queue: choose one with --queue")
	}
	for _, queue := range queues {
		done, err := run(c, queue)
		failures = cmp.Or(failures, err)
		if d.count > 0 {
			if d.count -= done; d.count == 0 {
				break
			}
		}
	}
	return failures
}

func (d *dlqCommand) list(c *local.Client, queue string) (int, error) {
	if _, err := c.OpenInput(local.Input{Queue: queue, Selector: d.selector, Browse: true}); err != nil {
		return 0, err
	}
	total, err := d.print(c, func(out *bufio.Writer, _ int, item local.Item) {
		m := item.Message
		fmt.Fprintln(out, printable.Line(m.Headers().MessageID))
		letter, ok := chores.ReadDeadLetter(m)
		if !ok {
			fmt.Fprintln(out, "  Why:  unknown; it has no dead-letter header")
			return
		}
		if letter.Reason != object.None {
			letter.Cause = letter.Reason.Error()
		}
		fmt.Fprintf(out, "  For:  %s\n  Why:  %s\n", printable.Line(letter.Destination.URI()), printable.Line(letter.Cause))
		if !letter.Time.IsZero() {
			fmt.Fprintf(out, "  When: %s\n", letter.Time.UTC().Format(time.RFC3339))
		}
	})
	if err == nil {
		fmt.Printf("%s on %s.\n", counted(total, "dead letter"), printable.Line(queue))
	}
	return total, err
}

func (d *dlqCommand) replay(c *local.Client, queue string) (int, error) {
	result, err := c.Replay(d.job(queue), d.to)
	return result.Done, d.summarize("replay", "Replayed", "from "+queue, result, err)
}
