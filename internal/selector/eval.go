package selector

import (
	"bytes"
	"encoding/hex"
	"math"

	"github.com/waybillmq/waybill/message"
)

// A subject is the message that a selector is asked about.
type subject struct {
	*message.Message
	backoutCount int
}

type expr interface{ eval(m subject) value }

type literal struct{ value value }

func (l *literal) eval(subject) value { return l.value }

// A junction is an OR, which one true term decides, or an AND, which one false
// term decides.
type junction struct {
	decider bool
	terms   []expr
}

func (j *junction) eval(m subject) value {
	result := booleanValue(!j.decider)
	for _, term := range j.terms {
		if v := term.eval(m); v.is(j.decider) {
			return v
		} else if v.kind != boolean {
			result = value{}
		}
	}
	return result
}

type not struct{ operand expr }

func (n *not) eval(m subject) value {
	if v := n.operand.eval(m); v.kind == boolean {
		return booleanValue(v.is(false))
	}
	return value{}
}

type isNull struct{ operand expr }

func (n *isNull) eval(m subject) value { return booleanValue(n.operand.eval(m).kind == null) }

// A relation is the set of outcomes for which a comparison is true.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	different // of one type that has no order

	notEqual = less | greater | different
)

var relations = map[string]relation{
	"=": equal, "<>": notEqual, "<": less, "<=": less | equal, ">": greater, ">=": greater | equal,
}

func (r relation) needsOrder() bool { return r != equal && r != notEqual }

type comparison struct {
	relation    relation
	left, right expr
}

func (c *comparison) eval(m subject) value {
	a, b := c.left.eval(m), c.right.eval(m)
	if a.kind == null || b.kind == null {
		return value{}
	}
	if c.relation.needsOrder() && !a.isNumber() {
		return booleanValue(false)
	}
	return booleanValue(compare(a, b)&c.relation != 0)
}

// compare gives no outcome for unlike types, which makes every relation false.
func compare(a, b value) relation {
	var room idText
	switch {
	case a.kind == integer && b.kind == integer:
		return order(a.number, b.number)
	case a.isNumber() && b.isNumber():
		return order(a.float(), b.float())
	case a.kind == text && b.kind == hexID:
		return sameness(a.text == string(room.spell(b)))
	case a.kind == hexID && b.kind == text:
		return sameness(b.text == string(room.spell(a)))
	case a.kind != b.kind || a.kind == compound:
		return 0
	default:
		return sameness(a.number == b.number && a.text == b.text && bytes.Equal(a.bytes, b.bytes))
	}
}

func order[T int64 | float64](a, b T) relation {
	switch {
	case a < b:
		return less
	case a > b:
		return greater
	default:
		return sameness(a == b) // NaN equals nothing
	}
}

func sameness(same bool) relation {
	if same {
		return equal
	}
	return different
}

func (t *idText) spell(id value) []byte {
	hex.Encode(t[copy(t[:], "ID:"):], id.bytes)
	return t[:]
}

type arithmetic struct {
	operator    byte
	left, right expr
}

func (x *arithmetic) eval(m subject) value {
	a, b := x.left.eval(m), x.right.eval(m)
	switch {
	case !a.isNumber() || !b.isNumber():
		return value{}
	case a.kind == float || b.kind == float:
		if x.operator == '%' {
			return floatValue(math.Mod(a.float(), b.float()))
		}
		return floatValue(calculate(x.operator, a.float(), b.float()))
	case b.number == 0 && (x.operator == '/' || x.operator == '%'):
		return value{}
	case x.operator == '%':
		return integerValue(a.number % b.number)
	default:
		return integerValue(calculate(x.operator, a.number, b.number))
	}
}

func calculate[T int64 | float64](operator byte, a, b T) T {
	switch operator {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	default:
		return a / b
	}
}

type in struct {
	operand expr
	members map[string]bool
}

func (n *in) eval(m subject) value {
	switch v := n.operand.eval(m); v.kind {
	case text:
		return booleanValue(n.members[v.text])
	case hexID:
		var room idText
		return booleanValue(n.members[string(room.spell(v))])
	default:
		return value{}
	}
}
