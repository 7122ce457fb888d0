package channel_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

const start, stop = "START CHANNEL(C)", "STOP CHANNEL(C)"

func TestStatusShowsBothEndsAcrossTheWrap(t *testing.T) {
	from, to := newPair(t, "SEQWRAP(100) BATCHSZ(20) HBINT(7)", "SEQWRAP(100) BATCHSZ(10) HBINT(9)")
	from.refuses(status, "AMQ8420I")
	from.put("OUT", numbered(1, 250)...)
	from.mqsc(start)
	drained(from, to, 1, 250)
	for _, s := range []*site{from, to} {
		s.shows(status, "STATUS(RUNNING)", "CURSEQNO(50)", "LSTSEQNO(50)", "MSGS(250)", "BATCHES(25)", "BATCHSZ(10)", "HBINT(9)", "INDOUBT(NO)")
		for field := range strings.FieldsSeq(`XMITQ CONNAME CHLTYPE LSTLUWID CURMSGS CURLUWID LSTMSGTI LSTMSGDA BYTSSENT BYTSRCVD NPMSPEED
			CHSTATI CHSTADA BUFSSENT BUFSRCVD LONGRTS SHORTRTS JOBNAME MCASTAT STOPREQ`) {
			s.shows(status, field+"(")
		}
	}
	from.refuses(start, "already active")
	from.refuses("DELETE CHANNEL(C)", "STOP CHANNEL first")
	from.mqsc("STOP CHANNEL(C) STATUS(INACTIVE)")
	for _, s := range []*site{from, to} {
		s.shows(status, "AMQ8420I")
		s.shows("DISPLAY CHSTATUS(C) SAVED ALL", "LSTSEQNO(50)", "STATUS(INACTIVE)")
	}
}

func TestBatchesEndAtTheirLimits(t *testing.T) {
	from, to := newPair(t, "BATCHLIM(2)", "")
	for range 3 {
		from.put("OUT", text(strings.Repeat("x", 1000)), text(strings.Repeat("y", 1000)))
	}
	from.mqsc(start)
	to.shows(status, "MSGS(6)", "BATCHES(3)")

	from, to = newPair(t, "BATCHINT(999999) BATCHSZ(3)", "")
	from.mqsc(start)
	for n := 1; n <= 3; n++ {
		from.put("OUT", numbered(n, n)...)
	}
	to.shows(status, "MSGS(3)", "BATCHES(1)")
}

func TestMessagesKeepAllTheyCarry(t *testing.T) {
	from, to := newPair(t, "", "")
	from.mqsc(start)
	sent := text("order")
	sent.Priority, sent.ReplyToQueue, sent.Expires = 7, "REPLIES", time.Now().Add(time.Hour)
	sent.JMS.CorrelationID, sent.Properties = "c-1", sent.Properties.With("region", "EU")
	sent.JMS.ReplyTo = message.Destination{Kind: message.Queue, Name: "REPLIES"}
	from.put("OUT", sent)
	got := to.get("IN", 1)[0]
	region, _ := got.Properties.Get("region")
	if got.ID != sent.ID || got.Priority != 7 || got.ReplyToQMgr != "QM1" || got.UserID != sent.UserID || region != "EU" ||
		got.JMS.ReplyTo.QMgr != "QM1" || got.JMS.CorrelationID != "c-1" || got.Expires.Sub(sent.Expires).Abs() > time.Minute {
		t.Errorf("sent %+v, got %+v", sent, got)
	}

	from.mqsc(stop, "ALTER CHANNEL(C) CHLTYPE(SDR) PROPCTL(NONE)", start)
	from.put("OUT", new(*sent))
	if got := to.get("IN", 1)[0]; len(got.Properties) > 0 || string(got.Body) != "order" {
		t.Errorf("with PROPCTL(NONE), got %+v", got)
	}
}

func TestRoutesLeadOverHopsAndReportsComeBack(t *testing.T) {
	far, hub, home := newSite(t, "QM3"), newSite(t, "QM2"), newSite(t, "QM1")
	join := func(from, to *site) {
		name := from.name + "." + to.name
		to.mqsc("DEFINE CHANNEL(" + name + ") CHLTYPE(RCVR)")
		from.mqsc("DEFINE QLOCAL("+to.name+") USAGE(XMITQ) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ)",
			fmt.Sprintf("DEFINE CHANNEL(%s) CHLTYPE(SDR) XMITQ(%s) CONNAME('%s')", name, to.name, to.conname))
	}
	join(home, hub)
	join(hub, far)
	join(far, home)
	home.mqsc("ALTER QMGR DEFXMITQ(QM2)", "DEFINE QLOCAL(ANSWERS)",
		"DEFINE QREMOTE(BACK) RNAME(ANSWERS) RQMNAME(HOME)", "DEFINE QREMOTE(HOME) RQMNAME(QM1)")
	hub.mqsc("DEFINE QREMOTE(FAR) RQMNAME(QM3)")
	far.mqsc(defineIn, "DEFINE QALIAS(ORDERS) TARGET(IN)", "ALTER QMGR DEFXMITQ(QM1)")

	m := text("1")
	m.ReplyToQueue, m.Report = "BACK", message.ReportArrival
	home.put("ORDERS@FAR", m)
	far.receives(1, 1)
	if report := home.get("ANSWERS", 1)[0]; report.CorrelID != m.ID || report.ReplyToQMgr != "QM3" {
		t.Errorf("got the report %+v", report)
	}
}

func TestATriggerStartsAnIdleChannelAgainButNotAStoppedOne(t *testing.T) {
	from, to := newPair(t, "DISCINT(1)", "")
	from.mqsc("ALTER QLOCAL(QM2) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ) TRIGDATA(C)")
	carry(from, to, 1, 2)
	from.logs("AMQ9545I")
	carry(from, to, 3, 4)

	from.mqsc(stop)
	from.put("OUT", numbered(5, 5)...)
	from.cutPowerAndRestart()
	from.shows(status, "STATUS(STOPPED)")
	from.holds("QM2", 1)
	from.mqsc(start)
	drained(from, to, 5, 5)
}

func TestEachReasonToBeStuckIsExplained(t *testing.T) {
	for name, c := range map[string]struct{ atSender, atReceiver, cure, want string }{
		"not defined there": {atReceiver: "DELETE CHANNEL(C)", cure: defineReceiver, want: `AMQ9520E.*On QM2 run DEFINE CHANNEL\('C'\) CHLTYPE\(RCVR\)`},
		"stopped there":     {atReceiver: stop, cure: start, want: `AMQ9558E.*On QM2 run START CHANNEL\('C'\)`},
		"unequal wraps": {atReceiver: "ALTER CHANNEL(C) CHLTYPE(RCVR) SEQWRAP(500)", cure: "ALTER CHANNEL(C) CHLTYPE(RCVR) SEQWRAP(999999999)",
			want: `different SEQWRAP.*999999999 on QM1 and 500 on QM2`},
		"not let in":    {atReceiver: "ALTER QMGR ANONYMOUS(DISABLED)", cure: "ALTER QMGR ANONYMOUS(LOOPBACK)", want: `AMQ9557E`},
		"gets disabled": {atSender: "ALTER QLOCAL(QM2) GET(DISABLED)", cure: "ALTER QLOCAL(QM2) GET(ENABLED)", want: `AMQ9549E.*GET\(ENABLED\)`},
	} {
		t.Run(name, func(t *testing.T) {
			from, to := newPair(t, "", "")
			faulty := to
			if c.atSender != "" {
				faulty = from
			}
			faulty.mqsc(c.atSender + c.atReceiver)
			from.put("OUT", numbered(1, 3)...)
			from.refuses("RESET CHANNEL(DEV.APP.SVRCONN)", "SVRCONN")
			from.mqsc(start)
			from.hasProblem(c.want)
			from.shows(status, "STATUS(RETRYING)", "SHORTRTS(9)")
			faulty.mqsc(c.cure)
			from.mqsc("PING CHANNEL(C)", start)
			drained(from, to, 1, 3)
			from.hasProblem(`^\[\]$`)
		})
	}
}

func TestASenderLogsInWithItsPassword(t *testing.T) {
	from, to := newPair(t, "USERID('site1') PASSWORD('wrong')", "")
	hash, err := auth.NewHash("right")
	must(t, err)
	_, err = to.core.AddUser(auth.User{Name: "site1", Groups: []string{"mqm"}, Password: hash})
	must(t, err)
	from.refuses("PING CHANNEL(C)", "was not let in")
	from.mqsc("ALTER CHANNEL(C) CHLTYPE(SDR) PASSWORD('right')", start)
	carry(from, to, 1, 1)
	to.shows(status, "MCAUSER(site1)")
}

func TestAConnameListFindsThePartnerThatAnswers(t *testing.T) {
	from, to := newPair(t, "", "")
	standby := newSite(t, "QM2")
	standby.stop()
	from.mqsc(fmt.Sprintf("ALTER CHANNEL(C) CHLTYPE(SDR) CONNAME('%s,%s')", standby.conname, to.conname), start)
	carry(from, to, 1, 3)
	from.shows(status, "CONNAME("+to.conname+")", "SHORTRTS(10)")
}

func TestAChannelStopsWhenItsRetriesRunOut(t *testing.T) {
	from, to := newPair(t, "SHORTRTY(1) SHORTTMR(0) LONGRTY(1) LONGTMR(0)", "")
	to.stop()
	from.refuses("PING CHANNEL(C)", "cannot reach its partner")
	from.mqsc(start)
	from.shows(status, "STATUS(STOPPED)")
	from.hasProblem("AMQ9202E")
	if n := strings.Count(from.log.String(), "AMQ9202E"); n != 3 {
		t.Errorf("it tried %d times, want 3", n)
	}
}

func TestHeartbeatsNoticeASilentPartner(t *testing.T) {
	from, to := newPair(t, "HBINT(1)", "HBINT(1)")
	from.mqsc(start)
	carry(from, to, 1, 1)
	to.deaf.Store(true)
	from.put("OUT", numbered(2, 2)...)
	from.hasProblem("did not answer in time")
	to.deaf.Store(false)
	from.mqsc("STOP CHANNEL(C) MODE(FORCE)", start)
	drained(from, to, 2, 2)
}

func TestAQueueSmallerThanABatchOnlySlowsTheChannel(t *testing.T) {
	from, to := newPair(t, "", "MRRTY(1000)")
	to.mqsc("ALTER QLOCAL(IN) MAXDEPTH(7)")
	from.put("OUT", numbered(1, 300)...)
	from.mqsc(start)
	to.shows(status, "STATUS(PAUSED)")
	to.holds("IN", 7)
	from.hasProblem("waiting to put on queue 'IN' at QM2.*MAXDEPTH")
	drained(from, to, 1, 300)
	from.hasProblem(`^\[\]$`)
}

func TestWhatCannotBeDeliveredIsDeadLettered(t *testing.T) {
	const deadLetters = "DEV.DEAD.LETTER.QUEUE"
	from, to := newPair(t, "MAXMSGL(100)", "MRRTY(2) MRTMR(1)")
	to.mqsc("DEFINE QLOCAL(SHUT) PUT(DISABLED)", "DEFINE QMODEL(MODEL)")
	from.put("OUT", append(numbered(1, 1), text(strings.Repeat("x", 101)))...)
	from.put("QM2", text("no header"))
	for _, queue := range []string{"MISSING", "SHUT", "MODEL", "SYSTEM.ADMIN.COMMAND.QUEUE"} {
		from.put(queue+"@QM2", text(queue))
	}
	from.mqsc(start)
	from.put("OUT", numbered(2, 2)...)
	drained(from, to, 1, 2)
	for s, reasons := range map[*site][]object.Reason{
		from: {object.MessageTooBigForChannel, object.HeaderError},
		to:   {object.UnknownObjectName, object.PutInhibited, object.QueueTypeError, object.NotAuthorized},
	} {
		for i, m := range s.get(deadLetters, len(reasons)) {
			header, original, err := message.UnwrapDeadLetter(m)
			if must(t, err); object.Reason(header.Reason) != reasons[i] || s == to && header.Queue != string(original.Body) {
				t.Errorf("%s: dead letter %d has %+v, want reason %d", s.name, i, header, reasons[i])
			}
		}
		s.logs("AMQ9544E")
	}
}

func TestWithoutADeadLetterQueueAMessageWaitsAtTheSender(t *testing.T) {
	from, to := newPair(t, "", "USEDLQ(NO)")
	from.put("OUT", numbered(1, 2)...)
	from.put("LATER@QM2", text("stuck"))
	from.put("OUT", numbered(3, 3)...)
	from.mqsc(start)
	from.hasProblem(`AMQ9511E.*USEDLQ\(NO\).*DEFINE QLOCAL\('LATER'\)`)
	from.shows(status, "STATUS(RETRYING)", "INDOUBT(NO)")
	from.holds("QM2", 2)
	to.holds("IN", 2)
	to.mqsc("DEFINE QLOCAL(LATER)")
	from.mqsc(start)
	drained(from, to, 1, 3)
	to.holds("LATER", 1)
}

func TestACureQuotesTheNameThatASenderChose(t *testing.T) {
	from, to := newPair(t, "", "USEDLQ(NO)")
	const queue = "X') USAGE(XMITQ) DESCR('"
	from.put(queue+"@QM2", text("stuck"))
	from.mqsc(start)
	from.hasProblem("AMQ9511E")
	_, cure, _ := strings.Cut(from.channels.Problems("C")[0].Action, " run ")
	cure, _, _ = strings.Cut(cure, ". ")
	to.mqsc(cure)
	from.mqsc(start)
	to.holds(queue, 1)
}

func TestAnotherProductIsRefusedAtEitherEnd(t *testing.T) {
	from, to := newPair(t, "", "")
	foreign := func(conn net.Conn) error {
		out := mqwire.NewWriter(conn)
		out.Send(mqwire.Header{Scope: mqwire.Unshared, Type: mqwire.TypeInitialData},
			&mqwire.InitialData{Level: mqwire.Level, Channel: "C", QMgr: "OTHER", Product: "MQMM09040000"})
		return out.Flush()
	}
	conn := to.dial()
	defer conn.Close()
	must(t, foreign(conn))
	answer, err := mqwire.NewReader(conn).Read()
	if must(t, err); answer.Type != mqwire.TypeStatus || answer.Flags&mqwire.FlagError == 0 {
		t.Errorf("got %+v", answer.Header)
	}
	to.logs("is not Waybill.*not published")

	socket, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer socket.Close()
	go func() {
		if conn, err := socket.Accept(); err == nil {
			defer conn.Close()
			_, _ = mqwire.NewReader(conn).Read()
			_ = foreign(conn)
		}
	}()
	from.mqsc(fmt.Sprintf("ALTER CHANNEL(C) CHLTYPE(SDR) CONNAME('127.0.0.1(%d)')", socket.Addr().(*net.TCPAddr).Port))
	from.refuses("PING CHANNEL(C)", "is not Waybill")
}
