package channel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
)

const smallWrap = "SEQWRAP(100) BATCHSZ(7)"

func noAlarm(sites ...*site) {
	for _, s := range sites {
		if log := s.log.String(); strings.Contains(log, "AMQ9526") || strings.Contains(log, "AMQ9507") || strings.Contains(log, "AMQ9207") {
			s.t.Fatalf("%s raised an alarm", s.name)
		}
	}
}

// hurry has a retrying sender try again, until all that it holds has gone.
func hurry(from *site) {
	from.await(func() string {
		from.try(start)
		status, _ := from.core.QueueStatus("QM2")
		return fmt.Sprint(status.Counts.Committed())
	}, "^0$")
}

func TestTheLinkMayBreakAnywhere(t *testing.T) {
	from, to := newPair(t, smallWrap, smallWrap)
	const each = 23
	next := 1
	for at := int64(1); at < 3000; at += 7 {
		from.put("OUT", numbered(next, next+each-1)...)
		if to.cutIn.Store(at); at%2 == 0 {
			to.cutIn.Store(0)
			to.cutOut.Store(at % 400)
		}
		hurry(from)
		drained(from, to, next, next+each-1)
		from.mqsc("STOP CHANNEL(C) MODE(FORCE)")
		next += each
	}
	noAlarm(from, to)
}

func TestEitherEndMayLosePowerAtAnyWrite(t *testing.T) {
	from, to := newPair(t, smallWrap, smallWrap)
	const each = 45
	next, crashes := 1, 0
	for calls := range 25 {
		for _, victim := range []*site{from, to} {
			from.put("OUT", numbered(next, next+each-1)...)
			victim.disk.FaultAfter(calls+1, simdisk.Kill)
			from.try(start)
			from.await(func() string {
				status, _ := from.core.QueueStatus("QM2")
				return fmt.Sprint(status.Counts.Committed() == 0 || victim.disk.Killed())
			}, "true")
			if victim.disk.Killed() {
				crashes++
			}
			victim.cutPowerAndRestart()
			hurry(from)
			drained(from, to, next, next+each-1)
			from.mqsc(stop)
			next += each
		}
	}
	if noAlarm(from, to); crashes < 10 {
		t.Errorf("only %d crashes came in mid-transfer", crashes)
	}
}

func TestRunningChannelsResumeAfterARestart(t *testing.T) {
	from, to := newPair(t, "", "")
	from.mqsc(start)
	for i, s := range []*site{from, to, from, to} {
		carry(from, to, i, i)
		if i < 2 {
			s.cutPowerAndRestart()
		} else {
			s.stop()
			s.start()
		}
	}
	carry(from, to, 4, 4)
	from.shows(status, "LSTSEQNO(5)")
	noAlarm(from, to)
}

// leaveInDoubt stops the sender with messages 31 to 60 in doubt, in three batches, all of which arrived.
func leaveInDoubt(t *testing.T) (from, to *site) {
	from, to = newPair(t, "BATCHSZ(10)", "")
	from.mqsc(start)
	carry(from, to, 1, 30)
	to.deaf.Store(true)
	from.put("OUT", numbered(31, 60)...)
	to.holds("IN", 30)
	from.refuses("RESOLVE CHANNEL(C) ACTION(COMMIT)", "STOP CHANNEL first")
	from.mqsc("STOP CHANNEL(C) MODE(FORCE)")
	to.deaf.Store(false)
	from.cutPowerAndRestart()
	from.shows("DISPLAY CHSTATUS(C) SAVED ALL", "INDOUBT(YES)", "CURMSGS(30)", "LSTSEQNO(30)", "CURSEQNO(60)")
	return from, to
}

func TestResetsLeaveBatchesInDoubtToSettle(t *testing.T) {
	from, to := leaveInDoubt(t)
	from.refuses("DELETE CHANNEL(C)", "in doubt")
	from.refuses("CLEAR QLOCAL(QM2)", "uncommitted")
	conn, _ := from.open("OUT", qmgr.Output)
	if xids := conn.Recover(); len(xids) > 0 {
		t.Errorf("an application can see the batches %v", xids)
	}
	conn.Close()

	to.mqsc("RESET CHANNEL(C) SEQNUM(9)")
	from.mqsc("RESET CHANNEL(C) SEQNUM(500)")
	from.shows("DISPLAY CHANNEL(C)", "RESETSEQ(500)")
	from.mqsc(start)
	from.put("OUT", numbered(61, 61)...)
	drained(from, to, 31, 61)
	to.shows(status, "LSTSEQNO(500)")
	from.shows("DISPLAY CHANNEL(C)", "RESETSEQ(NO)")
	noAlarm(from, to)
}

func TestResolveByHand(t *testing.T) {
	t.Run("rightly", func(t *testing.T) {
		from, to := leaveInDoubt(t)
		from.refuses("RESOLVE CHANNEL(C) ACTION(BACKOUT)", "3 batches in doubt")
		from.mqsc("RESOLVE CHANNEL(C) ACTION(COMMIT)", start)
		from.put("OUT", numbered(61, 61)...)
		drained(from, to, 31, 61)
		noAlarm(from, to)
	})
	t.Run("wrongly", func(t *testing.T) {
		from, to := leaveInDoubt(t)
		from.mqsc("RESOLVE CHANNEL(C) ACTION(BACKOUT) SEQNUM(51)", start)
		from.hasProblem(`AMQ9526E.*RESOLVE CHANNEL on QM1.*Will be doubled: 10 messages \(numbers 51 to 60`)
		from.holds("QM2", 10)
		to.holds("IN", 30)
	})
	t.Run("when the receiver cannot tell", func(t *testing.T) {
		from, to := leaveInDoubt(t)
		to.rebuild(defineIn, defineReceiver)
		from.mqsc("RESET CHANNEL(C)", start)
		from.hasProblem(`AMQ9507E.*QM2 was rebuilt.*30 messages \(numbers 31 to 60.*ACTION\(BACKOUT\) SEQNUM\(31\)`)
		from.shows(status, "STATUS(RETRYING)", "INDOUBT(YES)")
		from.mqsc("RESOLVE CHANNEL('C') ACTION(BACKOUT) SEQNUM(31)", "RESET CHANNEL('C')")
		drained(from, to, 31, 60)
	})
}

func TestBatchesInDoubtGoToNoOtherPartner(t *testing.T) {
	from, _ := leaveInDoubt(t)
	other := newSite(t, "QM3")
	other.mqsc(defineReceiver)
	from.mqsc(fmt.Sprintf("ALTER CHANNEL(C) CHLTYPE(SDR) CONNAME('%s')", other.conname), start)
	from.hasProblem("AMQ9507E.*in doubt with queue manager QM2")
}

func TestAReceiverKeepsNumbersForEachPartner(t *testing.T) {
	from, to := newPair(t, "", "")
	second := newSite(t, "QM3")
	define := []string{"DEFINE QLOCAL(QM2) USAGE(XMITQ)", "DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(QM2)",
		fmt.Sprintf("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('%s')", to.conname), start}
	second.mqsc(define...)
	from.mqsc(start)
	carry(from, to, 1, 5)
	carry(second, to, 6, 8)
	to.shows(status, "LSTSEQNO(5)", "LSTSEQNO(3)")

	second.rebuild(define...)
	to.hasProblem("AMQ9526E.*sending queue manager QM3 was rebuilt")
	to.mqsc("RESET CHANNEL(C)")
	second.mqsc(start)
	from.mqsc(stop, start)
	carry(second, to, 9, 9)
	carry(from, to, 10, 10)
	noAlarm(from)
}

func TestARestoredQueueManagerHoldsItsChannels(t *testing.T) {
	from, to := newPair(t, "", "")
	from.mqsc(start)
	carry(from, to, 1, 1)
	from.mqsc("RESET CHANNEL(C) SEQNUM(9)")

	const identityTable = 2
	e := from.core.Edit()
	e.SetRow(identityTable, "incarnation", []byte("restored"))
	must(t, e.Commit())
	from.cutPowerAndRestart()
	from.shows(status, "STATUS(STOPPED)")
	from.shows("DISPLAY CHANNEL(C)", "RESETSEQ(NO)")
	from.mqsc(start)
	carry(from, to, 2, 2)
	noAlarm(from, to)
}
