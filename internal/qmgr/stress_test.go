package qmgr_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// Producers, consumers that back out or vanish, a browser and checkpoints all
// work on one queue at once. Each message must be consumed exactly once.
func TestConcurrentWorkConsumesEachMessageOnce(t *testing.T) {
	const producers, each = 3, 2500
	r := newRig(t, localQueue("Q").WithInt(object.MaxDepth, object.LargestDepth))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	var mu sync.Mutex
	consumed := map[string]int{}
	count := func(deliveries []*qmgr.Delivery) {
		mu.Lock()
		defer mu.Unlock()
		for _, d := range deliveries {
			consumed[strings.TrimSpace(string(d.Message.Body))]++
		}
		if len(consumed) == producers*each {
			cancel()
		}
	}
	var workers sync.WaitGroup
	work := func(seed uint64, once func(*rand.Rand) error) {
		workers.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 4)); ctx.Err() == nil; {
				if err := once(random); err != nil && ctx.Err() == nil {
					t.Error(err)
					cancel()
				}
			}
		})
	}
	for p := range producers {
		workers.Go(func() {
			if err := r.produce(p, each); err != nil {
				t.Error(err)
			}
		})
	}
	for i, selector := range []string{"", "", "JMSPriority = 1", "JMSCorrelationID = 'c'"} {
		work(uint64(i), func(random *rand.Rand) error { return r.consumeForAWhile(ctx, random, selector, count) })
	}
	work(9, func(*rand.Rand) error {
		image, err := r.manager.Image()
		if err == nil {
			image.Close()
			r.manager.Connections()
			_, err = r.manager.OldestPut("Q")
		}
		return err
	})
	workers.Wait()

	equal(t, "the number of messages consumed", len(consumed), producers*each)
	for body, times := range consumed {
		equal(t, "how often "+body+" was consumed", times, 1)
	}
	r.killAndRestart()
	r.want(r.browse("Q"))
}

func (r *rig) produce(producer, count int) error {
	conn, err := r.manager.Connect(qmgr.Client{Protocol: qmgr.Local})
	if err != nil {
		return err
	}
	defer conn.Close()
	h, err := conn.Open(qmgr.OpenRequest{Queue: "Q", Access: qmgr.Output})
	u := conn.Begin()
	for n := 1; n <= count && err == nil; n++ {
		m := text(fmt.Sprintf("%-300s", strconv.Itoa(producer)+"/"+strconv.Itoa(n)))
		if m.Priority = message.Priority(n % 2); n%5 == 0 {
			m.Persistence, m.CorrelID = message.NotPersistent, message.IDFromJMS("c")
		}
		if err = u.Put(h, m, qmgr.PutOptions{}); err == nil && n%(1+50*producer) == 0 {
			err = u.Commit()
		}
	}
	return errors.Join(err, u.Commit())
}

func (r *rig) consumeForAWhile(ctx context.Context, random *rand.Rand, selector string, count func([]*qmgr.Delivery)) error {
	conn, err := r.manager.Connect(qmgr.Client{Protocol: qmgr.Local})
	if err != nil {
		return err
	}
	defer conn.Close()
	h, err := conn.Open(qmgr.OpenRequest{Queue: "Q", Access: qmgr.Input})
	if err != nil {
		return err
	}
	consumer, err := h.Consume(qmgr.ConsumeOptions{Selector: selector})
	for u := conn.Begin(); err == nil; {
		var batch []*qmgr.Delivery
		if batch, err = consumer.GetBatch(ctx, qmgr.Match{}, qmgr.Forever, 1+random.IntN(30)); err != nil {
			break
		}
		switch err = u.Ack(batch...); random.IntN(8) {
		case 0:
			return err
		case 1:
			err = errors.Join(err, u.BackOut())
		default:
			if err = errors.Join(err, u.Commit()); err == nil {
				count(batch)
			}
		}
	}
	return err
}
