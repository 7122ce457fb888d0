package selector

import (
	"encoding/hex"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

type token struct {
	kind   tokenKind
	offset int
	text   string // in upper case, if a keyword
	value  value  // of a literal
}

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	literalToken
	symbolToken // an operator or a keyword
)

var keywords = map[string]bool{
	"NOT": true, "AND": true, "OR": true, "BETWEEN": true, "LIKE": true,
	"IN": true, "IS": true, "ESCAPE": true, "NULL": true,
}

// Operators of other languages, and what a selector has in their place.
var misspellings = map[string]string{"!=": "<>", "==": "=", "&&": "AND", "||": "OR"}

var (
	namePattern   = regexp.MustCompile(`^[\pL\p{Nl}\p{Sc}\p{Pc}][\pL\pN\pM\p{Sc}\p{Pc}.]*`)
	numberPattern = regexp.MustCompile(`^(0[xX]\w*|\.?\d([eE][+-]|[\w.])*)`)
	stringPattern = regexp.MustCompile(`^'([^']|'')*'`)
	bytesPattern  = regexp.MustCompile(`^"0[xX]([[:xdigit:]]{2})*"`)
	symbolPattern = regexp.MustCompile(`^(<>|<=|>=|!=|==|&&|\|\||[-+*/%=<>(),])`)
)

// tokenize ends its result with an endToken.
func tokenize(source string) ([]token, *Error) {
	var tokens []token
	for rest := source; ; {
		rest = strings.TrimLeft(rest, " \t\f\r\n")
		offset := len(source) - len(rest)
		if rest == "" {
			return append(tokens, token{offset: offset}), nil
		}
		t, err := firstToken(rest)
		if err != nil {
			return nil, errorAt(source, offset, "%v", err)
		}
		t.offset = offset
		tokens, rest = append(tokens, t), rest[len(t.text):]
	}
}

func firstToken(s string) (token, error) {
	if word := namePattern.FindString(s); word != "" {
		return wordToken(word), nil
	}
	if symbol := symbolPattern.FindString(s); symbol != "" {
		if right, wrong := misspellings[symbol]; wrong {
			return token{}, errors.New("write " + right + " in place of " + symbol)
		}
		return token{kind: symbolToken, text: symbol}, nil
	}
	t := token{kind: literalToken}
	if t.text = stringPattern.FindString(s); t.text != "" {
		t.value = textValue(strings.ReplaceAll(t.text[1:len(t.text)-1], "''", "'"))
		return t, nil
	}
	if t.text = bytesPattern.FindString(s); t.text != "" {
		decoded, err := hex.DecodeString(t.text[len(`"0x`) : len(t.text)-1])
		t.value = bytesValue(decoded)
		return t, err
	}
	if t.text = numberPattern.FindString(s); t.text != "" {
		if t.value = parseNumber(strings.ToLower(t.text)); t.value.kind == null {
			return t, errors.New("this is not a number, or it is too large")
		}
		return t, nil
	}
	switch s[0] {
	case '\'':
		return t, errors.New("this string has no closing quote")
	case '"':
		return t, errors.New(`strings take single quotes; double quotes are for bytes, as in "0x0A1B"`)
	default:
		return t, errors.New("this character has no meaning here")
	}
}

func wordToken(word string) token {
	upper := strings.ToUpper(word)
	switch {
	case len(upper) != len(word): // some letters outside ASCII have an ASCII upper case
	case upper == "TRUE" || upper == "FALSE":
		return token{kind: literalToken, text: upper, value: booleanValue(upper == "TRUE")}
	case keywords[upper]:
		return token{kind: symbolToken, text: upper}
	}
	return token{kind: nameToken, text: word}
}

// parseNumber reads a Java literal in lower case, and gives NULL if it is none.
func parseNumber(s string) value {
	if digits, ok := strings.CutPrefix(s, "0x"); ok {
		return parseHex(strings.TrimSuffix(digits, "l"))
	}
	if strings.ContainsAny(s, ".efd") {
		bits := 64
		if strings.HasSuffix(s, "f") {
			s, bits = s[:len(s)-1], 32
		} else {
			s = strings.TrimSuffix(s, "d")
		}
		if f, err := strconv.ParseFloat(s, bits); err == nil {
			return floatValue(f)
		}
		return value{}
	}
	// 2^63 is let through, to wrap around, because it may follow a minus sign.
	if n, err := strconv.ParseUint(strings.TrimSuffix(s, "l"), 0, 64); err == nil && n <= 1<<63 {
		return integerValue(int64(n))
	}
	return value{}
}

// parseHex gives a number if the digits fit one, and otherwise a byte string.
// Either keeps the bytes, in case it is compared with an id.
func parseHex(digits string) value {
	decoded, err := hex.DecodeString(digits)
	if err != nil {
		decoded = nil
	}
	if n, err := strconv.ParseUint(digits, 16, 64); err == nil && len(digits) <= 16 {
		return value{kind: integer, number: int64(n), bytes: decoded}
	}
	if len(decoded) == 0 {
		return value{}
	}
	return bytesValue(decoded)
}
