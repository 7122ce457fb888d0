package render

import (
	"bufio"
	"encoding/binary"
	"slices"
)

const (
	bytesPerLine = 16
	// blankLine is a line of a dump before its offset, pairs of bytes and characters are filled in.
	blankLine             = "00000000:                                                    '                '\n"
	hexColumn, textColumn = 11, 62
)

// writeHex writes data, which starts at that offset, as lines of a dump.
func writeHex(w *bufio.Writer, indent string, offset int, data []byte) {
	for chunk := range slices.Chunk(data, bytesPerLine) {
		out := append(append(w.AvailableBuffer(), indent...), blankLine...)
		line := (*[len(blankLine)]byte)(out[len(indent):])
		for i, b := range binary.BigEndian.AppendUint32(make([]byte, 0, 4), uint32(offset)) {
			putHex(line[2*i:], b)
		}
		for i, b := range chunk {
			putHex(line[hexColumn+2*i+i/2:], b)
			if b-' ' > '~'-' ' {
				b = '.'
			}
			line[textColumn+i] = b
		}
		write(w, out)
		offset += len(chunk)
	}
}

func putHex(to []byte, b byte) {
	const digits = "0123456789ABCDEF"
	to[0], to[1] = digits[b>>4], digits[b&15]
}
