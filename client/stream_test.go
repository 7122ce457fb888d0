package client_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

func numbers(from, to int) (bodies []string) {
	for i := from; i < to; i++ {
		bodies = append(bodies, fmt.Sprint(i))
	}
	return bodies
}

// expect gets the bodies in order, each with that backout count.
func (f fixture) expect(from *client.Consumer, bodies []string, backouts int) {
	f.Helper()
	for _, body := range bodies {
		d := must(from.Get(f.ctx))
		if string(d.Body) != body || d.BackoutCount != backouts {
			f.Fatalf("got %q after %d backouts, want %q after %d", d.Body, d.BackoutCount, body, backouts)
		}
	}
}

func fleeting(body string) *message.Message {
	m := message.NewText(body)
	m.Persistence = message.NotPersistent
	return m
}

func TestMessagesSentAheadGoBackUncounted(t *testing.T) {
	for name, leave := range map[string]func(fixture, *client.Conn, *client.Consumer){
		"consumer closes":   func(f fixture, _ *client.Conn, r *client.Consumer) { check(r.Close(f.ctx)) },
		"connection closes": func(_ fixture, c *client.Conn, _ *client.Consumer) { check(c.Close()) },
		"consumer stalls":   func(fixture, *client.Conn, *client.Consumer) {},
	} {
		for _, persistence := range []string{"1", "2"} {
			t.Run(name+persistence, func(t *testing.T) {
				f := start(t)
				f.put(queue+"?persistence="+persistence, numbers(0, 100)...)
				conn := f.dial(client.Config{})
				first := f.consumer(conn)
				f.expect(first, numbers(0, 50), 0)
				leave(f, conn, first)

				second, rest := f.consumer(f.dial(client.Config{})), map[string]int{}
				for range 50 {
					d := must(second.Get(f.ctx))
					rest[string(d.Body)] += 1 + d.BackoutCount
				}
				for _, body := range numbers(50, 100) {
					f.equal(rest[body], 1)
				}
				f.equal(f.drain(second), "")
			})
		}
	}
}

func TestRollbackCountsOnlyWhatWasGotAndKeepsOrder(t *testing.T) {
	f := start(t)
	f.put(queue, numbers(0, 100)...)
	conn := f.dial(client.Config{Mode: client.Transacted})
	consumer := f.consumer(conn)
	f.expect(consumer, numbers(0, 20), 0)
	check(conn.Commit(f.ctx))
	f.expect(consumer, numbers(20, 40), 0)
	check(conn.Rollback(f.ctx))
	f.expect(consumer, numbers(20, 40), 1)
	f.expect(consumer, numbers(40, 100), 0)
}

func TestOneGetOrNoReadAheadReservesNothingMore(t *testing.T) {
	f := start(t)
	f.put(queue, numbers(0, 30)...)
	f.expect(f.consumer(f.dial(client.Config{})), numbers(0, 1), 0)
	f.expect(must(f.dial(client.Config{}).Consumer(f.ctx, queue, client.ConsumerOptions{NoReadAhead: true})), numbers(1, 20), 0)
	f.equal(f.left(), strings.Join(numbers(20, 30), " "))
}

func TestGetMatchFindsAMessageThatWasSentAhead(t *testing.T) {
	f := start(t)
	conn, messages := f.dial(client.Config{}), texts(numbers(0, 40)...)
	check(must(conn.Producer(f.ctx, queue)).PutAll(f.ctx, messages))
	consumer := f.consumer(conn)
	f.expect(consumer, numbers(0, 20), 0)
	f.equal(string(must(consumer.TryGet(f.ctx, client.Match{ID: messages[22].ID})).Body), "22")
	f.expect(consumer, append(numbers(20, 22), numbers(23, 40)...), 0)
}

func TestLongMessagesPassTheByteWindowInBothDirections(t *testing.T) {
	f := start(t)
	conn, body := f.dial(client.Config{}), strings.Repeat("x", 3<<20)
	producer, consumer := must(conn.Producer(f.ctx, queue)), f.consumer(conn)
	for range 4 {
		check(producer.Put(f.ctx, fleeting(body)))
	}
	for range 12 {
		f.equal(len(must(consumer.Get(f.ctx)).Body), len(body))
		check(producer.Put(f.ctx, fleeting(body)))
	}
}

func TestAFullUnitOfWorkStopsGetsAndStillCommits(t *testing.T) {
	f := start(t)
	f.put(queue, numbers(0, 25)...)
	must(f.server.MQSC("ALTER QMGR MAXUMSGS(10)"))
	conn := f.dial(client.Config{Mode: client.ClientAck})
	consumer := f.consumer(conn)
	f.expect(consumer, numbers(0, 10), 0)
	f.fails(errOf(consumer.Get(f.ctx)), client.Reason(2024))
	check(conn.Commit(f.ctx))
	f.expect(consumer, numbers(10, 20), 0)
	check(conn.Close())
	f.equal(f.left(), strings.Join(numbers(10, 25), " "))
	f.equal(f.left(), "")
}

func TestConsumeAcknowledgesOnlyWhatWasHandled(t *testing.T) {
	f := start(t)
	f.put(queue, numbers(0, 60)...)
	conn := f.dial(client.Config{})
	err := f.consumer(conn).Consume(f.ctx, func(d *client.Delivery) error {
		if string(d.Body) == "30" {
			check(conn.Close())
		}
		return nil
	})
	f.fails(err, client.ConnectionBroken)
	rest := f.consumer(f.dial(client.Config{}))
	f.expect(rest, numbers(30, 31), 1)
	f.expect(rest, numbers(31, 60), 0)
}

func TestARefusedPutFailsItsTransaction(t *testing.T) {
	f := start(t)
	must(f.server.MQSC("ALTER QLOCAL(" + queue + ") MAXDEPTH(2)"))
	conn := f.dial(client.Config{Mode: client.Transacted})
	producer := must(conn.Producer(f.ctx, queue))
	check(producer.PutAll(f.ctx, texts("a", "b", "c")))
	f.fails(conn.Flush(f.ctx), client.QueueFull)
	f.fails(producer.Put(f.ctx, message.NewText("d")), client.BackedOut)
	err := conn.Commit(f.ctx)
	f.fails(err, client.BackedOut)
	f.fails(err, client.QueueFull)

	check(errors.Join(producer.Put(f.ctx, message.NewText("e")), conn.Commit(f.ctx)))
	f.equal(f.left(), "e")
}

func TestEachRefusedNonPersistentPutIsReportedOnce(t *testing.T) {
	f := start(t)
	must(f.server.MQSC("ALTER QLOCAL(" + queue + ") MAXDEPTH(5)"))
	conn := f.dial(client.Config{})
	producer, sent, refused := must(conn.Producer(f.ctx, queue)), []client.Refusal(nil), []client.Refusal(nil)
	note := func(err error) {
		late, isLate := errors.AsType[client.LateError](err)
		f.equal([]bool{isLate, errors.Is(err, client.QueueFull)}, []bool{err != nil, false})
		refused = append(refused, late...)
	}
	for i := range 2000 {
		m := fleeting("a")
		err := producer.Put(f.ctx, m)
		if note(err); err == nil {
			sent = append(sent, client.Refusal{ID: m.ID, Reason: client.QueueFull})
		}
		if i == 1000 {
			note(conn.Flush(f.ctx))
		}
	}
	note(conn.Close())
	f.equal(refused, sent[5:])
}

func TestNonPersistentPutsArriveWithoutAnotherCall(t *testing.T) {
	f := start(t)
	producer := must(f.dial(client.Config{}).Producer(f.ctx, queue))
	for _, body := range numbers(0, 50) {
		check(producer.Put(f.ctx, fleeting(body)))
	}
	f.expect(f.consumer(f.dial(client.Config{})), numbers(0, 50), 0)
}

func TestCompetingConsumersThatWaverGetEachMessageOnce(t *testing.T) {
	f := start(t)
	const total = 4000
	ctx, finish := context.WithCancel(f.ctx)
	defer finish()
	var mu sync.Mutex
	seen := map[string]int{}
	keep := func(batch []*client.Delivery) {
		mu.Lock()
		defer mu.Unlock()
		for _, d := range batch {
			seen[string(d.Body)]++
		}
		if len(seen) == total {
			finish()
		}
	}
	var consumers sync.WaitGroup
	for i, mode := range []client.Mode{client.AutoAck, client.AutoAck, client.ClientAck, client.Transacted} {
		conn := f.dial(client.Config{Mode: mode})
		consumers.Go(func() {
			f.waver(ctx, conn, rand.New(rand.NewPCG(1, uint64(i))), mode == client.AutoAck, keep)
			check(conn.Close())
		})
	}
	conn := f.dial(client.Config{})
	producer := must(conn.Producer(f.ctx, queue))
	for i, body := range numbers(0, total) {
		m := fleeting(body)
		if i%20 == 0 {
			m.Persistence = message.Persistent
		}
		check(producer.Put(f.ctx, m))
	}
	check(conn.Flush(f.ctx))
	consumers.Wait()
	f.equal([]any{len(seen), slices.Max(slices.Collect(maps.Values(seen))), f.left()}, []any{total, 1, ""})
}

// waver gets messages in every way, with short waits, rollbacks and new consumers between.
func (f fixture) waver(ctx context.Context, conn *client.Conn, random *rand.Rand, automatic bool, keep func([]*client.Delivery)) {
	consumer := f.consumer(conn)
	var got []*client.Delivery
	for ctx.Err() == nil {
		brief, cancel := context.WithTimeout(ctx, time.Duration(random.IntN(500))*time.Microsecond)
		switch step := random.IntN(40); {
		case step == 0:
			check(consumer.Close(f.ctx))
			consumer = f.consumer(conn)
		case step == 1 && !automatic:
			check(conn.Rollback(f.ctx))
			got = nil
		case step < 6:
			check(conn.Commit(f.ctx))
			keep(got)
			got = nil
		case step < 10:
			batch, _ := consumer.GetBatch(brief, 1+random.IntN(20))
			got = append(got, batch...)
		case step < 15:
			if d, err := consumer.TryGet(brief, client.Match{}); err == nil {
				got = append(got, d)
			}
		default:
			if d, err := consumer.Get(brief); err == nil {
				got = append(got, d)
			}
		}
		cancel()
	}
	if automatic {
		keep(got)
	}
}

func BenchmarkNonPersistent(b *testing.B) {
	f := start(b)
	must(f.server.MQSC("ALTER QLOCAL(" + queue + ") MAXDEPTH(999999999)"))
	producer, consumer := must(f.dial(client.Config{}).Producer(f.ctx, queue)), f.consumer(f.dial(client.Config{}))
	m := message.NewBytes(make([]byte, 1024))
	m.Persistence = message.NotPersistent
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	b.ReportAllocs()
	for b.Loop() {
		for range 1000 {
			check(producer.Put(ctx, m))
		}
		for range 1000 {
			must(consumer.Get(ctx))
		}
	}
}

func TestASearchThatACommitSetsOffIsCarriedThrough(t *testing.T) {
	f := start(t)
	must(f.server.MQSC("ALTER QLOCAL(" + queue + ") MAXDEPTH(20000)"))
	conn := f.dial(client.Config{Mode: client.Transacted})
	picky := must(f.dial(client.Config{}).Consumer(f.ctx, queue, client.ConsumerOptions{Selector: "wanted"}))
	got := make(chan *client.Delivery)
	go func() { got <- must(picky.Get(f.ctx)) }()

	// So large a transaction is kept only on disk, and more of it is read than one step of a search covers.
	messages := texts(slices.Repeat([]string{strings.Repeat("x", 1024)}, 9000)...)
	last := messages[len(messages)-1]
	last.Properties = last.Properties.With("wanted", true)
	check(must(conn.Producer(f.ctx, queue)).PutAll(f.ctx, messages))
	check(conn.Commit(f.ctx))
	f.equal((<-got).ID, last.ID)
}
