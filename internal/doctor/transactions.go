package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	longTransaction = 5 * time.Minute
	// decisionTime is far more than a transaction manager needs between prepare and commit.
	decisionTime = time.Minute
)

func (e *exam) longTransactions() {
	for _, conn := range e.core.Connections() {
		for _, unit := range conn.Units {
			if unit.Prepared || e.since(unit.Started) < longTransaction {
				continue
			}
			client := conn.Client
			e.find(Finding{
				Severity: Warning,
				Summary: fmt.Sprintf("Program '%s' at %s has had a transaction open for %s.",
					client.Application, cmp.Or(client.Address, "this machine"), e.since(unit.Started)),
				Explanation: holdings(unit),
				Action:      fmt.Sprintf("Have it commit. STOP CONN(%X) disconnects it and backs the work out.", conn.ID[len(conn.ID)-8:]),
			})
		}
	}
}

func (e *exam) inDoubtBranches() {
	for _, unit := range e.core.InDoubt() {
		if e.since(unit.Started) < decisionTime {
			continue
		}
		e.find(Finding{
			Severity:    Problem,
			Summary:     fmt.Sprintf("XA branch %d:%X:%X is prepared, and has not been decided.", unit.XID.Format, unit.XID.Global, unit.XID.Branch),
			Explanation: holdings(unit),
			Action:      "Start the application or transaction manager that prepared it, so that its recovery commits it or rolls it back.",
		})
	}
}

func holdings(unit qmgr.UnitStatus) string {
	var parts []string
	for _, queue := range slices.Sorted(maps.Keys(unit.Queues)) {
		parts = append(parts, fmt.Sprintf("%d put and %d got on '%s'", unit.Queues[queue].Puts, unit.Queues[queue].Gets, queue))
	}
	return "No reader can have its messages: " + strings.Join(parts, "; ") + "."
}
