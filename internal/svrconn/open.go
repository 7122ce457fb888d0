package svrconn

import (
	"math/bits"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// handle is an open queue, topic or subscription, or the queue manager.
type handle struct {
	id      mqwire.Handle
	options mqwire.OpenOptions
	// target is set for a queue or a topic, and subscription for a subscription.
	target       *qmgr.Handle
	subscription *qmgr.Subscription
	selector     string
	// fleeting marks the queue of a subscription that ends with its one consumer.
	fleeting bool

	getter   *getter // nil until the first get
	stream   *stream // nil until the first flow
	putGroup groupPosition
	// lastGot describes the last message taken, whose context a put may pass on.
	lastGot message.Descriptor
}

func (v *conversation) add(h *handle) mqwire.Handle {
	v.lastHandle += 2
	for v.lastHandle <= 0 || v.handles[v.lastHandle] != nil { // the numbers have wrapped
		v.lastHandle = max(v.lastHandle, 0) + 2
	}
	h.id = v.lastHandle
	v.handles[h.id] = h
	return h.id
}

// target returns the handle of a queue or a topic.
func (v *conversation) target(id mqwire.Handle) (*handle, error) {
	if h := v.handles[id]; h != nil && h.target != nil {
		return h, nil
	}
	return nil, object.ObjectHandleError
}

func (v *conversation) open(segment *mqwire.Segment) error {
	var open mqwire.Open
	if err := segment.Decode(&mqwire.Call{}, &open); err != nil {
		return err
	}
	v.reply(segment.Header, v.openHandle(&open.Object, open.Options, &open.Defaults), &open)
	return nil
}

func (v *conversation) openHandle(named *mqwire.Object, options mqwire.OpenOptions, defaults *mqwire.Defaults) *mqwire.Call {
	h, err := v.openObject(named, options)
	if err != nil {
		return outcome(mqwire.NoHandle, err)
	}
	if h.target != nil {
		*defaults = defaultsOf(h.target.Definition())
	}
	return outcome(v.add(h), nil)
}

func defaultsOf(def object.Definition) mqwire.Defaults {
	return mqwire.Defaults{
		Persistence:     int32(def.Int(object.DefaultPersistence)),
		PutResponse:     int32(def.Int(object.DefaultPutResponse)),
		ReadAhead:       object.ReadAheadDisabled, // see readAhead
		PropertyControl: int32(def.Int(object.PropertyControl)),
	}
}

// policyQueue is where Java clients look, as a matter of course, for encryption policies.
const policyQueue = "SYSTEM.PROTECTION.POLICY.QUEUE"

// openObject opens what a descriptor names, and fills in its results.
func (v *conversation) openObject(named *mqwire.Object, options mqwire.OpenOptions) (*handle, error) {
	target, err := v.openTarget(named, options)
	if err != nil {
		if named.Name != policyQueue {
			v.socket.logRefusal("An MQ client could not open an object", err)
		}
		return nil, err
	}
	named.KnownCount, named.ResolvedType = 1, named.Type
	switch {
	case target == nil:
	case target.Topic() != "":
		named.ResolvedType = mqwire.ObjectTopic
		named.ResolvedTopic.Return(target.Topic())
	default:
		named.ResolvedName, named.ResolvedQMgr = target.Resolved()
		// A model has given way to the queue made from it.
		if def := target.Definition(); def.Type == object.LocalQueue && def.Name != named.Name && def.Name == named.ResolvedName {
			named.Name, named.QMgr = named.ResolvedName, named.ResolvedQMgr
		}
	}
	return &handle{options: options, target: target, selector: named.Selector.Text}, nil
}

// openTarget returns nil for the queue manager.
func (v *conversation) openTarget(named *mqwire.Object, options mqwire.OpenOptions) (*qmgr.Handle, error) {
	manager := v.socket.manager
	access := accessFor(options)
	if _, err := qmgr.ParseSelector(named.Selector.Text); err != nil {
		return nil, err
	}
	switch {
	case access == 0 || bits.OnesCount32(uint32(options&mqwire.OpenInput)) > 1:
		return nil, object.Errorf(object.OptionsError, "open options 0x%X name no access, or two kinds of input", options)
	case named.Records != 0:
		return nil, object.Errorf(object.FunctionNotSupported, "distribution lists are not supported")
	case len(v.handles) >= manager.Definition().Int(object.MaxHandles):
		return nil, object.Errorf(object.HandleNotAvailable, "the connection has as many objects open as MAXHANDS allows")
	case named.Type == mqwire.ObjectQueue:
		return v.core.Open(qmgr.OpenRequest{Queue: named.Name, QMgr: named.QMgr, Access: access, DynamicName: named.DynamicName})
	case named.Type == mqwire.ObjectTopic && access&^qmgr.Inquire == qmgr.Output:
		return v.core.OpenTopic(named.Name, named.Topic.Text)
	case named.Type == mqwire.ObjectQMgr && access == qmgr.Inquire:
		return nil, nil
	case named.Type == mqwire.ObjectTopic, named.Type == mqwire.ObjectQMgr:
		return nil, object.OptionNotValidForType
	default:
		return nil, object.Errorf(object.ObjectTypeError, "objects of type %d cannot be opened", named.Type)
	}
}

var accessByOption = map[mqwire.OpenOptions]qmgr.Access{
	mqwire.OpenInputAsQueue:   qmgr.InputAsDefined,
	mqwire.OpenInputShared:    qmgr.Input,
	mqwire.OpenInputExclusive: qmgr.InputExclusive,
	mqwire.OpenBrowse:         qmgr.Browse,
	mqwire.OpenOutput:         qmgr.Output,
	mqwire.OpenInquire:        qmgr.Inquire,
	mqwire.OpenSet:            qmgr.Set,
}

func accessFor(options mqwire.OpenOptions) (access qmgr.Access) {
	for option, kind := range accessByOption {
		if options&option != 0 {
			access |= kind
		}
	}
	return access
}

func (v *conversation) close(segment *mqwire.Segment) error {
	var call mqwire.Call
	var options mqwire.CloseOptions
	if err := segment.Decode(&call, &options); err != nil {
		return err
	}
	h := v.handles[call.Handle]
	if h == nil {
		v.reply(segment.Header, outcome(call.Handle, object.ObjectHandleError))
		return nil
	}
	if h.getter != nil {
		h.getter.close()
		h.getter = nil
	}
	if h.stream != nil {
		h.stream.close()
		h.stream = nil
	}
	err := v.closeHandle(h, options)
	if v.handles[h.id] == nil {
		call.Handle = mqwire.NoHandle
	}
	v.reply(segment.Header, outcome(call.Handle, err))
	return nil
}

// closeHandle leaves a queue open if it was to be deleted and cannot be.
func (v *conversation) closeHandle(h *handle, options mqwire.CloseOptions) (err error) {
	switch {
	case h.subscription != nil:
		err = v.leaveSubscription(h.subscription, options&mqwire.CloseRemoveSub != 0)
	case h.target == nil:
	case options&(mqwire.CloseDelete|mqwire.CloseDeletePurge) != 0:
		if err := h.target.CloseAndDelete(options&mqwire.CloseDeletePurge != 0); err != nil {
			return err
		}
	default:
		h.target.Close()
	}
	delete(v.handles, h.id)
	return err
}
