package qmgr

import (
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// Delivery is a message on its way to a consumer. It starts out reserved, may
// become seen, and is settled by a Unit's commit or by Return. Calls that name a
// settled delivery, or a browser's, pass over it.
type Delivery struct {
	// Message is shared, and must not be changed.
	Message      *message.Message
	BackoutCount int
	// FirstInGroup marks the message with which a sticky group came to this consumer.
	FirstInGroup bool

	claim  store.Claim
	handle *Handle

	// The connection's lock guards the rest.
	state      deliveryState
	prev, next *Delivery
}

type deliveryState uint8

const (
	settled deliveryState = iota
	held
	inUnit
)

// Token returns a name for the message that a Match can ask for.
func (d *Delivery) Token() Token { return d.claim.Token() }

// Queue returns the name of the local queue that the message is on.
func (d *Delivery) Queue() string { return d.handle.queue.name }

// Shed lets go of the body, for a front end that has sent it and may hold the
// delivery for long.
func (d *Delivery) Shed() {
	headers := *d.Message
	headers.Body, headers.Properties = nil, nil
	c := d.handle.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if d.state != inUnit {
		d.Message, d.claim.Message = &headers, nil
	}
}

// Reload undoes Shed.
func (d *Delivery) Reload() error {
	m, err := d.whole()
	if err == nil {
		d.Message = m
	}
	return err
}

// whole returns the message with its body, which it may have to read again.
func (d *Delivery) whole() (*message.Message, error) {
	m, err := d.claim.Load()
	return m, storeError(err)
}

// deliveryList holds a connection's unsettled deliveries, oldest first.
type deliveryList struct{ first, last *Delivery }

func (l *deliveryList) add(d *Delivery) {
	if d.state, d.prev = held, l.last; l.last == nil {
		l.first = d
	} else {
		l.last.next = d
	}
	l.last = d
}

func (l *deliveryList) settle(d *Delivery) {
	if d.prev == nil {
		l.first = d.next
	} else {
		d.prev.next = d.next
	}
	if d.next == nil {
		l.last = d.prev
	} else {
		d.next.prev = d.prev
	}
	d.state, d.prev, d.next = settled, nil, nil
}

// hold reports false if the connection has closed.
func (c *Conn) hold(deliveries []*Delivery) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	for _, d := range deliveries {
		c.held.add(d)
	}
	return true
}

// Seen records that the application has been handed the connection's deliveries.
// From then on, returning one raises its backout count.
func (c *Conn) Seen(deliveries ...*Delivery) {
	var few [4]store.Claim
	claims := few[:0]
	c.mu.Lock()
	for _, d := range deliveries {
		if d.state != settled {
			claims = append(claims, d.claim)
		}
	}
	c.mu.Unlock()
	store.Show(claims)
}

// Return puts the connection's deliveries back in their places on their queues.
// Those in a unit of work stay there.
func (c *Conn) Return(deliveries ...*Delivery) { c.giveBack(deliveries, false) }

// ReturnLost is Return for a consumer that ended without saying what its
// application saw. The deliveries are in the order in which they were taken, and
// all come back as redelivered.
func (c *Conn) ReturnLost(deliveries ...*Delivery) { c.giveBack(deliveries, true) }

func (c *Conn) giveBack(deliveries []*Delivery, lost bool) {
	var claims []store.Claim
	c.mu.Lock()
	for _, d := range deliveries {
		if d.state == held {
			c.held.settle(d)
			claims = append(claims, d.claim)
		}
	}
	c.mu.Unlock()
	store.Release(claims, lost)
}

func (c *Conn) returnAll() {
	var deliveries []*Delivery
	c.mu.Lock()
	for d := c.held.first; d != nil; d = d.next {
		deliveries = append(deliveries, d)
	}
	c.mu.Unlock()
	c.ReturnLost(deliveries...)
}

// byConn calls do for each run of deliveries that belong to one connection.
func byConn(deliveries []*Delivery, do func(*Conn, []*Delivery)) {
	for len(deliveries) > 0 {
		c, n := deliveries[0].handle.conn, 1
		for n < len(deliveries) && deliveries[n].handle.conn == c {
			n++
		}
		do(c, deliveries[:n])
		deliveries = deliveries[n:]
	}
}
