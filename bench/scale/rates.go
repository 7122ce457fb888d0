//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/waybillmq/waybill/bench/internal/served"
	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

const (
	busyQueue = "BUSY"
	workers   = 4
	batchSize = 100
	roundSize = 20_000
	bodyBytes = 1024
)

// rates are messages a second.
type rates struct{ put, get float64 }

func (r rates) report(label string, base rates) {
	row(label+"put", "%.0f messages/s, %.0f%% of %.0f without", r.put, 100*r.put/base.put, base.put)
	row(label+"get", "%.0f messages/s, %.0f%% of %.0f without", r.get, 100*r.get/base.get, base.get)
}

func defineBusyQueue(s *served.Server) { mqsc(s, "DEFINE QLOCAL("+busyQueue+") MAXDEPTH(999999999)") }

// measureRates leaves the busy queue as deep as it was.
func measureRates(s *served.Server) rates {
	var puts, gets []float64
	for range max(1, *rounds) {
		puts = append(puts, inParallel(s, roundSize, put))
		gets = append(gets, inParallel(s, roundSize, get))
	}
	return rates{median(puts), median(gets)}
}

// inParallel shares n messages among the workers, and returns messages a second.
func inParallel(s *served.Server, n int, work func(conn *client.Conn, n int)) float64 {
	var group sync.WaitGroup
	failures := make([]error, workers)
	began := time.Now()
	for i := range workers {
		group.Go(func() {
			failures[i] = served.Try(func() {
				conn := transacted(s)
				defer conn.Close()
				work(conn, (n+i)/workers)
			})
		})
	}
	group.Wait()
	served.Check(errors.Join(failures...))
	return float64(n) / time.Since(began).Seconds()
}

func transacted(s *served.Server) *client.Conn {
	return served.Must(client.Dial(context.Background(), s.MQ, client.Config{Mode: client.Transacted}))
}

func newMessage() *message.Message {
	m := message.NewBytes(make([]byte, bodyBytes))
	m.Persistence = message.Persistent
	rand.Read(m.Body)
	return m
}

func put(conn *client.Conn, n int) {
	ctx := context.Background()
	producer := served.Must(conn.Producer(ctx, busyQueue))
	batch := make([]*message.Message, batchSize)
	for i := range batch {
		batch[i] = newMessage()
	}
	for ; n > 0; n -= batchSize {
		for _, m := range batch {
			m.ID = message.ID{}
		}
		served.Check(producer.PutAll(ctx, batch[:min(n, batchSize)]))
		served.Check(conn.Commit(ctx))
	}
}

func get(conn *client.Conn, n int) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	consumer := served.Must(conn.Consumer(ctx, busyQueue, client.ConsumerOptions{}))
	for n > 0 {
		for _, got := range served.Must(consumer.GetBatch(ctx, min(n, batchSize))) {
			if n--; len(got.Body) != bodyBytes {
				served.Check(fmt.Errorf("a message arrived with %d bytes", len(got.Body)))
			}
		}
		served.Check(conn.Commit(ctx))
	}
}

func putOneOnEach(s *served.Server, prefix string, queues int) {
	ctx, conn := context.Background(), transacted(s)
	defer conn.Close()
	for i := queues - 1; i >= 0; i-- {
		producer := served.Must(conn.Producer(ctx, fmt.Sprint(prefix, i)))
		served.Check(producer.Put(ctx, newMessage()))
		served.Check(producer.Close(ctx))
		if i%batchSize == 0 {
			served.Check(conn.Commit(ctx))
		}
	}
}
