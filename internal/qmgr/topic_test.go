package qmgr_test

import (
	"testing"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
	"github.com/waybillmq/waybill/message"
)

func (r *rig) tryPublish(topicString string, options qmgr.PutOptions, m *message.Message) error {
	r.t.Helper()
	h, err := r.conn.OpenTopic("", topicString)
	r.must(err)
	defer h.Close()
	return r.putOn(h, options, m)
}

func (r *rig) publish(topicString, body string) {
	r.t.Helper()
	r.must(r.tryPublish(topicString, qmgr.PutOptions{}, text(body)))
}

func (r *rig) subscribe(request qmgr.SubscribeRequest) *qmgr.Subscription {
	r.t.Helper()
	s, err := r.conn.Subscribe(request)
	r.must(err)
	return s
}

func (r *rig) wantPublications(s *qmgr.Subscription, bodies ...string) []*qmgr.Delivery {
	r.t.Helper()
	return r.want(r.take(s.Queue(), qmgr.ConsumeOptions{Browse: true}), bodies...)
}

func TestWildcardsFollowEachSubscriber(t *testing.T) {
	r := newRig(t)
	levels := r.subscribe(qmgr.SubscribeRequest{TopicString: "price/#", Scheme: topic.Levels})
	dotted := r.subscribe(qmgr.SubscribeRequest{TopicString: "price.>", Scheme: topic.Dotted})
	r.publish("price/tea", "slash")
	r.publish("price.tea", "dot")
	r.wantPublications(levels, "slash")
	r.wantPublications(dotted, "dot")

	queues := len(r.manager.Definitions(object.Queues))
	levels.Close()
	equal(t, "the number of queues", len(r.manager.Definitions(object.Queues)), queues-1)
	equal(t, "the number of subscriptions", len(r.manager.Subscriptions()), 1)
}

func TestADurableSubscriptionKeepsItsBacklogUntilItChanges(t *testing.T) {
	r := newRig(t)
	request := qmgr.SubscribeRequest{Name: "client:sub", TopicString: "news", Durable: true}
	s := r.subscribe(request)
	_, err := r.connect().Subscribe(request)
	r.wantError(err, object.SubscriptionInUse)
	r.wantError(r.conn.Unsubscribe(request.Name), object.SubscriptionInUse)
	s.Close()
	r.publish("news", "while away")

	r.killAndRestart()
	s = r.subscribe(request)
	r.wantPublications(s, "while away")
	s.Close()

	request.Selector = "JMSPriority = 0"
	s = r.subscribe(request)
	r.publish("news", "after the change")
	r.wantPublications(s, "after the change")
	s.Close()

	queues := len(r.manager.Definitions(object.Queues))
	r.must(r.conn.Unsubscribe(request.Name))
	r.wantError(r.conn.Unsubscribe(request.Name), object.NoSubscription)
	equal(t, "the number of queues", len(r.manager.Definitions(object.Queues)), queues-1)
}

func TestASharedSubscriptionEndsWithItsLastSubscriber(t *testing.T) {
	r := newRig(t)
	request := qmgr.SubscribeRequest{Name: "workers", TopicString: "jobs", Shared: true}
	first, second := r.subscribe(request), r.subscribe(request)
	r.publish("jobs", "once")
	first.Close()
	r.wantPublications(second, "once")
	second.Close()
	r.wantPublications(r.subscribe(request))
}

func TestRetainedPublications(t *testing.T) {
	r := newRig(t)
	retain := qmgr.PutOptions{Retain: true}
	transient := text("transient")
	transient.Persistence = message.NotPersistent
	r.must(r.tryPublish("state/a", retain, text("old")))
	r.must(r.tryPublish("state/a", retain, text("new")))
	r.must(r.tryPublish("state/b", retain, transient))
	r.wantPublications(r.subscribe(qmgr.SubscribeRequest{TopicString: "state/+"}), "new", "transient")
	r.wantPublications(r.subscribe(qmgr.SubscribeRequest{TopicString: "state/+", NewOnly: true}))

	r.killAndRestart()
	got := r.wantPublications(r.subscribe(qmgr.SubscribeRequest{TopicString: "state/+"}), "new")
	equal(t, "the retained flag", got[0].Message.Retained, true)
}

func TestAVirtualTopicFeedsItsConsumersQueues(t *testing.T) {
	r := newRig(t, localQueue("Consumer.A.VirtualTopic.Orders"), localQueue("Consumer.B.VirtualTopic.Orders"))
	r.publish("VirtualTopic.Orders", "order")
	r.publish("VirtualTopic.Other", "other")
	r.want(r.browse("Consumer.A.VirtualTopic.Orders"), "order")
	r.want(r.browse("Consumer.B.VirtualTopic.Orders"), "order")
}

func TestAPublicationThatADurableSubscriberCannotTakeIsNotLost(t *testing.T) {
	subscription := func(name, queue string) object.Definition {
		return object.New(object.Subscription, name).WithText(object.TopicString, "t").WithText(object.Destination, queue)
	}
	r := newRig(t, localQueue("FULL").WithInt(object.MaxDepth, 0), subscription("A", queue1), subscription("B", "FULL"))
	r.publish("t", "first")
	equal(t, "the dead letters", len(r.browse(deadLetters)), 1)

	r.define(object.New(object.Topic, "T").WithText(object.TopicString, "t").WithInt(object.UseDeadLetterQueue, object.DeadLettersNo))
	r.wantError(r.tryPublish("t", qmgr.PutOptions{}, text("second")), object.PublicationFailure)
	r.want(r.browse(queue1), "first")
}

func TestTopicsInheritFromAbove(t *testing.T) {
	r := newRig(t, object.New(object.Topic, "T").WithText(object.TopicString, "a").WithInt(object.Publish, object.TopicInhibited),
		object.New(object.Topic, "U").WithText(object.TopicString, "a/b").WithInt(object.DefaultPriority, 3))
	r.wantError(r.tryPublish("a/b/c", qmgr.PutOptions{}, text("x")), object.PutInhibited)
	equal(t, "the priority", r.manager.TopicSettings("a/b/c").Int(object.DefaultPriority), 3)
	r.publish("ab", "elsewhere")
}

func TestDeadLetteredPublicationsStopAtAFullDisk(t *testing.T) {
	subscription := object.New(object.Subscription, "S").WithText(object.TopicString, "t").WithText(object.Destination, "FULL")
	r := newRig(t, localQueue("FULL").WithInt(object.MaxDepth, 0), subscription)
	r.disk.SetCapacity(r.disk.Used() + 4<<20)
	r.killAndRestart()
	body := string(make([]byte, 64<<10))
	for r.tryPut(queue1, text(body)) == nil {
	}
	r.wantError(r.tryPublish("t", qmgr.PutOptions{}, text(body)), object.PublicationFailure)
}

func TestOneUnitOfWorkCannotRetainMoreThanTheLimit(t *testing.T) {
	r := newRig(t)
	u, body := r.conn.Begin(), make([]byte, qmgr.MaxRetainedBytes/2)
	retain := func(topicString string) error {
		h, err := r.conn.OpenTopic("", topicString)
		r.must(err)
		m := text("")
		m.Body = body
		return u.Put(h, m, qmgr.PutOptions{Retain: true})
	}
	r.must(retain("a"))
	r.wantError(retain("b"), object.PublicationFailure)
}

func TestDeletingAnEmptyQueueLosesNoPublicationThatArrivesMeanwhile(t *testing.T) {
	const name = "Consumer.A.VirtualTopic.Orders"
	r := newRig(t, localQueue(name))
	err := r.edit(func(e *qmgr.Edit) error {
		r.must(e.Delete(object.Queues, name, false))
		r.publish("VirtualTopic.Orders", "confirmed")
		return nil
	})
	r.wantError(err, object.QueueNotEmpty)
	r.publish("VirtualTopic.Orders", "later")
	r.want(r.browse(name), "confirmed", "later")
}
