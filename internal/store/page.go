package store

import (
	"slices"

	"github.com/waybillmq/waybill/internal/journal"
	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// pageSlots is how many entries a page takes.
const pageSlots = 512

// position orders the entries of a lane, counting from 1. Positions are not
// stored, and mean nothing after a restart.
type position uint64

// page is a run of neighbouring entries: the unit that is loaded and saved.
type page struct {
	first position
	outline

	// These are nil while the page is not loaded.
	entries  []entry
	messages []*message.Message // by slot; nil where the message must be read

	saved *savedPage // the newest copy on disk, if any
	// version counts the changes to what would be saved.
	version, savedVersion uint32
	inMemoryOnly          int16 // entries that no copy on disk has
	touched               bool  // since the last checkpoint
	damaged               bool  // see setPageAside
}

// outline is what is known of a page without loading it.
type outline struct {
	lastSeq uint64
	// No entry expires or falls due before these times. Zero means never.
	nextExpiry, nextDue int64
	slots               int16
	counts              [stateCount]int16
}

// savedPage describes a page's copy on disk. It never changes.
type savedPage struct {
	at journal.Location
	outline
	// What a start has to look at.
	exposed, transient int16
	needs              []need
}

// need is the bytes of message bodies that a page has in one file.
type need struct {
	file  journal.FileID
	bytes int64
}

func (p *page) loaded() bool { return p.entries != nil }

func (p *page) end() position { return p.first + position(p.slots) }

func (p *page) dirty() bool { return p.version != p.savedVersion }

func (o *outline) live() int16 {
	return o.counts[available] + o.counts[delayed] + o.counts[reserved] + o.counts[taken]
}

// mayUnload reports whether the copy on disk can stand in for the page.
func (p *page) mayUnload() bool {
	return p.saved != nil && !p.dirty() && p.inMemoryOnly == 0 && p.counts[reserved]+p.counts[taken] == 0
}

// restingState is the state of an entry that no reader holds.
func (t *traits) restingState() state {
	if t.notBefore != 0 {
		return delayed
	}
	return available
}

// encode returns the page's stored entries, each as slot, seq, location, traits
// and delivery, with their description. It returns nil if there are none.
func (p *page) encode() ([]byte, *savedPage) {
	var b []byte
	saved := &savedPage{outline: outline{lastSeq: p.lastSeq, slots: p.slots}}
	var previous uint64
	for slot := range p.entries {
		e := &p.entries[slot]
		if e.state == gone || e.inMemoryOnly() {
			continue
		}
		b = v.AppendUint(v.AppendCount(b, slot), e.seq-previous)
		b = e.appendDelivery(e.appendTraits(appendLocation(b, e.body)))
		previous = e.seq
		saved.include(e)
	}
	if b == nil {
		return nil, nil
	}
	return b, saved
}

func (s *savedPage) include(e *entry) {
	s.counts[e.restingState()]++
	s.nextExpiry, s.nextDue = earliest(s.nextExpiry, e.expires), earliest(s.nextDue, e.notBefore)
	if e.exposure != unsent {
		s.exposed++
	}
	if e.transient {
		s.transient++
	}
	i := slices.IndexFunc(s.needs, func(n need) bool { return n.file == e.body.File })
	if i < 0 {
		i, s.needs = len(s.needs), append(s.needs, need{file: e.body.File})
	}
	s.needs[i].bytes += int64(e.body.Size)
}

func decodeEntries(data []byte, slots int) ([]entry, error) {
	entries := make([]entry, slots)
	r := v.NewReader(data)
	var seq uint64
	for r.More() {
		slot := r.Below(slots)
		seq += r.Uint()
		e := entry{seq: seq, body: readLocation(r), traits: readTraits(r)}
		e.readDelivery(r)
		e.state = e.restingState()
		if r.Err() != nil {
			break
		}
		entries[slot] = e
	}
	for slot := 1; slot < slots; slot++ {
		entries[slot].seq = max(entries[slot].seq, entries[slot-1].seq)
	}
	return entries, r.Err()
}

func (s *savedPage) appendTo(b []byte) []byte {
	b = v.AppendUint(appendLocation(b, s.at), s.lastSeq)
	b = v.AppendInt(v.AppendInt(b, s.nextExpiry), s.nextDue)
	for _, n := range [...]int16{s.slots, s.counts[available], s.counts[delayed], s.exposed, s.transient} {
		b = v.AppendCount(b, int(n))
	}
	b = v.AppendCount(b, len(s.needs))
	for _, n := range s.needs {
		b = v.AppendInt(v.AppendUint(b, n.file), n.bytes)
	}
	return b
}

func readSavedPage(r *v.Reader) *savedPage {
	s := &savedPage{at: readLocation(r)}
	s.lastSeq, s.nextExpiry, s.nextDue = r.Uint(), r.Int(), r.Int()
	for _, n := range [...]*int16{&s.slots, &s.counts[available], &s.counts[delayed], &s.exposed, &s.transient} {
		*n = int16(r.Below(pageSlots + 1))
	}
	s.needs = make([]need, r.Count())
	for i := range s.needs {
		s.needs[i] = need{journal.FileID(r.Uint()), r.Int()}
	}
	return s
}
