package store

import "github.com/waybillmq/waybill/message"

// Match picks messages by their ids. Zero fields match anything.
type Match struct {
	ID, CorrelID, GroupID message.ID
	// SeqNumber is a message's number within its group.
	SeqNumber int32
	// Token picks one entry, as a Claim names it.
	Token Token
}

// Selector picks messages by their content.
type Selector interface {
	Matches(m *message.Message, backoutCount int) bool
	// MessageID and CorrelID return an id that every match has, if there is one.
	MessageID() (message.ID, bool)
	CorrelID() (message.ID, bool)
}

// filter is a reader's Match and Selector, ready to apply.
type filter struct {
	match    Match
	selector Selector
	keys     keys // what the index can rule out
}

func newFilter(match Match, selector Selector) filter {
	f := filter{match: match, selector: selector}
	ids := [keyKinds]message.ID{idKey: match.ID, correlKey: match.CorrelID, groupKey: match.GroupID}
	if selector != nil {
		if id, ok := selector.MessageID(); ok && ids[idKey].IsZero() {
			ids[idKey] = id
		}
		if id, ok := selector.CorrelID(); ok && ids[correlKey].IsZero() {
			ids[correlKey] = id
		}
	}
	for kind := range ids {
		f.keys[kind] = keyOf(&ids[kind])
	}
	return f
}

// indexKind returns the key by which an index finds the candidates.
func (f *filter) indexKind() (int, bool) {
	for kind, key := range f.keys {
		if key != 0 {
			return kind, true
		}
	}
	return 0, false
}

// mayMatch rules an entry out by its keys alone.
func (f *filter) mayMatch(e *entry) bool {
	for kind, key := range f.keys {
		if key != 0 && key != e.keys[kind] {
			return false
		}
	}
	return true
}

// needsMessage reports whether only matches can confirm what mayMatch lets through.
func (f *filter) needsMessage() bool {
	return f.selector != nil || f.keys != keys{} || f.match.SeqNumber != 0
}

func (f *filter) matches(m *message.Message, backouts uint16) bool {
	want := &f.match
	return (want.ID.IsZero() || want.ID == m.ID) &&
		(want.CorrelID.IsZero() || want.CorrelID == m.CorrelID) &&
		(want.GroupID.IsZero() || want.GroupID == m.GroupID) &&
		(want.SeqNumber == 0 || want.SeqNumber == m.SeqNumber) &&
		(f.selector == nil || f.selector.Matches(m, int(backouts)))
}
