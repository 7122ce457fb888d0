package openwire

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/selector"
	"github.com/waybillmq/waybill/internal/tagged"
	"github.com/waybillmq/waybill/message"
)

func TestCommandsPastALimitAreRefusedAndTheConnectionGoesOn(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	withProperties := func(encoded []byte) *wire.Message {
		m := p.message("Q", "")
		m.Properties = encoded
		return m
	}
	withSelector := func(text string) *wire.ConsumerInfo {
		return &wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{}, Destination: queue("Q"), Selector: text}
	}
	large := p.message("Q", "")
	large.Kind, large.Content = wire.TypeBytesMessage, make([]byte, object.LargestMessage+1)
	p.expectRefusal(large, "takes at most 104857600")
	p.expectRefusal(withSelector(strings.Repeat("(", selector.MaxDepth+1)+"a"+strings.Repeat(")", selector.MaxDepth+1)), "InvalidSelectorException")
	nulls := strings.Repeat("\x00\x00\x00", tagged.MaxValues+1)
	p.expectRefusal(withProperties(append(binary.BigEndian.AppendUint32(nil, tagged.MaxValues+1), nulls...)), "properties cannot be read")

	e := b.manager.Edit()
	if err := e.Put(b.manager.Definition().WithInt(object.MaxPropertiesLength, 1000)); err != nil || e.Commit() != nil {
		t.Fatal("MAXPROPL cannot be set", err)
	}
	p.expectRefusal(withProperties(must(message.Properties{{Name: "p", Value: strings.Repeat("x", 1001)}}.AppendTagged(nil))), "MAXPROPL is 1000")
	p.put("Q", "within the limits")
	b.expectOnly("Q", "within the limits")
}

func TestCommandsBeforeALoginShareOneAllowance(t *testing.T) {
	b := newBroker(t)
	p := b.dial().negotiate(ourOffer)
	half := strings.Repeat("x", maxOpeningBytes/2)
	p.expectRefusal(&wire.DestinationInfo{Destination: queue("A" + half)}, "no connection is open")
	p.write(&wire.DestinationInfo{Destination: queue("B" + half)})
	p.expectHangUp()
	b.expectOneLogLine("has not logged in")
}

func TestTheOldestStrangerGivesUpItsPlace(t *testing.T) {
	b := newBroker(t, func(s *Server) {
		s.lobby.grace = 0
		s.LimitStrangers(1)
	})
	waiting := func() int {
		b.server.lobby.mu.Lock()
		defer b.server.lobby.mu.Unlock()
		return b.server.lobby.waiting.Len()
	}
	member := b.connect()
	oldest := b.dial().negotiate(ourOffer)
	eventually(t, func() bool { return waiting() == 1 })
	newest := b.dial().negotiate(ourOffer)
	oldest.expectHangUp()
	b.expectOneLogLine("has waited longest")

	newest.do(&wire.ConnectionInfo{ConnectionID: &wire.ConnectionID{Value: newest.id}, ClientID: newest.id})
	if n := waiting(); n != 0 {
		t.Errorf("%d wait after the last has logged in", n)
	}
	member.put("Q", "unharmed")
}

func TestAStalledConsumerHoldsUpNobody(t *testing.T) {
	const total = 24 << 20 // more than the sockets' buffers take
	// Small persistent messages are written by whoever commits them, and the others by the connection's own writer.
	for size, persistent := range map[int]bool{128 << 10: false, 48 << 10: true} {
		b, count := newBroker(t), total/size
		stalled, active := b.connect(), b.connect()
		topic, text := &wire.Destination{Kind: wire.TypeTopic, Name: "T"}, strings.Repeat("x", size)
		for _, p := range []*peer{stalled, active} {
			p.do(&wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{Connection: p.id}, Destination: topic, Prefetch: int32(count), SubscriptionName: "S"})
		}
		for range count {
			m := active.message("", text)
			m.Destination, m.Persistent = topic, persistent
			active.do(m)
			active.expect(text)
		}
		for range count {
			stalled.expect(text)
		}
	}
}

func TestAHalfOpenSocketGivesItsMessagesBack(t *testing.T) {
	b := newBroker(t)
	b.connect().put("Q", "held")
	silent := b.dial().negotiate(wire.Offer{Format: wire.Handshake, MaxInactivity: patience / 30})
	silent.do(&wire.ConnectionInfo{ConnectionID: &wire.ConnectionID{Value: silent.id}, ClientID: silent.id})
	silent.consume("Q", 10)
	silent.expect("held")

	next := b.connect()
	next.consume("Q", 10)
	next.expect("held")
	b.expectOneLogLine("silent for over")
}

func TestTrafficIsCounted(t *testing.T) {
	b := newBroker(t)
	p := b.connect()
	text := strings.Repeat("x", 5000)
	p.put("Q", text)
	p.consume("Q", 1)
	p.expect(text)
	for _, conn := range b.manager.Connections() {
		if conn.Client.ClientID != p.id {
			continue
		}
		if got := conn.Client.Traffic(); got.Calls != 3 || min(got.BytesSent, got.BytesReceived) < 5000 || got.LastCall.Before(conn.Started) {
			t.Errorf("got %+v", got)
		}
		return
	}
	t.Fatal("the connection is not listed")
}
