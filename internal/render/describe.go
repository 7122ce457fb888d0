package render

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/waybillmq/waybill/internal/printable"
	"github.com/waybillmq/waybill/message"
)

// How much of a body is shown unless all of it is asked for.
const (
	shortTextChars = 2000
	shortBytes     = 256
)

const labelWidth = 16

// Describe writes the view for a person. Unless full, it shortens a long body.
func (v *View) Describe(w *bufio.Writer, number int, full bool) {
	fmt.Fprintf(w, "Message %d\n", number)
	field := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				writeStrings(w, "  ", label, strings.Repeat(" ", labelWidth-len(label)), printable.Line(line), "\n")
				label = ""
			}
		}
	}
	d := v.Descriptor
	field("Id", v.MessageID)
	field("Correlation id", v.CorrelationID)
	field("Put", v.origin())
	field("Delivery", v.delivery())
	field("Expires", v.Expires.String())
	field("Destination", v.Destination)
	field("Reply to", v.ReplyTo)
	field("JMS type", v.JMSType)
	if v.GroupID != "" {
		field("Group", fmt.Sprintf("%s, number %d", v.GroupID, v.GroupSeq))
	}
	if d.Report != 0 || d.Feedback != 0 {
		field("Reports", fmt.Sprintf("options %#x, feedback %d", d.Report, d.Feedback))
	}
	if v.DeadLetter != nil {
		field("Dead letter", "for "+v.DeadLetter.Destination, v.DeadLetter.Cause)
	}
	field("Format", fmt.Sprintf("%s, CCSID %d, encoding %d", cmp.Or(d.Format, "none"), d.CCSID, d.Encoding))
	field("Properties", v.propertyLines()...)
	field("RFH2 folders", v.Folders...)
	if v.SeesRFH2 {
		field("Non-JMS reader", "gets an RFH2 before the body")
	} else {
		field("Non-JMS reader", "gets no RFH2")
	}
	field("Body", fmt.Sprintf("%s, %d bytes", v.BodyType, v.Length))
	v.describeBody(w, full)
	fmt.Fprintln(w)
}

func (v *View) origin() string {
	text := v.PutTime.String()
	if user := v.Descriptor.UserID; user != "" {
		text += " by " + user
	}
	if program := v.Descriptor.PutApplName; program != "" {
		text += " from " + program
	}
	return strings.TrimSpace(text)
}

func (v *View) delivery() string {
	persistence := "not persistent"
	if v.Persistent {
		persistence = "persistent"
	}
	return fmt.Sprintf("%s, priority %d, backout count %d", persistence, v.Priority, v.BackoutCount)
}

func (v *View) propertyLines() (lines []string) {
	for _, p := range v.Properties {
		if p.Name != "" { // a folder of plain data is shown among the folders
			name := message.Property{Folder: p.Folder, Name: p.Name}.FullName()
			lines = append(lines, fmt.Sprintf("%s = %s (%s)", name, p, p.Type))
		}
	}
	return lines
}

func (v *View) describeBody(w *bufio.Writer, full bool) {
	const indent = "    "
	var shortened bool
	if v.Text != nil {
		text := []byte(v.Text)
		if !full && len(text) > shortTextChars {
			text = fmt.Appendf(nil, "%.*s", shortTextChars, text)
		}
		shortened = len(text) < len(v.Text)
		for line := range bytes.Lines(text) {
			line, ended := bytes.CutSuffix(line, []byte("\n"))
			if ended {
				line = bytes.TrimSuffix(line, []byte("\r"))
			}
			writeStrings(w, indent)
			for piece := range pieces(line) {
				writeStrings(w, printable.Text(string(piece)))
			}
			writeStrings(w, "\n")
		}
	} else if shortened = !full && len(v.Bytes) > shortBytes; shortened {
		writeHex(w, indent, 0, v.Bytes[:shortBytes])
	} else {
		writeHex(w, indent, 0, v.Bytes)
	}
	if shortened {
		fmt.Fprintln(w, "  (shortened; --full shows it all)")
	}
}
