package message

// Property is one named value.
type Property struct {
	// Folder is the RFH2 folder that holds the property. It is empty for an
	// application's own properties, which an RFH2 keeps in usr.
	Folder string
	// Name is empty for a folder that is data and not properties, such as psc.
	// Value is then the XML of the whole folder.
	Name string
	// Value is nil, bool, int8, int16, int32, int64, float32, float64, string
	// or []byte. OpenWire senders can add Char, Map and List. The Go client
	// also takes an int, and sends it as an int64.
	Value any
}

// Properties keeps properties in the order in which they were set.
type Properties []Property

// Char is a Java char: one UTF-16 code unit.
type Char uint16

// Map is a nested set of named values. Its entries have no Folder.
type Map []Property

// List is a nested sequence of values.
type List []any

// Get returns the application property of that name.
func (ps Properties) Get(name string) (value any, ok bool) {
	for _, p := range ps {
		if p.Folder == "" && p.Name == name {
			return p.Value, true
		}
	}
	return nil, false
}

// With returns a copy in which the application property has that value.
func (ps Properties) With(name string, value any) Properties {
	return append(ps.Without(name), Property{Name: name, Value: value})
}

// Without returns a copy that lacks the application property.
func (ps Properties) Without(name string) Properties {
	kept := make(Properties, 0, len(ps)+1)
	for _, p := range ps {
		if p.Folder != "" || p.Name != name {
			kept = append(kept, p)
		}
	}
	return kept
}

// IsData reports whether p holds a whole folder that is not properties.
func (p Property) IsData() bool { return p.Name == "" && p.Folder != "" }

// FullName returns the name with its folder, as in "mqps.Sud". An application
// property has only its name.
func (p Property) FullName() string {
	if p.Folder == "" || p.Name == "" {
		return p.Folder + p.Name
	}
	return p.Folder + "." + p.Name
}

func entriesSize(entries []Property) (size int) {
	for _, p := range entries {
		size += len(p.Folder) + len(p.Name) + valueSize(p.Value)
	}
	return size
}

// valueSize is never zero, so that no value is free of the length limit.
func valueSize(value any) int {
	switch v := value.(type) {
	case string:
		return max(len(v), 1)
	case []byte:
		return max(len(v), 1)
	case int16, Char:
		return 2
	case int32, float32:
		return 4
	case int64, float64:
		return 8
	case Map:
		return 4 + entriesSize(v)
	case List:
		size := 4
		for _, item := range v {
			size += valueSize(item)
		}
		return size
	default:
		return 1
	}
}
