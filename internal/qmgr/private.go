package qmgr

import (
	"strings"

	"github.com/waybillmq/waybill/message"
)

// How ActiveMQ's and IBM's clients begin the names of their temporary topics.
const (
	activeMQTemporary = "ID:"
	ibmTemporary      = "TEMP/"
)

// overhears reports whether a wildcard has matched a temporary topic, which is
// for its own connection alone. In MQ's schemes, TEMP/ is a topic like any other.
func (in *interest) overhears(m *message.Message) bool {
	if !in.pattern.IsWild() {
		return false
	}
	to := &m.JMS.Destination
	return to.Kind == message.TemporaryTopic && to.Name == m.Topic ||
		strings.HasPrefix(m.Topic, activeMQTemporary) || in.dotted && strings.HasPrefix(m.Topic, ibmTemporary)
}
