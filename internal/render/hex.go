package render

import (
	"bufio"
	"fmt"
	"slices"
)

const bytesPerLine = 16

// writeHex writes data as lines of an offset, pairs of bytes and their characters.
func writeHex(w *bufio.Writer, indent string, data []byte) {
	const digits = "0123456789ABCDEF"
	offset := 0
	for line := range slices.Chunk(data, bytesPerLine) {
		var hex, text []byte
		for i, b := range line {
			if i%2 == 0 {
				hex = append(hex, ' ')
			}
			hex = append(hex, digits[b>>4], digits[b&15])
			if b < ' ' || b > '~' {
				b = '.'
			}
			text = append(text, b)
		}
		fmt.Fprintf(w, "%s%08X: %-51s'%-16s'\n", indent, offset, hex, text)
		offset += len(line)
	}
}
