package openwire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/tcp"
	"github.com/waybillmq/waybill/internal/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience bounds every wait. Only a failing test waits this long.
const patience = 30 * time.Second

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// broker is a queue manager with an OpenWire port.
type broker struct {
	testing.TB
	manager  *qmgr.Manager
	server   *Server
	listener net.Listener
	peers    int

	mu  sync.Mutex
	log bytes.Buffer
}

func eventually(t testing.TB, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

func newBroker(t testing.TB, adjustments ...func(*Server)) *broker {
	return newBrokerOn(t, must(vfs.MakeDir(t.TempDir())), 0, adjustments...)
}

func newBrokerOn(t testing.TB, files vfs.FS, segmentSize uint32, adjustments ...func(*Server)) *broker {
	b := &broker{TB: t, listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	logger := slog.New(slog.NewTextHandler(b, &slog.HandlerOptions{Level: slog.LevelWarn}))
	b.manager = must(qmgr.Open(qmgr.Config{Name: "QM1", FS: files, SegmentSize: segmentSize, Logger: logger}))
	b.server = NewServer(b.manager, logger)
	for _, adjust := range adjustments {
		adjust(b.server)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			accepted, err := b.listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				b.server.Serve(t.Context(), tcp.Wrap(accepted), qmgr.Link{Address: accepted.RemoteAddr().String(), Loopback: true})
			})
		}
	})
	t.Cleanup(func() {
		b.listener.Close()
		serving.Wait()
		b.manager.Close()
	})
	return b
}

func (b *broker) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.log.Write(p)
}

func (b *broker) expectOneLogLine(cause string) {
	b.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if log := b.log.String(); strings.Count(log, "\n") != 1 || !strings.Contains(log, cause) {
		b.Fatalf("want one line with %q, got:\n%s", cause, log)
	}
}

func (b *broker) defineQueue(name string, maxDepth int) {
	e := b.manager.Edit()
	if err := errors.Join(e.Put(object.New(object.LocalQueue, name).WithInt(object.MaxDepth, maxDepth)), e.Commit()); err != nil {
		b.Fatal(err)
	}
}

// peer is a client that sends whatever commands a test likes.
type peer struct {
	testing.TB
	id         string
	socket     net.Conn
	encoder    *wire.Encoder
	decoder    *wire.Decoder
	counter    int64
	dispatches []*wire.MessageDispatch
}

func (b *broker) dial() *peer {
	b.peers++
	p := &peer{TB: b.TB, id: "ID:peer-" + strconv.Itoa(b.peers), socket: must(net.Dial("tcp", b.listener.Addr().String()))}
	b.Cleanup(func() { p.socket.Close() })
	if err := p.socket.SetDeadline(time.Now().Add(patience)); err != nil {
		b.Fatal(err)
	}
	p.encoder, p.decoder = wire.NewEncoder(wire.Handshake), wire.NewDecoder(p.socket, maxFrameSize)
	return p
}

func (p *peer) negotiate(offer wire.Offer) *peer {
	p.write(offer.Info())
	agreed := offer.Agree(must(must(p.decoder.Next()).(*wire.WireFormatInfo).Offer()))
	p.encoder = wire.NewEncoder(agreed.Format)
	p.decoder.SetFormat(agreed.Format)
	return p
}

func (b *broker) connect() *peer { return b.dial().open(false) }

// reconnect takes over from p as a failover client would.
func (b *broker) reconnect(p *peer) *peer {
	next := b.dial()
	next.id, next.counter = p.id, p.counter
	return next.open(true)
}

func (p *peer) open(again bool) *peer {
	p.negotiate(wire.Offer{Format: ourOffer.Format})
	p.do(&wire.ConnectionInfo{ConnectionID: &wire.ConnectionID{Value: p.id}, ClientID: p.id, FaultTolerant: true, FailoverReconnect: again})
	return p
}

func (p *peer) next() int64 {
	p.counter++
	return p.counter
}

func (p *peer) write(s wire.Structure) { must(p.socket.Write(must(p.encoder.Append(nil, s)))) }

// read returns the next structure, and also keeps it if it is a dispatch.
func (p *peer) read() wire.Structure {
	p.Helper()
	s, err := p.decoder.Next()
	if err != nil {
		p.Fatal(err)
	}
	if d, ok := s.(*wire.MessageDispatch); ok {
		p.dispatches = append(p.dispatches, d)
	}
	return s
}

// ask sends a command and returns its exception, if it gets one.
func (p *peer) ask(command wire.Command) *wire.Exception {
	p.Helper()
	*command.Head() = wire.Header{CommandID: int32(p.next()), ResponseRequired: true}
	p.write(command)
	for {
		switch response := p.read().(type) {
		case *wire.Response, *wire.IntegerResponse:
			return nil
		case *wire.ExceptionResponse:
			return response.Exception
		}
	}
}

func (p *peer) do(command wire.Command) {
	p.Helper()
	if refusal := p.ask(command); refusal != nil {
		p.Fatalf("%T: %v", command, refusal)
	}
}

func (p *peer) expectRefusal(command wire.Command, words string) {
	p.Helper()
	if refusal := p.ask(command); refusal == nil || !strings.Contains(refusal.Class+": "+refusal.Message, words) {
		p.Fatalf("%T: want a refusal with %q, got %v", command, words, refusal)
	}
}

func (p *peer) expectHangUp() {
	p.Helper()
	for {
		if _, err := p.decoder.Next(); errors.Is(err, os.ErrDeadlineExceeded) {
			p.Fatal("the server did not hang up")
		} else if err != nil {
			return
		}
	}
}

func queue(name string) *wire.Destination { return &wire.Destination{Kind: wire.TypeQueue, Name: name} }

func (p *peer) message(queueName, text string) *wire.Message {
	producer := &wire.ProducerID{Connection: p.id, Session: 1, Value: 1}
	return &wire.Message{
		Kind: wire.TypeTextMessage, ProducerID: producer, MessageID: &wire.MessageID{Producer: producer, Sequence: p.next()},
		Destination: queue(queueName), Persistent: true, Priority: 4,
		Content: append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...),
	}
}

func (p *peer) put(queueName string, texts ...string) {
	p.Helper()
	for _, text := range texts {
		p.do(p.message(queueName, text))
	}
}

func (p *peer) consume(queueName string, prefetch int32) *wire.ConsumerID {
	p.Helper()
	id := &wire.ConsumerID{Connection: p.id, Session: 1, Value: p.next()}
	p.do(&wire.ConsumerInfo{ConsumerID: id, Destination: queue(queueName), Prefetch: prefetch})
	return id
}

func (p *peer) receive() *wire.MessageDispatch {
	p.Helper()
	for len(p.dispatches) == 0 {
		p.read()
	}
	d := p.dispatches[0]
	p.dispatches = p.dispatches[1:]
	return d
}

func textOf(d *wire.MessageDispatch) string { return string(d.Message.Content[textLengthSize:]) }

func (p *peer) expect(texts ...string) (dispatches []*wire.MessageDispatch) {
	p.Helper()
	for _, want := range texts {
		d := p.receive()
		if got := textOf(d); got != want {
			p.Fatalf("got %q, want %q", got, want)
		}
		dispatches = append(dispatches, d)
	}
	return dispatches
}

// expectOnly checks a queue's content from a new connection, by putting a marker behind it.
func (b *broker) expectOnly(queueName string, texts ...string) []*wire.MessageDispatch {
	b.Helper()
	p := b.connect()
	p.put(queueName, "the end")
	p.consume(queueName, 1000)
	return p.expect(append(texts, "the end")...)
}

func ackOf(kind wire.AckKind, run ...*wire.MessageDispatch) *wire.MessageAck {
	return &wire.MessageAck{
		Kind: kind, ConsumerID: run[0].ConsumerID, Count: int32(len(run)),
		First: run[0].Message.MessageID, Last: run[len(run)-1].Message.MessageID,
	}
}

func (p *peer) begin() wire.TransactionID {
	id := &wire.LocalTransactionID{Value: p.next(), Connection: &wire.ConnectionID{Value: p.id}}
	p.write(&wire.TransactionInfo{TransactionID: id, Operation: wire.Begin})
	return id
}

func commitOf(id wire.TransactionID) *wire.TransactionInfo {
	return &wire.TransactionInfo{TransactionID: id, Operation: wire.CommitOnePhase}
}
