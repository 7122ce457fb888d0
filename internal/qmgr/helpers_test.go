package qmgr_test

import (
	"errors"
	"log/slog"
	"slices"
	"testing"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

const queue1, queue2, deadLetters = "DEV.QUEUE.1", "DEV.QUEUE.2", "DEV.DEAD.LETTER.QUEUE"

// rig is a queue manager on a simulated disk, with an administrator's connection.
type rig struct {
	t       testing.TB
	disk    *simdisk.Disk
	manager *qmgr.Manager
	conn    *qmgr.Conn
}

func newRig(t *testing.T, defs ...object.Definition) *rig {
	r := &rig{t: t, disk: simdisk.New(1)}
	r.start()
	t.Cleanup(func() { r.must(r.manager.Close()) })
	r.define(defs...)
	return r
}

func (r *rig) start() {
	r.t.Helper()
	var err error
	r.manager, err = qmgr.Open(qmgr.Config{
		Name: "QM1", FS: r.disk.Mount(), Logger: slog.New(slog.DiscardHandler), Dev: true, SegmentSize: 256 << 10,
	})
	r.must(err)
	r.conn = r.connect()
}

func (r *rig) killAndRestart() {
	r.t.Helper()
	r.disk.KillProcess()
	_ = r.manager.Close() // it fails after a kill
	r.start()
}

func (r *rig) connect() *qmgr.Conn {
	r.t.Helper()
	conn, err := r.manager.Connect(qmgr.Client{Protocol: qmgr.Local, Application: "test"})
	r.must(err)
	return conn
}

func (r *rig) must(err error) {
	if err != nil {
		r.t.Helper()
		r.t.Fatal(err)
	}
}

func (r *rig) wantError(err, want error) {
	r.t.Helper()
	if !errors.Is(err, want) {
		r.t.Fatalf("got %v, want %v", err, want)
	}
}

func (r *rig) edit(do func(*qmgr.Edit) error) error {
	e := r.manager.Edit()
	defer e.Abandon()
	if err := do(e); err != nil {
		return err
	}
	return e.Commit()
}

func (r *rig) define(defs ...object.Definition) {
	r.t.Helper()
	for _, def := range defs {
		r.must(r.edit(func(e *qmgr.Edit) error { return e.Put(def) }))
	}
}

func localQueue(name string) object.Definition { return object.New(object.LocalQueue, name) }

func text(body string) *message.Message {
	m := &message.Message{Descriptor: message.NewDescriptor(), Body: []byte(body)}
	m.Format = message.FormatString
	return m
}

func (r *rig) open(conn *qmgr.Conn, name string, access qmgr.Access) *qmgr.Handle {
	r.t.Helper()
	h, err := conn.Open(qmgr.OpenRequest{Queue: name, Access: access})
	r.must(err)
	return h
}

func (r *rig) putOn(h *qmgr.Handle, options qmgr.PutOptions, messages ...*message.Message) error {
	u := r.conn.Begin()
	for _, m := range messages {
		if err := u.Put(h, m, options); err != nil {
			return errors.Join(err, u.Rollback())
		}
	}
	return u.Commit()
}

func (r *rig) tryPut(name string, messages ...*message.Message) error {
	h, err := r.conn.Open(qmgr.OpenRequest{Queue: name, Access: qmgr.Output})
	if err != nil {
		return err
	}
	defer h.Close()
	return r.putOn(h, qmgr.PutOptions{}, messages...)
}

func (r *rig) put(name string, bodies ...string) {
	r.t.Helper()
	for _, body := range bodies {
		r.must(r.tryPut(name, text(body)))
	}
}

// take returns all that a new consumer on the handle gets without waiting.
func (r *rig) take(h *qmgr.Handle, options qmgr.ConsumeOptions) (deliveries []*qmgr.Delivery) {
	r.t.Helper()
	consumer, err := h.Consume(options)
	r.must(err)
	defer consumer.Close()
	for {
		d, err := consumer.Get(r.t.Context(), qmgr.Match{}, 0)
		if errors.Is(err, object.NoMessageAvailable) {
			return deliveries
		}
		r.must(err)
		deliveries = append(deliveries, d)
	}
}

func (r *rig) browse(name string) []*qmgr.Delivery {
	r.t.Helper()
	h := r.open(r.conn, name, qmgr.Browse)
	defer h.Close()
	return r.take(h, qmgr.ConsumeOptions{Browse: true})
}

func (r *rig) want(deliveries []*qmgr.Delivery, bodies ...string) []*qmgr.Delivery {
	r.t.Helper()
	var got []string
	for _, d := range deliveries {
		got = append(got, string(d.Message.Body))
	}
	if !slices.Equal(got, bodies) {
		r.t.Fatalf("got %q, want %q", got, bodies)
	}
	return deliveries
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
