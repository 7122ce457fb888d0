package rescue

import (
	"cmp"
	"fmt"
	"io"

	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/store"
)

// Report is what was found in a store, and what was done with it.
type Report struct {
	QMgr string
	// Messages counts those that are whole and on their queues.
	Messages int
	// Problems has a sentence for each piece of damage, and for each loss.
	Problems []string
	// Uncertain means that some records of the log could not be used.
	Uncertain bool
	// Strays counts whole messages whose queue is unknown. A salvage puts them on StrayQueue.
	Strays     int
	StrayQueue string
	// DefinitionsLost means that a salvage had to begin with a new queue manager's objects.
	DefinitionsLost bool
	// SetAside is where the store that was replaced now is.
	SetAside string
}

func newReport(audit store.Audit) Report {
	name, queues := qmgr.Describe(audit)
	report := Report{QMgr: name, Messages: audit.Messages, Uncertain: audit.Uncertain, Strays: audit.Strays}
	for _, damage := range audit.Damage {
		report.Problems = append(report.Problems, damage.Error())
	}
	for _, loss := range audit.Losses {
		what := fmt.Sprintf("%d messages of priority %d", loss.Count, loss.Priority)
		if loss.Count == 1 {
			what = fmt.Sprintf("a message of priority %d", loss.Priority)
		}
		if loss.After != "" {
			what += ", after " + loss.After
		}
		queue := cmp.Or(queues[loss.Queue], fmt.Sprint("number ", loss.Queue))
		report.Problems = append(report.Problems, fmt.Sprintf("queue %s has lost %s: %v", queue, what, loss.Cause))
	}
	return report
}

// Whole reports whether nothing was wrong.
func (r Report) Whole() bool { return len(r.Problems) == 0 && !r.Uncertain }

// Print lists what was wrong, and what follows from it.
func (r Report) Print(w io.Writer) {
	for _, problem := range r.Problems {
		fmt.Fprintln(w, problem)
	}
	if r.Uncertain {
		fmt.Fprintln(w, "Part of the log is unreadable. Changes that it held are missing, and messages put after it may have been consumed already.")
	}
	if r.DefinitionsLost {
		fmt.Fprintln(w, "All definitions and users are lost. Apply your MQSC scripts again.")
	}
	switch {
	case r.StrayQueue != "":
		fmt.Fprintf(w, "%d whole messages whose queue is unknown are on %s. Some may have been consumed or rolled back: look before you move them.\n", r.Strays, r.StrayQueue)
	case r.Strays > 0:
		fmt.Fprintf(w, "%d whole messages have no known queue.\n", r.Strays)
	}
}
