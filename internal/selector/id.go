package selector

import (
	"strings"

	"github.com/waybillmq/waybill/message"
)

// An id has two forms: the text that a JMS sender gave, if any, and the 24 bytes
// in the descriptor.
type idField uint8

const (
	messageIDField idField = iota
	correlIDField
	groupIDField
)

func (f idField) of(m subject) (text string, id *message.ID) {
	switch f {
	case messageIDField:
		return m.JMS.MessageID, &m.ID
	case correlIDField:
		return m.JMS.CorrelationID, &m.CorrelID
	default:
		return m.JMS.GroupID, &m.GroupID
	}
}

// An idName is an id under its JMS name, or if raw under its MQMD name.
type idName struct {
	field idField
	raw   bool
}

func (n idName) eval(m subject) value {
	switch text, id := n.field.of(m); {
	case n.raw:
		return bytesValue(id[:])
	case text != "":
		return textValue(text)
	case id.IsZero():
		return value{}
	default:
		return value{kind: hexID, bytes: id[:]}
	}
}

// idEquals compares an id with a literal by the descriptor, which the queue
// indexes. So 'order-7' also finds a reply from a program that knows no JMS.
type idEquals struct {
	idName
	id message.ID
	// text, if set, must also equal the sender's text, since texts can share an id.
	text string
	// textAlone leaves the descriptor out: a copy of a message keeps the JMS id
	// that its sender chose, but may have a new one in the descriptor.
	textAlone bool
}

// equalTo returns nil if the literal is not of the id's type.
func (n idName) equalTo(v value) *idEquals {
	e := &idEquals{idName: n}
	switch {
	case n.raw && v.bytes != nil && len(v.bytes) <= len(e.id):
		copy(e.id[:], v.bytes)
	case !n.raw && v.kind == text:
		e.id, e.text = message.IDFromJMS(v.text), v.text
		if n.field == messageIDField {
			if e.textAlone = !strings.EqualFold(e.id.JMS(), v.text); !e.textAlone {
				e.text = "" // IBM's client shows every message id in hexadecimal
			}
		}
	default:
		return nil
	}
	return e
}

func (e *idEquals) eval(m subject) value {
	text, id := e.field.of(m)
	switch {
	case !e.raw && text == "" && id.IsZero():
		return value{}
	case e.textAlone:
		return booleanValue(text == e.text)
	default:
		return booleanValue(*id == e.id && e.agreesWith(text))
	}
}

// agreesWith checks the sender's text of an id that is equal in the descriptor.
// IBM's client can show and quote an id that ActiveMQ's made only in hexadecimal,
// so either side may have that spelling.
func (e *idEquals) agreesWith(text string) bool {
	if e.text == "" || text == "" || text == e.text {
		return true
	}
	var room idText
	inHex := room.spell(value{bytes: e.id[:]})
	return text == string(inHex) || e.text == string(inHex) && strings.HasPrefix(text, "ID:")
}
