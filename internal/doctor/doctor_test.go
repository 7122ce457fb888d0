package doctor_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/channel"
	"github.com/waybillmq/waybill/internal/doctor"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

type patient struct {
	t        *testing.T
	core     *qmgr.Manager
	channels *channel.Service
	conn     *qmgr.Conn
	disk     *simdisk.Disk
	log      logLines
}

// logLines passes on the lines that there is room for.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

const largeDisk = 1 << 40

func newPatient(t *testing.T, diskBytes int64) *patient {
	p := &patient{t: t, disk: simdisk.New(1), log: make(logLines, 100)}
	log := slog.New(slog.NewTextHandler(p.log, nil))
	p.disk.SetCapacity(diskBytes)
	var err error
	p.core, err = qmgr.Open(qmgr.Config{Name: "QM1", FS: p.disk.Mount(), Logger: log, Dev: true, SegmentSize: 256 << 10})
	p.must(err)
	p.channels, err = channel.Open(p.core, log)
	p.must(err)
	p.conn, err = p.core.Connect(qmgr.Client{Protocol: qmgr.Local, Application: "orders"})
	p.must(err)
	t.Cleanup(func() {
		p.channels.Close()
		p.must(p.core.Close())
	})
	p.mqsc("DEFINE QLOCAL(Q)")
	return p
}

func (p *patient) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *patient) mqsc(commands ...string) {
	p.t.Helper()
	for _, response := range mqsc.Execute(admin.New(p.core, admin.Config{MessageChannels: p.channels}), commands) {
		if response.Reason != 0 {
			p.t.Fatal(response.Text)
		}
	}
}

func (p *patient) putIn(u *qmgr.Unit, queue string, count int) *qmgr.Unit {
	h, err := p.conn.Open(qmgr.OpenRequest{Queue: queue, Access: qmgr.Output})
	p.must(err)
	for range count {
		p.must(u.Put(h, &message.Message{Descriptor: message.NewDescriptor()}, qmgr.PutOptions{}))
	}
	return u
}

func (p *patient) put(queue string, count int) {
	p.must(p.putIn(p.conn.Begin(), queue, count).Commit())
}

// has checks the one finding that there is so much later, or that there is none, and returns its action.
func (p *patient) has(later time.Duration, pattern string) (action string) {
	p.t.Helper()
	findings := doctor.Examine(p.core, p.channels, time.Now().Add(later)).Findings
	if pattern == "" && len(findings) == 0 {
		return ""
	}
	if pattern == "" || len(findings) != 1 || !regexp.MustCompile(pattern).MatchString(fmt.Sprint(findings[0])) {
		p.t.Fatalf("found %v, want %q", findings, pattern)
	}
	return findings[0].Action
}

// follow runs the first MQSC command in an action.
func (p *patient) follow(action string) {
	p.t.Helper()
	p.mqsc(regexp.MustCompile(`[A-Z]{4,} [A-Z]+\([^)]*\)( [A-Z]+\([^)]*\))*`).FindString(action))
}

// logged returns the first line not yet seen that has the text.
func (p *patient) logged(text string) string {
	p.t.Helper()
	for len(p.log) > 0 {
		if line := <-p.log; strings.Contains(line, text) {
			return line
		}
	}
	p.t.Fatalf("the log lacks %q", text)
	return ""
}

func (p *patient) send(h *qmgr.Handle, body []byte) error {
	u := p.conn.Begin()
	return errors.Join(u.Put(h, &message.Message{Descriptor: message.NewDescriptor(), Body: body}, qmgr.PutOptions{}), u.Commit())
}

// get consumes one message from Q.
func (p *patient) get() error {
	h, err := p.conn.Open(qmgr.OpenRequest{Queue: "Q", Access: qmgr.Input})
	p.must(err)
	defer h.Close()
	consumer, err := h.Consume(qmgr.ConsumeOptions{})
	p.must(err)
	d, err := consumer.Get(p.t.Context(), qmgr.Match{}, 0)
	if err != nil {
		return err
	}
	u := p.conn.Begin()
	return errors.Join(u.Ack(d), u.Commit())
}

func TestAnAbandonedSubscriptionThatFillsTheDiskIsNamedWithItsCure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPatient(t, 16<<20)
		p.put("Q", 1)
		abandoned, err := p.conn.Subscribe(qmgr.SubscribeRequest{Name: "audit", TopicString: "orders", Durable: true})
		p.must(err)
		abandoned.Close()
		orders, err := p.conn.OpenTopic("", "orders")
		p.must(err)
		body := make([]byte, 32<<10)
		for err == nil {
			err = p.send(orders, body)
		}
		if !errors.Is(err, object.QueueSpaceNotAvailable) {
			t.Fatal(err)
		}
		p.must(p.get())

		if line := p.logged("subscription 'audit'"); !strings.Contains(line, "DELETE SUB('audit')") {
			t.Errorf("the log has %s", line)
		}
		p.follow(p.has(0, "disk problem .*puts are refused.*subscription 'audit': 1[0-9] MB"))
		time.Sleep(2 * time.Second)
		p.logged("AMQ6709I")
		q, err := p.conn.Open(qmgr.OpenRequest{Queue: "Q", Access: qmgr.Output})
		p.must(err)
		p.must(p.send(q, make([]byte, 1<<20)))
	})
}

func TestDamageIsNamedWithItsCure(t *testing.T) {
	p := newPatient(t, largeDisk)
	q, err := p.conn.Open(qmgr.OpenRequest{Queue: "Q", Access: qmgr.Output})
	p.must(err)
	body := []byte("a body that rots")
	p.must(p.send(q, body))
	p.disk.Damage("0000000001.log", func(data []byte) []byte { return bytes.Replace(data, body, bytes.ToUpper(body), 1) })
	if err := p.get(); !errors.Is(err, object.ObjectDamaged) {
		t.Fatalf("the get returned %v", err)
	}
	p.has(0, "damage problem Q AMQ7472E .*1 message that cannot be read.*waybill salvage")
}

func TestQueuesThatFillOrGoUnread(t *testing.T) {
	p := newPatient(t, largeDisk)
	p.has(time.Hour, "")
	p.mqsc("ALTER QLOCAL(Q) MAXDEPTH(10)")
	p.put("Q", 7)
	p.has(0, "")
	p.has(time.Hour, "unread-queues warning Q .*7 messages.*Start the program")
	p.put("Q", 1)
	p.has(0, "filling-queues warning Q .*nearly full")
	p.put("Q", 2)
	p.follow(p.has(0, "filling-queues problem Q .*is full"))
	p.has(0, "")
}

func TestDeadLetters(t *testing.T) {
	p := newPatient(t, largeDisk)
	p.put("DEV.DEAD.LETTER.QUEUE", 2)
	p.has(time.Hour, "dead-letters warning .*2 messages.*waybill dlq list QM1")
}

func TestMessagesThatNoChannelMoves(t *testing.T) {
	p := newPatient(t, largeDisk)
	p.mqsc("DEFINE QLOCAL(QM2) USAGE(XMITQ)", "DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(QM2)")
	p.put("OUT", 1)
	p.has(0, "channels problem QM2 .*no channel reads it")
	p.mqsc("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1')")
	p.has(0, `channels problem QM2 .*'C' is not started.*START CHANNEL\('C'\)`)
	p.mqsc("STOP CHANNEL(C)")
	p.has(0, "channels problem C .*STOPPED.*holds 1 message")
	p.mqsc("CLEAR QLOCAL(QM2)")
	p.has(0, "channels warning C .*STOPPED")
}

func TestTransactionsThatDoNotEnd(t *testing.T) {
	p := newPatient(t, largeDisk)
	p.putIn(p.conn.Begin(), "Q", 3)
	p.has(0, "")
	p.follow(p.has(time.Hour, "long-transactions warning .*'orders'.*3 put and 0 got on 'Q'"))
	p.has(time.Hour, "")

	p = newPatient(t, largeDisk)
	branch, err := p.conn.BeginBranch(qmgr.XID{Format: 7, Global: "A", Branch: "B"})
	p.must(err)
	_, err = p.putIn(branch, "Q", 1).Prepare()
	p.must(err)
	p.has(0, "")
	p.has(time.Hour, "in-doubt-xa problem .*7:41:42")
}

func TestRecentRefusals(t *testing.T) {
	p := newPatient(t, largeDisk)
	app, err := p.core.Connect(qmgr.Client{Protocol: qmgr.MQ, Channel: "DEV.APP.SVRCONN", Link: qmgr.Link{Address: "127.0.0.1:5", Loopback: true}})
	p.must(err)
	if _, err := app.Open(qmgr.OpenRequest{Queue: "SYSTEM.DEFAULT.LOCAL.QUEUE", Access: qmgr.Output}); err == nil {
		t.Fatal("the open was allowed")
	}
	p.has(0, "refusals warning .*127.0.0.1.*SYSTEM.DEFAULT.LOCAL.QUEUE.*SET AUTHREC")
	p.has(time.Hour, "")
}

func TestADiskThatIsNearlyFull(t *testing.T) {
	newPatient(t, 100<<20).has(0, "disk warning .*nearly full")
}

func TestCertificatesThatExpire(t *testing.T) {
	const day = 24 * time.Hour
	p, dir := newPatient(t, largeDisk), t.TempDir()
	public, private, err := ed25519.GenerateKey(nil)
	p.must(err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "site"}, NotAfter: time.Now().Add(90 * day)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	p.must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	p.must(err)
	p.must(os.WriteFile(filepath.Join(dir, "tls.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	p.must(os.WriteFile(filepath.Join(dir, "tls.key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	p.mqsc("ALTER QMGR SSLKEYR('" + dir + "')")
	p.has(0, "")
	p.has(70*day, "certificates warning .*CN=site' expires")
	p.has(100*day, "certificates problem .*CN=site' expired")
	p.must(os.Remove(filepath.Join(dir, "tls.key")))
	p.has(0, "certificates problem .*cannot be read")
}
