package web_test

import (
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/waybillmq/waybill"
)

// line leads to a partner, and can lose its answers.
type line struct {
	net.Listener
	deaf atomic.Bool
}

func openLine(t *testing.T, partner *site) *line {
	l := &line{Listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	t.Cleanup(func() { l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			go l.join(near, partner.MQAddr())
		}
	}()
	return l
}

func (l *line) join(near net.Conn, address string) {
	defer near.Close()
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, near)
	}()
	answer := make([]byte, 4096)
	for n, err := far.Read(answer); err == nil; n, err = far.Read(answer) {
		if !l.deaf.Load() {
			_, _ = near.Write(answer[:n])
		}
	}
}

func TestAChannelIsResolvedAndResetThroughREST(t *testing.T) {
	s, partner := start(t, waybill.Config{}), start(t, waybill.Config{Name: "QM2"})
	line, root := openLine(t, partner), s.addUser("root", "mqm")
	partner.mqsc("DEFINE CHANNEL(C) CHLTYPE(RCVR)")
	s.mqsc("DEFINE QLOCAL(QM2) USAGE(XMITQ)", "DEFINE QREMOTE(OUT) RNAME(DEV.QUEUE.1) RQMNAME(QM2)",
		fmt.Sprintf("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1(%d)')", line.Addr().(*net.TCPAddr).Port))

	command := func(user, verb, noun, parameters string) answer {
		return s.do("POST", mqscURL, fmt.Sprintf(`{"type":"runCommandJSON","command":%q,"qualifier":%q,"name":"C","parameters":{%s}}`, verb, noun, parameters), user)
	}
	succeeds := func(verb, parameters, id string) {
		t.Helper()
		command(root, verb, "channel", parameters).is(200, id, `"overallCompletionCode":0`)
	}
	shows := func(instance string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			eventually(t, "the status has "+text, func() bool {
				return strings.Contains(command(root, "display", "chstatus", `"all":"yes","`+instance+`":"yes"`).is(200).body, text)
			})
		}
	}
	arrived := func(depth int) {
		t.Helper()
		eventually(t, fmt.Sprint(depth, " have arrived"), func() bool { return len(partner.browse("DEV.QUEUE.1")) == depth })
	}

	succeeds("start", "", "AMQ8018I")
	s.put("OUT", orders(2)...)
	shows("current", `"status":"RUNNING"`, `"rqmname":"QM2"`, `"lstseqno":2`, `"indoubt":"NO"`)

	line.deaf.Store(true)
	s.put("OUT", orders(3)...)
	arrived(5)
	command(root, "resolve", "channel", `"action":"commit"`).is(200, `"overallCompletionCode":2`, "STOP CHANNEL first")
	succeeds("stop", `"mode":"force"`, "AMQ8019I")
	line.deaf.Store(false)
	shows("saved", `"status":"STOPPED"`, `"indoubt":"YES"`, `"curmsgs":3`, `"curseqno":5`, `"lstseqno":2`)

	ann := s.addUser("ann", "app")
	command(ann, "resolve", "channel", `"action":"backout"`).is(200, `"reasonCode":2035`)
	command(ann, "reset", "channel", "").is(200, `"reasonCode":2035`)
	command(root, "resolve", "channel", "").is(200, `"overallCompletionCode":2`, regexp.QuoteMeta("ACTION(COMMIT)"))
	succeeds("resolve", `"action":"commit"`, "AMQ8025I")
	shows("saved", `"indoubt":"NO"`, `"lstseqno":5`)

	succeeds("reset", `"seqnum":70`, "AMQ8023I")
	succeeds("start", "", "AMQ8018I")
	s.put("OUT", orders(1)...)
	shows("current", `"lstseqno":70`)
	arrived(6)
	s.do("POST", mqscURL, `{"type":"runCommand","parameters":{"command":"DISPLAY CHSTATUS(C) LSTSEQNO"}}`, root).is(200, regexp.QuoteMeta("LSTSEQNO(70)"))
}
