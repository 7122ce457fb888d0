package qmgr

// dropStalledSubscribers disconnects the readers of a non-durable subscription's
// queue, which ends it. They then know that they have missed publications.
func (m *Manager) dropStalledSubscribers(q *queue) {
	if q.stalled.Swap(true) {
		return
	}
	go func() { // the caller holds its unit's lock, and may be one of them
		for _, c := range m.allConns() {
			if c.hasOpen(q) {
				m.logger.Error("Disconnected a subscriber whose backlog takes more of the disk than is left.", "id", "AMQ9999E",
					"user", c.identity.User, "address", c.client.Address, "queue", q.name,
					"action", "Make the subscriber keep up, or give the queue manager more disk space.")
				c.stop()
			}
		}
	}()
}

func (c *Conn) hasOpen(q *queue) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for h := range c.handles {
		if h.queue == q {
			return true
		}
	}
	return false
}
