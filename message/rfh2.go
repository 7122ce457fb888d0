package message

import (
	"errors"
	"fmt"
	"strings"
)

// An RFH2 is laid out as
//
//	 0 "RFH "    4 version 2    8 length of the whole header
//	12 Encoding 16 CCSID       20 Format, all three of what follows the header
//	28 flags    32 CCSID of the folders
//	36 for each folder: its length, then its XML, padded to a multiple of four
const rfh2FixedLen = 36

// ErrHeader reports message data that does not start with the header that its
// Format promises.
var ErrHeader = errors.New("malformed header")

// RFH2 is one header as it was written. Most programs want Message.Unpack and
// Message.Present instead.
type RFH2 struct {
	// Next describes what follows the header.
	Next Content
	// Folders holds the XML of each folder, in UTF-8 and without padding.
	Folders []string
}

// Content is how a descriptor or a header describes the data after it.
type Content struct {
	Form
	Format Format
}

// Content returns the description of the body.
func (d *Descriptor) Content() Content { return Content{d.Form(), d.Format} }

func (d *Descriptor) setContent(c Content) {
	d.Encoding, d.CCSID, d.Format = c.Encoding, c.CCSID, c.Format
}

// ParseRFH2 reads the header at the start of data, which is written in form,
// and returns what follows it.
func ParseRFH2(data []byte, form Form) (h RFH2, rest []byte, err error) {
	return parseRFH2(data, form, nil)
}

func parseRFH2(data []byte, form Form, folders []string) (h RFH2, rest []byte, err error) {
	r := fieldReader{data, form}
	if len(data) < rfh2FixedLen || !r.identifies("RFH", 2) {
		return h, nil, fmt.Errorf("%w: not an RFH2", ErrHeader)
	}
	length := int(r.int32())
	if length < rfh2FixedLen || length > len(data) {
		return h, nil, fmt.Errorf("%w: an RFH2 claims %d of %d bytes", ErrHeader, length, len(data))
	}
	h.Next = r.nextContent()
	r.int32() // no flags are defined
	folderForm := Form{form.Encoding, CCSID(r.int32())}
	r.data = data[rfh2FixedLen:length]
	all := string(r.data) // one allocation for every name and value in the header
	for len(r.data) > 0 {
		size := -1
		if len(r.data) >= 4 {
			size = int(r.int32())
		}
		if size < 0 || size > len(r.data) || len(folders) == maxProperties {
			return RFH2{}, nil, fmt.Errorf("%w: a folder does not fit its RFH2", ErrHeader)
		}
		folder := all[len(all)-len(r.data):][:size]
		if raw := r.bytes(size); !folderForm.CCSID.isUTF8() {
			text, err := folderForm.Decode(raw)
			if err != nil {
				return RFH2{}, nil, fmt.Errorf("%w: %w", ErrHeader, err)
			}
			folder = string(text)
		}
		if folder = strings.TrimRight(folder, " \x00"); folder != "" {
			folders = append(folders, folder)
		}
	}
	h.Folders = folders
	return h, data[length:], nil
}

// Append appends the header, written in form, with its folders in UTF-8.
func (h *RFH2) Append(dst []byte, form Form) []byte {
	w := beginRFH2(dst, form, h.Next)
	for _, folder := range h.Folders {
		w.rawFolder(folder)
	}
	return w.end()
}

type rfh2Writer struct {
	fieldWriter
	start       int // of the header
	folderStart int // of the open folder's length
	folderBody  int // of what is within the open folder's tags
}

func beginRFH2(dst []byte, form Form, next Content) rfh2Writer {
	w := rfh2Writer{fieldWriter: fieldWriter{dst, form}, start: len(dst)}
	w.identify("RFH", 2)
	w.int32(0)
	w.content(next)
	w.int32(0)
	w.int32(int32(UTF8))
	return w
}

func (w *rfh2Writer) end() []byte {
	w.setInt32(w.start+8, int32(len(w.data)-w.start))
	return w.data
}

func (w *rfh2Writer) rawFolder(xml string) {
	w.reserveLength()
	w.data = append(w.data, xml...)
	w.fillLength()
}

func (w *rfh2Writer) openFolder(name string) {
	w.reserveLength()
	w.data = appendName(append(w.data, '<'), name)
	if !isPropertyFolder(name) {
		w.data = append(w.data, " content='properties'"...)
	}
	w.data = append(w.data, '>')
	w.folderBody = len(w.data)
}

// closeFolder takes back a folder that stayed empty.
func (w *rfh2Writer) closeFolder(name string) {
	if len(w.data) == w.folderBody {
		w.data = w.data[:w.folderStart]
		return
	}
	w.data = appendEndTag(w.data, name)
	w.fillLength()
}

func (w *rfh2Writer) reserveLength() {
	w.folderStart = len(w.data)
	w.int32(0)
}

func (w *rfh2Writer) fillLength() {
	w.data = append(w.data, blanks[:(w.folderStart-len(w.data))&3]...)
	w.setInt32(w.folderStart, int32(len(w.data)-w.folderStart-4))
}

// isPropertyFolder reports whether a folder holds properties without saying so.
func isPropertyFolder(name string) bool {
	switch name {
	case "mcd", "jms", "usr", "mqext", "mqps", "mq_usr", "mq", "mqema", "mq_svc", "mqtt", "ibm",
		"sib", "sib_usr", "sib_context":
		return true
	default:
		return false
	}
}
