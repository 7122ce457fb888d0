package svrconn

import (
	"testing"

	"github.com/waybillmq/waybill/internal/mqwire"
)

func (c *client) xa(verb mqwire.Type, flags mqwire.XAFlags, want mqwire.XAResult) {
	c.t.Helper()
	call := &mqwire.XACall{Flags: flags}
	c.send(verb, 0, call, &mqwire.XID{Global: "g"})
	if c.expect(verb.Reply(), call); call.Result != want {
		c.t.Fatalf("XA call 0x%02X gave %d, want %d", verb, call.Result, want)
	}
}

func TestNoConnectionCanCommitAFailedBranch(t *testing.T) {
	f := newFixture(t)
	worker, coordinator := f.connect(t), f.connect(t)
	h := worker.open(queue)
	for verb, want := range map[mqwire.Type]mqwire.XAResult{
		mqwire.TypeXAPrepare: mqwire.XARolledBack, mqwire.TypeXACommit: mqwire.XARolledBack, mqwire.TypeXARollback: mqwire.XAOK,
	} {
		worker.xa(mqwire.TypeXAStart, 0, mqwire.XAOK)
		worker.put(h, mqwire.PutSyncpoint, "failed")
		worker.xa(mqwire.TypeXAEnd, mqwire.XAFail, mqwire.XAOK)
		coordinator.xa(mqwire.TypeXAStart, mqwire.XAJoin, mqwire.XARolledBack)
		coordinator.xa(verb, mqwire.XAOnePhase, want)
		coordinator.xa(verb, mqwire.XAOnePhase, mqwire.XAUnknownXID)
		worker.expectEmpty(h)
	}
}

func TestASessionOutlivesABranchThatTheCoordinatorTimedOut(t *testing.T) {
	f := newFixture(t)
	worker, coordinator := f.connect(t), f.connect(t)
	worker.xa(mqwire.TypeXAStart, 0, mqwire.XAOK)
	coordinator.xa(mqwire.TypeXARollback, 0, mqwire.XAOK)
	worker.xa(mqwire.TypeXAEnd, 0, mqwire.XARolledBack)
	worker.xa(mqwire.TypeXAStart, 0, mqwire.XAOK)
}
