package admin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// Operator compares an attribute with a value. The numbers are PCF's.
type Operator int

// The operators. The first six are sums of less, equal and greater.
const (
	less            Operator = 1
	equal           Operator = 2
	greater         Operator = 4
	contains        Operator = 10
	excludes        Operator = 13
	like            Operator = 18
	notLike         Operator = 21
	containsGeneric Operator = 26
	excludesGeneric Operator = 29
)

var operators = map[string]Operator{
	"LT": less, "EQ": equal, "GT": greater, "LE": less | equal, "GE": greater | equal, "NE": less | greater,
	"LK": like, "NL": notLike, "CT": contains, "EX": excludes, "CTG": containsGeneric, "EXG": excludesGeneric,
}

// Filter is a WHERE condition.
type Filter struct {
	attr     *object.Attr
	operator Operator
	operand  object.Value // one item, in Int or Text
}

// NewFilter returns the condition that attribute a stands in that relation to
// operand, which for a list is one item.
func NewFilter(a *object.Attr, operator Operator, operand object.Value) (*Filter, error) {
	isList := a.Kind == object.ListKind || a.Kind == object.IntsKind
	var suits bool
	switch operator {
	case less, equal, greater, less | equal, greater | equal, less | greater:
		suits = !isList
	case like, notLike:
		suits = a.Kind == object.TextKind
	case contains, excludes:
		suits = isList
	case containsGeneric, excludesGeneric:
		suits = a.Kind == object.ListKind
	}
	if a.Secret {
		return nil, object.Errorf(object.FilterError, "%s is secret and cannot be filtered", a.Name)
	}
	if !suits {
		return nil, object.Errorf(object.FilterError, "that operator does not suit %s: LK and NL are for text, and CT, EX, CTG and EXG for lists", a.Name)
	}
	return &Filter{a, operator, operand}, nil
}

func (f *Filter) admits(row Row) bool {
	v, has := row.lookup(f.attr)
	if !has {
		return false
	}
	switch f.operator {
	case like, notLike:
		return MatchGeneric(f.operand.Text, v.Text) == (f.operator == like)
	case contains, excludes:
		found := slices.Contains(v.List, f.operand.Text) || slices.Contains(v.Ints, f.operand.Int)
		return found == (f.operator == contains)
	case containsGeneric, excludesGeneric:
		found := slices.ContainsFunc(v.List, func(item string) bool { return MatchGeneric(f.operand.Text, item) })
		return found == (f.operator == containsGeneric)
	default:
		order := cmp.Or(cmp.Compare(v.Int, f.operand.Int), cmp.Compare(v.Text, f.operand.Text))
		return f.operator&[...]Operator{less, equal, greater}[order+1] != 0
	}
}

// MatchGeneric reports whether s matches a pattern that may end in *.
func MatchGeneric(pattern, s string) bool {
	if prefix, generic := strings.CutSuffix(pattern, "*"); generic {
		return strings.HasPrefix(s, prefix)
	}
	return pattern == s
}
