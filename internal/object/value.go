package object

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxListLength is the most items in a list, such as a namelist's names.
const MaxListLength = 256

// Value is an attribute's value, in the field that the attribute's Kind names.
// Its slices are shared and must not be changed.
type Value struct {
	Int  int
	Text string
	List []string
	Ints []int
}

// Equal reports whether two values are the same.
func (v Value) Equal(w Value) bool {
	return v.Int == w.Int && v.Text == w.Text && slices.Equal(v.List, w.List) && slices.Equal(v.Ints, w.Ints)
}

// Format returns v as DISPLAY shows it: a word where there is one, lists joined
// by commas, nothing quoted.
func (a *Attr) Format(v Value) string {
	switch a.Kind {
	case IntKind:
		return a.formatInt(v.Int)
	case BytesKind:
		return strings.ToUpper(hex.EncodeToString([]byte(v.Text))) + strings.Repeat("00", max(0, a.Length-len(v.Text)))
	case ListKind:
		return strings.Join(v.List, ",")
	case IntsKind:
		items := make([]string, len(v.Ints))
		for i, n := range v.Ints {
			items[i] = a.formatInt(n)
		}
		return strings.Join(items, ",")
	default:
		return v.Text
	}
}

func (a *Attr) formatInt(n int) string {
	for _, w := range a.words {
		if w.Value == n {
			return w.Name
		}
	}
	return strconv.Itoa(n)
}

// Parse reads a value from its items, of which only a list has more than one.
// It checks spelling alone; Check says whether an object may have the value.
func (a *Attr) Parse(items ...string) (Value, error) {
	if len(items) != 1 && a.Kind != ListKind && a.Kind != IntsKind {
		return Value{}, Errorf(AttrValueError, "%s takes one value; put quotes round a text with blanks or commas", a.Name)
	}
	var v Value
	for _, item := range items {
		// Trailing blanks are padding in MQ, and one blank is its empty text.
		item = strings.TrimRight(item, " ")
		switch a.Kind {
		case TextKind:
			v.Text = item
		case ListKind:
			if item != "" {
				v.List = append(v.List, item)
			}
		case BytesKind:
			b, err := hex.DecodeString(item)
			if err != nil {
				return Value{}, Errorf(AttrValueError, "%s takes pairs of hexadecimal digits", a.Name)
			}
			v.Text = strings.TrimRight(string(b), "\x00")
		default:
			n, err := a.parseInt(item)
			if err != nil {
				return Value{}, err
			}
			if a.Kind == IntKind {
				return Value{Int: n}, nil
			}
			v.Ints = append(v.Ints, n)
		}
	}
	return v, nil
}

func (a *Attr) parseInt(item string) (int, error) {
	for _, w := range a.words {
		if strings.EqualFold(w.Name, item) {
			return w.Value, nil
		}
	}
	if a.Flag && strings.EqualFold(item, yes.Name) {
		return Yes, nil
	}
	if a.Flag && strings.EqualFold(item, no.Name) {
		return No, nil
	}
	n, err := strconv.Atoi(item)
	if err != nil || a.Min > a.Max {
		return 0, Errorf(AttrValueError, "%s takes %s, not %q", a.Name, a.Allowed(0), item)
	}
	return n, nil
}

// Allowed describes the values that the attribute takes on type t.
func (a *Attr) Allowed(t Type) string {
	switch a.Kind {
	case TextKind:
		return fmt.Sprintf("text of up to %d bytes", a.limit())
	case BytesKind:
		return fmt.Sprintf("up to %d hexadecimal digits", 2*a.Length)
	case ListKind:
		return fmt.Sprintf("a list of texts of up to %d bytes", a.Length)
	}
	var options []string
	if a.Min <= a.Max {
		options = append(options, fmt.Sprintf("%d to %d", a.Min, a.Max))
	}
	for _, w := range a.Words(t) {
		options = append(options, w.Name)
	}
	return strings.Join(options, ", ")
}

// limit is the most bytes in a text. Those that name an object are wider than
// in the MQI, so that they can name any queue.
func (a *Attr) limit() int {
	if a.Length == MaxNameLength {
		return MaxLongNameLength * utf8.UTFMax
	}
	return a.Length
}

// Check reports why an object of type t may not be given the value v. A value
// that is valid in MQSC but not implemented has reason FunctionNotSupported.
// For a command's options, t is zero.
func (a *Attr) Check(t Type, v Value) error {
	switch {
	case t != 0 && !a.On(t):
		return Errorf(AttrValueError, "%s is not an attribute of %s", a.Name, t)
	case t != 0 && !a.Settable():
		return Errorf(AttrValueFixed, "%s cannot be set", a.Name)
	case len(v.List) > MaxListLength || len(v.Ints) > MaxListLength:
		return Errorf(AttrValueError, "%s takes at most %d items", a.Name, MaxListLength)
	}
	numbers := v.Ints
	if a.Kind == IntKind {
		numbers = []int{v.Int}
	}
	for _, n := range numbers {
		if err := a.checkInt(t, n); err != nil {
			return err
		}
	}
	for _, s := range append([]string{v.Text}, v.List...) {
		if err := a.checkText(s); err != nil {
			return err
		}
	}
	if a.Support == Refused && !v.Equal(a.Default(t)) {
		return Errorf(FunctionNotSupported, "Waybill does not support %s (%s), so it must be left %s",
			a.Name, a.subject(), cmp.Or(a.Format(a.Default(t)), "blank"))
	}
	return nil
}

// subject returns Doc as part of a sentence.
func (a *Attr) subject() string {
	if unicode.IsUpper(rune(a.Doc[1])) {
		return a.Doc
	}
	return strings.ToLower(a.Doc[:1]) + a.Doc[1:]
}

func (a *Attr) checkInt(t Type, n int) error {
	for _, w := range a.words {
		if w.Value != n || !w.on(t) {
			continue
		}
		if w.Refused {
			return Errorf(FunctionNotSupported, "Waybill does not support %s(%s)", a.Name, w.Name)
		}
		return nil
	}
	if n < a.Min || n > a.Max {
		return Errorf(AttrValueError, "%s takes %s, not %s", a.Name, a.Allowed(t), a.formatInt(n))
	}
	return nil
}

func (a *Attr) checkText(s string) error {
	if len(s) > a.limit() {
		return Errorf(AttrValueError, "%s takes at most %d bytes, not %d", a.Name, a.limit(), len(s))
	}
	// A line break would let a description forge lines in a report or a dump.
	if a.Kind != BytesKind && (!utf8.ValidString(s) || strings.ContainsFunc(s, isLineControl)) {
		return Errorf(AttrValueError, "%s takes UTF-8 text without control characters", a.Name)
	}
	return nil
}

func isLineControl(r rune) bool { return unicode.IsControl(r) && r != '\t' }
