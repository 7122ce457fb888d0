package svrconn

import (
	"bytes"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/message"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	channel  = "DEV.APP.SVRCONN"
	queue    = "DEV.QUEUE.1"
	patience = 20 * time.Second
)

// fixture is a queue manager with a server, and what they have logged.
type fixture struct {
	*Server
	mu  sync.Mutex
	log bytes.Buffer
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	files, err := vfs.MakeDir(t.TempDir())
	must(t, err)
	return newFixtureOn(t, files, 0)
}

func newFixtureOn(t testing.TB, files vfs.FS, segmentSize uint32) *fixture {
	t.Helper()
	f := &fixture{}
	manager, err := qmgr.Open(qmgr.Config{Name: "QM1", FS: files, SegmentSize: segmentSize, Logger: slog.New(slog.DiscardHandler), Dev: true})
	must(t, err)
	t.Cleanup(func() { must(t, manager.Close()) })
	f.Server = NewServer(manager, slog.New(slog.NewTextHandler(f, nil)))
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

// expectLog checks that one line was logged since the last call, and names the cause.
func (f *fixture) expectLog(t *testing.T, cause string) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if log := f.log.String(); strings.Count(log, "\n") != 1 || !strings.Contains(log, cause) {
		t.Errorf("want one line that mentions %q, and the log has:\n%s", cause, log)
	}
	f.log.Reset()
}

func (f *fixture) alter(t *testing.T, namespace object.Namespace, name string, attr *object.Attr, value int) {
	t.Helper()
	edit := f.manager.Edit()
	defer edit.Abandon()
	def, _ := edit.Lookup(namespace, name)
	must(t, edit.Put(def.WithInt(attr, value)))
	must(t, edit.Commit())
}

// client speaks the protocol one segment at a time.
type client struct {
	t      testing.TB
	conn   net.Conn
	in     *mqwire.Reader
	out    *mqwire.Writer
	served chan struct{} // closed when the server is done with the connection
	// globalIndex is that of the last message received.
	globalIndex int32
}

func (f *fixture) dial(t testing.TB) *client {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return f.dialThrough(t, listener)
}

func (f *fixture) dialThrough(t testing.TB, listener net.Listener) *client {
	t.Helper()
	conn, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	accepted, err := listener.Accept()
	must(t, err)
	must(t, conn.SetDeadline(time.Now().Add(patience)))

	c := &client{t: t, conn: conn, in: mqwire.NewReader(conn), out: mqwire.NewWriter(conn), served: make(chan struct{})}
	go func() {
		defer close(c.served)
		f.Serve(t.Context(), accepted, qmgr.Link{Address: conn.LocalAddr().String(), Loopback: true}, nil)
	}()
	t.Cleanup(c.hangUp)
	return c
}

func (c *client) hangUp() {
	c.conn.Close()
	<-c.served
}

// awaitEnd waits for the server to end the connection.
func (c *client) awaitEnd() {
	c.t.Helper()
	select {
	case <-c.served:
	case <-time.After(patience):
		c.t.Fatal("the connection is still open")
	}
}

func header(t mqwire.Type, flags mqwire.Flags) mqwire.Header {
	return mqwire.Header{Scope: mqwire.Conversation, Conversation: 1, Type: t, Flags: mqwire.FlagWhole | flags}
}

func (c *client) send(t mqwire.Type, flags mqwire.Flags, parts ...mqwire.Part) {
	c.t.Helper()
	c.out.Send(header(t, flags), parts...)
	must(c.t, c.out.Flush())
}

func (c *client) expect(t mqwire.Type, parts ...mqwire.Part) mqwire.Flags {
	c.t.Helper()
	segment, err := c.in.Read()
	must(c.t, err)
	if segment.Type != t {
		c.t.Fatalf("got a segment of type 0x%02X, want 0x%02X", segment.Type, t)
	}
	must(c.t, segment.Decode(parts...))
	return segment.Flags
}

// call makes a call whose reply has the shape of its request.
func (c *client) call(t mqwire.Type, h mqwire.Handle, body ...mqwire.Part) mqwire.Call {
	c.t.Helper()
	call := mqwire.Call{Handle: h}
	parts := append([]mqwire.Part{&call}, body...)
	c.send(t, 0, parts...)
	c.expect(t.Reply(), parts...)
	return call
}

func (c *client) succeed(t mqwire.Type, h mqwire.Handle, body ...mqwire.Part) mqwire.Handle {
	c.t.Helper()
	call := c.call(t, h, body...)
	if call.Completion != mqwire.OK {
		c.t.Fatal(call.Reason)
	}
	return call.Handle
}

func proposal() *mqwire.InitialData {
	return &mqwire.InitialData{
		Level: mqwire.Level, Capabilities: mqwire.CanCallMQI, Channel: channel,
		MaxSegment: mqwire.MaxSegment, MaxMessage: 1 << 20, Conversations: 2,
	}
}

func (c *client) negotiate() *client { return c.negotiateAs("") }

func (c *client) negotiateAs(product string) *client {
	c.t.Helper()
	terms := proposal()
	terms.Product = product
	for agreed := false; !agreed; {
		c.send(mqwire.TypeInitialData, mqwire.FlagConfirm, terms)
		agreed = c.expect(mqwire.TypeInitialData, terms)&mqwire.FlagError == 0
	}
	return c
}

func (f *fixture) connect(t testing.TB) *client {
	t.Helper()
	c := f.dial(t).negotiate()
	c.succeed(mqwire.TypeConnect, 0, &mqwire.Connect{})
	return c
}

func openBody(name string) *mqwire.Open {
	return &mqwire.Open{
		Object:  mqwire.Object{Type: mqwire.ObjectQueue, Name: name},
		Options: mqwire.OpenInputShared | mqwire.OpenOutput | mqwire.OpenBrowse | mqwire.OpenInquire,
	}
}

func (c *client) open(name string) mqwire.Handle {
	c.t.Helper()
	return c.succeed(mqwire.TypeOpen, 0, openBody(name))
}

func putBody(text string, options mqwire.PutOptions) *mqwire.Put {
	return &mqwire.Put{
		PutHead: mqwire.PutHead{MD: message.MQMD{Descriptor: message.NewDescriptor()}, Options: options},
		Data:    mqwire.Data{Body: []byte(text)},
	}
}

func (c *client) put(h mqwire.Handle, options mqwire.PutOptions, texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		c.succeed(mqwire.TypePut, h, putBody(text, options))
	}
}

func requestBody(h mqwire.Handle, options mqwire.GetOptions, flags mqwire.RequestFlags) *mqwire.Request {
	return &mqwire.Request{Handle: h, WantedBytes: 1, MaxLength: mqwire.Unlimited, Options: options, Flags: flags | mqwire.NewSelection}
}

func (c *client) request(h mqwire.Handle, options mqwire.GetOptions, flags mqwire.RequestFlags) {
	c.t.Helper()
	request := requestBody(h, options, flags)
	request.GlobalIndex = c.globalIndex
	c.send(mqwire.TypeRequest, 0, request)
}

func (c *client) expectMessage(text string, backouts int) {
	c.t.Helper()
	var m mqwire.AsyncMessage
	c.expect(mqwire.TypeAsyncMessage, &m)
	c.globalIndex = m.GlobalIndex
	if string(m.Data.Body) != text || m.MD.BackoutCount != backouts {
		c.t.Fatalf("got %q after %d backouts with reason %d, want %q after %d", m.Data.Body, m.MD.BackoutCount, m.Reason, text, backouts)
	}
}

const noWait = mqwire.ForGet | mqwire.RequestAnswer | mqwire.RequestLapses

func (c *client) expectEmpty(h mqwire.Handle) {
	c.t.Helper()
	c.request(h, 0, noWait)
	c.expect(mqwire.TypeNotification)
}
