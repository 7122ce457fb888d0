package qmgr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/object"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// XID identifies a branch of a global transaction. Its strings hold bytes.
type XID struct {
	Format         int32
	Global, Branch string
}

// The errors of branches, which front ends turn into XA codes.
var (
	ErrUnknownBranch   error = &object.Error{Reason: object.EnvironmentError, Detail: "no such transaction branch"}
	ErrDuplicateBranch error = &object.Error{Reason: object.UnitOfWorkInProgress, Detail: "the transaction branch already exists"}
	ErrBranchState     error = &object.Error{Reason: object.SyncpointNotAvailable, Detail: "the transaction branch is prepared or has ended"}
)

func (x XID) key() string {
	return string(v.AppendBytes(v.AppendBytes(v.AppendInt(nil, x.Format), x.Global), x.Branch))
}

func parseXID(key string) XID {
	r := v.NewReader([]byte(key))
	return XID{Format: int32(r.Int()), Global: r.Text(), Branch: r.Text()}
}

// BeginBranch returns the unit of work of a new branch. Any connection may join
// or finish it through Branch. It ends with Commit, Rollback or BackOut, before
// or after Prepare; unprepared, it also rolls back when this connection closes.
func (c *Conn) BeginBranch(xid XID) (*Unit, error) {
	m := c.manager
	u := &Unit{conn: c, xid: &xid}
	u.mu.Lock()
	defer u.mu.Unlock()

	m.mu.Lock()
	defer m.mu.Unlock()
	if m.branches[xid] != nil {
		return nil, ErrDuplicateBranch
	}
	if err := u.begin(); err != nil {
		return nil, err
	}
	m.branches[xid] = u
	return u, nil
}

// Branch returns the unit of work of a branch that has not ended.
func (c *Conn) Branch(xid XID) (*Unit, error) {
	m := c.manager
	m.mu.RLock()
	defer m.mu.RUnlock()
	if u := m.branches[xid]; u != nil {
		return u, nil
	}
	return nil, ErrUnknownBranch
}

// Recover returns the branches that are prepared and await a decision.
func (c *Conn) Recover() []XID {
	xids := []XID{}
	for _, key := range c.manager.store.Prepared() {
		xids = append(xids, parseXID(key))
	}
	return xids
}

// Prepare promises that the branch can commit, even after a restart. A branch
// without work is read-only, and has then ended.
func (u *Unit) Prepare() (readOnly bool, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.xid == nil:
		return false, ErrBranchState
	case u.ended:
		return false, ErrUnknownBranch
	case u.prepared:
		return false, nil // a client that reconnects asks again
	case u.work.size == 0:
		u.end().change.Discard()
		return true, nil
	}
	if err := u.work.change.Prepare(u.xid.key()); err != nil {
		return false, storeError(err)
	}
	u.prepared = true
	return false, nil
}

// Prepared reports whether the unit is a branch that awaits its decision.
func (u *Unit) Prepared() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.prepared
}

// resolve finishes a prepared branch, and waits for the sync. The caller holds mu.
func (u *Unit) resolve(commit bool) error {
	if u.ended {
		return ErrUnknownBranch
	}
	if err := u.conn.manager.store.Resolve(u.xid.key(), commit); err != nil {
		return storeError(err)
	}
	u.prepared = false
	if w := u.end(); commit {
		w.settleAcks()
		runAll(w.committed)
	}
	return nil
}

func (m *Manager) forgetBranch(xid XID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.branches, xid)
}

func (m *Manager) recoverBranches() {
	for _, xid := range m.system.Recover() {
		m.branches[xid] = &Unit{conn: m.system, xid: &xid, prepared: true}
	}
}

// InDoubt describes the prepared branches, whether or not their connections still exist.
func (m *Manager) InDoubt() []UnitStatus {
	m.mu.RLock()
	units := slices.Collect(maps.Values(m.branches))
	m.mu.RUnlock()

	statuses := slices.DeleteFunc(m.unitStatuses(units), func(s UnitStatus) bool { return !s.Prepared })
	slices.SortFunc(statuses, func(a, b UnitStatus) int { return cmp.Compare(a.XID.key(), b.XID.key()) })
	return statuses
}
