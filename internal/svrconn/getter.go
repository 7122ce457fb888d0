package svrconn

import (
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// getter serves the gets on one handle.
type getter struct {
	v *conversation
	h *handle
	// want is the latest request, which is also how a plain get is put.
	want mqwire.Request
	// waiting says that the client waits for one message.
	waiting bool
	// lastPresent is when a receive last took a message or answered an offer, and
	// recalled says that its next request is such an answer.
	lastPresent time.Time
	recalled    bool
	// stalled says that a callback's request has failed, and awaits retry.
	stalled    bool
	retry      *time.Timer
	lastLogged object.Reason
	// polling is set while a request that awaits an answer is served. Its failure can
	// go in a notification, whereas a pushed one reaches the application as a warning.
	polling     bool
	pollFailure error
	// plain is set while that client is in a plain get.
	plain *plainGet

	source
	readAhead
	marks marks
	group groupPosition
	// index counts the messages pushed, and lastGlobal is the conversation's count at the last.
	index, lastGlobal int32
	stopped           bool
}

func (v *conversation) getterOf(id mqwire.Handle) (*getter, error) {
	h, err := v.target(id)
	if err != nil {
		return nil, err
	}
	if h.getter == nil {
		g := &getter{v: v, h: h}
		serve := g.serve
		g.source = source{core: v.core, handle: h, wake: func() { v.socket.mailbox.post(serve) }}
		g.postpone = func() bool { return v.socket.postpone(serve) }
		h.getter = g
	}
	return h.getter, nil
}

// waitingGet returns the getter whose client is blocked in a get, if any.
func (v *conversation) waitingGet() *getter {
	for _, h := range v.handles {
		if g := h.getter; g != nil && g.waiting && !g.forListener() {
			return g
		}
	}
	return nil
}

func (g *getter) forListener() bool { return g.want.Flags&mqwire.ForGet == 0 }

func (g *getter) has(options mqwire.GetOptions) bool { return g.want.Options&options != 0 }

// unsupportedGetOptions would change which messages a get returns.
const unsupportedGetOptions = mqwire.GetAllMessagesAvailable | mqwire.GetAllSegmentsAvailable |
	mqwire.GetMarkForHandle | mqwire.GetUnmarkForHandle

// begin starts on the request in want.
func (g *getter) begin() {
	g.waiting, g.stalled = true, false
	selection := &g.want.Selection
	switch {
	case g.has(unsupportedGetOptions), g.has(mqwire.GetLogicalOrder) && g.has(mqwire.GetBrowse),
		selection.Match&mqwire.MatchOffset != 0 && selection.Offset != 0:
		g.fail(object.FunctionNotSupported)
	case g.has(mqwire.GetSyncpoint) && g.has(mqwire.GetNoSyncpoint|mqwire.GetBrowse):
		g.fail(object.OptionsError)
	case g.has(mqwire.GetUnlock):
		g.fail(g.unlockOnly())
	case g.has(mqwire.GetUnmarkForCooperators):
		g.marks.remove(qmgr.Token(selection.Token))
		g.fail(nil)
	default:
		if err := g.aim(g.want.Options, g.wantedMatch()); err != nil {
			g.fail(err)
		}
	}
}

func (g *getter) wantedMatch() qmgr.Match {
	selection := &g.want.Selection
	match := qmgr.Match{ID: selection.ID, CorrelID: selection.CorrelID, GroupID: selection.GroupID, Token: qmgr.Token(selection.Token)}
	if selection.Match&mqwire.MatchSeqNumber != 0 {
		match.SeqNumber = selection.SeqNumber
	}
	if g.has(mqwire.GetLogicalOrder) && g.group.seqNumber > 0 {
		return qmgr.Match{GroupID: g.group.id, SeqNumber: g.group.seqNumber + 1}
	}
	if g.has(mqwire.GetLogicalOrder) {
		match.SeqNumber = 1
	}
	return match
}

// serve sends what the client wants and the queue has, and otherwise leaves the
// core to wake it.
func (g *getter) serve() {
	for !g.stopped {
		if g.stalled || !g.waiting && !g.hasRoomAhead() || g.forListener() && !g.v.listeners.ready(g) {
			g.withdraw()
			return
		}
		d, err := g.next()
		switch {
		case err != nil:
			g.fail(err)
		case d == nil:
			if g.seeksUnmarked() {
				g.retrySoon()
			}
			return
		case g.has(mqwire.GetUnmarkedOnly) && d != g.locked && g.has(mqwire.GetBrowse) && g.marks.has(d):
			// The browse goes on to the next.
		default:
			g.deliver(d)
		}
	}
}

// fail ends a caller's get without a message. A callback cannot be told, so its
// request is tried again.
func (g *getter) fail(err error) {
	g.window = 0
	if !g.waiting {
		return
	}
	reason := object.ReasonOf(err)
	if g.polling && err != nil {
		g.waiting, g.pollFailure = false, err
		g.tell(mqwire.NoteGetFailed, int32(reason))
		return
	}
	if !g.forListener() {
		g.respond(&mqwire.AsyncMessage{Reason: reason})
		return
	}
	if reason != g.lastLogged {
		g.lastLogged = reason
		g.v.socket.logger.Warn("An MQ client cannot be sent messages", "queue", g.h.target.Definition().Name, "cause", err)
	}
	g.stalled = true
	g.retrySoon()
}

// retryInterval is how often a request starts over when nothing would wake it.
const retryInterval = time.Second

func (g *getter) retrySoon() {
	if g.retry != nil {
		return
	}
	g.retry = time.AfterFunc(retryInterval, func() {
		g.v.socket.mailbox.post(func() {
			if g.retry = nil; g.waiting && !g.stopped && (g.stalled || g.seeksUnmarked()) {
				g.begin()
				g.serve()
			}
		})
	})
}

// seeksUnmarked reports whether the get wants a message whose mark has ended,
// which lies behind its cursor.
func (g *getter) seeksUnmarked() bool {
	return g.has(mqwire.GetUnmarkedOnly) && g.has(mqwire.GetBrowseFirst)
}

// respond hands a message or a failure to the client, in turn.
func (g *getter) respond(out *mqwire.AsyncMessage) {
	g.waiting = false
	if g.plain != nil {
		g.answerPlain(out)
	} else {
		g.push(out)
	}
}

func (g *getter) deliver(d *qmgr.Delivery) {
	syncpoint := g.has(mqwire.GetSyncpoint) || g.has(mqwire.GetSyncpointIfPersistent) && d.Message.Persistence == message.Persistent
	// A message that was backed out may be poison, and moving that needs its context.
	ahead := g.window > 0 && g.h.fleeting && d.Message.Persistence != message.Persistent && d.BackoutCount == 0
	if !ahead && (!g.waiting || g.aheadBytes > 0) {
		// Any other message goes only to a client that is ready to take it at once.
		g.v.core.Return(d)
		g.pauseStream()
		return
	}

	out, err := g.present(d, ahead)
	switch {
	case err != nil:
	case g.doubtsWaiter():
		g.offer(d)
		return
	case out.Reason == object.TruncatedMessageFailed:
		g.window = 0
		g.putBack(d)
	default:
		err = g.consume(d, out, syncpoint)
	}
	if err != nil {
		g.v.core.Return(d)
		g.fail(err)
		return
	}
	if g.want.Flags&mqwire.InTransaction != 0 && !ahead {
		g.v.listeners.busy = g
	}
	g.respond(out)
}

// consume takes a message off its queue, unless it is only browsed. Outside
// syncpoint the client gets it when that is durable.
func (g *getter) consume(d *qmgr.Delivery, out *mqwire.AsyncMessage, syncpoint bool) error {
	v := g.v
	if !g.has(mqwire.GetBrowse) {
		unit := v.unit(syncpoint)
		if err := unit.Ack(d); err != nil {
			return err
		}
		if syncpoint {
			v.core.Seen(d)
		} else {
			unit.CommitThen(v.await(func(err error) {
				if err != nil {
					out.Reason, out.Length, out.Data = object.ReasonOf(err), 0, mqwire.Data{}
				}
			}))
		}
		g.h.lastGot, g.lastPresent = d.Message.Descriptor, time.Now()
	}
	if g.has(mqwire.GetMarkForCooperators) {
		g.marks.add(d)
	}
	if g.has(mqwire.GetLogicalOrder) {
		v.moveInGroup(&g.group, positionAfter(&d.Message.Descriptor), syncpoint)
	}
	return nil
}

// stop is for a connection that is closing, and will return what it holds. g may be nil.
func (g *getter) stop() {
	if g == nil {
		return
	}
	g.stopped = true
	if g.retry != nil {
		g.retry.Stop()
	}
	if g.plain != nil && g.plain.timer != nil {
		g.plain.timer.Stop()
	}
}

func (g *getter) close() {
	g.stop()
	g.source.close()
	g.v.listeners.leaveLine(g)
}
