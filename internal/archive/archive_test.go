package archive_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/waybillmq/waybill/internal/archive"
	"github.com/waybillmq/waybill/message"
)

func sample(t testing.TB) ([]*message.Message, []byte) {
	messages := []*message.Message{
		{Descriptor: message.NewDescriptor(), Body: []byte("first\n")},
		{Properties: message.Properties{{Name: "n", Value: int16(7)}}, Body: []byte{0, 0xff}},
	}
	var file bytes.Buffer
	w, err := archive.NewWriter(&file)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Write(messages[0]), w.Write(messages[1]), w.Close()); err != nil {
		t.Fatal(err)
	}
	return messages, file.Bytes()
}

func readAll(file []byte) (messages []*message.Message, err error) {
	r, err := archive.NewReader(bytes.NewReader(file))
	for err == nil {
		var m *message.Message
		if m, err = r.Read(); errors.Is(err, io.EOF) {
			return messages, nil
		}
		messages = append(messages, m)
	}
	return nil, err
}

func TestRoundTrip(t *testing.T) {
	want, file := sample(t)
	if got, err := readAll(file); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, %v", got, err)
	}
}

func TestNoCutOrFlippedFileIsMisread(t *testing.T) {
	want, file := sample(t)
	for i := range file {
		if _, err := readAll(file[:i]); err == nil {
			t.Errorf("a file cut to %d bytes was accepted", i)
		}
		flipped := bytes.Clone(file)
		flipped[i] ^= 0x10
		if got, err := readAll(flipped); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("a flip in byte %d changed the messages", i)
		}
	}
}

func FuzzRead(f *testing.F) {
	_, file := sample(f)
	f.Add(file)
	f.Fuzz(func(_ *testing.T, file []byte) { _, _ = readAll(file) })
}
