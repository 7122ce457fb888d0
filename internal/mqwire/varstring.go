package mqwire

import "github.com/waybillmq/waybill/message"

// VarString is an MQCHARV: text whose bytes follow the structure that holds it.
type VarString struct {
	Text string
	// Room is how many bytes the caller can take back.
	Room int32
}

// Return sets the text that goes back to the caller, as far as it has room.
func (v *VarString) Return(text string) { v.Text = text[:min(len(text), max(int(v.Room), 0))] }

// stringArea places the variable strings of one structure after its fixed part.
type stringArea struct {
	start   int // of the structure
	end     int // of the furthest string read
	written []placedString
}

type placedString struct {
	offsetField int
	text        string
}

func (a *stringArea) field(c *codec, v *VarString) {
	c.skip(4) // a pointer
	offsetField := c.position()
	offset := int(c.derived(0))
	word(c, &v.Room)
	length := int(c.derived(len(v.Text)))
	ccsid := message.CCSID(c.derived(int(message.UTF8)))
	if !c.reading {
		a.written = append(a.written, placedString{offsetField, v.Text})
		return
	}
	v.Text = ""
	if length == 0 {
		return
	}
	if offset < 0 || length < 0 || length > len(c.data)-a.start-offset {
		c.fail("a string of %d bytes at offset %d lies outside the body", length, offset)
		return
	}
	if ccsid <= 0 { // the application's or the queue manager's
		ccsid = c.form.CCSID
	}
	end := a.start + offset + length
	text, err := message.Form{Encoding: c.form.Encoding, CCSID: ccsid}.Decode(c.data[end-length : end])
	if err != nil {
		c.fail("a string is unreadable: %v", err)
	}
	v.Text, a.end = string(text), max(a.end, end)
}

// finish writes the strings, or passes over them.
func (a *stringArea) finish(c *codec) {
	if c.reading {
		c.offset = max(c.offset, a.end)
		c.align(a.start)
	}
	for _, s := range a.written {
		c.patch(s.offsetField, int32(len(c.data)-a.start))
		c.data = append(c.data, s.text...)
		c.align(a.start)
	}
}
