package web

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/render"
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

// propertyTypes gives the Java type for each of the header's.
var propertyTypes = map[string]string{
	"": "string", "string": "string", "boolean": "boolean", "byte": "byte", "short": "short",
	"integer": "int", "long": "long", "float": "float", "double": "double",
}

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
		value, err := render.ParseValue(propertyTypes[strings.ToLower(parts[3])], unquote(parts[2]))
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

// formatProperties lists the application's properties by name.
func formatProperties(properties message.Properties) string {
	var items []string
	for _, p := range properties {
		if p.Folder != "" || p.Value == nil {
			continue
		}
		name := p.Name
		if strings.ContainsAny(name, `";,`) || strings.ContainsFunc(name, unicode.IsSpace) {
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
