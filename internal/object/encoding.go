package object

import (
	"fmt"

	"github.com/waybillmq/waybill/internal/varcodec"
)

// A stored definition is, in the fields of package varcodec,
//
//	type, name, then for each attribute: key, value
//
// A list is its count and items. The key is the attribute's first PCF number.
// Attributes at their built-in default are left out, so a released default is
// part of the format: to change what new objects get, change the SYSTEM default
// objects.

// MarshalBinary returns the definition's stored form. It never fails.
func (d Definition) MarshalBinary() ([]byte, error) { return d.AppendBinary(nil) }

// AppendBinary appends the definition's stored form to b. It never fails.
func (d Definition) AppendBinary(b []byte) ([]byte, error) {
	b = varcodec.AppendBytes(varcodec.AppendUint(b, uint64(d.Type)), d.Name)
	for _, s := range d.set {
		b = appendInt(b, int(s.attr.key))
		switch s.attr.Kind {
		case IntKind:
			b = appendInt(b, s.value.Int)
		case TextKind, BytesKind:
			b = varcodec.AppendBytes(b, s.value.Text)
		case ListKind:
			b = appendList(b, s.value.List, varcodec.AppendBytes)
		case IntsKind:
			b = appendList(b, s.value.Ints, appendInt)
		}
	}
	return b, nil
}

func appendInt(b []byte, n int) []byte { return varcodec.AppendInt(b, int64(n)) }

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = varcodec.AppendCount(b, len(items))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

// UnmarshalBinary reads a stored definition and keeps no reference to data. An
// unknown attribute is an error, since dropping one could weaken security.
func (d *Definition) UnmarshalBinary(data []byte) error {
	r := varcodec.NewReader(data)
	t := Type(r.Below(int(typeLimit)))
	if t == 0 {
		return fmt.Errorf("definition of an unknown type: %w", varcodec.ErrMalformed)
	}
	read := New(t, r.Text())
	for r.More() && r.Err() == nil {
		key := r.Int()
		a := attrsByKey[t][int32(key)]
		if a == nil || !a.isKept(t) {
			return fmt.Errorf("%s %q has unknown attribute %d: %w", t.Noun(), read.Name, key, varcodec.ErrMalformed)
		}
		read = read.With(a, readValue(r, a.Kind))
	}
	if r.Err() == nil {
		*d = read
	}
	return r.Err()
}

func readValue(r *varcodec.Reader, kind Kind) (v Value) {
	switch kind {
	case IntKind:
		v.Int = int(r.Int())
	case TextKind, BytesKind:
		v.Text = r.Text()
	case ListKind:
		for range r.Count() {
			v.List = append(v.List, r.Text())
		}
	case IntsKind:
		for range r.Count() {
			v.Ints = append(v.Ints, int(r.Int()))
		}
	}
	return v
}
