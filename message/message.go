// Package message is Waybill's one message model: a descriptor, JMS headers,
// typed properties and a body. Every protocol converts to and from it.
//
// An RFH2 is a way of presenting the JMS headers and properties to a reader.
// It is taken apart when a message arrives and is part of Body only if
// it is malformed.
package message

import "time"

// Message is one message. Once put, it is shared between readers and must not
// be changed; copy the struct to derive another.
type Message struct {
	Descriptor
	JMS        JMS
	Properties Properties

	// Topic is the topic string of a publication, and empty otherwise.
	Topic string
	// Retained marks a publication that a subscriber gets from before it subscribed.
	Retained bool
	// NotBefore hides the message from readers until then. Zero means at once.
	NotBefore time.Time
	// DeadLetterOnExpiry keeps a persistent message that expires, as
	// ActiveMQ's clients expect. Otherwise it is discarded.
	DeadLetterOnExpiry bool

	// Layout says how Body is written. The descriptor's Format, CCSID and
	// Encoding describe the body in its Plain layout.
	Layout Layout
	Body   []byte
}

// Size returns the bytes that count against MAXMSGL: the body as it is stored,
// the names and values of the properties, and the JMS headers that hold an
// application's own text.
func (m *Message) Size() int {
	return len(m.Body) + entriesSize(m.Properties) + len(m.JMS.CorrelationID) + len(m.JMS.Type) + len(m.JMS.GroupID)
}

// Layout is the way a body is written. A body keeps its sender's layout until a
// reader needs another.
type Layout uint8

const (
	// Plain is what an MQ application reads: bare text or bytes, and XML for
	// map and stream bodies.
	Plain Layout = iota
	// Tagged is a map or stream body as OpenWire's tagged values.
	Tagged
	// Deflated is any body as a compressing OpenWire client sent it.
	Deflated
	// Absent is a JMS body that was never set, which differs from an empty one.
	Absent
)

// JMS holds the JMS headers that a descriptor cannot carry whole. It is zero
// for a message from a non-JMS sender.
type JMS struct {
	Body BodyType
	// MessageID is set when the sender chose its own id, as ActiveMQ's clients
	// do. Otherwise the JMS id is that of the descriptor.
	MessageID   string
	Destination Destination
	ReplyTo     Destination
	// OriginalDestination is where a copied or dead-lettered message was sent.
	OriginalDestination Destination
	Timestamp           time.Time
	Expiration          time.Time
	CorrelationID       string
	Type                string
	GroupID             string
	GroupSeq            int32
}

// BodyType is the JMS interface that a message implements.
type BodyType uint8

// The body types. NotJMS leaves the choice to the descriptor's Format.
const (
	NotJMS BodyType = iota
	NoBody
	TextBody
	BytesBody
	MapBody
	StreamBody
	ObjectBody
)

// Destination names a queue or a topic. The zero value names nothing.
type Destination struct {
	Kind DestinationKind
	Name string
	// QMgr is the queue manager of a queue; empty means the local one.
	QMgr string
	// Options is the query of an IBM destination URI, without its "?".
	Options string
}

// DestinationKind tells queues from topics, and lasting from temporary ones.
type DestinationKind uint8

// The kinds of destination.
const (
	NoDestination DestinationKind = iota
	Queue
	Topic
	TemporaryQueue
	TemporaryTopic
)
