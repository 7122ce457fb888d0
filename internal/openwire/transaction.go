package openwire

import (
	"errors"
	"fmt"
	"sync"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// transaction is a local transaction or an XA branch. Any connection may work
// in a branch, hence the lock.
type transaction struct {
	unit  *qmgr.Unit
	xid   *qmgr.XID // nil for a local one
	owner *client   // that began a branch

	// preparing keeps its owner's end from rolling back what another connection is preparing.
	preparing sync.Mutex

	mu sync.Mutex
	// failure is why it cannot commit: an asynchronous command in it failed.
	failure error
	// acked goes back to its consumers on rollback, as the client redelivers from its own buffer.
	acked []ackedRun
	// A failover client replays a transaction's sends but not its
	// acknowledgements. To commit the one without the other would double a message.
	replayed, sent, mayHaveReceived bool
}

type ackedRun struct {
	consumer *consumer
	entries  []entry
}

func (t *transaction) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failure == nil {
		t.failure = err
	}
}

// obstacle returns why the transaction must roll back, if it must.
func (t *transaction) obstacle() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failure == nil && t.replayed && len(t.acked) == 0 && (t.mayHaveReceived || !t.sent) {
		return errors.New("the connection broke, and acknowledgements may have been lost with it")
	}
	return t.failure
}

// transaction finds one that has begun and not ended.
func (cl *client) transaction(id wire.TransactionID) (*transaction, error) {
	switch id := id.(type) {
	case *wire.LocalTransactionID:
		if t := cl.transactions[id.Value]; t != nil {
			return t, nil
		}
		return nil, transactionRolledBack.errorf("transaction %d has not begun on this connection", id.Value)
	case *wire.XATransactionID:
		return cl.branch(xidOf(id))
	}
	return nil, missing("transaction id")
}

func (cl *client) onTransactionInfo(info *wire.TransactionInfo) error {
	switch info.Operation {
	case wire.Begin:
		return cl.begin(info.TransactionID)
	case wire.Recover:
		return cl.recoverBranches(&info.Header)
	case wire.End:
		_, err := cl.transaction(info.TransactionID)
		return err
	case wire.Forget:
		return nil // no branch is ever completed heuristically
	case wire.CommitOnePhase:
		cl.endReplay()
	}

	t, err := cl.transaction(info.TransactionID)
	_, local := info.TransactionID.(*wire.LocalTransactionID)
	switch {
	case err != nil && local && info.Operation == wire.Rollback:
		return nil
	case err != nil:
		return err
	case info.Operation == wire.Rollback:
		cl.forget(info.TransactionID)
		return t.rollback()
	case info.Operation == wire.CommitOnePhase, info.Operation == wire.CommitTwoPhase && t.unit.Prepared():
		return cl.commit(info, t)
	case info.Operation == wire.Prepare && !local:
		return cl.prepare(info, t)
	}
	return xaError{xaProtocol, fmt.Errorf("transaction operation %d does not apply now", info.Operation)}
}

func (cl *client) begin(id wire.TransactionID) error {
	cl.transacts.Store(true)
	switch id := id.(type) {
	case *wire.LocalTransactionID:
		if cl.transactions[id.Value] == nil {
			cl.transactions[id.Value] = &transaction{unit: cl.core.Begin(), replayed: cl.replaying()}
		}
		return nil
	case *wire.XATransactionID:
		return cl.beginBranch(xidOf(id))
	}
	return missing("transaction id")
}

func (cl *client) forget(id wire.TransactionID) {
	switch id := id.(type) {
	case *wire.LocalTransactionID:
		delete(cl.transactions, id.Value)
	case *wire.XATransactionID:
		cl.server.mu.Lock()
		defer cl.server.mu.Unlock()
		delete(cl.server.branches, xidOf(id))
	}
}

// checkCommit rolls back a transaction that cannot commit, and says why.
func (cl *client) checkCommit(id wire.TransactionID, t *transaction) error {
	cause := t.obstacle()
	if cause == nil || t.unit.Prepared() {
		return nil
	}
	cl.forget(id)
	if err := t.rollback(); err != nil {
		return err
	}
	err := transactionRolledBack.errorf("the transaction was rolled back: %v", cause)
	if t.xid != nil {
		return xaError{xaRolledBack, err}
	}
	return err
}

func (cl *client) commit(info *wire.TransactionInfo, t *transaction) error {
	if err := cl.checkCommit(info.TransactionID, t); err != nil {
		return err
	}
	cl.forget(info.TransactionID)
	respond := cl.responder(&info.Header)
	if t.xid == nil {
		cl.commits.Start(t.unit, respond)
	} else {
		cl.commits.Start(t.unit, func(err error) { respond(asXA(err)) })
	}
	return errAnswersLater
}

func (t *transaction) rollback() error {
	if t.xid != nil && t.owner == nil { // nothing is left to say which consumers its messages were with
		return asXA(t.unit.BackOut())
	}
	if err := t.unit.Rollback(); err != nil {
		return asXA(err)
	}
	t.mu.Lock()
	acked := t.acked
	t.acked = nil
	t.mu.Unlock()

	byConsumer := map[*consumer][]entry{}
	for _, run := range acked {
		byConsumer[run.consumer] = append(byConsumer[run.consumer], run.entries...)
	}
	for k, entries := range byConsumer {
		k.restore(entries)
	}
	return nil
}

// abandonTransactions rolls back all that a closing connection began, except what is prepared.
func (cl *client) abandonTransactions() {
	var abandoned []*transaction
	for _, t := range cl.transactions {
		abandoned = append(abandoned, t)
	}
	s := cl.server
	s.mu.Lock()
	for xid, t := range s.branches {
		if t.owner == cl {
			abandoned = append(abandoned, t)
			delete(s.branches, xid)
		}
	}
	s.mu.Unlock()
	for _, t := range abandoned {
		t.preparing.Lock()
		if !t.unit.Prepared() {
			_ = t.rollback() // it fails only if another connection has just ended the branch
		}
		t.preparing.Unlock()
	}
}

// sendInTransaction puts a send in its transaction, unless reading it gave the error bad.
func (cl *client) sendInTransaction(w *wire.Message, p *producer, s *send, bad error) error {
	t, err := cl.transaction(w.TransactionID)
	if err != nil {
		return err
	}
	if t.replayed && w.ProducerID != nil {
		t.mu.Lock()
		t.sent, t.mayHaveReceived = true, t.mayHaveReceived || cl.hasConsumers(w.ProducerID.Session)
		t.mu.Unlock()
	}
	if err = bad; err == nil {
		err = p.put(cl, t.unit, s)
	}
	switch {
	case err == nil, errors.Is(err, qmgr.ErrBranchState) && cl.replaying(): // a prepared branch has it already
		return nil
	case !w.ResponseRequired:
		t.fail(err)
		return nil
	case bad == nil && s.isSeveral():
		t.fail(err)
	}
	return err
}
