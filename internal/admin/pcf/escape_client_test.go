package pcf

import (
	"io"
	"testing"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

func TestEscapeGivesTheResponseThatALocalToolGets(t *testing.T) {
	const text = "DISPLAY QLOCAL(*)"
	row := func(name string) admin.Row {
		return admin.Row{Object: object.New(object.LocalQueue, name), Attrs: []*object.Attr{object.QueueName}}
	}
	for _, result := range []admin.Result{{Rows: []admin.Row{row("A"), row("B")}}, {Err: object.UnknownObjectName}} {
		var replies [][]byte
		got, err := Escape(text, func(m *message.Message) error {
			replies, _ = respond(m.Body, m.Form(), func(*admin.Command) admin.Result { return result })
			return nil
		}, func() (*message.Message, error) {
			if len(replies) == 0 {
				return nil, io.EOF
			}
			reply := message.NewBytes(replies[0])
			replies = replies[1:]
			return reply, nil
		})
		command, _ := mqsc.Parse(text)
		if want := mqsc.Format(command, result); got != want || err != nil || len(replies) > 0 {
			t.Errorf("got %+v, %v with %d replies unread; want %+v", got, err, len(replies), want)
		}
	}
}
