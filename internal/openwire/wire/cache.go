package wire

import "fmt"

// The marshal cache replaces an identifier that has been sent before by the
// number of a slot. Each direction has its own, and the sender picks the slots.
// Both sides fill a slot only after the identifier's own fields, which may use
// the cache too.

// noSlot comes with an identifier that the sender had no room to cache.
const noSlot = 0xFFFF

// cacheKey is the value of an identifier. The zero key stands for nil.
type cacheKey struct {
	text          string
	first, second int64
	kind          Type
}

// sentCache mirrors the peer's slots, which are reused in turn.
type sentCache struct {
	slots map[cacheKey]uint16
	keys  []cacheKey // by slot
	next  int
	// Nil, the commonest value, is kept out of the map to spare a look-up.
	nilSlot uint16
	hasNil  bool
}

type receivedSlot struct {
	filled bool
	value  Structure
}

type identifierField interface {
	comparable
	Identifier
}

func cached[F identifierField](c *coder, p *F) {
	switch {
	case c.CacheSize == 0:
		nested(c, p)
	case c.decoding:
		assign(c, p, c.readCached())
	default:
		var (
			absent F
			key    cacheKey
		)
		if *p != absent {
			key = (*p).key()
		}
		if slot, isNew := c.writeSlot(key); isNew {
			nested(c, p)
			c.sent.fill(slot, key)
		}
	}
}

func (c *coder) writeSlot(key cacheKey) (slot uint16, isNew bool) {
	slot, known := c.sent.find(key)
	if !known {
		slot = uint16(c.sent.next)
		c.sent.next = (c.sent.next + 1) % c.CacheSize
	}
	c.flag(!known)
	return c.word16(slot), !known
}

func (s *sentCache) find(key cacheKey) (slot uint16, known bool) {
	if key.kind == TypeNull {
		return s.nilSlot, s.hasNil
	}
	slot, known = s.slots[key]
	return slot, known
}

func (s *sentCache) fill(slot uint16, key cacheKey) {
	if s.slots == nil {
		s.slots = make(map[cacheKey]uint16)
	}
	s.keys = grown(s.keys, int(slot))
	delete(s.slots, s.keys[slot])
	s.keys[slot] = key
	switch {
	case key.kind == TypeNull:
		s.nilSlot, s.hasNil = slot, true
		return
	case slot == s.nilSlot:
		s.hasNil = false
	}
	s.slots[key] = slot
}

func (c *coder) readCached() Structure {
	isNew := c.flag(false)
	slot := int(c.word16(0))
	if !isNew {
		if slot >= len(c.received) || !c.received[slot].filled {
			c.fail(fmt.Errorf("cache slot %d is used before it is filled", slot))
			return nil
		}
		return c.received[slot].value
	}
	var id Identifier
	nested(c, &id)
	switch {
	case slot == noSlot:
	case slot >= c.CacheSize:
		c.fail(fmt.Errorf("cache slot %d is beyond the agreed size of %d", slot, c.CacheSize))
	default:
		c.received = grown(c.received, slot)
		c.received[slot] = receivedSlot{filled: true, value: id}
	}
	return id
}

// grown lengthens a cache on demand, so that a quiet connection keeps a small one.
func grown[T any](slots []T, index int) []T {
	if index < len(slots) {
		return slots
	}
	return append(slots, make([]T, index+1-len(slots))...)
}
