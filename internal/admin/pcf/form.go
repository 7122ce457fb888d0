package pcf

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// respond returns the bodies of the replies to a request, written in the
// request's own byte order and character set, and why it failed if it did.
func respond(body []byte, form message.Form, run runner) ([][]byte, error) {
	order := orderOf(form.Encoding)
	request, err := decode(body, order)
	if err == nil {
		err = decodeTexts(request, form)
	}
	responses := failed(request.command, err)
	if err == nil {
		responses, err = answer(request, run)
	}
	responses[len(responses)-1].control = controlLast
	bodies := make([][]byte, len(responses))
	for i, response := range responses {
		response.typ, response.sequence = typeResponse, int32(i+1)
		response.version = min(max(request.version, 1), latestVersion)
		encodeTexts(response, form)
		bodies[i] = response.encode(order)
	}
	return bodies, err
}

func orderOf(encoding message.Encoding) byteOrder {
	const integerBits = 0xF
	if encoding&integerBits == message.LittleEndian&integerBits {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

func (p parameter) isText() bool {
	return p.kind == kindString || p.kind == kindStrings || p.kind == kindStringFilter
}

// decodeTexts turns the packet's texts into UTF-8 without padding.
func decodeTexts(request packet, form message.Form) error {
	for _, p := range request.parameters {
		if !p.isText() {
			continue
		}
		own := message.Form{Encoding: form.Encoding, CCSID: cmp.Or(message.CCSID(p.ccsid), form.CCSID)}
		for i, text := range p.texts {
			decoded, err := own.Decode([]byte(text))
			if err != nil {
				return object.Errorf(object.SourceCCSIDError, "parameter %d: %v", p.id, err)
			}
			unterminated, _, _ := strings.Cut(string(decoded), "\x00")
			p.texts[i] = strings.TrimRight(unterminated, " ")
		}
	}
	return nil
}

// encodeTexts turns the packet's texts from UTF-8 into the given form. A
// parameter that would lose a character, or whose items differ in length, stays
// in UTF-8 and says so.
func encodeTexts(response packet, form message.Form) {
	for i := range response.parameters {
		p := &response.parameters[i]
		if !p.isText() {
			continue
		}
		if encoded, ok := encodeEvenly(p.texts, form); ok {
			p.texts, p.ccsid = encoded, int32(form.CCSID)
			continue
		}
		p.ccsid = int32(message.UTF8)
		width := 0
		for _, text := range p.texts {
			width = max(width, len(text))
		}
		for j, text := range p.texts {
			p.texts[j] = pad(text, " ", width)
		}
	}
}

func encodeEvenly(texts []string, form message.Form) ([]string, bool) {
	encoded := make([]string, len(texts))
	for i, text := range texts {
		b, err := form.Encode([]byte(text))
		if encoded[i] = string(b); err != nil || len(b) != len(encoded[0]) {
			return nil, false
		}
	}
	return encoded, true
}
