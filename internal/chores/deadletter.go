package chores

import (
	"fmt"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// DeadLetter is a message that could not be delivered, in either vendor's style.
type DeadLetter struct {
	// Original is the message as it was before, and belongs to the caller.
	Original    *message.Message
	Destination message.Destination
	// Reason is None for ActiveMQ's style, which has only a cause.
	Reason object.Reason
	Cause  string
	// Time is when it was set aside, or zero if it does not say.
	Time time.Time
}

// ReadDeadLetter reports whether m is a dead letter, and what it says.
func ReadDeadLetter(m *message.Message) (DeadLetter, bool) {
	if header, original, err := message.UnwrapDeadLetter(m); err == nil {
		reason := object.Reason(header.Reason)
		return DeadLetter{
			Original:    original,
			Destination: message.Destination{Kind: message.Queue, Name: header.Queue, QMgr: header.QMgr},
			Reason:      reason, Cause: reason.Words(), Time: header.PutTime,
		}, true
	}
	cause, failed := m.Properties.Get(qmgr.FailureCauseProperty)
	if !failed || m.JMS.OriginalDestination.Kind == message.NoDestination {
		return DeadLetter{}, false
	}
	original := *m
	original.JMS.Destination, original.JMS.OriginalDestination = m.JMS.OriginalDestination, message.Destination{}
	original.Properties = m.Properties.Without(qmgr.FailureCauseProperty).Without(qmgr.OriginalExpirationProperty)
	return DeadLetter{Original: &original, Destination: original.JMS.Destination, Cause: fmt.Sprint(cause)}, true
}

// DeadLetterQueues returns those of the DEADQ and ActiveMQ.DLQ that exist.
func DeadLetterQueues(m *qmgr.Manager) (names []string) {
	for _, name := range slices.Compact([]string{m.Definition().Text(object.DeadLetterQueue), qmgr.ActiveMQDeadLetters}) {
		if _, exists := m.Lookup(object.Queues, name); exists {
			names = append(names, name)
		}
	}
	return names
}
