package message

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// The lengths of an MQMD in its two versions.
const (
	MQMDLen1 = 324
	MQMDLen2 = 364
)

// The faults that an MQMD can have.
var (
	ErrMQMD        = errors.New("not a message descriptor")
	ErrExpiry      = errors.New("the expiry must be above zero, or -1 for unlimited")
	ErrPersistence = errors.New("the persistence must be 0, 1 or 2")
)

const (
	expiryUnit      = 100 * time.Millisecond
	unlimitedExpiry = -1
)

// MQMD is a descriptor as MQ programs exchange it.
type MQMD struct {
	Descriptor
	// Version is 1 or 2. Version 1 lacks the fields from GroupID on.
	Version      int
	BackoutCount int

	putFault error
}

// Len returns the length of the structure.
func (md *MQMD) Len() int {
	if md.Version == 1 {
		return MQMDLen1
	}
	return MQMDLen2
}

// CheckPut returns ErrExpiry or ErrPersistence if ParseMQMD met a value that a
// put must refuse. A get ignores those fields.
func (md *MQMD) CheckPut() error { return md.putFault }

// ParseMQMD reads the MQMD at the start of data, which is written in form.
// The expiry counts from now. A CCSID of 0 stays 0, for the caller to resolve.
func ParseMQMD(data []byte, form Form, now time.Time) (md MQMD, err error) {
	r := fieldReader{data, form}
	if len(data) < MQMDLen1 || string(r.trimmed(4)) != "MD" {
		return md, ErrMQMD
	}
	md.Version = int(r.int32())
	if md.Version != 1 && md.Version != 2 || len(data) < md.Len() {
		return MQMD{}, fmt.Errorf("%w: version %d in %d bytes", ErrMQMD, md.Version, len(data))
	}
	md.Report = Report(r.int32())
	md.Type = Type(r.int32())
	md.setExpiry(r.int32(), now)
	md.Feedback = r.int32()
	md.setContent(r.content())
	md.Priority = Priority(r.int32())
	md.setPersistence(r.int32())
	md.ID = ID(r.bytes(len(md.ID)))
	md.CorrelID = ID(r.bytes(len(md.CorrelID)))
	md.BackoutCount = int(r.int32())
	md.ReplyToQueue = r.text(nameLen)
	md.ReplyToQMgr = r.text(nameLen)
	md.UserID = r.text(12)
	md.AccountingToken = [32]byte(r.bytes(32))
	md.ApplIdentityData = r.text(32)
	md.PutApplType = r.int32()
	md.PutApplName = r.text(28)
	md.PutTime = r.time()
	md.ApplOriginData = r.text(4)
	md.SeqNumber, md.OriginalLength = 1, -1
	if md.Version == 2 {
		md.readGroupFields(&r)
	}
	return md, nil
}

// Append appends the structure, written in form. Its expiry is the time that is
// left at now.
func (md *MQMD) Append(dst []byte, form Form, now time.Time) []byte {
	w := fieldWriter{dst, form}
	w.text("MD", 4)
	if md.Version == 1 {
		w.int32(1)
	} else {
		w.int32(2)
	}
	w.int32(int32(md.Report))
	w.int32(int32(md.Type))
	w.int32(md.Expiry(now))
	w.int32(md.Feedback)
	w.content(md.Content())
	w.int32(int32(md.Priority))
	w.int32(md.Persistence.MQ())
	w.bytes(md.ID[:])
	w.bytes(md.CorrelID[:])
	w.int32(int32(md.BackoutCount))
	w.name(md.ReplyToQueue)
	w.name(md.ReplyToQMgr)
	w.text(md.UserID, 12)
	w.bytes(md.AccountingToken[:])
	w.text(md.ApplIdentityData, 32)
	w.int32(md.PutApplType)
	w.text(md.PutApplName, 28)
	w.time(md.PutTime)
	w.text(md.ApplOriginData, 4)
	if md.Version != 1 {
		md.writeGroupFields(&w)
	}
	return w.data
}

// Expiry returns the MQMD's Expiry at now: the tenths of a second that are
// left, rounded up and at least 1, or -1 if there is no limit or it is too far
// off to fit.
func (d *Descriptor) Expiry(now time.Time) int32 {
	if d.Expires.IsZero() {
		return unlimitedExpiry
	}
	left := d.Expires.Sub(now)
	if left > math.MaxInt32*expiryUnit {
		return unlimitedExpiry
	}
	return int32(max((left+expiryUnit-1)/expiryUnit, 1))
}

func (md *MQMD) setExpiry(tenths int32, now time.Time) {
	switch {
	case tenths > 0:
		md.Expires = now.Add(time.Duration(tenths) * expiryUnit)
	case tenths != unlimitedExpiry:
		md.putFault = ErrExpiry
	}
}

// MQ returns the number that an MQMD uses for the persistence.
func (p Persistence) MQ() int32 {
	switch p {
	case NotPersistent:
		return 0
	case Persistent:
		return 1
	default:
		return 2
	}
}

func (md *MQMD) setPersistence(number int32) {
	switch number {
	case 0:
		md.Persistence = NotPersistent
	case 1:
		md.Persistence = Persistent
	case 2, -1: // as the queue or topic says, and as its parent says
		md.Persistence = QueuePersistence
	default:
		md.putFault = ErrPersistence
	}
}

// readGroupFields reads the fields that version 2 adds.
func (d *Descriptor) readGroupFields(r *fieldReader) {
	d.GroupID = ID(r.bytes(len(d.GroupID)))
	d.SeqNumber = r.int32()
	d.Offset = r.int32()
	d.Flags = Flags(r.int32())
	d.OriginalLength = r.int32()
}

func (d *Descriptor) writeGroupFields(w *fieldWriter) {
	w.bytes(d.GroupID[:])
	w.int32(d.SeqNumber)
	w.int32(d.Offset)
	w.int32(int32(d.Flags))
	w.int32(d.OriginalLength)
}
