package qmgr

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/secure"
)

// Identity is who a connection runs as.
type Identity struct {
	User          string
	Administrator bool
	// Anonymous says that the client proved nothing, and was lent the user.
	Anonymous bool
	// login is the user whose password the client gave, if it gave one.
	login string
	// token is the digest of the token that stood in for the password, if one did.
	token string
	// address and channel are where it came from, for the log.
	address, channel string
}

var administrator = Identity{User: auth.Administrators, Administrator: true}

// guard is the state of the access checks.
type guard struct {
	policy   atomic.Pointer[auth.Policy]
	verifier auth.Verifier
	keys     *secure.Keys
	refusals refusalLog
	reviewMu sync.Mutex // held by reviewRights, and taken before any other lock
	// checksOff is what was last logged of IBM's way of switching checks off.
	checksOff atomic.Bool
}

// Policy returns the committed users and rules.
func (m *Manager) Policy() *auth.Policy { return m.guard.policy.Load() }

// TLS returns the queue manager's certificates.
func (m *Manager) TLS() *secure.Keys { return m.guard.keys }

// Policy returns the users and rules, to be changed with the edit.
func (e *Edit) Policy() *auth.Draft {
	if e.policy == nil {
		e.policy = e.manager.Policy().Draft(func(key string, value []byte) { e.SetRow(SecurityTable, key, value) })
	}
	return e.policy
}

// loadPolicy reads the stored policy, or gives a new queue manager its first.
func (e *Edit) loadPolicy() error {
	m := e.manager
	policy, err := auth.Load(m.Rows(SecurityTable))
	if err != nil {
		return err
	}
	m.guard.policy.Store(policy)
	m.guard.keys = secure.New(m)
	if m.created {
		for _, record := range auth.DefaultRecords() {
			e.Policy().Grant(record, 0)
		}
	}
	return nil
}

// enforce puts a committed edit's security settings into effect.
func (e *Edit) enforce() {
	m := e.manager
	if e.policy != nil {
		m.guard.policy.Store(e.policy.Policy)
		m.topicVersion.Add(1) // rights decide who gets a publication
	}
	if off := checksOff(m.Definition()); m.guard.checksOff.Swap(off) != off && off {
		m.logger.Warn("CHLAUTH(DISABLED) with a blank CONNAUTH acts as ANONYMOUS(ENABLED): anyone who can reach a listener gets in without a password.",
			"action", "To demand authentication, run ALTER QMGR CHLAUTH(ENABLED).")
	}
}

// changesRights reports whether the edit may take a right from something that is open.
func (e *Edit) changesRights(events []Event) bool {
	return e.policy != nil || slices.ContainsFunc(events, func(event Event) bool {
		t := event.Definition.Type
		return t == object.Topic || t == object.AliasQueue || t == object.QMgr || t == object.Subscription && event.Action == Altered
	})
}

func checksOff(qmgr object.Definition) bool {
	return qmgr.Int(object.ChannelAuth) == object.Disabled && qmgr.Text(object.ConnectionAuth) == ""
}

// AdmitsAnyone reports whether anonymous clients get in on every listener.
func (m *Manager) AdmitsAnyone() bool {
	self := m.Definition()
	return self.Int(object.Anonymous) == object.AnonymousEnabled || checksOff(self)
}

// EditPolicy commits what change does to the users and rules, unless it fails.
func (m *Manager) EditPolicy(change func(*auth.Draft) error) error {
	return m.edit(func(e *Edit) error { return change(e.Policy()) })
}

// AddUser adds a user. The first turns ANONYMOUS(LOOPBACK) into DISABLED, which it reports.
func (m *Manager) AddUser(user auth.User) (endedAnonymous bool, err error) {
	err = m.edit(func(e *Edit) error {
		policy := e.Policy()
		if _, err := policy.User(user.Name); err == nil {
			return object.Errorf(object.ObjectExists, "user %s exists already", user.Name)
		}
		self := m.Definition()
		endedAnonymous = len(policy.Users()) == 0 && self.Int(object.Anonymous) == object.AnonymousLoopback
		if err := policy.SetUser(user); err != nil || !endedAnonymous {
			return err
		}
		return e.Put(self.WithInt(object.Anonymous, object.AnonymousDisabled))
	})
	return endedAnonymous && err == nil, err
}
