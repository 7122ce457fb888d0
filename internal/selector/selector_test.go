package selector

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waybillmq/waybill/message"
)

const foreignID = "ID:host-40123-1700000000000-1:1:1:1:7"

func sample() *message.Message {
	m := message.NewText("body")
	m.JMS.MessageID, m.JMS.CorrelationID, m.JMS.Type = foreignID, "order-7", "car"
	m.JMS.Timestamp = time.UnixMilli(1500)
	m.JMS.Destination = message.ParseDestination("ORDERS")
	m.FillDescriptor()
	m.GroupID, m.Flags = message.ID{0xAB}, message.InGroup
	m.Priority, m.Persistence, m.UserID, m.Topic = 7, message.Persistent, "app", "a/b"
	m.Properties = message.Properties{
		{Name: "n", Value: int32(2)}, {Name: "big", Value: int64(1<<53 + 1)}, {Name: "x", Value: float32(1.5)},
		{Name: "s", Value: "it's 5_%"}, {Name: "two", Value: "2"}, {Name: "yes", Value: true}, {Name: "none"},
		{Name: "b", Value: []byte{0x0A, 0xFC}}, {Name: "größe", Value: "é"}, {Folder: "ibm", Name: "a.b", Value: int8(1)},
	}
	return m
}

func mustParse(t rapid.TB, text string) *Selector {
	s, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

// truth tells the three outcomes apart: unknown fails both ways.
func truth(t rapid.TB, text string, m *message.Message) string {
	switch {
	case mustParse(t, text).Matches(m, 1):
		return "true"
	case mustParse(t, "NOT ("+text+")").Matches(m, 1):
		return "false"
	default:
		return "unknown"
	}
}

var outcomes = map[string][]string{
	"true": {
		"n = 2", "n = 2.0", "2 >= n", "n between 2 and 3", "n NOT BETWEEN 3 AND 4", "x = 1.5f", "x > 15e-2",
		"1 + n * 3 = 7", "(1 + n) * 3 = 9", "5 / n = 2", "5 % n = 1", "-n = 0 - 2", "n = 02", "n = 0x2L", "010 = 8",
		"big > 9007199254740992", "n > -9223372036854775808", "yes", "yes = TRUE", "yes <> false",
		"s = 'it''s 5_%'", "s LIKE 'it%'", "s LIKE '%5!_!%' ESCAPE '!'", "größe LIKE '_'", "two IN ('1', '2')",
		"missing IS NULL", "none IS NULL", "n IS NOT NULL", "missing = NULL", "missing = 1 OR yes", "N IS NULL",
		`b = "0x0AFC"`, "usr.n = 2", "ibm.a.b = 1", "Root.MQRFH2.usr.n = 2", "mcd.Msd = 'jms_text'",
		"JMSType = 'car'", "JMSPriority = 7", "JMSDeliveryMode = 'PERSISTENT'", "JMSTimestamp = 1500",
		"JMSExpiration = 0", "JMSRedelivered", "JMSXDeliveryCount = 2", "JMSXUserID = 'app         '",
		"JMSCorrelationID = 'order-7'", "JMSCorrelationID LIKE 'order%'", "JMSCorrelationID IN ('a', 'order-7')",
		"JMSMessageID = '" + foreignID + "'", "JMSMessageID = '" + message.IDFromJMS(foreignID).JMS() + "'",
		"JMSXGroupID = 'ID:AB'", "JMSXGroupID LIKE 'ID:ab00%'", "JMSXGroupSeq = 1", "MQTopicString = 'a/b'",
		"Root.MQMD.Priority = 7", "Root.MQMD.GroupId = 0xAB", `Root.MQMD.CorrelId = "0x6F726465722D37"`,
		"JMS_IBM_Format = 'MQSTR   '", "JMS_IBM_MQMD_Persistence = 1",
	},
	"false": {
		"n = 3", "two = 2", "two <> 2", "two > 1", "two > s", "s LIKE 'IT%'", "two NOT IN ('2')",
		"missing = 1 AND n = 3", "JMSCorrelationID <> 'order-7'", "JMSMessageID = 'ID:00'", "0.0 / 0 = 0.0 / 0",
	},
	"unknown": {
		"missing = 1", "missing <> 1", "missing", "missing NOT IN ('a')", "missing NOT LIKE 'a'", "none = 'a'",
		"missing + 1 > 0", "missing = 1 AND yes", "missing = 1 OR n = 3", "n / 0 = 1", "missing BETWEEN 1 AND 2",
	},
}

func TestThreeValuedLogic(t *testing.T) {
	m := sample()
	for want, selectors := range outcomes {
		for _, text := range selectors {
			if got := truth(t, text, m); got != want {
				t.Errorf("%s is %s, want %s", text, got, want)
			}
			s := mustParse(t, text)
			if n := testing.AllocsPerRun(5, func() { s.Matches(m, 1) }); n > 0 {
				t.Errorf("%s allocates %v times", text, n)
			}
		}
	}
	if truth(t, "JMSDestination = 'queue://ORDERS'", m) != "true" {
		t.Error("the destination is not spelled as ActiveMQ does")
	}
}

func TestBlankSelectorMatchesAll(t *testing.T) {
	if s := mustParse(t, " \n"); s != nil || !s.Matches(sample(), 0) || s.String() != "" {
		t.Errorf("got %#v", s)
	}
}

func TestErrorsGiveThePosition(t *testing.T) {
	for text, position := range map[string]int{
		"a != 1": 3, "é == 1": 3, "a = ": 5, "a = 'b": 5, `a = "b"`: 5, "a = 1 b": 7, "(a = 1": 7, "1a IS NULL": 1,
		"NULL = 0": 1, "TRUE = 0": 8, "AND = 0": 1, "a + 1": 1, "'a'": 1, "a > 'b'": 5, "a IN (1)": 7, "a IN ()": 7,
		"a LIKE 'b' ESCAPE 'cd'": 19, "a LIKE 'b!' ESCAPE '!'": 8, "a NOT 1": 7, "a = 99999999999999999999": 5,
		"Root.MQMD.Nope = 1": 1, "XPATH '//a'": 1, "REGEX('a', b)": 1, "a = 09": 5,
		strings.Repeat("(", 5000): MaxDepth + 2, strings.Repeat("a", MaxLen+1): MaxLen + 1,
		"a LIKE '%_" + strings.Repeat("b", MaxPasses) + "%'": 8, strings.Repeat("a LIKE '%b%' OR ", MaxPasses+1): 16*MaxPasses + 8,
	} {
		_, err := Parse(text)
		if e, ok := errors.AsType[*Error](err); !ok || e.Position != position {
			t.Errorf("%.40s: got %v, want an error at %d", text, err, position)
		}
	}
}

func TestDemandedIDs(t *testing.T) {
	for text, want := range map[string]message.ID{
		"JMSCorrelationID = 'ID:0102'":                {1, 2},
		"a = 1 AND ('ab' = JMSCorrelationID AND b)":   {'a', 'b'},
		"Root.MQMD.CorrelId = 0x0102":                 {1, 2},
		"JMSCorrelationID = 'a' OR b":                 {},
		"NOT JMSCorrelationID = 'a'":                  {},
		"JMSCorrelationID <> 'a' AND JMSMessageID=''": {},
	} {
		if got, ok := mustParse(t, text).CorrelID(); got != want || ok == want.IsZero() {
			t.Errorf("%s demands %v, %v", text, got, ok)
		}
	}
	id := message.ID{9}
	if got, _ := mustParse(t, "JMSMessageID='"+id.JMS()+"'").MessageID(); got != id {
		t.Errorf("demands the message id %v", got)
	}
}

func TestCorrelationIDsThatShareTheirStartDiffer(t *testing.T) {
	start := strings.Repeat("x", 24)
	m := message.NewText("")
	m.JMS.CorrelationID = start + "1"
	m.FillDescriptor()
	if got := truth(t, "JMSCorrelationID = '"+start+"2'", m); got != "false" {
		t.Errorf("another's reply is %s", got)
	}
}

func TestForeignIDIsFoundInEitherSpelling(t *testing.T) {
	inHex := message.IDFromJMS(foreignID).JMS()
	for sent, asked := range map[string]string{foreignID: inHex, inHex: foreignID} {
		m := message.NewText("")
		m.JMS.CorrelationID = sent
		m.FillDescriptor()
		if got := truth(t, "JMSCorrelationID = '"+asked+"'", m); got != "true" {
			t.Errorf("asking for %s is %s", asked, got)
		}
	}
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringOfN(rapid.RuneFrom([]rune("aé%%_")), 0, 8, -1).Draw(t, "pattern")
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aé😀")), 0, 8, -1).Draw(t, "text")
		want := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$").MatchString(text)
		m := &message.Message{Properties: message.Properties{{Name: "s", Value: text}}}
		if got := truth(t, "s LIKE '"+pattern+"'", m); got != fmt.Sprint(want) {
			t.Fatalf("got %s", got)
		}
	})
}

// Trying each run at each place of this value would take minutes.
func TestLongPatternsSearchLongValues(t *testing.T) {
	run := strings.Repeat("a", 30_000)
	m := &message.Message{Properties: message.Properties{{Name: "s", Value: strings.Repeat("a", 4<<20) + "b"}}}
	for pattern, want := range map[string]bool{"%" + run + "b%": true, "%" + run + "c%": false, "%" + run + "_" + run + "b": true, "%_" + run + "c": false} {
		if got := mustParse(t, "s LIKE '"+pattern+"'").Matches(m, 0); got != want {
			t.Errorf("the pattern that ends in %s gives %v", pattern[len(pattern)-3:], got)
		}
	}
}

// With false, unknown and true as 0, 1 and 2, AND is the minimum and OR the maximum.
func TestLogicAgreesWithKleene(t *testing.T) {
	names := []string{"false", "unknown", "true"}
	var condition func(t *rapid.T, depth int) (string, int)
	condition = func(t *rapid.T, depth int) (string, int) {
		if depth == 0 {
			rank := rapid.IntRange(0, 2).Draw(t, "rank")
			return rapid.SampledFrom(outcomes[names[rank]]).Draw(t, "leaf"), rank
		}
		a, rankA := condition(t, depth-1)
		b, rankB := condition(t, depth-1)
		c, rankC := condition(t, 0)
		return fmt.Sprintf("(%s) OR NOT (%s) AND (%s)", a, b, c), max(rankA, min(2-rankB, rankC))
	}
	rapid.Check(t, func(t *rapid.T) {
		text, rank := condition(t, rapid.IntRange(1, 3).Draw(t, "depth"))
		if got := truth(t, text, sample()); got != names[rank] {
			t.Fatalf("%s is %s", text, got)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("JMSCorrelationID = 'order-7' AND n * 2 NOT BETWEEN -1 AND 0x3")
	f.Add(`s LIKE 'a!%' ESCAPE '!' OR b = "0x0A" OR two IN ('1')`)
	m := sample()
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil || !s.Matches(m, 0) {
			return
		}
		if id, ok := s.CorrelID(); ok && id != m.CorrelID {
			t.Errorf("matches, but demands the correlation id %v", id)
		}
	})
}
