package message

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

// The character sets that have a name here. Text converts to and from a few more.
const (
	EBCDICUS            CCSID = 37
	EBCDICInternational CCSID = 500
	Latin1              CCSID = 819
	Big5                CCSID = 950
	EBCDICUnix          CCSID = 1047
	UTF16               CCSID = 1200
	GBK                 CCSID = 1386
	GB18030             CCSID = 5488
)

// These stand for another CCSID: the queue manager's, and that of the header before.
const (
	queueManagerCCSID CCSID = 0
	inheritCCSID      CCSID = -2
)

// ErrNotConverted reports text that cannot be read in its character set or
// written in the one asked for.
var ErrNotConverted = errors.New("text cannot be converted")

// Form says how the integers and the text of some data are written. The zero
// value means big-endian and UTF-8.
type Form struct {
	Encoding Encoding
	CCSID    CCSID
}

// Form returns the form of the body.
func (d *Descriptor) Form() Form { return Form{d.Encoding, d.CCSID} }

func (c CCSID) isUTF8() bool  { return c == UTF8 || c == queueManagerCCSID }
func (c CCSID) isUTF16() bool { return c == UTF16 || c == 13488 || c == 17584 }

func (c CCSID) isEBCDIC() bool {
	return c == EBCDICUS || c == EBCDICInternational || c == EBCDICUnix
}

func (f Form) charset() encoding.Encoding {
	if f.CCSID.isUTF16() {
		if f.Encoding.littleEndian() {
			return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
		}
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return charsets[f.CCSID]
}

var charsets = map[CCSID]encoding.Encoding{
	EBCDICUS:            charmap.CodePage037,
	EBCDICInternational: charmap.CodePage037, // with the bytes moved as below
	EBCDICUnix:          charmap.CodePage1047,
	437:                 charmap.CodePage437,
	850:                 charmap.CodePage850,
	Latin1:              charmap.ISO8859_1,
	923:                 charmap.ISO8859_15,
	1252:                charmap.Windows1252,
	5348:                charmap.Windows1252,
	Big5:                traditionalchinese.Big5,
	1381:                simplifiedchinese.GBK, // the label that Windows clients give to GBK
	GBK:                 simplifiedchinese.GBK,
	GB18030:             simplifiedchinese.GB18030,
}

// CCSID 500 has the characters of CCSID 37, with [ ! ] ^ ¢ ¬ | in other places.
const (
	placesIn500 = "\x4A\x4F\x5A\x5F\xB0\xBA\xBB"
	placesIn37  = "\xBA\x5A\xBB\xB0\x4A\x5F\x4F"
)

var (
	from500 = byteMapping(placesIn500, placesIn37)
	to500   = byteMapping(placesIn37, placesIn500)
)

func byteMapping(from, to string) (mapping [256]byte) {
	for i := range mapping {
		mapping[i] = byte(i)
	}
	for i := range len(from) {
		mapping[from[i]] = to[i]
	}
	return mapping
}

func mapBytes(data []byte, mapping *[256]byte) []byte {
	mapped := make([]byte, len(data))
	for i, b := range data {
		mapped[i] = mapping[b]
	}
	return mapped
}

// Decode returns data as UTF-8; that is data itself if it is UTF-8 already.
// Otherwise bytes that mean nothing become U+FFFD, EBCDIC's new line becomes a
// line feed, and a byte order mark on UTF-16 outranks the Encoding.
func (f Form) Decode(data []byte) ([]byte, error) {
	if f.CCSID.isUTF8() {
		return data, nil
	}
	charset := f.charset()
	if charset == nil {
		return nil, unsupported(f.CCSID)
	}
	decoder := charset.NewDecoder()
	switch {
	case f.CCSID.isUTF16():
		decoder.Transformer = unicode.BOMOverride(decoder.Transformer)
	case f.CCSID == EBCDICInternational:
		data = mapBytes(data, &from500)
	}
	text, err := decoder.Bytes(data)
	if f.CCSID.isEBCDIC() {
		text = bytes.ReplaceAll(text, []byte("\u0085"), []byte("\n"))
	}
	return text, err
}

// Encode returns UTF-8 text in this form; that is text itself if the form is
// UTF-8. It fails on a character that the character set lacks.
func (f Form) Encode(text []byte) ([]byte, error) {
	if f.CCSID.isUTF8() {
		return text, nil
	}
	charset := f.charset()
	if charset == nil {
		return nil, unsupported(f.CCSID)
	}
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%w: it is not valid UTF-8", ErrNotConverted)
	}
	data, err := charset.NewEncoder().Bytes(text)
	if err != nil {
		return nil, fmt.Errorf("%w: it has a character that CCSID %d lacks", ErrNotConverted, f.CCSID)
	}
	if f.CCSID == EBCDICInternational {
		data = mapBytes(data, &to500)
	}
	return data, nil
}

// ConvertText rewrites text from one form to another. It fails with
// ErrNotConverted where it would have to replace a character.
func ConvertText(data []byte, from, to Form) ([]byte, error) {
	if from.CCSID == to.CCSID && (!from.CCSID.isUTF16() || from.Encoding.littleEndian() == to.Encoding.littleEndian()) {
		return data, nil
	}
	text, err := from.Decode(data)
	if err != nil {
		return nil, err
	}
	// A replacement character is genuine only if the original spells it too.
	if bytes.Contains(text, []byte("\uFFFD")) {
		if again, _ := from.Encode(text); len(again) == 0 || !bytes.HasSuffix(data, again) {
			return nil, fmt.Errorf("%w: it is not valid in CCSID %d", ErrNotConverted, from.CCSID)
		}
	}
	return to.Encode(text)
}

func unsupported(c CCSID) error {
	return fmt.Errorf("%w: CCSID %d is not supported", ErrNotConverted, c)
}
