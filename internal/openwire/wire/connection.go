package wire

// BrokerInfo introduces a broker. From a peer, it opens a network bridge.
type BrokerInfo struct {
	Header
	BrokerID          *BrokerID
	URL               string
	Peers             []*BrokerInfo
	Name              string
	Slave             bool
	Master            bool
	FaultTolerant     bool
	Duplex            bool
	Network           bool
	ConnectionID      int64
	UploadURL         string
	NetworkProperties string
}

// Type implements Structure.
func (*BrokerInfo) Type() Type { return TypeBrokerInfo }

func (b *BrokerInfo) fields(c *coder) {
	b.Header.fields(c)
	cached(c, &b.BrokerID)
	c.string(&b.URL)
	array(c, &b.Peers)
	c.string(&b.Name)
	c.bool(&b.Slave)
	c.bool(&b.Master)
	c.bool(&b.FaultTolerant)
	c.bool(&b.Duplex)
	c.bool(&b.Network)
	c.int64(&b.ConnectionID)
	c.string(&b.UploadURL)
	c.string(&b.NetworkProperties)
}

// ConnectionInfo opens a JMS connection.
type ConnectionInfo struct {
	Header
	ConnectionID      *ConnectionID
	ClientID          string
	Password          string
	UserName          string
	BrokerPath        []*BrokerID
	MasterConnector   bool
	Manageable        bool
	ClientMaster      bool
	FaultTolerant     bool
	FailoverReconnect bool
	ClientIP          string
}

// Type implements Structure.
func (*ConnectionInfo) Type() Type { return TypeConnectionInfo }

func (i *ConnectionInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.ConnectionID)
	c.string(&i.ClientID)
	c.string(&i.Password)
	c.string(&i.UserName)
	array(c, &i.BrokerPath)
	c.bool(&i.MasterConnector)
	c.bool(&i.Manageable)
	c.bool(&i.ClientMaster)
	c.bool(&i.FaultTolerant)
	c.bool(&i.FailoverReconnect)
	c.string(&i.ClientIP)
}

// ConnectionControl steers a failover client, which also sends one when it reconnects.
type ConnectionControl struct {
	Header
	Close            bool
	Exit             bool
	FaultTolerant    bool
	Resume           bool
	Suspend          bool
	ConnectedBrokers string
	ReconnectTo      string
	Rebalance        bool
	Token            []byte
}

// Type implements Structure.
func (*ConnectionControl) Type() Type { return TypeConnectionControl }

func (k *ConnectionControl) fields(c *coder) {
	k.Header.fields(c)
	c.bool(&k.Close)
	c.bool(&k.Exit)
	c.bool(&k.FaultTolerant)
	c.bool(&k.Resume)
	c.bool(&k.Suspend)
	c.string(&k.ConnectedBrokers)
	c.string(&k.ReconnectTo)
	c.bool(&k.Rebalance)
	c.bytes(&k.Token)
}

// ConnectionError reports the failure of a command that asked for no response.
type ConnectionError struct {
	Header
	Exception    *Exception
	ConnectionID *ConnectionID
}

// Type implements Structure.
func (*ConnectionError) Type() Type { return TypeConnectionError }

func (e *ConnectionError) fields(c *coder) {
	e.Header.fields(c)
	c.exception(&e.Exception)
	nested(c, &e.ConnectionID)
}

// SessionInfo opens a session.
type SessionInfo struct {
	Header
	SessionID *SessionID
}

// Type implements Structure.
func (*SessionInfo) Type() Type { return TypeSessionInfo }

func (i *SessionInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.SessionID)
}

// RemoveInfo closes a connection, session, consumer or producer, with all it owns.
type RemoveInfo struct {
	Header
	Object Identifier
	// LastDelivered is the BrokerSequence of the last message that the
	// application was handed, or LastDeliveredUnknown.
	LastDelivered int64
}

// LastDeliveredUnknown says that the application may have seen any message.
const LastDeliveredUnknown = -2

// Type implements Structure.
func (*RemoveInfo) Type() Type { return TypeRemoveInfo }

func (i *RemoveInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.Object)
	c.int64(&i.LastDelivered)
}

// DestinationInfo adds or removes a destination.
type DestinationInfo struct {
	Header
	ConnectionID *ConnectionID
	Destination  *Destination
	Operation    DestinationOperation
	Timeout      int64
	BrokerPath   []*BrokerID
}

// DestinationOperation is what a DestinationInfo does.
type DestinationOperation uint8

// The operations on a destination.
const (
	AddDestination DestinationOperation = iota
	RemoveDestination
)

// Type implements Structure.
func (*DestinationInfo) Type() Type { return TypeDestinationInfo }

func (i *DestinationInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.ConnectionID)
	cached(c, &i.Destination)
	c.uint8((*uint8)(&i.Operation))
	c.int64(&i.Timeout)
	array(c, &i.BrokerPath)
}

// TransactionInfo begins or completes a transaction.
type TransactionInfo struct {
	Header
	ConnectionID  *ConnectionID
	TransactionID TransactionID
	Operation     TransactionOperation
}

// TransactionOperation is what a TransactionInfo does.
type TransactionOperation uint8

// The operations on a transaction.
const (
	Begin TransactionOperation = iota
	Prepare
	CommitOnePhase
	CommitTwoPhase
	Rollback
	Recover
	Forget
	End
)

// Type implements Structure.
func (*TransactionInfo) Type() Type { return TypeTransactionInfo }

func (i *TransactionInfo) fields(c *coder) {
	i.Header.fields(c)
	cached(c, &i.ConnectionID)
	cached(c, &i.TransactionID)
	c.uint8((*uint8)(&i.Operation))
}

// KeepAliveInfo shows that an idle peer is still there.
type KeepAliveInfo struct{ Header }

// Type implements Structure.
func (*KeepAliveInfo) Type() Type { return TypeKeepAliveInfo }

// ShutdownInfo announces that its sender is closing the socket.
type ShutdownInfo struct{ Header }

// Type implements Structure.
func (*ShutdownInfo) Type() Type { return TypeShutdownInfo }

// FlushCommand asks for nothing but its response.
type FlushCommand struct{ Header }

// Type implements Structure.
func (*FlushCommand) Type() Type { return TypeFlushCommand }
