package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"testing"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

const testSegmentSize = 64 << 10

func testOptions(fs vfs.FS) Options {
	return Options{Journal: journal.Options{FS: fs, Logger: slog.New(slog.DiscardHandler), SegmentSize: testSegmentSize}}
}

// numbered returns a message whose id and body both follow from its number.
func numbered(number, size int) *message.Message {
	m := &message.Message{Descriptor: message.NewDescriptor()}
	binary.BigEndian.PutUint64(m.ID[:], uint64(number))
	m.Body = bytes.Repeat([]byte{byte(number)}, size)
	return m
}

func numberOf(m *message.Message) int { return int(binary.BigEndian.Uint64(m.ID[:])) }

func putOn(c *Change, m *message.Message, lasting bool, queues ...*Queue) error {
	body := NewBody(m, m.Size(), false)
	for _, q := range queues {
		how := Placement{Priority: max(m.Priority, 0), Lasting: lasting, MaxDepth: math.MaxInt}
		if err := c.Put(&body, q, how); err != nil {
			return err
		}
	}
	return nil
}

// takeAll takes what a reader can get now.
func takeAll(r *Reader) (claims []Claim, err error) {
	for more := true; more && err == nil; {
		claims, more, err = r.Take(claims)
	}
	return claims, err
}

func newReader(q *Queue, options ReaderOptions, credit int) *Reader {
	if options.Wake == nil {
		options.Wake = func() {}
	}
	r := q.NewReader(options)
	r.Grant(credit)
	return r
}

// browseNumbers lists a queue, and checks each body.
func browseNumbers(q *Queue) ([]int, error) {
	r := newReader(q, ReaderOptions{Browse: true}, math.MaxInt32)
	defer r.Close()
	claims, err := takeAll(r)
	for _, c := range claims {
		if number := numberOf(c.Message); bytes.Count(c.Message.Body, []byte{byte(number)}) != len(c.Message.Body) {
			return nil, fmt.Errorf("message %d has another message's body", number)
		}
	}
	return numbersOf(claims), err
}

func numbersOf(claims []Claim) []int {
	var numbers []int
	for _, c := range claims {
		numbers = append(numbers, numberOf(c.Message))
	}
	return numbers
}

func upTo(first, last int) (numbers []int) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// rig is a store with one queue, on a simulated disk.
type rig struct {
	t       *testing.T
	disk    *simdisk.Disk
	options func(*Options)
	store   *Store
	queue   *Queue
}

func newRig(t *testing.T, options ...func(*Options)) *rig {
	r := &rig{t: t, disk: simdisk.New(1), options: func(o *Options) {
		for _, option := range options {
			option(o)
		}
	}}
	r.must(r.open())
	t.Cleanup(r.close)
	r.queue = r.createQueue()
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) open() (err error) {
	options := testOptions(r.disk.Mount())
	r.options(&options)
	if r.store, err = Open(options); err == nil && r.queue != nil {
		r.queue = r.store.Queue(r.queue.ID())
	}
	return err
}

func (r *rig) close() {
	if r.store != nil {
		_ = r.store.Close() // it fails after a kill
		r.store = nil
	}
}

func (r *rig) kill() {
	r.disk.KillProcess()
	r.close()
}

func (r *rig) killAndRestart() {
	r.t.Helper()
	r.kill()
	r.must(r.open())
}

func (r *rig) commit(fill func(*Change)) {
	r.t.Helper()
	c := r.store.NewChange()
	fill(c)
	r.must(c.CommitAndWait(nil))
}

func (r *rig) createQueue() *Queue {
	q := r.store.NewQueue()
	r.commit(func(c *Change) { c.Create(q) })
	return q
}

func (r *rig) put(messages ...*message.Message) {
	r.t.Helper()
	r.commit(func(c *Change) {
		for _, m := range messages {
			r.must(putOn(c, m, m.Persistence != message.NotPersistent, r.queue))
		}
	})
}

func (r *rig) putRange(first, last, size int) {
	r.t.Helper()
	var messages []*message.Message
	for n := first; n <= last; n++ {
		messages = append(messages, numbered(n, size))
	}
	r.put(messages...)
}

func (r *rig) take(reader *Reader) []Claim {
	r.t.Helper()
	claims, err := takeAll(reader)
	r.must(err)
	return claims
}

// claim takes n messages through a reader of its own.
func (r *rig) claim(n int) []Claim {
	r.t.Helper()
	reader := newReader(r.queue, ReaderOptions{}, n)
	defer reader.Close()
	return r.take(reader)
}

func (r *rig) remove(claims []Claim) {
	r.t.Helper()
	r.commit(func(c *Change) {
		for i := range claims {
			c.Remove(&claims[i])
		}
	})
}

func (r *rig) checkpoint() {
	r.t.Helper()
	r.must(r.store.journal.Checkpoint())
}

func (r *rig) want(got []int, want ...int) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Fatalf("got %v, want %v", got, want)
	}
}

func (r *rig) wantQueue(want ...int) {
	r.t.Helper()
	got, err := browseNumbers(r.queue)
	r.must(err)
	r.want(got, want...)
}
