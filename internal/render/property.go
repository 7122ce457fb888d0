package render

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"github.com/waybillmq/waybill/message"
)

// Property is a value with its Java type, which JSON alone would lose.
type Property struct {
	Folder string `json:"folder,omitempty"`
	Name   string `json:"name,omitempty"` // empty in a list
	Type   string `json:"type"`
	Value  any    `json:"value"`
}

func newProperties(properties []message.Property) []Property {
	views := make([]Property, len(properties))
	for i, p := range properties {
		views[i] = newProperty(p)
	}
	return views
}

func newProperty(p message.Property) Property {
	view := Property{Folder: p.Folder, Name: p.Name, Type: "null", Value: p.Value}
	switch v := p.Value.(type) {
	case string:
		view.Type = "string"
	case bool:
		view.Type = "boolean"
	case int8:
		view.Type = "byte"
	case int16:
		view.Type = "short"
	case int32:
		view.Type = "int"
	case int64:
		view.Type = "long"
	case float32:
		view.Type, view.Value = "float", jsonFloat(v)
	case float64:
		view.Type, view.Value = "double", jsonFloat(v)
	case []byte:
		view.Type, view.Value = "bytes", hex.EncodeToString(v)
	case message.Char:
		view.Type, view.Value = "char", string(rune(v))
	case message.Map:
		view.Type, view.Value = "map", newProperties(v)
	case message.List:
		items := make([]Property, len(v))
		for i, item := range v {
			items[i] = newProperty(message.Property{Value: item})
		}
		view.Type, view.Value = "list", items
	}
	return view
}

// jsonFloat turns the numbers that JSON lacks into text.
func jsonFloat[T float32 | float64](number T) any {
	if wide := float64(number); math.IsNaN(wide) || math.IsInf(wide, 0) {
		return fmt.Sprint(number)
	}
	return number
}

// String returns the value as a person would write it.
func (p Property) String() string {
	switch value := p.Value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(value)
	case []Property:
		items := make([]string, len(value))
		for i, item := range value {
			if items[i] = item.String(); p.Type == "map" {
				items[i] = item.Name + "=" + items[i]
			}
		}
		return fmt.Sprint(items)
	}
	return fmt.Sprint(p.Value)
}
