package doctor

import (
	"fmt"
	"slices"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
)

func (e *exam) messageChannels() {
	served := map[string]bool{}
	var resting []object.Definition
	for _, def := range e.core.Definitions(object.Channels) {
		if !def.Type.IsMessageChannel() {
			continue
		}
		problems := e.channels.Problems(def.Name)
		for _, p := range problems {
			e.find(Finding{Severity: Problem, Object: def.Name, ID: p.ID, Summary: p.Summary, Explanation: p.Explanation + e.backlog(def), Action: p.Action})
		}
		queue := def.Text(object.TransmissionQueue)
		switch {
		case def.Int(object.Stopped) == object.Yes:
			e.stoppedChannel(def)
			resting = append(resting, def)
		case len(e.channels.Status(def, false)) > 0:
			served[queue] = true
		default:
			resting = append(resting, def)
		}
	}
	e.unservedQueues(served, resting)
}

// waiting counts what a sender has yet to move, in doubt or not.
func (e *exam) waiting(channel object.Definition) int {
	status, _ := e.core.QueueStatus(channel.Text(object.TransmissionQueue))
	return status.Counts.Committed()
}

func (e *exam) backlog(channel object.Definition) string {
	n := e.waiting(channel)
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" Transmission queue '%s' holds %s.", channel.Text(object.TransmissionQueue), messages(n))
}

func (e *exam) stoppedChannel(def object.Definition) {
	e.find(Finding{
		Severity: problemIf(e.waiting(def) > 0), Object: def.Name, Summary: fmt.Sprintf("Channel '%s' is STOPPED.", def.Name),
		Explanation: "It stays so after STOP CHANNEL, a restore or its last retry, and no trigger or partner starts it." + e.backlog(def),
		Action:      fmt.Sprintf("Run START CHANNEL(%s).", auth.Quote(def.Name)),
	})
}

// unservedQueues finds messages that no sender is even trying to move.
func (e *exam) unservedQueues(served map[string]bool, resting []object.Definition) {
	for def, status := range e.core.LocalQueues() {
		if def.Int(object.Usage) != object.UsageTransmission || served[def.Name] || status.Counts.Committed() == 0 {
			continue
		}
		f := Finding{Severity: Problem, Object: def.Name}
		holds := fmt.Sprintf("Transmission queue '%s' holds %s", def.Name, messages(status.Counts.Committed()))
		switch i := slices.IndexFunc(resting, func(c object.Definition) bool { return c.Text(object.TransmissionQueue) == def.Name }); {
		case i < 0:
			f.Summary = holds + ", and no channel reads it."
			f.Action = fmt.Sprintf("Run DEFINE CHANNEL(name) CHLTYPE(SDR) CONNAME('host(port)') XMITQ(%s), and start it.", auth.Quote(def.Name))
		case resting[i].Int(object.Stopped) == object.Yes:
			continue
		default:
			f.Summary = fmt.Sprintf("%s, and channel '%s' is not started.", holds, resting[i].Name)
			f.Action = fmt.Sprintf("Run START CHANNEL(%s). To have messages start it, run ALTER QLOCAL(%s) TRIGGER INITQ(%s).",
				auth.Quote(resting[i].Name), auth.Quote(def.Name), object.ChannelInitQueue)
		}
		e.find(f)
	}
}
