package svrconn

import (
	"bytes"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const maxSelectors = 256

func (v *conversation) inquire(segment *mqwire.Segment) error {
	var call mqwire.Call
	var inquiry mqwire.Inquiry
	if err := segment.Decode(&call, &inquiry); err != nil {
		return err
	}
	values := mqwire.Attributes{Selectors: inquiry.Selectors}
	def, status, err := v.describe(call.Handle)
	if err == nil {
		err = readAttributes(def, status, &values)
	}
	if room := max(int(inquiry.IntRoom), 0); len(values.Ints) > room {
		values.Ints, err = values.Ints[:room], object.IntAttrCountTooSmall
	}
	if room := max(int(inquiry.CharRoom), 0); len(values.Chars) > room {
		values.Chars, err = values.Chars[:room], object.CharAttrsTooShort
	}
	v.reply(segment.Header, outcome(call.Handle, err), &values)
	return nil
}

func (v *conversation) describe(id mqwire.Handle) (def object.Definition, status qmgr.QueueStatus, err error) {
	switch h := v.handles[id]; {
	case h == nil || h.subscription != nil:
		return def, status, object.ObjectHandleError
	case h.target == nil:
		return v.socket.manager.Definition(), status, nil
	default:
		return h.target.Inquire()
	}
}

// readAttributes fills in the values of the selectors, or on failure none.
func readAttributes(def object.Definition, status qmgr.QueueStatus, values *mqwire.Attributes) (warning error) {
	if len(values.Selectors) > maxSelectors {
		return object.SelectorLimitExceeded
	}
	var ints []int32
	var chars []byte
	for _, selector := range values.Selectors {
		attr := findAttribute(def.Type, selector)
		if attr == nil {
			return object.AttrSelectorError
		}
		value := attributeValue(def, status, attr)
		if !attr.On(def.Type) {
			value, warning = object.Value{Int: -1, Text: strings.Repeat("*", attr.Length)}, object.SelectorNotForType
		}
		if attr.Kind == object.IntKind {
			ints = append(ints, int32(value.Int))
		} else {
			chars = append(chars, (value.Text + strings.Repeat(" ", attr.Length))[:attr.Length]...)
		}
	}
	values.Ints, values.Chars = ints, chars
	return warning
}

// findAttribute also finds, for a queue, an attribute of another type of queue.
func findAttribute(t object.Type, selector int32) *object.Attr {
	for _, candidate := range []object.Type{t, object.LocalQueue, object.AliasQueue, object.RemoteQueue} {
		attr := candidate.AttrByNumber(selector)
		if attr != nil && candidate.Namespace() == t.Namespace() && !attr.Secret && attr.Kind <= object.TextKind {
			return attr
		}
	}
	return nil
}

func attributeValue(def object.Definition, status qmgr.QueueStatus, attr *object.Attr) object.Value {
	switch attr {
	case object.CurrentDepth:
		return object.Value{Int: status.Depth()}
	case object.InputCount:
		return object.Value{Int: status.Inputs}
	case object.OutputCount:
		return object.Value{Int: status.Outputs}
	default:
		return def.Get(attr)
	}
}

// settable are the attributes that a program may change.
var settable = []*object.Attr{
	object.InhibitGet, object.InhibitPut,
	object.TriggerControl, object.TriggerType, object.TriggerDepth, object.TriggerPriority, object.TriggerData,
}

func (v *conversation) set(segment *mqwire.Segment) error {
	var call mqwire.Call
	var values mqwire.Attributes
	if err := segment.Decode(&call, &values); err != nil {
		return err
	}
	h, err := v.target(call.Handle)
	if err == nil {
		err = h.target.Set(func(def object.Definition) (object.Definition, error) { return writeAttributes(def, values) })
	}
	v.reply(segment.Header, outcome(call.Handle, err))
	return nil
}

func writeAttributes(def object.Definition, values mqwire.Attributes) (object.Definition, error) {
	for _, selector := range values.Selectors {
		var value object.Value
		attr := def.Type.AttrByNumber(selector)
		switch {
		case !slices.Contains(settable, attr):
			return def, object.AttrSelectorError
		case attr.Kind == object.IntKind && len(values.Ints) > 0:
			value.Int, values.Ints = int(values.Ints[0]), values.Ints[1:]
		case attr.Kind == object.TextKind && len(values.Chars) >= attr.Length:
			value.Text, values.Chars = string(bytes.TrimRight(values.Chars[:attr.Length], " \x00")), values.Chars[attr.Length:]
		default:
			return def, object.SelectorCountError
		}
		if err := attr.Check(def.Type, value); err != nil {
			return def, err
		}
		def = def.With(attr, value)
	}
	return def, nil
}
