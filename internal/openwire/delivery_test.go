package openwire

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

func expectCounters(t *testing.T, dispatches []*wire.MessageDispatch, want ...int32) {
	t.Helper()
	for i, counter := range want {
		if got := dispatches[i].RedeliveryCounter; got != counter {
			t.Errorf("%q has redelivery counter %d, want %d", textOf(dispatches[i]), got, counter)
		}
	}
}

// putFromMQ puts a message as a program that knows no OpenWire would.
func (b *broker) putFromMQ(queueName string, m *message.Message) {
	conn := must(b.manager.Connect(qmgr.Client{Protocol: qmgr.Local}))
	defer conn.Close()
	unit := conn.Begin()
	if err := unit.Put(must(conn.Open(qmgr.OpenRequest{Queue: queueName, Access: qmgr.Output, Create: true})), m, qmgr.PutOptions{}); err != nil {
		b.Fatal(err)
	}
	if err := unit.Commit(); err != nil {
		b.Fatal(err)
	}
}

func mqText(text string) *message.Message {
	m := &message.Message{Descriptor: message.NewDescriptor(), Body: []byte(text)}
	m.Format, m.Priority = message.FormatString, 4
	return m
}

func TestMessagesReachOpenWireReadersAsSent(t *testing.T) {
	p := newBroker(t).connect()
	p.consume("Q", 100)
	properties := must(message.Properties{{Name: "n", Value: int32(1)}, {Name: "list", Value: message.List{"a"}}}.AppendTagged(nil))
	for _, body := range []wire.Message{
		{Kind: wire.TypePlainMessage},
		{Kind: wire.TypeTextMessage},
		{Kind: wire.TypeTextMessage, Content: []byte{0, 0, 0, 0}},
		{Kind: wire.TypeTextMessage, Content: []byte("\x00\x00\x00\x0b\xc0\x80\xed\xa0\xbd\xed\xb8\x80\xed\xa0\xbd")}, // NUL, a pair and a half
		{Kind: wire.TypeTextMessage, Content: []byte("opaque"), Compressed: true},
		{Kind: wire.TypeBytesMessage, Content: []byte{}},
		{Kind: wire.TypeBytesMessage, Content: make([]byte, 3<<20)},
		{Kind: wire.TypeMapMessage, Content: properties},
		{Kind: wire.TypeStreamMessage, Content: []byte{1, 1}},
		{Kind: wire.TypeObjectMessage, Content: []byte("\xac\xed")},
	} {
		sent := p.message("Q", "")
		sent.Kind, sent.Content, sent.Compressed, sent.Properties = body.Kind, body.Content, body.Compressed, properties
		sent.GroupID, sent.GroupSequence, sent.CorrelationID, sent.JMSType = "g", -1, "ID:c", "t"
		sent.Timestamp, sent.Expiration = 5, time.Now().Add(time.Hour).UnixMilli()
		sent.ReplyTo, sent.OriginalDestination = queue("queue://QM2/R"), &wire.Destination{Kind: wire.TypeTopic, Name: "T"}
		p.do(sent)

		got := p.receive().Message
		sent.Header, sent.UserID, sent.FirstInGroup = wire.Header{}, "app", true
		sent.BrokerInTime, sent.MessageID.BrokerSequence = got.BrokerInTime, got.MessageID.BrokerSequence
		if !reflect.DeepEqual(got, sent) {
			t.Errorf("a message of type %d with %d bytes changed", body.Kind, len(body.Content))
		}
	}
}

func TestMessageIDsKeepTheirSpelling(t *testing.T) {
	for text, native := range map[string]bool{
		"ID:host-1-2-3:1:1:1:7": true, "ID:h:-1:0:9223372036854775807": true,
		"ID:414d5120": false, "ID:h:1:1:07": false, "ID:h:1:1:+7": false, "ID:h:1:-0:7": false, "ID:h:1::7": false, ":1:1:1": false, "": false,
	} {
		producer, sequence, ok := parseMessageID(text)
		if ok != native || ok && formatMessageID(&wire.MessageID{Producer: &producer, Sequence: sequence}) != text {
			t.Errorf("%q: got %v, %d, %v", text, producer, sequence, ok)
		}
	}
}

func TestTextThatIsNotTextArrivesAsBytes(t *testing.T) {
	b := newBroker(t)
	b.putFromMQ("Q", mqText("\xff\xfe"))
	p := b.connect()
	p.consume("Q", 1)
	if got := p.receive().Message; got.Kind != wire.TypeBytesMessage || string(got.Content) != "\xff\xfe" {
		t.Fatalf("got type %d with %q", got.Kind, got.Content)
	}
}

func TestMessageThatOpenWireCannotCarryDoesNotBlockItsQueue(t *testing.T) {
	b := newBroker(t)
	m := mqText("too long a header")
	m.JMS.CorrelationID = strings.Repeat("x", wire.MaxStringLength+1)
	b.putFromMQ("Q", m)
	b.expectOnly("Q")
	b.expectOneLogLine("OpenWire carries at most 65535")
}

func TestReplyFromMQNamesTheRequestersOwnID(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.id += strings.Repeat("-long", 5)
	request := p.message("REQUESTS", "question")
	request.ReplyTo = queue("REPLIES")
	p.do(request)
	id, reply := formatMessageID(request.MessageID), mqText("answer")
	reply.CorrelID = message.IDFromJMS(id)
	b.putFromMQ("REPLIES", reply)
	if got := b.expectOnly("REPLIES", "answer")[0].Message.CorrelationID; got != id {
		t.Fatalf("got %q, want %q", got, id)
	}
}

func TestPrefetchLimitsWhatTheApplicationHasNotSeen(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.put("Q", "1", "2", "3", "4")
	p.consume("Q", 2)
	first := p.expect("1", "2")[0]
	p.do(ackOf(wire.AckDelivered, first))
	p.do(ackOf(wire.AckDelivered, first)) // as after a local redelivery
	p.expect("3")
	b.expectOnly("Q", "4")
}

func TestCloseFlagsOnlyWhatWasSeen(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.put("Q", "1", "2", "3")
	id := p.consume("Q", 10)
	p.do(&wire.RemoveInfo{Object: id, LastDelivered: p.expect("1", "2", "3")[1].Message.MessageID.BrokerSequence})
	expectCounters(t, b.expectOnly("Q", "1", "2", "3"), 1, 1, 0)
}

func TestLostSocketFlagsEverything(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.put("Q", "1", "2")
	p.consume("Q", 10)
	p.expect("1", "2")
	b.reconnect(p)
	p.expectHangUp()
	expectCounters(t, b.expectOnly("Q", "1", "2"), 1, 1)
}

func TestRangeThatHoldsUncountedMessagesConsumesNothing(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.put("Q", "1", "never seen", "3")
	id := p.consume("Q", 10)
	got := p.expect("1", "never seen", "3")
	ack := ackOf(wire.AckStandard, got[0], got[2])
	p.do(ack)
	ack.TransactionID = p.begin()
	p.do(ack)
	p.expectRefusal(commitOf(ack.TransactionID), "TransactionRolledBackException")
	p.do(&wire.RemoveInfo{Object: id})
	b.expectOnly("Q", "1", "never seen", "3")
}

func TestRollbackLeavesMessagesWithTheirConsumer(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	p.put("Q", "1", "2")
	id := p.consume("Q", 2)
	got := p.expect("1", "2")
	ack := ackOf(wire.AckStandard, got...)
	ack.TransactionID = p.begin()
	p.write(ack)
	p.do(&wire.TransactionInfo{TransactionID: ack.TransactionID, Operation: wire.Rollback})
	p.do(ackOf(wire.AckStandard, got[0]))
	p.do(&wire.RemoveInfo{Object: id})
	expectCounters(t, b.expectOnly("Q", "2"), 1)
}

func TestWildcardConsumerThatPoisonsGainsTheDeadLetterQueue(t *testing.T) {
	p := newBroker(t).connect()
	p.put("Q", "poison")
	p.consume(">", 10)
	ack := ackOf(wire.AckPoison, p.expect("poison")...)
	ack.PoisonCause = &wire.Exception{Class: "org.example.Gadget", Message: "only text"}
	p.do(ack)
	dead := p.expect("poison")[0].Message
	cause, _ := must(message.ParseTagged(dead.Properties)).Get(qmgr.FailureCauseProperty)
	if dead.Destination.Name != qmgr.ActiveMQDeadLetters || cause != "org.example.Gadget: only text" {
		t.Fatalf("got it from %s with cause %q", dead.Destination.Name, cause)
	}
}

func TestLargeBodySurvivesReturnAndPoison(t *testing.T) {
	b := newBroker(t)
	p, text := b.connect(), strings.Repeat("large", 10_000)
	p.put("Q", text)
	id := p.consume("Q", 1)
	p.expect(text)
	p.do(&wire.RemoveInfo{Object: id})
	p.consume("Q", 1)
	p.do(ackOf(wire.AckPoison, p.expect(text)...))
	b.expectOnly(qmgr.ActiveMQDeadLetters, text)
}

func TestPullFromSeveralQueuesTakesOneMessage(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	id := p.consume("A,B", 0)
	p.do(&wire.MessagePull{ConsumerID: id})
	p.put("A", "pulled")
	p.expect("pulled")
	p.put("B", "left")
	b.expectOnly("B", "left")
}

func TestWaitingSendsKeepTheirOrderAndOutliveTheSocket(t *testing.T) {
	b := newBroker(t)
	b.defineQueue("SMALL", 1)
	p := b.connect()
	for _, text := range []string{"1", "2", "3"} {
		p.write(p.message("SMALL", text))
	}
	p.expectRefusal(p.message("SMALL", "synchronous"), "ResourceAllocationException")
	p.put("OTHER", "passes")
	p.socket.Close()

	reader := b.connect()
	reader.consume("SMALL", 10)
	for _, text := range []string{"1", "2", "3"} {
		reader.do(ackOf(wire.AckStandard, reader.expect(text)...))
	}
}

func BenchmarkTransactedBatches(b *testing.B) {
	const batch = 100
	p, text := newBroker(b).connect(), strings.Repeat("x", 1024)
	p.consume("Q", 1000)
	var frames []byte
	b.ReportAllocs()
	for sent := 0; sent < b.N; sent += batch {
		m := p.message("Q", text)
		m.TransactionID, frames = p.begin(), frames[:0]
		for range batch {
			m.MessageID.Sequence = p.next()
			frames = must(p.encoder.Append(frames, m))
		}
		must(p.socket.Write(frames))
		p.do(commitOf(m.TransactionID))

		for len(p.dispatches) < batch {
			p.read()
		}
		ack := ackOf(wire.AckStandard, p.dispatches...)
		ack.TransactionID, p.dispatches = p.begin(), nil
		p.write(ack)
		p.do(commitOf(ack.TransactionID))
	}
}
