package channel

import (
	"bytes"
	"net"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/message"
)

// recorder is a connection that keeps what is written to it.
type recorder struct {
	net.Conn
	bytes.Buffer
}

func (r *recorder) Read(p []byte) (int, error)  { return r.Buffer.Read(p) }
func (r *recorder) Write(p []byte) (int, error) { return r.Buffer.Write(p) }

var sampleTerms = terms{batchSize: 50, maxMessage: 4096, wrap: 999_999_999}

// Greeting is the initial data of a Waybill partner.
func Greeting(qmgr string) []byte {
	var out bytes.Buffer
	_ = sendInitialData(mqwire.NewWriter(&out), "C", qmgr, sampleTerms)
	return out.Bytes()
}

func written(frames func(*link)) []byte {
	out := new(recorder)
	l := newLink(out)
	frames(l)
	_ = l.flush()
	return out.Bytes()
}

// SenderSamples returns what senders might write after their initial data.
func SenderSamples(m *message.Message) [][]byte {
	start := sequence.Position{LUWID: 1}
	return [][]byte{
		written(func(l *link) {
			l.send(frameHello, hello{terms: sampleTerms}.append)
			l.send(frameBegin, sequence.Ledger{Last: start}.Append)
			l.send(frameMessage, func(b []byte) []byte { return parcel{message.TransmitHeader{Queue: "IN"}, m}.append(b, time.Now()) })
			l.send(frameCommit, start.Extend(2, 1, sampleTerms.wrap, time.Now()).Append)
			l.send(frameEnd, nil)
		}),
		written(func(l *link) {
			l.send(frameHello, hello{terms: sampleTerms}.append)
			l.send(frameMismatch, (&sequence.Standing{InDoubt: []sequence.Batch{start.Extend(2, 9, 100, time.Now())}, Ledger: sequence.Ledger{Last: start}}).Append)
		}),
	}
}

// ReceiverSamples returns what receivers might write after their initial data.
func ReceiverSamples() [][]byte {
	return [][]byte{written(func(l *link) {
		l.send(frameWelcome, (&welcome{sampleTerms, sequence.Standing{Self: sequence.Identity{QMgr: "QM2"}}}).append)
		l.send(frameConfirm, func(b []byte) []byte { return append(b, 1) })
		l.send(framePause, appendProblem(receiverStopped("C", "QM2")))
		l.send(frameCut, func(b []byte) []byte { return append(b, 1) })
		l.send(frameEnd, appendProblem(receiverStopped("C", "QM2")))
	})}
}
