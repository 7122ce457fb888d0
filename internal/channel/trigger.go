package channel

import (
	"errors"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// serveTriggers is the channel initiator. Its queue may be missing or disabled
// for a time, so it keeps coming back to it.
func (s *Service) serveTriggers() {
	for reported := false; ; reported = true {
		err := s.readTriggers()
		if s.open.Err() == nil && !reported {
			s.log.Warn("Triggers cannot start channels, as "+object.ChannelInitQueue+" cannot be read.", "id", "AMQ9509E", "error", err,
				"action", "Define it as a local queue with GET(ENABLED), and leave it to the queue manager.")
		}
		select {
		case <-time.After(time.Second):
		case <-s.open.Done():
			return
		}
	}
}

func (s *Service) readTriggers() error {
	h, err := s.conn.Open(qmgr.OpenRequest{Queue: object.ChannelInitQueue, Access: qmgr.Input})
	if err != nil {
		return err
	}
	defer h.Close()
	consumer, err := h.Consume(qmgr.ConsumeOptions{})
	if err != nil {
		return err
	}
	for u := s.conn.Begin(); ; u.CommitLater() {
		d, err := consumer.Get(s.open, qmgr.Match{}, qmgr.Forever)
		if err != nil {
			return err
		}
		if err := u.Discard(d); err != nil {
			return err
		}
		s.trigger(d.Message)
	}
}

// trigger starts the channel that an MQTM names, or else the one that reads its queue.
func (s *Service) trigger(m *message.Message) {
	const queueAt, dataAt, dataEnd = 8, 104, 168
	if m.Format != message.FormatTrigger || len(m.Body) < dataEnd {
		return
	}
	field := func(from, to int) string { return strings.Trim(string(m.Body[from:to]), " \x00") }
	queue, name := field(queueAt, queueAt+object.MaxNameLength), field(dataAt, dataEnd)
	for _, def := range s.channels() {
		if def.Type == object.SenderChannel && (def.Name == name || name == "" && def.Text(object.TransmissionQueue) == queue) {
			s.startByItself(def)
			return
		}
	}
	s.log.Error("Queue '"+queue+"' triggered a channel that is not defined.", "id", "AMQ9519E", "channel", name,
		"action", "Give its TRIGDATA the name of a sender channel, or leave that blank and define a sender with this XMITQ.")
}

// startByItself leaves a stopped channel alone.
func (s *Service) startByItself(def object.Definition) {
	if def.Int(object.Stopped) == object.Yes {
		return
	}
	if _, err := s.launch(def); err != nil && !errors.Is(err, object.QMgrStopping) {
		s.report(s.explain(def.Name, err))
	}
}
