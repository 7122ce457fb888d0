package client

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

func parseDestination(uri string) (message.Destination, error) {
	d := message.ParseDestination(uri)
	if d.Name == "" || d.IsQueue() && max(len(d.Name), len(d.QMgr)) > object.MaxNameLength {
		return d, failuref(object.ObjectNameError, "a name is needed, and a queue's has at most %d bytes", object.MaxNameLength)
	}
	return d, nil
}

func objectFor(d message.Destination) mqwire.Object {
	if d.IsTopic() {
		return mqwire.Object{Type: mqwire.ObjectTopic, Topic: mqwire.VarString{Text: d.Name}}
	}
	return mqwire.Object{Type: mqwire.ObjectQueue, Name: d.Name, QMgr: d.QMgr}
}

func (l *link) open(ctx context.Context, open *mqwire.Open) (mqwire.Handle, error) {
	open.Options |= mqwire.OpenFailIfQuiescing
	opened := mqiCall(mqwire.TypeOpen, 0, open)
	if err := l.do(ctx, opened); err != nil {
		return mqwire.NoHandle, err
	}
	return opened.head.Handle, nil
}

func (l *link) closeHandle(ctx context.Context, h mqwire.Handle, options mqwire.CloseOptions) error {
	closing := mqiCall(mqwire.TypeClose, h, &options)
	closing.answer = &closing.head
	return l.do(ctx, closing)
}

// overrides are the options of a destination URI, which outrank the connection
// and the message.
type overrides struct {
	target      Target
	persistence *message.Persistence
	priority    *message.Priority
	lifetime    *time.Duration // zero is unlimited
}

// In a URI, these values leave the choice to the queue and to the message.
const (
	asQueue   = -1
	asMessage = -2
)

var uriPersistence = map[int]message.Persistence{
	asQueue: message.QueuePersistence, 1: message.NotPersistent, 2: message.Persistent,
}

func (o *overrides) parse(options string) error {
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == '&' }) {
		name, text, _ := strings.Cut(option, "=")
		if n, err := strconv.Atoi(text); err != nil || !o.set(name, n) {
			return failuref(object.OptionsError, "the destination option %q is not supported", option)
		}
	}
	return nil
}

func (o *overrides) set(name string, n int) (valid bool) {
	switch name {
	case "targetClient":
		o.target = Target(n)
		return n == 0 || n == 1
	case "persistence":
		if p, ok := uriPersistence[n]; ok {
			o.persistence, valid = &p, true
		}
	case "priority":
		if n >= asQueue && n <= int(message.MaxPriority) {
			o.priority, valid = new(message.Priority(n)), true
		}
	case "expiry":
		if n >= 0 {
			o.lifetime, valid = new(time.Duration(n)*time.Millisecond), true
		}
	case "CCSID", "encoding", "failIfQuiesce", "mdReadEnabled", "mdWriteEnabled", "mdMessageContext", "messageBody",
		"putAsyncAllowed", "readAheadAllowed", "readAheadClosePolicy", "receiveCCSID", "receiveConversion", "wildcardFormat":
		return true // settings of IBM's client, which come along in a reply-to
	default:
		return false
	}
	return valid || n == asMessage
}

func (o *overrides) apply(m *message.Message, now time.Time) {
	if o.persistence != nil {
		m.Persistence = *o.persistence
	}
	if o.priority != nil {
		m.Priority = *o.priority
	}
	if o.lifetime != nil {
		if m.Expires = (time.Time{}); *o.lifetime > 0 {
			m.Expires = now.Add(*o.lifetime)
		}
	}
}
