package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var (
	loose = Format{Version: 12}
	tight = Format{Version: 12, Tight: true, CacheSize: 1024}
)

func knownTypes() (types []Type) {
	for t := range 256 {
		if newStructure(Type(t)) != nil {
			types = append(types, Type(t))
		}
	}
	return types
}

// drawStructure fills every field by reflection, so that a field missing from a
// fields method fails the round trip. Small values make identifiers repeat.
func drawStructure(t *rapid.T, kind Type, depth int) Structure {
	s := newStructure(kind)
	drawValue(t, reflect.ValueOf(s).Elem(), depth)
	if m, ok := s.(*Message); ok && kind != TypeBlobMessage {
		m.BlobURL, m.BlobMIMEType, m.BlobDeletedByBroker = "", "", false
	}
	if id, ok := s.(*XATransactionID); ok { // the cache takes an absent part for an empty one
		id.Global, id.Branch = append([]byte{}, id.Global...), append([]byte{}, id.Branch...)
	}
	return s
}

func drawValue(t *rapid.T, v reflect.Value, depth int) {
	switch v.Kind() {
	case reflect.Struct:
		for about, field := range v.Fields() {
			if field.Type() != reflect.TypeFor[Type]() && about.Name != "BareText" { // neither is a field on the wire
				drawValue(t, field, depth)
			}
		}
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case reflect.Uint8:
		v.SetUint(uint64(rapid.Byte().Draw(t, "byte")))
	case reflect.Int32, reflect.Int64:
		edges := []int64{0, 0, 1, 1, -1, math.MaxUint16, math.MaxUint16 + 1, math.MaxUint32, math.MaxUint32 + 1, math.MinInt64}
		v.SetInt(rapid.SampledFrom(edges).Draw(t, "number"))
	case reflect.String:
		v.SetString(rapid.SampledFrom([]string{"", "a", "a", "ID:host-1:1", "nul\x00", "é€😀"}).Draw(t, "string"))
	case reflect.Slice:
		if n := rapid.IntRange(-1, 2).Draw(t, "length"); n >= 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			for i := range n {
				drawValue(t, v.Index(i), depth)
			}
		}
	default:
		drawReference(t, v, depth)
	}
}

func drawReference(t *rapid.T, v reflect.Value, depth int) {
	if depth == 3 || !rapid.Bool().Draw(t, "present") {
		return
	}
	if v.Type() == reflect.TypeFor[*Exception]() {
		v.Set(reflect.ValueOf(new(Exception)))
		drawValue(t, v.Elem(), depth)
		return
	}
	var fitting []Type
	for _, kind := range knownTypes() {
		if reflect.TypeOf(newStructure(kind)).AssignableTo(v.Type()) {
			fitting = append(fitting, kind)
		}
	}
	v.Set(reflect.ValueOf(drawStructure(t, rapid.SampledFrom(fitting).Draw(t, "type"), depth+1)))
}

type fataler interface{ Fatal(...any) }

func encode(t fataler, f Format, structures ...Structure) (frames []byte) {
	encoder := NewEncoder(f)
	for _, s := range structures {
		var err error
		if frames, err = encoder.Append(frames, s); err != nil {
			t.Fatal(err)
		}
	}
	return frames
}

func newDecoder(f Format, r io.Reader) *Decoder {
	d := NewDecoder(r, 100<<20)
	d.SetFormat(f)
	return d
}

func expectDecoded(t fataler, d *Decoder, structures ...Structure) {
	for _, want := range structures {
		got, err := d.Next()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatal("a structure of type ", want.Type(), " did not survive: ", err)
		}
	}
	if _, err := d.Next(); !errors.Is(err, io.EOF) {
		t.Fatal("after the last frame: ", err)
	}
}

func TestEveryStructureSurvivesEveryFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		format := Format{
			Version:   rapid.Int32Range(10, 12).Draw(t, "version"),
			Tight:     rapid.Bool().Draw(t, "tight"),
			CacheSize: rapid.SampledFrom([]int{0, 1, 2, 7, 1024}).Draw(t, "cache"),
		}
		var structures []Structure
		for _, kind := range rapid.Permutation(knownTypes()).Draw(t, "order") {
			structures = append(structures, drawStructure(t, kind, 0))
		}
		frames := encode(t, format, structures...)
		expectDecoded(t, newDecoder(format, iotest.HalfReader(bytes.NewReader(frames))), structures...)
	})
}

func TestVersion9LacksTheLaterFields(t *testing.T) {
	v9 := Format{Version: 9}
	frames := encode(t, v9,
		&Message{Kind: TypeTextMessage, MessageID: &MessageID{Text: "x", Sequence: 1}, FirstInGroup: true},
		&ConsumerInfo{ClientID: "x", SubscriptionName: "s"})
	expectDecoded(t, newDecoder(v9, bytes.NewReader(frames)),
		&Message{Kind: TypeTextMessage, MessageID: &MessageID{Sequence: 1}},
		&ConsumerInfo{SubscriptionName: "s"})
}

func TestSizesAroundEachBoundarySurvive(t *testing.T) {
	var structures []Structure
	for _, size := range []int{10, quietBufferSize - 50, quietBufferSize, 10, busyBufferSize - 50, busyBufferSize, 5 << 20, 10} {
		structures = append(structures, &Message{Kind: TypeBytesMessage, Content: bytes.Repeat([]byte{byte(size)}, size)})
	}
	for _, elements := range []int{500, 510, 2030, 2050, MaxElements} { // the three forms of the bit array's count
		structures = append(structures, &DataArrayResponse{Data: make([]Structure, elements)})
	}
	for _, length := range []int{math.MaxInt16 - 1, math.MaxInt16, MaxStringLength} {
		structures = append(structures, &ConsumerInfo{Selector: strings.Repeat("x", length)})
	}
	frames := encode(t, tight, structures...)
	expectDecoded(t, newDecoder(tight, bytes.NewReader(frames)), structures...)
}

func TestOverlongStringIsNotEncoded(t *testing.T) {
	frames, err := NewEncoder(tight).Append([]byte("kept"), &ConsumerInfo{Selector: strings.Repeat("x", MaxStringLength+1)})
	if err == nil || string(frames) != "kept" {
		t.Fatalf("got %d bytes and error %v", len(frames), err)
	}
}

func TestTightLayoutOfACachedIdentifier(t *testing.T) {
	info := &SessionInfo{Header{CommandID: 7}, &SessionID{"c", 1}}
	want := "\x00\x00\x00\x0f\x04" + "\x01\x5e" + "\x00\x00\x00\x07" + "\x00\x00" + "\x79\x00\x01c\x00\x01" +
		"\x00\x00\x00\x09\x04" + "\x01\x00" + "\x00\x00\x00\x07" + "\x00\x00"
	if got := string(encode(t, tight, info, info)); got != want {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

func frame(body string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}

func TestBadFramesNameTheirCause(t *testing.T) {
	const header = "\x00\x00\x00\x01\x00"
	looseCached := Format{Version: 12, CacheSize: 4}
	deep := &Message{Kind: TypePlainMessage}
	for range maxDepth + 1 {
		deep = &Message{Kind: TypePlainMessage, Data: deep}
	}
	for cause, c := range map[string]struct {
		format Format
		input  []byte
	}{
		"over the limit":           {loose, []byte("\xff\xff\xff\xff")},
		"type 99 is unknown":       {loose, frame("\x63")},
		"ends inside a field":      {loose, frame("\x01ActiveMQ\x00\x00\x00\x0c\x01\x7f\xff\xff\xff")},
		"does not begin with":      {loose, frame("\x01PassiveQ")},
		"1 bytes follow":           {loose, frame("\x0a" + header + "x")},
		"cannot hold it":           {loose, frame("\x04" + header + "\x01\x64\x00")},
		"used before it is filled": {looseCached, frame("\x04" + header + "\x00\x00\x01")},
		"beyond the agreed size":   {looseCached, frame("\x04" + header + "\x01\x00\x04\x00")},
		"nested more than":         {loose, encode(t, loose, deep)},
		"more than 32767 elements": {loose, frame("\x21" + header + "\x00\x00\x00\x00\x01\xff\xff")},
		"embedded in another":      {Format{Version: 12, Tight: true}, frame("\x15\x01\x18\x00\x00\x00\x00\x1c")},
		"the frame ends":           {tight, frame("\x0a\x00\x00\x00\x00\x01")},
	} {
		_, err := newDecoder(c.format, bytes.NewReader(c.input)).Next()
		if _, ok := errors.AsType[*FrameError](err); !ok || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestALengthAloneCostsLittleMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := newDecoder(loose, strings.NewReader("\x06\x00\x00\x00 and no more")).Next()
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; err == nil || spent > 2<<20 {
		t.Fatalf("spent %d bytes; error %v", spent, err)
	}
}

func TestEachSideComputesTheSameOutcome(t *testing.T) {
	ours := Offer{Format: tight, MaxInactivity: 30 * time.Second, InitialDelay: 10 * time.Second}
	for _, c := range []struct{ peer, want Offer }{
		{ours, ours},
		{Offer{Format: Format{Version: 10}}, Offer{Format: Format{Version: 10}}},
		{
			Offer{Format: Format{Version: 13, CacheSize: 8}, MaxInactivity: time.Hour, InitialDelay: time.Second},
			Offer{Format: Format{Version: 12, CacheSize: 8}, MaxInactivity: 30 * time.Second, InitialDelay: time.Second},
		},
	} {
		peer, err := c.peer.Info().Offer()
		if err != nil || ours.Agree(peer) != c.want || peer.Agree(ours) != c.want {
			t.Errorf("with %+v: got %+v, %v", c.peer, ours.Agree(peer), err)
		}
	}
	if _, err := (&WireFormatInfo{Version: 8}).Offer(); err == nil {
		t.Error("version 8 was accepted")
	}
}

func sampleMessage() *Message {
	producer := &ProducerID{"ID:host-40123-1700000000000-1:1", 1, 1}
	return &Message{
		Kind: TypeBytesMessage, ProducerID: producer, Destination: &Destination{TypeQueue, "ORDERS"},
		MessageID: &MessageID{Producer: producer, Sequence: 1}, Persistent: true, Priority: 4,
		Timestamp: 1700000000000, Content: make([]byte, 1024),
	}
}

// FuzzDecoder checks that whatever decodes also survives a round trip.
func FuzzDecoder(f *testing.F) {
	for _, format := range []Format{loose, tight} {
		small := sampleMessage()
		small.Content = []byte("body")
		f.Add(format.Tight, uint8(format.CacheSize/8), encode(f, format, Offer{Format: tight}.Info(), small, small,
			&MessageAck{TransactionID: &XATransactionID{1, []byte("g"), []byte("b")}, PoisonCause: &Exception{"a.B", "why"}}))
	}
	f.Fuzz(func(t *testing.T, isTight bool, cacheSize uint8, data []byte) {
		format := Format{Version: 12, Tight: isTight, CacheSize: int(cacheSize)}
		d := newDecoder(format, bytes.NewReader(data))
		d.MaxFrameSize = 1 << 14
		for {
			s, err := d.Next()
			if err != nil {
				return
			}
			if s != nil {
				expectDecoded(t, newDecoder(format, bytes.NewReader(encode(t, format, s))), s)
			}
		}
	})
}

func BenchmarkRoundTrip(b *testing.B) {
	var pipe bytes.Buffer
	encoder, decoder, m := NewEncoder(tight), newDecoder(tight, &pipe), sampleMessage()
	b.ReportAllocs()
	for b.Loop() {
		pipe.Reset()
		frames, _ := encoder.Append(pipe.AvailableBuffer(), m)
		pipe.Write(frames)
		if _, err := decoder.Next(); err != nil {
			b.Fatal(err)
		}
	}
}
