package object

import (
	"slices"
	"strings"
)

// Kind is the type of an attribute's value.
type Kind uint8

// The kinds of value, each named for the field of Value that holds it.
const (
	IntKind Kind = iota
	TextKind
	BytesKind // held in Text, and written in hexadecimal
	ListKind
	IntsKind
)

// Support says what Waybill does with an attribute.
type Support uint8

// The levels of support.
const (
	Acts     Support = iota // it changes behaviour
	Stored                  // it is kept and shown, and changes nothing
	Refused                 // only its default is accepted: ignoring another value would do harm
	ReadOnly                // the queue manager sets it
	Status                  // it is measured, not part of a definition
)

// Word is the MQSC spelling of one integer value.
type Word struct {
	Name    string
	Value   int
	Refused bool    // valid MQSC that Waybill does not implement
	types   typeSet // the types it is limited to, if any
}

// Attr describes an attribute. Each is declared once, in the table_*.go files,
// and compared by address. Its fields must not be changed.
type Attr struct {
	Name     string // in MQSC
	Synonym  string // another MQSC name, if any
	Kind     Kind
	Min, Max int  // the numbers allowed besides the words; none if Min > Max
	Length   int  // the most bytes in a text, which is also its width in MQINQ
	Flag     bool // written as a bare word: TRIGGER for 1, NOTRIGGER for 0
	Secret   bool // never shown or dumped
	Security bool // refusing it must stop a start-up script
	Own      bool // Waybill's own, so left out of PCF replies unless asked for
	Support  Support
	Doc      string

	key      int32 // identifies it on disk: its first number
	types    typeSet
	words    []Word
	numbers  [typeLimit]int32
	defaults [typeLimit]Value
}

// Number returns the attribute's PCF parameter id, which is also its MQINQ
// selector. A few, such as DESCR, differ by type; t may be zero for status.
func (a *Attr) Number(t Type) int32 { return a.numbers[t] }

// Default returns the built-in value for type t.
func (a *Attr) Default(t Type) Value { return a.defaults[t] }

// On reports whether objects of type t have the attribute.
func (a *Attr) On(t Type) bool { return a.types.has(t) }

// Settable reports whether a command may name the attribute with a value.
func (a *Attr) Settable() bool { return a.Support < ReadOnly }

// Words returns the named values allowed on type t, or on any type if t is zero.
func (a *Attr) Words(t Type) []Word {
	return slices.DeleteFunc(slices.Clone(a.words), func(w Word) bool { return !w.on(t) })
}

func (w Word) on(t Type) bool { return t == 0 || w.types == 0 || w.types.has(t) }

func (a *Attr) String() string { return a.Name }

// Compare orders attributes as DISPLAY does: alphabetically, but for two that
// scripts expect elsewhere.
func Compare(a, b *Attr) int { return strings.Compare(a.sortKey(), b.sortKey()) }

func (a *Attr) sortKey() string {
	switch a.Name {
	case "CLCHNAME":
		return "CLUSTER+"
	case "DEFPRESP":
		return "DEFPSIST+"
	default:
		return a.Name
	}
}

// declared is the table.
var declared []*Attr

// The indexes are built by init, which runs after the whole table is declared.
var (
	attrsByType   [typeLimit][]*Attr
	attrsByName   [typeLimit]map[string]*Attr
	attrsByNumber [typeLimit]map[int32]*Attr
	attrsByKey    [typeLimit]map[int32]*Attr
)

func init() {
	slices.SortStableFunc(declared, Compare)
	for _, t := range Types() {
		attrsByName[t] = map[string]*Attr{}
		attrsByNumber[t] = map[int32]*Attr{}
		attrsByKey[t] = map[int32]*Attr{}
		for _, a := range declared {
			if !a.On(t) {
				continue
			}
			attrsByType[t] = append(attrsByType[t], a)
			attrsByName[t][a.Name] = a
			if a.Synonym != "" {
				attrsByName[t][a.Synonym] = a
			}
			attrsByNumber[t][a.Number(t)] = a
			attrsByKey[t][a.key] = a
		}
	}
}

// Attrs returns the attributes of type t, ordered by Compare. The caller
// must not change the slice.
func (t Type) Attrs() []*Attr { return attrsByType[t] }

// AttrByName returns t's attribute with that upper-case MQSC name, or nil.
func (t Type) AttrByName(name string) *Attr { return attrsByName[t][name] }

// AttrByNumber returns t's attribute with that PCF id or MQINQ selector, or nil.
func (t Type) AttrByNumber(number int32) *Attr { return attrsByNumber[t][number] }
