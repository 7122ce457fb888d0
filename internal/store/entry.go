package store

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/waybillmq/waybill/internal/journal"
	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// entry is a message's place on a queue. It holds no pointer, so the garbage
// collector skips the index.
type entry struct {
	// seq is what records call the entry: its number among the stored entries
	// of its lane. Other slots repeat the seq before them, to keep a page sorted.
	seq uint64
	// body has no File for a message that is only in memory.
	body journal.Location
	traits

	state state
	// What is known of its deliveries.
	exposure exposure
	holder   uint16 // tells apart the readers that hold entries
	backouts uint16
}

// traits is what the index knows about a message without reading it.
type traits struct {
	expires   int64 // Unix milliseconds, or 0
	notBefore int64 // likewise; 0 again once that time has come
	keys      keys
	// transient entries wait on disk for lack of memory, and end with the process.
	transient bool
	// noticeExpiry means that expiring takes more than removing.
	noticeExpiry bool
}

type state uint8

const (
	gone      state = iota
	available       // to any reader
	delayed         // until notBefore
	reserved        // for a reader, whose application has not seen it
	taken           // seen by an application, and not yet settled
	stateCount
)

// exposure is how far the current delivery has got. Unlike state it is stored,
// to decide the backout count after a crash.
type exposure uint8

const (
	unsent exposure = iota
	sent
	shown
)

func (e *entry) inMemoryOnly() bool { return e.body.File == 0 }

func (e *entry) claimed() bool { return e.state == reserved || e.state == taken }

func (e *entry) expiredAt(now int64) bool { return e.expires != 0 && e.expires <= now }

// footprint estimates the memory that the entry's message takes when loaded.
func (e *entry) footprint() int64 {
	const structs = 640
	return int64(e.body.Size) + structs
}

// endDelivery counts a delivery that was not settled. If its reader was lost,
// nobody knows what the application saw. The reader's oldest message is then
// the likely cause and counts in full; the others only become redelivered, so
// that repeated crashes cannot push a whole prefetch over a backout threshold.
func (e *entry) endDelivery(lost, oldest bool) {
	switch {
	case e.exposure == shown, e.exposure == sent && lost && oldest:
		e.backouts = min(e.backouts, math.MaxUint16-1) + 1
	case e.exposure == sent && lost:
		e.backouts = max(e.backouts, 1)
	}
	e.exposure, e.holder = unsent, 0
}

// keys are hashes of the ids that readers match on. Zero stands for no id.
type keys [keyKinds]uint32

const (
	idKey = iota
	correlKey
	groupKey
	keyKinds
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func keysOf(m *message.Message) keys {
	return keys{idKey: keyOf(&m.ID), correlKey: keyOf(&m.CorrelID), groupKey: keyOf(&m.GroupID)}
}

func keyOf(id *message.ID) uint32 {
	if id.IsZero() {
		return 0
	}
	return max(crc32.Checksum(id[:], castagnoli), 1)
}

func (t *traits) appendTraits(b []byte) []byte {
	b = v.AppendInt(b, t.expires)
	b = v.AppendInt(b, t.notBefore)
	for _, key := range t.keys {
		b = binary.LittleEndian.AppendUint32(b, key)
	}
	return v.AppendBool(v.AppendBool(b, t.transient), t.noticeExpiry)
}

func readTraits(r *v.Reader) (t traits) {
	t.expires, t.notBefore = r.Int(), r.Int()
	for i := range t.keys {
		t.keys[i] = r.Uint32()
	}
	t.transient, t.noticeExpiry = r.Bool(), r.Bool()
	return t
}

func (e *entry) appendDelivery(b []byte) []byte {
	return v.AppendUint(v.AppendUint(v.AppendUint(b, e.exposure), e.holder), e.backouts)
}

func (e *entry) readDelivery(r *v.Reader) {
	e.exposure, e.holder, e.backouts = exposure(r.Below(int(shown)+1)), uint16(r.Uint()), uint16(r.Uint())
}

func appendLocation(b []byte, at journal.Location) []byte {
	return v.AppendUint(v.AppendUint(v.AppendUint(b, at.File), at.Offset), at.Size)
}

func readLocation(r *v.Reader) journal.Location {
	return journal.Location{File: journal.FileID(r.Uint()), Offset: uint32(r.Uint()), Size: uint32(r.Uint())}
}

// earliest returns the earlier of two times, where zero means never.
func earliest(a, b int64) int64 {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}
