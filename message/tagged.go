package message

import (
	"fmt"

	"github.com/waybillmq/waybill/internal/tagged"
)

// MaxNesting is how deep maps and lists, or the elements of an RFH2 folder,
// may lie within one another.
const MaxNesting = 32

var errNesting = fmt.Errorf("values are nested more than %d deep", MaxNesting)

// A count is only a claim, so slices start no larger than this and then grow.
const maxPreallocated = 64

// ParseTagged decodes an OpenWire primitive map: the properties of a message,
// or a map body. The result shares no memory with data.
func ParseTagged(data []byte) (Properties, error) {
	if len(data) == 0 {
		return nil, nil
	}
	r := tagged.NewReader(data)
	entries := readTaggedMap(&r, r.Count(), 0)
	if r.Err() != nil {
		return nil, r.Err()
	}
	return entries, nil
}

func parseTaggedStream(data []byte) (List, error) {
	r := tagged.NewReader(data)
	var values List
	for r.More() {
		values = append(values, readTagged(&r, 0))
	}
	return values, r.Err()
}

func readTaggedMap(r *tagged.Reader, count, depth int) []Property {
	entries := make([]Property, 0, min(count, maxPreallocated))
	for len(entries) < count && r.Err() == nil {
		entries = append(entries, Property{Name: r.Name(), Value: readTagged(r, depth)})
	}
	return entries
}

func readTagged(r *tagged.Reader, depth int) any {
	if depth > MaxNesting {
		r.Fail(errNesting)
		return nil
	}
	value := r.Value()
	switch v := value.(type) {
	case tagged.Char:
		return Char(v)
	case tagged.MapStart:
		return Map(readTaggedMap(r, int(v), depth+1))
	case tagged.ListStart:
		list := make(List, 0, min(int(v), maxPreallocated))
		for len(list) < int(v) && r.Err() == nil {
			list = append(list, readTagged(r, depth+1))
		}
		return list
	}
	return value
}

// AppendTagged appends the properties as an OpenWire primitive map, each under
// its FullName. It fails on a name over 65,535 bytes or a value of another type
// than Property allows.
func (ps Properties) AppendTagged(dst []byte) ([]byte, error) {
	return appendTaggedEntries(tagged.AppendCount(dst, len(ps)), ps, tagged.StandardUTF8)
}

func appendTaggedEntries(dst []byte, entries []Property, c tagged.Charset) (_ []byte, err error) {
	for _, p := range entries {
		if dst, err = tagged.AppendName(dst, p.FullName(), c); err != nil {
			return dst, err
		}
		if dst, err = appendTagged(dst, p.Value, c); err != nil {
			return dst, fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	return dst, nil
}

func appendTaggedValues(dst []byte, values List) (_ []byte, err error) {
	for _, v := range values {
		if dst, err = appendTagged(dst, v, tagged.ModifiedUTF8); err != nil {
			break
		}
	}
	return dst, err
}

func appendTagged(dst []byte, value any, c tagged.Charset) ([]byte, error) {
	switch v := value.(type) {
	case Char:
		value = tagged.Char(v)
	case Map:
		dst, _ = tagged.AppendValue(dst, tagged.MapStart(len(v)), c)
		return appendTaggedEntries(dst, v, tagged.ModifiedUTF8)
	case List:
		dst, _ = tagged.AppendValue(dst, tagged.ListStart(len(v)), c)
		return appendTaggedValues(dst, v)
	}
	return tagged.AppendValue(dst, value, c)
}
