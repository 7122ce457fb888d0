package qmgr

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/object"
)

// The identifiers under which refusals are logged.
const (
	idNoAuthority    = "AMQ8077W"
	idBadPassword    = "AMQ5534E"
	idNoPassword     = "AMQ5540E"
	idWrongCipher    = "AMQ9631E"
	idWrongPeer      = "AMQ9636E"
	idNoCertificate  = "AMQ9637E"
	idNoTLS          = "AMQ9639E"
	idHandshake      = "AMQ9665E"
	idUserBlocked    = "AMQ9776E"
	idChannelBlocked = "AMQ9777E"
	idAddressBlocked = "AMQ9775E"
	idWouldBlock     = "AMQ9787W"
)

// Refusal is something that a client was not allowed to do.
type Refusal struct {
	// Time is that of the latest of Count refusals that are alike.
	Time                   time.Time
	Count                  int
	User, Address, Channel string
	// Problem names the object and the missing right, or the rule that blocked.
	Problem string
	// Remedy is the command that would allow it.
	Remedy string

	logged time.Time
}

// denial is a refusal on its way out from under the core's locks, to be logged.
type denial struct{ id, problem, remedy string }

func (d *denial) Error() string { return d.problem }

func (d *denial) Unwrap() error { return object.NotAuthorized }

func deny(id, remedy, format string, args ...any) error {
	return &denial{id, fmt.Sprintf(format, args...), remedy}
}

// explain logs err if it is a denial, and returns what the client may be told.
// The caller must not hold Manager.mu.
func (c *Conn) explain(err error) error {
	d, denied := errors.AsType[*denial](err)
	if !denied {
		return err
	}
	// A connection that acts for a client has only its identity to say where that came from.
	client := Client{Link: Link{Address: c.identity.address}, Channel: c.identity.channel, Application: c.client.Application}
	c.manager.logRefusal(&client, c.identity.User, d)
	return &object.Error{Reason: object.NotAuthorized, Detail: d.problem}
}

// HandshakeFailed logs why a client's TLS handshake failed.
func (m *Manager) HandshakeFailed(client Client, cause error) {
	m.logRefusal(&client, "", &denial{idHandshake, "the TLS handshake failed: " + cause.Error(),
		"Mend the client's settings, or the files in SSLKEYR and then run REFRESH SECURITY TYPE(SSL)"})
}

func (m *Manager) logRefusal(client *Client, user string, d *denial) {
	host, _, _ := net.SplitHostPort(client.Address)
	r := Refusal{User: clip(user), Address: host, Channel: clip(client.channelName()), Problem: clip(d.problem), Remedy: clip(d.remedy)}
	if count, due := m.guard.refusals.add(r); due {
		m.logger.Warn("Access check: "+r.Problem+".", "id", d.id, "user", cmp.Or(r.User, "none"), "address", client.Address,
			"channel", r.Channel, "application", clip(client.Application), "times", count, "action", r.Remedy)
	}
}

// clip bounds a text that a client had a hand in.
func clip(text string) string {
	const limit = 2048
	return strings.Clone(text[:min(len(text), limit)])
}

// Refusals returns the latest refusals, oldest first.
func (m *Manager) Refusals() []Refusal {
	l := &m.guard.refusals
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.recent)
}

const (
	keptRefusals = 100
	// repeatPause keeps a client that retries in a loop from flooding the log.
	repeatPause = time.Second
)

type refusalLog struct {
	mu     sync.Mutex
	recent []Refusal
}

// add returns how often the like has been refused, and whether to log it.
func (l *refusalLog) add(r Refusal) (count int, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.recent, func(old Refusal) bool {
		return old.User == r.User && old.Address == r.Address && old.Channel == r.Channel && old.Problem == r.Problem
	})
	if i >= 0 {
		r.Count, r.logged = l.recent[i].Count, l.recent[i].logged
		l.recent = slices.Delete(l.recent, i, i+1)
	} else if len(l.recent) == keptRefusals {
		l.recent = slices.Delete(l.recent, 0, 1)
	}
	r.Count, r.Time = r.Count+1, time.Now()
	if due = r.Time.Sub(r.logged) >= repeatPause; due {
		r.logged = r.Time
	}
	l.recent = append(l.recent, r)
	return r.Count, due
}
