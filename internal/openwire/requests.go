package openwire

import (
	"strings"
	"sync"

	"github.com/waybillmq/waybill/message"
)

// recentRequests is how many requests are remembered, at least. Each has up to two ids.
const recentRequests = 32 << 10

// requests maps the descriptor ids of recent requests back to their JMS ids. An
// MQ program sees only the 24-byte hash of a JMS id, and puts that in its
// reply's correlation id, where the requester expects the id that it sent.
type requests struct {
	mu           sync.Mutex
	newer, older map[message.ID]string
}

func (r *requests) remember(m *message.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer == nil || len(r.newer) >= 2*recentRequests {
		r.newer, r.older = map[message.ID]string{}, r.newer
	}
	r.newer[m.ID] = m.JMS.MessageID
	if id := m.JMS.CorrelationID; strings.HasPrefix(id, "ID:") { // MQ programs see this one in hexadecimal too
		r.newer[m.CorrelID] = id
	}
}

func (r *requests) jmsID(id message.ID) (text string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if text, ok = r.newer[id]; !ok {
		text, ok = r.older[id]
	}
	return text, ok
}
