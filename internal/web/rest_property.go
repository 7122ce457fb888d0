package web

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/waybillmq/waybill/message"
)

// The property header is a list of name;value;type, parted by commas. A name or
// value may be in double quotes, within which a backslash escapes a quote or itself.
const propertyPart = `\s*("(?:[^"\\]|\\.)*"|[^;,"]*?)\s*`

var (
	propertyItem = regexp.MustCompile(`^` + propertyPart + `;` + propertyPart + `(?:;\s*(\w+)\s*)?(?:,|$)`)
	escaper      = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	unescaper    = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
)

func parseProperties(header string) (properties message.Properties, err error) {
	seen := map[string]bool{}
	for header != "" {
		parts := propertyItem.FindStringSubmatch(header)
		if parts == nil || !utf8.ValidString(parts[0]) {
			return nil, badValue(propertyHeader, header, `a list such as colour;"red";string,size;5;integer`)
		}
		name := unquote(parts[1])
		if name == "" || seen[name] {
			return nil, badValue(propertyHeader, parts[0], "a list in which each property has a name of its own")
		}
		value, err := parseValue(unquote(parts[2]), strings.ToLower(cmp.Or(parts[3], "string")))
		if err != nil {
			return nil, badValue(propertyHeader, parts[0], "a value that fits its type: string, boolean, byte, short, integer, long, float or double")
		}
		properties = append(properties, message.Property{Name: name, Value: value})
		seen[name], header = true, header[len(parts[0]):]
	}
	return properties, nil
}

func quote(text string) string { return `"` + escaper.Replace(text) + `"` }

func unquote(part string) string {
	if !strings.HasPrefix(part, `"`) {
		return part
	}
	return unescaper.Replace(part[1 : len(part)-1])
}

func parseValue(text, kind string) (any, error) {
	switch kind {
	case "string":
		return text, nil
	case "boolean":
		return strconv.ParseBool(text)
	case "byte":
		return parseInt[int8](text, 8)
	case "short":
		return parseInt[int16](text, 16)
	case "integer":
		return parseInt[int32](text, 32)
	case "long":
		return parseInt[int64](text, 64)
	case "float":
		number, err := strconv.ParseFloat(text, 32)
		return float32(number), err
	case "double":
		return strconv.ParseFloat(text, 64)
	}
	return nil, errors.ErrUnsupported
}

func parseInt[T int8 | int16 | int32 | int64](text string, bits int) (T, error) {
	number, err := strconv.ParseInt(text, 10, bits)
	return T(number), err
}

// formatProperties lists the application's properties by name.
func formatProperties(properties message.Properties) string {
	var items []string
	for _, p := range properties {
		if p.Folder != "" || p.Value == nil {
			continue
		}
		name := p.Name
		if strings.ContainsAny(name, "\";, \t") {
			name = quote(name)
		}
		items = append(items, name+";"+formatValue(p.Value))
	}
	slices.Sort(items)
	return strings.Join(items, ",")
}

// formatValue writes a value of a type that the header lacks as a string.
func formatValue(value any) string {
	text := fmt.Sprint(value)
	switch value := value.(type) {
	case bool:
		return text + ";boolean"
	case int8:
		return text + ";byte"
	case int16:
		return text + ";short"
	case int32:
		return text + ";integer"
	case int64:
		return text + ";long"
	case float32:
		return text + ";float"
	case float64:
		return text + ";double"
	case []byte:
		text = fmt.Sprintf("%x", value)
	case message.Char:
		text = string(rune(value))
	}
	return quote(text) + ";string"
}
