package message

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/waybillmq/waybill/internal/tagged"
)

// MaxInflated is the most that a Deflated body may grow to, in bytes.
const MaxInflated = 100 << 20

// OpenWire puts a 32-bit length before compressed bytes, and before text.
const lengthPrefixLen = 4

// ErrBody reports a body that is not what its message says it is.
var ErrBody = errors.New("malformed body")

// PlainBody returns the body in the Plain layout, which is Body itself unless an
// OpenWire client sent it compressed or as a map or stream.
func (m *Message) PlainBody() ([]byte, error) {
	if m.hasPlainBody() {
		return m.Body, nil
	}
	switch m.JMS.Body {
	case MapBody:
		entries, err := m.Map()
		if err != nil {
			return nil, err
		}
		return m.Form().Encode(appendMapXML(nil, entries))
	case StreamBody:
		values, err := m.Stream()
		if err != nil {
			return nil, err
		}
		return m.Form().Encode(appendStreamXML(nil, values))
	}
	data, err := m.inflated()
	if err != nil || m.JMS.Body != TextBody {
		return data, err
	}
	return m.Form().Encode(tagged.Standard(afterLength(data)))
}

// hasPlainBody is false for an absent map or stream, which IBM's client can read
// only as an empty one.
func (m *Message) hasPlainBody() bool {
	return m.Layout == Plain || m.Layout == Absent && m.JMS.Body != MapBody && m.JMS.Body != StreamBody
}

// plain returns m, or a copy of it, with a body that needs no other layout. A
// malformed body becomes bytes.
func (m *Message) plain() *Message {
	if m.hasPlainBody() {
		return m
	}
	converted := *m
	converted.Layout = Plain
	if body, err := m.PlainBody(); err == nil {
		converted.Body = body
	} else {
		converted.JMS.Body, converted.Format = BytesBody, FormatNone
	}
	return &converted
}

// TaggedBody returns a map or stream body in the Tagged layout.
func (m *Message) TaggedBody() ([]byte, error) {
	switch {
	case m.Layout != Plain:
		return m.inflated()
	case m.JMS.Body == MapBody:
		entries, err := m.Map()
		if err != nil {
			return nil, err
		}
		return Properties(entries).AppendTagged(nil)
	default:
		values, err := m.Stream()
		if err != nil {
			return nil, err
		}
		return appendTaggedValues(nil, values)
	}
}

func (m *Message) inflated() ([]byte, error) {
	data := m.Body
	if m.Layout != Deflated {
		return data, nil
	}
	if m.JMS.Body == BytesBody {
		data = afterLength(data)
	}
	r, err := zlib.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, MaxInflated+1))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBody, err)
	}
	if len(data) > MaxInflated {
		return nil, fmt.Errorf("%w: it inflates to more than %d bytes", ErrBody, MaxInflated)
	}
	return data, nil
}

func afterLength(data []byte) []byte { return data[min(len(data), lengthPrefixLen):] }

// TextBytes returns the body as UTF-8, which is Body itself if it is that already.
func (m *Message) TextBytes() ([]byte, error) {
	body, err := m.PlainBody()
	if err != nil {
		return nil, err
	}
	return m.Form().Decode(body)
}

// Text returns the body as a string.
func (m *Message) Text() (string, error) {
	text, err := m.TextBytes()
	return string(text), err
}

// Map returns the entries of a map body, in any layout.
func (m *Message) Map() (entries Map, err error) {
	if m.Layout != Plain {
		data, err := m.inflated()
		if err != nil {
			return nil, err
		}
		properties, err := ParseTagged(data)
		return Map(properties), err
	}
	err = m.xmlValues("map", func(e element, value any) {
		if e.hasKey { // the older style has the name in the tag
			e.name = strings.ReplaceAll(e.key, "&quot;", `"`)
		}
		entries = append(entries, Property{Name: e.name, Value: value})
	})
	return entries, err
}

// Stream returns the values of a stream body, in any layout.
func (m *Message) Stream() (values List, err error) {
	if m.Layout != Plain {
		data, err := m.inflated()
		if err != nil {
			return nil, err
		}
		return parseTaggedStream(data)
	}
	err = m.xmlValues("stream", func(_ element, value any) { values = append(values, value) })
	return values, err
}

func (m *Message) xmlValues(rootName string, add func(element, any)) error {
	text, err := m.Text()
	if err != nil || text == "" {
		return err
	}
	s := xmlScanner(text)
	var root element
	if !s.startTag(&root) || root.name != rootName {
		return fmt.Errorf("%w: it is not a %s", ErrBody, rootName)
	}
	count := 0
	err = s.leaves(&root, func(e element) error {
		if count++; count > tagged.MaxValues {
			return tagged.ErrTooMany
		}
		value, err := e.value()
		add(e, value)
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBody, err)
	}
	return nil
}

func appendMapXML(dst []byte, entries Map) []byte {
	dst = append(dst, "<map>"...)
	for _, entry := range entries {
		// IBM's client neither escapes nor unescapes a name, so only what would end it is escaped.
		dst = append(append(dst, `<elt name="`...), strings.ReplaceAll(entry.Name, `"`, "&quot;")...)
		dst = append(dst, '"')
		dst = append(appendTyped(dst, entry.Value), "</elt>"...)
	}
	return append(dst, "</map>"...)
}

func appendStreamXML(dst []byte, values List) []byte {
	dst = append(dst, "<stream>"...)
	for _, value := range values {
		dst = append(appendTyped(append(dst, "<elt"...), value), "</elt>"...)
	}
	return append(dst, "</stream>"...)
}

// NewText returns a text message.
func NewText(text string) *Message { return newMessage(TextBody, []byte(text)) }

// NewBytes returns a message whose body is data, which it does not copy.
func NewBytes(data []byte) *Message { return newMessage(BytesBody, data) }

// NewMap returns a message that JMS readers get as a MapMessage. A value of a
// type that Property does not list becomes the string that it prints as.
func NewMap(entries Map) *Message { return newMessage(MapBody, appendMapXML(nil, entries)) }

// NewStream returns a message that JMS readers get as a StreamMessage.
func NewStream(values List) *Message { return newMessage(StreamBody, appendStreamXML(nil, values)) }

func newMessage(t BodyType, body []byte) *Message {
	m := &Message{Descriptor: NewDescriptor(), JMS: JMS{Body: t}, Body: body}
	m.FillDescriptor()
	return m
}
