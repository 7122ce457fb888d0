package openwire

import (
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
)

func TestBadInputEndsThatConnectionAlone(t *testing.T) {
	raw := func(data string) func(*peer) { return func(p *peer) { must(p.socket.Write([]byte(data))) } }
	afterOpening := func(misbehave func(*peer)) func(*peer) { return func(p *peer) { misbehave(p.open(false)) } }
	for cause, misbehave := range map[string]func(*peer){
		"another protocol":     raw("GET / HTTP/1.1\r\n\r\n"),
		"not a WireFormatInfo": func(p *peer) { p.write(&wire.KeepAliveInfo{}) },
		"version 8 is too old": func(p *peer) { p.write(&wire.WireFormatInfo{Version: 8}) },
		"limit of 65536":       func(p *peer) { raw("\x00\x01\x00\x01")(p.negotiate(ourOffer)) },
		"2147483647 bytes":     afterOpening(raw("\x7f\xff\xff\xff")),
		"type 99 is unknown":   afterOpening(raw("\x00\x00\x00\x01\x63")),
		"is not a command":     afterOpening(func(p *peer) { p.write(queue("Q")) }),
		"that a client sends":  afterOpening(func(p *peer) { p.write(&wire.MessageDispatch{}) }),
		"networks of brokers":  afterOpening(func(p *peer) { p.write(&wire.BrokerInfo{}) }),
		"silent for over":      func(p *peer) { p.negotiate(wire.Offer{Format: wire.Handshake, MaxInactivity: 60 * time.Millisecond}) },
	} {
		t.Run(cause, func(t *testing.T) {
			b := newBroker(t)
			bystander, offender := b.connect(), b.dial()
			misbehave(offender)
			offender.expectHangUp()
			b.expectOneLogLine(cause)
			bystander.put("Q", "unharmed")
		})
	}
}

func TestCommandsThatLackAFieldAreRefused(t *testing.T) {
	p := newBroker(t).connect()
	for _, command := range []wire.Command{
		&wire.ConnectionInfo{}, &wire.ConsumerInfo{}, &wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{}}, &wire.ProducerInfo{},
		&wire.DestinationInfo{}, &wire.TransactionInfo{}, &wire.TransactionInfo{Operation: wire.Prepare},
		&wire.Message{Kind: wire.TypeTextMessage}, &wire.Message{Kind: wire.TypeTextMessage, Destination: queue("Q")},
	} {
		p.expectRefusal(command, " no ")
	}
	damaged := p.message("Q", "text")
	damaged.Content = damaged.Content[:5]
	p.expectRefusal(damaged, "length field")
	damaged.Properties = []byte{0, 0, 0, 1}
	p.expectRefusal(damaged, "properties cannot be read")
	p.expectRefusal(p.message(strings.Repeat("Q,", maxMembers), "text"), "at most 1000 members")
}

func TestNothingIsAllowedBeforeConnectionInfo(t *testing.T) {
	p := newBroker(t).dial().negotiate(ourOffer)
	p.expectRefusal(p.message("Q", "text"), "no connection is open")
}

func TestASocketCanCarryAnotherConnection(t *testing.T) {
	p := newBroker(t).connect()
	id := &wire.ConnectionID{Value: p.id}
	p.do(&wire.RemoveInfo{Object: id})
	p.do(&wire.ConnectionInfo{ConnectionID: id, ClientID: "another"})
	p.put("Q", "text")
}

func TestExceptionsAreInTheClientsJMSPackage(t *testing.T) {
	b := newBroker(t)
	for version, class := range map[string]string{"": "javax.jms.", "5.19.9": "javax.jms.", "6.1.8": "jakarta.jms."} {
		p := b.dial().negotiate(wire.Offer{Format: wire.Handshake, ProviderVersion: version})
		p.expectRefusal(&wire.FlushCommand{}, class+"IllegalStateException")
	}
}

func TestKeepAlivesAreSentAndAnswered(t *testing.T) {
	b := newBroker(t)
	asking := b.connect()
	asking.write(&wire.KeepAliveInfo{Header: wire.Header{ResponseRequired: true}})
	idle := b.dial().negotiate(wire.Offer{Format: wire.Handshake, MaxInactivity: 60 * time.Millisecond, InitialDelay: time.Hour})
	idle.read() // BrokerInfo
	for _, p := range []*peer{asking, idle} {
		if info, ok := p.read().(*wire.KeepAliveInfo); !ok || info.ResponseRequired {
			t.Fatalf("got %+v", info)
		}
	}
}

func TestIdleConnectionsAreSmall(t *testing.T) {
	const connections, limit = 200, 40 << 10 // the limit covers both ends
	inUse := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc + stats.StackInuse)
	}
	b := newBroker(t)
	b.connect().put("OUT", "warms the store up")
	before := inUse()
	for range connections {
		b.connect().consume("Q", 1000)
	}
	each := (inUse() - before) / connections
	if t.Logf("%d bytes each", each); each > limit {
		t.Fail()
	}
}

// FuzzCommands sends frames on an open connection. The server must live through them, and end cleanly.
func FuzzCommands(f *testing.F) {
	seed := &peer{id: "ID:peer"}
	consumer, xid := &wire.ConsumerID{}, &wire.XATransactionID{Global: []byte("g")}
	inBranch := seed.message("A,topic://T", "text")
	inBranch.TransactionID = xid
	var frames []byte
	for _, command := range []wire.Structure{
		&wire.ConsumerInfo{ConsumerID: consumer, Destination: queue("A,*"), Prefetch: 1, Selector: "a IS NULL"},
		&wire.DestinationInfo{Destination: &wire.Destination{Kind: wire.TypeTempQueue, Name: "ID:peer:1"}},
		&wire.TransactionInfo{TransactionID: xid}, inBranch, commitOf(xid),
		&wire.MessageAck{ConsumerID: consumer, Kind: wire.AckPoison, Last: inBranch.MessageID},
		&wire.MessagePull{ConsumerID: consumer}, &wire.RemoveInfo{Object: consumer},
	} {
		frames = must(wire.NewEncoder(wire.Handshake).Append(frames, command))
		f.Add(frames)
	}
	f.Fuzz(func(t *testing.T, frames []byte) {
		p := newBrokerOn(t, simdisk.New(1).Mount(), 32<<10).dial().negotiate(wire.Offer{Format: wire.Handshake})
		p.do(&wire.ConnectionInfo{ConnectionID: &wire.ConnectionID{Value: seed.id}, ClientID: seed.id})
		_, _ = p.socket.Write(frames) // the server may hang up first
		_ = p.socket.(*net.TCPConn).CloseWrite()
		p.expectHangUp()
	})
}
