package openwire

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/tagged"
	"github.com/waybillmq/waybill/message"
)

// outbound converts deliveries to dispatches without allocating. Each
// conversion overwrites the one before.
type outbound struct {
	outboundFields
	properties []byte
}

type outboundFields struct {
	dispatch                       wire.MessageDispatch
	message                        wire.Message
	id                             wire.MessageID
	producer                       wire.ProducerID
	destination, original, replyTo wire.Destination
}

// forget lets go of the last message.
func (o *outbound) forget() { o.outboundFields = outboundFields{} }

// retained returns the size of the buffer.
func (o *outbound) retained() int { return cap(o.properties) }

func (o *outbound) convert(s *Server, consumer *wire.ConsumerID, e *entry) (*wire.MessageDispatch, error) {
	m := e.delivery.Message
	h := m.Headers()
	producer, sequence, native := e.identity()
	o.producer, o.id = producer, wire.MessageID{Producer: &o.producer, Sequence: sequence, BrokerSequence: e.sequence}
	if !native {
		o.id.Text = h.MessageID
		if request, ok := s.requests.jmsID(m.CorrelID); ok {
			h.CorrelationID = request
		}
	}
	o.message = wire.Message{
		ProducerID: &o.producer, MessageID: &o.id, Destination: &o.destination,
		GroupID: h.GroupID, GroupSequence: h.GroupSeq, FirstInGroup: e.delivery.FirstInGroup,
		CorrelationID: h.CorrelationID, JMSType: h.Type, UserID: m.UserID,
		Persistent: m.Persistence == message.Persistent, Priority: uint8(min(m.Priority, message.MaxPriority)),
		Timestamp: unixMilli(h.Timestamp), Expiration: unixMilli(h.Expiration), BrokerInTime: unixMilli(m.PutTime),
		RedeliveryCounter: int32(e.delivery.BackoutCount),
	}
	o.setDestinations(s, e.source.destination, m, &h)
	o.setBody(m, h.Body)
	if properties := applicationProperties(m.Properties); len(properties) > 0 {
		var err error
		if o.properties, err = properties.AppendTagged(o.properties[:0]); err != nil {
			return nil, err
		}
		o.message.Properties = o.properties
	}
	o.dispatch = wire.MessageDispatch{
		ConsumerID: consumer, Destination: &o.destination, Message: &o.message, RedeliveryCounter: o.message.RedeliveryCounter,
	}
	return &o.dispatch, checkLengths(o.id.Text, producer.Connection, h.GroupID, h.CorrelationID, h.Type, m.UserID,
		o.destination.Name, o.original.Name, o.replyTo.Name)
}

// applicationProperties leaves out those in the other folders of an RFH2.
func applicationProperties(all message.Properties) message.Properties {
	inFolder := func(p message.Property) bool { return p.Folder != "" }
	if !slices.ContainsFunc(all, inFolder) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), inFolder)
}

func checkLengths(headers ...string) error {
	for _, text := range headers {
		if len(text) > wire.MaxStringLength/2 && tagged.ModifiedLen(text) > wire.MaxStringLength {
			return fmt.Errorf("a JMS header has %d bytes, and OpenWire carries at most %d", len(text), wire.MaxStringLength)
		}
	}
	return nil
}

func unixMilli(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// setDestinations names the place that the message is read from as its
// destination, and the one that it was sent to, if that differs, as the original.
func (o *outbound) setDestinations(s *Server, from wire.Destination, m *message.Message, h *message.JMS) {
	o.destination, o.original, o.replyTo = from, wire.Destination{}, wire.Destination{}
	if from.Kind == wire.TypeTopic && m.Topic != "" {
		o.destination.Name = m.Topic
	}
	original := h.OriginalDestination
	if original.Kind == message.NoDestination {
		original = h.Destination
	}
	if original.Kind != message.NoDestination {
		if o.original = s.wireDestination(original); o.original != o.destination {
			o.message.OriginalDestination = &o.original
		}
	}
	if h.ReplyTo.Kind != message.NoDestination {
		o.replyTo = s.wireDestination(h.ReplyTo)
		o.message.ReplyTo = &o.replyTo
	}
}

// setBody falls back on a BytesMessage with the body as it is stored when that
// is not what its type claims, so that the reader loses nothing.
func (o *outbound) setBody(m *message.Message, body message.BodyType) {
	w := &o.message
	w.Kind, w.Content = wire.TypePlainMessage+wire.Type(slices.Index(bodyTypes[wire.TypePlainMessage:], body)), m.Body
	var err error
	switch {
	case m.Layout == message.Absent:
		w.Content = nil
		return
	case m.Layout == message.Deflated:
		w.Compressed = true
	case body == message.TextBody:
		w.Content, err = validText(m)
		w.BareText = err == nil
	case body == message.MapBody || body == message.StreamBody:
		w.Content, err = m.TaggedBody()
	case body == message.NoBody && len(m.Body) == 0, body == message.ObjectBody && len(m.Body) == 0:
		w.Content = nil
		return
	}
	if err != nil {
		w.Kind, w.Content = wire.TypeBytesMessage, m.Body
	}
	if w.Content == nil {
		w.Content = []byte{}
	}
}

func validText(m *message.Message) ([]byte, error) {
	text, err := m.TextBytes()
	if err != nil {
		return nil, err
	}
	// A Java string can hold half a surrogate pair, so an OpenWire sender's text goes unchecked.
	if !m.DeadLetterOnExpiry && !utf8.Valid(text) {
		return nil, message.ErrNotConverted
	}
	return text, nil
}

// identity returns the producer and sequence by which a client knows the
// message. native says that they also spell its JMSMessageID.
//
// A failover client remembers identities, to pass over what it gets twice. So
// one that is made up must be the same each time, and its sequences must not
// jump far: the client's memory of a producer is a sliding window.
func (e *entry) identity() (producer wire.ProducerID, sequence int64, native bool) {
	m := e.delivery.Message
	if e.disguised {
		return wire.ProducerID{Connection: "ID:again", Value: e.sequence}, 1, false
	}
	if producer, sequence, ok := parseMessageID(m.JMS.MessageID); ok {
		return producer, sequence, true
	}
	// The ids that a queue manager makes differ only in their last eight bytes, which count up.
	const sequenceBits = 12
	word := func(i int) int64 { return int64(binary.BigEndian.Uint64(m.ID[8*i:])) }
	producer = wire.ProducerID{Connection: "ID:mq", Session: word(0)*31 + word(1), Value: word(2) >> sequenceBits}
	return producer, word(2) & (1<<sequenceBits - 1), false
}

// parseMessageID is the reverse of formatMessageID.
func parseMessageID(text string) (producer wire.ProducerID, sequence int64, ok bool) {
	for _, number := range [...]*int64{&sequence, &producer.Value, &producer.Session} {
		colon := strings.LastIndexByte(text, ':')
		if colon <= 0 || text[:colon] == "ID" { // spares MQ's ids the cost of a parse error
			return wire.ProducerID{}, 0, false
		}
		digits := text[colon+1:]
		n, err := strconv.ParseInt(digits, 10, 64)
		// A number with a plus or a leading zero would come back spelled differently.
		if err != nil || digits[0] == '+' || len(digits) > 1 && strings.TrimPrefix(digits, "-")[0] == '0' {
			return wire.ProducerID{}, 0, false
		}
		*number, text = n, text[:colon]
	}
	producer.Connection = text
	return producer, sequence, true
}
