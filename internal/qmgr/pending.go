package qmgr

// PendingCommits lets the commits that a socket's reader starts go ahead
// together, once it has no more requests at hand. Only that reader may use it.
type PendingCommits struct{ waiting bool }

// Start is Unit.CommitSoon, remembered for Hasten.
func (p *PendingCommits) Start(unit *Unit, done func(error)) {
	p.waiting = unit.CommitSoon(done) || p.waiting
}

// Hasten is Manager.Hasten, if any commit has need of it.
func (p *PendingCommits) Hasten(m *Manager) {
	if p.waiting {
		p.waiting = false
		m.Hasten(p)
	}
}
