package mqsc

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
)

// MaxWords is well above what any command takes.
const MaxWords = 1000

// lexer splits one command into words.
type lexer struct {
	text    string
	at      int // offset of the next byte; after an error, of the fault
	words   []admin.Word
	offsets []int // where each word starts
}

func syntaxError(detail string) error {
	return &object.Error{Reason: object.ParameterSyntaxError, Detail: detail}
}

func (l *lexer) readCommand() error {
	for l.skip(isSeparator); l.at < len(l.text); l.skip(isSeparator) {
		start := l.at
		if l.accept(';') {
			return l.readEnd()
		}
		keyword := l.skip(isPlain)
		switch {
		case keyword == "":
			return syntaxError("a keyword should come before " + l.text[l.at:l.at+1])
		case len(l.words) == MaxWords:
			return syntaxError("the command has too many keywords")
		case start == 0 && keyword[0] == '#':
			l.at = start
			return syntaxError("a comment starts with *, not #")
		}
		l.words = append(l.words, admin.Word{Keyword: strings.ToUpper(keyword)})
		l.offsets = append(l.offsets, start)
		if l.skip(unicode.IsSpace); l.accept('(') {
			if err := l.readItems(&l.words[len(l.words)-1]); err != nil {
				return err
			}
		}
	}
	return nil
}

// readEnd checks what follows a semicolon, which may only be a comment.
func (l *lexer) readEnd() error {
	if l.skip(unicode.IsSpace); l.at < len(l.text) && l.text[l.at] != '*' {
		return syntaxError("each command starts on a new line")
	}
	return nil
}

func (l *lexer) readItems(w *admin.Word) error {
	opening := l.at - 1
	for l.skip(isSeparator); !l.accept(')'); l.skip(isSeparator) {
		if l.at == len(l.text) || l.text[l.at] == ';' {
			l.at = opening
			return syntaxError("this parenthesis is never closed")
		}
		read := l.readUnquoted
		if l.text[l.at] == '\'' {
			read = l.readQuoted
		}
		item, err := read()
		if err != nil {
			return err
		}
		w.Items = append(w.Items, item)
	}
	if w.Items == nil {
		w.Items = []string{""}
	}
	return nil
}

func (l *lexer) readQuoted() (string, error) {
	opening := l.at
	for l.accept('\'') { // a doubled quote ends one stretch and starts the next
		length := strings.IndexByte(l.text[l.at:], '\'')
		if length < 0 {
			l.at = opening
			return "", syntaxError("this quote is never closed")
		}
		l.at += length + 1
	}
	return strings.ReplaceAll(l.text[opening+1:l.at-1], "''", "'"), nil
}

// readUnquoted reads an item, which may hold parentheses, as in host(1414).
func (l *lexer) readUnquoted() (string, error) {
	start := l.at
	for depth := 0; ; {
		l.skip(isPlain)
		if l.accept('(') {
			depth++
		} else if depth > 0 && l.accept(')') {
			depth--
		} else {
			break
		}
	}
	item := l.text[start:l.at]
	// Taking these for letters would define an object that nobody asked for.
	if i := strings.IndexAny(item, "\"‘’“”`"); i >= 0 {
		l.at = start + i
		return "", syntaxError("MQSC quotes text with the plain single quote (') only")
	}
	if !utf8.ValidString(item) {
		l.at = start
		return "", syntaxError("this is not UTF-8; save the script as UTF-8")
	}
	return strings.ToUpper(item), nil
}

func (l *lexer) accept(c byte) bool {
	if l.at == len(l.text) || l.text[l.at] != c {
		return false
	}
	l.at++
	return true
}

// skip passes over the runes that match and returns them.
func (l *lexer) skip(matches func(rune) bool) string {
	start := l.at
	l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[start:], matches))
	return l.text[start:l.at]
}

func isSeparator(r rune) bool { return r == ',' || unicode.IsSpace(r) }
func isPlain(r rune) bool     { return !isSeparator(r) && !strings.ContainsRune("()';", r) }
