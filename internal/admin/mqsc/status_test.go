package mqsc_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/admin/admintest"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func billing() qmgr.Client {
	return qmgr.Client{
		Protocol: qmgr.MQ, Channel: "SYSTEM.DEF.SVRCONN", Application: "billing\nAMQ9999E",
		Link: qmgr.Link{Address: "127.0.0.1:50000", Loopback: true},
	}
}

// put adds a message for queue A to a unit of work, and closes its handle.
func put(t *testing.T, conn *qmgr.Conn, unit *qmgr.Unit) {
	t.Helper()
	h := must(conn.Open(qmgr.OpenRequest{Queue: "A", Access: qmgr.Output}))
	defer h.Close()
	if err := unit.Put(h, &message.Message{Descriptor: message.NewDescriptor()}, qmgr.PutOptions{}); err != nil {
		t.Fatal(err)
	}
}

func TestHolderOfAnUncommittedMessageCanBeFoundAndStopped(t *testing.T) {
	core, a := admintest.Open(t, t.TempDir())
	mustRun(t, a, "DEFINE QLOCAL(A)")
	conn := must(core.Connect(billing()))
	put(t, conn, conn.Begin())

	expectIn(t, mustRun(t, a, "DISPLAY QSTATUS(*) WHERE(UNCOM EQ YES)"), "QUEUE(A)", "CURDEPTH(1)", "UNCOM(1)")
	report := mustRun(t, a, "DISPLAY QSTATUS(A) TYPE(HANDLE)")
	expectIn(t, report, `APPLTAG(billing\nAMQ9999E)`, "CONNAME(127.0.0.1)", "UNCOM(1)", "UOWSTATE(ACTIVE)")
	refusal, _ := run(a, "CLEAR QLOCAL(A)")
	expectIn(t, refusal, "AMQ8148E")

	id := regexp.MustCompile(` CONN\(\w+\)`).FindString(report)
	expectIn(t, mustRun(t, a, "DISPLAY CONN(*) WHERE(UOWSTATE EQ ACTIVE)"), id)
	expectIn(t, mustRun(t, a, "STOP"+id+"\nDISPLAY QSTATUS(A)"), "CURDEPTH(0)", "UNCOM(NO)")
}

func TestPreparedBranchIsShownAfterItsConnectionEnds(t *testing.T) {
	core, a := admintest.Open(t, t.TempDir())
	mustRun(t, a, "DEFINE QLOCAL(A)")
	conn := must(core.Connect(billing()))
	unit := must(conn.BeginBranch(qmgr.XID{Format: 1, Global: "G", Branch: "B"}))
	put(t, conn, unit)
	must(unit.Prepare())
	conn.Close()
	expectIn(t, mustRun(t, a, "DISPLAY QSTATUS(A) TYPE(HANDLE)"), "UOWSTATE(PREPARED)", "XA_GTRID[47]", "UNCOM(1)")
}

func TestMessagesGuardTheirQueue(t *testing.T) {
	core, a := admintest.Open(t, t.TempDir())
	mustRun(t, a, "DEFINE QLOCAL(A)")
	conn := must(core.Connect(billing()))
	unit := conn.Begin()
	put(t, conn, unit)
	if err := unit.Commit(); err != nil {
		t.Fatal(err)
	}
	report, _ := run(a, "DEFINE QLOCAL(A) MAXDEPTH(9) REPLACE\nDELETE QLOCAL(A)\nDISPLAY QLOCAL(A) CURDEPTH\nRESET QSTATS(A)\nRESET QSTATS(A)")
	expectIn(t, report, "AMQ8143E", "CURDEPTH(1)", "MSGSIN(1)", "MSGSIN(0)")
	expectIn(t, mustRun(t, a, "CLEAR QLOCAL(A)\nDISPLAY QLOCAL(A) CURDEPTH\nDELETE QLOCAL(A)"), "CURDEPTH(0)")
}

func TestStoppedChannelDropsItsClientsAndKeepsThemOut(t *testing.T) {
	core, a := admintest.Open(t, t.TempDir())
	dropped := 0
	client := billing()
	client.Stop = func() { dropped++ }
	must(core.Connect(client))
	must(core.Connect(client))

	report := mustRun(t, a, "DISPLAY CHSTATUS(*) CURSHCNV")
	if expectIn(t, report, "STATUS(RUNNING)", "CURSHCNV(2)"); strings.Count(report, "AMQ8417I") != 1 {
		t.Errorf("two conversations on a socket are not one instance:\n%s", report)
	}
	mustRun(t, a, "STOP CHANNEL(SYSTEM.DEF.SVRCONN)")
	if _, err := core.Connect(client); dropped != 2 || object.ReasonOf(err) != object.ChannelNotAvailable {
		t.Errorf("%d conversations were dropped, and a new one got %v", dropped, err)
	}
	mustRun(t, a, "START CHANNEL(SYSTEM.DEF.SVRCONN)")
	must(core.Connect(client))
}
