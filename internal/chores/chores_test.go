package chores_test

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strconv"
	"testing"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/message"
)

const from, to = "DEV.QUEUE.1", "DEV.QUEUE.2"

type fixture struct {
	*testing.T
	conn *qmgr.Conn
}

func newFixture(t *testing.T) fixture {
	f := fixture{T: t}
	m, err := qmgr.Open(qmgr.Config{Name: "QM1", FS: vfs.Dir(t.TempDir()), Logger: slog.New(slog.DiscardHandler), Dev: true})
	f.check(err)
	t.Cleanup(func() { f.check(m.Close()) })
	f.conn, err = m.Connect(qmgr.Client{Protocol: qmgr.Local})
	f.check(err)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) open(queue string) *qmgr.Handle {
	h, err := f.conn.Open(qmgr.OpenRequest{Queue: queue, Access: qmgr.Input | qmgr.Output})
	f.check(err)
	return h
}

// fill puts messages whose bodies count up from first.
func (f fixture) fill(first, count int) {
	h, u := f.open(from), f.conn.Begin()
	for n := range count {
		f.check(u.Put(h, message.NewText(strconv.Itoa(first+n)), qmgr.PutOptions{}))
	}
	f.check(u.Commit())
}

func (f fixture) take(queue string) (all []*qmgr.Delivery) {
	consumer, err := f.open(queue).Consume(qmgr.ConsumeOptions{})
	f.check(err)
	for {
		batch, err := consumer.GetBatch(f.Context(), qmgr.Match{}, 0, 1000)
		if errors.Is(err, object.NoMessageAvailable) {
			return all
		}
		f.check(err)
		all = append(all, batch...)
	}
}

func TestInterruptedMoveLosesAndDoublesNothing(t *testing.T) {
	const total = 2500
	f := newFixture(t)
	f.fill(0, total)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	result, err := chores.Move(ctx, f.conn, chores.Job{Queue: from, Progress: func(int) { interrupt() }}, to)

	moved := f.take(to)
	if !errors.Is(err, context.Canceled) || result.Done != len(moved) || len(moved) == 0 || len(moved) == total {
		t.Fatalf("moved %d; result %+v, %v", len(moved), result, err)
	}
	all := append(moved, f.take(from)...)
	for n, d := range all {
		if string(d.Message.Body) != strconv.Itoa(n) || d.BackoutCount != 0 || len(all) != total {
			t.Fatalf("message %d of %d is %q, backed out %d times", n, len(all), d.Message.Body, d.BackoutCount)
		}
	}
}

func TestPurgeEndsWhileOthersKeepPutting(t *testing.T) {
	f := newFixture(t)
	f.fill(0, 10)
	result, err := chores.Purge(t.Context(), f.conn, chores.Job{Queue: from, Progress: func(int) { f.fill(10, 10) }})
	if left := f.take(from); err != nil || result.Done != 10 || len(left) == 0 || string(left[0].Message.Body) != "10" {
		t.Errorf("left %d; result %+v, %v", len(left), result, err)
	}
}

func TestMoveChecksItsTargetFirst(t *testing.T) {
	f := newFixture(t)
	for _, target := range []string{from, "NOWHERE", "", "DEV.APP.MODEL.QUEUE"} {
		if _, err := chores.Move(t.Context(), f.conn, chores.Job{Queue: from, DryRun: true}, target); err == nil {
			t.Errorf("a move to %q was accepted", target)
		}
	}
}

func TestReplayUndoesBothKindsOfDeadLetter(t *testing.T) {
	for name, bury := range map[string]func(*qmgr.Unit, *qmgr.Delivery) error{
		qmgr.ActiveMQDeadLetters: func(u *qmgr.Unit, d *qmgr.Delivery) error { return u.Poison("too many tries", d) },
		"DEV.DEAD.LETTER.QUEUE": func(u *qmgr.Unit, d *qmgr.Delivery) error {
			return errors.Join(u.DeadLetter(d.Message, object.QueueFull, from, ""), u.Discard(d))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.fill(0, 1)
			first, u := f.take(from)[0], f.conn.Begin()
			f.check(errors.Join(bury(u, first), u.Commit()))

			result, err := chores.Replay(t.Context(), f.conn, chores.Job{Queue: name}, "")
			if err != nil || result.Done != 1 || len(f.take(name)) != 0 {
				t.Fatalf("result %+v, %v", result, err)
			}
			want, got := first.Message, f.take(from)[0].Message
			if got.ID != want.ID || got.Content() != want.Content() || !reflect.DeepEqual(got.Body, want.Body) || len(got.Properties) != 0 {
				t.Errorf("replayed %+v, want %+v", got, want)
			}
		})
	}
}

func TestReplayLendsNoRightsToAForgedDeadLetter(t *testing.T) {
	f := newFixture(t)
	u := f.conn.Begin()
	forged := message.DeadLetterHeader{Queue: object.CommandQueue}.Wrap(message.NewText("a command"))
	f.check(errors.Join(u.Put(f.open(from), forged, qmgr.PutOptions{}), u.Commit()))

	if result, err := chores.Replay(t.Context(), f.conn, chores.Job{Queue: from}, ""); err != nil || result.Done != 0 || len(result.Left) != 1 {
		t.Errorf("unasked: %+v, %v", result, err)
	}
	if result, err := chores.Replay(t.Context(), f.conn, chores.Job{Queue: from}, object.CommandQueue); err != nil || result.Done != 1 {
		t.Errorf("asked by name: %+v, %v", result, err)
	}
}
