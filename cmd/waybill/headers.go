package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/render"
	"github.com/waybillmq/waybill/message"
)

// headerFlags are the flags that describe a message, apart from its body.
type headerFlags struct {
	template      message.Message
	properties    []string
	correlationID string
	binary        bool
	persistent    bool
	ttl, delay    time.Duration
	described     bool // whether a flag says what the body is
}

func (h *headerFlags) register(cmd *cobra.Command) {
	t := &h.template
	t.Descriptor = message.NewDescriptor()
	flags := cmd.Flags()
	flags.StringArrayVarP(&h.properties, "property", "p", nil, "set `NAME[:TYPE]=VALUE`; types are "+propertyTypes+"; repeatable")
	flags.BoolVar(&h.binary, "binary", false, "send bytes, not text")
	flags.StringVar((*string)(&t.Format), "format", string(message.FormatString), "the descriptor's format `NAME`; MQHRF2 if the data starts with an RFH2")
	flags.Int32Var((*int32)(&t.CCSID), "ccsid", int32(message.UTF8), "`NUMBER` of the character set that the input is in")
	flags.Int32Var((*int32)(&t.Priority), "priority", 0, "`NUMBER` from 0 to 9 (default: the queue's)")
	flags.BoolVar(&h.persistent, "persistent", false, "survive a restart, or not with =false (default: the queue's)")
	flags.StringVar(&h.correlationID, "correlation-id", "", "`TEXT`, or ID: and hexadecimal digits")
	flags.StringVar(&t.ReplyToQueue, "reply-to", "", "`QUEUE` for replies")
	flags.DurationVar(&h.ttl, "ttl", 0, "expire after this long, such as 90s")
	flags.DurationVar(&h.delay, "delay", 0, "hide from readers for this long")
	cmd.MarkFlagsMutuallyExclusive("binary", "format")
}

// parse checks the flags and completes the template.
func (h *headerFlags) parse(cmd *cobra.Command) error {
	t, given := &h.template, cmd.Flags().Changed
	switch {
	case t.Priority < 0 || t.Priority > message.MaxPriority:
		return errors.New("--priority runs from 0 to 9")
	case h.ttl < 0 || h.delay < 0:
		return errors.New("--ttl and --delay cannot be negative")
	case len(t.Format) > 8:
		return errors.New("--format has at most 8 characters")
	}
	h.described = h.binary || given("format") || given("ccsid")
	if h.binary {
		t.Format = message.FormatNone
	}
	if !given("priority") {
		t.Priority = message.QueuePriority
	}
	if h.persistent {
		t.Persistence = message.Persistent
	} else if given("persistent") {
		t.Persistence = message.NotPersistent
	}
	if t.ReplyToQueue != "" {
		t.Type = message.Request
	}
	if t.CorrelID = message.IDFromJMS(h.correlationID); !strings.EqualFold(t.CorrelID.JMS(), h.correlationID) {
		t.JMS.CorrelationID = h.correlationID // the descriptor alone would not give it back
	}
	for _, text := range h.properties {
		name, value, err := parseProperty(text)
		if err != nil {
			return fmt.Errorf("--property %s: %w", text, err)
		}
		t.Properties = t.Properties.With(name, value)
	}
	return nil
}

// assumesText reports whether bodies are taken for UTF-8 text for want of a flag.
func (h *headerFlags) assumesText() bool { return !h.described }

// message returns a message with that body, whose times count from now.
func (h *headerFlags) message(body []byte) *message.Message {
	m := h.template
	m.Body = body
	if h.ttl > 0 {
		m.Expires = time.Now().Add(h.ttl)
	}
	if h.delay > 0 {
		m.NotBefore = time.Now().Add(h.delay)
	}
	if m.Format == message.FormatRFH2 {
		m.Properties = nil
		m.Unpack()
		m.Properties = append(m.Properties, h.template.Properties...)
	}
	return &m
}

const propertyTypes = "string, boolean, byte, short, int, long, float, double and bytes"

func parseProperty(text string) (name string, value any, err error) {
	left, right, hasValue := strings.Cut(text, "=")
	name, kind, _ := strings.Cut(left, ":")
	if !hasValue || name == "" {
		return "", nil, errors.New("write NAME=VALUE or NAME:TYPE=VALUE")
	}
	switch value, err = render.ParseValue(cmp.Or(kind, "string"), right); {
	case errors.Is(err, errors.ErrUnsupported):
		return "", nil, errors.New("the types are " + propertyTypes)
	case err != nil:
		return "", nil, fmt.Errorf("%q is not a valid %s", right, kind)
	}
	return name, value, nil
}
