package svrconn

import (
	"cmp"
	"errors"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// compactCall is the body of a segment that carries a compact message.
type compactCall struct {
	call mqwire.Call
	body mqwire.Compact
}

// compactPut is the put of Waybill's own client. Those outside syncpoint that want
// no answer and arrive together make a burst, which has one commit.
func (v *conversation) compactPut(segment *mqwire.Segment) error {
	s, put, m := v.socket, &v.spareCompact, &message.Message{}
	if !s.streams {
		return violation("compact messages were not agreed")
	}
	if err := segment.Decode(&put.call, &put.body); err != nil {
		return err
	}
	if err := put.body.Unpack(segment, m); err != nil {
		return err
	}
	options := put.body.Options
	async, syncpoint := options&mqwire.PutAsync != 0, options&mqwire.PutSyncpoint != 0
	bursts := async && !syncpoint
	if !bursts || s.bursting != v {
		s.endBurst()
	}
	err := v.putCompact(put.call.Handle, m, options)
	if errors.Is(err, object.SyncpointLimitReached) && s.bursting == v {
		s.endBurst()
		err = v.putCompact(put.call.Handle, m, options)
	}

	header := segment.Header
	switch {
	case err == nil && bursts:
		s.bursting = v
	case err == nil && !syncpoint:
		s.commits.Start(v.single, v.await(func(err error) {
			s.out.Send(answer(header, header.Type.Reply(), 0), outcome(0, err), (*mqwire.MessageID)(&m.ID))
		}))
	case err != nil || !async:
		v.doomed = v.doomed || err != nil && async && syncpoint
		v.reply(header, outcome(0, err), new(mqwire.MessageID(m.ID)))
	}
	return nil
}

func (v *conversation) putCompact(id mqwire.Handle, m *message.Message, options mqwire.PutOptions) error {
	h, err := v.target(id)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkType(&m.Descriptor), v.applyIDs(h, 0, &m.Descriptor)); err != nil {
		return err
	}
	if m.Size() > int(v.socket.terms.MaxMessage) {
		return object.MessageTooBigForChannel
	}
	m.CCSID = cmp.Or(m.CCSID, message.UTF8)
	return v.unit(options&mqwire.PutSyncpoint != 0).Put(h.target, m, qmgr.PutOptions{Retain: options&mqwire.PutRetain != 0})
}

// endBurst comes before any other work of the socket. The commit can fail only by ending the connection.
func (s *socket) endBurst() {
	if v := s.bursting; v != nil {
		s.bursting = nil
		s.commits.Start(v.single, v.await(func(error) {}))
	}
}
