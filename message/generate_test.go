package message

import (
	"reflect"
	"time"

	"pgregory.net/rapid"
)

var (
	now = time.Date(2026, 3, 4, 5, 6, 7, 890e6, time.UTC)

	anyForm = rapid.SampledFrom([]Form{{BigEndian, UTF8}, {LittleEndian, Latin1}, {BigEndian, EBCDICInternational}})
	anyName = rapid.StringMatching(`[A-Za-z$_][\w$é.]{0,8}`)
	anyText = rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("<>&'\" ;#\x00\na😀"))))

	anyScalar = rapid.OneOf(rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int8().AsAny(), rapid.Int16().AsAny(),
		rapid.Int32().AsAny(), rapid.Int64().AsAny(), rapid.Float32().AsAny(), rapid.Float64().AsAny(),
		anyText.AsAny(), rapid.SliceOfN(rapid.Byte(), 1, 9).AsAny())
	anyBodyValue = rapid.OneOf(anyScalar, rapid.SampledFrom([]any{Char('<'), Char('é'), Char(' ')}))
)

func entriesOf(folder string, name *rapid.Generator[string], value *rapid.Generator[any]) *rapid.Generator[[]Property] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Property {
		return Property{folder, name.Draw(t, "name"), value.Draw(t, "value")}
	}), 1, 6)
}

func drawID(t *rapid.T) ID { return ID(rapid.SliceOfN(rapid.Byte(), 24, 24).Draw(t, "id")) }

func drawDescriptor(t *rapid.T) Descriptor {
	number := func() int32 { return rapid.Int32().Draw(t, "number") }
	text := func() string { return rapid.StringMatching(`[A-Z\[.]{0,4}`).Draw(t, "text") }
	form := anyForm.Draw(t, "form")
	return Descriptor{
		Report: Report(number()), Type: Type(number()), Feedback: number(),
		Expires:  now.Add(time.Duration(rapid.Int32Min(1).Draw(t, "expiry")) * expiryUnit),
		Encoding: form.Encoding, CCSID: form.CCSID, Format: Format(text()),
		Priority:    Priority(rapid.IntRange(-1, 9).Draw(t, "priority")),
		Persistence: Persistence(rapid.IntRange(0, 2).Draw(t, "persistence")),
		ID:          drawID(t), CorrelID: drawID(t), ReplyToQueue: text(), ReplyToQMgr: text(),
		UserID: text(), AccountingToken: [32]byte{31: 1}, ApplIdentityData: text(),
		PutApplType: number(), PutApplName: text(), PutTime: now, ApplOriginData: text(),
		GroupID: drawID(t), SeqNumber: number(), Offset: number(), Flags: Flags(number()), OriginalLength: number(),
	}
}

// drawMessage gives properties in the order in which Present writes them.
func drawMessage(t *rapid.T) *Message {
	m := &Message{Descriptor: drawDescriptor(t), Body: rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "body")}
	m.JMS = JMS{
		Body:        BodyType(rapid.IntRange(0, int(ObjectBody)).Draw(t, "type")),
		Destination: Destination{Kind: Topic, Name: "a/<b>&" + anyName.Draw(t, "topic")},
		ReplyTo:     Destination{Queue, "R/1", "QM2", "targetClient=1&priority=3"},
		Timestamp:   time.UnixMilli(1), Expiration: time.UnixMilli(2),
		CorrelationID: anyText.Draw(t, "cid"), Type: anyText.Draw(t, "jmsType"),
		GroupID: anyText.Draw(t, "gid"), GroupSeq: rapid.Int32().Draw(t, "seq"),
	}
	m.FillDescriptor()
	m.Expires = time.Time{}
	m.Topic, m.Retained = anyText.Draw(t, "top"), rapid.Bool().Draw(t, "retained")
	m.Properties = append(entriesOf("", anyName, anyScalar).Draw(t, "usr"),
		entriesOf("own", rapid.StringMatching(`[a-c](\.[a-c]){0,2}`), anyScalar).Draw(t, "own")...)
	m.Properties = append(m.Properties, Property{Folder: "psc", Value: "<psc><Command>RegSub</Command></psc>"})
	return m
}

// received is what the far end makes of a presented message.
func received(p Presented) *Message {
	m := &Message{Descriptor: p.Descriptor, Body: p.Data()}
	m.Unpack()
	return m
}

func assertEqual[T any](t rapid.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got\n%#v\nwant\n%#v", got, want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
