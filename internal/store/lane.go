package store

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/waybillmq/waybill/message"
)

// laneCount is the number of lanes in a queue: one for each priority.
const laneCount = int(message.MaxPriority) + 1

// lane holds the entries of one priority, oldest first.
type lane struct {
	// pages are in order. Only the last may be empty.
	pages   []*page
	last    position // the newest position handed out
	lastSeq uint64
	counts  [stateCount]int
	indexes [keyKinds]*keyIndex // built when a reader first needs one
}

// pageFrom returns the index of the first page that ends after at.
func (l *lane) pageFrom(at position) int {
	if len(l.pages) == 0 || at < l.pages[0].end() {
		return 0
	}
	return sort.Search(len(l.pages), func(i int) bool { return at < l.pages[i].end() })
}

// pageAt returns the page that covers at, or nil if its entries are all gone.
func (l *lane) pageAt(at position) *page {
	if i := l.pageFrom(at); i < len(l.pages) && l.pages[i].first <= at {
		return l.pages[i]
	}
	return nil
}

// pageOfSeq returns the only page that can hold the entry with that seq, or nil.
func (l *lane) pageOfSeq(seq uint64) *page {
	i, _ := slices.BinarySearchFunc(l.pages, seq, func(p *page, seq uint64) int { return cmp.Compare(p.lastSeq, seq) })
	if i == len(l.pages) {
		return nil
	}
	return l.pages[i]
}

// addSaved appends a page that stays on disk for now.
func (l *lane) addSaved(saved *savedPage) {
	p := &page{first: l.last + 1, outline: saved.outline, saved: saved}
	l.pages = append(l.pages, p)
	l.last += position(p.slots)
	for s, n := range p.counts {
		l.counts[s] += int(n)
	}
}

// unlink takes a page, and whatever it still counts, out of the lane.
func (l *lane) unlink(p *page) {
	for s, n := range p.counts {
		l.counts[s] -= int(n)
	}
	if l.pages[0] == p {
		l.pages[0], l.pages = nil, l.pages[1:]
		return
	}
	i := slices.Index(l.pages, p)
	l.pages = slices.Delete(l.pages, i, i+1)
}

func (l *lane) live() int {
	return l.counts[available] + l.counts[delayed] + l.counts[reserved] + l.counts[taken]
}

// spot is an entry of a loaded page. It is good while the queue stays locked.
type spot struct {
	lane *lane
	page *page
	slot int
}

// liveSpots yields the entries of a loaded page that are not gone. The caller may remove each.
func (l *lane) liveSpots(p *page) iter.Seq[spot] {
	return func(yield func(spot) bool) {
		for slot := range p.entries {
			if p.live() == 0 || p.entries[slot].state != gone && !yield(spot{l, p, slot}) {
				return
			}
		}
	}
}

func (s spot) entry() *entry { return &s.page.entries[s.slot] }

func (s spot) position() position { return s.page.first + position(s.slot) }

// setState is the one place where the counts change.
func (s spot) setState(to state) {
	e := s.entry()
	if e.state != gone {
		s.page.counts[e.state]--
		s.lane.counts[e.state]--
	}
	if to != gone {
		s.page.counts[to]++
		s.lane.counts[to]++
	}
	e.state = to
	s.page.touched = true
}
