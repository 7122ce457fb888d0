package openwire

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/tagged"
	"github.com/waybillmq/waybill/message"
)

// A text body starts with its length.
const textLengthSize = 4

// javaApplication is the PutApplType of a JMS sender.
const javaApplication = 28

var bodyTypes = [...]message.BodyType{
	wire.TypePlainMessage:  message.NoBody,
	wire.TypeBytesMessage:  message.BytesBody,
	wire.TypeMapMessage:    message.MapBody,
	wire.TypeObjectMessage: message.ObjectBody,
	wire.TypeStreamMessage: message.StreamBody,
	wire.TypeTextMessage:   message.TextBody,
}

// toModel converts a message that a client sent. The result keeps w's content.
func toModel(w *wire.Message) (*message.Message, error) {
	if w.Kind == wire.TypeBlobMessage {
		return nil, unsupported("BlobMessage", "send a BytesMessage, or the address of the data as text")
	}
	if w.MessageID == nil || w.MessageID.Producer == nil {
		return nil, object.Errorf(object.DescriptorError, "the message has no id")
	}
	properties, err := message.ParseTagged(w.Properties)
	if err != nil {
		return nil, object.Errorf(object.HeaderError, "the message's properties cannot be read: %v", err)
	}
	m := &message.Message{
		Descriptor: message.NewDescriptor(),
		JMS: message.JMS{
			Body:                bodyTypes[w.Kind],
			MessageID:           formatMessageID(w.MessageID),
			Destination:         modelDestination(w.Destination),
			ReplyTo:             modelDestination(w.ReplyTo),
			OriginalDestination: modelDestination(w.OriginalDestination),
			Timestamp:           timeOf(w.Timestamp),
			Expiration:          timeOf(w.Expiration),
			CorrelationID:       w.CorrelationID,
			Type:                w.JMSType,
			GroupID:             w.GroupID,
			GroupSeq:            w.GroupSequence,
		},
		Properties:         properties,
		DeadLetterOnExpiry: true,
	}
	m.Priority = min(message.Priority(w.Priority), message.MaxPriority)
	m.Persistence = message.NotPersistent
	if w.Persistent {
		m.Persistence = message.Persistent
	}
	m.FillDescriptor()
	return m, setBody(m, w)
}

func setBody(m *message.Message, w *wire.Message) error {
	m.Body = w.Content
	switch {
	case w.Content == nil:
		m.Layout = message.Absent
	case w.Compressed:
		m.Layout = message.Deflated
	case w.Kind == wire.TypeMapMessage || w.Kind == wire.TypeStreamMessage:
		m.Layout = message.Tagged
	case w.Kind == wire.TypeTextMessage:
		return setText(m, w.Content)
	}
	return nil
}

func setText(m *message.Message, content []byte) error {
	if len(content) >= textLengthSize {
		switch length := int(int32(binary.BigEndian.Uint32(content))); length {
		case len(content) - textLengthSize:
			m.Body = tagged.Standard(content[textLengthSize:])
			return nil
		case -1:
			m.Layout, m.Body = message.Absent, nil
			return nil
		}
	}
	return object.Errorf(object.DataLengthError, "the text body's length field does not match its size")
}

func timeOf(unixMilli int64) time.Time {
	if unixMilli <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(unixMilli)
}

// formatMessageID returns the JMSMessageID that the sender's application saw.
func formatMessageID(id *wire.MessageID) string {
	if id.Text != "" {
		return id.Text
	}
	var scratch [128]byte
	text := append(scratch[:0], id.Producer.Connection...)
	for _, n := range [...]int64{id.Producer.Session, id.Producer.Value, id.Sequence} {
		text = strconv.AppendInt(append(text, ':'), n, 10)
	}
	return string(text)
}
