// Package topic matches topic strings against the patterns of subscribers, in
// the wildcard schemes of IBM MQ and of ActiveMQ.
package topic

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxLen is the length in bytes of the longest pattern.
const MaxLen = 10240

// Scheme is a way of writing wildcards.
type Scheme uint8

const (
	// Levels are separated by "/". A level "#" matches any number of levels,
	// and "+" exactly one.
	Levels Scheme = iota
	// Characters has "*" for any number of characters and "?" for exactly one.
	// "%" makes the next "*", "?" or "%" literal.
	Characters
	// Dotted levels are separated by ".". A level "*" matches exactly one
	// level, and ">" all that remain, if any.
	Dotted

	schemeCount
)

// Pattern is a parsed subscription topic.
type Pattern struct {
	text    string
	scheme  Scheme
	literal string // the one topic that matches, if steps is nil
	steps   []step // never two anyUnits in a row
}

// A step matches units of a topic: levels or characters, as the scheme says.
type step struct {
	kind stepKind
	unit string
}

type stepKind uint8

const (
	sameUnit stepKind = iota
	oneUnit
	anyUnits
)

// Parse reads a pattern. It fails on text over MaxLen and on a bad escape.
func Parse(text string, scheme Scheme) (Pattern, error) {
	if len(text) > MaxLen {
		return Pattern{}, fmt.Errorf("a topic string of %d bytes is over the limit of %d", len(text), MaxLen)
	}
	if scheme >= schemeCount {
		return Pattern{}, fmt.Errorf("unknown wildcard scheme %d", scheme)
	}
	p := Pattern{text: text, scheme: scheme}
	wild := false
	for at := 0; !scheme.atEnd(text, at); {
		var s step
		s.unit, at = scheme.next(text, at)
		s.kind = scheme.kindOf(s.unit)
		if scheme == Characters && s.unit == "%" {
			if at == len(text) || !strings.Contains("*?%", text[at:at+1]) {
				return Pattern{}, errors.New("in a topic string, % must be followed by *, ? or %")
			}
			s.unit, at = scheme.next(text, at)
		}
		wild = wild || s.kind != sameUnit
		if s.kind != anyUnits || len(p.steps) == 0 || p.steps[len(p.steps)-1].kind != anyUnits {
			p.steps = append(p.steps, s)
		}
		if scheme == Dotted && s.kind == anyUnits {
			break // ActiveMQ ignores whatever follows
		}
	}
	if !wild {
		p.steps, p.literal = nil, text
		if scheme == Characters {
			p.literal = unescape.Replace(text)
		}
	}
	return p, nil
}

var unescape = strings.NewReplacer("%*", "*", "%?", "?", "%%", "%")

var wildcards = [schemeCount]struct{ one, any string }{
	Levels:     {"+", "#"},
	Characters: {"?", "*"},
	Dotted:     {"*", ">"},
}

func (s Scheme) kindOf(unit string) stepKind {
	switch unit {
	case wildcards[s].one:
		return oneUnit
	case wildcards[s].any:
		return anyUnits
	default:
		return sameUnit
	}
}

// next returns the unit that starts at an offset, and the offset of the next.
func (s Scheme) next(text string, at int) (unit string, after int) {
	separator := byte('/')
	switch s {
	case Characters:
		_, size := utf8.DecodeRuneInString(text[at:])
		return text[at : at+size], at + size
	case Dotted:
		separator = '.'
	}
	if i := strings.IndexByte(text[at:], separator); i >= 0 {
		return text[at : at+i], at + i + 1
	}
	return text[at:], len(text) + 1
}

// atEnd reports whether no unit starts at the offset. An empty level is a unit.
func (s Scheme) atEnd(text string, at int) bool {
	return at > len(text) || s == Characters && at == len(text)
}

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }

// Scheme returns the scheme in which the pattern was written.
func (p Pattern) Scheme() Scheme { return p.scheme }

// IsWild reports whether the pattern can match more than one topic.
func (p Pattern) IsWild() bool { return p.steps != nil }

// Matches reports whether a publication on topic reaches the pattern. Wildcard
// characters in topic are literal.
func (p Pattern) Matches(topic string) bool {
	if !p.IsWild() {
		return topic == p.literal
	}
	// On a mismatch only the latest anyUnits needs to take one more unit, which
	// bounds the work by steps times units.
	i, at := 0, 0
	retryStep, retryAt := -1, 0
	for !p.scheme.atEnd(topic, at) {
		unit, after := p.scheme.next(topic, at)
		switch {
		case i < len(p.steps) && p.steps[i].kind == anyUnits:
			i++
			retryStep, retryAt = i, at
		case i < len(p.steps) && (p.steps[i].kind == oneUnit || p.steps[i].unit == unit):
			i, at = i+1, after
		case retryStep >= 0:
			_, retryAt = p.scheme.next(topic, retryAt)
			i, at = retryStep, retryAt
		default:
			return false
		}
	}
	return i == len(p.steps) || i == len(p.steps)-1 && p.steps[i].kind == anyUnits
}
