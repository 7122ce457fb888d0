package svrconn

import (
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
)

func (v *conversation) subscribe(segment *mqwire.Segment) error {
	var call mqwire.Call
	var body mqwire.Subscribe
	if err := segment.Decode(&call, &body); err != nil {
		return err
	}
	v.reply(segment.Header, v.subscribeHandles(call.Handle, &body, 0), &body)
	return nil
}

// subscribeHandles puts the subscription's handle in body, and returns a reply
// with that of its queue.
func (v *conversation) subscribeHandles(queue mqwire.Handle, body *mqwire.Subscribe, flags mqwire.SubFlags) *mqwire.Call {
	asked := &body.Subscription
	subscription, err := v.joinSubscription(queue, asked, flags)
	if err != nil {
		v.socket.logRefusal("An MQ client could not subscribe", err)
		body.Handle = mqwire.NoHandle
		return outcome(queue, err)
	}
	asked.ResolvedTopic.Return(subscription.Topic())
	if managed := subscription.Queue(); managed != nil {
		queue = v.add(&handle{target: managed, fleeting: asked.Options&mqwire.SubDurable == 0 && flags&mqwire.SubShared == 0 && !subscription.Resumed()})
	}
	body.Handle = v.add(&handle{subscription: subscription})
	return outcome(queue, nil)
}

func (v *conversation) joinSubscription(queue mqwire.Handle, asked *mqwire.Subscription, flags mqwire.SubFlags) (*qmgr.Subscription, error) {
	request, err := subscribeRequest(asked, flags)
	if err != nil {
		return nil, err
	}
	if len(v.handles) >= v.socket.manager.Definition().Int(object.MaxHandles) {
		return nil, object.HandleNotAvailable
	}
	if asked.Options&mqwire.SubManaged == 0 && request.Mode != qmgr.ResumeOnly {
		h, err := v.target(queue)
		if err != nil {
			return nil, err
		}
		request.Queue = h.target
	}
	subscription, err := v.core.Subscribe(request)
	if err != nil {
		return nil, err
	}
	if asked.Options&mqwire.SubAlter != 0 && subscription.Resumed() {
		if err := checkAlteration(subscription, &request); err != nil {
			subscription.Close()
			return nil, err
		}
	}
	return subscription, nil
}

func subscribeRequest(asked *mqwire.Subscription, flags mqwire.SubFlags) (qmgr.SubscribeRequest, error) {
	has := func(options mqwire.SubOptions) bool { return asked.Options&options != 0 }
	request := qmgr.SubscribeRequest{
		Name: asked.Name.Text, TopicObject: asked.TopicObject, TopicString: asked.Topic.Text,
		Selector: asked.Selector.Text, UserData: asked.UserData.Text,
		Durable: has(mqwire.SubDurable), Shared: flags&mqwire.SubShared != 0,
		NewOnly: has(mqwire.SubNewOnly), OnRequest: has(mqwire.SubOnRequest),
	}
	if has(mqwire.SubWildcardChar) {
		request.Scheme = topic.Characters
	}
	if has(mqwire.SubSetCorrelID) {
		request.CorrelID = asked.CorrelID
	}
	switch creates, resumes := has(mqwire.SubCreate), has(mqwire.SubResume|mqwire.SubAlter); {
	case has(mqwire.SubGroup), asked.ExpiryTenths > 0:
		return request, object.Errorf(object.FunctionNotSupported, "grouped and expiring subscriptions are not supported")
	case creates && flags&mqwire.SubReplace != 0:
		request.Mode = qmgr.CreateOrReplace
	case creates && resumes:
		request.Mode = qmgr.CreateOrResume
	case creates:
		request.Mode = qmgr.CreateOnly
	case resumes:
		request.Mode = qmgr.ResumeOnly
	default:
		return request, object.Errorf(object.OptionsError, "a subscription must be created, resumed or altered")
	}
	return request, nil
}

// checkAlteration refuses to change what a subscription selects, as the MQI does.
func checkAlteration(subscription *qmgr.Subscription, request *qmgr.SubscribeRequest) error {
	switch {
	case request.TopicObject == "" && request.TopicString != "" && request.TopicString != subscription.Topic():
		return object.TopicNotAlterable
	case request.Selector != subscription.Definition().Text(object.Selector):
		return object.SelectorNotAlterable
	}
	return nil
}

func (v *conversation) leaveSubscription(subscription *qmgr.Subscription, remove bool) error {
	def := subscription.Definition()
	subscription.Close()
	if remove && def.Int(object.Durable) != object.DurableNo {
		return v.core.Unsubscribe(def.Name)
	}
	return nil
}

func (v *conversation) subRequest(segment *mqwire.Segment) error {
	var call mqwire.Call
	var body mqwire.SubRequest
	if err := segment.Decode(&call, &body); err != nil {
		return err
	}
	count, err := 0, error(object.ObjectHandleError)
	if h := v.handles[call.Handle]; h != nil && h.subscription != nil {
		count, err = h.subscription.RequestRetained()
	}
	body.Count = int32(count)
	v.reply(segment.Header, outcome(call.Handle, err), &body)
	return nil
}
