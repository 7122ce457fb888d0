package svrconn

import (
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/selector"
	"github.com/waybillmq/waybill/message"
)

func (c *client) expectFailure(want object.Reason, t mqwire.Type, h mqwire.Handle, body ...mqwire.Part) {
	c.t.Helper()
	if call := c.call(t, h, body...); call.Completion != mqwire.Failed || call.Reason != want {
		c.t.Errorf("got completion %d and reason %d, want a failure with %d", call.Completion, call.Reason, want)
	}
}

func (f *fixture) alterQMgr(t *testing.T, attr *object.Attr, value int) {
	self := f.manager.Definition()
	f.alter(t, self.Type.Namespace(), self.Name, attr, value)
}

func TestCallsPastALimitFailAndTheConnectionGoesOn(t *testing.T) {
	f := newFixture(t)
	f.alterQMgr(t, object.MaxMessageLength, 100_000)
	f.alterQMgr(t, object.MaxPropertiesLength, 1000)
	f.alterQMgr(t, object.MaxUncommitted, 2)
	f.alterQMgr(t, object.MaxHandles, 2)
	f.alter(t, object.Queues, queue, object.MaxMessageLength, 50_000)
	c := f.connect(t)
	h := c.open(queue)

	c.expectFailure(object.MessageTooBigForQMgr, mqwire.TypePut, h, putBody(strings.Repeat("x", 100_001), 0))
	c.expectFailure(object.MessageTooBigForQueue, mqwire.TypePut, h, putBody(strings.Repeat("x", 50_001), 0))

	m := message.NewText("")
	m.Properties = m.Properties.With("p", strings.Repeat("x", 1001))
	m.FillDescriptor()
	shown, put := m.Present(message.AllProperties, nil), putBody("", 0)
	put.MD.Descriptor, put.Data.Headers = shown.Descriptor, shown.Header
	c.expectFailure(object.PropertiesTooBig, mqwire.TypePut, h, put)

	deep := openBody(queue)
	deep.Object.Selector.Text = strings.Repeat("(", selector.MaxDepth+1) + "a" + strings.Repeat(")", selector.MaxDepth+1)
	c.expectFailure(object.SelectorSyntaxError, mqwire.TypeOpen, 0, deep)

	c.open(queue)
	c.expectFailure(object.HandleNotAvailable, mqwire.TypeOpen, 0, openBody(queue))

	c.put(h, mqwire.PutSyncpoint, "a", "b")
	c.expectFailure(object.SyncpointLimitReached, mqwire.TypePut, h, putBody("c", mqwire.PutSyncpoint))
	c.succeed(mqwire.TypeCommit, 0)
	for _, text := range []string{"a", "b"} {
		c.request(h, 0, mqwire.ForGet)
		c.expectMessage(text, 0)
	}
	c.expectEmpty(h)
}

func TestAStrangerCannotSendALongBody(t *testing.T) {
	f := newFixture(t)
	c := f.dial(t).negotiate()
	c.out.Send(header(mqwire.TypePut, 0), &mqwire.Call{}, putBody(string(make([]byte, 65<<10)), 0))
	_ = c.out.Flush() // the server may hang up first
	c.awaitEnd()
	f.expectLog(t, "longer than the agreed 0 bytes")
}

func TestAStalledClientHoldsUpNobody(t *testing.T) {
	const count = 50 // more than the sockets' buffers take
	f := newFixture(t)
	stalled, active := f.connect(t), f.connect(t)
	active.in.MaxMessage = 1 << 20
	h, text := active.open(queue), strings.Repeat("x", 512<<10)
	active.put(h, 0, text)
	browsing := stalled.open(queue)
	for i := range int32(count) {
		stalled.globalIndex = i
		stalled.request(browsing, mqwire.GetBrowseFirst, mqwire.ForGet)
	}
	for range count {
		active.put(h, 0, text)
		active.request(h, 0, mqwire.ForGet)
		active.expectMessage(text, 0)
	}
}

func TestAGetThatDoesNotWaitFailsWithoutAPush(t *testing.T) {
	f := newFixture(t)
	f.alter(t, object.Queues, queue, object.InhibitGet, object.Inhibited)
	c := f.connect(t)
	c.request(c.open(queue), 0, noWait)
	for _, want := range []mqwire.Note{mqwire.NoteGetFailed, mqwire.NoteAnswer} {
		var note mqwire.Notification
		if c.expect(mqwire.TypeNotification, &note); note.Note != want || object.Reason(note.Value) != object.GetInhibited {
			t.Errorf("got %+v, want note %d", note, want)
		}
	}
}
