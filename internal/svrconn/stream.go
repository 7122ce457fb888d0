package svrconn

import (
	"slices"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// maxCredit bounds the messages that one stream may be owed.
const maxCredit = 1 << 16

// stream sends messages ahead to Waybill's own client. Unlike IBM's read-ahead it
// only reserves them, since this client says which ones its application took.
type stream struct {
	v        *conversation
	h        *handle
	consumer *qmgr.Consumer // nil if failure says why there is none
	flags    mqwire.FlowFlags
	round    uint16
	pace     int32
	// credit is what the client allows, and granted the part of it that the core has.
	credit, granted int
	// sent holds what is not yet reported as taken, oldest first, and sizes the length of each.
	sent      []*qmgr.Delivery
	sizes     []int
	sentBytes int
	// failure pauses the stream until its next round.
	failure error
	closed  bool
	compact compactCall // scratch
}

func (v *conversation) flow(segment *mqwire.Segment) error {
	flow := &v.spareFlow
	*flow = mqwire.Flow{}
	if err := segment.Decode(flow); err != nil {
		return err
	}
	h, err := v.target(flow.Handle)
	if err != nil || !v.socket.streams {
		return violation("a stream was not agreed, or its handle %d is not an open queue", flow.Handle)
	}
	if h.stream == nil {
		h.stream = &stream{v: v, h: h}
	}
	s := h.stream
	if min(flow.Acknowledged, flow.Held, flow.Kept, flow.Credit, flow.Pace) < 0 || int64(flow.Acknowledged)+int64(flow.Held)+int64(flow.Kept) > int64(len(s.sent)) {
		return violation("a flow counts messages that were not sent")
	}
	s.apply(flow)
	if segment.Flags&mqwire.FlagConfirm != 0 {
		v.notify(segment.Header, &mqwire.Notification{Handle: h.id, Note: mqwire.NoteAnswer, Value: int32(object.ReasonOf(s.failure))})
	}
	return nil
}

func (s *stream) apply(flow *mqwire.Flow) {
	if s.consumer == nil {
		s.flags = flow.Flags
	}
	if s.flags&mqwire.FlowBrowse == 0 {
		s.v.acknowledge(s.sent[:flow.Acknowledged])
		s.v.hold(s.sent[flow.Acknowledged:][:flow.Held])
	}
	s.forget(0, int(flow.Acknowledged+flow.Held))
	if flow.Flags&mqwire.FlowRestart != 0 || s.consumer == nil {
		s.restart(flow)
	} else if s.failure != nil && flow.Credit > 0 {
		s.pause(s.failure) // the client may not have been listening
	}
	if flow.Pace != s.pace && s.consumer != nil {
		s.pace = flow.Pace
		s.consumer.ReportPace(int(s.pace), mqwire.PaceTime)
	}
	s.credit = min(s.credit+min(int(flow.Credit), maxCredit), maxCredit)
	s.serve()
	if flow.Flags&mqwire.FlowLapses != 0 {
		s.credit = 0
		s.withdraw()
	}
}

func (s *stream) restart(flow *mqwire.Flow) {
	s.giveBack(int(flow.Kept))
	s.round, s.credit, s.failure = flow.Round, 0, nil
	if s.consumer == nil {
		serve, mailbox := s.serve, &s.v.socket.mailbox
		consumer, err := s.h.target.Consume(qmgr.ConsumeOptions{
			Selector: s.h.selector, Browse: s.flags&mqwire.FlowBrowse != 0, Wake: func() { mailbox.post(serve) },
		})
		if s.consumer = consumer; err != nil {
			s.pause(err)
			return
		}
	}
	s.consumer.SetMatch(qmgr.Match{ID: flow.ID, CorrelID: flow.CorrelID, GroupID: flow.GroupID})
}

// serve sends what there is credit and room for, and otherwise leaves the core to wake it.
func (s *stream) serve() {
	for more := true; !s.closed && s.failure == nil; {
		room := s.room()
		if room < s.granted {
			s.withdraw()
		}
		if room == 0 || !more {
			return
		}
		if room > s.granted {
			s.consumer.Grant(room - s.granted)
			s.granted = room
		}
		var err error
		before := len(s.sent)
		s.sent, more, err = s.consumer.Take(s.sent)
		s.credit, s.granted = s.credit-(len(s.sent)-before), s.granted-(len(s.sent)-before)
		if s.sendTaken(); err != nil {
			s.pause(err)
		}
		if more && s.v.socket.postpone(s.serve) {
			return
		}
	}
}

// room returns how many messages may be sent now.
func (s *stream) room() int {
	if s.sentBytes >= mqwire.StreamBytes {
		return 0
	}
	if s.flags&mqwire.FlowSyncpoint == 0 || s.credit == 0 {
		return s.credit
	}
	left := s.v.local.Room() - len(s.sent)
	if left <= 0 && len(s.sent) == 0 {
		s.pause(object.SyncpointLimitReached)
	}
	return max(min(s.credit, left), 0)
}

// sendTaken sends the deliveries that have no size yet. They need not wait their
// turn behind a commit, since no outcome of that changes them.
func (s *stream) sendTaken() {
	for _, d := range s.sent[len(s.sizes):] {
		size, fits := s.send(d)
		if !fits {
			s.giveBack(len(s.sizes))
			s.pause(object.DataLengthError)
			return
		}
		s.sizes, s.sentBytes = append(s.sizes, size), s.sentBytes+size
	}
}

func (s *stream) send(d *qmgr.Delivery) (size int, fits bool) {
	v, m := s.v, d.Message
	limit := int(v.socket.terms.MaxMessage)
	if size = m.Size(); mqwire.IsCompact(m) && size <= limit {
		out := &s.compact
		out.call.Handle, out.body = s.h.id, mqwire.Compact{Round: int32(s.round), BackoutCount: int32(d.BackoutCount), Message: m}
		v.socket.out.Send(v.header(mqwire.TypeCompactMessage, mqwire.AsyncRequest), &out.call, &out.body)
		out.body.Message = nil
		return size, true
	}
	shown := m.Present(message.AllProperties, nil)
	if size = shown.Len(); size <= limit {
		v.socket.out.Send(v.header(mqwire.TypeAsyncMessage, mqwire.AsyncRequest), &mqwire.AsyncMessage{
			Handle: s.h.id, SelectionIndex: s.round, Length: int32(size),
			MD:   message.MQMD{Descriptor: shown.Descriptor, BackoutCount: d.BackoutCount},
			Data: mqwire.Data{Headers: shown.Header, Body: shown.Body},
		})
	}
	return size, size <= limit
}

// pause tells the client only that it must ask again, as the cause may have gone by then.
func (s *stream) pause(cause error) {
	s.withdraw()
	s.failure = cause
	s.v.socket.out.Send(s.v.header(mqwire.TypeNotification, mqwire.AsyncRequest),
		&mqwire.Notification{Handle: s.h.id, Note: mqwire.NoteStreamPaused, Value: int32(s.round)})
}

func (s *stream) withdraw() {
	if s.granted > 0 {
		s.granted = 0
		s.consumer.Withdraw()
	}
}

// giveBack returns all but the oldest deliveries to their queue, uncounted.
func (s *stream) giveBack(keep int) {
	s.withdraw()
	if keep < len(s.sent) {
		s.v.core.Return(s.sent[keep:]...)
		s.sent = slices.Delete(s.sent, len(s.sizes), len(s.sent))
		s.forget(keep, len(s.sent))
	}
}

func (s *stream) forget(from, to int) {
	for _, size := range s.sizes[from:to] {
		s.sentBytes -= size
	}
	s.sent, s.sizes = slices.Delete(s.sent, from, to), slices.Delete(s.sizes, from, to)
}

func (s *stream) close() {
	s.giveBack(0)
	if s.closed = true; s.consumer != nil {
		s.consumer.Close()
	}
}
