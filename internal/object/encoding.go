package object

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// A stored definition is
//
//	type (1 byte), name, then for each attribute: key (varint), value
//
// A number is a signed varint, a text is its length and bytes, and a list is
// its count and items. The key is the attribute's first PCF number. Attributes
// at their built-in default are left out, so a released default is part of the
// format: to change what new objects get, change the SYSTEM default objects.

var errTruncated = errors.New("the definition is cut short")

// MarshalBinary returns the definition's stored form. It never fails.
func (d Definition) MarshalBinary() ([]byte, error) { return d.AppendBinary(nil) }

// AppendBinary appends the definition's stored form to b. It never fails.
func (d Definition) AppendBinary(b []byte) ([]byte, error) {
	b = appendText(append(b, byte(d.Type)), d.Name)
	for _, s := range d.set {
		b = appendInt(b, int(s.attr.key))
		switch s.attr.Kind {
		case IntKind:
			b = appendInt(b, s.value.Int)
		case TextKind, BytesKind:
			b = appendText(b, s.value.Text)
		case ListKind:
			b = appendList(b, s.value.List, appendText)
		case IntsKind:
			b = appendList(b, s.value.Ints, appendInt)
		}
	}
	return b, nil
}

func appendInt(b []byte, n int) []byte     { return binary.AppendVarint(b, int64(n)) }
func appendText(b []byte, s string) []byte { return append(appendInt(b, len(s)), s...) }

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = appendInt(b, len(items))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

// UnmarshalBinary reads a stored definition and keeps no reference to data. An
// unknown attribute is an error, since dropping one could weaken security.
func (d *Definition) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		return errTruncated
	}
	t := Type(data[0])
	if t < QMgr || t >= typeLimit {
		return fmt.Errorf("the definition has unknown object type %d", data[0])
	}
	r := reader{rest: data[1:]}
	read := New(t, r.text())
	for len(r.rest) > 0 {
		key := r.int()
		a := attrsByKey[t][int32(key)]
		if a == nil || !a.isKept(t) {
			return fmt.Errorf("the definition of %s %q has unknown attribute %d", t.Noun(), read.Name, key)
		}
		read = read.With(a, r.value(a.Kind))
	}
	if r.truncated {
		return errTruncated
	}
	*d = read
	return nil
}

// reader yields zero values once it runs out of bytes.
type reader struct {
	rest      []byte
	truncated bool
}

func (r *reader) value(kind Kind) (v Value) {
	switch kind {
	case IntKind:
		v.Int = r.int()
	case TextKind, BytesKind:
		v.Text = r.text()
	case ListKind:
		for range r.count() {
			v.List = append(v.List, r.text())
		}
	case IntsKind:
		for range r.count() {
			v.Ints = append(v.Ints, r.int())
		}
	}
	return v
}

func (r *reader) int() int {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		*r = reader{truncated: true}
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

// count reads the number of things to follow, each at least a byte long.
func (r *reader) count() int {
	n := r.int()
	if n < 0 || n > len(r.rest) {
		*r = reader{truncated: true}
		return 0
	}
	return n
}

func (r *reader) text() string {
	n := r.count()
	s := string(r.rest[:n])
	r.rest = r.rest[n:]
	return s
}
