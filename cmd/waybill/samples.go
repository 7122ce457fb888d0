package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/render"
	"github.com/waybillmq/waybill/message"
)

// callFailed prints the line that scripts look for when an MQI call of a sample
// program fails. The returned error explains it.
func callFailed(call string, err error) error {
	fmt.Printf("%s ended with reason code %d\n", call, object.ReasonOf(err))
	return err
}

// runSample frames the output of amqsput or amqsget.
func (a *app) runSample(name, qmgr string, run func(*local.Client) error) error {
	fmt.Printf("Sample %s start\n", name)
	c, err := a.connect(qmgr)
	if err != nil {
		return callFailed("MQCONNX", err)
	}
	defer c.Close()
	defer fmt.Printf("Sample %s end\n", name)
	return run(c)
}

func (a *app) amqsputCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "amqsput QUEUE [QMGR]",
		Short: "Put each line of standard input on a queue, up to an empty line",
		Args:  argRange(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.runSample("AMQSPUT0", optional(args, 1), func(c *local.Client) error { return amqsput(c, args[0]) })
		},
	}
}

func amqsput(c *local.Client, queue string) error {
	fmt.Printf("target queue is %s\n", queue)
	if err := c.OpenOutput(local.Output{Name: queue}); err != nil {
		defer fmt.Println("unable to open queue for output")
		return callFailed("MQOPEN", err)
	}
	sent, err := sendLines(c, newLineReader(os.Stdin, true), func(line []byte) (*message.Message, error) {
		switch {
		case len(line) == 0:
			return nil, io.EOF
		case !utf8.Valid(line):
			return nil, object.Errorf(object.NotConverted, `not UTF-8: send it with "waybill put --ccsid"`)
		}
		m := &message.Message{Descriptor: message.NewDescriptor(), Body: line}
		m.Format = message.FormatString
		return m, nil
	})
	if err != nil {
		return callFailed("MQPUT", fmt.Errorf("line %d: %w", sent+1, err))
	}
	return nil
}

func (a *app) amqsgetCommand() *cobra.Command {
	var read readFlags
	cmd := &cobra.Command{
		Use:   "amqsget QUEUE [QMGR]",
		Short: "Take messages off a queue and print them as a reader that is not JMS gets them",
		Args:  argRange(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.runSample("AMQSGET0", optional(args, 1), func(c *local.Client) error { return amqsget(c, args[0], read) })
		},
	}
	cmd.Flags().DurationVar(&read.wait, "wait", 15*time.Second, "wait this long for each message")
	return cmd
}

func amqsget(c *local.Client, queue string, read readFlags) error {
	opened, err := c.OpenInput(local.Input{Queue: queue})
	if err != nil {
		defer fmt.Println("unable to open queue for input")
		return callFailed("MQOPEN", err)
	}
	show := stdoutFilter()
	_, err = read.drain(c, streamSink(os.Stdout, func(w *bufio.Writer, item local.Item) {
		got := item.Message.Present(opened.Choice, nil)
		_ = got.Convert(message.Form{Encoding: got.Encoding, CCSID: message.UTF8}) // else it is shown as it is
		write(w, []byte("message <"), show(got.Data()), []byte(">\n"))
	}))
	if err != nil {
		return callFailed("MQGET", err)
	}
	fmt.Println("no more messages")
	return nil
}

// The property options of amqsbcg.
const (
	propertiesAsQueue = iota
	propertiesListed
	propertiesNone
	propertiesInRFH2
	propertiesCompatible
)

func (a *app) amqsbcgCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "amqsbcg QUEUE [QMGR [OPTION]]",
		Short: "Dump the descriptor and data of each message on a queue, and leave it there",
		Long: `Dump the descriptor and data of each message on a queue, and leave it there.
OPTION says how properties are shown: 0 as the queue's PROPCTL says (the default),
1 as a list, 2 not at all, 3 in an RFH2, 4 as PROPCTL(COMPAT) would.`,
		Args: argRange(1, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			option := propertiesAsQueue
			if len(args) == 3 {
				var err error
				if option, err = strconv.Atoi(args[2]); err != nil || option < 0 || option > propertiesCompatible {
					return usageError(cmd, fmt.Errorf("OPTION runs from 0 to 4, not %q", args[2]))
				}
			}
			fmt.Print("\nAMQSBCG0 - starts here\n**********************\n\n")
			c, err := a.connect(optional(args, 1))
			if err != nil {
				return callFailed(" MQCONNX", err)
			}
			defer c.Close()
			defer fmt.Println(" MQDISC")
			return amqsbcg(c, args[0], option)
		},
	}
}

func amqsbcg(c *local.Client, queue string, option int) error {
	fmt.Printf(" MQOPEN - '%s'\n", queue)
	opened, err := c.OpenInput(local.Input{Queue: queue, Browse: true})
	if err != nil {
		return callFailed(" MQOPEN", err)
	}
	choice := opened.Choice
	switch option {
	case propertiesListed, propertiesNone:
		choice = message.NoProperties
	case propertiesInRFH2:
		choice = message.AllProperties
	case propertiesCompatible:
		choice = message.CompatProperties
	}
	_, err = new(readFlags).print(c, func(out *bufio.Writer, number int, item local.Item) {
		render.Dump{Choice: choice, ListProperties: option == propertiesListed}.Write(out, number, item.Message, item.BackoutCount)
	})
	if err != nil {
		return callFailed(" MQGET", err)
	}
	fmt.Print("\n\n\n No more messages\n MQCLOSE\n")
	return nil
}
