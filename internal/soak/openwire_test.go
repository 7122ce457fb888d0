package soak

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/message"
)

// openWireSession sends what ActiveMQ's client would for a transacted session.
// The consumers of half the queues prefetch, and the others pull.
type openWireSession struct {
	id               *wire.ConnectionID
	socket           *net.TCPConn
	encoder          *wire.Encoder
	decoder          *wire.Decoder
	counter          int64
	work, subscriber *wire.ConsumerInfo
	transaction      wire.TransactionID
	// held outlasts a rollback, since the client redelivers by itself.
	held         []*wire.MessageDispatch
	acknowledged int
	err          error // the first failure, after which nothing is sent
}

var openWireIDs atomic.Int64

func dialOpenWire(to *server, queue int, topic string) (session, error) {
	socket, err := net.Dial("tcp", to.openWire)
	if err != nil {
		return nil, err
	}
	s := &openWireSession{
		id:     &wire.ConnectionID{Value: "ID:soak-" + strconv.FormatInt(openWireIDs.Add(1), 10)},
		socket: socket.(*net.TCPConn), encoder: wire.NewEncoder(wire.Handshake), decoder: wire.NewDecoder(socket, 1<<20),
	}
	format := wire.Format{Version: wire.NewestVersion, Tight: true, CacheSize: 1024}
	s.write(wire.Offer{Format: format}.Info())
	s.read()
	s.encoder = wire.NewEncoder(format)
	s.decoder.SetFormat(format)
	s.do(&wire.ConnectionInfo{ConnectionID: s.id, ClientID: s.id.Value})
	s.work = s.consume(wire.Destination{Kind: wire.TypeQueue, Name: workQueue(queue)}, int32(queue%2*5), "")
	s.subscriber = s.consume(wire.Destination{Kind: wire.TypeTopic, Name: topic}, 100, selector)
	s.consume(wire.Destination{Kind: wire.TypeTopic, Name: "ActiveMQ.Advisory.TempQueue,ActiveMQ.Advisory.TempTopic"}, 1000, "")
	s.begin()
	return s, s.err
}

func (s *openWireSession) next() int64 {
	s.counter++
	return s.counter
}

func (s *openWireSession) write(structure wire.Structure) {
	if s.err != nil {
		return
	}
	frame, err := s.encoder.Append(nil, structure)
	s.err = errors.Join(err, s.socket.SetDeadline(time.Now().Add(patience)))
	if s.err == nil {
		_, s.err = s.socket.Write(frame)
	}
}

func (s *openWireSession) read() (structure wire.Structure) {
	if s.err == nil {
		structure, s.err = s.decoder.Next()
	}
	return structure
}

func (s *openWireSession) do(command wire.Command) {
	*command.Head() = wire.Header{CommandID: int32(s.next()), ResponseRequired: true}
	for s.write(command); s.err == nil; {
		switch got := s.read().(type) {
		case *wire.Response:
			return
		case *wire.ExceptionResponse:
			s.err = fmt.Errorf("%T: %v", command, got.Exception)
		case *wire.ConnectionError:
			s.err = fmt.Errorf("before %T: %v", command, got.Exception)
		case *wire.MessageDispatch:
			if got.Message != nil && got.Message.Data != nil {
				s.write(ackOf(got, nil)) // an advisory
			} else if got.Message != nil {
				s.held = append(s.held, got)
			}
		}
	}
}

func ackOf(d *wire.MessageDispatch, transaction wire.TransactionID) *wire.MessageAck {
	id := d.Message.MessageID
	return &wire.MessageAck{Kind: wire.AckStandard, ConsumerID: d.ConsumerID, First: id, Last: id, Count: 1, TransactionID: transaction}
}

func (s *openWireSession) consume(from wire.Destination, prefetch int32, selector string) *wire.ConsumerInfo {
	id := &wire.ConsumerID{Connection: s.id.Value, Session: 1, Value: s.next()}
	info := &wire.ConsumerInfo{ConsumerID: id, Destination: &from, Prefetch: prefetch, Selector: selector}
	s.do(info)
	return info
}

func (s *openWireSession) begin() {
	s.transaction, s.acknowledged = &wire.LocalTransactionID{Value: s.next(), Connection: s.id}, 0
	s.write(&wire.TransactionInfo{TransactionID: s.transaction, Operation: wire.Begin})
}

func (s *openWireSession) send(p parcel) error {
	to := &wire.Destination{Kind: wire.TypeQueue, Name: p.to}
	if p.isTopic {
		to.Kind = wire.TypeTopic
	}
	return s.sendTo(to, p)
}

func (s *openWireSession) sendTo(to *wire.Destination, p parcel) error {
	producer := &wire.ProducerID{Connection: s.id.Value, Session: 1, Value: 1}
	properties, err := message.Properties{{Name: "n", Value: p.n}}.AppendTagged(nil)
	m := &wire.Message{
		Kind: wire.TypeTextMessage, ProducerID: producer, MessageID: &wire.MessageID{Producer: producer, Sequence: s.next()},
		Destination: to, TransactionID: s.transaction, Persistent: p.persistent, Priority: 4, Properties: properties,
		Timestamp: time.Now().UnixMilli(), Content: append(binary.BigEndian.AppendUint32(nil, uint32(len(p.text))), p.text...),
	}
	if p.lifetime > 0 {
		m.Expiration = m.Timestamp + p.lifetime.Milliseconds()
	}
	s.do(m)
	return errors.Join(err, s.err)
}

func (s *openWireSession) receive() (texts []string, err error) {
	if s.work.Prefetch == 0 {
		s.do(&wire.MessagePull{ConsumerID: s.work.ConsumerID, Destination: s.work.Destination, Timeout: -1})
	}
	for _, d := range s.held {
		s.write(ackOf(d, s.transaction))
		if *d.ConsumerID == *s.work.ConsumerID {
			texts = append(texts, string(d.Message.Content[4:]))
		}
	}
	s.acknowledged = len(s.held)
	return texts, s.err
}

func (s *openWireSession) useTemporary(remove bool) error {
	queue := &wire.Destination{Kind: wire.TypeTempQueue, Name: s.id.Value + ":" + strconv.FormatInt(s.next(), 10)}
	s.do(&wire.DestinationInfo{ConnectionID: s.id, Destination: queue, Operation: wire.AddDestination})
	if s.sendTo(queue, parcel{text: "reply"}) == nil && remove {
		s.do(&wire.DestinationInfo{ConnectionID: s.id, Destination: queue, Operation: wire.RemoveDestination})
	}
	return s.err
}

func (s *openWireSession) commit() error {
	s.held = s.held[s.acknowledged:]
	return s.end(wire.CommitOnePhase)
}

func (s *openWireSession) rollback() error { return s.end(wire.Rollback) }

func (s *openWireSession) end(how wire.TransactionOperation) error {
	s.do(&wire.TransactionInfo{TransactionID: s.transaction, Operation: how})
	s.begin()
	return s.err
}

func (s *openWireSession) close() error {
	s.do(&wire.RemoveInfo{Object: s.id, LastDelivered: wire.LastDeliveredUnknown})
	s.write(&wire.ShutdownInfo{})
	return errors.Join(s.err, s.socket.Close())
}

func (s *openWireSession) cut() error { return reset(s.socket) }
