package message

import (
	"fmt"
	"slices"
	"time"
)

// Routing headers come before a body to say where it was or is going. A wrapped
// message keeps its JMS headers and properties in the model, where selectors see
// them; Present puts their RFH2 behind the routing headers.

const (
	deadLetterLen = 172
	transmitMDAt  = 104
	transmitLen   = transmitMDAt + MQMDLen1
	extensionLen  = 72
)

type routingLayout struct {
	id        string
	version   int32
	length    int
	contentAt int // where it describes what follows
}

func (f Format) routingLayout() routingLayout {
	switch f {
	case FormatDeadLetter:
		return routingLayout{"DLH", 1, deadLetterLen, 108}
	case FormatTransmit:
		return routingLayout{"XQH", 1, transmitLen, transmitMDAt + 24}
	case FormatExtension:
		return routingLayout{"MDE", 2, extensionLen, 12}
	default:
		return routingLayout{}
	}
}

func (f Format) isRouting() bool { return f.routingLayout().length > 0 }

// openRouting returns a reader at the field after the header's version.
func openRouting(c Content, want Format, data []byte) (fieldReader, error) {
	r, layout := fieldReader{data, c.Form}, want.routingLayout()
	if c.Format != want || len(data) < layout.length || !r.identifies(layout.id, layout.version) {
		return r, fmt.Errorf("%w: the message does not start with an MQ%s", ErrHeader, layout.id)
	}
	return r, nil
}

// routingRun is the routing headers at the start of some data; often none.
type routingRun struct {
	length    int
	next      Content
	contentAt int  // where the last header says next
	form      Form // of the last header
}

func findRouting(c Content, data []byte) routingRun {
	run := routingRun{next: c}
	for run.next.Format.isRouting() {
		if _, err := openRouting(run.next, run.next.Format, data[run.length:]); err != nil {
			break
		}
		layout := run.next.Format.routingLayout()
		run.contentAt, run.form = run.length+layout.contentAt, run.next.Form
		r := fieldReader{data[run.contentAt:], run.form}
		run.next = r.nextContent()
		run.length += layout.length
	}
	return run
}

// appendWith appends the headers from data, changed to announce next.
func (run routingRun) appendWith(dst, data []byte, next Content) []byte {
	if run.length == 0 {
		return dst
	}
	w := fieldWriter{append(dst, data[:run.contentAt]...), run.form}
	w.content(next)
	return append(w.data, data[run.contentAt+contentLen:run.length]...)
}

// wrap returns a copy of a plain message with a header before its body.
func (m *Message) wrap(header []byte, c Content) *Message {
	wrapped := *m
	wrapped.Layout, wrapped.Body = Plain, slices.Concat(header, m.Body)
	wrapped.setContent(c)
	return &wrapped
}

// DeadLetterHeader is an MQDLH: why a message was not delivered, and to where.
type DeadLetterHeader struct {
	Reason      int32
	Queue, QMgr string
	// These tell who gave up on the message, and when.
	PutApplType int32
	PutApplName string
	PutTime     time.Time
}

// Wrap returns m as it goes on a dead-letter queue.
func (h DeadLetterHeader) Wrap(m *Message) *Message {
	m = m.plain()
	form := Form{m.Encoding, UTF8}
	return m.wrap(h.append(nil, form, m.Content()), Content{form, FormatDeadLetter})
}

func (h DeadLetterHeader) append(dst []byte, form Form, next Content) []byte {
	w := fieldWriter{dst, form}
	w.identify("DLH", 1)
	w.int32(h.Reason)
	w.name(h.Queue)
	w.name(h.QMgr)
	w.content(next)
	w.int32(h.PutApplType)
	w.text(h.PutApplName, 28)
	w.time(h.PutTime)
	return w.data
}

// UnwrapDeadLetter is the reverse of DeadLetterHeader.Wrap.
func UnwrapDeadLetter(m *Message) (DeadLetterHeader, *Message, error) {
	h, next, err := parseDeadLetter(m.Body, m.Content())
	if err != nil {
		return h, nil, err
	}
	inner := *m
	inner.setContent(next)
	inner.Body = m.Body[deadLetterLen:]
	return h, &inner, nil
}

func parseDeadLetter(data []byte, c Content) (h DeadLetterHeader, next Content, err error) {
	r, err := openRouting(c, FormatDeadLetter, data)
	if err != nil {
		return h, next, err
	}
	h.Reason = r.int32()
	h.Queue, h.QMgr = r.text(nameLen), r.text(nameLen)
	next = r.nextContent()
	h.PutApplType, h.PutApplName, h.PutTime = r.int32(), r.text(28), r.time()
	return h, next, nil
}

// TransmitHeader is an MQXQH: where a message on a transmission queue is going.
type TransmitHeader struct{ Queue, QMgr string }

// Wrap returns m as it goes on a transmission queue, with its own descriptor
// inside the header. The outer descriptor has m's id as its correlation id, and
// no id yet.
func (h TransmitHeader) Wrap(m *Message, now time.Time) *Message {
	m = m.plain()
	w := fieldWriter{form: Form{m.Encoding, UTF8}}
	w.identify("XQH", 1)
	w.name(h.Queue)
	w.name(h.QMgr)
	md := MQMD{Descriptor: m.Descriptor, Version: 1}
	extended := !m.GroupID.IsZero() || m.SeqNumber != 1 || m.Offset != 0 || m.Flags != 0 || m.OriginalLength != -1
	if extended {
		md.setContent(Content{w.form, FormatExtension})
	}
	w.data = md.Append(w.data, w.form, now)
	if extended {
		w.identify("MDE", 2)
		w.int32(extensionLen)
		w.content(m.Content())
		w.int32(0) // no flags are defined
		m.writeGroupFields(&w)
	}
	outer := m.wrap(w.data, Content{w.form, FormatTransmit})
	outer.ID, outer.CorrelID = ID{}, m.ID
	outer.Report &^= 7*ReportArrival | 7*ReportDelivery // those are for the final queue
	outer.GroupID, outer.SeqNumber, outer.Offset, outer.Flags, outer.OriginalLength = ID{}, 1, 0, 0, -1
	return outer
}

// UnwrapTransmit is the reverse of TransmitHeader.Wrap. The message expires when
// the outer one does, since that has counted the time in transit.
func UnwrapTransmit(m *Message, now time.Time) (h TransmitHeader, _ *Message, err error) {
	r, err := openRouting(m.Content(), FormatTransmit, m.Body)
	if err != nil {
		return h, nil, err
	}
	h.Queue, h.QMgr = r.text(nameLen), r.text(nameLen)
	md, err := ParseMQMD(r.bytes(MQMDLen1), r.form, now)
	if err != nil {
		return h, nil, fmt.Errorf("%w: %w", ErrHeader, err)
	}
	inner := *m
	inner.Descriptor, inner.Body = md.Descriptor, r.data
	if !m.Expires.IsZero() {
		inner.Expires = m.Expires
	}
	if r, err := openRouting(inner.Content(), FormatExtension, inner.Body); err == nil {
		r.int32() // the length is fixed
		inner.setContent(r.nextContent())
		r.int32() // no flags are defined
		inner.readGroupFields(&r)
		inner.Body = r.data
	}
	return h, &inner, nil
}
