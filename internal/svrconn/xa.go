package svrconn

import (
	"errors"
	"maps"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

func (v *conversation) xa(segment *mqwire.Segment) error {
	call := &mqwire.XACall{}
	if err := segment.Decode(call); err != nil {
		return err
	}
	call.Result = mqwire.XAOK
	switch segment.Type {
	case mqwire.TypeXARecover:
		return v.recoverBranches(segment, call)
	case mqwire.TypeXAOpen, mqwire.TypeXAClose:
	case mqwire.TypeXAComplete: // no call is ever left running
		call.Result = mqwire.XAOutOfOrder
	default:
		var xid mqwire.XID
		if err := segment.Decode(&mqwire.XACall{}, &xid); err != nil {
			return err
		}
		v.actOnBranch(segment.Type, call, qmgr.XID(xid))
	}
	v.reply(segment.Header, call)
	return nil
}

// actOnBranch sets the call's result, at the latest when its turn comes.
func (v *conversation) actOnBranch(verb mqwire.Type, call *mqwire.XACall, xid qmgr.XID) {
	if verb == mqwire.TypeXAEnd {
		call.Result = v.endBranch(xid, call.Flags&mqwire.XAFail != 0)
		return
	}
	if v.socket.server.hasFailed(xid, verb != mqwire.TypeXAStart) {
		if verb != mqwire.TypeXARollback {
			call.Result = mqwire.XARolledBack
		}
		return
	}
	if verb == mqwire.TypeXAStart {
		call.Result = v.startBranch(xid, call.Flags)
		return
	}
	branch, err := v.core.Branch(xid)
	switch {
	case err != nil:
		call.Result = xaResult(err)
	case branch == v.branch:
		call.Result = mqwire.XAOutOfOrder
	default:
		// These wait for the disk, which the socket's other conversations need not.
		done := v.await(func(error) {})
		v.socket.workers.Go(func() {
			defer v.socket.contain()
			call.Result = decideBranch(branch, verb, call.Flags&mqwire.XAOnePhase != 0)
			done(nil)
		})
	}
}

func (v *conversation) startBranch(xid qmgr.XID, flags mqwire.XAFlags) mqwire.XAResult {
	find := v.core.BeginBranch
	switch {
	case v.branch != nil:
		return mqwire.XAOutOfOrder
	case v.local.Size() > 0 || v.doomed:
		return mqwire.XAOutside
	case flags&(mqwire.XAJoin|mqwire.XAResume) != 0:
		find = v.core.Branch
	}
	branch, err := find(xid)
	if err == nil && branch.Prepared() {
		return mqwire.XAOutOfOrder
	}
	v.branch, v.xid = branch, xid
	return xaResult(err)
}

// endBranch also accepts a branch that is suspended, and frees the conversation
// of one that another has rolled back. A failed branch is backed out at once, so
// that no connection can commit it.
func (v *conversation) endBranch(xid qmgr.XID, fail bool) mqwire.XAResult {
	active, doomed := v.branch != nil && v.xid == xid, false
	if active {
		doomed, v.branch, v.doomed, v.groupsBefore = v.doomed, nil, false, nil
	}
	branch, err := v.core.Branch(xid)
	switch {
	case err != nil && (active || v.socket.server.hasFailed(xid, false)):
		return mqwire.XARolledBack
	case err != nil || !fail && !doomed:
		return xaResult(err)
	case branch.Prepared():
		return mqwire.XAOutOfOrder
	}
	if err := branch.BackOut(); err != nil {
		return xaResult(err)
	}
	v.socket.server.noteFailure(xid, v)
	if !fail {
		return mqwire.XARolledBack
	}
	return mqwire.XAOK
}

func (server *Server) noteFailure(xid qmgr.XID, by *conversation) {
	server.mu.Lock()
	defer server.mu.Unlock()
	server.failed[xid] = by
}

func (server *Server) hasFailed(xid qmgr.XID, forget bool) bool {
	server.mu.Lock()
	defer server.mu.Unlock()
	_, failed := server.failed[xid]
	if forget {
		delete(server.failed, xid)
	}
	return failed
}

func (server *Server) forgetFailures(of *conversation) {
	server.mu.Lock()
	defer server.mu.Unlock()
	maps.DeleteFunc(server.failed, func(_ qmgr.XID, by *conversation) bool { return by == of })
}

func decideBranch(branch *qmgr.Unit, verb mqwire.Type, onePhase bool) mqwire.XAResult {
	switch {
	case verb == mqwire.TypeXARollback:
		return xaResult(branch.BackOut())
	case verb == mqwire.TypeXACommit && onePhase == branch.Prepared():
		return mqwire.XAOutOfOrder
	case verb == mqwire.TypeXACommit:
		return xaResult(branch.Commit())
	case verb != mqwire.TypeXAPrepare: // nothing is forgotten, as no branch ends heuristically
		return mqwire.XAOutOfOrder
	}
	readOnly, err := branch.Prepare()
	if readOnly {
		return mqwire.XAReadOnly
	}
	return xaResult(err)
}

func xaResult(err error) mqwire.XAResult {
	switch {
	case err == nil:
		return mqwire.XAOK
	case errors.Is(err, qmgr.ErrUnknownBranch):
		return mqwire.XAUnknownXID
	case errors.Is(err, qmgr.ErrDuplicateBranch):
		return mqwire.XADuplicate
	case errors.Is(err, qmgr.ErrBranchState):
		return mqwire.XAOutOfOrder
	default: // the outcome is open, so the coordinator must try again
		return mqwire.XAUnavailable
	}
}

// recoverBranches returns the next part of a scan of the prepared branches.
func (v *conversation) recoverBranches(segment *mqwire.Segment, call *mqwire.XACall) error {
	var room mqwire.Word
	if err := segment.Decode(&mqwire.XACall{}, &room); err != nil {
		return err
	}
	if call.Flags&mqwire.XAStartScan != 0 {
		v.unscanned = v.core.Recover()
	}
	xids := make(mqwire.XIDs, min(max(int(room), 0), len(v.unscanned)))
	for i := range xids {
		xids[i] = mqwire.XID(v.unscanned[i])
	}
	v.unscanned = v.unscanned[len(xids):]
	call.Result = mqwire.XAResult(len(xids))
	v.reply(segment.Header, call, &xids)
	return nil
}
