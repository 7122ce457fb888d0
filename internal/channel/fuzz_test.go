package channel_test

import (
	"fmt"
	"io"
	"net"
	"testing"

	"github.com/waybillmq/waybill/internal/channel"
	"github.com/waybillmq/waybill/internal/mqwire"
)

// play writes data, and reads until the other end hangs up.
func play(conn *net.TCPConn, data []byte) {
	defer conn.Close()
	_, _ = conn.Write(data)
	_ = conn.CloseWrite()
	_, _ = io.Copy(io.Discard, conn)
}

// Whatever one sender writes, the receiver then still serves another.
func FuzzReceiver(f *testing.F) {
	for _, sample := range channel.SenderSamples(text("sample")) {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		from, to := newPair(t, "", "MRRTY(0)")
		conn := to.dial()
		_, err := conn.Write(channel.Greeting("STRANGER"))
		must(t, err)
		_, err = mqwire.NewReader(conn).Read()
		must(t, err)
		play(conn, data)

		from.mqsc(start)
		from.put("DEV.QUEUE.3@QM2", text("after"))
		from.holds("QM2", 0)
	})
}

// Whatever a receiver writes, the sender keeps a message that it cannot have confirmed.
func FuzzSender(f *testing.F) {
	for _, sample := range channel.ReceiverSamples() {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		must(t, err)
		defer socket.Close()
		from := newSite(t, "QM1")
		from.mqsc("DEFINE QLOCAL(QM2) USAGE(XMITQ)")
		from.put("IN@QM2", text("1"))
		from.mqsc(fmt.Sprintf("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1(%d)')", socket.Addr().(*net.TCPAddr).Port), start)

		conn, err := socket.AcceptTCP()
		must(t, err)
		_, err = mqwire.NewReader(conn).Read()
		must(t, err)
		_, err = conn.Write(channel.Greeting("QM2"))
		must(t, err)
		_, err = conn.Read(make([]byte, 1))
		must(t, err)
		play(conn, data)
		from.mqsc("STOP CHANNEL(C) MODE(FORCE)")
		from.holds("QM2", 1)
	})
}
