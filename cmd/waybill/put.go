package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

type putCommand struct {
	headers headerFlags
	texts   []string
	files   []string
	topic   bool
}

func (a *app) putCommand() *cobra.Command {
	var p putCommand
	cmd := &cobra.Command{
		Use:   "put QUEUE [QMGR]",
		Short: "Put each line of standard input on a queue, or whole files",
		Example: `  echo hello | waybill put DEV.QUEUE.1
  waybill put DEV.QUEUE.1 --file order.xml --property region=EU --property lines:int=3`,
		Args: argRange(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := p.headers.parse(cmd); err != nil {
				return usageError(cmd, err)
			}
			return a.withClient(optional(args, 1), func(c *local.Client) error { return p.run(c, args[0]) })
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&p.texts, "message", "m", nil, "send `TEXT` instead of standard input; repeatable")
	flags.StringArrayVarP(&p.files, "file", "f", nil, "send the file at `PATH`, byte for byte, as one message; - is standard input; repeatable")
	flags.BoolVar(&p.topic, "topic", false, "publish to the topic string QUEUE")
	p.headers.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("message", "file")
	return cmd
}

func (p *putCommand) run(c *local.Client, queue string) error {
	if err := c.OpenOutput(local.Output{Name: queue, Topic: p.topic}); err != nil {
		return err
	}
	if len(p.texts)+len(p.files) == 0 {
		return p.putLines(c)
	}
	// What is named on the command line is one transaction, so that a failed
	// command can simply be run again.
	for _, text := range p.texts {
		if err := p.putWhole(c, []byte(text)); err != nil {
			return fmt.Errorf("%w; nothing was put", err)
		}
	}
	for _, path := range p.files {
		body, err := readBody(path)
		if err != nil {
			return fmt.Errorf("%w; nothing was put", err)
		}
		if err := p.putWhole(c, body); err != nil {
			return fmt.Errorf("%s: %w; nothing was put", path, err)
		}
	}
	return c.Commit()
}

func (p *putCommand) putWhole(c *local.Client, body []byte) error {
	m := p.headers.message(body)
	if p.headers.assumesText() && (!utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0) {
		m.Format = message.FormatNone
	}
	_, err := c.Put([]*message.Message{m})
	return err
}

func (p *putCommand) putLines(c *local.Client) error {
	if newline, _ := p.headers.template.Form().Encode([]byte("\n")); string(newline) != "\n" {
		return fmt.Errorf("text in CCSID %d cannot be split into lines: send it with --file", p.headers.template.CCSID)
	}
	lines := newLineReader(os.Stdin, p.headers.assumesText())
	sent, err := sendLines(c, lines, func(line []byte) (*message.Message, error) {
		if p.headers.assumesText() && !utf8.Valid(line) {
			return nil, errors.New("not UTF-8: name the character set with --ccsid (1252 for Windows, 819 for Latin-1), or use --binary")
		}
		return p.headers.message(line), nil
	})
	if errors.Is(err, object.ConnectionBroken) {
		return fmt.Errorf("%w; %s confirmed, and some more may have been put", err, counted(sent, "line"))
	} else if err != nil {
		return fmt.Errorf("line %d: %w; put %s before it and none after", sent+1, err, counted(sent, "line"))
	}
	return nil
}

// sendLines puts a message for each line until either ends with io.EOF or
// fails, and returns how many were committed. Lines that are ready together
// share a commit; none waits for the next.
func sendLines(c *local.Client, lines *lineReader, compose func([]byte) (*message.Message, error)) (sent int, err error) {
	waiting := make(chan lineBatch, 1)
	go gatherLines(lines, compose, waiting)
	for err == nil {
		batch := <-waiting
		err = batch.end
		accepted, putErr := c.Put(batch.Take())
		if commitErr := c.Commit(); commitErr != nil {
			return sent, commitErr
		}
		if sent += accepted; putErr != nil {
			return sent, putErr
		}
	}
	if errors.Is(err, io.EOF) {
		return sent, nil
	}
	return sent, err
}

// lineBatch is the messages of some lines and, if no more follow, the reason.
type lineBatch struct {
	local.Batch
	end error
}

// gatherLines reads on during a commit, since a pipe holds too little to be worth one.
// It leaves its batch in waiting whenever it may have to wait for input, and takes
// it back to add more if it is still there.
func gatherLines(lines *lineReader, compose func([]byte) (*message.Message, error), waiting chan lineBatch) {
	var batch lineBatch
	for mayTakeBack := false; batch.end == nil; {
		line, err := lines.next()
		var m *message.Message
		if err == nil {
			m, err = compose(line)
		}
		if mayTakeBack {
			select {
			case batch = <-waiting:
			default:
			}
			mayTakeBack = false
		}
		if batch.end = err; err == nil {
			batch.Add(m)
		}
		if err != nil || batch.Full() || !lines.ready() {
			mayTakeBack = !batch.Full()
			waiting <- batch
			batch.Take()
		}
	}
}
