package mqsc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/waybillmq/waybill/internal/admin"
)

// maxCommandBytes bounds a line and a command.
const maxCommandBytes = 1 << 20

var errTooLong = fmt.Errorf("a command may have at most %d bytes", maxCommandBytes)

// statement is a command with its continuations joined, or else one comment or
// blank line.
type statement struct {
	text       string   // empty if there is no command
	lines      []string // as written, for the echo
	pieces     []piece
	unfinished bool // the script ended where a continuation was promised
}

// piece ties a stretch of a statement's text to its place in the script.
type piece struct{ offset, line, column int }

// oneLine returns the statement for a command that comes from no script.
func oneLine(text string) statement {
	return statement{text: text, pieces: []piece{{line: 1, column: 1}}}
}

// isEnd reports whether the statement finishes the script.
func (s statement) isEnd() bool {
	word := strings.TrimRight(strings.TrimSpace(s.text), "; \t")
	return slices.ContainsFunc([]string{"END", "EXIT", "QUIT"}, func(end string) bool { return strings.EqualFold(word, end) })
}

// fault is why a statement is not a command that can run.
type fault struct {
	line, column int
	err          error
	words        []admin.Word // as far as they could be read
}

func (s statement) parse() (*admin.Command, *fault) {
	l := lexer{text: s.text}
	lexErr := l.readCommand()
	if lexErr == nil && s.unfinished {
		lexErr = syntaxError("the script ends in the middle of this command")
	}
	if lexErr != nil {
		return nil, s.faultAt(l.at, lexErr, l.words)
	}
	command, err := admin.Build(l.words)
	if e, ok := errors.AsType[*admin.BuildError](err); ok {
		return nil, s.faultAt(append(l.offsets, len(s.text))[e.Index], e.Err, l.words)
	}
	return command, nil
}

func (s statement) faultAt(offset int, err error, words []admin.Word) *fault {
	in := s.pieces[0]
	for _, p := range s.pieces {
		if p.offset <= offset {
			in = p
		}
	}
	return &fault{in.line, in.column + utf8.RuneCountInString(s.text[in.offset:offset]), err, words}
}

// scanner reads the statements of a script.
type scanner struct {
	lines *bufio.Scanner
	line  int
}

func newScanner(in io.Reader) *scanner {
	// Windows tools save scripts as UTF-16, or as UTF-8 with a mark.
	lines := bufio.NewScanner(transform.NewReader(in, xunicode.BOMOverride(encoding.Nop.NewDecoder())))
	lines.Buffer(nil, maxCommandBytes)
	lines.Split(splitLines)
	return &scanner{lines: lines}
}

// splitLines ends a line at LF, CRLF or a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	if i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// next returns the next statement, or io.EOF.
func (sc *scanner) next() (s statement, err error) {
	var text strings.Builder
	var continuation byte // + or - at the end of the command's latest line
	for size := 0; sc.lines.Scan(); {
		if sc.lines.Err() != nil {
			break // the line may be cut short, and half a command must not run
		}
		sc.line++
		// Joined files have marks within, and DOS editors end with Ctrl-Z.
		line := strings.Trim(sc.lines.Text(), "\uFEFF\x1A")
		if size += len(line) + 1; size > maxCommandBytes {
			return s, fmt.Errorf("line %d: %w", sc.line, errTooLong)
		}
		s.lines = append(s.lines, line)
		content := strings.TrimRightFunc(line, unicode.IsSpace)
		if continuation != '-' {
			content = strings.TrimLeftFunc(content, unicode.IsSpace)
		}
		if continuation == 0 && (content == "" || content == ";" || content[0] == '*') {
			return s, nil
		}
		if content == "" || line[0] == '*' {
			continue
		}
		indent := utf8.RuneCountInString(line[:strings.Index(line, content)])
		s.pieces = append(s.pieces, piece{text.Len(), sc.line, indent + 1})
		if continuation = content[len(content)-1]; continuation != '+' && continuation != '-' {
			s.text = text.String() + content
			return s, nil
		}
		text.WriteString(content[:len(content)-1])
	}
	switch err := sc.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return s, fmt.Errorf("line %d: %w", sc.line+1, errTooLong)
	case err != nil:
		return s, err
	case text.Len() == 0:
		return s, io.EOF
	}
	s.text, s.unfinished = text.String(), true
	return s, nil
}
