package render_test

import (
	"bufio"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/render"
	"github.com/waybillmq/waybill/message"
)

func capture(write func(*bufio.Writer)) string {
	var text strings.Builder
	w := bufio.NewWriter(&text)
	write(w)
	w.Flush()
	return text.String()
}

const dumped = `

 MQGET of message number 2, CompCode:0 Reason:0
****Message descriptor****

  StrucId  : 'MD  '  Version : 2
  Report   : 0  MsgType : 8
  Expiry   : -1  Feedback : 0
  Encoding : 273  CodedCharSetId : 1208
  Format : 'MQSTR   '
  Priority : 4  Persistence : 1
  MsgId : X'AB0000000000000000000000000000000000000000000000'
  CorrelId : X'000000000000000000000000000000000000000000000000'
  BackoutCount : 3
  ReplyToQ       : '                                                '
  ReplyToQMgr    : 'QM1                                             '
  ** Identity Context
  UserIdentifier : 'app         '
  AccountingToken :
   X'0000000000000000000000000000000000000000000000000000000000000000'
  ApplIdentityData : '                                '
  ** Origin Context
  PutApplType    : '28'
  PutApplName    : 'billing                     '
  PutDate  : '20240229'    PutTime  : '23595807'
  ApplOriginData : '    '

  GroupId : X'000000000000000000000000000000000000000000000000'
  MsgSeqNumber   : '1'
  Offset         : '0'
  MsgFlags       : '0'
  OriginalLength : '-1'

****   Message      ****

 length - 19 of 19 bytes

00000000:  3031 3233 3435 3637 3839 6162 6364 6566           '0123456789abcdef'
00000010:  0AC3 A9                                           '...             '
`

func TestDumpLayout(t *testing.T) {
	m := message.NewText("0123456789abcdef\né")
	m.ID[0], m.Priority, m.Persistence, m.ReplyToQMgr = 0xab, 4, message.Persistent, "QM1"
	m.UserID, m.PutApplType, m.PutApplName = "app", 28, "billing"
	m.PutTime = time.Date(2024, 2, 29, 23, 59, 58, 79e6, time.UTC)
	got := capture(func(w *bufio.Writer) { render.Dump{Choice: message.NoProperties}.Write(w, 2, m, 3) })
	if got != dumped {
		t.Errorf("dump:%s", got)
	}
}

func TestSendersTextStaysText(t *testing.T) {
	const hostile = "x\x1b[2J\nMessage 9"
	m := message.NewText(hostile)
	m.UserID, m.JMS.Type, m.JMS.CorrelationID, m.ReplyToQueue = hostile, hostile, hostile, hostile
	m.Properties = message.Properties{{Name: hostile, Value: message.Map{{Name: hostile, Value: hostile}}}}
	got := capture(func(w *bufio.Writer) {
		render.NewView(m, 0, message.CompatProperties).Describe(w, 1, true)
		render.Dump{ListProperties: true}.Write(w, 1, m, 0)
	})
	if strings.Contains(got, "\x1b") || strings.Contains(got, "\nMessage 9") {
		t.Errorf("output:\n%s", got)
	}
}

func TestJSONHoldsAnyMessage(t *testing.T) {
	text := func(ccsid message.CCSID, body string) *message.Message {
		m := message.NewText(body)
		m.CCSID = ccsid
		return m
	}
	odd := text(message.UTF8, "")
	odd.Expires = time.UnixMilli(math.MaxInt64)
	odd.Properties = message.Properties{{Name: "l", Value: message.List{float32(math.Inf(1)), nil}}}
	dead := message.DeadLetterHeader{Reason: 2053, Queue: "Q"}.Wrap(text(message.UTF8, "inner"))

	for want, m := range map[string]*message.Message{
		`"text":"AB"`:                    text(message.EBCDICUS, "\xc1\xc2"),
		`"base64":"/w=="`:                text(message.UTF8, "\xff"),
		`"base64":"YQ=="`:                text(12345, "a"),
		`"base64":""`:                    message.NewBytes(nil),
		`"type":"float","value":"+Inf"`:  odd,
		`"length":5,"text":"inner"`:      dead,
		`"queue:///Q","reason":2053,"ca`: dead,
	} {
		line := capture(render.NewView(m, 0, message.CompatProperties).WriteJSON)
		if !json.Valid([]byte(line)) || !strings.Contains(line, want) {
			t.Errorf("want %s in %s", want, line)
		}
	}
}

func TestJSONInPiecesEqualsJSONInOne(t *testing.T) {
	long := strings.Repeat("é\"\n😀\u2028", 9001)
	for _, m := range []*message.Message{message.NewText(long), message.NewBytes([]byte(long)), message.NewText("")} {
		view := render.NewView(m, 0, message.NoProperties)
		var want strings.Builder
		whole := json.NewEncoder(&want)
		whole.SetEscapeHTML(false)
		if err := whole.Encode(view); err != nil || capture(view.WriteJSON) != want.String() {
			t.Errorf("they differ for a %s body of %d bytes: %v", view.BodyType, view.Length, err)
		}
	}
}

func TestLongBodiesAreShortenedUnlessFull(t *testing.T) {
	for _, m := range []*message.Message{message.NewText(strings.Repeat("é", 9000)), message.NewBytes(make([]byte, 9000))} {
		for _, full := range []bool{false, true} {
			got := capture(func(w *bufio.Writer) { render.NewView(m, 0, message.NoProperties).Describe(w, 1, full) })
			if len(got) > 9000 != full || strings.Contains(got, "--full") == full {
				t.Errorf("with full=%v, %d bytes", full, len(got))
			}
		}
	}
}
