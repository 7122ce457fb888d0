// Package admin is the one set of typed commands that administer a queue
// manager. MQSC, PCF and REST are spellings of it: each builds a Command, has
// Admin.Do run it, and writes the Result in its own way.
//
// A command is a row of the table in specs.go and the function it names.
package admin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// Field is an attribute or option with its value.
type Field struct {
	Attr  *object.Attr
	Value object.Value
}

// Command is a request whose parameters have been checked. Build makes one
// from words; Spec.New and the methods below make one from numbers.
type Command struct {
	Spec  *Spec
	Type  object.Type // zero if the command covers every type of its noun
	Name  string      // ends in * if generic; empty if the command has none
	Show  []*object.Attr
	All   bool // show every attribute
	Brief bool // show no more than Show asks for, even if it is empty
	Where *Filter

	attrs   []Field // to be set on the object
	options []Field
}

// New returns a command with no name or parameters.
func (s *Spec) New() *Command {
	c := &Command{Spec: s}
	if len(s.Types) == 1 {
		c.Type = s.Types[0]
	}
	return c
}

// SelectType narrows the command to the type with that value of Spec.TypeAttr.
func (c *Command) SelectType(subtype int) error {
	a, v := c.Spec.TypeAttr(), object.Value{Int: subtype}
	if err := a.Check(0, v); err != nil {
		return err
	}
	i := slices.IndexFunc(c.Spec.Types, func(t object.Type) bool { return t.Subtype() == subtype })
	if i < 0 {
		return object.Errorf(object.AttrValueError, "%s takes a %s of %v, not %s", c, a, c.Spec.Types, a.Format(v))
	}
	t := c.Spec.Types[i]
	if c.Type != 0 && c.Type != t {
		return object.Errorf(object.ParameterConflict, "the command names two types, %s and %s", c.Type, t)
	}
	c.Type = t
	return nil
}

// CheckType reports a type that must be selected before anything is Set.
func (c *Command) CheckType() error {
	if c.Spec.sets && c.Type == 0 {
		return object.Errorf(object.ParameterMissing, "%s needs %s, one of %v", c, c.Spec.TypeAttr(), c.Spec.Types)
	}
	return nil
}

// SetName gives the command its object's name, or a generic name.
func (c *Command) SetName(name string) error {
	c.Name = strings.TrimRight(name, " ")
	switch {
	case c.Spec.Naming == Unnamed:
		return object.Errorf(object.NameError, "%s takes no name", c)
	case c.Spec.defines && c.Type != 0:
		return c.Type.CheckName(c.Name)
	default:
		return nil
	}
}

// Set gives a value to one of the attributes that Settable returns.
func (c *Command) Set(a *object.Attr, v object.Value) error {
	fields, t := &c.attrs, c.Type
	if slices.Contains(c.Spec.Options, a) {
		fields, t = &c.options, 0
	}
	if _, repeated := find(*fields, a); repeated {
		return object.Errorf(object.ParameterConflict, "%s is given twice", a.Name)
	}
	if err := cmp.Or(a.Check(t, v), checkSecuritySetting(a, v)); err != nil {
		return err
	}
	*fields = append(*fields, Field{a, v})
	return nil
}

// Check reports what the command still lacks.
func (c *Command) Check() error {
	_, byID := c.Option(object.SubID)
	if c.Name == "" && c.Spec.Naming != Unnamed && c.Spec.Naming != OptionalName && !byID {
		return object.Errorf(object.ParameterMissing, "%s needs a name in parentheses", c)
	}
	_, target := find(c.attrs, object.TargetClient)
	if _, control := find(c.attrs, object.PropertyControl); control && target {
		return object.Errorf(object.ParameterConflict, "TARGCLNT is another spelling of PROPCTL; give only one")
	}
	if c.Spec.check != nil {
		return c.Spec.check(c)
	}
	return nil
}

// Settable returns the options and attributes that may be given a value.
func (c *Command) Settable() []*object.Attr {
	all := slices.Clone(c.Spec.Options)
	if c.Spec.sets {
		all = append(all, slices.DeleteFunc(c.typeAttrs(), func(a *object.Attr) bool { return !a.Settable() })...)
	}
	return all
}

// Showable returns the attributes that a display command can show or filter by.
func (c *Command) Showable() []*object.Attr {
	if c.Spec.view == nil {
		return nil
	}
	if c.Spec.view.rest == nil {
		return c.typeAttrs()
	}
	return slices.Concat(c.Spec.view.lead, c.Spec.view.always, c.Spec.view.rest)
}

// Destroys reports whether the command can discard messages or the state that
// guards them.
func (c *Command) Destroys() bool { return c.Spec.destroys || c.yes(object.Purge) }

// types returns the object types that the command covers.
func (c *Command) types() []object.Type {
	if c.Type != 0 {
		return []object.Type{c.Type}
	}
	return c.Spec.Types
}

func (c *Command) typeAttrs() []*object.Attr {
	var all []*object.Attr
	for _, t := range c.types() {
		all = append(all, t.Attrs()...)
	}
	return all
}

// Option returns an option's value and whether it was given.
func (c *Command) Option(a *object.Attr) (object.Value, bool) { return find(c.options, a) }

// number returns an integer option, or its default.
func (c *Command) number(a *object.Attr) int {
	if v, given := c.Option(a); given {
		return v.Int
	}
	return a.Default(object.QMgr).Int
}

func (c *Command) yes(a *object.Attr) bool { return c.number(a) == object.Yes }

func (c *Command) text(a *object.Attr) string {
	v, _ := c.Option(a)
	return v.Text
}

func (c *Command) list(a *object.Attr) []string {
	v, _ := c.Option(a)
	return v.List
}

// word returns the MQSC word of an option, or of its default.
func (c *Command) word(a *object.Attr) string { return a.Format(object.Value{Int: c.number(a)}) }

// generic reports whether the name stands for many objects.
func (c *Command) generic() bool { return c.Spec.Naming != ExactName && strings.HasSuffix(c.Name, "*") }

// matches reports whether the command's name covers name.
func (c *Command) matches(name string) bool {
	return c.Name == "" || c.Name == name || c.generic() && MatchGeneric(c.Name, name)
}

// String returns the verb and noun, such as DEFINE QLOCAL.
func (c *Command) String() string {
	if c.Spec.Noun == queueNoun && c.Type != 0 {
		return c.Spec.Verb + " " + c.Type.String()
	}
	return c.Spec.Verb + " " + c.Spec.Noun
}

func find(fields []Field, a *object.Attr) (object.Value, bool) {
	for _, f := range fields {
		if f.Attr == a {
			return f.Value, true
		}
	}
	return object.Value{}, false
}
