package qmgr

import (
	"crypto/tls"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// Protocol is the way a client reaches the queue manager.
type Protocol uint8

// The protocols. Local and Internal clients are trusted as administrators.
const (
	MQ Protocol = iota + 1
	OpenWire
	HTTP
	// Partner is another queue manager, on a message channel.
	Partner
	// Local is a tool on the socket that only the store's owner can open.
	Local
	// Internal is a part of Waybill itself.
	Internal
)

func (p Protocol) String() string {
	return [...]string{"", "mq", "openwire", "http", "partner", "local", "internal"}[p]
}

// Link is what the listener knows of a network connection.
type Link struct {
	// Address is the client's, as host:port.
	Address string
	// Loopback says that the listener is bound to a loopback address.
	Loopback bool
	TLS      *tls.ConnectionState
}

// Client is what a front end knows of whoever connects. Only Link is proven.
type Client struct {
	Protocol Protocol
	Link
	// Channel is the channel that an MQ client or a partner asked for.
	Channel        string
	User, Password string
	// PartnerQMgr is the name that a partner claims.
	PartnerQMgr string
	Application string
	// ApplicationType goes into the descriptors of the client's messages.
	ApplicationType int32
	// ClientID is the JMS client id, by which NoLocal knows a publisher.
	ClientID string
	// Stop, which may be nil, drops the client's socket. It must not block.
	Stop func()
	// Traffic, which may be nil, reports on the client's socket.
	Traffic func() Traffic
}

// Traffic is what has passed over one socket, which several connections may share.
type Traffic struct {
	Calls                          int64
	BytesSent, BytesReceived       int64
	SegmentsSent, SegmentsReceived int64
	LastCall                       time.Time
	// What was agreed for the socket.
	MaxConversations, HeartbeatSeconds int
}

// ConnID identifies a connection.
type ConnID = message.ID

// Conn is one client's connection. Closing it ends all that was begun through it.
type Conn struct {
	manager  *Manager
	id       ConnID
	client   Client
	identity Identity
	started  time.Time
	order    store.Order

	// mu guards what follows, and the state of each of the connection's
	// deliveries. Nothing else is locked while it is held.
	mu            sync.Mutex
	closed        bool
	handles       map[*Handle]struct{}
	units         map[*Unit]struct{} // those with work in them
	subscriptions map[*Subscription]struct{}
	held          deliveryList
}

// Connect admits a client, or says why not.
func (m *Manager) Connect(client Client) (*Conn, error) {
	identity, err := m.admit(client)
	if err != nil {
		return nil, err
	}
	client.Password = ""
	c, err := m.register(m.newConn(client, identity))
	if err != nil {
		return nil, err
	}
	// A change while its password was being checked has been reviewed without it.
	if err := c.checkStanding(); err != nil {
		c.Close()
		return nil, c.explain(err)
	}
	return c, nil
}

// ConnectAs lets a part of Waybill act for a client that was admitted before, with that client's rights.
func (m *Manager) ConnectAs(identity Identity, application string) (*Conn, error) {
	return m.register(m.newConn(Client{Protocol: Internal, Application: application}, identity))
}

func (m *Manager) register(c *Conn) (*Conn, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, object.QMgrStopping
	}
	m.conns[c.id] = c
	return c, nil
}

func (m *Manager) newConn(client Client, identity Identity) *Conn {
	id := m.NewID()
	copy(id[:], "AMQC")
	return &Conn{
		manager: m, id: id, client: client, identity: identity, started: time.Now(),
		handles: map[*Handle]struct{}{}, units: map[*Unit]struct{}{}, subscriptions: map[*Subscription]struct{}{},
	}
}

// ID returns the connection's identifier.
func (c *Conn) ID() ConnID { return c.id }

// Identity returns who the client runs as.
func (c *Conn) Identity() Identity { return c.identity }

// Manager returns the queue manager.
func (c *Conn) Manager() *Manager { return c.manager }

// Close backs out unprepared work, returns what the client still holds and
// closes its handles. The client counts as lost: to have messages that it never
// saw come back unflagged, Return them first.
func (c *Conn) Close() {
	c.mu.Lock()
	if c.closed {
		c.mu.Unlock()
		return
	}
	c.closed = true
	handles := slices.Collect(maps.Keys(c.handles))
	units := slices.Collect(maps.Keys(c.units))
	subscriptions := slices.Collect(maps.Keys(c.subscriptions))
	c.mu.Unlock()

	// Everything goes back before any consumer closes, so that the next
	// exclusive consumer, or the next owner of a group, gets it in order.
	for _, h := range handles {
		for _, consumer := range h.allConsumers() {
			consumer.Withdraw()
		}
	}
	for _, u := range units {
		u.abandon()
	}
	c.returnAll()
	for _, h := range handles {
		h.Close()
	}
	for _, s := range subscriptions {
		s.Close()
	}

	c.manager.mu.Lock()
	defer c.manager.mu.Unlock()
	delete(c.manager.conns, c.id)
}

// track adds item to one of the connection's sets, unless it has closed.
func track[T comparable](c *Conn, set map[T]struct{}, item T) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return object.ConnectionBroken
	}
	set[item] = struct{}{}
	return nil
}

// untrack reports whether item was in the set.
func untrack[T comparable](c *Conn, set map[T]struct{}, item T) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, tracked := set[item]
	delete(set, item)
	return tracked
}

func (c *Conn) stop() {
	if c.client.Stop != nil {
		c.client.Stop()
	}
	c.Close()
}

// StopConnection drops a client and backs out its work.
func (m *Manager) StopConnection(id ConnID) error {
	m.mu.RLock()
	c := m.conns[id]
	m.mu.RUnlock()
	if c == nil {
		return object.Errorf(object.UnknownObjectName, "there is no connection %s", id)
	}
	c.stop()
	return nil
}

func (m *Manager) allConns() []*Conn {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Values(m.conns))
}
