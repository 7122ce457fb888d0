package client_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/client"
)

func (f fixture) batch(from *client.Consumer, limit int) (bodies []string) {
	for _, d := range must(from.GetBatch(f.ctx, limit)) {
		bodies = append(bodies, must(d.Text()))
	}
	return bodies
}

func TestGetBatchKeepsOrderAndItsLimit(t *testing.T) {
	f := start(t)
	var bodies []string
	for i := range 40 {
		bodies = append(bodies, fmt.Sprint(i, strings.Repeat("x", i*i*50)))
	}
	f.put(queue, bodies...)
	conn := f.dial(client.Config{Mode: client.Transacted})
	browser := must(conn.Consumer(f.ctx, queue, client.ConsumerOptions{Browse: true}))
	f.equal(strings.Join(f.batch(browser, 100), " "), strings.Join(bodies, " "))

	consumer := f.consumer(conn)
	got := f.batch(consumer, 30)
	f.equal(len(got), 30)
	got = append(got, must(must(consumer.Get(f.ctx)).Text()))
	got = append(got, f.batch(consumer, 30)...)
	f.equal(strings.Join(got, " "), strings.Join(bodies, " "))
	f.equal(errOf(consumer.GetBatch(f.ctx, 0)) != nil, true)
}

func TestWhatARollbackAfterGetBatchReturnsInEachMode(t *testing.T) {
	for mode, left := range map[client.Mode]string{
		client.AutoAck: "d", client.DupsOK: "d", client.ClientAck: "a b c d", client.Transacted: "a b c d",
	} {
		f := start(t)
		f.put(queue, "a", "b", "c", "d")
		conn := f.dial(client.Config{Mode: mode})
		f.equal(strings.Join(f.batch(f.consumer(conn), 3), " "), "a b c")
		check(conn.Rollback(f.ctx))
		f.equal(f.left(), left)
	}
}
