package selector

import (
	"math"
	"time"

	"github.com/waybillmq/waybill/message"
)

// A value is what an expression gives. It is a struct, not an interface, so
// that evaluating allocates nothing. The zero value is NULL, or unknown.
type value struct {
	kind   kind
	number int64 // a boolean, an integer, or the bits of a float
	text   string
	bytes  []byte
}

type kind uint8

const (
	null kind = iota
	boolean
	integer
	float
	text
	byteString
	hexID    // bytes of a descriptor's id, which JMS shows as "ID:" and hex digits
	compound // a nested map or list, equal to nothing
)

func booleanValue(b bool) value {
	if b {
		return value{kind: boolean, number: 1}
	}
	return value{kind: boolean}
}

func integerValue[T ~int | ~int8 | ~int16 | ~int32 | ~int64](n T) value {
	return value{kind: integer, number: int64(n)}
}

func floatValue(f float64) value { return value{kind: float, number: int64(math.Float64bits(f))} }
func textValue(s string) value   { return value{kind: text, text: s} }
func bytesValue(b []byte) value  { return value{kind: byteString, bytes: b} }

// optionalText makes NULL of a header that is unset.
func optionalText(s string) value {
	if s == "" {
		return value{}
	}
	return textValue(s)
}

// millis gives the first time that is set, and otherwise 0 as JMS does.
func millis(first, second time.Time) value {
	switch {
	case !first.IsZero():
		return integerValue(first.UnixMilli())
	case !second.IsZero():
		return integerValue(second.UnixMilli())
	default:
		return integerValue(0)
	}
}

func propertyValue(v any) value {
	switch v := v.(type) {
	case nil:
		return value{}
	case string:
		return textValue(v)
	case bool:
		return booleanValue(v)
	case int8:
		return integerValue(v)
	case int16:
		return integerValue(v)
	case int32:
		return integerValue(v)
	case int64:
		return integerValue(v)
	case float32:
		return floatValue(float64(v))
	case float64:
		return floatValue(v)
	case []byte:
		return bytesValue(v)
	default:
		return value{kind: compound}
	}
}

// is reports whether v is that boolean. Unknown is neither.
func (v value) is(b bool) bool { return v.kind == boolean && (v.number != 0) == b }

func (v value) isNumber() bool { return v.kind == integer || v.kind == float }

func (v value) float() float64 {
	if v.kind == integer {
		return float64(v.number)
	}
	return math.Float64frombits(uint64(v.number))
}

// idText has room for a hexID as JMS shows it.
type idText [len("ID:") + 2*len(message.ID{})]byte
