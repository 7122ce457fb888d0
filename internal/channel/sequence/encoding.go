package sequence

import (
	"time"

	v "github.com/waybillmq/waybill/internal/varcodec"
)

// These forms are both stored and sent. Fields follow in the order of their structs.

// numberLimit is above any sequence number.
const numberLimit = 1_000_000_000

// MaxInDoubt is the most batches that a sender may have in flight.
const MaxInDoubt = 256

// AppendTime appends a time to the nanosecond.
func AppendTime(b []byte, t time.Time) []byte {
	if t.IsZero() {
		return v.AppendInt(b, 0)
	}
	return v.AppendInt(b, t.UnixNano())
}

// ReadTime reads what AppendTime wrote.
func ReadTime(r *v.Reader) time.Time {
	if nanos := r.Int(); nanos != 0 {
		return time.Unix(0, nanos)
	}
	return time.Time{}
}

// Append appends the position's encoding.
func (p Position) Append(b []byte) []byte {
	return AppendTime(v.AppendInt(v.AppendCount(v.AppendUint(b, p.LUWID), p.Number), p.Total), p.Time)
}

// ReadPosition reads what Position.Append wrote.
func ReadPosition(r *v.Reader) Position {
	return Position{LUWID(r.Uint()), r.Below(numberLimit), r.Int(), ReadTime(r)}
}

// Append appends the batch's encoding.
func (batch Batch) Append(b []byte) []byte {
	return batch.End.Append(v.AppendCount(v.AppendCount(v.AppendUint(b, batch.Follows), batch.First), batch.Count))
}

// ReadBatch reads what Batch.Append wrote.
func ReadBatch(r *v.Reader) Batch {
	return Batch{LUWID(r.Uint()), r.Below(numberLimit), r.Below(numberLimit), ReadPosition(r)}
}

// Append appends the identity's encoding.
func (id Identity) Append(b []byte) []byte {
	return AppendTime(v.AppendUint(AppendTime(v.AppendBytes(b, id.QMgr), id.Born), id.Incarnation), id.Deleted)
}

// ReadIdentity reads what Identity.Append wrote.
func ReadIdentity(r *v.Reader) Identity {
	return Identity{r.Text(), ReadTime(r), r.Uint(), ReadTime(r)}
}

// Append appends the ledger's encoding.
func (l Ledger) Append(b []byte) []byte { return l.Partner.Append(l.Last.Append(b)) }

// ReadLedger reads what Ledger.Append wrote.
func ReadLedger(r *v.Reader) Ledger { return Ledger{ReadPosition(r), ReadIdentity(r)} }

// Append appends the standing's encoding.
func (s *Standing) Append(b []byte) []byte {
	b = v.AppendCount(v.AppendCount(s.Ledger.Append(s.Self.Append(b)), s.Reset), len(s.InDoubt))
	for _, batch := range s.InDoubt {
		b = batch.Append(b)
	}
	return v.AppendBool(b, s.Resolved)
}

// ReadStanding reads what Standing.Append wrote.
func ReadStanding(r *v.Reader) Standing {
	s := Standing{Self: ReadIdentity(r), Ledger: ReadLedger(r), Reset: r.Below(numberLimit)}
	for range r.Below(MaxInDoubt + 1) {
		s.InDoubt = append(s.InDoubt, ReadBatch(r))
	}
	s.Resolved = r.Bool()
	return s
}
