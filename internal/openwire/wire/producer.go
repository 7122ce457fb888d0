package wire

// ProducerInfo opens a producer.
type ProducerInfo struct {
	Header
	ProducerID    *ProducerID
	Destination   *Destination // nil if each message names its own
	BrokerPath    []*BrokerID
	DispatchAsync bool
	// WindowSize, if positive, is how many bytes the producer sends
	// asynchronously before it waits for a ProducerAck.
	WindowSize int32
}

// Type implements Structure.
func (*ProducerInfo) Type() Type { return TypeProducerInfo }

func (i *ProducerInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.ProducerID)
	cached(c, &i.Destination)
	array(c, &i.BrokerPath)
	c.bool(&i.DispatchAsync)
	c.int32(&i.WindowSize)
}

// ProducerAck gives a producer back part of its window.
type ProducerAck struct {
	Header
	ProducerID *ProducerID
	Size       int32
}

// Type implements Structure.
func (*ProducerAck) Type() Type { return TypeProducerAck }

func (a *ProducerAck) fields(c *coder) {
	a.Header.fields(c)
	nested(c, &a.ProducerID)
	c.int32(&a.Size)
}

// Message is a message of any body type. Times are in milliseconds since 1970.
type Message struct {
	Header
	Kind                  Type // TypePlainMessage to TypeBlobMessage
	ProducerID            *ProducerID
	Destination           *Destination
	TransactionID         TransactionID
	OriginalDestination   *Destination
	MessageID             *MessageID
	OriginalTransactionID TransactionID
	GroupID               string
	GroupSequence         int32
	CorrelationID         string
	Persistent            bool
	Expiration            int64
	Priority              uint8
	ReplyTo               *Destination
	Timestamp             int64
	JMSType               string
	Content               []byte
	BareText              bool      // has an encoder take Content as UTF-8, and give it a text message's layout
	Properties            []byte    // a primitive map
	Data                  Structure // the subject of an advisory
	TargetConsumerID      *ConsumerID
	Compressed            bool
	RedeliveryCounter     int32
	BrokerPath            []*BrokerID
	Arrival               int64
	UserID                string
	ReceivedByBridge      bool
	Droppable             bool
	Cluster               []*BrokerID
	BrokerInTime          int64
	BrokerOutTime         int64
	FirstInGroup          bool

	BlobURL, BlobMIMEType string
	BlobDeletedByBroker   bool
}

// Type implements Structure.
func (m *Message) Type() Type { return m.Kind }

// WindowCost returns what a client charges to its producer's window for the message.
func (m *Message) WindowCost() int32 { return int32(1024 + len(m.Content) + len(m.Properties)) }

func (m *Message) fields(c *coder) {
	m.Header.fields(c)
	cached(c, &m.ProducerID)
	cached(c, &m.Destination)
	cached(c, &m.TransactionID)
	cached(c, &m.OriginalDestination)
	nested(c, &m.MessageID)
	cached(c, &m.OriginalTransactionID)
	c.string(&m.GroupID)
	c.int32(&m.GroupSequence)
	c.string(&m.CorrelationID)
	c.bool(&m.Persistent)
	c.int64(&m.Expiration)
	c.uint8(&m.Priority)
	nested(c, &m.ReplyTo)
	c.int64(&m.Timestamp)
	c.string(&m.JMSType)
	if m.BareText {
		c.text(m.Content)
	} else {
		c.bytes(&m.Content)
	}
	c.bytes(&m.Properties)
	nested(c, &m.Data)
	cached(c, &m.TargetConsumerID)
	c.bool(&m.Compressed)
	c.int32(&m.RedeliveryCounter)
	array(c, &m.BrokerPath)
	c.int64(&m.Arrival)
	c.string(&m.UserID)
	c.bool(&m.ReceivedByBridge)
	c.bool(&m.Droppable)
	array(c, &m.Cluster)
	c.int64(&m.BrokerInTime)
	c.int64(&m.BrokerOutTime)
	if c.Version >= 10 {
		c.bool(&m.FirstInGroup)
	}
	if m.Kind == TypeBlobMessage {
		c.string(&m.BlobURL)
		c.string(&m.BlobMIMEType)
		c.bool(&m.BlobDeletedByBroker)
	}
}
