package admin

import (
	"cmp"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/object"
)

// Row is one object, or one item of status, in the result of a display.
type Row struct {
	// Attrs are the attributes to show, in order. Rows may share the slice.
	Attrs []*object.Attr
	// Object supplies each value that is not measured. It may be zero.
	Object object.Definition
	// Measured holds the status.
	Measured []Field
}

// Get returns the value of one of r.Attrs. A secret shows only whether it is set.
func (r Row) Get(a *object.Attr) object.Value {
	v, _ := r.lookup(a)
	if a.Secret && v.Text != "" {
		return object.Value{Text: "********"}
	}
	return v
}

func (r Row) lookup(a *object.Attr) (object.Value, bool) {
	if v, measured := find(r.Measured, a); measured {
		return v, true
	}
	if a.On(r.Object.Type) && a.Support != object.Status {
		return r.Object.Get(a), true
	}
	return object.Value{}, false
}

// view says what a display command shows of each row. A row shows only those
// of the attributes that it has.
type view struct {
	lead   []*object.Attr // first, in this order; for a definition, its name and type
	always []*object.Attr // shown even when others are asked for
	rest   []*object.Attr // shown on request; nil for a definition, whose type lists them
	groups []string       // keywords that ask for a group of attributes, and get all
	brief  bool           // naming one object does not imply ALL
	none   object.Reason  // why there are no rows, if not that no object has the name
}

func (v *view) nothing(c *Command) error {
	wanted := "'" + cmp.Or(c.Name, "*") + "'"
	if c.Where != nil {
		wanted += " and the WHERE condition"
	}
	return object.Errorf(cmp.Or(v.none, object.UnknownObjectName), "not found: no %s matches %s", c.Spec.Noun, wanted)
}

// present drops the rows that the command's filter rejects and chooses the
// attributes of the others.
func (v *view) present(c *Command, rows []Row) []Row {
	if c.Where != nil {
		rows = slices.DeleteFunc(rows, func(r Row) bool { return !c.Where.admits(r) })
	}
	for i := range rows {
		r := &rows[i]
		if i > 0 && sameShape(*r, rows[i-1]) {
			r.Attrs = rows[i-1].Attrs
		} else {
			r.Attrs = v.choose(c, *r)
		}
	}
	return rows
}

func sameShape(a, b Row) bool {
	return a.Object.Type == b.Object.Type && slices.EqualFunc(a.Measured, b.Measured, func(f, g Field) bool { return f.Attr == g.Attr })
}

func (v *view) choose(c *Command, r Row) []*object.Attr {
	lacks := func(a *object.Attr) bool {
		_, has := r.lookup(a)
		return !has
	}
	leading := slices.DeleteFunc(slices.Clone(v.lead), lacks)
	others := slices.Concat(v.always, c.Show)
	if c.Where != nil {
		others = append(others, c.Where.attr)
	}
	if c.All || len(c.Show) == 0 && !c.generic() && !v.brief && !c.Brief {
		others = append(others, v.rest...)
		if v.rest == nil {
			// These two repeat what PROPCTL and CHSTATUS say.
			others = append(others, slices.DeleteFunc(slices.Clone(r.Object.Type.Attrs()), func(a *object.Attr) bool {
				return a == object.TargetClient || a == object.Stopped
			})...)
		}
	}
	others = slices.DeleteFunc(others, func(a *object.Attr) bool { return lacks(a) || slices.Contains(leading, a) })
	slices.SortStableFunc(others, object.Compare)
	return append(leading, slices.Compact(others)...)
}

func number(a *object.Attr, n int) Field  { return Field{a, object.Value{Int: n}} }
func text(a *object.Attr, s string) Field { return Field{a, object.Value{Text: s}} }

func yesOrNo(a *object.Attr, yes bool) Field {
	if yes {
		return number(a, object.Yes)
	}
	return number(a, object.No)
}

// stamp returns a date and a time, which are blank for the zero time.
func stamp(date, clock *object.Attr, at time.Time) []Field {
	if at.IsZero() {
		return []Field{text(date, ""), text(clock, "")}
	}
	at = at.Local()
	return []Field{text(date, at.Format(object.DateLayout)), text(clock, at.Format(object.TimeLayout))}
}
