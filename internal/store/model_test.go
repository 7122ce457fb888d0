package store

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// model is what a store should hold after a restart.
type model struct {
	Queues   map[QueueID][]modelMessage // in the order of delivery
	Rows     map[string]string
	Prepared map[string]modelChange
	Sends    []int64
}

type modelMessage struct{ Number, Priority int }

type modelChange struct {
	Puts    map[QueueID][]modelMessage
	Removes map[QueueID][]int
	Rows    map[string]string
	Sends   []int64
}

func newModel() model {
	return model{Queues: map[QueueID][]modelMessage{}, Rows: map[string]string{}, Prepared: map[string]modelChange{}}
}

// clone shares the slices, which are never changed in place.
func (m model) clone() model {
	return model{maps.Clone(m.Queues), maps.Clone(m.Rows), maps.Clone(m.Prepared), m.Sends}
}

func (m *model) apply(c modelChange) {
	for id, waiting := range m.Queues {
		next := slices.Concat(without(waiting, c.Removes[id]), c.Puts[id])
		slices.SortStableFunc(next, func(a, b modelMessage) int { return cmp.Compare(b.Priority, a.Priority) })
		m.Queues[id] = next
	}
	maps.Copy(m.Rows, c.Rows)
	m.Sends = slices.Concat(m.Sends, c.Sends)
}

func without(messages []modelMessage, numbers []int) []modelMessage {
	if len(numbers) == 0 {
		return messages
	}
	removed := map[int]bool{}
	for _, n := range numbers {
		removed[n] = true
	}
	return slices.DeleteFunc(slices.Clone(messages), func(m modelMessage) bool { return removed[m.Number] })
}

// view is what can be seen of a store from outside.
type view struct {
	Queues   map[QueueID][]int
	Rows     map[string]string
	Prepared []string
	Sends    []int64
}

func (m model) view() view {
	v := view{Queues: map[QueueID][]int{}, Rows: m.Rows, Prepared: slices.Sorted(maps.Keys(m.Prepared))}
	v.Sends = slices.Sorted(slices.Values(m.Sends))
	for id, waiting := range m.Queues {
		for _, prepared := range m.Prepared {
			waiting = without(waiting, prepared.Removes[id])
		}
		v.Queues[id] = nil
		for _, message := range waiting {
			v.Queues[id] = append(v.Queues[id], message.Number)
		}
	}
	return v
}

const (
	testTable    Table = 1
	testProducer       = "producer"
)

func viewOf(s *Store, lastSend int64) (v view, err error) {
	v = view{Queues: map[QueueID][]int{}, Rows: map[string]string{}, Prepared: s.Prepared()}
	for _, q := range s.allQueues() {
		if v.Queues[q.id], err = browseNumbers(q); err != nil {
			return v, err
		}
	}
	for key, value := range s.Rows(testTable) {
		v.Rows[key] = string(value)
	}
	for n := range lastSend + 1 {
		if s.HasSend(Send{testProducer, n}) {
			v.Sends = append(v.Sends, n)
		}
	}
	return v, nil
}

func (v view) equal(w view) bool { return reflect.DeepEqual(v, w) }
