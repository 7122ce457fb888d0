package openwire

import (
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

func TestOnlyCommittedSendsAreDroppedWhenResent(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	lost, committed := p.message("Q", "lost"), p.message("Q", "committed")
	p.do(committed)

	p = b.reconnect(p)
	p.do(committed)
	p.do(lost)
	b.expectOnly("Q", "committed", "lost")
}

func TestAcknowledgementMayNameADispatchOfTheOldSocket(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.put("Q", "1", "2")
	id := p.consume("Q", 10)
	old := p.expect("1", "2")

	p = b.reconnect(p)
	p.do(&wire.ConsumerInfo{ConsumerID: id, Destination: queue("Q")})
	p.do(&wire.ConsumerControl{ConsumerID: id, Prefetch: 10})
	p.expect("1", "2")
	p.do(ackOf(wire.AckStandard, old[0]))
	p.do(ackOf(wire.AckStandard, old[0])) // now stale
	p.do(&wire.RemoveInfo{Object: id})
	b.expectOnly("Q", "2")
}

func TestReplayedTransactionCommitsOnlyIfItCannotHaveLostAcknowledgements(t *testing.T) {
	for _, consuming := range []bool{false, true} {
		b := newBroker(t)
		p := b.reconnect(b.connect())
		if consuming {
			p.consume("IN", 10)
		}
		m := p.message("OUT", "replayed")
		m.TransactionID = p.begin()
		p.write(m)
		if consuming {
			p.expectRefusal(commitOf(m.TransactionID), "acknowledgements may have been lost")
			m.TransactionID = p.begin() // the application tries again
			p.write(m)
		}
		p.do(commitOf(m.TransactionID))
		b.expectOnly("OUT", "replayed")
	}
}

func TestTransactionFailsIfAMessageInTheMiddleOfItsRangeIsGone(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.put("Q", "1", "2", "3")
	id := p.consume("Q", 10)
	got := p.expect("1", "2", "3")
	p.do(ackOf(wire.AckIndividual, got[1]))

	ack := ackOf(wire.AckStandard, got...)
	ack.TransactionID = p.begin()
	p.write(ack)
	p.expectRefusal(commitOf(ack.TransactionID), "no longer with their consumer")
	p.do(&wire.RemoveInfo{Object: id})
	b.expectOnly("Q", "1", "3")
}

func TestReplayOfAPreparedBranchChangesNothing(t *testing.T) {
	b := newBroker(t)
	p, xid := b.connect(), &wire.XATransactionID{Global: []byte("g"), Branch: []byte("b")}
	m := p.message("Q", "once")
	m.TransactionID = xid
	for range 2 {
		p.do(&wire.TransactionInfo{TransactionID: xid, Operation: wire.Begin})
		p.do(m)
		p.do(&wire.TransactionInfo{TransactionID: xid, Operation: wire.Prepare})
		p = b.reconnect(p)
	}
	p.do(&wire.TransactionInfo{TransactionID: xid, Operation: wire.CommitTwoPhase})
	b.expectOnly("Q", "once")
}

func TestNewMessageTakenForADuplicateIsSentAgain(t *testing.T) {
	b := newBroker(t)
	for _, text := range []string{"first", "same id"} {
		m := mqText(text)
		m.ID = message.ID{1}
		b.putFromMQ("Q", m)
	}
	p := b.connect()
	p.consume("Q", 10)
	got := p.expect("first", "same id")
	ack := ackOf(wire.AckPoison, got[1])
	ack.PoisonCause = &wire.Exception{Class: "java.lang.Throwable", Message: "Suppressing duplicate delivery on connection"}
	p.do(ack)

	before, again := got[1].Message.MessageID, p.expect("same id")[0].Message.MessageID
	if again.Text != before.Text || *again.Producer == *before.Producer {
		t.Fatalf("it came again as %+v", again)
	}
}

func TestADuplicateIsDeadLetteredUnlessItsConnectionUsesTransactions(t *testing.T) {
	large := strings.Repeat("x", 20<<10) // whose body is shed
	for _, begins := range []string{"before", "after", "never"} {
		b := newBroker(t)
		old := b.connect()
		old.put("Q", large)
		old.consume("Q", 10)
		old.expect(large)
		p := b.reconnect(old)
		p.consume("Q", 10)
		ack := ackOf(wire.AckPoison, p.expect(large)...)
		ack.PoisonCause = &wire.Exception{Class: "java.lang.Throwable", Message: "Suppressing duplicate delivery on connection"}
		if begins == "before" {
			p.begin()
		}
		p.write(ack)
		if begins == "after" {
			p.begin()
		}
		if begins == "never" {
			p.consume(qmgr.ActiveMQDeadLetters, 10)
		}
		if got := p.expect(large)[0].Destination.Name; (got == qmgr.ActiveMQDeadLetters) != (begins == "never") {
			t.Errorf("with a transaction begun %s, it came from %s", begins, got)
		}
	}
}

func TestAReplayedResponseIsPassedOver(t *testing.T) {
	b := newBroker(t)
	p := b.reconnect(b.connect())
	p.write(&wire.Response{})
	p.put("Q", "still connected")
	b.expectOnly("Q", "still connected")
}
