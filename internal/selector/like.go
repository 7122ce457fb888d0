package selector

import (
	"strings"
	"unicode/utf8"
	"unsafe"
)

type like struct {
	operand expr
	pattern pattern
}

// pattern holds the runs that % parts. There is at least one.
type pattern []run

// run holds the literal texts that _ parts. There is at least one.
type run []string

// compileLike fails if the pattern ends in its escape character.
func compileLike(text, escape string) (compiled pattern, ok bool) {
	var open run
	var literal []byte
	escaped := false
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		text = text[size:]
		switch {
		case !escaped && character == escape:
			escaped = true
		case !escaped && character == "_":
			open, literal = append(open, string(literal)), nil
		case !escaped && character == "%":
			compiled, open, literal = append(compiled, append(open, string(literal))), nil, nil
		default:
			escaped, literal = false, append(literal, character...)
		}
	}
	return append(compiled, append(open, string(literal))), !escaped
}

// passes returns how many times over the pattern may read a value. Only a run
// between two % is searched for, and only one with _ may be tried at each place.
func (p pattern) passes() (n int) {
	for i := 1; i < len(p)-1; i++ {
		if n = max(n, 1); len(p[i]) > 1 {
			n = max(n, len(strings.Join(p[i], "_")))
		}
	}
	return n
}

func (l *like) eval(m subject) value {
	switch v := l.operand.eval(m); v.kind {
	case text:
		return booleanValue(l.pattern.matches(v.text))
	case hexID:
		var room idText
		spelt := room.spell(v) // a conversion would allocate, and nothing keeps the string
		return booleanValue(l.pattern.matches(unsafe.String(unsafe.SliceData(spelt), len(spelt))))
	default:
		return value{}
	}
}

// matches never goes back, since the first place that fits a run leaves the most for the rest.
func (p pattern) matches(s string) bool {
	s, ok := p[0].cutPrefix(s)
	if len(p) == 1 {
		return ok && s == ""
	}
	for i := 1; ok && i < len(p)-1; i++ {
		s, ok = p[i].cutFirst(s)
	}
	return ok && p[len(p)-1].ends(s)
}

// cutPrefix returns what follows the run, if s starts with it.
func (r run) cutPrefix(s string) (rest string, ok bool) {
	s, ok = strings.CutPrefix(s, r[0])
	for _, literal := range r[1:] {
		if !ok || s == "" {
			return "", false
		}
		_, size := utf8.DecodeRuneInString(s)
		s, ok = strings.CutPrefix(s[size:], literal)
	}
	return s, ok
}

// cutFirst returns what follows the first place where s holds the run.
func (r run) cutFirst(s string) (rest string, ok bool) {
	for {
		at := strings.Index(s, r[0])
		if at < 0 {
			return "", false
		}
		if rest, ok = r.cutPrefix(s[at:]); ok || at == len(s) {
			return rest, ok
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		s = s[at+size:]
	}
}

// ends reports whether s ends with the run.
func (r run) ends(s string) bool {
	s, ok := strings.CutSuffix(s, r[len(r)-1])
	for i := len(r) - 2; i >= 0; i-- {
		if !ok || s == "" {
			return false
		}
		_, size := utf8.DecodeLastRuneInString(s)
		s, ok = strings.CutSuffix(s[:len(s)-size], r[i])
	}
	return ok
}
