package wire

import "fmt"

// maxXIDPart is far above the 64 bytes that XA allows. It bounds what a peer
// can leave in the marshal cache.
const maxXIDPart = 1024

// Identifier is a structure that names something. Only identifiers go into the
// marshal cache, so a decoded one is shared between commands and must not be
// changed.
type Identifier interface {
	Structure
	key() cacheKey
}

// Destination names a queue or a topic, or several with commas between them.
type Destination struct {
	Kind Type // TypeQueue, TypeTopic, TypeTempQueue or TypeTempTopic
	Name string
}

// Type implements Structure.
func (d *Destination) Type() Type      { return d.Kind }
func (d *Destination) key() cacheKey   { return cacheKey{kind: d.Kind, text: d.Name} }
func (d *Destination) fields(c *coder) { c.string(&d.Name) }

// BrokerID identifies a broker. XA clients compare it to tell resource managers apart.
type BrokerID struct{ Value string }

// Type implements Structure.
func (*BrokerID) Type() Type         { return TypeBrokerID }
func (id *BrokerID) key() cacheKey   { return cacheKey{kind: TypeBrokerID, text: id.Value} }
func (id *BrokerID) fields(c *coder) { c.string(&id.Value) }

// ConnectionID identifies a JMS connection, and outlives its socket under failover.
type ConnectionID struct{ Value string }

// Type implements Structure.
func (*ConnectionID) Type() Type         { return TypeConnectionID }
func (id *ConnectionID) key() cacheKey   { return cacheKey{kind: TypeConnectionID, text: id.Value} }
func (id *ConnectionID) fields(c *coder) { c.string(&id.Value) }

// SessionID identifies a session.
type SessionID struct {
	Connection string
	Value      int64
}

// Type implements Structure.
func (*SessionID) Type() Type       { return TypeSessionID }
func (id *SessionID) key() cacheKey { return cacheKey{id.Connection, id.Value, 0, TypeSessionID} }

func (id *SessionID) fields(c *coder) {
	c.string(&id.Connection)
	c.int64(&id.Value)
}

// ConsumerID identifies a consumer.
type ConsumerID struct {
	Connection     string
	Session, Value int64
}

// Type implements Structure.
func (*ConsumerID) Type() Type { return TypeConsumerID }

func (id *ConsumerID) key() cacheKey {
	return cacheKey{id.Connection, id.Session, id.Value, TypeConsumerID}
}

func (id *ConsumerID) fields(c *coder) {
	c.string(&id.Connection)
	c.int64(&id.Session)
	c.int64(&id.Value)
}

// ProducerID identifies a producer.
type ProducerID struct {
	Connection     string
	Session, Value int64
}

// Type implements Structure.
func (*ProducerID) Type() Type { return TypeProducerID }

func (id *ProducerID) key() cacheKey {
	return cacheKey{id.Connection, id.Session, id.Value, TypeProducerID}
}

// The numbers come in the opposite order to a ConsumerID's.
func (id *ProducerID) fields(c *coder) {
	c.string(&id.Connection)
	c.int64(&id.Value)
	c.int64(&id.Session)
}

// MessageID identifies a message by its producer and that producer's sequence.
type MessageID struct {
	// Text, if set, is what applications see as JMSMessageID.
	Text           string
	Producer       *ProducerID
	Sequence       int64
	BrokerSequence int64
}

// Type implements Structure.
func (*MessageID) Type() Type { return TypeMessageID }

func (id *MessageID) fields(c *coder) {
	if c.Version >= 10 {
		c.string(&id.Text)
	}
	cached(c, &id.Producer)
	c.int64(&id.Sequence)
	c.int64(&id.BrokerSequence)
}

// TransactionID is a *LocalTransactionID or an *XATransactionID.
type TransactionID interface {
	Identifier
	transaction()
}

// LocalTransactionID identifies the transaction of a transacted session.
type LocalTransactionID struct {
	Value      int64
	Connection *ConnectionID
}

// Type implements Structure.
func (*LocalTransactionID) Type() Type   { return TypeLocalTransactionID }
func (*LocalTransactionID) transaction() {}

func (id *LocalTransactionID) key() cacheKey {
	if id.Connection == nil {
		return cacheKey{"", id.Value, 0, TypeLocalTransactionID}
	}
	return cacheKey{id.Connection.Value, id.Value, 1, TypeLocalTransactionID}
}

func (id *LocalTransactionID) fields(c *coder) {
	c.int64(&id.Value)
	cached(c, &id.Connection)
}

// XATransactionID identifies a branch of a global transaction.
type XATransactionID struct {
	Format         int32
	Global, Branch []byte
}

// Type implements Structure.
func (*XATransactionID) Type() Type   { return TypeXATransactionID }
func (*XATransactionID) transaction() {}

func (id *XATransactionID) key() cacheKey {
	return cacheKey{string(id.Global) + string(id.Branch), int64(id.Format), int64(len(id.Global)), TypeXATransactionID}
}

func (id *XATransactionID) fields(c *coder) {
	c.int32(&id.Format)
	c.bytes(&id.Global)
	c.bytes(&id.Branch)
	if len(id.Global) > maxXIDPart || len(id.Branch) > maxXIDPart {
		c.fail(fmt.Errorf("an XA transaction id has a part of more than %d bytes", maxXIDPart))
	}
}
