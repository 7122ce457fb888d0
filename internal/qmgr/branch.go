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

// branchKey is the name under which the store holds the prepared branch.
func (u *Unit) branchKey() string { return u.xid.key() + u.owner }

func parseBranchKey(key string) (xid XID, owner string) {
	r := v.NewReader([]byte(key))
	xid = XID{Format: int32(r.Int()), Global: r.Text(), Branch: r.Text()}
	return xid, string(r.Rest())
}

// BeginBranch returns the unit of work of a new branch. Any connection of the same user
// may join or finish it through Branch. It ends with Commit, Rollback or BackOut, before
// or after Prepare; unprepared, it also rolls back when this connection closes.
func (c *Conn) BeginBranch(xid XID) (*Unit, error) {
	if !c.mayName(xid) {
		return nil, ErrDuplicateBranch
	}
	m := c.manager
	u := &Unit{conn: c, xid: &xid, owner: c.identity.User}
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
	u := m.branches[xid]
	m.mu.RUnlock()
	if u == nil || !c.mayName(xid) {
		return nil, ErrUnknownBranch
	}
	if !c.mayDecide(u.owner) {
		return nil, c.refuseBranch(u.owner)
	}
	return u, nil
}

// Recover returns the branches that are prepared and await the client's decision.
func (c *Conn) Recover() []XID {
	xids := []XID{}
	for _, key := range c.manager.store.Prepared() {
		if xid, owner := parseBranchKey(key); c.mayName(xid) && c.mayDecide(owner) {
			xids = append(xids, xid)
		}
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
	if err := u.work.change.Prepare(u.branchKey()); err != nil {
		return false, u.conn.unknownOutcome(err)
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
	if err := u.conn.manager.store.Resolve(u.branchKey(), commit); err != nil {
		return u.conn.unknownOutcome(err)
	}
	u.resolved(commit)
	return nil
}

// resolved ends a branch that the store has finished. The caller holds mu.
func (u *Unit) resolved(commit bool) {
	u.prepared = false
	if w := u.end(); commit {
		w.settleAcks()
		runAll(w.committed)
	}
}

func (m *Manager) forgetBranch(xid XID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.branches, xid)
}

func (m *Manager) recoverBranches() {
	for _, key := range m.store.Prepared() {
		xid, owner := parseBranchKey(key)
		m.branches[xid] = &Unit{conn: m.system, xid: &xid, owner: owner, prepared: true}
	}
}

// InDoubt describes the prepared branches, whether or not their connections still exist.
func (m *Manager) InDoubt() []UnitStatus {
	m.mu.RLock()
	units := slices.Collect(maps.Values(m.branches))
	m.mu.RUnlock()

	statuses := slices.DeleteFunc(m.unitStatuses(units), func(s UnitStatus) bool { return !s.Prepared || s.XID.Format == BatchFormat })
	slices.SortFunc(statuses, func(a, b UnitStatus) int { return cmp.Compare(a.XID.key(), b.XID.key()) })
	return statuses
}
