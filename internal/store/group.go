package store

import "github.com/waybillmq/waybill/message"

func (r *Reader) followsGroup(e *entry) bool {
	return r.options.StickyGroups && !r.options.Browse && e.keys[groupKey] != 0 && r.queue.exclusive == nil
}

func groupOf(m *message.Message) string {
	if m.JMS.GroupID != "" {
		return m.JMS.GroupID
	}
	return string(m.GroupID[:])
}

// joinGroup makes the reader the owner of m's group, or ends the group if m is
// its last message. It reports whether the group is new to the reader.
func (r *Reader) joinGroup(m *message.Message) bool {
	// Beyond this many open groups an arbitrary one is forgotten, and may move to another reader.
	const maxGroups = 1 << 17
	q, group := r.queue, groupOf(m)
	first := q.groups[group] != r
	if m.JMS.GroupSeq < 0 || m.Flags&message.LastInGroup != 0 {
		delete(q.groups, group)
		if !first {
			q.rewindAll() // a later group of this name may have been passed over
		}
		return first
	}
	if q.groups == nil {
		q.groups = map[string]*Reader{}
	}
	for other := range q.groups {
		if len(q.groups) < maxGroups {
			break
		}
		delete(q.groups, other)
	}
	q.groups[group] = r
	return first
}
