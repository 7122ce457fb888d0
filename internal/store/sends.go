package store

import (
	"cmp"
	"container/list"
	"slices"

	v "github.com/waybillmq/waybill/internal/varcodec"
)

// Send identifies a message by its producer's own count, so that a resend after
// a reconnect can be told from a new message.
type Send struct {
	Producer string
	Number   int64
}

// A resend follows its reconnect at once, so only recent sends need remembering.
const (
	maxProducers = 10_000
	maxRanges    = 256 // of each producer
)

// RecordSend remembers, if the change commits, that the send happened.
func (c *Change) RecordSend(send Send) { c.sends, c.recorded = append(c.sends, send), true }

// HasSend reports whether that very send was committed.
func (s *Store) HasSend(send Send) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	element := s.sends.byProducer[send.Producer]
	if element == nil {
		return false
	}
	_, found := element.Value.(*producer).search(send.Number)
	return found
}

// sendLog holds the committed sends of the most recently active producers.
type sendLog struct {
	byProducer map[string]*list.Element
	recent     list.List // of *producer, least recent first
}

type producer struct {
	name   string
	ranges []numberRange // sorted, with gaps between them
}

type numberRange struct{ first, last int64 }

func (p *producer) search(n int64) (int, bool) {
	i, _ := slices.BinarySearchFunc(p.ranges, n, func(r numberRange, n int64) int { return cmp.Compare(r.last, n) })
	return i, i < len(p.ranges) && p.ranges[i].first <= n
}

// touch returns a producer, which is now the most recent.
func (l *sendLog) touch(name string) *producer {
	if element := l.byProducer[name]; element != nil {
		l.recent.MoveToBack(element)
		return element.Value.(*producer)
	}
	if l.byProducer == nil {
		l.byProducer = map[string]*list.Element{}
	}
	if l.recent.Len() == maxProducers {
		delete(l.byProducer, l.recent.Remove(l.recent.Front()).(*producer).name)
	}
	p := &producer{name: name}
	l.byProducer[name] = l.recent.PushBack(p)
	return p
}

func (l *sendLog) add(send Send) {
	p, n := l.touch(send.Producer), send.Number
	i, found := p.search(n)
	if found {
		return
	}
	joinsPrevious := i > 0 && p.ranges[i-1].last == n-1
	joinsNext := i < len(p.ranges) && p.ranges[i].first == n+1
	switch {
	case joinsPrevious && joinsNext:
		p.ranges[i-1].last = p.ranges[i].last
		p.ranges = slices.Delete(p.ranges, i, i+1)
	case joinsPrevious:
		p.ranges[i-1].last = n
	case joinsNext:
		p.ranges[i].first = n
	default:
		if p.ranges = slices.Insert(p.ranges, i, numberRange{n, n}); len(p.ranges) > maxRanges {
			p.ranges = slices.Delete(p.ranges, 0, 1)
		}
	}
}

func (l *sendLog) appendTo(b []byte) []byte {
	b = v.AppendCount(b, l.recent.Len())
	for element := l.recent.Front(); element != nil; element = element.Next() {
		p := element.Value.(*producer)
		b = v.AppendCount(v.AppendBytes(b, p.name), len(p.ranges))
		for _, r := range p.ranges {
			b = v.AppendInt(v.AppendInt(b, r.first), r.last)
		}
	}
	return b
}

func (l *sendLog) read(r *v.Reader) {
	for range r.Count() {
		p := l.touch(r.Text())
		p.ranges = make([]numberRange, r.Count())
		for i := range p.ranges {
			p.ranges[i] = numberRange{r.Int(), r.Int()}
		}
	}
}
