package object

import (
	"slices"
	"testing"
)

func TestParseConnectionName(t *testing.T) {
	for conname, want := range map[string][]Address{
		"mq.example":          {{"mq.example", DefaultPort}},
		"a(1415), b ( 1416 )": {{"a", 1415}, {"b", 1416}},
		"::1(1415)":           {{"::1", 1415}},
		"":                    nil,
		"a,":                  nil,
		"a:1414":              nil,
		"a(0)":                nil,
		"a(65536)":            nil,
		"a(1414":              nil,
	} {
		if got, err := ParseConnectionName(conname); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q: got %v, %v; want %v", conname, got, err, want)
		}
	}
}

func FuzzParseConnectionName(f *testing.F) {
	f.Add("a(1415), ::1")
	f.Fuzz(func(t *testing.T, conname string) {
		addresses, _ := ParseConnectionName(conname)
		for _, a := range addresses {
			if a.Host == "" || a.Port < 1 || a.Port > 65535 {
				t.Errorf("%q gave %v", conname, a)
			}
		}
	})
}
