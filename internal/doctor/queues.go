package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	fillingPercent = 80
	// unreadTime is how long messages may wait, with none leaving, before that is worth a word.
	unreadTime = 5 * time.Minute
)

func (e *exam) fillingQueues() {
	for def, status := range e.core.LocalQueues() {
		used, limit := status.Counts.Committed()+status.Counts.Incoming, def.Int(object.MaxDepth)
		if used == 0 || int64(used)*100 < int64(limit)*fillingPercent {
			continue
		}
		state := "nearly full"
		if used >= limit {
			state = "full"
		}
		e.find(Finding{
			Severity: problemIf(used >= limit), Object: def.Name, Summary: fmt.Sprintf("Queue '%s' is %s.", def.Name, state),
			Explanation: fmt.Sprintf("It holds %s, and refuses puts at its MAXDEPTH of %d. Readers: %d.", messages(used), limit, status.Inputs),
			Action: fmt.Sprintf("Have it read faster, or run ALTER QLOCAL(%s) MAXDEPTH(%d).",
				auth.Quote(def.Name), min(2*max(used, limit), object.LargestDepth)),
		})
	}
}

func (e *exam) unreadQueues() {
	deadLetters := chores.DeadLetterQueues(e.core)
	subscriptions := map[string]string{}
	for _, s := range e.core.Subscriptions() {
		subscriptions[s.Queue.Name] = s.Definition.Name
	}
	for def, status := range e.core.LocalQueues() {
		if status.Counts.Available == 0 || def.Int(object.Usage) == object.UsageTransmission || slices.Contains(deadLetters, def.Name) ||
			e.since(status.Totals.LastRemoval) < unreadTime {
			continue
		}
		oldest, err := e.core.OldestPut(def.Name)
		if err != nil || oldest.IsZero() || e.since(oldest) < unreadTime {
			continue // a queue that cannot be read says so to its readers, and in the log
		}
		f := Finding{
			Severity: Warning, Object: def.Name, Summary: fmt.Sprintf("Nobody is reading queue '%s'.", def.Name),
			Explanation: fmt.Sprintf("It holds %s, and the oldest was put %s ago.", messages(status.Counts.Available), e.since(oldest)),
			Action:      "Start the program that reads it. If there is none, waybill purge empties it.",
		}
		switch sub, subscribed := subscriptions[def.Name]; {
		case def.Int(object.InhibitGet) == object.Inhibited:
			f.Action = fmt.Sprintf("Run ALTER QLOCAL(%s) GET(ENABLED).", auth.Quote(def.Name))
		case status.Inputs > 0:
			f.Action = fmt.Sprintf("Its readers are stuck, or their selectors pass these by. DISPLAY QSTATUS(%s) TYPE(HANDLE) ALL shows them.", auth.Quote(def.Name))
		case subscribed:
			f.Action = fmt.Sprintf("Start its subscriber. If that is gone for good, run DELETE SUB(%s).", auth.Quote(sub))
		}
		e.find(f)
	}
}

func (e *exam) deadLetters() {
	for _, name := range chores.DeadLetterQueues(e.core) {
		if status, _ := e.core.QueueStatus(name); status.Depth() > 0 {
			e.find(Finding{
				Severity: Warning, Object: name, Summary: fmt.Sprintf("Dead-letter queue '%s' holds %s.", name, messages(status.Depth())),
				Action: fmt.Sprintf("waybill dlq list %s shows why. Once that is mended, waybill dlq replay %[1]s sends them on.", e.core.Name()),
			})
		}
	}
}

func (e *exam) disk() {
	const megabyte, lowRoom = 1 << 20, 256 << 20
	space := e.core.Space()
	// A store that could not grow by a tenth is short of room, however large the disk.
	if !space.Full && space.Room >= max(lowRoom, space.Used/10) {
		return
	}
	summary := "The disk is nearly full."
	if space.Full {
		summary = "The disk is full, and puts are refused."
	}
	f := Finding{
		Severity: problemIf(space.Full), Summary: summary, Action: "Free some space.",
		Explanation: fmt.Sprintf("The store takes %d MB, and has room for %d MB more.", space.Used/megabyte, space.Room/megabyte),
	}
	if backlog := e.core.LargestBacklog(); backlog.Bytes > 0 {
		f.Object, f.Explanation, f.Action = backlog.Queue, f.Explanation+" "+backlog.String(), backlog.Remedy()
	}
	e.find(f)
}

func (e *exam) damage() {
	for def := range e.core.LocalQueues() {
		if count := e.core.DamagedMessages(def.Name); count > 0 {
			e.find(Finding{
				Severity: Problem, Object: def.Name, ID: "AMQ7472E", Summary: fmt.Sprintf("Queue '%s' holds %s that cannot be read.", def.Name, messages(count)),
				Explanation: "A file of the store is damaged, and the error log names it. The queue's other messages are delivered.",
				Action:      qmgr.SalvageAdvice,
			})
		}
	}
}
