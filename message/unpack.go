package message

import (
	"errors"
	"slices"
	"strconv"
	"time"
)

// maxProperties bounds what the RFH2s of one message may hold.
const maxProperties = 1 << 16

var errTooManyProperties = errors.New("too many properties")

// Unpack takes apart MQ message data. On entry the descriptor is the MQMD's and
// Body is the data. Each RFH2 at its start, or behind a dead-letter or
// transmission header, moves into JMS and Properties, and the descriptor then
// describes what is left. An RFH2 that cannot be read stays in Body, with all
// that follows it, so no byte is lost.
func (m *Message) Unpack() {
	if m.Format != FormatRFH2 && !m.Format.isRouting() {
		return
	}
	routing := findRouting(m.Content(), m.Body)
	content, rest := routing.next, m.Body[routing.length:]
	for content.Format == FormatRFH2 {
		var room [8]string
		h, after, err := parseRFH2(rest, content.Form, room[:0])
		if err != nil || !m.takeFolders(h.Folders) {
			break
		}
		content, rest = h.Next, after
	}
	switch {
	case routing.length == 0:
		m.setContent(content)
		m.Body = rest
	case routing.length+len(rest) < len(m.Body):
		m.Body = append(routing.appendWith(nil, m.Body, content), rest...)
	}
	if m.Layout == Absent && len(m.Body) > 0 {
		m.Layout = Plain
	}
	m.alignCorrelID()
}

// alignCorrelID makes the descriptor agree with IDFromJMS, by which selectors
// find the message, unless the sender gave it an unrelated id.
func (m *Message) alignCorrelID() {
	var cut ID
	if copy(cut[:], m.JMS.CorrelationID) > 0 && (m.CorrelID == cut || m.CorrelID.IsZero()) {
		m.CorrelID = IDFromJMS(m.JMS.CorrelationID)
	}
}

// takeFolders takes all the folders of a header, or none.
func (m *Message) takeFolders(folders []string) bool {
	before := *m
	for _, folder := range folders {
		if m.takeFolder(folder) != nil {
			*m = before
			return false
		}
	}
	return true
}

func (m *Message) takeFolder(xml string) error {
	s := xmlScanner(xml)
	var root element
	if !s.startTag(&root) {
		return errXML
	}
	if root.content != "properties" && !isPropertyFolder(root.name) {
		return m.addProperty(Property{Folder: root.name, Value: xml})
	}
	folder := root.name
	if folder == "usr" {
		folder = ""
	}
	return s.leaves(&root, func(e element) error {
		if folder != "" && m.takeHeader(folder, &e) {
			return nil
		}
		value, err := e.value()
		if err != nil {
			return err
		}
		return m.addProperty(Property{folder, e.name, value})
	})
}

func (m *Message) addProperty(p Property) error {
	if len(m.Properties) >= maxProperties {
		return errTooManyProperties
	}
	if m.Properties == nil {
		m.Properties = make(Properties, 0, 4)
	}
	m.Properties = append(m.Properties, p)
	return nil
}

// takeHeader reports whether the element has a field of its own in the model.
func (m *Message) takeHeader(folder string, e *element) bool {
	if e.isNil {
		if folder != "mcd" || e.name != absentBody {
			return false
		}
		m.Layout = Absent
		return true
	}
	text := unescape(e.text)
	switch {
	case text == "":
		return false
	case folder == "jms", folder == ownFolder && e.name == "Cid":
		return m.takeJMSHeader(e.name, text)
	case folder == "mcd" && e.name == "Msd":
		body := slices.Index(bodyTypeNames[:], text)
		m.JMS.Body = BodyType(max(body, 0))
		return body > 0
	case folder == "mcd" && e.name == "Type":
		m.JMS.Type = text
	case folder == "mqps" && e.name == "Top":
		m.Topic = text
	case folder == "mqps" && e.name == "Ret":
		m.Retained, _ = strconv.ParseBool(text)
	default:
		return false
	}
	return true
}

func (m *Message) takeJMSHeader(name, text string) bool {
	switch name {
	case "Dst":
		m.JMS.Destination = ParseDestination(text)
	case "Rto":
		m.JMS.ReplyTo = ParseDestination(text)
	case "Cid":
		m.JMS.CorrelationID = text
	case "Gid":
		m.JMS.GroupID = text
	case "Tms":
		return takeMillis(&m.JMS.Timestamp, text)
	case "Exp":
		return takeMillis(&m.JMS.Expiration, text)
	case "Seq":
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return false
		}
		m.JMS.GroupSeq = int32(n)
	case "Dlv", "Pri": // the descriptor has the values that took effect
	default:
		return false
	}
	return true
}

func takeMillis(field *time.Time, text string) bool {
	n, err := strconv.ParseInt(text, 10, 64)
	if err == nil && n != 0 {
		*field = time.UnixMilli(n)
	}
	return err == nil
}
