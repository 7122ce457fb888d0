package waybill_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, cfg waybill.Config) *waybill.Server {
	t.Helper()
	qm, err := waybill.Start(cfg)
	check(t, err)
	t.Cleanup(func() { check(t, qm.Close()) })
	return qm
}

func run(t *testing.T, qm *waybill.Server, format string, args ...any) string {
	t.Helper()
	report, err := qm.MQSC(fmt.Sprintf(format, args...))
	check(t, err)
	return report
}

func tool(t *testing.T, homePath string) *local.Client {
	t.Helper()
	h, err := home.At(homePath)
	check(t, err)
	dir, err := h.Find("")
	check(t, err)
	c, err := local.Dial(dir, "test")
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func listening(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func port(addr string) string { return addr[strings.LastIndex(addr, ":")+1:] }

func TestCloseEndsClientsAndFreesEverything(t *testing.T) {
	cfg := waybill.Config{Home: t.TempDir()}
	qm := start(t, cfg)
	for _, addr := range []string{qm.MQAddr(), qm.OpenWireAddr()} {
		silent, err := net.Dial("tcp", addr)
		check(t, err)
		defer silent.Close()
	}
	waiter := tool(t, cfg.Home)
	_, err := waiter.OpenInput(local.Input{Queue: "DEV.QUEUE.1"})
	check(t, err)
	waited := make(chan error)
	go func() {
		_, err := waiter.Fetch(1, time.Hour)
		waited <- err
	}()

	check(t, qm.Close())
	if err := <-waited; err == nil {
		t.Error("a waiting get ended without an error")
	}
	if _, err := qm.MQSC("DEFINE QLOCAL(LATE)"); err == nil {
		t.Error("a closed queue manager took a definition")
	}
	start(t, cfg)
}

func TestFailedStartLeavesNothingOpen(t *testing.T) {
	cfg := waybill.Config{Home: t.TempDir(), Scripts: []string{filepath.Join(t.TempDir(), "ldap.mqsc")}}
	check(t, os.WriteFile(cfg.Scripts[0], []byte("DEFINE AUTHINFO(A) AUTHTYPE(IDPWLDAP)"), 0o600))
	if _, err := waybill.Start(cfg); err == nil || !strings.Contains(err.Error(), "security setting") {
		t.Fatalf("start: %v", err)
	}
	start(t, waybill.Config{Home: cfg.Home})
}

func TestListenerAdoptsTheMQPort(t *testing.T) {
	qm := start(t, waybill.Config{Home: t.TempDir()})
	run(t, qm, "DEFINE LISTENER(A) TRPTYPE(TCP) PORT(%s)\nDEFINE LISTENER(B) TRPTYPE(TCP) LIKE(A)\nSTART LISTENER(A)", port(qm.MQAddr()))
	if _, err := qm.MQSC("START LISTENER(B)"); err == nil || !strings.Contains(err.Error(), "listener A is running") {
		t.Errorf("a second listener on the port: %v", err)
	}
	if run(t, qm, "STOP LISTENER(A)"); listening(qm.MQAddr()) {
		t.Error("the port is open after STOP LISTENER")
	}
	if run(t, qm, "START LISTENER(B)"); !listening(qm.MQAddr()) {
		t.Error("the port is shut after START LISTENER")
	}
}

func TestListenerStartsWithTheQueueManager(t *testing.T) {
	first := start(t, waybill.Config{Home: t.TempDir()})
	addr := first.MQAddr()
	cfg := waybill.Config{Home: t.TempDir(), MQPort: waybill.Off, OpenWirePort: waybill.Off}
	qm := start(t, cfg)
	run(t, qm, "DEFINE LISTENER(L) TRPTYPE(TCP) CONTROL(QMGR) PORT(%s)", port(addr))
	if _, err := qm.MQSC("START LISTENER(L)"); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a listener on another program's port: %v", err)
	}
	check(t, errors.Join(first.Close(), qm.Close()))

	if report := run(t, start(t, cfg), "DISPLAY LSSTATUS(L) PORT"); !listening(addr) || !strings.Contains(report, "PORT("+port(addr)+")") {
		t.Errorf("after a restart:\n%s", report)
	}
}

func TestToolThatVanishesLosesAndCommitsNothing(t *testing.T) {
	cfg := waybill.Config{Home: t.TempDir()}
	qm := start(t, cfg)
	queue := "orders/" + strings.Repeat("é", 100) // as an OpenWire client might name it
	run(t, qm, "DEFINE QLOCAL('%s')", queue)
	open := func() *local.Client {
		c := tool(t, cfg.Home)
		check(t, c.OpenOutput(local.Output{Name: queue}))
		_, err := c.OpenInput(local.Input{Queue: queue})
		check(t, err)
		return c
	}
	put := func(c *local.Client, text string) {
		_, err := c.Put([]*message.Message{message.NewText(text)})
		check(t, err)
	}

	doomed := open()
	put(doomed, "committed")
	check(t, doomed.Commit())
	put(doomed, "uncommitted")
	_, err := doomed.Fetch(10, 0)
	check(t, errors.Join(err, doomed.Close()))

	items, err := open().Fetch(10, time.Minute)
	check(t, err)
	if len(items) != 1 || string(items[0].Message.Body) != "committed" || items[0].BackoutCount != 1 {
		t.Errorf("got %+v", items)
	}
}

func TestToolsGetReasonCodesAndCanStopIt(t *testing.T) {
	cfg := waybill.Config{Home: t.TempDir()}
	qm := start(t, cfg)
	info, err := os.Stat(filepath.Join(cfg.Home, "qmgrs", "QM1", "local.sock"))
	check(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the socket's mode is %v", info.Mode())
	}
	c := tool(t, cfg.Home)
	if err := c.OpenOutput(local.Output{Name: "NOWHERE"}); !errors.Is(err, object.UnknownObjectName) {
		t.Errorf("open: %v", err)
	}
	_ = c.Stop() // the stop can overtake its answer
	<-qm.Done()
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		qm, err := waybill.Start(waybill.Config{Home: b.TempDir()})
		check(b, err)
		check(b, qm.Close())
	}
}
