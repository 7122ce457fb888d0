package qmgr_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

func alias(name, target string) object.Definition {
	return object.New(object.AliasQueue, name).WithText(object.Target, target)
}

func TestPutsAreRefusedWithTheRightReason(t *testing.T) {
	r := newRig(t,
		localQueue("FULL").WithInt(object.MaxDepth, 0),
		localQueue("SMALL").WithInt(object.MaxMessageLength, 3),
		localQueue("OFF").WithInt(object.InhibitPut, object.Inhibited),
		alias("TO.OFF", "OFF"), alias("TO.NOTHING", "NOTHING"), alias("TO.ALIAS", "TO.OFF"),
		alias("OFF.ALIAS", queue1).WithInt(object.InhibitPut, object.Inhibited),
		object.New(object.RemoteQueue, "AWAY").WithText(object.RemoteName, "Q").WithText(object.RemoteQMgr, "QM2"),
	)
	for name, want := range map[string]object.Reason{
		"NOTHING": object.UnknownObjectName, "FULL": object.QueueFull, "SMALL": object.MessageTooBigForQueue,
		"OFF": object.PutInhibited, "TO.OFF": object.PutInhibited, "OFF.ALIAS": object.PutInhibited,
		"TO.NOTHING": object.UnknownAliasBaseQueue, "TO.ALIAS": object.AliasBaseQueueTypeError, "AWAY": object.UnknownRemoteQMgr,
	} {
		equal(t, "the reason for "+name, object.ReasonOf(r.tryPut(name, text("four"))), want)
	}
}

func TestDefaultsComeFromTheObjectThatWasOpened(t *testing.T) {
	r := newRig(t, alias("A", queue1).WithInt(object.DefaultPriority, 7).WithInt(object.DefaultPersistence, object.No))
	r.put(queue1, "plain")
	r.put("A", "aliased")
	m := r.want(r.browse(queue1), "aliased", "plain")[0].Message
	equal(t, "the priority", m.Priority, 7)
	equal(t, "the reply-to queue manager", m.ReplyToQMgr, "QM1")
	equal(t, "the id's start", string(m.ID[:16]), "AMQ QM1         ")

	r.killAndRestart()
	r.want(r.browse(queue1), "plain")
}

func TestAFIFOQueueIgnoresPriority(t *testing.T) {
	r := newRig(t, localQueue("Q").WithInt(object.DeliverySequence, object.DeliverFIFO))
	urgent := text("urgent")
	urgent.Priority = 9
	r.must(r.tryPut("Q", text("first"), urgent))
	r.want(r.browse("Q"), "first", "urgent")
}

func TestDeletingNeedsAClosedAndEmptyQueue(t *testing.T) {
	r := newRig(t)
	deleteQueue := func(purge bool) error {
		return r.edit(func(e *qmgr.Edit) error { return e.Delete(object.Queues, queue1, purge) })
	}
	r.put(queue1, "kept")
	h := r.open(r.conn, queue1, qmgr.Output)
	r.wantError(deleteQueue(true), object.ObjectInUse)
	h.Close()
	r.wantError(deleteQueue(false), object.QueueNotEmpty)

	r.define(localQueue(queue1).WithInt(object.MaxDepth, 9))
	r.want(r.browse(queue1), "kept")
	r.must(deleteQueue(true))
	r.define(localQueue(queue1))
	r.killAndRestart()
	r.want(r.browse(queue1))
}

func TestExclusiveInputShutsOthersOut(t *testing.T) {
	r := newRig(t)
	h := r.open(r.conn, queue1, qmgr.InputExclusive)
	_, err := r.connect().Open(qmgr.OpenRequest{Queue: queue1, Access: qmgr.Input})
	r.wantError(err, object.ObjectInUse)
	h.Close()
	r.open(r.connect(), queue1, qmgr.Input)
}

func TestATemporaryQueueEndsWithItsOwner(t *testing.T) {
	r := newRig(t)
	owner := r.connect()
	h, err := owner.Open(qmgr.OpenRequest{Queue: object.DefaultModelQueue, Access: qmgr.Input, DynamicName: "REPLY.*"})
	r.must(err)
	name := h.Definition().Name
	equal(t, "the name's stem", strings.HasPrefix(name, "REPLY."), true)
	replier := r.open(r.conn, name, qmgr.Output)
	r.must(r.putOn(replier, qmgr.PutOptions{}, text("reply")))
	r.want(r.take(h, qmgr.ConsumeOptions{}), "reply")

	owner.Close()
	r.wantError(r.putOn(replier, qmgr.PutOptions{}, text("late")), object.QueueDeleted)
	r.wantError(r.tryPut(name, text("later")), object.UnknownObjectName)
}

func TestAWaitingGetHearsOfPutsAndOfInhibition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		consumer, err := r.open(r.conn, queue1, qmgr.Input).Consume(qmgr.ConsumeOptions{Selector: "JMSPriority = 0"})
		r.must(err)
		_, err = consumer.Get(t.Context(), qmgr.Match{}, time.Minute)
		r.wantError(err, object.NoMessageAvailable)

		time.AfterFunc(time.Second, func() { r.put(queue1, "awaited") })
		d, err := consumer.Get(t.Context(), qmgr.Match{}, qmgr.Forever)
		r.must(err)
		r.want([]*qmgr.Delivery{d}, "awaited")

		time.AfterFunc(time.Second, func() { r.define(localQueue(queue1).WithInt(object.InhibitGet, object.Inhibited)) })
		_, err = consumer.Get(t.Context(), qmgr.Match{}, qmgr.Forever)
		r.wantError(err, object.GetInhibited)
		synctest.Wait()
	})
}

func TestReportsGoToTheReplyQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		got, expired := text("got"), text("expired")
		got.Report, got.ReplyToQueue = message.ReportArrival|message.ReportDelivery|message.ReportDelivery<<1, queue2
		expired.Report, expired.ReplyToQueue = message.ReportExpiration, queue2
		r.must(r.tryPut(queue1, got))
		u := r.conn.Begin()
		r.must(u.Ack(r.take(r.open(r.conn, queue1, qmgr.Input), qmgr.ConsumeOptions{})...))
		r.must(u.Commit())
		expired.Expires = time.Now().Add(time.Second)
		r.must(r.tryPut(queue1, expired))
		time.Sleep(2 * time.Second)

		reports := r.want(r.browse(queue2), "", "got", "")
		for i, want := range []struct {
			feedback int32
			about    *message.Message
		}{{259, got}, {260, got}, {258, expired}} {
			equal(t, "the feedback", reports[i].Message.Feedback, want.feedback)
			equal(t, "the correlation id", reports[i].Message.CorrelID, want.about.ID)
		}
	})
}

func TestWhatActiveMQClientsGiveUpOnIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		expiring := text("expired")
		expiring.Expires, expiring.DeadLetterOnExpiry = time.Now().Add(time.Second), true
		r.must(r.tryPut(queue2, expiring))
		time.Sleep(2 * time.Second)

		r.put(queue1, "poisoned")
		u := r.conn.Begin()
		sent := r.take(r.open(r.conn, queue1, qmgr.Input), qmgr.ConsumeOptions{})[0]
		sent.Shed()
		r.must(u.Poison("too many tries", sent))
		r.must(u.Commit())

		r.killAndRestart()
		r.want(r.browse(queue1))
		dead := r.want(r.browse(qmgr.ActiveMQDeadLetters), "expired", "poisoned")[1].Message
		cause, _ := dead.Properties.Get(qmgr.FailureCauseProperty)
		equal(t, "the cause", cause, "too many tries")
		equal(t, "the original queue", dead.JMS.OriginalDestination.Name, queue1)
	})
}

func TestTriggers(t *testing.T) {
	const initiation = "SYSTEM.DEFAULT.INITIATION.QUEUE"
	for name, test := range map[string]struct{ kind, messages int }{
		"FIRST": {object.TriggerFirst, 1}, "EVERY": {object.TriggerEvery, 5}, "DEPTH": {object.TriggerOnDepth, 1}, "NONE": {object.TriggerNone, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, object.New(object.Process, "P").WithText(object.ApplicationID, "/bin/work"),
					localQueue("Q").WithInt(object.TriggerControl, object.Yes).WithInt(object.TriggerType, test.kind).
						WithInt(object.TriggerDepth, 3).WithText(object.InitiationQueue, initiation).WithText(object.TriggerProcess, "P"))
				monitor := r.open(r.conn, initiation, qmgr.Input)
				for range 5 {
					r.put("Q", "work")
					synctest.Wait()
				}
				triggers := r.take(monitor, qmgr.ConsumeOptions{})
				equal(t, "the number of trigger messages", len(triggers), test.messages)
				for _, d := range triggers {
					equal(t, "the length", len(d.Message.Body), 684)
					equal(t, "the queue and program", string(d.Message.Body[8:10])+string(d.Message.Body[172:182]), "Q /bin/work ")
				}
				def, _ := r.manager.Lookup(object.Queues, "Q")
				equal(t, "whether triggering is off", def.Int(object.TriggerControl) == object.No, test.kind == object.TriggerOnDepth)
			})
		})
	}
}

func TestAPartnersMessageWithANegativePriorityCanBeSetAside(t *testing.T) {
	r := newRig(t)
	m := text("odd")
	m.Priority, m.Persistence, m.Report, m.ReplyToQueue = -5, message.Persistent, message.ReportException, queue2
	u := r.conn.Begin()
	r.must(u.DeadLetter(m, object.PriorityError, queue1, ""))
	r.must(u.ReportException(m, object.PriorityError))
	r.must(u.Commit())
	r.killAndRestart()
	equal(t, "the dead letters", len(r.browse(deadLetters)), 1)
	equal(t, "the reports", len(r.browse(queue2)), 1)
}

func TestAClosedHandleDeletesNoLaterQueueOfItsName(t *testing.T) {
	dynamic := localQueue("DYNAMIC").WithInt(object.DefinitionType, object.PermanentDynamic)
	r := newRig(t, dynamic)
	h := r.open(r.conn, dynamic.Name, qmgr.Input)
	r.must(h.CloseAndDelete(true))
	r.define(dynamic)
	r.put(dynamic.Name, "kept")
	r.wantError(h.CloseAndDelete(true), object.ObjectHandleError)
	r.want(r.browse(dynamic.Name), "kept")
}

func TestAnInterceptedQueueLimitsWhatWaitsInMemory(t *testing.T) {
	const megabyte = 1 << 20
	r := newRig(t, localQueue("Q").WithInt(object.MaxMessageLength, megabyte))
	handled := 0
	r.must(r.manager.Intercept("Q", func(qmgr.Identity, *message.Message) { handled++ }))
	conn := r.connect()
	h, u, body := r.open(conn, "Q", qmgr.Output), conn.Begin(), strings.Repeat("a", megabyte)

	r.wantError(u.Put(h, text(body+"a"), qmgr.PutOptions{}), object.MessageTooBigForQueue)
	for range 16 {
		r.must(u.Put(h, text(body), qmgr.PutOptions{}))
	}
	r.wantError(u.Put(h, text("a"), qmgr.PutOptions{}), object.SyncpointLimitReached)
	r.must(u.Commit())
	equal(t, "messages handled", handled, 16)
	r.must(u.Put(h, text(body), qmgr.PutOptions{}))
}
