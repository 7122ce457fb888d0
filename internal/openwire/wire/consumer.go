package wire

// ConsumerInfo opens a consumer or a browser.
type ConsumerInfo struct {
	Header
	ConsumerID           *ConsumerID
	Browser              bool
	Destination          *Destination
	Prefetch             int32
	MaxPending           int32
	DispatchAsync        bool
	Selector             string
	ClientID             string
	SubscriptionName     string
	NoLocal              bool
	Exclusive            bool
	Retroactive          bool
	Priority             uint8 // signed
	BrokerPath           []*BrokerID
	AdditionalPredicate  Structure
	NetworkSubscription  bool
	OptimizedAcknowledge bool
	NoRangeAcks          bool
	NetworkConsumerPath  []*ConsumerID
}

// Type implements Structure.
func (*ConsumerInfo) Type() Type { return TypeConsumerInfo }

func (i *ConsumerInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.ConsumerID)
	c.bool(&i.Browser)
	cached(c, &i.Destination)
	c.int32(&i.Prefetch)
	c.int32(&i.MaxPending)
	c.bool(&i.DispatchAsync)
	c.string(&i.Selector)
	if c.Version >= 10 {
		c.string(&i.ClientID)
	}
	c.string(&i.SubscriptionName)
	c.bool(&i.NoLocal)
	c.bool(&i.Exclusive)
	c.bool(&i.Retroactive)
	c.uint8(&i.Priority)
	array(c, &i.BrokerPath)
	nested(c, &i.AdditionalPredicate)
	c.bool(&i.NetworkSubscription)
	c.bool(&i.OptimizedAcknowledge)
	c.bool(&i.NoRangeAcks)
	array(c, &i.NetworkConsumerPath)
}

// RemoveSubscriptionInfo deletes a durable subscription.
type RemoveSubscriptionInfo struct {
	Header
	ConnectionID     *ConnectionID
	SubscriptionName string
	ClientID         string
}

// Type implements Structure.
func (*RemoveSubscriptionInfo) Type() Type { return TypeRemoveSubscriptionInfo }

func (i *RemoveSubscriptionInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.ConnectionID)
	c.string(&i.SubscriptionName)
	c.string(&i.ClientID)
}

// ConsumerControl changes a consumer's prefetch or, from a broker, closes it.
type ConsumerControl struct {
	Header
	Destination *Destination
	Close       bool
	ConsumerID  *ConsumerID
	Prefetch    int32
	Flush       bool
	Start       bool
	Stop        bool
}

// Type implements Structure.
func (*ConsumerControl) Type() Type { return TypeConsumerControl }

func (k *ConsumerControl) fields(c *coder) {
	k.Header.fields(c)
	nested(c, &k.Destination)
	c.bool(&k.Close)
	nested(c, &k.ConsumerID)
	c.int32(&k.Prefetch)
	c.bool(&k.Flush)
	c.bool(&k.Start)
	c.bool(&k.Stop)
}

// MessagePull asks for one message on behalf of a consumer with no prefetch.
type MessagePull struct {
	Header
	ConsumerID  *ConsumerID
	Destination *Destination
	// Timeout is in milliseconds. Zero waits for ever, and a negative one not at all.
	Timeout       int64
	CorrelationID string
	MessageID     *MessageID
}

// Type implements Structure.
func (*MessagePull) Type() Type { return TypeMessagePull }

func (p *MessagePull) fields(c *coder) {
	p.Header.fields(c)
	cached(c, &p.ConsumerID)
	cached(c, &p.Destination)
	c.int64(&p.Timeout)
	c.string(&p.CorrelationID)
	nested(c, &p.MessageID)
}

// MessageDispatch hands a consumer a message. With none, it ends a browse or a pull.
type MessageDispatch struct {
	Header
	ConsumerID        *ConsumerID
	Destination       *Destination
	Message           *Message
	RedeliveryCounter int32
}

// Type implements Structure.
func (*MessageDispatch) Type() Type { return TypeMessageDispatch }

func (d *MessageDispatch) fields(c *coder) {
	d.Header.fields(c)
	cached(c, &d.ConsumerID)
	cached(c, &d.Destination)
	nested(c, &d.Message)
	c.int32(&d.RedeliveryCounter)
}

// MessageAck says what became of a range of messages, in their order of dispatch.
type MessageAck struct {
	Header
	Destination   *Destination
	TransactionID TransactionID
	ConsumerID    *ConsumerID
	Kind          AckKind
	First         *MessageID // nil means the oldest outstanding
	Last          *MessageID
	Count         int32
	PoisonCause   *Exception
}

// AckKind is what a MessageAck says about its messages.
type AckKind uint8

// The kinds of acknowledgement.
const (
	AckDelivered   AckKind = iota // handed to the application, not yet consumed
	AckPoison                     // given up on
	AckStandard                   // consumed
	AckRedelivered                // handed to the application again
	AckIndividual                 // Last alone was consumed
	AckUnmatched                  // not wanted by a network bridge
	AckExpired                    // found to have expired
)

// Type implements Structure.
func (*MessageAck) Type() Type { return TypeMessageAck }

func (a *MessageAck) fields(c *coder) {
	a.Header.fields(c)
	cached(c, &a.Destination)
	cached(c, &a.TransactionID)
	cached(c, &a.ConsumerID)
	c.uint8((*uint8)(&a.Kind))
	nested(c, &a.First)
	nested(c, &a.Last)
	c.int32(&a.Count)
	c.exception(&a.PoisonCause)
}
