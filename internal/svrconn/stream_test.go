package svrconn

import (
	"bytes"
	"io"
	"testing"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/message"
)

func TestAStreamThatBreaksTheRulesEndsAndLosesNothing(t *testing.T) {
	foreign := message.NewText("b")
	foreign.JMS.MessageID = "ID:another producer's"
	for name, misstep := range map[string]func(c *client, h mqwire.Handle){
		"takes more than was sent": func(c *client, h mqwire.Handle) {
			c.send(mqwire.TypeFlow, 0, &mqwire.Flow{Handle: h, Acknowledged: 1, Held: 1})
		},
		"counts backwards": func(c *client, h mqwire.Handle) {
			c.send(mqwire.TypeFlow, 0, &mqwire.Flow{Handle: h, Acknowledged: 2, Held: -1})
		},
		"names no handle": func(c *client, h mqwire.Handle) { c.send(mqwire.TypeFlow, 0, &mqwire.Flow{Handle: h + 2}) },
		"puts after a disconnect": func(c *client, h mqwire.Handle) {
			var together bytes.Buffer
			w := mqwire.NewWriter(&together)
			// This put's commit holds up the disconnect.
			w.Send(header(mqwire.TypePut, 0), &mqwire.Call{Handle: c.open("DEV.QUEUE.2")}, putBody("c", mqwire.PutSyncpoint))
			w.Send(header(mqwire.TypeDisconnect, 0), &mqwire.Call{})
			for range 200 {
				w.Send(header(mqwire.TypeCompactPut, 0), &mqwire.Call{Handle: h}, &mqwire.Compact{Options: mqwire.PutAsync, Message: message.NewText("b")})
			}
			must(c.t, w.Flush())
			_, _ = c.conn.Write(together.Bytes()) // the server may hang up first
		},
		"puts what MQ cannot": func(c *client, h mqwire.Handle) {
			c.send(mqwire.TypeCompactPut, 0, &mqwire.Call{Handle: h}, &mqwire.Compact{Message: foreign})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c := f.dial(t).negotiateAs(mqwire.StreamProduct)
			c.succeed(mqwire.TypeConnect, 0, &mqwire.Connect{})
			h := c.open(queue)
			c.put(h, 0, "a")
			c.send(mqwire.TypeFlow, 0, &mqwire.Flow{Handle: h, Credit: 5})
			c.expect(mqwire.TypeCompactMessage)
			misstep(c, h)
			_, _ = io.Copy(io.Discard, c.conn)
			c.awaitEnd()

			other := f.connect(t)
			h = other.open(queue)
			other.request(h, 0, mqwire.ForGet)
			other.expectMessage("a", 1)
			other.expectEmpty(h)
		})
	}
}
