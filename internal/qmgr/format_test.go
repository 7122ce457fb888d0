package qmgr_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of a new store format")

// everyField returns a message in which no stored field is zero.
func everyField() *message.Message {
	when, far := time.UnixMilli(1_700_000_000_123), time.UnixMilli(9_000_000_000_000)
	queue := message.Destination{Kind: message.Queue, Name: "Q", QMgr: "QM2", Options: "targetClient=1"}
	return &message.Message{
		Descriptor: message.Descriptor{
			Report: message.ReportPassID, Type: message.Request, Expires: far, Feedback: 65536,
			Encoding: message.LittleEndian, CCSID: 819, Format: message.FormatString, Priority: 7, Persistence: message.Persistent,
			ID: message.ID{1, 2}, CorrelID: message.ID{23: 3}, ReplyToQueue: "R", ReplyToQMgr: "QM3",
			UserID: "user", AccountingToken: [32]byte{4}, ApplIdentityData: "identity",
			PutApplType: 28, PutApplName: "program", PutTime: when, ApplOriginData: "orig",
			GroupID: message.ID{5}, SeqNumber: 2, Offset: 6, Flags: message.InGroup, OriginalLength: 7,
		},
		JMS: message.JMS{
			Body: message.MapBody, MessageID: "ID:host-1:1:1:1", Destination: queue, OriginalDestination: queue,
			ReplyTo:   message.Destination{Kind: message.TemporaryTopic, Name: "T"},
			Timestamp: when, Expiration: far, CorrelationID: "correlation", Type: "type", GroupID: "group", GroupSeq: 2,
		},
		Properties: message.Properties{{Folder: "mqext", Name: "all", Value: message.List{
			nil, true, int8(-1), int16(-2), int32(-3), int64(-4), float32(1.5), 2.5, "text", []byte{0}, message.Char('c'),
			message.Map{{Name: "nested", Value: "value"}},
		}}},
		Topic: "topic", Retained: true, NotBefore: when, DeadLetterOnExpiry: true,
		Layout: message.Tagged, Body: []byte("\x00\x00\x00\x00"),
	}
}

// storeEverything leaves every kind of record in the log, under names that end with part.
func (r *rig) storeEverything(part string) {
	queue, cleared, deleted := "Q."+part, "CLEARED."+part, "DELETED."+part
	r.define(localQueue(queue).WithInt(object.MaxDepth, 77), localQueue(cleared), localQueue(deleted))
	r.put(cleared, "cleared")
	r.must(r.edit(func(e *qmgr.Edit) error { return e.Clear(cleared) }))
	r.must(r.edit(func(e *qmgr.Edit) error { return e.Delete(object.Queues, deleted, false) }))

	r.put(queue, "consumed", "prepared", "seen", "waiting")
	h := r.open(r.conn, queue, qmgr.Input|qmgr.Output)
	taken := r.take(h, qmgr.ConsumeOptions{})
	r.conn.Seen(taken[2])
	r.conn.Return(taken[3])
	for i, global := range []string{"committed", "in doubt"} {
		u, err := r.conn.BeginBranch(qmgr.XID{Global: global, Branch: part})
		r.must(err)
		r.must(u.Ack(taken[i]))
		r.must(u.Put(h, text(global), qmgr.PutOptions{}))
		_, err = u.Prepare()
		if r.must(err); i == 0 {
			r.must(u.Commit())
		}
	}
	r.must(r.conn.Begin().Put(h, text("uncommitted"), qmgr.PutOptions{}))
	r.must(r.putOn(h, qmgr.PutOptions{Context: qmgr.KeepContext, Send: qmgr.Send{Producer: part, Number: 5}}, everyField()))
	delayed := text("delayed")
	delayed.NotBefore = everyField().Expires
	r.must(r.putOn(h, qmgr.PutOptions{}, delayed))

	r.subscribe(qmgr.SubscribeRequest{Name: part, TopicString: part + ".>", Scheme: topic.Dotted, Selector: "JMSPriority = 0", Durable: true}).Close()
	r.must(r.tryPublish(part+".news", qmgr.PutOptions{Retain: true}, text("retained")))
	hash, err := auth.NewHash("password")
	r.must(err)
	_, err = r.manager.AddUser(auth.User{Name: part, Groups: []string{"app"}, Password: hash})
	r.must(err)
}

func (r *rig) wantEverything(part string) {
	queue := "Q." + part
	def, _ := r.manager.Lookup(object.Queues, queue)
	equal(r.t, "MAXDEPTH", def.Int(object.MaxDepth), 77)
	r.want(r.browse("CLEARED." + part))
	r.wantError(r.tryPut("DELETED."+part, text("")), object.UnknownObjectName)

	u, err := r.conn.Branch(qmgr.XID{Global: "in doubt", Branch: part})
	r.must(err)
	r.must(u.Commit())
	r.must(r.putOn(r.open(r.conn, queue, qmgr.Output), qmgr.PutOptions{Send: qmgr.Send{Producer: part, Number: 5}}, text("resent")))
	left := r.want(r.browse(queue), string(everyField().Body), "seen", "waiting", "committed", "in doubt")
	if !reflect.DeepEqual(left[0].Message, everyField()) {
		r.t.Errorf("got %+v,\nwant %+v", left[0].Message, everyField())
	}
	equal(r.t, "the backout counts", fmt.Sprint(left[1].BackoutCount, left[2].BackoutCount), "1 0")
	status, _ := r.manager.QueueStatus(queue)
	equal(r.t, "the number delayed", status.Counts.Delayed, 1)

	r.publish(part+".later", "later")
	r.wantPublications(r.subscribe(qmgr.SubscribeRequest{Name: part, Mode: qmgr.ResumeOnly}), "retained", "later")
	r.wantPublications(r.subscribe(qmgr.SubscribeRequest{TopicString: part + ".news"}), "retained")
	_, err = r.manager.Connect(qmgr.Client{Protocol: qmgr.OpenWire, User: part, Password: "password"})
	r.must(err)
}

func fixturePath(version int) string {
	return filepath.Join("testdata", fmt.Sprintf("store-format-%d.zip", version))
}

// A fixture is written once, when its format is new, and never changes after a release.
func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("run with -write-fixture after raising journal.FormatVersion")
	}
	r := newRig(t)
	r.storeEverything("saved")
	image, err := r.manager.Image() // which is a checkpoint
	r.must(err)
	image.Close()
	r.must(r.manager.Sync())
	r.storeEverything("logged")
	dir := r.disk.Mount()
	defer r.killAndRestart()

	var archive bytes.Buffer
	out := zip.NewWriter(&archive)
	names, err := dir.List()
	r.must(err)
	delete(names, "reserve")
	for name := range names {
		data, err := vfs.ReadFile(dir, name)
		r.must(err)
		file, err := out.Create(name)
		r.must(err)
		_, err = file.Write(data)
		r.must(err)
	}
	r.must(out.Close())
	r.must(os.WriteFile(fixturePath(journal.FormatVersion), archive.Bytes(), 0o644))
}

func TestStoresOfEveryFormatOpenWhole(t *testing.T) {
	for version := 1; version <= journal.FormatVersion; version++ {
		r := &rig{t: t, disk: simdisk.New(1)}
		archive, err := zip.OpenReader(fixturePath(version))
		r.must(err)
		for _, file := range archive.File {
			data, err := fs.ReadFile(archive, file.Name)
			r.must(err)
			r.must(vfs.WriteFile(r.disk.Mount(), file.Name, data))
		}
		r.must(archive.Close())

		r.start()
		r.wantEverything("saved")
		r.wantEverything("logged")
		r.must(r.manager.Close())
	}
}
