package errlog

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/printable"
)

const (
	lineWidth    = 79
	maxTextBytes = 4096 // so that one client's text cannot roll the history away
	headerIndent = "                    "
)

// origin is what every entry says about the process that wrote it.
type origin struct {
	pid                       int
	user, host, version, qmgr string
}

// entry is one record, with all its text made printable.
type entry struct {
	time                             time.Time
	pc                               uintptr
	id, summary, explanation, action string
	numbers, comments                []string
}

func newEntry(r slog.Record, attrs []slog.Attr) entry {
	e := entry{time: r.Time, pc: r.PC, summary: clean(r.Message)}
	var details []string
	for _, a := range attrs {
		text := clean(a.Value.String())
		switch kind := a.Value.Kind(); {
		case a.Key == "id":
			e.id = text
		case a.Key == "explanation":
			e.explanation = text
		case a.Key == "action":
			e.action = text
		case kind == slog.KindInt64 || kind == slog.KindUint64:
			e.numbers = append(e.numbers, text)
			details = append(details, clean(a.Key)+": "+text)
		default:
			e.comments = append(e.comments, text)
			details = append(details, clean(a.Key)+": "+text)
		}
	}
	// Inserts have no names, so without an explanation they would mean little.
	e.explanation = cmp.Or(e.explanation, strings.Join(details, "; "), e.summary)
	e.action = cmp.Or(e.action, "None.")
	e.id = cmp.Or(e.id, generalID(r.Level))
	return e
}

// generalID identifies trouble that has no AMQ number.
func generalID(level slog.Level) string {
	switch {
	case level >= slog.LevelError:
		return "WBL0001E"
	case level >= slog.LevelWarn:
		return "WBL0001W"
	}
	return ""
}

func clean(text string) string {
	if len(text) > maxTextBytes {
		text = text[:maxTextBytes] + "..."
	}
	return printable.Line(text)
}

func (e entry) format(from origin) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%s - Process(%d.1) User(%s) Program(waybill)\n", e.time.Local().Format("01/02/06 15:04:05"), from.pid, from.user)
	fmt.Fprintf(&b, "%sHost(%s) Installation(Waybill)\n", headerIndent, from.host)
	fmt.Fprintf(&b, "%sVRMF(%s) QMgr(%s)\n", headerIndent, from.version, from.qmgr)
	fmt.Fprintf(&b, "%sTime(%s)\n", headerIndent, e.time.UTC().Format("2006-01-02T15:04:05.000Z"))
	if len(e.numbers) > 0 {
		b.WriteString(headerIndent[1:])
		for i, n := range e.numbers {
			fmt.Fprintf(&b, " ArithInsert%d(%s)", i+1, n)
		}
		b.WriteByte('\n')
	}
	for i, text := range e.comments {
		fmt.Fprintf(&b, "%sCommentInsert%d(%s)\n", headerIndent, i+1, text)
	}
	// The summary is never wrapped, so that grep shows all of it.
	fmt.Fprintf(&b, "\n%s: %s\n\nEXPLANATION:\n", e.id, e.summary)
	writeParagraph(&b, e.explanation)
	b.WriteString("ACTION:\n")
	writeParagraph(&b, e.action)

	frame, _ := runtime.CallersFrames([]uintptr{e.pc}).Next()
	rule := fmt.Sprintf("----- %s : %d -----", filepath.Base(frame.File), frame.Line)
	fmt.Fprintf(&b, "%s%s\n", rule, strings.Repeat("-", max(0, lineWidth-len(rule))))
	return b.Bytes()
}

// structural matches the starts of the lines that give an entry its shape.
var structural = regexp.MustCompile(`^((AMQ|WBL)\d|---|EXPLANATION:|ACTION:|\d\d/\d\d/)`)

// writeParagraph wraps text. A line that could pass for part of another entry
// is indented by a blank.
func writeParagraph(b *bytes.Buffer, text string) {
	column := 0
	for word := range strings.FieldsSeq(text) {
		if column > 0 && column+1+len(word) > lineWidth {
			b.WriteByte('\n')
			column = 0
		}
		if column > 0 || structural.MatchString(word) {
			word = " " + word
		}
		b.WriteString(word)
		column += len(word)
	}
	b.WriteByte('\n')
}
