package topic

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustParse(t rapid.TB, text string, scheme Scheme) Pattern {
	p, err := Parse(text, scheme)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return p
}

func TestPatternMatches(t *testing.T) {
	for _, c := range []struct {
		scheme    Scheme
		pattern   string
		hit, miss []string
	}{
		{Levels, "A/B", []string{"A/B"}, []string{"/A/B", "a/b", "A/B/"}},
		{Levels, "A/#", []string{"A", "A/", "A/B/C", "A/#"}, []string{"AB", "/A"}},
		{Levels, "A/+", []string{"A/B", "A/"}, []string{"A", "A/B/C"}},
		{Levels, "A/#/Z", []string{"A/Z", "A/Z/Z", "A/B/C/Z"}, []string{"A/Z/B"}},
		{Levels, "A#/B+", []string{"A#/B+"}, []string{"A/B", "AA/BB"}},
		{Characters, "A*Z", []string{"AZ", "A/B/Z"}, []string{"AZB"}},
		{Characters, "A?", []string{"Aé", "A/"}, []string{"A", "ABC"}},
		{Characters, "A%*%%", []string{"A*%"}, []string{"AB%"}},
		{Dotted, "A.*", []string{"A.B", "A.B/C"}, []string{"A", "A.B.C"}},
		{Dotted, "A.>", []string{"A", "A.B.C"}, []string{"AB", "A/B"}},
	} {
		p := mustParse(t, c.pattern, c.scheme)
		for _, topic := range slices.Concat(c.hit, c.miss) {
			if got := p.Matches(topic); got != slices.Contains(c.hit, topic) {
				t.Errorf("%q matches %q: %v", p, topic, got)
			}
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, text := range []string{"A%", "%A", strings.Repeat("A", MaxLen+1)} {
		if _, err := Parse(text, Characters); err == nil {
			t.Errorf("%.20q was accepted", text)
		}
	}
}

func TestIndexAgreesWithPatterns(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab//..##++**>?é")), 0, 7, -1)
	rapid.Check(t, func(t *rapid.T) {
		var index Index[int]
		filed := map[int]Pattern{}
		for i, s := range rapid.SliceOfN(text, 20, 60).Draw(t, "patterns") {
			filed[i] = mustParse(t, s, Scheme(i)%schemeCount)
			index.Add(filed[i], i)
		}
		for i, topic := range rapid.SliceOfN(text, 60, 60).Draw(t, "topics") {
			var want []int
			for value, p := range filed {
				if p.Matches(topic) {
					want = append(want, value)
				}
			}
			got := index.AppendMatches(nil, topic)
			slices.Sort(got)
			if slices.Sort(want); !slices.Equal(got, want) {
				t.Fatalf("%q reached %v, want %v", topic, got, want)
			}
			index.Remove(filed[i], i)
			delete(filed, i)
		}
		if len(index.literal) > 0 || slices.ContainsFunc(index.wild[:], func(n node[int]) bool { return !n.isEmpty() }) {
			t.Fatal("an emptied index keeps nodes")
		}
	})
}

// With backtracking this would not end.
func TestManyWildcardsStayCheap(t *testing.T) {
	p := mustParse(t, strings.Repeat("#/a/", 200)+"b", Levels)
	var index Index[int]
	index.Add(p, 1)
	if topic := strings.Repeat("a/", 1000); p.Matches(topic) || index.AppendMatches(nil, topic) != nil {
		t.Error("matched a topic that lacks the last level")
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a/#/+", "a/b/c", uint8(Levels))
	f.Add("a*%??", "ab?c", uint8(Characters))
	f.Add("a.*.>", "a.b", uint8(Dotted))
	f.Fuzz(func(t *testing.T, text, topic string, scheme uint8) {
		p, err := Parse(text, Scheme(scheme))
		if err != nil {
			return
		}
		var index Index[int]
		index.Add(p, 1)
		if got := index.AppendMatches(nil, topic); len(got) > 1 || (len(got) == 1) != p.Matches(topic) {
			t.Errorf("the index gives %v", got)
		}
	})
}

func BenchmarkIndex(b *testing.B) {
	for _, patterns := range []int{10, 100_000} {
		b.Run(fmt.Sprint(patterns), func(b *testing.B) {
			var index Index[int]
			for i := range patterns {
				index.Add(mustParse(b, fmt.Sprintf("prices/%d/#", i), Levels), i)
			}
			b.ReportAllocs()
			for matches := []int{}; b.Loop(); {
				matches = index.AppendMatches(matches[:0], "prices/7/bid")
			}
		})
	}
}
