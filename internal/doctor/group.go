package doctor

import (
	"fmt"

	"github.com/waybillmq/waybill/internal/replica"
)

// WithGroup adds the check of a replicated group, which needs no running queue manager.
func (r Report) WithGroup(status replica.Status) Report {
	const check = "group"
	r.QMgr, r.Checks = status.QMgr, append(r.Checks, check)
	for _, f := range groupFindings(status) {
		f.Check = check
		r.Findings = append(r.Findings, f)
	}
	return r.sorted()
}

func groupFindings(status replica.Status) (findings []Finding) {
	if !status.Serving {
		findings = append(findings, Finding{
			Severity: Problem, Summary: "No node serves clients.", Explanation: status.Verdict(),
			Action: "Start or reconnect the missing nodes. Only if most are lost for good, stop the rest and run 'waybill salvage' at the one that is furthest on.",
		})
	}
	if len(status.Members) < 3 {
		findings = append(findings, Finding{
			Severity: Warning, Summary: "The group has fewer than three nodes, so it cannot survive the loss of one.",
			Action: "Make a place with 'waybill group add NAME=HOST:PORT', and start that node.",
		})
	}
	for _, m := range status.Members {
		f := Finding{Severity: Warning, Object: m.Name}
		switch {
		case m.InStep():
			continue
		case m.Role == replica.Unreachable:
			f.Summary, f.Explanation = fmt.Sprintf("Node %s does not answer at %s.", m.Name, m.Address), m.Problem
			f.Action = "Start it, or mend the network. If its machine is lost, start an empty node under the same name."
		case m.Role == replica.Standby:
			f.Summary = fmt.Sprintf("Node %s is %d entries behind.", m.Name, m.Lag)
			f.Action = "If 'waybill group status' does not show the lag falling, check that node's disk and network."
		default:
			f.Summary = fmt.Sprintf("Node %s does not vote: its role is '%s'.", m.Name, m.Role)
			f.Action = "It votes once it has copied the leader's store. If that does not happen, read its error log."
		}
		findings = append(findings, f)
	}
	return findings
}
