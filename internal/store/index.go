package store

import "slices"

// indexedPages is the size of lane from which matching by id uses an index.
// Below it a scan is as quick.
const indexedPages = 3

// keyIndex finds the entries of a lane that have a key. It is the one thing
// that takes memory for each waiting message, so it exists only for a deep lane
// that is read by id, and until that lane is empty.
type keyIndex struct {
	// builtTo is the position before which all entries are in the index.
	builtTo position
	// Most keys occur once, and then cost no slice.
	first map[uint32]position
	rest  map[uint32][]position
}

func newKeyIndex() *keyIndex {
	return &keyIndex{builtTo: 1, first: map[uint32]position{}, rest: map[uint32][]position{}}
}

// add takes positions in rising order.
func (x *keyIndex) add(key uint32, at position) {
	x.builtTo = at + 1
	if key == 0 {
		return
	}
	if _, taken := x.first[key]; taken {
		x.rest[key] = append(x.rest[key], at)
	} else {
		x.first[key] = at
	}
}

func (x *keyIndex) remove(key uint32, at position) {
	rest := x.rest[key]
	switch i, found := slices.BinarySearch(rest, at); {
	case found && i == 0:
		rest = rest[1:]
	case found:
		rest = slices.Delete(rest, i, i+1)
	case x.first[key] != at:
		return
	case len(rest) > 0:
		x.first[key], rest = rest[0], rest[1:]
	default:
		delete(x.first, key)
	}
	if len(rest) == 0 {
		delete(x.rest, key)
	} else {
		x.rest[key] = rest
	}
}

// next returns the first position with that key, at or after from.
func (x *keyIndex) next(key uint32, from position) (position, bool) {
	if at, ok := x.first[key]; !ok || at >= from {
		return at, ok
	}
	rest := x.rest[key]
	if i, _ := slices.BinarySearch(rest, from); i < len(rest) {
		return rest[i], true
	}
	return 0, false
}

// extend indexes the loaded pages that come next. It returns the page that must
// be loaded before it can go on, or nil when the index is complete.
func (x *keyIndex) extend(l *lane, kind int) *page {
	for _, p := range l.pages[l.pageFrom(x.builtTo):] {
		if p.damaged {
			continue
		}
		if !p.loaded() {
			return p
		}
		for at := max(x.builtTo, p.first); at < p.end(); at++ {
			if e := &p.entries[at-p.first]; e.state != gone {
				x.add(e.keys[kind], at)
			}
		}
		x.builtTo = p.end()
	}
	x.builtTo = l.last + 1
	return nil
}
