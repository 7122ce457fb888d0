// Package pcf is the programmable command format: its codec, and the command
// server that answers it on SYSTEM.ADMIN.COMMAND.QUEUE.
package pcf

import (
	"encoding/binary"

	"github.com/waybillmq/waybill/internal/object"
)

// A message is a header and its parameters. Every number is a 32-bit integer
// in the byte order of the message, and every parameter is padded to a multiple
// of four bytes.
//
//	header         type, length, version, command, sequence, control, completion, reason, count
//	any parameter  kind, length, id, then:
//	  integer        value
//	  integer list   count, values
//	  string         CCSID, length, bytes
//	  string list    CCSID, count, length of each, bytes
//	  byte string    length, bytes
//	  a filter       operator, then as the integer, string or byte string

// Types of message.
const (
	typeCommand         = 1
	typeResponse        = 2
	typeExtendedCommand = 16
)

// kind is a parameter's structure.
type kind int32

const (
	kindInt          kind = 3
	kindString       kind = 4
	kindInts         kind = 5
	kindStrings      kind = 6
	kindBytes        kind = 9
	kindIntFilter    kind = 13
	kindStringFilter kind = 14
	kindBytesFilter  kind = 15
)

const (
	headerLength  = 36
	latestVersion = 3
	// maxParameters is well above what any command takes.
	maxParameters = 1000
)

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// packet is a command or a response.
type packet struct {
	typ, version, command, sequence, control, completion, reason int32
	parameters                                                   []parameter
}

// parameter holds its value in ints or texts, which have one item unless it is a list.
type parameter struct {
	kind     kind
	id       int32
	operator int32 // of a filter
	ccsid    int32 // of texts; zero means the message's
	ints     []int32
	texts    []string // not converted, and padded as on the wire
}

func (p parameter) isFilter() bool { return p.kind >= kindIntFilter && p.kind <= kindBytesFilter }

// decode reads a packet. After an error the packet holds what was read of the header.
func decode(data []byte, order byteOrder) (packet, error) {
	r := reader{rest: data, order: order}
	var p packet
	p.typ = r.int()
	length := r.int()
	p.version, p.command, p.sequence, p.control, p.completion, p.reason = r.int(), r.int(), r.int(), r.int(), r.int(), r.int()
	count := r.int()
	switch {
	case r.short || length != headerLength:
		return p, object.PCFLengthError
	case p.version < 1 || p.version > latestVersion:
		return p, object.PCFVersionError
	case count < 0 || count > maxParameters:
		return p, object.PCFParameterCountError
	}
	for range count {
		parameter, err := r.parameter()
		if err != nil {
			return p, err
		}
		p.parameters = append(p.parameters, parameter)
	}
	return p, nil
}

// reader yields zeros once it has run short.
type reader struct {
	rest  []byte
	order byteOrder
	short bool
}

func (r *reader) parameter() (parameter, error) {
	p := parameter{kind: kind(r.int())}
	body := reader{rest: r.take(int(r.int()) - 8), order: r.order}
	p.id = body.int()
	if p.isFilter() {
		p.operator = body.int()
	}
	switch p.kind {
	case kindInt, kindIntFilter:
		p.ints = []int32{body.int()}
	case kindInts:
		for range body.count(body.int(), 4) {
			p.ints = append(p.ints, body.int())
		}
	case kindString, kindStringFilter:
		p.ccsid = body.int()
		fallthrough
	case kindBytes, kindBytesFilter:
		p.texts = []string{string(body.take(int(body.int())))}
	case kindStrings:
		p.ccsid = body.int()
		count, length := body.int(), body.int()
		for range body.count(count, length) {
			p.texts = append(p.texts, string(body.take(int(length))))
		}
	default:
		if !r.short {
			return p, object.PCFStructureTypeError
		}
	}
	if r.short || body.short {
		return p, object.PCFMessageLengthError
	}
	return p, nil
}

func (r *reader) take(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.rest, r.short = nil, true
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) int() int32 {
	if b := r.take(4); b != nil {
		return int32(r.order.Uint32(b))
	}
	return 0
}

// count returns how many items of a list to read: none, unless they are all
// there. Empty items take no room and say nothing, so they are dropped.
func (r *reader) count(count, itemLength int32) int {
	if count < 0 || itemLength < 0 || int64(count)*int64(itemLength) > int64(len(r.rest)) {
		r.short = true
		return 0
	}
	if itemLength == 0 {
		return 0
	}
	return int(count)
}

// encode returns the packet's bytes. The texts of a list must be of one length.
func (p packet) encode(order byteOrder) []byte {
	w := writer{order: order}
	w.ints(p.typ, headerLength, p.version, p.command, p.sequence, p.control, p.completion, p.reason, int32(len(p.parameters)))
	for _, parameter := range p.parameters {
		w.parameter(parameter)
	}
	return w.data
}

type writer struct {
	data  []byte
	order byteOrder
}

func (w *writer) parameter(p parameter) {
	start := len(w.data)
	w.ints(int32(p.kind), 0, p.id)
	if p.isFilter() {
		w.ints(p.operator)
	}
	var length int32
	if len(p.texts) > 0 {
		length = int32(len(p.texts[0]))
	}
	switch p.kind {
	case kindInts:
		w.ints(int32(len(p.ints)))
	case kindString, kindStringFilter:
		w.ints(p.ccsid, length)
	case kindStrings:
		w.ints(p.ccsid, int32(len(p.texts)), length)
	case kindBytes, kindBytesFilter:
		w.ints(length)
	}
	w.ints(p.ints...)
	for _, text := range p.texts {
		w.data = append(w.data, text...)
	}
	w.data = append(w.data, make([]byte, -len(w.data)&3)...)
	w.order.PutUint32(w.data[start+4:], uint32(len(w.data)-start))
}

func (w *writer) ints(numbers ...int32) {
	for _, n := range numbers {
		w.data = w.order.AppendUint32(w.data, uint32(n))
	}
}
