package message

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/waybillmq/waybill/internal/tagged"
)

func withLayout(t BodyType, layout Layout, body []byte) *Message {
	m := newMessage(t, body)
	m.Layout = layout
	return m
}

func deflate(prefix string, data io.Reader) []byte {
	out := bytes.NewBufferString(prefix)
	w := must(zlib.NewWriterLevel(out, zlib.BestSpeed))
	must(io.Copy(w, data))
	w.Close()
	return out.Bytes()
}

func TestMapsAndStreamsSurviveEveryLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := Map(entriesOf("", anyText, anyBodyValue).Draw(t, "entries"))
		values := List(rapid.SliceOfN(anyBodyValue, 1, 6).Draw(t, "values"))
		assertEqual(t, must(NewMap(entries).Map()), entries)
		assertEqual(t, must(NewStream(values).Stream()), values)
		for _, plain := range []*Message{NewMap(entries), NewStream(values)} {
			data := must(plain.TaggedBody())
			assertEqual(t, must(withLayout(plain.JMS.Body, Tagged, data).PlainBody()), plain.Body)
			assertEqual(t, must(withLayout(plain.JMS.Body, Deflated, deflate("", bytes.NewReader(data))).PlainBody()), plain.Body)
		}
	})
}

func TestAbsentBodies(t *testing.T) {
	for bodyType, want := range map[BodyType]string{MapBody: "<map></map>", StreamBody: "<stream></stream>", TextBody: ""} {
		got := received(withLayout(bodyType, Absent, nil).Present(AllProperties, nil))
		assertEqual(t, []any{string(got.Body), got.Layout == Absent}, []any{want, want == ""})
	}
}

func TestOlderMapStyle(t *testing.T) {
	m := withLayout(MapBody, Plain, []byte("<map><price dt='r8'>1.5</price></map>"))
	assertEqual(t, must(m.Map()), Map{{Name: "price", Value: 1.5}})
}

func TestXMLBodiesHoldNoMoreValuesThanTaggedOnes(t *testing.T) {
	stream := func(values int) *Message {
		return withLayout(StreamBody, Plain, []byte("<stream>"+strings.Repeat("<a/>", values)+"</stream>"))
	}
	assertEqual(t, len(must(stream(tagged.MaxValues).Stream())), tagged.MaxValues)
	if _, err := stream(tagged.MaxValues + 1).Stream(); !errors.Is(err, ErrBody) {
		t.Errorf("got %v", err)
	}
}

func TestDeflatedTextAndBytes(t *testing.T) {
	text := withLayout(TextBody, Deflated, deflate("", strings.NewReader("\x00\x00\x00\x03a\xC0\x80")))
	assertEqual(t, must(text.Text()), "a\x00")
	raw := withLayout(BytesBody, Deflated, deflate("\x00\x00\x00\x02", strings.NewReader("ab")))
	assertEqual(t, must(raw.Text()), "ab")
}

func TestBodyThatInflatesTooFarIsPresentedAsBytes(t *testing.T) {
	m := withLayout(TextBody, Deflated, deflate("", bytes.NewReader(make([]byte, MaxInflated+1))))
	got := received(m.Present(AllProperties, nil))
	if got.BodyType() != BytesBody || !bytes.Equal(got.Body, m.Body) {
		t.Errorf("got %v of %d bytes", got.BodyType(), len(got.Body))
	}
}

func TestTaggedNesting(t *testing.T) {
	var nested any = "😀"
	for depth := 1; depth <= MaxNesting+1; depth++ {
		if nested = (List{nested}); depth%2 == 0 {
			nested = Map{{Name: "k", Value: nested.(List)[0]}}
		}
		want := Properties{{Name: "p", Value: nested}}
		got, err := ParseTagged(must(want.AppendTagged(nil)))
		if depth <= MaxNesting {
			assertEqual(t, got, want)
		} else if !errors.Is(err, errNesting) {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}

func TestCharacterSets(t *testing.T) {
	for _, c := range []struct {
		form       Form
		text, data string
	}{
		{Form{CCSID: EBCDICUS}, "A[]!^|", "\xC1\xBA\xBB\x5A\xB0\x4F"},
		{Form{CCSID: EBCDICInternational}, "A[]!^|¢¬", "\xC1\x4A\x5A\x4F\x5F\xBB\xB0\xBA"},
		{Form{CCSID: EBCDICUnix}, "A[]!^", "\xC1\xAD\xBD\x5A\x5F"},
		{Form{CCSID: Latin1}, "é", "\xE9"},
		{Form{BigEndian, UTF16}, "a😀\uFFFD", "\x00a\xD8\x3D\xDE\x00\xFF\xFD"},
		{Form{LittleEndian, UTF16}, "a", "a\x00"},
		{Form{CCSID: GBK}, "中", "\xD6\xD0"},
		{Form{CCSID: Big5}, "中", "\xA4\xA4"},
		{Form{CCSID: GB18030}, "😀", "\x94\x39\xFC\x36"},
	} {
		assertEqual(t, string(must(ConvertText([]byte(c.text), Form{CCSID: UTF8}, c.form))), c.data)
		assertEqual(t, string(must(ConvertText([]byte(c.data), c.form, Form{CCSID: UTF8}))), c.text)
	}
	assertEqual(t, string(must(Form{CCSID: EBCDICUS}.Decode([]byte{0x15}))), "\n")
	assertEqual(t, string(must(Form{BigEndian, UTF16}.Decode([]byte("\xFF\xFEa\x00")))), "a")
}

func TestConvertRewritesHeadersAndText(t *testing.T) {
	m := DeadLetterHeader{Queue: "Q"}.Wrap(unpacked(mcdFolder, usrFolder))
	p, mainframe := m.Present(AllProperties, nil), Form{LittleEndian, EBCDICInternational}
	assertEqual(t, p.Convert(mainframe), nil)
	h, inner, err := UnwrapDeadLetter(received(p))
	assertEqual(t, []any{h.Queue, inner.Form(), string(inner.Body), inner.Properties, err},
		[]any{"Q", mainframe, "\x82\x96\x84\xA8", m.Properties, nil})
}

func TestFailedConversionChangesNothing(t *testing.T) {
	broken := NewText("\x81")
	broken.CCSID = GBK
	for _, c := range []struct {
		m    *Message
		to   CCSID
		want error
	}{
		{NewBytes([]byte("a")), Latin1, ErrNoFormat},
		{NewText("中"), Latin1, ErrNotConverted},
		{NewText("a"), 4242, ErrNotConverted},
		{broken, UTF8, ErrNotConverted},
	} {
		p := c.m.Present(AllProperties, nil)
		if err := p.Convert(Form{BigEndian, c.to}); !errors.Is(err, c.want) {
			t.Errorf("%q: got %v, want %v", c.m.Body, err, c.want)
		}
		assertEqual(t, p, c.m.Present(AllProperties, nil))
	}
}

func FuzzBody(f *testing.F) {
	for _, m := range []*Message{NewMap(Map{{Name: "a", Value: 1.5}}), NewStream(List{Char('a'), nil})} {
		f.Add(m.Body, uint8(m.JMS.Body), uint8(Plain))
		f.Add(must(m.TaggedBody()), uint8(m.JMS.Body), uint8(Tagged))
	}
	f.Add(deflate("", strings.NewReader("\x00\x00\x00\x01a")), uint8(TextBody), uint8(Deflated))
	f.Fuzz(func(t *testing.T, data []byte, bodyType, layout uint8) {
		m := withLayout(BodyType(bodyType%7), Layout(layout%3), data)
		_, _ = m.TaggedBody()
		if plain, err := m.PlainBody(); err == nil && m.Layout == Tagged && m.JMS.Body == MapBody {
			assertEqual(t, len(must(withLayout(MapBody, Plain, plain).Map())), len(must(m.Map())))
		}
	})
}
