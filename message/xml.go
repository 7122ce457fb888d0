package message

import (
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// RFH2 folders, and map and stream bodies, are written in a small part of XML:
// nested elements whose leaves hold typed text. It is not quite XML (names may
// hold "$", and text any control character), and it is read for every message
// from IBM's JMS client, hence this scanner.

// The names of the groups around a leaf are repeated in each leaf's name, so
// their length is limited.
const maxGroupPath = 256

var errXML = errors.New("malformed XML")

// An element is a start tag and, for a leaf, its text.
type element struct {
	name     string
	dataType string // the dt attribute
	key      string // the name attribute
	hasKey   bool
	isNil    bool
	content  string // the content attribute
	closed   bool   // written as <name/>
	text     string // still escaped
}

// xmlScanner holds the text that is left. What it returns are substrings.
type xmlScanner string

func (s *xmlScanner) skipSpace() {
	for len(*s) > 0 && (*s)[0] <= ' ' {
		*s = (*s)[1:]
	}
}

func (s *xmlScanner) accept(prefix string) bool {
	rest, ok := strings.CutPrefix(string(*s), prefix)
	*s = xmlScanner(rest)
	return ok
}

// until takes the text before the next c, and leaves c.
func (s *xmlScanner) until(c byte) (string, bool) {
	i := strings.IndexByte(string(*s), c)
	if i < 0 {
		return "", false
	}
	taken := string((*s)[:i])
	*s = (*s)[i:]
	return taken, true
}

func isNameByte(c byte) bool {
	return c > ' ' && c != '<' && c != '>' && c != '/' && c != '=' && c != '&' && c != '"' && c != '\''
}

func (s *xmlScanner) name() string {
	end := 0
	for end < len(*s) && isNameByte((*s)[end]) {
		end++
	}
	name := string((*s)[:end])
	*s = (*s)[end:]
	return name
}

func (s *xmlScanner) startTag(e *element) bool {
	if s.skipSpace(); !s.accept("<") {
		return false
	}
	*e = element{name: s.name()}
	for e.name != "" {
		s.skipSpace()
		if e.closed = s.accept("/>"); e.closed || s.accept(">") {
			return true
		}
		if !s.attribute(e) {
			break
		}
	}
	return false
}

func (s *xmlScanner) attribute(e *element) bool {
	name := s.name()
	if s.skipSpace(); !s.accept("=") {
		return false
	}
	s.skipSpace()
	quote := byte('\'')
	if s.accept(`"`) {
		quote = '"'
	} else if !s.accept("'") {
		return false
	}
	value, ok := s.until(quote)
	if !ok {
		return false
	}
	*s = (*s)[1:]
	switch name {
	case "dt":
		e.dataType = value
	case "name":
		e.key, e.hasKey = value, true
	case "xsi:nil":
		e.isNil = value == "true" || value == "1"
	case "content":
		e.content = value
	}
	return true
}

// endTag takes what follows "</".
func (s *xmlScanner) endTag(name string) bool {
	ok := s.accept(name)
	s.skipSpace()
	return ok && s.accept(">")
}

// leaves visits each leaf within the root whose start tag was just read. A leaf
// within groups is named "group.leaf". Only blanks may follow the root, or a NUL
// and then anything.
func (s *xmlScanner) leaves(root *element, visit func(element) error) error {
	if !root.closed {
		if err := s.children(root.name, "", 0, visit); err != nil {
			return err
		}
	}
	if rest, _, _ := strings.Cut(string(*s), "\x00"); strings.TrimSpace(rest) != "" {
		return errXML
	}
	return nil
}

func (s *xmlScanner) children(parent, path string, depth int, visit func(element) error) error {
	if depth > MaxNesting || len(path) > maxGroupPath {
		return errNesting
	}
	for {
		if s.skipSpace(); s.accept("</") {
			if !s.endTag(parent) {
				return errXML
			}
			return nil
		}
		if err := s.child(path, depth, visit); err != nil {
			return err
		}
	}
}

func (s *xmlScanner) child(path string, depth int, visit func(element) error) error {
	var e element
	if !s.startTag(&e) {
		return errXML
	}
	if !e.closed {
		e.text, _ = s.until('<')
		if !s.accept("</") {
			if strings.TrimSpace(e.text) != "" {
				return errXML
			}
			return s.children(e.name, path+e.name+".", depth+1, visit)
		}
		if !s.endTag(e.name) {
			return errXML
		}
	}
	e.name = path + e.name
	return visit(e)
}

// value returns the text as the type that the element declares.
func (e *element) value() (any, error) {
	switch {
	case e.isNil:
		return nil, nil
	case e.dataType == "" || e.dataType == "string":
		return unescape(e.text), nil
	case e.dataType == "char":
		return parseChar(unescape(e.text))
	}
	text := strings.TrimSpace(e.text)
	switch e.dataType {
	case "boolean":
		return strconv.ParseBool(text)
	case "bin.hex":
		return hex.DecodeString(text)
	case "i1":
		n, err := strconv.ParseInt(text, 10, 8)
		return int8(n), err
	case "i2":
		n, err := strconv.ParseInt(text, 10, 16)
		return int16(n), err
	case "i4":
		n, err := strconv.ParseInt(text, 10, 32)
		return int32(n), err
	case "i8", "int":
		return strconv.ParseInt(text, 10, 64)
	case "r4":
		f, err := strconv.ParseFloat(text, 32)
		return float32(f), err
	case "r8":
		return strconv.ParseFloat(text, 64)
	default:
		return nil, errXML
	}
}

func parseChar(text string) (Char, error) {
	r, size := utf8.DecodeRuneInString(text)
	if text == "" || size != len(text) || r > math.MaxUint16 {
		return 0, errXML
	}
	return Char(r), nil
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// unescape keeps an ampersand that starts no reference.
func unescape(text string) string {
	if strings.IndexByte(text, '&') < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for {
		before, after, found := strings.Cut(text, "&")
		if out = append(out, before...); !found {
			return string(out)
		}
		name, _, ended := strings.Cut(after[:min(len(after), len("#x0010FFFF;"))], ";")
		if r, ok := reference(name); ended && ok {
			out, text = utf8.AppendRune(out, r), after[len(name)+1:]
		} else {
			out, text = append(out, '&'), after
		}
	}
}

func reference(name string) (rune, bool) {
	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		r, ok := entities[name]
		return r, ok
	}
	base := 10
	if rest, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = rest, 16
	}
	n, err := strconv.ParseUint(digits, base, 21)
	return rune(n), err == nil
}
