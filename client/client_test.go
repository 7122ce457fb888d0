package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const queue = "DEV.QUEUE.1"

// fixture is an embedded queue manager.
type fixture struct {
	testing.TB
	ctx    context.Context
	server *waybill.Server
	home   string
}

func start(t testing.TB) fixture {
	home := t.TempDir()
	server := must(waybill.Start(waybill.Config{Home: home}))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(func() {
		cancel()
		check(server.Close())
	})
	return fixture{t, ctx, server, home}
}

func (f fixture) dial(cfg client.Config) *client.Conn {
	conn := must(client.Dial(f.ctx, f.server.MQAddr(), cfg))
	f.Cleanup(func() { conn.Close() })
	return conn
}

func (f fixture) consumer(conn *client.Conn) *client.Consumer {
	return must(conn.Consumer(f.ctx, queue, client.ConsumerOptions{}))
}

func texts(bodies ...string) (messages []*message.Message) {
	for _, body := range bodies {
		messages = append(messages, message.NewText(body))
	}
	return messages
}

func (f fixture) put(destination string, bodies ...string) {
	check(must(f.dial(client.Config{}).Producer(f.ctx, destination)).PutAll(f.ctx, texts(bodies...)))
}

func (f fixture) drain(c *client.Consumer) string {
	var bodies []string
	for {
		d, err := c.TryGet(f.ctx, client.Match{})
		if errors.Is(err, client.NoMessageAvailable) {
			return strings.Join(bodies, " ")
		}
		bodies = append(bodies, must(must(d, err).Text()))
	}
}

func (f fixture) left() string { return f.drain(f.consumer(f.dial(client.Config{}))) }

func (f fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got %v, want %v", got, want)
	}
}

func (f fixture) fails(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("got %v, want %v", err, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestMessageArrivesWhole(t *testing.T) {
	f := start(t)
	conn := f.dial(client.Config{})
	sent := message.NewBytes(bytes.Repeat([]byte("0123456"), 100_000))
	sent.JMS.CorrelationID, sent.JMS.Type = strings.Repeat("long", 10), "order"
	sent.Properties = message.Properties{{Name: "n", Value: int16(2)}, {Name: "s", Value: "<é>"}}
	check(must(conn.Producer(f.ctx, queue+"?priority=7&persistence=1")).Put(f.ctx, sent))

	got := must(f.consumer(conn).GetMatch(f.ctx, client.Match{ID: sent.ID}))
	f.equal(bytes.Equal(got.Body, sent.Body), true)
	f.equal([]any{got.ID, got.Properties, got.JMS.CorrelationID, got.JMS.Type, got.Priority, got.Persistence},
		[]any{sent.ID, sent.Properties, sent.JMS.CorrelationID, "order", message.Priority(7), message.NotPersistent})
}

func TestDestinationOverridesTheConnectionsTarget(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		target  client.Target
		options string
		want    message.BodyType
	}{
		{client.TargetJMS, "", message.TextBody},
		{client.TargetJMS, "?targetClient=1", message.NotJMS},
		{client.TargetMQ, "", message.NotJMS},
		{client.TargetMQ, "?targetClient=0", message.TextBody},
	} {
		conn := f.dial(client.Config{Target: c.target})
		m := message.NewText("a")
		m.JMS.ReplyTo = message.ParseDestination("queue://QM1/R")
		check(must(conn.Producer(f.ctx, queue+c.options)).Put(f.ctx, m))
		got := must(f.consumer(conn).Get(f.ctx))
		f.equal(got.JMS.Body, c.want)
		f.equal(got.ReplyTo() == "queue://QM1/R?targetClient=1", c.want == message.NotJMS)
	}
}

func TestWhatCloseLeavesInEachMode(t *testing.T) {
	for mode, want := range map[client.Mode]string{
		client.AutoAck: "c put", client.DupsOK: "c put", client.ClientAck: "b c put", client.Transacted: "b c",
	} {
		f := start(t)
		f.put(queue, "a", "b", "c")
		conn := f.dial(client.Config{Mode: mode})
		consumer := f.consumer(conn)
		must(consumer.Get(f.ctx))
		check(conn.Commit(f.ctx))
		must(consumer.Get(f.ctx))
		check(must(conn.Producer(f.ctx, queue)).Put(f.ctx, message.NewText("put")))
		check(conn.Close())
		f.equal(f.left(), want)
	}
}

func TestDupsOKAcknowledgesWhenTheQueueRunsDry(t *testing.T) {
	f := start(t)
	f.put(queue, "a", "b")
	conn := f.dial(client.Config{Mode: client.DupsOK})
	f.equal(f.drain(f.consumer(conn)), "a b")
	check(conn.Rollback(f.ctx))
	f.equal(f.left(), "")
}

func TestConsumeRollsBackTheMessageThatFailed(t *testing.T) {
	f := start(t)
	f.put(queue, "a", "b", "c")
	refusal := errors.New("refused")
	f.fails(f.consumer(f.dial(client.Config{})).Consume(f.ctx, func(d *client.Delivery) error {
		if string(d.Body) == "b" {
			return refusal
		}
		return nil
	}), refusal)
	f.equal(f.left(), "b c")
}

func TestGetsThatTimeOutLoseAndRepeatNothing(t *testing.T) {
	f := start(t)
	const senders, each = 4, 50
	producer := must(f.dial(client.Config{}).Producer(f.ctx, queue))
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for i := range each {
				check(producer.Put(f.ctx, message.NewText(fmt.Sprint(sender, i))))
			}
		})
	}
	consumer, seen := f.consumer(f.dial(client.Config{})), map[string]bool{}
	for i := 0; len(seen) < senders*each && f.ctx.Err() == nil; i++ {
		ctx, cancel := context.WithTimeout(f.ctx, time.Duration(i%20)*20*time.Microsecond)
		if d, err := consumer.Get(ctx); err != nil {
			f.fails(err, context.DeadlineExceeded)
		} else {
			f.equal(seen[string(d.Body)], false)
			seen[string(d.Body)] = true
		}
		cancel()
	}
	sending.Wait()
	f.equal([]any{len(seen), f.left()}, []any{senders * each, ""})
}

func TestOneGetAtATimeAndCloseEndsIt(t *testing.T) {
	f := start(t)
	f.put(queue, "a")
	conn := f.dial(client.Config{})
	consumer, started, ended := f.consumer(conn), make(chan bool), make(chan error)
	go func() { ended <- consumer.Consume(f.ctx, func(*client.Delivery) error { close(started); return nil }) }()
	<-started
	f.fails(conn.Commit(f.ctx), client.CallInProgress)
	check(conn.Close())
	f.fails(<-ended, client.ConnectionBroken)
}

func TestACloseThatWasNeverSentCanBeRepeated(t *testing.T) {
	f := start(t)
	conn := f.dial(client.Config{})
	ended, cancel := context.WithCancel(f.ctx)
	cancel()
	for destination, options := range map[string]client.ConsumerOptions{queue: {Exclusive: true}, "topic://dev/a": {Durable: "D"}} {
		consumer := must(conn.Consumer(f.ctx, destination, options))
		f.fails(consumer.Close(ended), context.Canceled)
		f.equal(consumer.Close(f.ctx), nil)
		f.equal(errOf(conn.Consumer(f.ctx, destination, options)), nil)
	}
}

func TestBrowseLeavesMessages(t *testing.T) {
	f := start(t)
	f.put(queue, "a", "b")
	f.equal(f.drain(must(f.dial(client.Config{}).Consumer(f.ctx, queue, client.ConsumerOptions{Browse: true}))), "a b")
	f.equal(f.left(), "a b")
}

func TestDelayedMessageWaits(t *testing.T) {
	f := start(t)
	conn, messages := f.dial(client.Config{}), texts("late", "soon")
	messages[0].NotBefore, messages[1].NotBefore = time.Now().Add(time.Hour), time.Now().Add(50*time.Millisecond)
	check(must(conn.Producer(f.ctx, queue)).PutAll(f.ctx, messages))
	f.equal(string(must(f.consumer(conn).Get(f.ctx)).Body), "soon")
	f.equal(f.left(), "")
}

func TestTopics(t *testing.T) {
	f := start(t)
	conn, durable := f.dial(client.Config{}), client.ConsumerOptions{Durable: "audit"}
	check(must(conn.Producer(f.ctx, "topic://prices/tea")).Retain(f.ctx, message.NewText("kept")))
	check(must(conn.Consumer(f.ctx, "topic://prices/#", durable)).Close(f.ctx))
	live := must(conn.Consumer(f.ctx, "topic://+/tea", client.ConsumerOptions{}))
	f.put("topic://prices/milk", "milk")

	kept := must(live.Get(f.ctx))
	f.equal([]any{kept.Topic, kept.Retained, f.drain(live)}, []any{"prices/tea", true, ""})
	resumed := must(conn.Consumer(f.ctx, "topic://prices/#", durable))
	f.equal(f.drain(resumed), "kept milk")
	f.fails(conn.Unsubscribe(f.ctx, "audit"), client.SubscriptionInUse)
	check(resumed.Close(f.ctx))
	check(conn.Unsubscribe(f.ctx, "audit"))
	f.fails(conn.Unsubscribe(f.ctx, "audit"), client.Reason(2428))
}

func TestBatchTellsWhichMessagesFailed(t *testing.T) {
	f := start(t)
	must(f.server.MQSC("ALTER QLOCAL(" + queue + ") MAXDEPTH(2)"))
	err := must(f.dial(client.Config{}).Producer(f.ctx, queue)).PutAll(f.ctx, texts("a", "b", "c"))
	batch, _ := errors.AsType[client.BatchError](err)
	f.equal(batch[:2], client.BatchError{nil, nil})
	f.fails(batch[2], client.QueueFull)
	f.equal(f.left(), "a b")
}

func TestErrorsCarryTheirReasons(t *testing.T) {
	f := start(t)
	conn, address := f.dial(client.Config{}), f.server.MQAddr()
	f.fails(errOf(client.Dial(f.ctx, address, client.Config{Channel: "NONE"})), client.UnknownChannelName)
	f.fails(errOf(client.Dial(f.ctx, address, client.Config{QMgr: "OTHER"})), client.QMgrNameError)
	f.fails(errOf(conn.Producer(f.ctx, "NONE")), client.UnknownObjectName)
	f.fails(errOf(conn.Producer(f.ctx, queue+"?targetclient=1")), client.Reason(2046))
	f.fails(errOf(conn.Consumer(f.ctx, queue, client.ConsumerOptions{Selector: "a != 1"})), client.SelectorSyntaxError)
	producer, consumer := must(conn.Producer(f.ctx, queue)), f.consumer(conn)
	f.fails(errOf(conn.Consumer(f.ctx, queue, client.ConsumerOptions{Exclusive: true})), client.ObjectInUse)
	f.fails(producer.Put(f.ctx, &message.Message{Properties: message.Properties{{Name: "u", Value: uint(1)}}}), client.Reason(2334))
	must(f.server.MQSC("ALTER QLOCAL(" + queue + ") GET(DISABLED)"))
	f.fails(errOf(consumer.Get(f.ctx)), client.GetInhibited)

	check(f.server.Close())
	f.fails(producer.Put(f.ctx, message.NewText("a")), client.ConnectionBroken)
	f.fails(errOf(client.Dial(f.ctx, address, client.Config{})), client.HostNotAvailable)
}

func TestCompactAndPresentedMessagesArriveAlike(t *testing.T) {
	f := start(t)
	conn := f.dial(client.Config{})
	producer, consumer := must(conn.Producer(f.ctx, queue+"?expiry=60000")), f.consumer(conn)
	var got []*client.Delivery
	for _, seven := range []any{int64(7), 7} { // an int needs the RFH2
		m := message.NewText("tea")
		m.JMS.CorrelationID, m.JMS.Type, m.JMS.GroupID, m.JMS.GroupSeq = "c", "order", "g", 2
		m.JMS.ReplyTo = message.Destination{Kind: message.TemporaryQueue, Name: "R", QMgr: "QM1"}
		m.Properties = m.Properties.With("n", seven).With("b", []byte{1})
		check(producer.Put(f.ctx, m))
		d := must(consumer.Get(f.ctx))
		f.equal([]any{d.ID, time.Until(d.Expires).Round(time.Minute)}, []any{m.ID, time.Minute})
		d.ID, d.PutTime, d.Expires, d.JMS.Timestamp, d.JMS.Expiration = message.ID{}, time.Time{}, time.Time{}, time.Time{}, time.Time{}
		got = append(got, d)
	}
	f.equal(got[0], got[1])
}

func TestAPersistenceOutOfRangeIsRefusedAndTheConnectionLasts(t *testing.T) {
	f := start(t)
	producer, m := must(f.dial(client.Config{}).Producer(f.ctx, queue)), message.NewText("a")
	m.Persistence = 7
	f.fails(producer.Put(f.ctx, m), client.Reason(2047))
	check(producer.Put(f.ctx, message.NewText("b")))
	f.equal(f.left(), "b")
}
