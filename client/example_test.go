package client_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

// must and check keep the examples short. A real program handles its errors.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// startQueueManager embeds one for an example to talk to.
func startQueueManager() (address string, stop func()) {
	home := must(os.MkdirTemp("", "waybill"))
	server := must(waybill.Start(waybill.Config{Home: home}))
	return server.MQAddr(), func() { check(errors.Join(server.Close(), os.RemoveAll(home))) }
}

func Example() {
	address, stop := startQueueManager()
	defer stop()
	ctx := context.Background()

	conn := must(client.Dial(ctx, address, client.Config{}))
	defer conn.Close()

	order := message.NewText("two teas")
	order.Properties = order.Properties.With("table", 7)
	check(must(conn.Producer(ctx, "DEV.QUEUE.1")).Put(ctx, order))

	consumer := must(conn.Consumer(ctx, "DEV.QUEUE.1", client.ConsumerOptions{Selector: "table = 7"}))
	fmt.Println(must(must(consumer.Get(ctx)).Text()))
	// Output: two teas
}

func ExampleConn_Rollback() {
	address, stop := startQueueManager()
	defer stop()
	ctx := context.Background()

	conn := must(client.Dial(ctx, address, client.Config{Mode: client.Transacted}))
	defer conn.Close()
	producer := must(conn.Producer(ctx, "DEV.QUEUE.1"))
	consumer := must(conn.Consumer(ctx, "DEV.QUEUE.1", client.ConsumerOptions{}))

	check(producer.Put(ctx, message.NewText("invoice")))
	_, err := consumer.TryGet(ctx, client.Match{})
	fmt.Println("hidden before the commit:", errors.Is(err, client.NoMessageAvailable))
	check(conn.Commit(ctx))

	must(consumer.Get(ctx))
	check(conn.Rollback(ctx))
	fmt.Println("backout count:", must(consumer.Get(ctx)).BackoutCount)
	// Output:
	// hidden before the commit: true
	// backout count: 1
}

func ExampleConn_TemporaryQueue() {
	address, stop := startQueueManager()
	defer stop()
	ctx := context.Background()

	asker := must(client.Dial(ctx, address, client.Config{}))
	defer asker.Close()
	replies := must(asker.TemporaryQueue(ctx))
	request := message.NewText("ping")
	request.JMS.ReplyTo = replies.Destination()
	check(must(asker.Producer(ctx, "DEV.QUEUE.1")).Put(ctx, request))

	service := must(client.Dial(ctx, address, client.Config{}))
	defer service.Close()
	got := must(must(service.Consumer(ctx, "DEV.QUEUE.1", client.ConsumerOptions{})).Get(ctx))
	reply := message.NewText("pong")
	reply.CorrelID = got.ID
	check(must(service.Producer(ctx, got.ReplyTo())).Put(ctx, reply))

	fmt.Println(must(must(replies.GetMatch(ctx, client.Match{CorrelID: request.ID})).Text()))
	// Output: pong
}
