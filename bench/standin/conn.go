package main

import (
	"log"
	"net"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
)

// gatherTime is how long messages gather for a connection that only consumes,
// since fewer writes cost the client less.
const gatherTime = time.Millisecond

var offer = wire.Offer{Format: wire.Format{Version: wire.NewestVersion, Tight: true, CacheSize: 1024}, MaxFrameSize: 1 << 20}

type conn struct {
	socket net.Conn

	mu       sync.Mutex
	encoder  *wire.Encoder
	frames   []byte
	produces bool
	gathers  bool // a timer will flush
}

// serve returns at the first error, which the client is left to report.
func serve(socket net.Conn, routes *routes) {
	defer socket.Close()
	c := &conn{socket: socket, encoder: wire.NewEncoder(wire.Handshake)}
	defer routes.remove(c)
	c.send(offer.Info())
	c.flush()
	decoder := wire.NewDecoder(socket, int(offer.MaxFrameSize))
	for {
		if !decoder.Ready() {
			c.flush()
		}
		s, err := decoder.Next()
		if err != nil {
			return
		}
		if command, ok := s.(wire.Command); ok && command.Head().ResponseRequired {
			c.send(&wire.Response{Request: command.Head().CommandID})
		}
		switch s := s.(type) {
		case *wire.WireFormatInfo:
			theirs, _ := s.Offer()
			format := offer.Agree(theirs).Format
			decoder.SetFormat(format)
			c.encoder = wire.NewEncoder(format)
			c.send(&wire.BrokerInfo{BrokerID: &wire.BrokerID{Value: "standin"}})
		case *wire.ConsumerInfo:
			routes.add(c, s)
		case *wire.Message:
			c.mu.Lock()
			c.produces = true
			c.mu.Unlock()
			routes.forward(s)
		case *wire.RemoveInfo:
			routes.remove(c)
		}
	}
}

func (c *conn) send(s wire.Structure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	if c.frames, err = c.encoder.Append(c.frames, s); err != nil {
		log.Fatal(err)
	}
}

func (c *conn) dispatch(to *wire.ConsumerInfo, m *wire.Message) {
	const enough = 128 << 10
	c.send(&wire.MessageDispatch{ConsumerID: to.ConsumerID, Destination: to.Destination, Message: m})
	c.mu.Lock()
	now := c.produces || len(c.frames) >= enough
	if !now && !c.gathers {
		c.gathers = true
		time.AfterFunc(gatherTime, c.flush)
	}
	c.mu.Unlock()
	if now {
		c.flush()
	}
}

func (c *conn) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.frames) > 0 {
		_, _ = c.socket.Write(c.frames) // its reader will hear of a failure
	}
	c.frames, c.gathers = c.frames[:0], false
}
