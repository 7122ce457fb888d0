package qmgr

import (
	"errors"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/auth"
)

// reviewRights holds what is open to the users and records as they now are.
//
// A client that may no longer connect, or read what it has open, is disconnected:
// nothing else takes back what was sent ahead to it, or frees a queue that it
// holds alone. Any other right is struck from the handle, until it is granted again.
func (m *Manager) reviewRights() {
	m.guard.reviewMu.Lock()
	defer m.guard.reviewMu.Unlock()
	for _, c := range m.allConns() {
		if d, denied := errors.AsType[*denial](c.review()); denied {
			d.problem += ", and has been disconnected"
			_ = c.explain(d) // for the log
			c.stop()
		}
	}
}

// review returns the denial that ends the connection, if there is one.
func (c *Conn) review() error {
	if err := c.checkStanding(); err != nil || c.identity.Administrator {
		return err
	}
	m := c.manager
	m.mu.RLock()
	defer m.mu.RUnlock()
	c.mu.Lock()
	handles, subscriptions := slices.Collect(maps.Keys(c.handles)), slices.Collect(maps.Keys(c.subscriptions))
	c.mu.Unlock()

	for _, s := range subscriptions {
		if err := c.checkOwner(s.subscription.managed); err != nil {
			return err
		}
		if err := m.checkSubscriber(s.subscription.interest, s.topic); err != nil {
			return err
		}
	}
	for _, h := range handles {
		if err := h.review(); err != nil {
			return err
		}
	}
	return nil
}

// checkStanding decides whether the client is still who it was admitted as, and may connect.
func (c *Conn) checkStanding() error {
	id, rights := c.identity, c.rights()
	_, unknown := rights.policy.User(id.login)
	switch {
	case id.login != "" && unknown != nil:
		return deny(idBadPassword, "Add the user again: waybill user add NAME", "user %s no longer exists", id.login)
	case id.token != "" && !rights.policy.HasToken(id.token):
		return deny(idBadPassword, "Give the client a new token: waybill token add NAME", "user %s logged in with a token that no longer exists", id.login)
	case id.Administrator != rights.policy.IsAdministrator(id.User):
		return deny(idNoAuthority, "Connect again", "user %s has joined or left the group %s", id.User, auth.Administrators)
	}
	_, err := rights.need(auth.Connect, auth.QMgr, auth.Self)
	return err
}

// review strikes out what the handle may no longer do, and returns a denial if that is reading.
// The caller holds Manager.mu.
func (h *Handle) review() error {
	c, reading := h.conn, h.access&(anyInput|Browse)
	switch {
	case h.creator && reading != 0:
		return c.checkVirtual(h.queue.name) // the queue is its own, but a topic's publications are not
	case h.creator || h.subscription != "":
		return nil // no record gave these their rights
	}
	var revoked Access
	for _, access := range [...]Access{Output, Inquire, Set} {
		if h.access&access != 0 && c.checkRoute(&h.route, access) != nil {
			revoked |= access
		}
	}
	h.revoked.Store(uint32(revoked))

	if reading == 0 {
		return nil
	}
	if h.screenNames.Load() != nil {
		h.screenNames.Store(c.manager.copyNames())
	}
	if h.unscreened.Load() && h.needsScreen() {
		rights := c.rights()
		return deny(idNoAuthority, rights.grant(rightsFor(reading), auth.Queue, h.queue.name),
			"user %s has no record that names the dead-letter queue %s, of which it was reading all", rights.user, h.queue.name)
	}
	return c.checkRoute(&h.route, reading)
}

// explainRevoked logs and returns the reason why review struck access out.
func (h *Handle) explainRevoked(access Access) error {
	m := h.conn.manager
	m.mu.RLock()
	err := h.conn.checkRoute(&h.route, access)
	m.mu.RUnlock()
	return h.conn.explain(err)
}
