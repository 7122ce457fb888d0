package errlog_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/errlog"
)

func open(t *testing.T, dir string, fileSize int64) *slog.Logger {
	t.Helper()
	h, err := errlog.Open(errlog.Config{Dir: dir, QMgr: "QM1", Version: "1.2.3", FileSize: fileSize})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	return slog.New(h)
}

func read(t *testing.T, dir string, generation int) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("AMQERR%02d.LOG", generation)))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestLayout(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, 0).With("partner", "QM2").Error("Channel 'A.B' is out of step.",
		"id", "AMQ9526E", "sent", 101, "expected", 1, "channel", "A.B",
		"explanation", strings.Repeat("word ", 17), "action", "Reset it.")

	want := regexp.MustCompile(`^\d\d/\d\d/\d\d \d\d:\d\d:\d\d - Process\(\d+\.1\) User\(.+\) Program\(waybill\)
 {20}Host\(.*\) Installation\(Waybill\)
 {20}VRMF\(1.2.3\) QMgr\(QM1\)
 {20}Time\(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\)
 {20}ArithInsert1\(101\) ArithInsert2\(1\)
 {20}CommentInsert1\(A.B\)
 {20}CommentInsert2\(QM2\)

AMQ9526E: Channel 'A.B' is out of step.

EXPLANATION:
(word ){15}word
word
ACTION:
Reset it.
----- errlog_test.go : \d+ -+
$`)
	if got := read(t, dir, 1); !want.MatchString(got) {
		t.Errorf("entry:\n%s", got)
	}
}

func TestRecordsWithoutAnIDAreKeptOnlyIfTheyAreTrouble(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir, 0)
	log.Info("routine")
	log.WithGroup("disk").Warn("filling", "free", 5)
	got := read(t, dir, 1)
	if strings.Contains(got, "routine") || !strings.Contains(got, "WBL0001W: filling\n\nEXPLANATION:\ndisk.free: 5\n") {
		t.Errorf("log:\n%s", got)
	}
}

func TestUsersTextCannotForgeAnEntry(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir, 0)
	const entries = 90 // enough for each word to be wrapped to the start of a line
	for pad := range entries {
		text := strings.Repeat("x", pad) + " AMQ9526E: no\nAMQ9526E: no ----- \x1b[2J"
		log.Error("refused "+text, "id", "AMQ9999E", "user", text)
	}
	got := read(t, dir, 1)
	if strings.Contains(got, "\nAMQ9526E") || strings.Contains(got, "\x1b") || strings.Count(got, "\n-----") != entries {
		t.Errorf("log:\n%s", got)
	}
}

func TestRollingKeepsTheNewestThreeFilesAcrossRestarts(t *testing.T) {
	dir := t.TempDir()
	for n := 1; n <= 5; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) { open(t, dir, 500).Error(fmt.Sprint("entry ", n)) })
	}
	for generation, want := range map[int]string{1: "entry 5", 2: "entry 4", 3: "entry 3"} {
		if got := read(t, dir, generation); !strings.Contains(got, want) || strings.Count(got, "ACTION:") != 1 {
			t.Errorf("file %d should hold only %q:\n%s", generation, want, got)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 3 {
		t.Errorf("%d files, want 3", len(files))
	}
}
