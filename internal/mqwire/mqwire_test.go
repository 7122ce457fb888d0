package mqwire

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

func encode(h Header, maxSegment int, parts ...Part) []byte {
	var out bytes.Buffer
	w := NewWriter(&out)
	w.MaxSegment = maxSegment
	w.Send(h, parts...)
	_ = w.Flush() // a buffer cannot fail
	return out.Bytes()
}

func header(t Type) Header { return Header{Scope: Conversation, Conversation: 3, Type: t} }

func descriptor() message.MQMD {
	md := message.MQMD{Descriptor: message.NewDescriptor(), Version: 2}
	md.ID[0], md.ReplyToQueue = 7, "REPLIES"
	return md
}

type sample struct {
	typ  Type
	part Part
	size int // of the body, as IBM's client lays it out
}

func samples() []sample {
	head := PutHead{MD: descriptor(), Version: 2, Options: PutSyncpoint, Context: 4, ResolvedName: "Q"}
	data := Data{Headers: []byte{}, Body: []byte("data")}
	object4 := Object{Version: 4, Type: ObjectTopic, Topic: VarString{"a/é/c", 80}, Selector: VarString{Text: "n > 1"}}
	subscribe := Subscribe{Handle: 8, Subscription: Subscription{Options: SubCreate, Topic: VarString{Text: "a/#"}, Name: VarString{Text: "name"}}}
	return []sample{
		{TypeInitialData, &InitialData{
			Level: Level, Capabilities: CanSplit | CanXA | CanGenerateTags, Refused: CanDistribute,
			Objections: ObjectToLevel | ObjectToDataCompression, Channel: "C", CCSID: 819, Conversations: 10, QMgrID: "ID",
		}, 208},
		{TypeUserID, &UserID{User: "a.user.with.a.long.name", Password: "secret"}, 132},
		{TypeCredentials, &Credentials{User: "app", Password: "passw"}, 32},
		{TypeStatus, new(StatusNoChannel), 8},
		{TypeSocketAction, &SocketAction{Conversation: 5, Action: EndConversation}, 20},
		{TypeConnect, &Connect{QMgr: "QM1", ApplName: "program", Version: 2, ID: message.ID{1}}, 332},
		{TypeOpen, &Open{Object: Object{Version: 2, Type: ObjectQMgr}, Options: OpenInquire, Version: 2}, 288},
		{TypeOpen.Reply(), &Open{Object: object4, Version: 2, Defaults: Defaults{1, 2, 0, 3}}, 416 + 88 + 216},
		{TypePut, &Put{head, data}, 364 + 152 + 8},
		{TypeGet.Reply(), &Get{MD: descriptor(), Version: 4, Match: MatchID, Length: 9, Data: data}, 364 + 112 + 8},
		{TypeInquire, &Inquiry{Selectors: []int32{3, 2016}, IntRoom: 1, CharRoom: 48}, 20},
		{TypeSet, &Attributes{Selectors: []int32{10, 2023}, Ints: []int32{1}, Chars: []byte("text")}, 28},
		{TypeStat, &Stat{Version: 1, Reason: object.QueueFull, Failed: 2, ObjectName: "Q"}, 228},
		{TypeSubscribe, &subscribe, 328},
		{TypeSubRequest, &SubRequest{Count: 2}, 20},
		{TypeSPI.Reply(), &SPIQuery{}, 268},
		{TypeSPI, &SPIOpen{Object: object4, Options: OpenOutput}, 12 + 516},
		{TypeSPI, &SPIPut{Put{head, data}, 5000}, 12 + 516 + 36},
		{TypeSPI.Reply(), &SPIReserve{Count: 9, First: message.ID{1}}, 12 + 44},
		{TypeSPI, &SPISubscribe{Subscribe: subscribe, Flags: SubShared, QueueOptions: OpenBrowse}, 12 + 532},
		{TypeSPI, &SPINotify{Reason: 2107, Connection: message.ID{1}}, 12 + 44},
		{TypeRequest, &Request{Handle: 2, Flags: ForGet | NewSelection, Selection: Selection{Index: 2, Match: MatchCorrelID | MatchToken, Token: Token{1}}}, 104},
		{TypeAsyncMessage, &AsyncMessage{Handle: 2, Index: 1, Length: 4, ResolvedName: "Q1", MD: descriptor(), Data: data}, 60 + 364 + 4},
		{TypeNotification, &Notification{Handle: 2, Note: NoteAnswer, Value: 2033}, 16},
		{TypeXARecover.Reply(), &XIDs{{1, "global", "b"}, {2, "g", ""}}, 4 + 16 + 8},
	}
}

// fresh returns a zero part of the same type.
func fresh(p Part) Part { return reflect.New(reflect.TypeOf(p).Elem()).Interface().(Part) }

func TestPartsHaveTheirSizesAndReadBack(t *testing.T) {
	for _, s := range samples() {
		t.Run(reflect.TypeOf(s.part).Elem().Name(), func(t *testing.T) {
			lead := new(Word) // stands for the Call, whose length the Writer fills in
			segment, err := NewReader(bytes.NewReader(encode(header(s.typ), MaxSegment, lead, s.part))).Read()
			if err != nil {
				t.Fatal(err)
			}
			if size := len(segment.Body) - 4; size != s.size {
				t.Errorf("the part has %d bytes, want %d", size, s.size)
			}
			got := fresh(s.part)
			if err := segment.Decode(lead, got); err != nil || !reflect.DeepEqual(got, s.part) {
				t.Errorf("read %+v, %v\nwant %+v", got, err, s.part)
			}
		})
	}
}

func TestReadsABigEndianProposal(t *testing.T) {
	blank := func(n int) string { return strings.Repeat("20", n) }
	stream, err := hex.DecodeString("54534820000000ec01013100" + "0000000000000000" + "0000011103330000" +
		"494420201126000000000000" + "00007fec0640000000000000" + "4331" + blank(18) + "51000333" + blank(48) +
		"0000012c008a000000ff00" + strings.Repeat("ff", 15) + "0000000000003b9ac9ff28000000" +
		strings.Repeat("00", 12) + blank(60))
	if err != nil {
		t.Fatal(err)
	}
	segment, err := NewReader(bytes.NewReader(stream)).Read()
	if err != nil {
		t.Fatal(err)
	}
	var got InitialData
	want := InitialData{
		Level: 17, Capabilities: 0x285126, MaxSegment: 32748, MaxMessage: 100 << 20,
		Channel: "C1", CCSID: 819, HeartbeatSeconds: 300, Conversations: 999_999_999,
	}
	if err := segment.Decode(&got); err != nil || got != want {
		t.Errorf("read %+v, %v\nwant %+v", got, err, want)
	}
}

func TestDataSurvivesSplitting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		maxSegment := 4 * rapid.IntRange(MinSegment/4, MaxSegment/4).Draw(t, "segment words")
		whole := make([]byte, rapid.IntRange(0, 4*maxSegment).Draw(t, "length"))
		for i := range whole {
			whole[i] = byte(i % 251)
		}
		cut := rapid.IntRange(0, len(whole)).Draw(t, "header length")
		data := Data{Headers: whole[:cut], Body: whole[cut:]}
		pushed := encode(header(TypeAsyncMessage), maxSegment, &AsyncMessage{MD: descriptor(), Data: data})
		put := encode(header(TypePut), maxSegment, &Call{}, &Put{PutHead{MD: descriptor()}, data})

		counted := 0
		for rest := pushed; len(rest) > 0; {
			size := int(binary.BigEndian.Uint32(rest[4:]))
			if size > maxSegment || size%4 != 0 {
				t.Fatalf("a segment has %d bytes", size)
			}
			counted += int(binary.LittleEndian.Uint32(rest[Conversation.headerLen()+asyncPieceLenField:]))
			rest = rest[size:]
		}
		if counted != len(whole) {
			t.Fatalf("the pieces count %d bytes of data, want %d", counted, len(whole))
		}

		r := NewReader(iotest.HalfReader(bytes.NewReader(append(pushed, put...))))
		r.MaxMessage = len(whole)
		var gotPushed AsyncMessage
		var gotPut Put
		for _, read := range []struct {
			parts []Part
			data  *Data
		}{{[]Part{&gotPushed}, &gotPushed.Data}, {[]Part{&Call{}, &gotPut}, &gotPut.Data}} {
			segment, err := r.Read()
			if err == nil {
				err = segment.Decode(read.parts...)
			}
			if err != nil || !bytes.Equal(read.data.Body, whole) {
				t.Fatalf("read %d of %d bytes, %v", len(read.data.Body), len(whole), err)
			}
		}
	})
}

func TestBadStreamsAreNamed(t *testing.T) {
	long := encode(header(TypePut), MaxSegment, &Call{}, &Put{PutHead{MD: descriptor()}, Data{Body: make([]byte, 200<<10)}})
	first := long[:MaxSegment:MaxSegment]
	other := bytes.Clone(first)
	other[11]++ // another conversation
	for cause, stream := range map[string][]byte{
		"expected a segment header": []byte("GET / HTTP/1.1\r\n"),
		"TLS handshake":             []byte("\x16\x03\x01\x02\x00\x01\x00\x01"),
		"OpenWire":                  []byte("\x00\x00\x01\x52\x01ActiveMQ"),
		"4294967295 bytes":          []byte("TSH \xFF\xFF\xFF\xFF"),
		"a segment of 8 bytes":      []byte("TSHM\x00\x00\x00\x08"),
		"byte order":                append([]byte("TSH \x00\x00\x00\x1C"), make([]byte, 20)...),
		"longer than the agreed":    long,
		"no first piece":            long[MaxSegment:],
		"before the last one ended": append(first, first...),
		"more unfinished bodies":    append(first, other...),
	} {
		_, err := NewReader(bytes.NewReader(stream)).Read()
		if !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a mention of %q", err, cause)
		}
	}
	if _, err := NewReader(bytes.NewReader(long[:100])).Read(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut segment gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	parts := samples()
	for _, s := range parts {
		f.Add(encode(header(s.typ), MaxSegment, new(Word), s.part))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		r := NewReader(bytes.NewReader(stream))
		for {
			r.Ready()
			segment, err := r.Read()
			if err != nil {
				return
			}
			for _, s := range parts {
				got := fresh(s.part)
				switch err := segment.Decode(new(Word), got); {
				case err == nil: // servers echo what they read
					encode(header(segment.Type.Reply()), MinSegment, new(Word), got)
				case !errors.Is(err, ErrMalformed):
					t.Errorf("%T: unexpected kind of error: %v", got, err)
				}
			}
		}
	})
}
