// Package doctor looks over a running queue manager, and says what is wrong and
// which command mends it. To add a check, add a row to checks.
package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	// Warning is for what may become trouble, or may be intended.
	Warning Severity = "warning"
	// Problem means that messages are being held up or refused now.
	Problem Severity = "problem"
)

// Finding is one thing that is wrong. Its text may hold what a client sent.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	// Object names the channel or queue, if it is about one.
	Object string `json:"object,omitempty"`
	// ID is that of the matching entry in the error log, if there is one.
	ID          string `json:"id,omitempty"`
	Summary     string `json:"summary"`
	Explanation string `json:"explanation,omitempty"`
	Action      string `json:"action"`
}

// Report is the outcome of all the checks.
type Report struct {
	QMgr   string   `json:"qmgr"`
	Checks []string `json:"checks"`
	// Findings has the problems before the warnings.
	Findings []Finding `json:"findings"`
}

// Count returns the number of findings of one severity.
func (r Report) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Channels tells how the sender and receiver channels are doing.
type Channels interface {
	Status(def object.Definition, saved bool) []object.ChannelStatus
	Problems(channel string) []object.ChannelProblem
}

// exam is one look at a queue manager.
type exam struct {
	core     *qmgr.Manager
	channels Channels
	now      time.Time
	findings []Finding
}

var checks = []struct {
	name string
	run  func(*exam)
}{
	{"disk", (*exam).disk},
	{"damage", (*exam).damage},
	{"channels", (*exam).messageChannels},
	{"filling-queues", (*exam).fillingQueues},
	{"unread-queues", (*exam).unreadQueues},
	{"dead-letters", (*exam).deadLetters},
	{"long-transactions", (*exam).longTransactions},
	{"in-doubt-xa", (*exam).inDoubtBranches},
	{"refusals", (*exam).refusals},
	{"certificates", (*exam).certificates},
}

// Examine runs every check. It changes nothing.
func Examine(core *qmgr.Manager, channels Channels, now time.Time) Report {
	report := Report{QMgr: core.Name()}
	for _, check := range checks {
		e := &exam{core: core, channels: channels, now: now}
		check.run(e)
		report.Checks = append(report.Checks, check.name)
		for _, f := range e.findings {
			f.Check = check.name
			report.Findings = append(report.Findings, f)
		}
	}
	return report.sorted()
}

func (r Report) sorted() Report {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return r
}

func (e *exam) find(f Finding) { e.findings = append(e.findings, f) }

func problemIf(bad bool) Severity {
	if bad {
		return Problem
	}
	return Warning
}

func messages(n int) string {
	if n == 1 {
		return "1 message"
	}
	return fmt.Sprint(n, " messages")
}

func (e *exam) since(t time.Time) time.Duration { return e.now.Sub(t).Round(time.Second) }
