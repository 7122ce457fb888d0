package web_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/message"
)

func TestCommands(t *testing.T) {
	s := start(t, waybill.Config{})
	root := s.addUser("root", "mqm")
	const asJSON, asText, failed = `{"type":"runCommandJSON",`, `{"type":"runCommand","parameters":{"command":`, `"overallCompletionCode":2,"overallReasonCode":3008`
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{asJSON + `"command":"define","qualifier":"qlocal","name":"it's mine","parameters":{"maxdepth":7,"descr":"a, (b)","trigger":"yes","noreplace":"yes"}}`, 200,
			`{"commandResponse":[{"completionCode":0,"reasonCode":0,"message":["AMQ8006I: Queue created."]}],"overallCompletionCode":0,"overallReasonCode":0}`},
		{asJSON + `"command":"define","qualifier":"qlocal","name":"it's mine"}`, 200, `"reasonCode":4001,"message":["AMQ8150E`},
		{asJSON + `"command":"display","qualifier":"qlocal","name":"*","parameters":{"where":"maxdepth lt 8"},"responseParameters":["descr","trigger","defpsist"]}`, 200,
			`[{"completionCode":0,"reasonCode":0,"parameters":{"defpsist":"YES","descr":"a, (b)","maxdepth":7,"queue":"it's mine","trigger":"yes","type":"QLOCAL"}}]`},
		{asJSON + `"command":"define","qualifier":"namelist","name":"N","parameters":{"names":["a","B"],"replace":"yes"}}`, 200, "AMQ8552I"},
		{asJSON + `"command":"display","qualifier":"namelist","name":"N","responseParameters":["all"]}`, 200, `"names":["a","B"]`},
		{asJSON + `"command":"alter","qualifier":"qlocal","name":"it's mine","parameters":{"maxdepht":1}}`, 200, "MAXDEPTH"},
		{asJSON + `"command":"alter","qualifier":"qlocal","name":"it's mine","parameters":{"descr":{}}}`, 400, "descr"},
		{asJSON + `"command":"display","qualifier":"qlocal","title":"Q"}`, 400, "title"},
		{asText + `"dis ql(DEV.QUEUE.*) curdepth"}}`, 200, `CURDEPTH(0)"]},{"completionCode":0,"reasonCode":0,"text":["AMQ8409I: Display Queue details.   QUEUE(DEV.QUEUE.2)`},
		{asText + `"dis ql(NONE)"}}`, 200, `"reasonCode":2085,"text":["AMQ8147E`},
		{asText + `"nonsense"}}`, 200, failed},
		{"\uFEFF" + asText + `"ping qmgr"}}`, 200, "AMQ8415I"},
		{asText + `"define channel(TO.B) chltype(sdr) conname('127.0.0.1(1)') xmitq(X)"}}`, 200, "AMQ8014I"},
		{asJSON + `"command":"reset","qualifier":"channel","name":"TO.B","parameters":{"seqnum":42}}`, 200, "AMQ8023I"},
		{asJSON + `"command":"display","qualifier":"channel","name":"TO.B","responseParameters":["resetseq"]}`, 200, `"resetseq":42`},
		{asJSON + `"command":"display","qualifier":"chstatus","name":"TO.B","parameters":{"saved":"yes"}}`, 200, "AMQ8420I"},
		{`{"type":"other"}`, 400, "runCommandJSON"},
		{`[`, 400, `"error":[`},
	} {
		s.do("POST", mqscURL, c.body, root).is(c.status, regexp.QuoteMeta(c.want))
	}
	s.do("GET", "/ibmmq/rest/v1/admin/qmgr/QM1/queue", "", root).is(404, "mqsc")
}

func TestAMessageKeepsItsHeaders(t *testing.T) {
	s := start(t, waybill.Config{})
	const properties = `colour;"r\"e,d;";string,size;5;integer`
	id := s.do("POST", v3+queueURL, "Grüße", "ibm-mq-md-correlationId: order-7", "ibm-mq-md-priority: 6", "ibm-mq-md-expiry: 600000",
		"ibm-mq-md-replyTo: REPLIES@QM9", "ibm-mq-usr: "+properties).is(201).Header.Get("ibm-mq-md-messageId")
	if size, _ := s.browse("DEV.QUEUE.1")[0].Message.Properties.Get("size"); size != int32(5) {
		t.Errorf("size is %#v", size)
	}
	s.do("GET", v3+queueURL+"list", "").is(200, `^\{"messages":\[\{"correlationId":"order-7","format":"MQSTR","messageId":"`+id+`"\}\]\}`)
	s.do("GET", v2+queueURL+"?messageId="+id[len("ID:"):], "").is(200, "^Grüße$").has("ibm-mq-md-messageId", id[len("ID:"):]).has("ibm-mq-usr", "")
	s.do("DELETE", v3+queueURL+"?correlationId=order-8", "").is(204)
	s.do("DELETE", v3+queueURL+"?correlationID=order-8", "").is(400)
	s.do("DELETE", v3+queueURL+"?correlationId=order-7", "").is(200, "^Grüße$").
		has("ibm-mq-md-messageId", id).has("ibm-mq-md-correlationId", "order-7").has("ibm-mq-md-priority", "6").
		has("ibm-mq-md-persistence", "persistent").has("ibm-mq-md-replyTo", "REPLIES@QM9").has("ibm-mq-usr", properties)
	s.do("DELETE", v3+queueURL, "").is(204)
	if !s.shows("DISPLAY QSTATUS(DEV.QUEUE.1) ALL", "UNCOM(NO)") {
		t.Error("the get was not committed")
	}
}

func TestLongCorrelationIDsAreToldApart(t *testing.T) {
	s := start(t, waybill.Config{})
	const stem = "it's-longer-than-24-bytes-"
	s.do("POST", v3+queueURL, "first", "ibm-mq-md-correlationId: "+stem+"1").is(201)
	s.do("POST", v3+queueURL, "second", "ibm-mq-md-correlationId: "+stem+"2").is(201)
	s.do("DELETE", v3+queueURL+"?correlationId="+stem+"2", "").is(200, "second")
}

func TestPlainTextGetsNoRFH2(t *testing.T) {
	s := start(t, waybill.Config{})
	s.do("POST", v2+queueURL, "\xe9", "Content-Type: text/plain; charset=ISO-8859-1", "ibm-mq-md-persistence: nonPersistent").is(201)
	seen := s.browse("DEV.QUEUE.1")[0].Message.Present(message.CompatProperties, nil)
	if string(seen.Data()) != "é" || seen.Persistence != message.NotPersistent {
		t.Errorf("a reader gets %+v", seen)
	}
}

func TestBadPutsAreRefused(t *testing.T) {
	s := start(t, waybill.Config{})
	for header, status := range map[string]int{
		"Content-Type: image/png": 415, "Content-Type: text/plain;charset=utf-16": 415, "ibm-mq-md-expiry: -1": 400, "ibm-mq-md-priority: 10": 400,
		"ibm-mq-md-persistence: yes": 400, "ibm-mq-md-correlationId: abc": 400, "ibm-mq-usr: n;300;byte": 400, "ibm-mq-usr: a;1,a;2": 400, "ibm-mq-rest-csrf-token": 403,
	} {
		s.do("POST", v2+queueURL, "a", header).is(status)
	}
	s.do("POST", v2+queueURL, "\xff").is(400, "UTF-8")
	s.do("POST", v2+"/messaging/qmgr/QM1/queue/NONE/message", "a").is(404, `"reasonCode":2085`)
	s.mqsc("ALTER QLOCAL(DEV.QUEUE.1) MAXMSGL(3) MAXDEPTH(1)")
	s.do("POST", v2+queueURL, "abcd").is(413)
	s.do("POST", v2+queueURL, "abc").is(201)
	s.do("POST", v2+queueURL, "abc").is(503, `"reasonCode":2053`)
}

func TestPublishing(t *testing.T) {
	s := start(t, waybill.Config{})
	s.mqsc("DEFINE SUB(S) TOPICSTR('news/eu') DEST(DEV.QUEUE.1)")
	s.do("POST", v2+"/messaging/qmgr/QM1/topic/news/eu/message", "1").is(201)
	s.do("POST", v2+"/messaging/qmgr/QM1/topic/news%2Feu/message", "2").is(201)
	s.do("POST", v2+"/messaging/qmgr/QM1/topic/news//eu/message", "3").is(400)
	if got := len(s.browse("DEV.QUEUE.1")); got != 2 {
		t.Errorf("%d publications arrived", got)
	}
}

func TestAGetLeavesWhatItCannotSend(t *testing.T) {
	wordy := message.NewText("a")
	wordy.Properties = wordy.Properties.With("essay", strings.Repeat("a", 100_000))
	for name, m := range map[string]*message.Message{"bytes": message.NewBytes([]byte("a")), "bad text": message.NewText("\xff"), "long properties": wordy} {
		t.Run(name, func(t *testing.T) {
			s := start(t, waybill.Config{})
			s.put("DEV.QUEUE.1", m)
			s.do("DELETE", v3+queueURL, "").is(400, "stays on the queue")
			if left := s.browse("DEV.QUEUE.1"); len(left) != 1 || left[0].BackoutCount != 0 {
				t.Errorf("left: %+v", left)
			}
		})
	}
}

func TestControlCharactersDoNotSpoilTheResponse(t *testing.T) {
	s := start(t, waybill.Config{})
	m := message.NewText("a")
	m.Properties = m.Properties.With("p", "\x00\r\nSet-Cookie: x")
	s.put("DEV.QUEUE.1", m)
	s.do("DELETE", v3+queueURL, "").is(200).has("ibm-mq-usr", `p;"\x00\r\nSet-Cookie: x";string`)
}

func TestAGetThatIsCutOffLosesNothing(t *testing.T) {
	s := start(t, waybill.Config{})
	s.mqsc("ALTER QMGR MAXMSGL(104857600)", "ALTER QLOCAL(DEV.QUEUE.1) MAXMSGL(104857600)")
	s.put("DEV.QUEUE.1", message.NewText(strings.Repeat("a", 48<<20))) // more than the sockets' buffers hold
	must(s.client.Do(s.request("DELETE", v2+queueURL, ""))).Body.Close()
	eventually(t, "the message is back", func() bool { return len(s.browse("DEV.QUEUE.1")) == 1 })
}

func TestWaitingGets(t *testing.T) {
	s := start(t, waybill.Config{})
	readers := func(n string) {
		eventually(t, n+" wait", func() bool { return s.shows("DISPLAY QSTATUS(DEV.QUEUE.1) ALL", "IPPROCS("+n+")") })
	}
	wait := func(ctx context.Context) <-chan int {
		status := make(chan int, 1)
		go func() {
			defer close(status)
			if response, err := s.client.Do(s.request("DELETE", v2+queueURL+"?wait=600000", "{}").WithContext(ctx)); err == nil {
				response.Body.Close()
				status <- response.StatusCode
			}
		}()
		readers("1")
		return status
	}

	impatient, leave := context.WithCancel(t.Context())
	wait(impatient)
	leave()
	readers("0")

	status := wait(t.Context())
	s.do("POST", v2+queueURL, "a").is(201)
	if got := <-status; got != 200 {
		t.Errorf("the waiting get had status %d", got)
	}
	readers("0")

	status = wait(t.Context())
	if err := s.Close(); err != nil || <-status == 200 {
		t.Errorf("a waiting get outlived the queue manager: %v", err)
	}
}
