// Package wire is the OpenWire codec: framing, negotiation, and the tight and
// loose encodings of versions 9 to 12, with or without the marshal cache.
//
// Each structure lists its fields once, in its fields method. The same list
// serves both encodings and both directions.
package wire

// Type is the byte that says which structure follows.
type Type uint8

// The types of structure.
const (
	TypeNull                   Type = 0
	TypeWireFormatInfo         Type = 1
	TypeBrokerInfo             Type = 2
	TypeConnectionInfo         Type = 3
	TypeSessionInfo            Type = 4
	TypeConsumerInfo           Type = 5
	TypeProducerInfo           Type = 6
	TypeTransactionInfo        Type = 7
	TypeDestinationInfo        Type = 8
	TypeRemoveSubscriptionInfo Type = 9
	TypeKeepAliveInfo          Type = 10
	TypeShutdownInfo           Type = 11
	TypeRemoveInfo             Type = 12
	TypeFlushCommand           Type = 15
	TypeConnectionError        Type = 16
	TypeConsumerControl        Type = 17
	TypeConnectionControl      Type = 18
	TypeProducerAck            Type = 19
	TypeMessagePull            Type = 20
	TypeMessageDispatch        Type = 21
	TypeMessageAck             Type = 22
	TypePlainMessage           Type = 23
	TypeBytesMessage           Type = 24
	TypeMapMessage             Type = 25
	TypeObjectMessage          Type = 26
	TypeStreamMessage          Type = 27
	TypeTextMessage            Type = 28
	TypeBlobMessage            Type = 29
	TypeResponse               Type = 30
	TypeExceptionResponse      Type = 31
	TypeDataArrayResponse      Type = 33
	TypeIntegerResponse        Type = 34
	TypeQueue                  Type = 100
	TypeTopic                  Type = 101
	TypeTempQueue              Type = 102
	TypeTempTopic              Type = 103
	TypeMessageID              Type = 110
	TypeLocalTransactionID     Type = 111
	TypeXATransactionID        Type = 112
	TypeConnectionID           Type = 120
	TypeSessionID              Type = 121
	TypeConsumerID             Type = 122
	TypeProducerID             Type = 123
	TypeBrokerID               Type = 124
)

func (t Type) isMessage() bool { return t >= TypePlainMessage && t <= TypeBlobMessage }

// Structure is anything that OpenWire can carry. Absent strings are empty, and
// other absent fields are nil.
type Structure interface {
	Type() Type
	fields(c *coder)
}

// Command is a structure that may ask for a response.
type Command interface {
	Structure
	Head() *Header
}

// Header opens every command.
type Header struct {
	CommandID        int32
	ResponseRequired bool
}

// Head returns the header of a command.
func (h *Header) Head() *Header { return h }

func (h *Header) fields(c *coder) {
	c.int32(&h.CommandID)
	c.bool(&h.ResponseRequired)
}

// newStructure returns an empty structure of that type, or nil if it is unknown.
func newStructure(t Type) Structure {
	switch {
	case t.isMessage():
		return &Message{Kind: t}
	case t >= TypeQueue && t <= TypeTempTopic:
		return &Destination{Kind: t}
	case constructors[t] != nil:
		return constructors[t]()
	}
	return nil
}

func construct[S any, P interface {
	*S
	Structure
}]() Structure {
	return P(new(S))
}

var constructors = [256]func() Structure{
	TypeWireFormatInfo:         construct[WireFormatInfo],
	TypeBrokerInfo:             construct[BrokerInfo],
	TypeConnectionInfo:         construct[ConnectionInfo],
	TypeSessionInfo:            construct[SessionInfo],
	TypeConsumerInfo:           construct[ConsumerInfo],
	TypeProducerInfo:           construct[ProducerInfo],
	TypeTransactionInfo:        construct[TransactionInfo],
	TypeDestinationInfo:        construct[DestinationInfo],
	TypeRemoveSubscriptionInfo: construct[RemoveSubscriptionInfo],
	TypeKeepAliveInfo:          construct[KeepAliveInfo],
	TypeShutdownInfo:           construct[ShutdownInfo],
	TypeRemoveInfo:             construct[RemoveInfo],
	TypeFlushCommand:           construct[FlushCommand],
	TypeConnectionError:        construct[ConnectionError],
	TypeConsumerControl:        construct[ConsumerControl],
	TypeConnectionControl:      construct[ConnectionControl],
	TypeProducerAck:            construct[ProducerAck],
	TypeMessagePull:            construct[MessagePull],
	TypeMessageDispatch:        construct[MessageDispatch],
	TypeMessageAck:             construct[MessageAck],
	TypeResponse:               construct[Response],
	TypeExceptionResponse:      construct[ExceptionResponse],
	TypeDataArrayResponse:      construct[DataArrayResponse],
	TypeIntegerResponse:        construct[IntegerResponse],
	TypeMessageID:              construct[MessageID],
	TypeLocalTransactionID:     construct[LocalTransactionID],
	TypeXATransactionID:        construct[XATransactionID],
	TypeConnectionID:           construct[ConnectionID],
	TypeSessionID:              construct[SessionID],
	TypeConsumerID:             construct[ConsumerID],
	TypeProducerID:             construct[ProducerID],
	TypeBrokerID:               construct[BrokerID],
}
