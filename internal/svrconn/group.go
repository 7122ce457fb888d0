package svrconn

import (
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

const (
	groupFlags   = message.InGroup | message.LastInGroup
	segmentFlags = message.Segment | message.LastSegment
)

// groupPosition is how far a handle has come in a group that it reads or writes
// in logical order. The zero value is between groups.
type groupPosition struct {
	id        message.ID
	seqNumber int32
}

var errSegments = object.Errorf(object.FunctionNotSupported, "segments cannot be numbered or joined by the queue manager")

// positionAfter returns where a handle stands once it has dealt with a message.
func positionAfter(d *message.Descriptor) groupPosition {
	if d.Flags&groupFlags != message.InGroup {
		return groupPosition{}
	}
	return groupPosition{d.GroupID, d.SeqNumber}
}

// number makes a message the next in logical order.
func (p groupPosition) number(d *message.Descriptor) error {
	switch {
	case d.Flags&segmentFlags != 0:
		return errSegments
	case p.seqNumber > 0 && d.Flags&groupFlags == 0:
		return object.IncompleteGroup
	}
	d.GroupID, d.SeqNumber, d.Offset = p.id, p.seqNumber+1, 0
	return nil
}

// moveInGroup changes a position, so that a backout can restore it.
func (t *transaction) moveInGroup(position *groupPosition, to groupPosition, syncpoint bool) {
	if _, saved := t.groupsBefore[position]; syncpoint && !saved {
		if t.groupsBefore == nil {
			t.groupsBefore = map[*groupPosition]groupPosition{}
		}
		t.groupsBefore[position] = *position
	}
	*position = to
}
