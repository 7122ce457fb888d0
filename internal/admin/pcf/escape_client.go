package pcf

import (
	"cmp"
	"strings"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Escape has a command server run one MQSC command. send puts the request on
// the command queue, and receive gets the next reply to it.
func Escape(command string, send func(*message.Message) error, receive func() (*message.Message, error)) (mqsc.Response, error) {
	request := &message.Message{Descriptor: message.NewDescriptor()}
	request.Type, request.Format, request.Persistence = message.Request, message.FormatAdmin, message.NotPersistent
	request.Body = packet{
		typ: typeCommand, version: 1, command: escapeCommand, sequence: 1, control: controlLast,
		parameters: []parameter{intParameter(escapeType, escapeMQSC), {kind: kindString, id: escapeText, texts: []string{command}}},
	}.encode(orderOf(request.Encoding))
	if err := send(request); err != nil {
		return mqsc.Response{}, err
	}

	var text strings.Builder
	var reason object.Reason
	for last := false; !last; {
		m, err := receive()
		if err != nil {
			return mqsc.Response{}, err
		}
		reply, err := decode(m.Body, orderOf(m.Encoding))
		if err != nil {
			return mqsc.Response{}, err
		}
		for _, p := range reply.parameters {
			if p.id == escapeText && p.kind == kindString {
				text.WriteString(strings.TrimRight(p.texts[0], " \n\x00") + "\n")
			}
		}
		reason, last = cmp.Or(reason, object.Reason(reply.reason)), reply.control == controlLast
	}
	if reason == object.None {
		return mqsc.Response{Text: text.String()}, nil
	}
	return mqsc.Response{Outcome: mqsc.Failed, Reason: reason, Text: cmp.Or(text.String(), reason.Error()+"\n")}, nil
}
