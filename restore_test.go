package waybill_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/rescue"
)

func TestOnlyAnOperatorStartsRestoredChannels(t *testing.T) {
	partner := start(t, waybill.Config{Name: "QM2", Home: t.TempDir()})
	script := filepath.Join(t.TempDir(), "channels.mqsc")
	check(t, os.WriteFile(script, []byte(`
DEFINE QLOCAL(QM2) USAGE(XMITQ) REPLACE
DEFINE CHANNEL(C.OUT) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1(`+port(partner.MQAddr())+`)') REPLACE
DEFINE CHANNEL(C.IN) CHLTYPE(RCVR) REPLACE
STOP CHANNEL(C.OUT)
STOP CHANNEL(C.IN) STATUS(INACTIVE)
START CHANNEL(C.OUT)
START CHANNEL(C.IN)
`), 0o600))
	cfg := waybill.Config{Home: t.TempDir(), Scripts: []string{script}}
	startAndExpect := func(when string, stopped int, then string) {
		t.Helper()
		qm := start(t, cfg)
		if report := run(t, qm, "DISPLAY CHSTATUS(C.*)"); strings.Count(report, "STATUS(STOPPED)") != stopped {
			t.Fatalf("%s, want %d channels stopped:\n%s", when, stopped, report)
		}
		run(t, qm, "%s", then)
		check(t, qm.Close())
	}
	startAndExpect("at first", 0, "")

	h, err := home.At(cfg.Home)
	check(t, err)
	dir, err := h.Find("")
	check(t, err)
	backup := filepath.Join(t.TempDir(), "backup")
	_, err = rescue.BackupStopped(dir, backup)
	check(t, err)
	_, err = rescue.Restore(h, backup, true)
	check(t, err)

	startAndExpect("after the restore", 2, "")
	startAndExpect("after another start", 2, "START CHANNEL(C.OUT)\nSTOP CHANNEL(C.OUT)")
	startAndExpect("once an operator has started one", 1, "")
}
