// This program sends a message and receives it through Waybill's Go client.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

func main() {
	address := flag.String("address", "localhost:1414", "`HOST:PORT` of the queue manager")
	flag.Parse()
	text, err := sendAndReceive(*address, "DEV.QUEUE.1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Received:", text)
}

func sendAndReceive(address, queue string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	conn, err := client.Dial(ctx, address, client.Config{})
	if err != nil {
		return "", err
	}
	defer conn.Close()

	producer, err := conn.Producer(ctx, queue)
	if err != nil {
		return "", err
	}
	if err := producer.Put(ctx, message.NewText("hello from Go")); err != nil {
		return "", err
	}

	consumer, err := conn.Consumer(ctx, queue, client.ConsumerOptions{})
	if err != nil {
		return "", err
	}
	received, err := consumer.Get(ctx)
	if err != nil {
		return "", err
	}
	return received.Text()
}
