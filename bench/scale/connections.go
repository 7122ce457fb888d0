//go:build linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/waybillmq/waybill/bench/internal/served"
	"github.com/waybillmq/waybill/internal/openwire/wire"
)

func idleConnections(s *served.Server, protocol string, dial func(s *served.Server, index int) io.Closer) {
	before := ownMemory(s)
	for i := range *connections {
		defer dial(s, i).Close()
	}
	after := ownMemory(s)
	began, cpu := time.Now(), served.Must(s.CPU())
	time.Sleep(settle)
	share := float64(served.Must(s.CPU())-cpu) / float64(time.Since(began))
	if open := len(served.Must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.PID())))); open < *connections {
		served.Check(fmt.Errorf("the server has only %d files open, so it closed some connections", open))
	}
	row(fmt.Sprintf("%d idle %s connections", *connections, protocol), "%.0f MB own memory, %.1f KB each, %.1f%% of a core",
		after, (after-before)*1000/float64(*connections), 100*share)
}

func dialMQ(s *served.Server, _ int) io.Closer { return transacted(s) }

// dialOpenWire offers what ActiveMQ's client does, but sends no keep-alives, and so asks for none.
func dialOpenWire(s *served.Server, index int) io.Closer {
	const maxFrameSize = 1 << 20
	socket := dialTCP(s.OpenWire)
	offer := wire.Offer{Format: wire.Format{Version: wire.NewestVersion, Tight: true, CacheSize: 1024}, MaxFrameSize: maxFrameSize}
	served.Must(socket.Write(served.Must(wire.NewEncoder(wire.Handshake).Append(nil, offer.Info()))))
	decoder := wire.NewDecoder(socket, maxFrameSize)
	format := offer.Agree(served.Must(await[*wire.WireFormatInfo](decoder).Offer())).Format
	decoder.SetFormat(format)

	name := fmt.Sprint("ID:idle-", index)
	served.Must(socket.Write(served.Must(wire.NewEncoder(format).Append(nil, &wire.ConnectionInfo{
		Header:       wire.Header{CommandID: 1, ResponseRequired: true},
		ConnectionID: &wire.ConnectionID{Value: name}, ClientID: name,
	}))))
	await[*wire.Response](decoder)
	return socket
}

func await[T wire.Structure](decoder *wire.Decoder) T {
	for {
		if wanted, ok := served.Must(decoder.Next()).(T); ok {
			return wanted
		}
	}
}

// dialHTTP leaves a connection alive after one request.
func dialHTTP(s *served.Server, _ int) io.Closer {
	socket := dialTCP(s.HTTP)
	request := served.Must(http.NewRequestWithContext(context.Background(), http.MethodGet,
		"http://"+s.HTTP+"/ibmmq/rest/v3/messaging/qmgr/QM1/queue/DEV.QUEUE.1/message", nil))
	served.Check(request.Write(socket))
	response := served.Must(http.ReadResponse(bufio.NewReader(socket), request))
	served.Check(response.Body.Close())
	return socket
}

func dialTCP(address string) net.Conn {
	socket := served.Must(net.Dial("tcp", address))
	served.Check(socket.SetDeadline(time.Now().Add(10 * time.Second)))
	return socket
}
