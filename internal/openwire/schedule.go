package openwire

import (
	"strconv"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/message"
)

// The properties with which a sender schedules a message.
const (
	schedulePrefix = "AMQ_SCHEDULE"
	scheduleDelay  = "AMQ_SCHEDULED_DELAY"
	schedulePeriod = "AMQ_SCHEDULED_PERIOD"
	scheduleRepeat = "AMQ_SCHEDULED_REPEAT"
	scheduleCron   = "AMQ_SCHEDULED_CRON"
	scheduleAction = "AMQ_SCHEDULER_ACTION"
	scheduleJob    = "scheduledJobId"
)

// Repeats are all stored when the message is sent, so they need bounds.
const (
	maxRepeats       = 1000
	maxRepeatedBytes = 100 << 20
)

// appendScheduled appends the messages that m stands for: m itself, held back
// if it asks for a delay, and then its repeats.
func appendScheduled(messages []*message.Message, m *message.Message) ([]*message.Message, error) {
	if !hasSchedule(m.Properties) {
		return append(messages, m), nil
	}
	plan, err := readSchedule(m)
	if err != nil {
		return messages, err
	}
	job := m.JMS.MessageID
	properties := m.Properties.Without(scheduleDelay).Without(schedulePeriod).Without(scheduleRepeat).With(scheduleJob, job)
	now := time.Now()
	due := now.Add(plan.delay)
	for repeat := range plan.repeats + 1 {
		next := *m
		next.Properties, next.NotBefore = properties, due
		if repeat > 0 {
			// The job is the producer of its repeats, so that no client takes one for a duplicate.
			next.JMS.MessageID = formatMessageID(&wire.MessageID{Producer: &wire.ProducerID{Connection: job}, Sequence: repeat})
		}
		if !m.JMS.Expiration.IsZero() { // the time to live starts when the message is due
			next.JMS.Expiration = m.JMS.Expiration.Add(due.Sub(now))
		}
		next.FillDescriptor()
		messages = append(messages, &next)
		due = due.Add(plan.period)
	}
	return messages, nil
}

func hasSchedule(properties message.Properties) bool {
	for _, p := range properties {
		if strings.HasPrefix(p.Name, schedulePrefix) {
			return true
		}
	}
	return false
}

type schedule struct {
	delay, period time.Duration
	repeats       int64
}

func readSchedule(m *message.Message) (schedule, error) {
	var delay, period, repeats int64
	for _, p := range m.Properties {
		var err error
		switch p.Name {
		case scheduleDelay:
			delay, err = wholeNumber(p)
		case schedulePeriod:
			period, err = wholeNumber(p)
		case scheduleRepeat:
			repeats, err = wholeNumber(p)
		case scheduleCron:
			err = unsupported(scheduleCron, "use "+schedulePeriod+" with "+scheduleRepeat)
		case scheduleAction:
			err = unsupported(scheduleAction, "a scheduled message waits on its own queue")
		}
		if err != nil {
			return schedule{}, err
		}
	}
	if repeats > maxRepeats || repeats*int64(m.Size()) > maxRepeatedBytes {
		return schedule{}, object.Errorf(object.OptionsError, "%s is %d; the limit is %d repeats, of %d MiB together",
			scheduleRepeat, repeats, maxRepeats, maxRepeatedBytes>>20)
	}
	return schedule{wire.Milliseconds(delay), wire.Milliseconds(period), repeats}, nil
}

func wholeNumber(p message.Property) (int64, error) {
	n := int64(-1)
	switch v := p.Value.(type) {
	case int8:
		n = int64(v)
	case int16:
		n = int64(v)
	case int32:
		n = int64(v)
	case int64:
		n = v
	case string:
		if parsed, err := strconv.ParseInt(v, 10, 64); err == nil {
			n = parsed
		}
	}
	if n < 0 {
		return 0, object.Errorf(object.OptionsError, "%s must be a whole number, zero or more", p.Name)
	}
	return n, nil
}
