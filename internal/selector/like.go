package selector

import "unicode/utf8"

// A like holds its pattern as bytes to match, and these two wildcards.
const (
	oneCharacter  = -1
	anyCharacters = -2
)

type like struct {
	operand expr
	pattern []int16
}

// compileLike fails if the pattern ends in its escape character.
func compileLike(pattern, escape string) (compiled []int16, ok bool) {
	escaped := false
	for pattern != "" {
		_, size := utf8.DecodeRuneInString(pattern)
		character := pattern[:size]
		pattern = pattern[size:]
		switch {
		case !escaped && character == escape:
			escaped = true
		case !escaped && character == "_":
			compiled = append(compiled, oneCharacter)
		case !escaped && character == "%":
			compiled = append(compiled, anyCharacters)
		default:
			escaped = false
			for i := range size {
				compiled = append(compiled, int16(character[i]))
			}
		}
	}
	return compiled, !escaped
}

func (l *like) eval(m subject) value {
	switch v := l.operand.eval(m); v.kind {
	case text:
		return booleanValue(matchLike(l.pattern, v.text))
	case hexID:
		var room idText
		return booleanValue(matchLike(l.pattern, room.spell(v)))
	default:
		return value{}
	}
}

// matchLike retries only the latest anyCharacters, so it takes at most the
// product of the two lengths.
func matchLike[T string | []byte](pattern []int16, s T) bool {
	i, at := 0, 0
	retry, retryAt := -1, 0
	for at < len(s) {
		switch {
		case i < len(pattern) && pattern[i] == int16(s[at]):
			i, at = i+1, at+1
		case i < len(pattern) && pattern[i] == oneCharacter:
			i, at = i+1, afterCharacter(s, at)
		case i < len(pattern) && pattern[i] == anyCharacters:
			if i++; i == len(pattern) {
				return true
			}
			retry, retryAt = i, at
		case retry >= 0:
			retryAt = afterCharacter(s, retryAt)
			i, at = retry, retryAt
		default:
			return false
		}
	}
	for i < len(pattern) && pattern[i] == anyCharacters {
		i++
	}
	return i == len(pattern)
}

func afterCharacter[T string | []byte](s T, at int) int {
	for at++; at < len(s) && !utf8.RuneStart(s[at]); {
		at++
	}
	return at
}
