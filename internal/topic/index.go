package topic

// Index finds the values whose patterns match a topic, at a cost that does not
// depend on patterns that part ways with it. The zero value is empty and ready.
// It is not locked: calls of AppendMatches may overlap each other, and no others.
type Index[T comparable] struct {
	literal map[string]*set[T]
	wild    [schemeCount]node[T]
}

// A node is where the patterns that begin with the same steps have got to.
type node[T comparable] struct {
	same     map[string]*node[T]
	one, any *node[T]
	repeats  bool // reached by anyUnits, so it can take further units itself
	values   set[T]
}

// Add files value under p. Adding the same pair again changes nothing.
func (x *Index[T]) Add(p Pattern, value T) {
	if !p.IsWild() {
		if x.literal == nil {
			x.literal = map[string]*set[T]{}
		}
		if x.literal[p.literal] == nil {
			x.literal[p.literal] = &set[T]{}
		}
		x.literal[p.literal].add(value)
		return
	}
	n := &x.wild[p.scheme]
	for _, s := range p.steps {
		if n.child(s) == nil {
			n.setChild(s, &node[T]{repeats: s.kind == anyUnits})
		}
		n = n.child(s)
	}
	n.values.add(value)
}

// Remove undoes Add. It ignores a pair that is not there.
func (x *Index[T]) Remove(p Pattern, value T) {
	if p.IsWild() {
		x.wild[p.scheme].remove(p.steps, value)
	} else if values := x.literal[p.literal]; values != nil {
		if values.remove(value); len(values.items) == 0 {
			delete(x.literal, p.literal)
		}
	}
}

// AppendMatches appends each value once for each of its patterns that matches topic.
func (x *Index[T]) AppendMatches(dst []T, topic string) []T {
	if values := x.literal[topic]; values != nil {
		dst = append(dst, values.items...)
	}
	for scheme := range schemeCount {
		if root := &x.wild[scheme]; !root.isEmpty() {
			dst = root.appendMatches(dst, scheme, topic)
		}
	}
	return dst
}

// appendMatches follows all possible paths at once, a unit at a time, so it
// never backtracks.
func (n *node[T]) appendMatches(dst []T, scheme Scheme, topic string) []T {
	var room [2][16]*node[T]
	// A repeating node stays active once entered, and must not be entered twice.
	entered := map[*node[T]]bool{}
	active, next := n.enter(room[0][:0], entered), room[1][:0]
	for at := 0; len(active) > 0 && !scheme.atEnd(topic, at); {
		var unit string
		unit, at = scheme.next(topic, at)
		for _, from := range active {
			if from.repeats {
				next = append(next, from)
			}
			next = from.one.enter(from.same[unit].enter(next, entered), entered)
		}
		active, next = next, active[:0]
	}
	for _, end := range active {
		dst = append(dst, end.values.items...)
	}
	return dst
}

// enter makes n active, and with it the anyUnits after it, which may match nothing.
func (n *node[T]) enter(active []*node[T], entered map[*node[T]]bool) []*node[T] {
	if n == nil {
		return active
	}
	if n.any != nil && !entered[n.any] {
		entered[n.any] = true
		active = append(active, n.any)
	}
	return append(active, n)
}

func (n *node[T]) remove(steps []step, value T) {
	if len(steps) == 0 {
		n.values.remove(value)
	} else if child := n.child(steps[0]); child != nil {
		if child.remove(steps[1:], value); child.isEmpty() {
			n.setChild(steps[0], nil)
		}
	}
}

func (n *node[T]) isEmpty() bool {
	return len(n.same) == 0 && n.one == nil && n.any == nil && len(n.values.items) == 0
}

func (n *node[T]) child(s step) *node[T] {
	switch s.kind {
	case oneUnit:
		return n.one
	case anyUnits:
		return n.any
	default:
		return n.same[s.unit]
	}
}

func (n *node[T]) setChild(s step, child *node[T]) {
	switch {
	case s.kind == oneUnit:
		n.one = child
	case s.kind == anyUnits:
		n.any = child
	case child == nil:
		delete(n.same, s.unit)
	case n.same == nil:
		n.same = map[string]*node[T]{s.unit: child}
	default:
		n.same[s.unit] = child
	}
}

// A set is a slice, for fast copying, that can also drop an item at once.
type set[T comparable] struct {
	items    []T
	position map[T]int
}

func (s *set[T]) add(value T) {
	if _, present := s.position[value]; present {
		return
	}
	if s.position == nil {
		s.position = map[T]int{}
	}
	s.position[value] = len(s.items)
	s.items = append(s.items, value)
}

func (s *set[T]) remove(value T) {
	i, present := s.position[value]
	if !present {
		return
	}
	last := len(s.items) - 1
	s.items[i] = s.items[last]
	s.position[s.items[i]] = i
	delete(s.position, value)
	clear(s.items[last:])
	s.items = s.items[:last]
}
