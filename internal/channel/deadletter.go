package channel

import (
	"errors"
	"fmt"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// setAside adds to u what becomes of a message that cannot go on: it is
// dead-lettered, unless its sender asked to have it discarded, and reported if
// the sender asked for that. After an error, u must be rolled back.
func (s *Service) setAside(u *qmgr.Unit, def object.Definition, p parcel, cause error) error {
	reason := object.ReasonOf(cause)
	var err error
	switch {
	case p.message.Report&message.ReportDiscard != 0:
	case def.Int(object.UseDeadLetterQueue) == object.DeadLettersNo:
		err = errors.New("the channel has USEDLQ(NO)")
	default:
		err = u.DeadLetter(p.message, reason, p.to.Queue, p.to.QMgr)
	}
	if err == nil {
		err = u.ReportException(p.message, reason)
	}
	if err != nil {
		return undeliverable(def.Name, s.core.Name(), p.to.Queue, cause, err)
	}
	return nil
}

func (s *Service) logSetAside(channel, queue string, cause error) {
	s.log.Error(fmt.Sprintf("Channel '%s' could not deliver messages for queue '%s'.", channel, queue), "id", "AMQ9544E", "channel", channel,
		"explanation", cause.Error()+". They went to the dead-letter queue, unless their senders asked to have them discarded.",
		"action", "Mend the cause. Then waybill dlq shows the messages and replays them.")
}
