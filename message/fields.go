package message

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"time"
	"unicode/utf8"
)

// MQ structures are rows of 32-bit integers, blank-padded text and raw bytes.

const (
	formatLen  = 8
	contentLen = 4 + 4 + formatLen
	nameLen    = 48 // of a queue or queue manager
	blanks     = "                                                "
)

func (e Encoding) littleEndian() bool { return e&0xF == 2 }

// fieldReader reads fields in turn. Its caller has checked the length of data.
type fieldReader struct {
	data []byte
	form Form
}

func (r *fieldReader) bytes(n int) []byte {
	field := r.data[:n]
	r.data = r.data[n:]
	return field
}

func (r *fieldReader) int32() int32 {
	v := binary.BigEndian.Uint32(r.bytes(4))
	if r.form.Encoding.littleEndian() {
		v = bits.ReverseBytes32(v)
	}
	return int32(v)
}

// trimmed reads text as UTF-8, without its padding. C programs end it with a NUL.
func (r *fieldReader) trimmed(n int) []byte {
	field := r.bytes(n)
	if end := bytes.IndexByte(field, 0); end >= 0 {
		field = field[:end]
	}
	if needsConversion(r.form.CCSID, field) {
		if text, err := r.form.Decode(field); err == nil {
			field = text
		}
	}
	for len(field) > 0 && field[len(field)-1] == ' ' {
		field = field[:len(field)-1]
	}
	return field
}

func (r *fieldReader) text(n int) string { return string(r.trimmed(n)) }

func (r *fieldReader) format() Format {
	// The common formats are spared an allocation.
	switch name := r.trimmed(formatLen); Format(name) {
	case FormatString:
		return FormatString
	case FormatRFH2:
		return FormatRFH2
	default:
		return Format(name)
	}
}

// identifies reads the first two fields of a header, and checks them.
func (r *fieldReader) identifies(id string, version int32) bool {
	return string(r.trimmed(4)) == id && r.int32() == version
}

func (r *fieldReader) content() Content {
	return Content{Form{Encoding(r.int32()), CCSID(r.int32())}, r.format()}
}

// nextContent is content in a header, which may pass on its own character set.
func (r *fieldReader) nextContent() Content {
	c := r.content()
	if c.CCSID == inheritCCSID || c.CCSID == queueManagerCCSID {
		c.CCSID = r.form.CCSID
	}
	return c
}

// time reads a date and a time, YYYYMMDD and HHMMSSTH in UTC. Anything else
// gives the zero time.
func (r *fieldReader) time() time.Time {
	date, dateOK := eightDigits(r.trimmed(8))
	clock, clockOK := eightDigits(r.trimmed(8))
	if !dateOK || !clockOK || date == 0 {
		return time.Time{}
	}
	return time.Date(date/1e4, time.Month(date/100%100), date%100,
		clock/1e6, clock/1e4%100, clock/100%100, clock%100*1e7, time.UTC)
}

func eightDigits(digits []byte) (n int, ok bool) {
	for _, d := range digits {
		if d < '0' || d > '9' {
			return 0, false
		}
		n = n*10 + int(d-'0')
	}
	return n, len(digits) == 8
}

// needsConversion reports whether a text field differs from its UTF-8 spelling.
// Structures are never in UTF-16, whatever the text that goes with them.
func needsConversion[T string | []byte](c CCSID, field T) bool {
	if c.isUTF8() || c.isUTF16() {
		return false
	}
	for i := range len(field) {
		if field[i] >= utf8.RuneSelf {
			return true
		}
	}
	return c.isEBCDIC()
}

// fieldWriter appends fields in turn.
type fieldWriter struct {
	data []byte
	form Form
}

func (w *fieldWriter) bytes(field []byte) { w.data = append(w.data, field...) }

func (w *fieldWriter) int32(v int32) {
	w.data = append(w.data, 0, 0, 0, 0)
	w.setInt32(len(w.data)-4, v)
}

func (w *fieldWriter) setInt32(offset int, v int32) {
	if w.form.Encoding.littleEndian() {
		v = int32(bits.ReverseBytes32(uint32(v)))
	}
	binary.BigEndian.PutUint32(w.data[offset:], uint32(v))
}

// text writes s in n bytes, cut between characters if it is too long. Text that
// the character set cannot spell is left blank.
func (w *fieldWriter) text(s string, n int) {
	if len(s) > n {
		end := n
		for end > 0 && !utf8.RuneStart(s[end]) {
			end--
		}
		s = s[:end]
	}
	start := len(w.data)
	w.data = append(w.data, s...)
	if needsConversion(w.form.CCSID, s) {
		encoded, _ := w.form.Encode([]byte(s))
		w.data = append(w.data[:start], encoded[:min(len(encoded), n)]...)
	}
	padding := start + n - len(w.data)
	if w.form.CCSID.isEBCDIC() {
		w.data = append(w.data, bytes.Repeat([]byte{0x40}, padding)...)
	} else {
		w.data = append(w.data, blanks[:padding]...)
	}
}

func (w *fieldWriter) identify(id string, version int32) {
	w.text(id, 4)
	w.int32(version)
}

func (w *fieldWriter) content(c Content) {
	w.int32(int32(c.Encoding))
	w.int32(int32(c.CCSID))
	w.text(string(c.Format), formatLen)
}

// name writes the name of a queue. An OpenWire name may be too long, and is
// then left blank, because its beginning could name another queue.
func (w *fieldWriter) name(s string) {
	if len(s) > nameLen {
		s = ""
	}
	w.text(s, nameLen)
}

func (w *fieldWriter) time(t time.Time) {
	if t.IsZero() {
		w.text("", 16)
		return
	}
	t = t.UTC()
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	zero := byte('0')
	if w.form.CCSID.isEBCDIC() {
		zero = 0xF0
	}
	for _, pair := range [...]int{year / 100, year, int(month), day, hour, minute, second, t.Nanosecond() / 1e7} {
		w.data = append(w.data, zero+byte(pair/10%10), zero+byte(pair%10))
	}
}
