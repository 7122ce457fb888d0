package printable_test

import (
	"testing"

	"github.com/waybillmq/waybill/internal/printable"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"it's 5 € (日本)":   "it's 5 € (日本)",
		"two\r\nlines":    `two\r\nlines`,
		"\x1b[2Jcleared":  `\x1b[2Jcleared`,
		"caf\xe9":         `caf\xe9`,
		"\u202eflipped":   `\u202eflipped`,
		"para\u2029graph": `para\u2029graph`,
	} {
		if got := printable.Line(text); got != want {
			t.Errorf("Line(%q) = %s, want %s", text, got, want)
		}
	}
}
