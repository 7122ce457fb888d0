package replica

import (
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/waybillmq/waybill/internal/journal"
)

// Unwrap lets store.Verify and store.Salvage read a member's store, or any other.
//
// It applies every entry in the log, as the member would if it became the leader.
// What was confirmed is then there, and so may be work whose commit got no answer.
func Unwrap(in *journal.Inspection, state journal.Inspector) (journal.Inspector, func() error) {
	u := &unwrapper{machine: newMachine(in.Journal, identity{}), inspection: in, state: state}
	u.store = state
	return u, u.applyAll
}

type unwrapper struct {
	*machine
	inspection *journal.Inspection
	state      journal.Inspector
	replicated bool
}

func (u *unwrapper) Restore(manifest []byte) error {
	u.replicated = manifest[0] == kindManifest
	return u.machine.Restore(manifest)
}

func (u *unwrapper) Replay(payload []byte, at journal.Location) error {
	switch {
	case u.isData(at), u.replicated && payload[0] != kindHeader: // the latter's header is damaged
		return nil
	case payload[0] != kindHeader:
		return u.state.Replay(payload, at)
	}
	e, err := u.readHeader(payload, at)
	wasReplicated := u.replicated
	if u.replicated = true; err != nil || u.storage.add(e) {
		return err
	}
	if wasReplicated {
		if err := u.applyAll(); err != nil {
			return err
		}
		u.state.Skip(nil, at)
	}
	u.storage.base, u.storage.entries = entryID{Index: e.Index - 1}, []stored{e}
	return nil
}

// Skip leaves damage among entries to be found when they are read.
func (u *unwrapper) Skip(payload []byte, at journal.Location) {
	if !u.replicated {
		u.state.Skip(payload, at)
	}
}

func (u *unwrapper) applyAll() error {
	for i := range u.storage.entries {
		e := &u.storage.entries[i]
		entry, err := e.load(u.inspection.Journal)
		if err != nil {
			u.inspection.Damage = append(u.inspection.Damage, err)
			u.state.Skip(nil, e.at)
		} else if e.kind == pb.EntryType_EntryNormal {
			if err := replayEntry(u.state, entry.GetData(), e.at); err != nil {
				return err
			}
		}
	}
	return nil
}
