package msgcodec

import (
	"encoding/binary"
	"fmt"
	"math"

	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// maxDepth bounds how deep maps and lists nest.
const maxDepth = 100

// The byte before each property value.
const (
	tagNil byte = iota
	tagBool
	tagInt8
	tagInt16
	tagInt32
	tagInt64
	tagFloat32
	tagFloat64
	tagString
	tagBytes
	tagChar
	tagMap
	tagList
)

// Check reports a property value that cannot be stored.
func Check(properties message.Properties) error {
	for _, p := range properties {
		if err := checkValue(p.Value, 0); err != nil {
			return fmt.Errorf("property %q %w", p.Name, err)
		}
	}
	return nil
}

func checkValue(value any, depth int) (err error) {
	if depth > maxDepth {
		return fmt.Errorf("nests deeper than %d", maxDepth)
	}
	switch value := value.(type) {
	case nil, bool, int8, int16, int32, int64, float32, float64, string, []byte, message.Char:
	case message.Map:
		for i := 0; i < len(value) && err == nil; i++ {
			err = checkValue(value[i].Value, depth+1)
		}
	case message.List:
		for i := 0; i < len(value) && err == nil; i++ {
			err = checkValue(value[i], depth+1)
		}
	default:
		err = fmt.Errorf("has the type %T, which no message can carry", value)
	}
	return err
}

func appendProperties(b []byte, properties []message.Property) []byte {
	b = v.AppendCount(b, len(properties))
	for _, p := range properties {
		b = v.AppendBytes(b, p.Folder)
		b = v.AppendBytes(b, p.Name)
		b = appendValue(b, p.Value)
	}
	return b
}

func readProperties(r *v.Reader, depth int) []message.Property {
	var properties []message.Property
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		properties = append(properties, message.Property{Folder: r.Text(), Name: r.Text(), Value: readValue(r, depth)})
	}
	return properties
}

func appendValue(b []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(b, tagNil)
	case bool:
		return v.AppendBool(append(b, tagBool), value)
	case int8:
		return v.AppendInt(append(b, tagInt8), value)
	case int16:
		return v.AppendInt(append(b, tagInt16), value)
	case int32:
		return v.AppendInt(append(b, tagInt32), value)
	case int64:
		return v.AppendInt(append(b, tagInt64), value)
	case float32:
		return binary.LittleEndian.AppendUint32(append(b, tagFloat32), math.Float32bits(value))
	case float64:
		return binary.LittleEndian.AppendUint64(append(b, tagFloat64), math.Float64bits(value))
	case string:
		return v.AppendBytes(append(b, tagString), value)
	case []byte:
		return v.AppendBytes(append(b, tagBytes), value)
	case message.Char:
		return v.AppendUint(append(b, tagChar), value)
	case message.Map:
		return appendProperties(append(b, tagMap), value)
	case message.List:
		b = v.AppendCount(append(b, tagList), len(value))
		for _, item := range value {
			b = appendValue(b, item)
		}
		return b
	}
	panic(fmt.Sprintf("msgcodec: unchecked property value of type %T", value))
}

func readValue(r *v.Reader, depth int) any {
	if depth > maxDepth {
		r.Fail(v.ErrMalformed)
	}
	switch byte(r.Below(int(tagList) + 1)) {
	case tagBool:
		return r.Bool()
	case tagInt8:
		return int8(r.Int())
	case tagInt16:
		return int16(r.Int())
	case tagInt32:
		return int32(r.Int())
	case tagInt64:
		return r.Int()
	case tagFloat32:
		return math.Float32frombits(r.Uint32())
	case tagFloat64:
		return math.Float64frombits(r.Uint64())
	case tagString:
		return r.Text()
	case tagBytes:
		return r.Bytes()
	case tagChar:
		return message.Char(r.Uint())
	case tagMap:
		return message.Map(readProperties(r, depth+1))
	case tagList:
		var list message.List
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			list = append(list, readValue(r, depth+1))
		}
		return list
	}
	return nil
}
