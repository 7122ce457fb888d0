package qmgr_test

import (
	"slices"
	"testing"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// move begins, in u, to consume all of queue1 and to put "out" on queue2.
func (r *rig) move(conn *qmgr.Conn, u *qmgr.Unit) []*qmgr.Delivery {
	r.t.Helper()
	deliveries := r.take(r.open(conn, queue1, qmgr.Input), qmgr.ConsumeOptions{})
	r.must(u.Ack(deliveries...))
	r.must(u.Put(r.open(conn, queue2, qmgr.Output), text("out"), qmgr.PutOptions{}))
	return deliveries
}

func (r *rig) wantMoved() {
	r.t.Helper()
	r.want(r.browse(queue1))
	r.want(r.browse(queue2), "out")
}

func (r *rig) wantBackedOut() {
	r.t.Helper()
	equal(r.t, "the backout count", r.want(r.browse(queue1), "in")[0].BackoutCount, 1)
	r.want(r.browse(queue2))
}

func TestAUnitOfWorkHappensWholeOrNotAtAll(t *testing.T) {
	for name, end := range map[string]func(*rig, *qmgr.Conn, *qmgr.Unit){
		"commit": func(r *rig, _ *qmgr.Conn, u *qmgr.Unit) {
			r.must(u.Commit())
			r.killAndRestart()
			r.wantMoved()
		},
		"back out": func(r *rig, _ *qmgr.Conn, u *qmgr.Unit) {
			r.must(u.BackOut())
			r.wantBackedOut()
		},
		"close": func(r *rig, conn *qmgr.Conn, u *qmgr.Unit) {
			conn.Close()
			r.wantError(u.Commit(), object.ConnectionBroken)
			r.wantBackedOut()
		},
		"kill": func(r *rig, _ *qmgr.Conn, _ *qmgr.Unit) {
			r.killAndRestart()
			r.wantBackedOut()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.put(queue1, "in")
			conn := r.connect()
			u := conn.Begin()
			r.move(conn, u)
			r.want(r.browse(queue2))
			end(r, conn, u)
		})
	}
}

func TestRollbackLeavesDeliveriesWithTheirConsumer(t *testing.T) {
	r := newRig(t)
	r.put(queue1, "in")
	u := r.conn.Begin()
	deliveries := r.move(r.conn, u)
	r.must(u.Rollback())
	r.want(r.browse(queue1))

	r.must(u.Ack(deliveries...))
	r.must(u.Ack(deliveries...))
	r.must(u.Commit())
	r.conn.Return(deliveries...)
	status, _ := r.manager.QueueStatus(queue1)
	equal(t, "the depth", status.Counts.Committed(), 0)
}

func TestAPreparedBranchAwaitsItsDecision(t *testing.T) {
	xid := qmgr.XID{Format: 7, Global: "global", Branch: "\x00branch"}
	interruptions := map[string]func(*rig, *qmgr.Conn){
		"close": func(_ *rig, conn *qmgr.Conn) { conn.Close() },
		"kill":  func(r *rig, _ *qmgr.Conn) { r.killAndRestart() },
		"restart": func(r *rig, _ *qmgr.Conn) {
			r.must(r.manager.Close())
			r.start()
		},
	}
	for name, interrupt := range interruptions {
		for decision, commit := range map[string]bool{"commit": true, "rollback": false} {
			t.Run(name+" then "+decision, func(t *testing.T) {
				r := newRig(t)
				r.put(queue1, "in")
				conn := r.connect()
				u, err := conn.BeginBranch(xid)
				r.must(err)
				r.move(conn, u)
				_, err = u.Prepare()
				r.must(err)

				interrupt(r, conn)
				r.want(r.browse(queue1))
				equal(t, "the recovered branches", slices.Equal(r.conn.Recover(), []qmgr.XID{xid}), true)
				equal(t, "the gets in doubt", r.manager.InDoubt()[0].Queues[queue1].Gets, 1)
				r.wantError(r.edit(func(e *qmgr.Edit) error { return e.Delete(object.Queues, queue2, true) }), object.ObjectInUse)

				u, err = r.conn.Branch(xid)
				r.must(err)
				check := r.wantBackedOut
				if commit {
					r.must(u.Commit())
					check = r.wantMoved
				} else {
					r.must(u.Rollback())
				}
				check()
				r.wantError(u.Commit(), qmgr.ErrUnknownBranch)
				r.killAndRestart()
				check()
			})
		}
	}
}

func TestAResendIsDroppedOnlyIfItWasCommitted(t *testing.T) {
	r := newRig(t)
	send := func(number int64) qmgr.PutOptions {
		return qmgr.PutOptions{Send: qmgr.Send{Producer: "p", Number: number}}
	}
	h := r.open(r.conn, queue1, qmgr.Output)
	r.must(r.conn.Begin().Put(h, text("uncommitted"), send(1)))
	r.must(r.putOn(h, send(2), text("two")))

	r.killAndRestart()
	h = r.open(r.conn, queue1, qmgr.Output)
	r.must(r.putOn(h, send(1), text("one")))
	r.must(r.putOn(h, send(2), text("two again")))
	r.want(r.browse(queue1), "two", "one")
}
