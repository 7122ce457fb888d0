package message

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// IBM's client dead-letters a message whose RFH2 has a character beyond U+FFFF
// as it is, or a NUL as a reference. So the first is escaped and the second not.
const fourByteLead = 0xF0

// appendName writes a character that no name may hold as _xHH_, since an
// OpenWire sender may call a property anything.
func appendName(dst []byte, name string) []byte {
	if name == "" {
		return append(dst, '_')
	}
	for i := 0; i < len(name); i++ {
		if c := name[i]; isNameByte(c) && c < fourByteLead {
			dst = append(dst, c)
			continue
		}
		r, size := utf8.DecodeRuneInString(name[i:])
		dst = append(strconv.AppendInt(append(dst, "_x"...), int64(r), 16), '_')
		i += size - 1
	}
	return dst
}

func appendStartTag(dst []byte, name string) []byte {
	return append(appendName(append(dst, '<'), name), '>')
}

func appendEndTag(dst []byte, name string) []byte {
	return append(appendName(append(dst, "</"...), name), '>')
}

var escapes = [256]string{'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;", '\'': "&apos;"}

func appendEscaped(dst []byte, text string) []byte {
	start := 0
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != "" {
			dst = append(append(dst, text[start:i]...), escape...)
			start = i + 1
		} else if text[i] >= fourByteLead {
			if r, size := utf8.DecodeRuneInString(text[i:]); size == utf8.UTFMax {
				dst = append(append(dst, text[start:i]...), "&#x"...)
				dst, start = append(strconv.AppendInt(dst, int64(r), 16), ';'), i+size
			}
		}
	}
	return append(dst, text[start:]...)
}

// appendTextElement writes nothing for empty text.
func appendTextElement(dst []byte, name, text string) []byte {
	if text == "" {
		return dst
	}
	return appendEndTag(appendEscaped(appendStartTag(dst, name), text), name)
}

// appendNumberElement writes nothing for zero. The jms folder declares no types.
func appendNumberElement(dst []byte, name string, n int64) []byte {
	if n == 0 {
		return dst
	}
	return appendEndTag(strconv.AppendInt(appendStartTag(dst, name), n, 10), name)
}

// appendTyped ends an open start tag with the type of the value, and writes the value.
func appendTyped(dst []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(dst, " xsi:nil='true'>"...)
	case string:
		return appendEscaped(append(dst, '>'), v)
	case bool:
		if v {
			return append(dst, " dt='boolean'>1"...)
		}
		return append(dst, " dt='boolean'>0"...)
	case int8:
		return strconv.AppendInt(append(dst, " dt='i1'>"...), int64(v), 10)
	case int16:
		return strconv.AppendInt(append(dst, " dt='i2'>"...), int64(v), 10)
	case int32:
		return strconv.AppendInt(append(dst, " dt='i4'>"...), int64(v), 10)
	case int64:
		return strconv.AppendInt(append(dst, " dt='i8'>"...), v, 10)
	case int:
		return strconv.AppendInt(append(dst, " dt='i8'>"...), int64(v), 10)
	case float32:
		return appendFloat(append(dst, " dt='r4'>"...), float64(v), 32)
	case float64:
		return appendFloat(append(dst, " dt='r8'>"...), v, 64)
	case Char:
		return appendEscaped(append(dst, " dt='char'>"...), string(rune(v)))
	case []byte:
		// For noLocal, IBM's client looks for the upper-case Uci that it sent.
		const digits = "0123456789ABCDEF"
		dst = append(dst, " dt='bin.hex'>"...)
		for _, b := range v {
			dst = append(dst, digits[b>>4], digits[b&0xF])
		}
		return dst
	default:
		var text strings.Builder
		describe(&text, value)
		return appendEscaped(append(dst, '>'), text.String())
	}
}

// appendFloat writes what Java's Double.valueOf reads.
func appendFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	default:
		return strconv.AppendFloat(dst, f, 'G', -1, bits)
	}
}

// describe writes a value for which MQ has no type as Java would print it.
func describe(text *strings.Builder, value any) {
	separator := ""
	switch v := value.(type) {
	case Map:
		text.WriteByte('{')
		for _, entry := range v {
			text.WriteString(separator + entry.Name + "=")
			describe(text, entry.Value)
			separator = ", "
		}
		text.WriteByte('}')
	case List:
		text.WriteByte('[')
		for _, item := range v {
			text.WriteString(separator)
			describe(text, item)
			separator = ", "
		}
		text.WriteByte(']')
	case Char:
		text.WriteRune(rune(v))
	case nil:
		text.WriteString("null")
	default:
		fmt.Fprint(text, v)
	}
}
