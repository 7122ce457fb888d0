package channel_test

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/channel"
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a queue manager on a simulated disk. Its port outlasts its restarts.
type site struct {
	t       testing.TB
	name    string
	disk    *simdisk.Disk
	conname string
	log     logBuffer
	// The next connection breaks after this many bytes in or out, unless that is 0.
	cutIn, cutOut atomic.Int64
	// deaf loses what the receiver writes.
	deaf atomic.Bool

	mu       sync.Mutex
	core     *qmgr.Manager
	channels *channel.Service // nil while it is down
	admin    *admin.Admin
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func newSite(t testing.TB, name string) *site {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s := &site{t: t, name: name, disk: simdisk.New(1), conname: fmt.Sprintf("127.0.0.1(%d)", socket.Addr().(*net.TCPAddr).Port)}
	s.start()
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := socket.Accept(); err == nil; conn, err = socket.Accept() {
			serving.Go(func() { s.serve(&faultyConn{conn, s, s.cutIn.Swap(0), s.cutOut.Swap(0)}) })
		}
	})
	t.Cleanup(func() {
		socket.Close()
		s.stop()
		serving.Wait()
		if t.Failed() {
			t.Logf("log of %s:\n%s", name, &s.log)
		}
	})
	return s
}

func (s *site) serve(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
	s.mu.Lock()
	channels := s.channels
	s.mu.Unlock()
	var proposal mqwire.InitialData
	if segment, err := mqwire.NewReader(conn).Read(); err == nil && channels != nil && segment.Decode(&proposal) == nil {
		channels.Serve(conn, qmgr.Link{Address: conn.RemoteAddr().String(), Loopback: true}, proposal)
	}
}

type faultyConn struct {
	net.Conn
	site            *site
	inLeft, outLeft int64
}

func (c *faultyConn) Read(p []byte) (int, error) { return c.ration(&c.inLeft, p, c.Conn.Read) }

func (c *faultyConn) Write(p []byte) (int, error) {
	if c.site.deaf.Load() {
		return len(p), nil
	}
	return c.ration(&c.outLeft, p, c.Conn.Write)
}

func (c *faultyConn) ration(left *int64, p []byte, move func([]byte) (int, error)) (int, error) {
	if *left <= 0 {
		return move(p)
	}
	n, err := move(p[:min(int64(len(p)), *left)])
	if *left -= int64(n); *left == 0 {
		c.Close()
		return n, io.ErrClosedPipe
	}
	return n, err
}

func (s *site) start() {
	s.t.Helper()
	log := slog.New(slog.NewTextHandler(&s.log, nil))
	core, err := qmgr.Open(qmgr.Config{Name: s.name, FS: s.disk.Mount(), Logger: log, Dev: true, SegmentSize: 256 << 10})
	must(s.t, err)
	channels, err := channel.Open(core, log)
	must(s.t, err)
	s.mu.Lock()
	s.core, s.channels, s.admin = core, channels, admin.New(core, admin.Config{MessageChannels: channels})
	s.mu.Unlock()
	channels.Resume()
}

func (s *site) stop() {
	s.mu.Lock()
	channels := s.channels
	s.channels = nil
	s.mu.Unlock()
	if channels != nil {
		channels.Close()
		_ = s.core.Close() // it fails after a crash
	}
}

func (s *site) cutPowerAndRestart() {
	s.disk.CutPower()
	s.stop()
	s.start()
}

// rebuild makes the queue manager anew, and runs the commands before any partner gets in.
func (s *site) rebuild(commands ...string) {
	s.stop()
	s.disk = simdisk.New(2)
	s.start()
	s.mqsc(commands...)
}

func (s *site) try(command string) mqsc.Response { return mqsc.Execute(s.admin, []string{command})[0] }

func (s *site) mqsc(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		if response := s.try(command); response.Reason != 0 {
			s.t.Fatalf("%s: %s", command, response.Text)
		}
	}
}

func (s *site) refuses(command, want string) {
	s.t.Helper()
	if response := s.try(command); response.Reason == 0 || !strings.Contains(response.Text, want) {
		s.t.Fatalf("%s: got %q, want a refusal with %q", command, response.Text, want)
	}
}

// await polls until what look returns matches every pattern.
func (s *site) await(look func() string, patterns ...string) {
	s.t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for _, pattern := range patterns {
		for want := regexp.MustCompile(pattern); !want.MatchString(look()); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				s.t.Fatalf("%s: %q never matched:\n%s", s.name, pattern, look())
			}
		}
	}
}

// shows waits until a command's answer has each of the texts.
func (s *site) shows(command string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		s.await(func() string { return s.try(command).Text }, regexp.QuoteMeta(text))
	}
}

func (s *site) logs(patterns ...string) {
	s.t.Helper()
	s.await(s.log.String, patterns...)
}

func (s *site) hasProblem(patterns ...string) {
	s.t.Helper()
	s.await(func() string { return fmt.Sprint(s.channels.Problems("C")) }, patterns...)
}

func (s *site) holds(queue string, depth int) {
	s.t.Helper()
	s.await(func() string {
		status, _ := s.core.QueueStatus(queue)
		return strconv.Itoa(status.Counts.Committed())
	}, fmt.Sprintf("^%d$", depth))
}

func (s *site) open(queue string, access qmgr.Access) (*qmgr.Conn, *qmgr.Handle) {
	s.t.Helper()
	conn, err := s.core.Connect(qmgr.Client{Protocol: qmgr.Local})
	must(s.t, err)
	name, at, _ := strings.Cut(queue, "@")
	h, err := conn.Open(qmgr.OpenRequest{Queue: name, QMgr: at, Access: access})
	must(s.t, err)
	return conn, h
}

// put sends to QUEUE or QUEUE@QMGR, in one transaction.
func (s *site) put(queue string, messages ...*message.Message) {
	s.t.Helper()
	conn, h := s.open(queue, qmgr.Output)
	defer conn.Close()
	u := conn.Begin()
	for _, m := range messages {
		must(s.t, u.Put(h, m, qmgr.PutOptions{}))
	}
	must(s.t, u.Commit())
}

func numbered(from, to int) (messages []*message.Message) {
	for n := from; n <= to; n++ {
		messages = append(messages, text(strconv.Itoa(n)))
	}
	return messages
}

func text(body string) *message.Message {
	return &message.Message{Descriptor: message.NewDescriptor(), Body: []byte(body)}
}

func (s *site) get(queue string, count int) (messages []*message.Message) {
	s.t.Helper()
	conn, h := s.open(queue, qmgr.Input)
	defer conn.Close()
	consumer, err := h.Consume(qmgr.ConsumeOptions{})
	must(s.t, err)
	for u := conn.Begin(); len(messages) < count; must(s.t, u.Commit()) {
		deliveries, err := consumer.GetBatch(s.t.Context(), qmgr.Match{}, 30*time.Second, count-len(messages))
		must(s.t, err)
		must(s.t, u.Ack(deliveries...))
		for _, d := range deliveries {
			messages = append(messages, d.Message)
		}
	}
	return messages
}

// receives takes exactly those numbers from the queue IN.
func (s *site) receives(from, to int) {
	s.t.Helper()
	for i, m := range s.get("IN", to-from+1) {
		if string(m.Body) != strconv.Itoa(from+i) {
			s.t.Fatalf("got message %s, want %d", m.Body, from+i)
		}
	}
}

const (
	defineIn       = "DEFINE QLOCAL(IN)"
	defineReceiver = "DEFINE CHANNEL(C) CHLTYPE(RCVR) "
	status         = "DISPLAY CHSTATUS(C) ALL"
)

// newPair joins QM1's queue OUT to QM2's queue IN by the channel C, which is not started.
func newPair(t testing.TB, senderAttrs, receiverAttrs string) (from, to *site) {
	to = newSite(t, "QM2")
	from = newSite(t, "QM1")
	to.mqsc(defineIn, defineReceiver+receiverAttrs)
	from.mqsc("DEFINE QLOCAL(QM2) USAGE(XMITQ)", "DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(QM2)",
		fmt.Sprintf("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('%s') %s", to.conname, senderAttrs))
	return from, to
}

// carry sends those numbers, and checks that they and no others arrive.
func carry(from, to *site, first, last int) {
	from.t.Helper()
	from.put("OUT", numbered(first, last)...)
	drained(from, to, first, last)
}

func drained(from, to *site, first, last int) {
	from.t.Helper()
	to.receives(first, last)
	from.holds("QM2", 0)
	to.holds("IN", 0)
}

func (s *site) dial() *net.TCPConn {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.NewReplacer("(", ":", ")", "").Replace(s.conname))
	must(s.t, err)
	return conn.(*net.TCPConn)
}
