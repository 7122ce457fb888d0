//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/doctor"
)

var receiving = []string{"DEFINE QLOCAL(IN)", "DEFINE CHANNEL(C) CHLTYPE(RCVR)"}

func (s *sites) sending() []string {
	return []string{"DEFINE QLOCAL(QM2) USAGE(XMITQ)", "DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(QM2)",
		"DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1(" + s.ports["QM2"] + ")')"}
}

func (s *sites) carry(from, to int) {
	s.t.Helper()
	s.run(fmt.Sprintf("seq %d %d | waybill put OUT QM1", from, to))
	s.receive(from, to)
}

func (s *sites) receive(from, to int) {
	s.t.Helper()
	if got := s.run(fmt.Sprintf("waybill get IN QM2 --count %d --wait 30s", to-from+1)); got != s.run(fmt.Sprint("seq ", from, " ", to)) {
		s.t.Fatalf("got %q, want %d to %d", got, from, to)
	}
	s.prints(mqscLine("QM1", "DISPLAY CHSTATUS(C) ALL"), "INDOUBT(NO)")
}

func (s *sites) rebuild(name string, commands []string) {
	s.kill(name)
	s.run("waybill dltmqm " + name)
	s.serve(name, commands...)
}

func (s *sites) restore(name string) {
	s.kill(name)
	s.run("waybill restore --replace backup-" + name)
	s.serve(name)
	s.prints("waybill doctor "+name, "Channel 'C' is STOPPED")
	if name == "QM2" {
		s.mqsc(name, "START CHANNEL(C)")
	}
}

func (s *sites) copyBack(name string) {
	s.kill(name)
	s.run(fmt.Sprintf("rm -r qmgrs/%s && cp -R copy-%[1]s qmgrs/%[1]s", name))
	s.serve(name)
}

// Each case comes after 100 messages, with backups taken after the first 60.
func TestEachCauseOfASequenceErrorIsNamedAndCured(t *testing.T) {
	for name, c := range map[string]struct {
		upset          func(*sites)
		sent, expected int
		diagnosis      string
	}{
		"receiver rebuilt": {func(s *sites) { s.rebuild("QM2", receiving) }, 101, 1,
			"receiving queue manager QM2 was rebuilt ... May be missing: 100 messages (numbers 1 to 100"},
		"sender rebuilt": {func(s *sites) { s.rebuild("QM1", s.sending()) }, 1, 101,
			"sending queue manager QM1 was rebuilt ... Nothing will be doubled"},
		"receiver restored": {func(s *sites) { s.restore("QM2") }, 101, 61,
			"receiving queue manager QM2 was restored ... May be missing: 40 messages (numbers 61 to 100"},
		"sender restored": {func(s *sites) { s.restore("QM1") }, 61, 101,
			"sending queue manager QM1 was restored ... May be doubled: 40 messages (numbers 61 to 100"},
		"receiver copied back": {func(s *sites) { s.copyBack("QM2") }, 101, 61,
			"receiving queue manager QM2 was restored ... May be missing: 40 messages"},
		"receiver redefined": {func(s *sites) { s.mqsc("QM2", "STOP CHANNEL(C)", "DELETE CHANNEL(C)", receiving[1]) }, 101, 1,
			"channel was deleted on the receiving queue manager QM2 ... No confirmed message is missing or doubled"},
		"sender redefined": {func(s *sites) { s.mqsc("QM1", "DELETE CHANNEL(C)", s.sending()[2]) }, 1, 101,
			"channel was deleted on the sending queue manager QM1 ... No confirmed message is missing or doubled"},
		"receiver reset": {func(s *sites) { s.mqsc("QM2", "RESET CHANNEL(C)") }, 101, 1,
			"reset at the receiving end only, on QM2"},
	} {
		for _, where := range []string{"QM1", "QM2"} {
			t.Run(name+", cured at "+where, func(t *testing.T) {
				s := afterAHundredMessages(t)
				c.upset(s)
				s.run("waybill put OUT QM1 --message 101")
				s.mqsc("QM1", "START CHANNEL(C)")

				numbers := fmt.Sprintf("Sequence number %d was sent when %d was expected. ", c.sent, c.expected)
				for _, end := range []string{"QM1", "QM2"} {
					s.prints("waybill doctor "+end+"; echo exit $?", "PROBLEM AMQ9526E ..."+numbers+"..."+c.diagnosis+" ... exit 2")
					s.await(func() string { return s.errorLog(end) }, fmt.Sprintf("ArithInsert1(%d) ArithInsert2(%d) CommentInsert1(C) ", c.sent, c.expected)+
						"AMQ9526E: Message sequence number error for channel 'C'. EXPLANATION: "+numbers+"..."+c.diagnosis+" ... ACTION: On QM1 run")
				}
				s.prints(mqscLine("QM1", "DISPLAY CHSTATUS(C)", "DISPLAY QLOCAL(QM2) CURDEPTH"), "STATUS(RETRYING) ... CURDEPTH(1)")

				s.followDoctor(where)
				s.receive(101, 101)
				s.prints(mqscLine("QM2", "DISPLAY CHSTATUS(C) ALL"), fmt.Sprintf("CURSEQNO(%d)", map[string]int{"QM1": 1, "QM2": c.sent}[where]))
				s.prints("waybill doctor QM1; waybill doctor QM2", "QM1: 0 problems ... QM2: 0 problems")
			})
		}
	}
}

// afterAHundredMessages leaves the sender stopped. On the way both ends restart, which needs no reset.
func afterAHundredMessages(t *testing.T) *sites {
	s := newSites(t, "QM1", "QM2")
	s.serve("QM2", receiving...)
	s.serve("QM1", append(s.sending(), "START CHANNEL(C)")...)
	s.carry(1, 60)
	s.run("waybill backup backup-QM1 QM1 && waybill backup backup-QM2 QM2")
	s.kill("QM1")
	s.run("waybill endmqm QM2 && cp -R qmgrs/QM2 copy-QM2")
	s.serve("QM2")
	s.serve("QM1")
	s.carry(61, 100)
	s.mqsc("QM1", "STOP CHANNEL(C)")
	return s
}

// followDoctor runs the cure that the doctor gives for one end.
func (s *sites) followDoctor(where string) {
	out, _ := s.shell("waybill doctor --json " + where)
	var report doctor.Report
	s.must(json.Unmarshal([]byte(out), &report))
	atSender, atReceiver, _ := strings.Cut(report.Findings[0].Action, " Or, ")
	steps := regexp.MustCompile(`(QM\d) (?:run )?([A-Z]+ CHANNEL\('C'\)(?: SEQNUM\(\d+\))?)`)
	for _, step := range steps.FindAllStringSubmatch(map[string]string{"QM1": atSender, "QM2": atReceiver}[where], -1) {
		s.mqsc(step[1], step[2])
	}
}
