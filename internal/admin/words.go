package admin

import (
	"errors"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/waybillmq/waybill/internal/object"
)

// synonyms are the short forms of verbs and nouns. They are fixed words, not
// prefixes: DEF is one and DEFI is not.
var synonyms = map[string]string{
	"ALT": "ALTER", "DEF": "DEFINE", "DIS": "DISPLAY", "REF": "REFRESH", "RES": "RESOLVE", "STA": "START",
	"Q": "QUEUE", "QL": "QLOCAL", "QA": "QALIAS", "QM": "QMODEL", "QR": "QREMOTE", "QS": "QSTATUS",
	"CHL": "CHANNEL", "CHS": "CHSTATUS", "LSTR": "LISTENER", "LSS": "LSSTATUS", "NL": "NAMELIST", "PRO": "PROCESS",
	"QMS": "QMSTATUS", "SEC": "SECURITY", "TPS": "TPSTATUS", "SBS": "SBSTATUS", "CHI": "CHINIT", "QC": "QCLUSTER",
}

// queueNouns stand for QUEUE with a TYPE.
var queueNouns = map[string]object.Type{
	"QLOCAL": object.LocalQueue, "QALIAS": object.AliasQueue, "QMODEL": object.ModelQueue, "QREMOTE": object.RemoteQueue,
}

// securityNouns mark a command as a security setting even if its verb is misspelt.
var securityNouns = []string{"CHLAUTH", "AUTHREC", "AUTHINFO", "CONNAUTH", "ANONYMOUS"}

func canonical(keyword string) string {
	if full, ok := synonyms[keyword]; ok {
		return full
	}
	return keyword
}

func isVerb(verb string) bool {
	return slices.ContainsFunc(specs, func(s *Spec) bool { return s.Verb == verb })
}

func verbs() (all []string) {
	for _, s := range specs {
		all = append(all, s.Verb)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func nouns(verb string) (all []string) {
	for _, s := range specs {
		if s.Verb == verb {
			all = append(all, s.Nouns()...)
		}
	}
	slices.Sort(all)
	return all
}

// parse is Attr.Parse with a suggestion for a misspelt word.
func parse(a *object.Attr, items []string) (object.Value, error) {
	v, err := a.Parse(items...)
	if e, ok := errors.AsType[*object.Error](err); ok && len(items) == 1 {
		e.Detail += suggestion(strings.ToUpper(items[0]), wordNames(a))
	}
	return v, err
}

func isCalled(a *object.Attr, keyword string) bool {
	return a.Name == keyword || a.Synonym != "" && a.Synonym == keyword
}

func called(attrs []*object.Attr, keyword string) *object.Attr {
	if i := slices.IndexFunc(attrs, func(a *object.Attr) bool { return isCalled(a, keyword) }); i >= 0 {
		return attrs[i]
	}
	return nil
}

func attrNames(attrs []*object.Attr) (names []string) {
	for _, a := range attrs {
		names = append(names, a.Name)
	}
	return names
}

func wordNames(a *object.Attr) (names []string) {
	for _, w := range a.Words(0) {
		names = append(names, w.Name)
	}
	return names
}

func syntaxError(format string, args ...any) error {
	return object.Errorf(object.ParameterSyntaxError, format, args...)
}

func unknownWord(word, wanted string, valid []string) error {
	return syntaxError("%.40s is not %s%s", word, wanted, suggestion(word, valid))
}

func suggestion(word string, valid []string) string {
	if best := nearest(word, valid); best != "" {
		return "; the nearest valid word is " + best
	}
	return ""
}

// nearest returns the valid word most like word, if any shares half its letters.
func nearest(word string, valid []string) (best string) {
	const longestKeyword = 20
	if len(word) > longestKeyword {
		return ""
	}
	least := len(word) + longestKeyword
	for _, candidate := range valid {
		distance := levenshtein.ComputeDistance(word, candidate)
		if distance < least && distance <= max(len(word), len(candidate))/2 {
			best, least = candidate, distance
		}
	}
	return best
}
