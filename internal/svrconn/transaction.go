package svrconn

import (
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// transaction holds a connection's units of work.
type transaction struct {
	// single takes one put or get outside syncpoint, and is committed at once.
	single *qmgr.Unit
	local  *qmgr.Unit
	// branch, between an XA start and its end, stands in for local.
	branch *qmgr.Unit
	xid    qmgr.XID // of branch
	// unscanned is what remains of an XA recovery scan.
	unscanned []qmgr.XID
	// doomed says that something under syncpoint has failed, with no call to report it.
	doomed bool
	// unsynced says that acknowledgements were committed without a wait for the disk.
	unsynced bool
	// groupsBefore is where the handles stood in their message groups when the unit began.
	groupsBefore map[*groupPosition]groupPosition
}

func (t *transaction) unit(syncpoint bool) *qmgr.Unit {
	switch {
	case !syncpoint:
		return t.single
	case t.branch != nil:
		return t.branch
	default:
		return t.local
	}
}

// acknowledge consumes what a stream's client has taken outside syncpoint. Nobody waits for that.
func (v *conversation) acknowledge(taken []*qmgr.Delivery) {
	if len(taken) == 0 {
		return
	}
	if v.single.Ack(taken...) != nil {
		// They may be more than one unit holds, or one may have a report that cannot be made.
		for _, d := range taken {
			v.single.CommitLater()
			if err := v.single.Ack(d); err != nil {
				v.socket.logger.Warn("A message could not be acknowledged, and will be delivered again", "queue", d.Queue(), "cause", err)
				v.core.Seen(d)
				v.core.Return(d)
			}
		}
	}
	v.single.CommitLater()
	v.unsynced = true
}

// hold adds what a stream's client has taken to the unit of work.
func (v *conversation) hold(taken []*qmgr.Delivery) {
	if len(taken) == 0 {
		return
	}
	v.core.Seen(taken...)
	if err := v.unit(true).Ack(taken...); err != nil {
		v.socket.logger.Warn("A message could not join its unit of work, which will be backed out", "cause", err)
		v.core.Return(taken...)
		v.doomed = true
	}
}

// finishLocal commits or backs out the local unit of work, and sets the reply.
func (v *conversation) finishLocal(commit bool, reply *mqwire.Call) {
	if commit && v.unsynced {
		v.unsynced = false
		done := v.await(func(err error) {
			if err != nil {
				v.socket.conn.stop() // the queue manager is ending, and no answer would be true
			}
		})
		v.socket.workers.Go(func() { done(v.socket.manager.Sync()) })
	}
	if commit && !v.doomed {
		v.socket.commits.Start(v.local, v.await(func(err error) { setOutcome(reply, err) }))
	} else {
		err := v.local.BackOut()
		if commit {
			err = object.BackedOut
		}
		setOutcome(reply, err)
		for position, before := range v.groupsBefore {
			*position = before
		}
	}
	v.doomed, v.groupsBefore = false, nil
}

func (v *conversation) commit(segment *mqwire.Segment) error  { return v.syncpoint(segment, true) }
func (v *conversation) backout(segment *mqwire.Segment) error { return v.syncpoint(segment, false) }

func (v *conversation) syncpoint(segment *mqwire.Segment, commit bool) error {
	reply := &mqwire.Call{}
	if v.branch != nil {
		setOutcome(reply, object.EnvironmentError)
	} else {
		v.finishLocal(commit, reply)
	}
	v.reply(segment.Header, reply)
	return nil
}

// disconnect commits, as the MQI says that an orderly end does. The JMS client
// commits for itself, so what it leaves was never received: an interrupted
// receive keeps its request standing, and discards what comes for it.
func (v *conversation) disconnect(segment *mqwire.Segment) error {
	reply := &mqwire.Call{}
	v.finishLocal(!v.socket.isJMS, reply)
	v.leaving, v.backlog = true, append(v.backlog, &step{run: v.detach, slow: true})
	v.advance()
	v.reply(segment.Header, reply)
	return nil
}
