package qmgr

import "github.com/waybillmq/waybill/internal/store"

// BatchFormat is the XID format of a sender channel's batches. Only Internal
// connections can see or name such a branch.
const BatchFormat int32 = 0x5742_4348

// mayName keeps applications away from the batches of channels.
func (c *Conn) mayName(xid XID) bool {
	return xid.Format != BatchFormat || c.client.Protocol == Internal
}

// PrepareAll is Prepare for several branches, in order and with one sync. Each
// must hold work, and nothing else may use them meanwhile.
func (m *Manager) PrepareAll(units []*Unit) error {
	defer lockAll(units)()
	changes := make([]*store.Change, len(units))
	for i, u := range units {
		if changes[i] = u.work.change; u.xid == nil || u.prepared || u.ended {
			return ErrBranchState
		}
	}
	if err := m.store.PrepareAll(changes, branchKeys(units)); err != nil {
		return storeError(err)
	}
	for _, u := range units {
		u.prepared = true
	}
	return nil
}

// CommitAll commits prepared branches, in order and with one sync.
func (m *Manager) CommitAll(units []*Unit) error {
	defer lockAll(units)()
	for _, u := range units {
		if !u.prepared {
			return ErrBranchState
		}
	}
	if err := m.store.CommitPrepared(branchKeys(units)); err != nil {
		return storeError(err)
	}
	for _, u := range units {
		u.resolved(true)
	}
	return nil
}

func lockAll(units []*Unit) (unlock func()) {
	for _, u := range units {
		u.mu.Lock()
	}
	return func() {
		for _, u := range units {
			u.mu.Unlock()
		}
	}
}

func branchKeys(units []*Unit) []string {
	keys := make([]string, len(units))
	for i, u := range units {
		keys[i] = u.branchKey()
	}
	return keys
}
