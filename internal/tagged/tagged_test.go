package tagged

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestModifiedUTF8AsJavaWritesIt(t *testing.T) {
	const standard, modified = "abcdefgh\x00é😀ijklmnopq", "abcdefgh\xC0\x80é\xED\xA0\xBD\xED\xB8\x80ijklmnopq"
	if got := string(AppendModified(nil, standard)); got != modified {
		t.Errorf("wrote %q", got)
	}
	for _, form := range []string{standard, modified} {
		if got := string(Standard([]byte(form))); got != standard {
			t.Errorf("read %q as %q", form, got)
		}
	}
}

func TestModifiedUTF8RoundTrips(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\x00", "😀", "plain ASCII text", "\xED\xA0\xBD "}))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		modified := AppendModified(nil, s)
		if len(modified) != ModifiedLen(s) || bytes.IndexByte(modified, 0) >= 0 || string(Standard(modified)) != s {
			t.Fatalf("wrote %q", modified)
		}
	})
}

func TestValuesAsJavaWritesThem(t *testing.T) {
	long := strings.Repeat("a", 8191)
	for want, value := range map[string]any{
		"\x00": nil, "\x01\x01": true, "\x02\xFF": int8(-1), "\x03\x00A": Char('A'), "\x04\x01\x02": int16(0x102),
		"\x05\x00\x00\x00\x07": int32(7), "\x07\x3F\xF0\x00\x00\x00\x00\x00\x00": 1.0, "\x08\x3F\x80\x00\x00": float32(1),
		"\x09\x00\x02hi": "hi", "\x0D\x00\x00\x1F\xFF" + long: long,
	} {
		got, err := AppendValue(nil, value, ModifiedUTF8)
		r := NewReader([]byte(want))
		if err != nil || string(got) != want || r.Value() != value || r.More() {
			t.Errorf("%T: wrote %.20q, %v", value, got, err)
		}
	}
}

func TestLengthsAreChecked(t *testing.T) {
	for _, data := range []string{"\x0A\x7F\xFF\xFF\xFF", "\x0D\xFF\xFF\xFF\xFF", "\x0B\x7F\xFF\xFF\xFF", "\x05\x00", "\x63"} {
		r := NewReader([]byte(data))
		if r.Value(); r.Err() == nil {
			t.Errorf("%q was accepted", data)
		}
	}
}

func FuzzModifiedUTF8(f *testing.F) {
	f.Add([]byte("a\xC0\x80\xED\xA0\xBD\xED\xB8\x80😀"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := AppendModified(nil, Standard(data)); len(got) != ModifiedLen(Standard(data)) {
			t.Errorf("the length of %q is misjudged", got)
		}
	})
}
