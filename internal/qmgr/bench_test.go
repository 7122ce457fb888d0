package qmgr_test

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/message"
)

// newDiskRig is a rig on the real disk, with the queue Q.
func newDiskRig(b *testing.B) *rig {
	r := &rig{t: b}
	var err error
	r.manager, err = qmgr.Open(qmgr.Config{Name: "QM1", FS: vfs.Dir(b.TempDir()), Logger: slog.New(slog.DiscardHandler)})
	r.must(err)
	b.Cleanup(func() { r.must(r.manager.Close()) })
	r.conn = r.connect()
	r.define(localQueue("Q").WithInt(object.MaxDepth, object.LargestDepth))
	return r
}

var kilobyte = make([]byte, 1024)

func correlated(n int) *message.Message {
	m := &message.Message{Descriptor: message.NewDescriptor(), Body: kilobyte}
	binary.BigEndian.PutUint64(m.CorrelID[:], uint64(n)+1)
	return m
}

// Each round gets and commits a random reply, and puts it back.
func BenchmarkGetByCorrelID(b *testing.B) {
	for _, depth := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint("depth=", depth), func(b *testing.B) {
			r := newDiskRig(b)
			h, u := r.open(r.conn, "Q", qmgr.Input|qmgr.Output), r.conn.Begin()
			for n := range depth {
				if r.must(u.Put(h, correlated(n), qmgr.PutOptions{})); n%1000 == 999 {
					r.must(u.Commit())
				}
			}
			consumer, err := h.Consume(qmgr.ConsumeOptions{})
			r.must(err)
			random := rand.New(rand.NewPCG(1, 1))
			round := func() {
				m := correlated(random.IntN(depth))
				d, err := consumer.Get(b.Context(), qmgr.Match{CorrelID: m.CorrelID}, 0)
				r.must(err)
				r.must(u.Ack(d))
				r.must(u.Put(h, m, qmgr.PutOptions{}))
				r.must(u.Commit())
			}
			round() // builds the index
			for b.Loop() {
				round()
			}
		})
	}
}

// The disk-B/op figure is how much the store grows with each 64 KB publication.
func BenchmarkPublishToDurableSubscribers(b *testing.B) {
	for _, subscribers := range []int{1, 100} {
		b.Run(fmt.Sprint("subscribers=", subscribers), func(b *testing.B) {
			r := newDiskRig(b)
			for n := range subscribers {
				r.subscribe(qmgr.SubscribeRequest{Name: fmt.Sprint(n), TopicString: "t", Durable: true}).Close()
			}
			h, err := r.conn.OpenTopic("", "t")
			r.must(err)
			body, before := make([]byte, 64<<10), r.storedBytes()
			for b.Loop() {
				r.must(r.putOn(h, qmgr.PutOptions{}, &message.Message{Descriptor: message.NewDescriptor(), Body: body}))
			}
			b.ReportMetric(float64(r.storedBytes()-before)/float64(b.N), "disk-B/op")
		})
	}
}

func (r *rig) storedBytes() (total int64) {
	image, err := r.manager.Image()
	r.must(err)
	defer image.Close()
	for _, file := range image.Files {
		total += file.Length
	}
	return total
}

// Each round is one message's put and get, in transactions of 100.
func BenchmarkPutAndGet(b *testing.B) {
	const batch = 100
	r := newDiskRig(b)
	h, u := r.open(r.conn, "Q", qmgr.Input|qmgr.Output), r.conn.Begin()
	consumer, err := h.Consume(qmgr.ConsumeOptions{})
	r.must(err)
	b.ReportAllocs()
	for n := 1; b.Loop(); n++ {
		if r.must(u.Put(h, correlated(n), qmgr.PutOptions{})); n%batch == 0 {
			r.must(u.Commit())
			deliveries, err := consumer.GetBatch(b.Context(), qmgr.Match{}, 0, batch)
			r.must(err)
			r.must(u.Ack(deliveries...))
			r.must(u.Commit())
		}
	}
}
