package render

import (
	"bufio"
	"iter"
	"unicode/utf8"
)

// write and writeStrings leave any error for w's Flush to report.
func write(w *bufio.Writer, data []byte) { _, _ = w.Write(data) }

func writeStrings(w *bufio.Writer, texts ...string) {
	for _, text := range texts {
		_, _ = w.WriteString(text)
	}
}

// pieces cuts valid UTF-8 between characters, so that a large text can be escaped without a copy of all of it.
func pieces(text []byte) iter.Seq[[]byte] {
	const pieceBytes = 16 << 10
	return func(yield func([]byte) bool) {
		for rest := text; len(rest) > 0; {
			n := min(len(rest), pieceBytes)
			for n < len(rest) && !utf8.RuneStart(rest[n]) {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}
