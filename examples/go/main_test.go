package main

import (
	"testing"

	"github.com/waybillmq/waybill"
)

func TestReceivesWhatItSent(t *testing.T) {
	server, err := waybill.Start(waybill.Config{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if text, err := sendAndReceive(server.MQAddr(), "DEV.QUEUE.1"); err != nil || text != "hello from Go" {
		t.Fatalf("received %q, %v", text, err)
	}
}
