package openwire

import (
	"errors"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// The votes of a prepare.
const (
	voteOK       = 0
	voteReadOnly = 3
)

func xidOf(id *wire.XATransactionID) qmgr.XID {
	return qmgr.XID{Format: id.Format, Global: string(id.Global), Branch: string(id.Branch)}
}

func (cl *client) beginBranch(xid qmgr.XID) error {
	s := cl.server
	s.mu.Lock()
	defer s.mu.Unlock()
	unit, err := cl.core.BeginBranch(xid)
	if errors.Is(err, qmgr.ErrDuplicateBranch) {
		return nil // join and resume look the same as start
	}
	if err == nil {
		s.branches[xid] = &transaction{unit: unit, xid: &xid, owner: cl, replayed: cl.replaying()}
	}
	return asXA(err)
}

func (cl *client) branch(xid qmgr.XID) (*transaction, error) {
	unit, err := cl.core.Branch(xid)
	if err != nil {
		return nil, asXA(err)
	}
	s := cl.server
	s.mu.RLock()
	defer s.mu.RUnlock()
	if t := s.branches[xid]; t != nil && t.unit == unit {
		return t, nil
	}
	if !unit.Prepared() {
		return nil, xaError{xaProtocol, errors.New("the branch was begun by a client of another protocol, and is not prepared")}
	}
	return &transaction{unit: unit, xid: &xid}, nil // it has outlived its connection
}

// asXA gives an error of the core its XA code.
func asXA(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, qmgr.ErrUnknownBranch):
		return xaError{xaUnknownBranch, err}
	case errors.Is(err, qmgr.ErrBranchState):
		return xaError{xaProtocol, err}
	}
	return xaError{xaUnavailable, err}
}

func (cl *client) prepare(info *wire.TransactionInfo, t *transaction) error {
	if err := cl.checkCommit(info.TransactionID, t); err != nil {
		return err
	}
	t.preparing.Lock()
	readOnly, err := t.unit.Prepare()
	t.preparing.Unlock()
	if err != nil {
		return asXA(err)
	}
	vote := int32(voteOK)
	if readOnly {
		vote = voteReadOnly
		cl.forget(info.TransactionID)
	}
	cl.post(&wire.IntegerResponse{Response: wire.Response{Request: info.CommandID}, Result: vote})
	return errAnswersLater
}

func (cl *client) recoverBranches(request *wire.Header) error {
	xids := cl.core.Recover()
	response := &wire.DataArrayResponse{Response: wire.Response{Request: request.CommandID}, Data: []wire.Structure{}}
	for _, xid := range xids[:min(len(xids), wire.MaxElements)] { // a transaction manager scans again
		response.Data = append(response.Data, &wire.XATransactionID{Format: xid.Format, Global: []byte(xid.Global), Branch: []byte(xid.Branch)})
	}
	cl.post(response)
	return errAnswersLater
}
