package mqsc_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/admintest"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
)

func newAdmin(t testing.TB) *admin.Admin {
	_, a := admintest.Open(t, t.TempDir())
	return a
}

func executor(a *admin.Admin) mqsc.Executor {
	return func(commands []string) ([]mqsc.Response, error) { return mqsc.Execute(a, commands), nil }
}

func run(a *admin.Admin, script string) (report string, exitCode int) {
	var out strings.Builder
	exitCode = mqsc.Run(strings.NewReader(script), &out, executor(a), mqsc.Options{QMgr: "QM1"})
	return out.String(), exitCode
}

type failer interface{ Fatalf(string, ...any) }

func mustRun(t failer, a *admin.Admin, script string) string {
	report, exitCode := run(a, script)
	if exitCode != mqsc.ExitOK {
		t.Fatalf("exit code %d:\n%s", exitCode, report)
	}
	return report
}

// expectIn checks that text has each of the parts.
func expectIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// What differs from run to run is masked in the expected reports.
var (
	varying   = regexp.MustCompile(`\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d\d|[0-9A-F]{48}`)
	processID = regexp.MustCompile(`PID\(\d+\) *`)
)

func TestScriptsGiveTheirReports(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/*.mqsc")
	for _, path := range scripts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			script, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			report, _ := run(newAdmin(t), string(script))
			report = varying.ReplaceAllStringFunc(report, func(s string) string { return strings.Repeat("#", len(s)) })
			expectFile(t, strings.TrimSuffix(path, "mqsc")+"out", processID.ReplaceAllString(report, "PID(#) "))
		})
	}
}

func TestScriptsReadAlikeHoweverSaved(t *testing.T) {
	const clean = "* café\nDEFINE QLOCAL(A) +\n DESCR('né') REPLACE\nDISPLAY QLOCAL(A) DESCR\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, script := range map[string]string{
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"byte order mark":    "\uFEFF" + clean,
		"UTF-16":             utf16,
		"tabs":               strings.ReplaceAll(clean, " ", "\t"),
		"non-breaking space": strings.ReplaceAll(clean, " ", "\u00A0"),
		"no final newline":   strings.TrimSpace(clean),
		"Ctrl-Z":             clean + "\x1A",
		"Latin-1 comment":    strings.Replace(clean, "é", "\xE9", 1),
	} {
		t.Run(name, func(t *testing.T) {
			expectIn(t, mustRun(t, newAdmin(t), script), "DESCR(né)", "2 MQSC commands read.")
		})
	}
}

func TestExitCodes(t *testing.T) {
	a := newAdmin(t)
	for script, want := range map[string]int{
		"":                     mqsc.ExitOK,
		"DISPLAY QMGR":         mqsc.ExitOK,
		"DISPLAY QLOCAL(NONE)": mqsc.ExitSomeFailed,
		"DISPLAY QMGR" + strings.Repeat(" ALL", 1e5): mqsc.ExitSomeFailed,
		"NONSENSE":                  mqsc.ExitSomeFailed,
		"DEFINE QLOCAL(CUT) +":      mqsc.ExitSomeFailed,
		strings.Repeat("X", 2<<20):  mqsc.ExitCannotRun,
		strings.Repeat("X+\n", 1e6): mqsc.ExitCannotRun,
	} {
		if _, got := run(a, script); got != want {
			t.Errorf("%.20q: exit code %d, want %d", script, got, want)
		}
	}
}

func TestVerifyRunsNothing(t *testing.T) {
	var out strings.Builder
	exitCode := mqsc.Run(strings.NewReader("DELETE QLOCAL(A)\nDELETE QLOKAL(A)\n"), &out, nil, mqsc.Options{Verify: true, NoEcho: true})
	expectIn(t, out.String(), "line 2, column 8", "One command has a syntax error.")
	if exitCode != mqsc.ExitSomeFailed || strings.Contains(out.String(), "QLOCAL(A)") {
		t.Errorf("exit code %d:\n%s", exitCode, out.String())
	}
}

func TestCommandCutShortByAReadErrorDoesNotRun(t *testing.T) {
	a := newAdmin(t)
	in := io.MultiReader(strings.NewReader("DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)"), iotest.ErrReader(errors.New("cable cut")))
	if exitCode := mqsc.Run(in, io.Discard, executor(a), mqsc.Options{}); exitCode != mqsc.ExitCannotRun {
		t.Errorf("exit code %d", exitCode)
	}
	report, _ := run(a, "DISPLAY QLOCAL(A) TYPE\nDISPLAY QLOCAL(B)")
	expectIn(t, report, "QUEUE(A)", "AMQ8147E")
}

// conversation gives its lines one at a time, and notes what was written before each.
type conversation struct {
	lines   []string
	out     strings.Builder
	answers []int
}

func (c *conversation) Read(p []byte) (int, error) {
	c.answers = append(c.answers, strings.Count(c.out.String(), "AMQ8415I"))
	if len(c.lines) == 0 {
		return 0, io.EOF
	}
	n := copy(p, c.lines[0])
	c.lines = c.lines[1:]
	return n, nil
}

func TestEachCommandIsAnsweredBeforeTheNextIsRead(t *testing.T) {
	c := &conversation{lines: []string{"PING QMGR\n", "PING +\n", "QMGR\n"}}
	mqsc.Run(c, &c.out, executor(newAdmin(t)), mqsc.Options{})
	if want := []int{0, 1, 1, 2}; !slices.Equal(c.answers, want) {
		t.Errorf("answers before each read: %v, want %v", c.answers, want)
	}
}

func TestStartUpScripts(t *testing.T) {
	apply := func(a *admin.Admin, script string, firstStart bool) (string, error) {
		var log bytes.Buffer
		err := mqsc.Apply(a, "start.mqsc", strings.NewReader(script), firstStart, slog.New(slog.NewTextHandler(&log, nil)))
		return log.String(), err
	}
	t.Run("a failure is logged and the rest go on", func(t *testing.T) {
		a := newAdmin(t)
		log, err := apply(a, "DEFINE SERVICE(S)\nALTER QLOCAL(NONE)\nDEFINE QLOCAL(+QMNAME+.IN)\n", true)
		if err != nil {
			t.Fatal(err)
		}
		expectIn(t, log, "services", "line=1", "id=AMQ8147E line=2")
		mustRun(t, a, "DISPLAY QLOCAL(QM1.IN)")
	})
	t.Run("a restart destroys nothing", func(t *testing.T) {
		a := newAdmin(t)
		log, _ := apply(a, "DEFINE QLOCAL(A)\nCLEAR QLOCAL(A)\nDELETE QLOCAL(A) PURGE\n", false)
		expectIn(t, log, "CLEAR QLOCAL is skipped", "DELETE QLOCAL is skipped")
		mustRun(t, a, "DISPLAY QLOCAL(A)")
	})
	for _, command := range []string{
		"DEFINE AUTHINFO(L) AUTHTYPE(IDPWLDAP)",
		"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) SCYEXIT('x')",
		"ALTER QMGR ANONYMUS(DISABLED)",
		"ALTER QMGR ANONYMOUS(DISABLED) REPOS(C)",
		"ALTER QMGR CONNAUTH('open",
		"SETT CHLAUTH(*) TYPE(BLOCKUSER)",
	} {
		t.Run(command, func(t *testing.T) {
			if _, err := apply(newAdmin(t), command, true); err == nil || !strings.Contains(err.Error(), "start.mqsc, line 1") {
				t.Errorf("the start was not stopped by name: %v", err)
			}
		})
	}
}

func TestDefinitionsSurviveARestart(t *testing.T) {
	dir := t.TempDir()
	core, a := admintest.Open(t, dir)
	mustRun(t, a, "DEFINE QLOCAL(A) MAXDEPTH(3)\nSTOP CHANNEL(SYSTEM.DEF.SVRCONN)\nDEFINE LISTENER(L) CONTROL(QMGR)")
	if err := core.Close(); err != nil {
		t.Fatal(err)
	}
	_, a = admintest.Open(t, dir)
	if err := a.StartListeners(); err != nil {
		t.Fatal(err)
	}
	expectIn(t, mustRun(t, a, "DISPLAY QLOCAL(A)\nDISPLAY CHSTATUS(*)\nDISPLAY LSSTATUS(L)"), "MAXDEPTH(3)", "STATUS(STOPPED)", "STATUS(RUNNING)")
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string][]string{
		"disp":                                  {"display"},
		"DIS QST":                               {"DIS QSTATUS"},
		"def ql(a) maxd":                        {"def ql(a) maxdepth"},
		"DEF CHL(C) CHLT":                       {"DEF CHL(C) CHLTYPE"},
		"DEF CHL(C) CHLTYPE(SVRCONN) MAXINS":    {"DEF CHL(C) CHLTYPE(SVRCONN) MAXINST", "DEF CHL(C) CHLTYPE(SVRCONN) MAXINSTC"},
		"DEFINE QLOCAL(A) DESCR('not a keyword": nil,
	} {
		if got := mqsc.Complete(line); !slices.Equal(got, want) {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func FuzzRun(f *testing.F) {
	scripts, _ := filepath.Glob("testdata/*.mqsc")
	for _, path := range scripts {
		script, _ := os.ReadFile(path)
		for paragraph := range strings.SplitSeq(string(script), "\n*") {
			f.Add("*" + paragraph)
		}
	}
	a := newAdmin(f)
	f.Fuzz(func(t *testing.T, script string) {
		mqsc.Complete(script)
		if report, _ := run(a, script); !strings.HasSuffix(report, "processed.\n") {
			t.Errorf("the report lacks its counts:\n%s", report)
		}
		if r := mqsc.Execute(a, []string{script})[0]; (r.Outcome == mqsc.Succeeded) != (r.Reason == object.None) {
			t.Errorf("outcome and reason disagree in %+v", r)
		}
	})
}

func TestEveryCommandAnswersEveryType(t *testing.T) {
	a := newAdmin(t)
	for _, spec := range admin.Specs() {
		attr := spec.TypeAttr()
		if attr == nil {
			continue
		}
		for _, word := range attr.Words(0) {
			command := spec.Verb + " " + spec.Noun + "(X) " + attr.Name + "(" + word.Name + ")"
			covered := slices.ContainsFunc(spec.Types, func(t object.Type) bool { return t.String() == word.Name })
			if got := mqsc.Execute(a, []string{command})[0]; !covered && !strings.Contains(got.Text, word.Name) {
				t.Errorf("%s: the answer %q does not name the type", command, got.Text)
			}
		}
	}
}
