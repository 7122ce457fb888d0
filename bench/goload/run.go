package main

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

const (
	destinationName = "BENCH"
	// backlogBytes is where producers pause, so that a run measures flow and not filling.
	backlogBytes = 32 << 20

	selectors    = "SELECTORS"
	fanOut       = "FAN_OUT"
	requestReply = "REQUEST_REPLY"
)

var errFinished = errors.New("every message has arrived")

type worker func(context.Context) error

// run is one timed run of one load.
type run struct {
	address              string
	config               client.Config
	shape                string
	producers, consumers int
	bodyBytes            int
	transactionSize      int
	persistent           bool
	duration             time.Duration
	offeredRate          int

	conns    []*client.Conn
	arrivals []*arrivals
	start    time.Time
	stop     context.CancelCauseFunc

	sent, delivered, producersLeft atomic.Int64
	// lastDelivery is in nanoseconds since start.
	lastDelivery atomic.Int64
}

func (r *run) copies() int {
	if r.shape == fanOut {
		return r.consumers
	}
	return 1
}

func (r *run) destination() string {
	if r.shape == fanOut {
		return "topic://" + destinationName
	}
	return destinationName
}

func (r *run) outstanding() int {
	return int(r.sent.Load())*r.copies() - int(r.delivered.Load())
}

func (r *run) connect(ctx context.Context) (workers []worker, err error) {
	for i := range r.consumers + r.producers {
		conn, err := client.Dial(ctx, r.address, r.config)
		if err != nil {
			return nil, err
		}
		r.conns = append(r.conns, conn)
		var w worker
		if i < r.consumers {
			w, err = r.consumer(ctx, conn, i)
		} else {
			w, err = r.producer(ctx, conn, i-r.consumers)
		}
		if err != nil {
			return nil, err
		}
		workers = append(workers, w)
	}
	return workers, nil
}

func (r *run) close() {
	for _, conn := range r.conns {
		conn.Close()
	}
}

func (r *run) runAll(workers []worker) (elapsed time.Duration, err error) {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	r.start, r.stop = time.Now(), stop
	r.producersLeft.Store(int64(r.producers))
	var group sync.WaitGroup
	for _, w := range workers {
		group.Go(func() {
			if err := w(ctx); err != nil {
				stop(err)
			}
		})
	}
	group.Wait()
	if err := context.Cause(ctx); !errors.Is(err, errFinished) {
		return 0, err
	}
	return time.Duration(r.lastDelivery.Load()), nil
}

func (r *run) producer(ctx context.Context, conn *client.Conn, index int) (worker, error) {
	producer, err := conn.Producer(ctx, r.destination())
	if err != nil {
		return nil, err
	}
	var replyTo message.Destination
	awaitReply := func(context.Context) error { return nil }
	if r.shape == requestReply {
		replies, err := conn.Consumer(ctx, fmt.Sprint(destinationName, ".REPLY", index), client.ConsumerOptions{})
		if err != nil {
			return nil, err
		}
		received := r.newArrivals()
		replyTo = replies.Destination()
		awaitReply = func(ctx context.Context) error { return r.receiveBatch(ctx, conn, replies, received) }
	}
	batch := make([]*message.Message, max(1, r.transactionSize))
	for i := range batch {
		batch[i] = r.newMessage(make([]byte, r.bodyBytes))
		batch[i].JMS.ReplyTo = replyTo
		rand.Read(batch[i].Body)
	}
	return func(ctx context.Context) error {
		for time.Since(r.start) < r.duration {
			r.prepare(ctx, batch)
			if err := r.send(ctx, conn, producer, batch); err != nil {
				return err
			}
			if err := awaitReply(ctx); err != nil {
				return err
			}
		}
		if err := conn.Flush(ctx); err != nil {
			return err
		}
		r.producersLeft.Add(-1)
		r.stopIfFinished()
		return nil
	}, nil
}

func (r *run) send(ctx context.Context, conn *client.Conn, to *client.Producer, batch []*message.Message) error {
	for _, m := range batch {
		if err := to.Put(ctx, m); err != nil {
			return err
		}
	}
	return r.commit(ctx, conn)
}

func (r *run) newMessage(body []byte) *message.Message {
	m := message.NewBytes(body)
	m.Persistence = message.NotPersistent
	if r.persistent {
		m.Persistence = message.Persistent
	}
	return m
}

// prepare numbers a batch and waits until it is due. Latency counts from then.
func (r *run) prepare(ctx context.Context, batch []*message.Message) {
	for r.outstanding()/r.copies()*r.bodyBytes > backlogBytes && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	first := int(r.sent.Add(int64(len(batch)))) - len(batch)
	var due time.Duration
	if r.offeredRate > 0 {
		due = time.Duration(first) * time.Second / time.Duration(r.offeredRate)
		sleep(due - time.Since(r.start))
	}
	for i, m := range batch {
		m.ID = message.ID{}
		binary.BigEndian.PutUint32(m.Body, uint32(first+i))
		binary.BigEndian.PutUint64(m.Body[4:], uint64(due))
		if r.shape == selectors {
			m.Properties = message.Properties{{Name: "lane", Value: int32((first + i) % r.consumers)}}
		}
	}
}

func (r *run) consumer(ctx context.Context, conn *client.Conn, index int) (worker, error) {
	var options client.ConsumerOptions
	switch r.shape {
	case selectors:
		options.Selector = fmt.Sprint("lane = ", index)
	case fanOut:
		options.Durable = fmt.Sprint("consumer", index)
	}
	consumer, err := conn.Consumer(ctx, r.destination(), options)
	if err != nil {
		return nil, err
	}
	if r.shape == requestReply {
		return func(ctx context.Context) error { return r.answer(ctx, conn, consumer) }, nil
	}
	received := r.newArrivals()
	return func(ctx context.Context) (err error) {
		for err == nil {
			err = r.receiveBatch(ctx, conn, consumer, received)
		}
		return err
	}, nil
}

// receiveBatch waits for a message, and commits it with those that are ready behind it.
func (r *run) receiveBatch(ctx context.Context, conn *client.Conn, from *client.Consumer, received *arrivals) error {
	batch, err := r.collect(ctx, from)
	if err != nil {
		return err
	}
	for _, got := range batch {
		if len(got.Body) != r.bodyBytes {
			return fmt.Errorf("a message arrived with %d bytes", len(got.Body))
		}
		received.numbers = append(received.numbers, binary.BigEndian.Uint32(got.Body))
		// The first fifth of a run shows what new connections cost.
		if due := time.Duration(binary.BigEndian.Uint64(got.Body[4:])); due > r.duration/5 {
			received.latencies = append(received.latencies, time.Since(r.start)-due)
		}
	}
	if err := r.commit(ctx, conn); err != nil {
		return err
	}
	r.lastDelivery.Store(int64(time.Since(r.start)))
	r.delivered.Add(int64(len(batch)))
	r.stopIfFinished()
	return nil
}

func (r *run) collect(ctx context.Context, from *client.Consumer) ([]*client.Delivery, error) {
	if r.transactionSize > 1 {
		return from.GetBatch(ctx, r.transactionSize)
	}
	got, err := from.Get(ctx)
	return []*client.Delivery{got}, err
}

func (r *run) answer(ctx context.Context, conn *client.Conn, requests *client.Consumer) error {
	repliers := map[string]*client.Producer{}
	for {
		request, err := requests.Get(ctx)
		if err != nil {
			return err
		}
		to := request.ReplyTo()
		if repliers[to] == nil {
			if repliers[to], err = conn.Producer(ctx, to); err != nil {
				return err
			}
		}
		if err := repliers[to].Put(ctx, r.newMessage(request.Body)); err != nil {
			return err
		}
	}
}

func (r *run) commit(ctx context.Context, conn *client.Conn) error {
	if r.transactionSize == 0 {
		return nil
	}
	return conn.Commit(ctx)
}

func (r *run) stopIfFinished() {
	if r.producersLeft.Load() == 0 && r.outstanding() <= 0 {
		r.stop(errFinished)
	}
}

func (r *run) newArrivals() *arrivals {
	r.arrivals = append(r.arrivals, &arrivals{})
	return r.arrivals[len(r.arrivals)-1]
}
