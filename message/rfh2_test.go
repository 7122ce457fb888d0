package message

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var rfh2Content = Content{Form{BigEndian, UTF8}, FormatRFH2}

const (
	mcdFolder = "<mcd><Msd>jms_text</Msd></mcd>"
	jmsFolder = "<jms><Dst>queue:///ORDERS</Dst><Tms>1700000000123</Tms><Dlv>2</Dlv></jms>"
	usrFolder = "<usr><n dt='i4'>2</n><colour>red</colour></usr>"
)

// packed returns a message as it arrives: an RFH2 of those folders, then "body".
func packed(folders ...string) *Message {
	h := RFH2{Content{Form{BigEndian, UTF8}, FormatString}, folders}
	m := &Message{Descriptor: NewDescriptor(), Body: append(h.Append(nil, rfh2Content.Form), "body"...)}
	m.Format, m.Persistence = FormatRFH2, Persistent
	return m
}

func unpacked(folders ...string) *Message {
	m := packed(folders...)
	m.Unpack()
	return m
}

func TestJMSHeaderComesBackByteForByte(t *testing.T) {
	m := unpacked(mcdFolder, jmsFolder, usrFolder)
	assertEqual(t, m.JMS, JMS{Body: TextBody, Destination: ParseDestination("ORDERS"), Timestamp: time.UnixMilli(1700000000123)})
	assertEqual(t, m.Properties, Properties{{Name: "n", Value: int32(2)}, {Name: "colour", Value: "red"}})
	assertEqual(t, string(m.Body), "body")
	p := m.Present(CompatProperties, nil)
	assertEqual(t, p.Data(), packed(mcdFolder, jmsFolder, usrFolder).Body)
	assertEqual(t, string(p.Header[:40]), "RFH \x00\x00\x00\x02\x00\x00\x00\xCC\x00\x00\x01\x11\x00\x00\x04\xB8MQSTR   \x00\x00\x00\x00\x00\x00\x04\xB8\x00\x00\x00\x20")
}

func TestPresentAndUnpackRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMessage(t)
		assertEqual(t, received(m.Present(AllProperties, nil)), m)
	})
}

func TestPropertyChoices(t *testing.T) {
	const mqps, psc = "<mqps><Top>a/b</Top></mqps>", "<psc><x a='1'>2</x></psc>"
	for _, c := range []struct {
		choice     PropertyChoice
		sent, want []string
	}{
		{NoProperties, []string{mcdFolder, usrFolder}, nil},
		{NoProperties, []string{psc, usrFolder}, []string{psc}},
		{CompatProperties, []string{mqps}, nil},
		{CompatProperties, []string{usrFolder, mqps}, []string{usrFolder, mqps}},
		{AllProperties, []string{mqps}, []string{mqps}},
		{AllProperties, nil, nil},
	} {
		p := unpacked(c.sent...).Present(c.choice, nil)
		if c.want == nil {
			assertEqual(t, string(p.Format)+" "+string(p.Data()), "MQSTR body")
		} else {
			assertEqual(t, p.Data(), packed(c.want...).Body)
		}
	}
}

func TestFolderSpellings(t *testing.T) {
	for xml, want := range map[string]Property{
		`<usr><a dt="int" support='optional'> -5 </a></usr>`: {"", "a", int64(-5)},
		"<usr>\n <a dt = 'boolean'>true</a>\n</usr>\x00junk": {"", "a", true},
		"<usr><a> x &amp;&#x41;&#66; & y </a></usr>":         {"", "a", " x &AB & y "},
		"<usr><a/></usr>": {"", "a", ""},
		"<usr xmlns:xsi='x'><a xsi:nil='true'/></usr>":        {"", "a", nil},
		"<my content='properties'><g><a>1</a></g></my>":       {"my", "g.a", "1"},
		"<mcd><Msd>xmlnsc</Msd></mcd>":                        {"mcd", "Msd", "xmlnsc"},
		"<jms><Uci dt='bin.hex'>0aFF</Uci><Dlv>1</Dlv></jms>": {"jms", "Uci", []byte{0x0A, 0xFF}},
	} {
		assertEqual(t, unpacked(xml).Properties, Properties{want})
	}
}

func TestChainedHeadersInOtherForms(t *testing.T) {
	little := Form{LittleEndian, UTF16}
	folder := must(little.Encode([]byte("<usr><é>1</é></usr> ")))
	second := fieldWriter{form: Form{LittleEndian, EBCDICUS}}
	second.identify("RFH", 2)
	second.int32(int32(rfh2FixedLen + 4 + len(folder)))
	second.content(Content{Form{LittleEndian, inheritCCSID}, FormatString})
	second.int32(0)
	second.int32(int32(UTF16))
	second.int32(int32(len(folder)))
	second.bytes(folder)
	first := RFH2{Content{second.form, FormatRFH2}, []string{mcdFolder}}

	m := packed()
	m.Body = append(append(first.Append(nil, m.Form()), second.data...), 0xC1)
	m.Unpack()
	assertEqual(t, m.Properties, Properties{{Name: "é", Value: "1"}})
	assertEqual(t, must(m.Text()), "A")
}

func TestMalformedHeaderStaysInTheBody(t *testing.T) {
	cut, otherOrder := packed(usrFolder), packed(usrFolder)
	cut.Body, otherOrder.Encoding = cut.Body[:50], LittleEndian
	for name, m := range map[string]*Message{
		"cut short": cut, "other byte order": otherOrder,
		"wrong end tag": packed(mcdFolder, "<usr><a>1</b></usr>"),
		"not a number":  packed(jmsFolder, "<usr><a dt='i1'>300</a></usr>"),
		"unknown type":  packed("<usr><a dt='date'>1</a></usr>"),
		"trailing text": packed("<usr></usr><usr></usr>"),
		"too deep":      packed("<usr>" + strings.Repeat("<a>", 40) + strings.Repeat("</a>", 40) + "</usr>"),
	} {
		t.Run(name, func(t *testing.T) {
			before := *m
			m.Unpack()
			assertEqual(t, *m, before)
			p := m.Present(NoProperties, nil)
			assertEqual(t, p.Data(), before.Body)
		})
	}
}

func TestOpenWirePropertiesStayText(t *testing.T) {
	m := NewText("")
	m.Properties = Properties{{Name: "a></usr><jms", Value: Char('c')}, {Name: "m", Value: Map{{Name: "k", Value: List{int8(1), nil}}}}}
	assertEqual(t, received(m.Present(AllProperties, nil)).Properties,
		Properties{{Name: "a_x3e__x3c__x2f_usr_x3e__x3c_jms", Value: "c"}, {Name: "m", Value: "{k=[1, null]}"}})
}

func TestSpellingsThatIBMsClientInsistsOn(t *testing.T) {
	m := NewMap(Map{{Name: "a&b", Value: []byte{0xFF}}})
	m.Priority, m.JMS.CorrelationID, m.Properties = 4, "ID:host-1", Properties{{Name: "s", Value: "😀\x00"}}
	p := m.Present(AllProperties, nil)
	h, body, err := ParseRFH2(p.Data(), p.Form())
	assertEqual(t, []any{h.Folders[1:], string(body), err}, []any{
		[]string{"<usr><s>&#x1f600;\x00</s></usr>", "<waybill content='properties'><Cid>ID:host-1</Cid></waybill>"},
		`<map><elt name="a&b" dt='bin.hex'>FF</elt></map>`, nil,
	})
	assertEqual(t, received(p).JMS, m.JMS)
}

func TestPresentAllocatesNothing(t *testing.T) {
	m, buf := unpacked(mcdFolder, jmsFolder, usrFolder), make([]byte, 0, 1024)
	assertEqual(t, testing.AllocsPerRun(10, func() { m.Present(AllProperties, buf) }), 0)
}

func TestRoutingHeadersComeFirstAndComeOff(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMessage(t)
		if rapid.Bool().Draw(t, "ungrouped") {
			m.GroupID, m.SeqNumber, m.Offset, m.Flags, m.OriginalLength = ID{}, 1, 0, 0, -1
		}
		dead := DeadLetterHeader{2053, "Q", "QM1", 7, "QM1", now}
		p := dead.Wrap(m).Present(AllProperties, nil)
		assertEqual(t, string(p.Format)+string(p.Header[:4])+string(p.Header[172:176]), "MQDEADDLH RFH ")
		gotDead, inner, err := UnwrapDeadLetter(received(p))
		assertEqual(t, []any{gotDead, inner, err}, []any{dead, m, nil})

		transmit := TransmitHeader{"Q", "QM2"}
		outer := transmit.Wrap(m, now)
		assertEqual(t, outer.CorrelID, m.ID)
		gotTransmit, inner, err := UnwrapTransmit(received(outer.Present(AllProperties, nil)), now)
		assertEqual(t, []any{gotTransmit, inner, err}, []any{transmit, m, nil})
	})
}

func FuzzUnpack(f *testing.F) {
	m := unpacked(mcdFolder, jmsFolder, usrFolder, "<psc/>")
	for i, seed := range []*Message{m, DeadLetterHeader{}.Wrap(m), TransmitHeader{}.Wrap(m, now)} {
		p := seed.Present(AllProperties, nil)
		f.Add(p.Data(), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, format uint8) {
		m := &Message{Descriptor: NewDescriptor(), Body: bytes.Clone(data)}
		m.Format = []Format{FormatRFH2, FormatDeadLetter, FormatTransmit}[format%3]
		m.Unpack()
		if format%3 == 0 && !bytes.HasSuffix(data, m.Body) {
			t.Fatalf("the body became %q", m.Body)
		}
		_, _, _ = UnwrapDeadLetter(m)
		_, _, _ = UnwrapTransmit(m, now)
		p := m.Present(AllProperties, nil)
		assertEqual(t, len(received(p).Properties), len(m.Properties))
		_ = p.Convert(Form{LittleEndian, EBCDICUS})
	})
}

func BenchmarkUnpack(b *testing.B) {
	arrived := packed(mcdFolder, jmsFolder, usrFolder)
	b.ReportAllocs()
	for b.Loop() {
		m := *arrived
		m.Unpack()
	}
}

func BenchmarkPresent(b *testing.B) {
	m, buf := unpacked(mcdFolder, jmsFolder, usrFolder), make([]byte, 0, 1024)
	for b.Loop() {
		m.Present(AllProperties, buf)
	}
}
