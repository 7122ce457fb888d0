package svrconn

import (
	"cmp"
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// putCall is a put that becomes its own reply.
type putCall struct {
	call mqwire.Call
	put  mqwire.Put
}

func (v *conversation) put(segment *mqwire.Segment) error {
	c := v.sparePut
	if v.sparePut = nil; c == nil {
		c = &putCall{}
	}
	if err := segment.Decode(&c.call, &c.put); err != nil {
		return err
	}
	h, err := v.target(c.call.Handle)
	if err == nil {
		err = v.putMessage(h, &c.put, segment, 0)
	}
	// Waybill's own client hears of each asynchronous put that is refused.
	if v.finishPut(&c.call, &c.put, err) || err != nil && v.socket.streams {
		v.reply(segment.Header, &c.call, &c.put)
	}
	if len(v.backlog) == 0 {
		c.put.Data, v.sparePut = mqwire.Data{}, c
	}
	return nil
}

func (v *conversation) put1(segment *mqwire.Segment) error {
	var call mqwire.Call
	var named mqwire.Object
	var put mqwire.Put
	if err := segment.Decode(&call, &named, &put); err != nil {
		return err
	}
	h, err := v.openForPut1(&named)
	if err == nil {
		err = v.putMessage(h, &put, segment, 0)
		h.target.Close()
	}
	if v.finishPut(&call, &put, err) {
		v.reply(segment.Header, &call, &named, &put)
	}
	return nil
}

// openForPut1 refuses a model queue, whose message nobody could find.
func (v *conversation) openForPut1(named *mqwire.Object) (*handle, error) {
	name := named.Name
	h, err := v.openObject(named, mqwire.OpenOutput|mqwire.OpenSetAll)
	if err == nil && named.Name != name {
		return nil, cmp.Or(h.target.CloseAndDelete(true), error(object.QueueTypeError))
	}
	return h, err
}

// finishPut commits a put outside syncpoint, and sees to its outcome. It reports
// whether the client waits for a reply.
func (v *conversation) finishPut(call *mqwire.Call, put *mqwire.Put, err error) (reply bool) {
	async, syncpoint := put.Options&mqwire.PutAsync != 0, put.Options&mqwire.PutSyncpoint != 0
	if err == nil && !syncpoint {
		v.socket.commits.Start(v.single, v.await(func(err error) { v.notePut(call, put, err) }))
	} else {
		v.notePut(call, put, err)
	}
	v.doomed = v.doomed || err != nil && async && syncpoint
	return !async
}

// notePut sets a put's outcome, and counts it if the client will not be told.
func (v *conversation) notePut(call *mqwire.Call, put *mqwire.Put, err error) {
	if setOutcome(call, err); put.Options&mqwire.PutAsync == 0 {
		return
	}
	stat := &v.asyncPuts
	if call.Completion == mqwire.OK {
		stat.Succeeded++
		return
	}
	if stat.Failed++; stat.Failed == 1 {
		stat.Completion, stat.Reason = call.Completion, call.Reason
		stat.ObjectType, stat.ObjectName = mqwire.ObjectQueue, put.ResolvedName
		// The client may never ask, and then this line is the only trace of the message.
		v.socket.logger.Warn("An asynchronous put failed", "cause", err)
	}
}

func (v *conversation) stat(segment *mqwire.Segment) error {
	var stat mqwire.Stat
	if err := segment.Decode(&mqwire.Call{}, &stat); err != nil {
		return err
	}
	if stat.Type == mqwire.StatAsyncPuts {
		v.inTurn(func() {
			v.asyncPuts.Version = stat.Version
			stat, v.asyncPuts = v.asyncPuts, mqwire.Stat{}
		})
	}
	v.reply(segment.Header, &mqwire.Call{}, &stat)
	return nil
}

// putMessage adds a message to its unit of work, and turns put into the reply.
func (v *conversation) putMessage(h *handle, put *mqwire.Put, segment *mqwire.Segment, delay time.Duration) error {
	put.KnownCount = 1
	put.ResolvedName, put.ResolvedQMgr = h.target.Resolved()
	if err := checkPut(put); err != nil {
		return err
	}
	m := &message.Message{Descriptor: put.MD.Descriptor, Body: segment.Keep(put.Data.Body)}
	m.CCSID = cmp.Or(m.CCSID, segment.Form.CCSID)
	context, err := v.applyContext(h, put, &m.Descriptor)
	if err != nil {
		return err
	}
	if err := v.applyIDs(h, put.Options, &m.Descriptor); err != nil {
		return err
	}
	m.Unpack()
	if delay > 0 {
		m.NotBefore = time.Now().Add(delay)
	}

	syncpoint := put.Options&mqwire.PutSyncpoint != 0
	options := qmgr.PutOptions{Context: context, Retain: put.Options&mqwire.PutRetain != 0}
	if err := v.unit(syncpoint).Put(h.target, m, options); err != nil {
		return err
	}
	if put.Options&mqwire.PutLogicalOrder != 0 {
		v.moveInGroup(&h.putGroup, positionAfter(&m.Descriptor), syncpoint)
	}
	md := &put.MD.Descriptor
	md.ID, md.CorrelID, md.GroupID, md.SeqNumber = m.ID, m.CorrelID, m.GroupID, m.SeqNumber
	copyIdentity(md, &m.Descriptor)
	copyOrigin(md, &m.Descriptor)
	return nil
}

func checkPut(put *mqwire.Put) error {
	const bothSyncpoints = mqwire.PutSyncpoint | mqwire.PutNoSyncpoint
	switch fault := put.MD.CheckPut(); {
	case put.Options&bothSyncpoints == bothSyncpoints:
		return object.OptionsError
	case put.Options&(mqwire.PutNotOwnSubs|mqwire.PutWarnIfNoSubs) != 0:
		return object.FunctionNotSupported
	case errors.Is(fault, message.ErrExpiry):
		return object.ExpiryError
	case fault != nil:
		return object.PersistenceError
	}
	return checkType(&put.MD.Descriptor)
}

func checkType(d *message.Descriptor) error {
	switch {
	case d.Type <= 0:
		return object.MessageTypeError
	case d.Type == message.Request && d.ReplyToQueue == "":
		return object.MissingReplyToQueue
	}
	return nil
}

// applyIDs leaves the message id empty if the core is to choose it.
func (v *conversation) applyIDs(h *handle, options mqwire.PutOptions, d *message.Descriptor) error {
	manager := v.socket.manager
	if options&mqwire.PutNewID != 0 {
		d.ID = message.ID{}
	}
	if options&mqwire.PutNewCorrelID != 0 {
		d.CorrelID = manager.NewID()
	}
	if options&mqwire.PutSuppressReplyTo != 0 {
		d.ReplyToQueue, d.ReplyToQMgr = "", ""
	}
	if options&mqwire.PutLogicalOrder != 0 {
		if err := h.putGroup.number(d); err != nil {
			return err
		}
	}
	if d.Flags&message.LastInGroup != 0 {
		d.Flags |= message.InGroup
	}
	if d.Flags&(groupFlags|segmentFlags) != 0 && d.GroupID.IsZero() {
		d.GroupID = manager.NewID()
	}
	return nil
}
