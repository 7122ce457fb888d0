package object

import (
	"cmp"
	"slices"
	"time"
)

// Layouts of the dates and times that MQ shows, for time.Time.Format.
const (
	DateLayout = "2006-01-02"
	TimeLayout = "15.04.05"
)

// Definition is an object's type, name and attributes. It is an immutable
// value: each method that changes it returns a copy, so it may be shared
// between goroutines. The With methods do not validate; see Attr.Check.
type Definition struct {
	Type Type
	Name string
	set  []setting // those that differ from the built-in default, in key order
}

type setting struct {
	attr  *Attr
	value Value
}

// New returns a definition with the built-in defaults. To follow the SYSTEM
// default object instead, look up t.Template() and call Named on it.
func New(t Type, name string) Definition { return Definition{Type: t, Name: name} }

// Get returns an attribute's value, which is zero or the default for one that
// the type lacks and for status.
func (d Definition) Get(a *Attr) Value {
	for i := range d.set {
		if d.set[i].attr == a {
			return d.set[i].value
		}
	}
	switch a {
	case d.Type.NameAttr():
		return Value{Text: d.Name}
	case QueueType, ChannelType:
		return Value{Int: d.Type.Subtype()}
	case NameCount:
		return Value{Int: len(d.List(Names))}
	case TargetClient:
		if d.Int(PropertyControl) == PropertiesNone {
			return Value{Int: 1}
		}
	}
	return a.defaults[d.Type]
}

// Int returns an integer or enumerated attribute.
func (d Definition) Int(a *Attr) int { return d.Get(a).Int }

// Text returns a text or bytes attribute, without padding.
func (d Definition) Text(a *Attr) string { return d.Get(a).Text }

// List returns a list attribute, which the caller must not change.
func (d Definition) List(a *Attr) []string { return d.Get(a).List }

// With returns d with one attribute changed. It panics if the type lacks the
// attribute, which is a mistake in the program.
func (d Definition) With(a *Attr, v Value) Definition {
	if !a.On(d.Type) {
		panic("object: " + d.Type.String() + " has no attribute " + a.Name)
	}
	if a == TargetClient {
		a, v = PropertyControl, Value{Int: v.Int * PropertiesNone}
	}
	i, found := slices.BinarySearchFunc(d.set, a.key, func(s setting, key int32) int { return cmp.Compare(s.attr.key, key) })
	set := append(make([]setting, 0, len(d.set)+1), d.set[:i]...)
	if !v.Equal(a.Default(d.Type)) {
		set = append(set, setting{a, v})
	}
	if found {
		i++
	}
	d.set = append(set, d.set[i:]...)
	return d
}

// WithInt returns d with an integer or enumerated attribute changed.
func (d Definition) WithInt(a *Attr, n int) Definition { return d.With(a, Value{Int: n}) }

// WithText returns d with a text or bytes attribute changed.
func (d Definition) WithText(a *Attr, s string) Definition { return d.With(a, Value{Text: s}) }

// Named returns d under another name.
func (d Definition) Named(name string) Definition {
	d.Name = name
	return d
}

// As returns d as another type, keeping the value of each attribute that both
// types have. It turns a model queue into a dynamic local queue.
func (d Definition) As(t Type) Definition {
	converted := New(t, d.Name)
	for _, a := range t.Attrs() {
		if v := d.Get(a); a.On(d.Type) && a.isKept(t) && !v.Equal(a.Default(t)) {
			converted = converted.With(a, v)
		}
	}
	return converted
}

// Created returns d stamped as created, and so last altered, at the given time.
func (d Definition) Created(at time.Time) Definition {
	if CreationDate.On(d.Type) {
		d = d.WithText(CreationDate, at.Format(DateLayout)).WithText(CreationTime, at.Format(TimeLayout))
	}
	return d.Altered(at)
}

// Altered returns d stamped as last altered at the given time.
func (d Definition) Altered(at time.Time) Definition {
	return d.WithText(AlterationDate, at.Format(DateLayout)).WithText(AlterationTime, at.Format(TimeLayout))
}

// Equal reports whether two definitions are the same in every attribute.
func (d Definition) Equal(e Definition) bool {
	return d.Type == e.Type && d.Name == e.Name &&
		slices.EqualFunc(d.set, e.set, func(a, b setting) bool { return a.attr == b.attr && a.value.Equal(b.value) })
}

// isKept reports whether a definition holds a value for a, as against working
// it out or not knowing it.
func (a *Attr) isKept(t Type) bool {
	return a.Support != Status && a != t.NameAttr() && a != TargetClient && a != QueueType && a != ChannelType && a != NameCount
}
