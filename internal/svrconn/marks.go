package svrconn

import (
	"time"

	"github.com/waybillmq/waybill/internal/qmgr"
)

// markLife is the least time for which a mark lasts. The most is twice that.
const markLife = 5 * time.Second

// marks are the messages that a dispatcher, such as an application server's, has
// browsed and handed to its workers. A mark ends with time or with a backout.
// Each handle has its own, so of two dispatchers one may find its message gone.
type marks struct {
	// Both give a message's backout count when it was marked.
	recent, older map[qmgr.Token]int
	rotated       time.Time
}

func (m *marks) expire() {
	if age := time.Since(m.rotated); age > markLife {
		m.older, m.recent, m.rotated = m.recent, map[qmgr.Token]int{}, time.Now()
		if age > 2*markLife {
			m.older = nil
		}
	}
}

func (m *marks) add(d *qmgr.Delivery) {
	m.expire()
	m.recent[d.Token()] = d.BackoutCount
}

func (m *marks) has(d *qmgr.Delivery) bool {
	m.expire()
	backouts, marked := m.recent[d.Token()]
	if !marked {
		backouts, marked = m.older[d.Token()]
	}
	return marked && backouts == d.BackoutCount
}

func (m *marks) remove(token qmgr.Token) {
	delete(m.recent, token)
	delete(m.older, token)
}
