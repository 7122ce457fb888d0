package svrconn

import (
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
)

// plainGet is a get whose client waits for a reply, and leaves the timing to us.
type plainGet struct {
	header mqwire.Header
	call   mqwire.Call
	body   mqwire.Get
	timer  *time.Timer
}

func (v *conversation) get(segment *mqwire.Segment) error {
	get := &plainGet{header: segment.Header}
	if err := segment.Decode(&get.call, &get.body); err != nil {
		return err
	}
	if v.waitingGet() != nil {
		return violation("conversation %d began a get during another", v.id)
	}
	g, err := v.getterOf(get.call.Handle)
	if err == nil && get.body.Length < 0 {
		err = object.BufferLengthError
	}
	if err != nil {
		v.reply(get.header, outcome(get.call.Handle, err), &get.body)
		return nil
	}

	g.plain, g.want, g.window = get, get.body.Request(), 0
	if g.want.Selection.Form.CCSID == 0 {
		g.want.Selection.Form.CCSID = segment.Form.CCSID
	}
	g.begin()
	g.serve()
	giveUp := func() {
		if g.plain == get && !g.stopped {
			g.fail(object.NoMessageAvailable)
			g.withdraw()
		}
	}
	switch wait := get.body.WaitMillis; {
	case !g.has(mqwire.GetWait) || wait == 0:
		giveUp()
	case g.waiting && wait > 0:
		get.timer = time.AfterFunc(time.Duration(wait)*time.Millisecond, func() { v.socket.mailbox.post(giveUp) })
	}
	return nil
}

func (g *getter) answerPlain(out *mqwire.AsyncMessage) {
	get := g.plain
	g.plain = nil
	if get.timer != nil {
		get.timer.Stop()
	}
	g.v.inTurn(func() {
		setOutcome(&get.call, out.Reason)
		body := &get.body
		body.Length, body.Token, body.Data = out.Length, out.Token, out.Data
		if get.call.Completion != mqwire.Failed {
			body.MD.Descriptor, body.MD.BackoutCount = out.MD.Descriptor, out.MD.BackoutCount
			body.ResolvedName, _ = g.h.target.Resolved()
		}
	})
	g.v.reply(get.header, &get.call, &get.body)
}
