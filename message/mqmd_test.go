package message

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMQMDRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		md := MQMD{Descriptor: drawDescriptor(t), Version: rapid.IntRange(1, 2).Draw(t, "version"), BackoutCount: 3}
		form := anyForm.Draw(t, "wire")
		data := md.Append(nil, form, now)
		if md.Version == 1 {
			md.GroupID, md.SeqNumber, md.Offset, md.Flags, md.OriginalLength = ID{}, 1, 0, 0, -1
		}
		assertEqual(t, len(data), md.Len())
		assertEqual(t, must(ParseMQMD(data, form, now)), md)
	})
}

func TestMQMDFieldsAreAtTheirOffsets(t *testing.T) {
	md := MQMD{Descriptor: NewDescriptor(), BackoutCount: 5}
	md.Expires, md.PutTime, md.Format, md.Persistence = now.Add(1450*time.Millisecond), now, FormatString, Persistent
	md.ReplyToQueue, md.ReplyToQMgr, md.UserID = strings.Repeat("Q", 49), "QM1", "éééééaé"
	data := string(md.Append(nil, Form{Encoding: LittleEndian}, now))
	for offset, want := range map[int]string{
		0: "MD  \x02\x00\x00\x00", 16: "\x0F\x00", 32: "MQSTR   ", 44: "\x01", 96: "\x05", 100: blanks,
		148: "QM1 ", 196: "éééééa ", 304: "2026030405060789", 348: "\x01", 360: "\xFF\xFF\xFF\xFF",
	} {
		assertEqual(t, data[offset:offset+len(want)], want)
	}
}

func TestPutRefusesWhatAGetIgnores(t *testing.T) {
	for want, field := range map[error]struct{ offset, value uint32 }{ErrExpiry: {16, 0}, ErrPersistence: {44, 7}} {
		data := (&MQMD{}).Append(nil, Form{}, now)
		binary.BigEndian.PutUint32(data[field.offset:], field.value)
		if md := must(ParseMQMD(data, Form{}, now)); !errors.Is(md.CheckPut(), want) {
			t.Errorf("got %v, want %v", md.CheckPut(), want)
		}
	}
}

func TestJMSIDs(t *testing.T) {
	assertEqual(t, IDFromJMS("ID:0aFF"), ID{0x0A, 0xFF})
	assertEqual(t, IDFromJMS("ID:"+strings.Repeat("01", 30)), ID([]byte(strings.Repeat("\x01", 24))))
	assertEqual(t, IDFromJMS(strings.Repeat("x", 30)), ID([]byte(strings.Repeat("x", 24))))
	assertEqual(t, ID{}.JMS(), "")
	const foreign = "ID:host-40123-1700000000000-1:1:1:1:"
	if IDFromJMS(foreign+"1") == IDFromJMS(foreign+"2") {
		t.Error("two of ActiveMQ's ids give one descriptor id")
	}
}

func TestHeadersFallBackOnTheDescriptor(t *testing.T) {
	m := Message{Topic: "a/b", Descriptor: Descriptor{
		Format: FormatString, ID: ID{1}, CorrelID: ID{2}, ReplyToQueue: "R", ReplyToQMgr: "QM1", PutTime: now,
		GroupID: ID{3}, SeqNumber: 4, Flags: LastInGroup,
	}}
	assertEqual(t, m.Headers(), JMS{
		Body: TextBody, MessageID: ID{1}.JMS(), CorrelationID: ID{2}.JMS(), Timestamp: now, GroupID: ID{3}.JMS(), GroupSeq: 4,
		Destination: Destination{Kind: Topic, Name: "a/b"}, ReplyTo: Destination{Kind: Queue, Name: "R", QMgr: "QM1"},
	})
}

func TestDestinationURIs(t *testing.T) {
	for uri, want := range map[string]Destination{
		"Q":                          {Kind: Queue, Name: "Q"},
		"queue://Q":                  {Kind: Queue, Name: "Q"},
		"queue:///A/B":               {Kind: Queue, Name: "A/B"},
		"queue://M/Q?targetClient=1": {Queue, "Q", "M", "targetClient=1"},
		"topic:///a/#":               {Kind: Topic, Name: "/a/#"},
		"topic://a?b":                {Kind: Topic, Name: "a?b"},
	} {
		assertEqual(t, ParseDestination(uri), want)
		assertEqual(t, ParseDestination(want.URI()), want)
	}
}

func FuzzMQMD(f *testing.F) {
	f.Add((&MQMD{Descriptor: NewDescriptor()}).Append(nil, Form{}, now), int32(UTF8))
	f.Fuzz(func(t *testing.T, data []byte, ccsid int32) {
		form := Form{CCSID: CCSID(ccsid)}
		if md, err := ParseMQMD(data, form, now); err == nil {
			assertEqual(t, len(md.Append(nil, form, now)), md.Len())
		}
	})
}
