package client_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

// dialThroughRelay returns a connection that reconnects, and a function that cuts its socket.
// The first address of its list has nobody behind it.
func (f fixture) dialThroughRelay(mode client.Mode) (conn *client.Conn, cut func()) {
	dead, relay := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	check(dead.Close())
	sockets := make(chan net.Conn, 16)
	go func() {
		for near, err := relay.Accept(); err == nil; near, err = relay.Accept() {
			far := must(net.Dial("tcp", f.server.MQAddr()))
			go func() { _, _ = io.Copy(near, far); near.Close() }()
			sockets <- far
			go func() { _, _ = io.Copy(far, near); far.Close() }()
		}
	}()
	conn = must(client.Dial(f.ctx, dead.Addr().String()+","+relay.Addr().String(), client.Config{Mode: mode, Reconnect: time.Minute}))
	f.Cleanup(func() { conn.Close(); relay.Close() })
	return conn, func() {
		check((<-sockets).(*net.TCPConn).CloseWrite()) // the queue manager then ends its side
		client.AwaitBreak(conn)
	}
}

func TestAWaitingGetAndAProducerCarryOnOverABreak(t *testing.T) {
	f := start(t)
	conn, cut := f.dialThroughRelay(client.AutoAck)
	producer, consumer := must(conn.Producer(f.ctx, queue)), f.consumer(conn)
	cut()
	got := make(chan *client.Delivery)
	go func() { got <- must(consumer.Get(f.ctx)) }()
	check(producer.Put(f.ctx, message.NewText("a")))
	f.equal(string((<-got).Body), "a")
}

func TestABrokenTransactionIsReportedAndNotResumed(t *testing.T) {
	f := start(t)
	f.put(queue, "in")
	conn, cut := f.dialThroughRelay(client.Transacted)
	producer, consumer := must(conn.Producer(f.ctx, queue)), f.consumer(conn)
	f.expect(consumer, []string{"in"}, 0)
	check(producer.Put(f.ctx, message.NewText("first half")))
	cut()
	f.fails(producer.Put(f.ctx, message.NewText("second half")), client.BackedOut)
	f.fails(errOf(consumer.Get(f.ctx)), client.BackedOut)
	f.fails(conn.Commit(f.ctx), client.BackedOut)

	f.expect(consumer, []string{"in"}, 1)
	check(producer.Put(f.ctx, message.NewText("out")))
	check(conn.Commit(f.ctx))
	check(producer.Put(f.ctx, message.NewText("dropped")))
	cut()
	f.fails(conn.Commit(f.ctx), client.BackedOut)
	check(conn.Commit(f.ctx))
	f.equal(f.left(), "out")
}

func TestWhatABreakMayHaveCostIsReportedOnce(t *testing.T) {
	f := start(t)
	conn, cut := f.dialThroughRelay(client.AutoAck)
	producer, temporary := must(conn.Producer(f.ctx, queue)), must(conn.TemporaryQueue(f.ctx))
	subscriber := must(conn.Consumer(f.ctx, "topic://news", client.ConsumerOptions{}))
	check(producer.Put(f.ctx, fleeting("a")))
	cut()
	f.fails(conn.Flush(f.ctx), client.ConnectionBroken)
	check(conn.Flush(f.ctx))
	f.fails(errOf(temporary.Get(f.ctx)), client.Reason(2052))
	check(temporary.Close(f.ctx))
	f.fails(errOf(subscriber.Get(f.ctx)), client.ConnectionBroken)
	f.put("topic://news", "b")
	f.expect(subscriber, []string{"b"}, 0)
}

func TestCommitReportsAcknowledgementsThatABreakMayHaveLost(t *testing.T) {
	f := start(t)
	f.put(queue, "in")
	conn, cut := f.dialThroughRelay(client.AutoAck)
	producer := must(conn.Producer(f.ctx, "DEV.QUEUE.2"))
	f.expect(f.consumer(conn), []string{"in"}, 0)
	cut()
	check(producer.Put(f.ctx, message.NewText("reply")))
	f.fails(conn.Commit(f.ctx), client.ConnectionBroken)
	check(conn.Commit(f.ctx))
	cut()
	check(conn.Commit(f.ctx))
}

func TestACallThatCannotReconnectLeavesTheDoubtForTheNext(t *testing.T) {
	f := start(t)
	conn, cut := f.dialThroughRelay(client.ClientAck)
	check(must(conn.Producer(f.ctx, queue)).Put(f.ctx, fleeting("a")))
	cut()
	check(conn.Commit(f.ctx))
	ended, cancel := context.WithCancel(f.ctx)
	cancel()
	f.fails(conn.Flush(ended), context.Canceled)
	f.fails(conn.Flush(f.ctx), client.ConnectionBroken)
}

// tap passes on what it is given if its function says so.
type tap struct {
	io.Writer
	passes func([]byte) bool
}

func (t tap) Write(p []byte) (int, error) {
	if !t.passes(p) {
		return len(p), nil
	}
	return t.Writer.Write(p)
}

func TestABatchIsNotAcknowledgedWhileItWaitsForMore(t *testing.T) {
	const body = "the only one"
	f := start(t)
	f.put(queue, body)
	relay := must(net.Listen("tcp", "127.0.0.1:0"))
	defer relay.Close()
	ended := make(chan struct{})
	// Once the message has gone by, the client's next words are its last, and get no answer.
	go func() {
		near, far := must(relay.Accept()), must(net.Dial("tcp", f.server.MQAddr()))
		var delivered atomic.Bool
		go func() {
			buffer := make([]byte, 1<<16)
			for last := false; !last; {
				n, err := near.Read(buffer)
				last = err != nil || delivered.Load()
				must(far.Write(buffer[:n]))
			}
			check(far.(*net.TCPConn).CloseWrite())
		}()
		_, _ = io.Copy(tap{near, func(p []byte) bool { return !delivered.Swap(delivered.Load() || bytes.Contains(p, []byte(body))) }}, far)
		near.Close()
		far.Close()
		close(ended)
	}()
	conn := must(client.Dial(f.ctx, relay.Addr().String(), client.Config{}))
	defer conn.Close()
	f.fails(errOf(f.consumer(conn).GetBatch(f.ctx, 10)), client.ConnectionBroken)
	<-ended
	f.equal(string(must(f.consumer(f.dial(client.Config{})).Get(f.ctx)).Body), body)
}
