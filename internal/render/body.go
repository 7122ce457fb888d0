// Package render shows messages to people and to scripts: as amqsbcg's dump, as
// a readable description, and as JSON.
package render

import (
	"unicode/utf8"

	"github.com/waybillmq/waybill/message"
)

// Body returns the bytes that an MQ application would read after any RFH2. A
// body that cannot be brought into that layout is returned as it is stored.
func Body(m *message.Message) []byte {
	if body, err := m.PlainBody(); err == nil {
		return body
	}
	return m.Body
}

// Text returns a text body as UTF-8, and any other as Body does.
func Text(m *message.Message) []byte {
	text, _ := asText(m, Body(m))
	return text
}

// asText returns body itself and false if it is not text. It also does so
// rather than replace a character, as its reader may be taking the only copy.
func asText(m *message.Message, body []byte) ([]byte, bool) {
	if m.Format == message.FormatString {
		if text, err := message.ConvertText(body, m.Form(), message.Form{CCSID: message.UTF8}); err == nil {
			return text, true
		}
	}
	return body, false
}

// AsText returns a body as UTF-8, and false if it is not text or not valid in its character set.
func AsText(m *message.Message) ([]byte, bool) {
	body, err := m.PlainBody()
	text, ok := asText(m, body)
	return text, err == nil && ok && utf8.Valid(text)
}
