package render

import (
	"encoding/hex"
	"errors"
	"strconv"
)

// ParseValue reads a property's value as a person writes it. kind is one of the
// simple types as Property names them, and any other gives errors.ErrUnsupported.
func ParseValue(kind, text string) (any, error) {
	switch kind {
	case "string":
		return text, nil
	case "boolean":
		return strconv.ParseBool(text)
	case "byte":
		return parseInt[int8](text, 8)
	case "short":
		return parseInt[int16](text, 16)
	case "int":
		return parseInt[int32](text, 32)
	case "long":
		return parseInt[int64](text, 64)
	case "float":
		number, err := strconv.ParseFloat(text, 32)
		return float32(number), err
	case "double":
		return strconv.ParseFloat(text, 64)
	case "bytes":
		return hex.DecodeString(text)
	}
	return nil, errors.ErrUnsupported
}

func parseInt[T int8 | int16 | int32 | int64](text string, bits int) (T, error) {
	number, err := strconv.ParseInt(text, 10, bits)
	return T(number), err
}
