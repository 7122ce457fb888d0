package auth

import (
	"slices"
	"strings"
)

// MatchProfile reports whether an authority record's profile covers a name. In
// a profile ? is one character, * is any within a dot-separated part, and a
// part ** is any number of parts.
func MatchProfile(profile, name string) bool {
	if !strings.ContainsAny(profile, "*?") {
		return profile == name
	}
	return matchSequence(strings.Split(profile, "."), strings.Split(name, "."), "**", func(pattern, part string) bool {
		return matchSequence([]rune(pattern), []rune(part), '*', func(p, r rune) bool { return p == '?' || p == r })
	})
}

// MatchStars reports whether text fits a pattern in which * is any characters.
func MatchStars(pattern, text string) bool {
	return matchSequence([]byte(pattern), []byte(text), '*', func(p, b byte) bool { return p == b })
}

// matchSequence matches items against a pattern in which star is any number of
// them. Only the latest star is retried, which bounds the work by the product of
// the lengths.
func matchSequence[T comparable](pattern, items []T, star T, matches func(pattern, item T) bool) bool {
	p, retryPattern, retryItem := 0, -1, 0
	for i := 0; i < len(items); {
		switch {
		case p < len(pattern) && pattern[p] == star:
			p++
			retryPattern, retryItem = p, i
		case p < len(pattern) && matches(pattern[p], items[i]):
			p, i = p+1, i+1
		case retryPattern >= 0:
			retryItem++
			p, i = retryPattern, retryItem
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(rest T) bool { return rest != star })
}

// compareProfiles is positive if a is the more specific: at the first
// difference a literal beats ?, which beats *, which beats **.
func compareProfiles(a, b string) int {
	if order := slices.Compare(specificity(a), specificity(b)); order != 0 {
		return order
	}
	return strings.Compare(a, b)
}

func specificity(profile string) (ranks []int) {
	const anyParts, anyCharacters, endOfGeneric, oneCharacter, literal, endOfName = 0, 1, 2, 3, 4, 5
	for i := 0; i < len(profile); i++ {
		switch {
		case strings.HasPrefix(profile[i:], "**"):
			ranks = append(ranks, anyParts)
			i++
		case profile[i] == '*':
			ranks = append(ranks, anyCharacters)
		case profile[i] == '?':
			ranks = append(ranks, oneCharacter)
		default:
			ranks = append(ranks, literal)
		}
	}
	if strings.ContainsAny(profile, "*?") {
		return append(ranks, endOfGeneric)
	}
	return append(ranks, endOfName)
}
