package message

import (
	"slices"
	"strings"
	"time"
)

// PropertyChoice says whether a reader gets properties, in an RFH2.
type PropertyChoice uint8

const (
	// CompatProperties gives all the properties if the message has a JMS header
	// or an application property, and otherwise none.
	CompatProperties PropertyChoice = iota
	// NoProperties gives the bare body. Only folders that are data, not
	// properties, still come in an RFH2.
	NoProperties
	// AllProperties gives all that there are.
	AllProperties
)

// absentBody is the element of the mcd folder that marks a null text.
const absentBody = "msgbody"

// ownFolder carries a correlation id that another provider made. In the jms
// folder, IBM's client would dead-letter the message for it.
const ownFolder = "waybill"

const defaultJMSPriority = 4

// Presented is a message as an MQ program gets it. Its data is Header followed
// by Body, and the descriptor describes the start of that.
type Presented struct {
	Descriptor
	Header []byte
	// Body is usually the message's own, and must not be changed.
	Body []byte
}

// Len returns the length of the data.
func (p *Presented) Len() int { return len(p.Header) + len(p.Body) }

// Data returns the data in one piece, which must not be changed.
func (p *Presented) Data() []byte {
	if len(p.Header) == 0 {
		return p.Body
	}
	return slices.Concat(p.Header, p.Body)
}

// Present is the reverse of Unpack. It builds Header in buf, which may be nil.
// A body that cannot be put in the Plain layout is presented as the bytes that
// it is.
func (m *Message) Present(choice PropertyChoice, buf []byte) Presented {
	m = m.plain()
	p := Presented{Descriptor: m.Descriptor, Header: buf[:0], Body: m.Body}
	show := choice == AllProperties || choice == CompatProperties && m.hasCompatProperties()
	if !show && !slices.ContainsFunc(m.Properties, Property.IsData) {
		return p
	}
	// Programs look for a dead-letter or transmission header at the very start.
	routing := findRouting(m.Content(), m.Body)
	rfh2 := Content{Form{routing.next.Encoding, UTF8}, FormatRFH2}
	w := beginRFH2(routing.appendWith(p.Header, m.Body, rfh2), rfh2.Form, routing.next)
	if show {
		m.writeProperties(&w)
	}
	for _, property := range m.Properties {
		if xml, ok := property.Value.(string); ok && property.IsData() {
			w.rawFolder(xml)
		}
	}
	if len(w.data) == w.start+rfh2FixedLen {
		return p
	}
	p.Header, p.Body = w.end(), m.Body[routing.length:]
	if routing.length == 0 {
		p.setContent(rfh2)
	}
	return p
}

func (m *Message) hasCompatProperties() bool {
	return m.JMS != JMS{} || slices.ContainsFunc(m.Properties, func(p Property) bool {
		return p.Folder == "" || p.Folder == "mcd" || p.Folder == "jms" || p.Folder == "mqext"
	})
}

func (m *Message) writeProperties(w *rfh2Writer) {
	w.openFolder("mcd")
	w.data = appendTextElement(w.data, "Msd", m.JMS.Body.String())
	w.data = appendTextElement(w.data, "Type", m.JMS.Type)
	if m.Layout == Absent && m.JMS.Body == TextBody {
		w.data = appendProperty(w.data, Property{Name: absentBody})
	}
	w.finishFolder("mcd", "mcd", m.Properties)

	w.openFolder("jms")
	w.data = m.appendJMSHeaders(w.data)
	w.finishFolder("jms", "jms", m.Properties)

	w.openFolder("usr")
	w.finishFolder("usr", "", m.Properties)

	w.openFolder("mqps")
	w.data = appendTextElement(w.data, "Top", m.Topic)
	if m.Retained {
		w.data = appendProperty(w.data, Property{Name: "Ret", Value: true})
	}
	w.finishFolder("mqps", "mqps", m.Properties)

	if isForeignID(m.JMS.CorrelationID) {
		w.openFolder(ownFolder)
		w.data = appendTextElement(w.data, "Cid", m.JMS.CorrelationID)
		w.closeFolder(ownFolder)
	}

	for rest := m.Properties; len(rest) > 0; {
		folder, run := rest[0].Folder, 1
		for run < len(rest) && rest[run].Folder == folder {
			run++
		}
		if folder != "" && folder != "mcd" && folder != "jms" && folder != "mqps" {
			w.openFolder(folder)
			w.finishFolder(folder, folder, rest[:run])
		}
		rest = rest[run:]
	}
}

// finishFolder writes the properties that have that Folder, and the end tag.
func (w *rfh2Writer) finishFolder(tag, folder string, properties Properties) {
	for _, p := range properties {
		if p.Folder == folder && !p.IsData() {
			w.data = appendProperty(w.data, p)
		}
	}
	w.closeFolder(tag)
}

func (m *Message) appendJMSHeaders(dst []byte) []byte {
	h := &m.JMS
	dst = appendDestination(dst, "Dst", h.Destination)
	dst = appendDestination(dst, "Rto", h.ReplyTo)
	dst = appendNumberElement(dst, "Tms", unixMillis(h.Timestamp))
	dst = appendNumberElement(dst, "Exp", unixMillis(h.Expiration))
	if !isForeignID(h.CorrelationID) {
		dst = appendTextElement(dst, "Cid", h.CorrelationID)
	}
	dst = appendTextElement(dst, "Gid", h.GroupID)
	dst = appendNumberElement(dst, "Seq", int64(h.GroupSeq))
	if h.Body == NotJMS {
		return dst
	}
	if m.Persistence != QueuePersistence {
		dst = appendNumberElement(dst, "Dlv", int64(m.Persistence.MQ())+1)
	}
	if m.Priority >= 0 && m.Priority != defaultJMSPriority {
		dst = append(dst, "<Pri>"...)
		dst = append(dst, '0'+byte(min(m.Priority, MaxPriority)))
		dst = append(dst, "</Pri>"...)
	}
	return dst
}

func appendDestination(dst []byte, name string, d Destination) []byte {
	if d.Kind == NoDestination {
		return dst
	}
	dst = appendStartTag(dst, name)
	for _, part := range d.uriParts() {
		dst = appendEscaped(dst, part)
	}
	return appendEndTag(dst, name)
}

func unixMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// appendProperty writes a dotted name as nested groups, except that of an
// application property, which JMS readers know by its whole name.
func appendProperty(dst []byte, p Property) []byte {
	name, groups := p.Name, []string(nil)
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && p.Folder != "" {
		name, groups = name[dot+1:], strings.Split(name[:dot], ".")
	}
	if c, ok := p.Value.(Char); ok {
		p.Value = string(rune(c)) // only bodies have the type
	}
	for _, group := range groups {
		dst = appendStartTag(dst, group)
	}
	dst = appendEndTag(appendTyped(appendName(append(dst, '<'), name), p.Value), name)
	for _, group := range slices.Backward(groups) {
		dst = appendEndTag(dst, group)
	}
	return dst
}
