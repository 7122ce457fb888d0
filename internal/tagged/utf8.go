package tagged

import (
	"unicode/utf16"
	"unicode/utf8"
)

// Java's modified UTF-8 writes NUL as C0 80, and a character beyond U+FFFF as
// two surrogates of three bytes each. A lone surrogate, like any other byte
// that is not UTF-8, passes through unchanged in both directions.

// Text is a string or the bytes of one.
type Text interface{ ~string | ~[]byte }

// ModifiedLen returns the length of s in modified UTF-8.
func ModifiedLen[T Text](s T) int {
	n := len(s)
	for i := nextStandardOnly(s, 0); i < len(s); i = nextStandardOnly(s, i+1) {
		if s[i] == 0 {
			n++
		} else {
			n += 2
		}
	}
	return n
}

// AppendModified appends s, which is standard UTF-8, as modified UTF-8.
func AppendModified[T Text](dst []byte, s T) []byte {
	for {
		i := nextStandardOnly(s, 0)
		dst = append(dst, s[:i]...)
		if i == len(s) {
			return dst
		}
		if s[i] == 0 {
			dst, s = append(dst, 0xC0, 0x80), s[i+1:]
			continue
		}
		high, low := utf16.EncodeRune(supplementaryAt(s, i))
		dst, s = appendSurrogate(appendSurrogate(dst, high), low), s[i+4:]
	}
}

// nextStandardOnly finds the next character that modified UTF-8 writes
// differently, or returns len(s).
func nextStandardOnly[T Text](s T, i int) int {
	for ; i < len(s); i++ {
		// Eight bytes from 0x01 to 0x7F have no high bit, before or after subtracting one.
		for i+8 < len(s) {
			w := word(s[i : i+8])
			if (w|(w-0x0101010101010101))&0x8080808080808080 != 0 {
				break
			}
			i += 8
		}
		if c := s[i]; c == 0 || c >= 0xF0 && supplementaryAt(s, i) != 0 {
			return i
		}
	}
	return len(s)
}

func word[T Text](s T) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// supplementaryAt returns the four-byte character at s[i], or zero.
func supplementaryAt[T Text](s T, i int) rune {
	if i+4 > len(s) {
		return 0
	}
	if r, size := utf8.DecodeRune([]byte{s[i], s[i+1], s[i+2], s[i+3]}); size == 4 {
		return r
	}
	return 0
}

func appendSurrogate(dst []byte, r rune) []byte {
	return append(dst, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

// Standard returns b, which is modified or standard UTF-8, as standard UTF-8.
// If nothing needs to change, the result is b itself.
func Standard(b []byte) []byte {
	if utf8.Valid(b) {
		return b
	}
	out := make([]byte, 0, len(b))
	for len(b) > 0 {
		if len(b) >= 2 && b[0] == 0xC0 && b[1] == 0x80 {
			out, b = append(out, 0), b[2:]
		} else if r := surrogatePair(b); r != utf8.RuneError {
			out, b = utf8.AppendRune(out, r), b[6:]
		} else {
			out, b = append(out, b[0]), b[1:]
		}
	}
	return out
}

// surrogatePair returns the character that b starts with, or utf8.RuneError.
func surrogatePair(b []byte) rune {
	if len(b) < 6 || b[0] != 0xED || b[3] != 0xED {
		return utf8.RuneError
	}
	return utf16.DecodeRune(surrogate(b[1], b[2]), surrogate(b[4], b[5]))
}

func surrogate(middle, last byte) rune {
	if middle&0xC0 != 0x80 || last&0xC0 != 0x80 {
		return 0
	}
	return 0xD000 | rune(middle&0x3F)<<6 | rune(last&0x3F)
}
