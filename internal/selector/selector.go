// Package selector parses and evaluates JMS message selectors, with the names
// and literals that IBM's and ActiveMQ's clients add.
package selector

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/waybillmq/waybill/message"
)

// The limits on a selector: its length in bytes, and how deep parentheses, NOT
// and signs may be nested.
const (
	MaxLen   = 64 << 10
	MaxDepth = 100
)

// MaxPasses limits how many times over a selector's LIKE patterns may read a
// message's properties, which they do under its queue's lock.
const MaxPasses = 256

// Selector is a parsed selector, safe for concurrent use. A nil Selector
// matches every message.
type Selector struct {
	text string
	root expr
}

// Error is a fault in the text of a selector.
type Error struct {
	// Position counts characters from 1.
	Position int
	Problem  string
}

func (e *Error) Error() string {
	return fmt.Sprintf("selector is not valid at character %d: %s", e.Position, e.Problem)
}

func errorAt(text string, offset int, format string, args ...any) *Error {
	return &Error{utf8.RuneCountInString(text[:offset]) + 1, fmt.Sprintf(format, args...)}
}

// Parse reads a selector. Blank text is no selector, and gives nil. Any error
// is an *Error.
func Parse(text string) (*Selector, error) {
	if len(text) > MaxLen {
		return nil, errorAt(text, MaxLen, "it is longer than %d bytes", MaxLen)
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	return &Selector{text, root}, nil
}

// Matches reports whether the selector is true of a message that has been
// backed out so many times.
func (s *Selector) Matches(m *message.Message, backoutCount int) bool {
	return s == nil || s.root.eval(subject{m, backoutCount}).is(true)
}

// String returns the selector as it was written.
func (s *Selector) String() string {
	if s == nil {
		return ""
	}
	return s.text
}

// CorrelID returns the correlation id that the descriptor of every match has,
// if the selector demands one. It is never zero.
func (s *Selector) CorrelID() (message.ID, bool) { return s.demands(correlIDField) }

// MessageID is like CorrelID, for the message id.
func (s *Selector) MessageID() (message.ID, bool) { return s.demands(messageIDField) }

func (s *Selector) demands(field idField) (message.ID, bool) {
	if s == nil {
		return message.ID{}, false
	}
	id := demanded(s.root, field)
	return id, !id.IsZero()
}

func demanded(e expr, field idField) message.ID {
	switch e := e.(type) {
	case *idEquals:
		if e.field == field && !e.textAlone {
			return e.id
		}
	case *junction:
		for _, term := range e.terms {
			if id := demanded(term, field); !e.decider && !id.IsZero() {
				return id
			}
		}
	}
	return message.ID{}
}
