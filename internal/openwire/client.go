package openwire

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// A replay has no end marker, and a busy XA client may never send a command
// that shows it to be over.
const longestReplay = 10 * time.Second

// client is one JMS connection. Only its socket's reader changes it. Sessions
// have no state of their own: their consumers and producers carry their number.
type client struct {
	*conn
	core          *qmgr.Conn
	id            string
	clientID      string
	faultTolerant bool
	transacts     atomic.Bool   // it has begun a transaction on this socket
	released      chan struct{} // closed once its client id is free again
	withdraw      func()        // its advisory

	// replayEnds is set from a failover client's return until it sends
	// something that cannot be part of its replay of earlier commands.
	replayEnds time.Time

	consumers    map[wire.ConsumerID]*consumer
	producers    map[wire.ProducerID]*producer
	transactions map[int64]*transaction // the local ones
	temporaries  map[wire.Destination]*temporary

	// Sends and acknowledgements outside transactions gather here until flush.
	// They are apart so that a non-persistent send never waits for a sync.
	sends, acks *qmgr.Unit
	stray       producer // stands in for producers that were never opened
	backlog     backlog
}

func (c *conn) onConnectionInfo(info *wire.ConnectionInfo) error {
	switch {
	case info.ConnectionID == nil:
		return missing("connection id")
	case c.client != nil && c.client.id == info.ConnectionID.Value:
		return nil // a failover client repeats what was unanswered
	case c.client != nil:
		return unsupported("several connections on one socket", "close the first one first")
	case info.ClientID == "":
		return invalidClientID.errorf("the connection has no client id")
	}
	core, err := c.server.manager.Connect(qmgr.Client{
		Protocol: qmgr.OpenWire, Link: withTLSState(c.link, c.socket),
		User: info.UserName, Password: info.Password, ClientID: info.ClientID,
		Application: "ActiveMQ client", ApplicationType: javaApplication, Stop: c.stop, Traffic: c.monitor.traffic,
	})
	if err != nil {
		return violation{err}
	}
	cl := &client{
		conn: c, core: core, id: info.ConnectionID.Value, clientID: info.ClientID,
		faultTolerant: info.FaultTolerant, released: make(chan struct{}),
		consumers: map[wire.ConsumerID]*consumer{}, producers: map[wire.ProducerID]*producer{},
		transactions: map[int64]*transaction{}, temporaries: map[wire.Destination]*temporary{},
		sends: core.Begin(), acks: core.Begin(),
	}
	if err := c.server.register(cl); err != nil {
		core.Close()
		return err
	}
	c.client = cl
	cl.withdraw = c.server.advisories.addConnection(info, c.link.Address)
	c.endOpening()
	if !info.FailoverReconnect {
		return nil
	}
	cl.replayEnds = time.Now().Add(longestReplay)
	// Its resends can be recognised only once the old socket's commits have taken effect.
	return c.server.manager.Sync()
}

func (cl *client) replaying() bool {
	return !cl.replayEnds.IsZero() && time.Now().Before(cl.replayEnds)
}

func (cl *client) endReplay() { cl.replayEnds = time.Time{} }

// closeClient ends the JMS connection, if there is one. Consumers that are
// still open count as lost.
func (c *conn) closeClient() {
	cl := c.client
	if cl == nil {
		return
	}
	c.client = nil
	cl.flush()
	cl.abandonTransactions()
	cl.closeConsumers(wire.LastDeliveredUnknown, func(wire.ConsumerID) bool { return true })
	cl.closeProducers(func(wire.ProducerID) bool { return true })
	for _, t := range cl.temporaries {
		cl.removeTemporary(t)
	}
	cl.withdraw()
	c.server.unregister(cl)
	cl.backlog.retrying.Wait()
	cl.core.Close()
}

func (cl *client) handle(command wire.Command) error {
	switch command := command.(type) {
	case *wire.Message:
		return cl.onMessage(command)
	case *wire.MessageAck:
		cl.endReplay()
		return cl.onMessageAck(command)
	}
	cl.flush()
	switch command := command.(type) {
	case *wire.TransactionInfo:
		return cl.onTransactionInfo(command)
	case *wire.MessagePull:
		cl.onMessagePull(command)
	case *wire.ConsumerInfo:
		return cl.onConsumerInfo(command)
	case *wire.ConsumerControl:
		cl.endReplay()
		cl.onConsumerControl(command)
	case *wire.ProducerInfo:
		return cl.onProducerInfo(command)
	case *wire.RemoveInfo:
		cl.onRemoveInfo(command)
	case *wire.DestinationInfo:
		return cl.onDestinationInfo(command)
	case *wire.RemoveSubscriptionInfo:
		return cl.core.Unsubscribe(subscriptionName(cl.clientID, command.SubscriptionName))
	case *wire.SessionInfo, *wire.FlushCommand:
	default:
		return violation{fmt.Errorf("a command of type %d is not one that a client sends", command.Type())}
	}
	return nil
}

// flush starts the commits of what has gathered outside transactions.
func (cl *client) flush() {
	cl.flushSends()
	if cl.acks.Size() > 0 {
		cl.acks.CommitLater()
	}
}

func (cl *client) flushSends() {
	if cl.sends.Size() > 0 {
		cl.commits.Start(cl.sends, cl.report)
	}
}

func (cl *client) onRemoveInfo(info *wire.RemoveInfo) {
	switch id := info.Object.(type) {
	case *wire.ConsumerID:
		cl.closeConsumer(*id, info.LastDelivered)
	case *wire.ProducerID:
		cl.closeProducer(*id)
	case *wire.SessionID:
		cl.closeConsumers(info.LastDelivered, func(k wire.ConsumerID) bool { return k.Session == id.Value })
		cl.closeProducers(func(p wire.ProducerID) bool { return p.Session == id.Value })
	}
}
