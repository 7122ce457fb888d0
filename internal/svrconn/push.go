package svrconn

import (
	"cmp"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// request handles the way in which clients get on a shared connection: they ask
// for a message to be pushed, and ask again with RequestAnswer to stop waiting.
func (v *conversation) request(segment *mqwire.Segment) error {
	request := &v.spareRequest
	if err := segment.Decode(request); err != nil {
		return err
	}
	g, err := v.getterOf(request.Handle)
	switch {
	case err != nil && request.Flags&mqwire.RequestAnswer == 0:
		return violation("messages were requested on handle %d, which is not an open queue", request.Handle)
	case err == nil && g.plain != nil:
		return violation("messages were requested during a get")
	case err == nil:
		err = g.request(request)
	}
	if request.Flags&mqwire.RequestAnswer != 0 {
		v.notify(segment.Header, &mqwire.Notification{Handle: request.Handle, Note: mqwire.NoteAnswer, Value: int32(object.ReasonOf(err))})
	}
	return nil
}

// request returns NoMessageAvailable if the client has nothing to take yet.
func (g *getter) request(request *mqwire.Request) error {
	if request.Flags&mqwire.NewSelection == 0 {
		request.Selection = g.want.Selection
	}
	g.want = *request
	if g.recalled {
		g.recalled, g.lastPresent = false, time.Now()
	}
	g.renewWindow(request)
	g.polling, g.pollFailure = request.Flags&mqwire.RequestAnswer != 0 && !g.forListener(), nil
	// A message that crossed the request on the wire is the answer to it.
	before, crossed := g.index, g.index != 0 && g.lastGlobal-request.GlobalIndex > 0
	if !crossed || g.consumers[g.role] == nil {
		g.v.listeners.release(g)
		if g.forListener() {
			g.v.listeners.line = append(g.v.listeners.line, g)
		}
		g.begin()
	}
	if g.forListener() {
		g.v.serveListeners()
		return nil
	}
	g.serve()
	g.polling = false
	if !g.waiting && (crossed || g.index != before) {
		return nil
	}
	if request.Flags&mqwire.RequestAnswer != 0 {
		if g.waiting = false; g.window > 0 {
			g.pauseStream() // or its next wait would begin without a request
		}
		g.withdraw()
	}
	return cmp.Or(g.pollFailure, error(object.NoMessageAvailable))
}

func (g *getter) push(out *mqwire.AsyncMessage) {
	v := g.v
	v.globalIndex++
	g.index++
	g.lastGlobal = v.globalIndex
	out.Handle, out.Index, out.GlobalIndex, out.SelectionIndex = g.h.id, g.index, v.globalIndex, g.want.Selection.Index
	if g.index == 1 {
		out.ResolvedName, _ = g.h.target.Resolved()
	}
	if g.want.ReadAhead != 0 {
		g.aheadBytes += message.MQMDLen2 + out.Data.Len()
	}
	v.send(v.header(mqwire.TypeAsyncMessage, mqwire.AsyncRequest), out)
}

// tell sends a notification that answers nothing.
func (g *getter) tell(note mqwire.Note, value int32) {
	g.v.notify(g.v.header(mqwire.TypeNotification, mqwire.AsyncRequest), &mqwire.Notification{Handle: g.h.id, Note: note, Value: value})
}

// listeners is the state of a conversation's callbacks.
type listeners struct {
	running bool
	// allowed says that the client lets messages join its unit of work.
	allowed bool
	// busy has a message that its callback has not finished with. No other may
	// be sent meanwhile, or the callback's commit would consume that one unseen.
	busy *getter
	// line holds the getters of the callbacks, the longest waiting first.
	line []*getter
}

func (l *listeners) ready(g *getter) bool {
	return l.running && l.busy == nil && (l.allowed || g.want.Flags&mqwire.InTransaction == 0)
}

// release takes a getter out of the line, once its callback has returned.
func (l *listeners) release(g *getter) {
	if l.busy == g {
		l.busy = nil
	}
	l.leaveLine(g)
}

func (l *listeners) leaveLine(g *getter) {
	l.line = slices.DeleteFunc(l.line, func(other *getter) bool { return other == g })
}

func (v *conversation) serveListeners() {
	for _, g := range v.listeners.line {
		g.serve()
	}
}

func (v *conversation) notification(segment *mqwire.Segment) error {
	var note mqwire.Notification
	if err := segment.Decode(&note); err != nil {
		return err
	}
	l := &v.listeners
	switch note.Note {
	case mqwire.NoteConnectionState:
		l.running, l.allowed = note.Value == mqwire.ListenersRunning, false
	case mqwire.NoteTransactionAllowed:
		if l.allowed = true; note.Value == v.globalIndex {
			l.busy = nil
		}
	case mqwire.NoteTransactionRevoked:
		l.allowed = false
	case mqwire.NoteQueueState:
		if h := v.handles[note.Handle]; h != nil && h.getter != nil && h.getter.forListener() && note.Value != mqwire.ListenerActive {
			h.getter.waiting, h.getter.window = false, 0
		}
	}
	v.serveListeners()
	if segment.Flags&mqwire.FlagConfirm != 0 {
		v.notify(segment.Header, &mqwire.Notification{Handle: note.Handle, Note: note.Note.Reply()})
	}
	return nil
}

func (v *conversation) notify(question mqwire.Header, note *mqwire.Notification) {
	v.send(answer(question, mqwire.TypeNotification, mqwire.FlagWhole), note)
}
