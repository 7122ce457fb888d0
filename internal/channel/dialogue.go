package channel

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/msgcodec"
	"github.com/waybillmq/waybill/internal/object"
	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// The ends first exchange MQ initial data, whose product names Waybill and the
// highest version of this dialogue that each speaks. They use the lower.
const (
	productName = "WBMC"
	product     = productName + "00000001"
)

func isWaybill(d *mqwire.InitialData) bool {
	return strings.HasPrefix(d.Product, productName) && d.Product >= product
}

func sendInitialData(out *mqwire.Writer, channel, qmgr string, t terms) error {
	out.Send(mqwire.Header{Scope: mqwire.Unshared, Type: mqwire.TypeInitialData, Flags: mqwire.FlagConfirm}, &mqwire.InitialData{
		Level: mqwire.Level, Capabilities: mqwire.CanSplit, MaxSegment: mqwire.MaxSegment, CCSID: uint16(message.UTF8),
		BatchSize: uint16(t.batchSize), MaxMessage: int32(t.maxMessage), SequenceWrap: int32(t.wrap), HeartbeatSeconds: int32(t.heartbeatSeconds),
		Channel: channel, QMgr: qmgr, Product: product,
	})
	return out.Flush()
}

type frameKind uint8

// The frames, with who sends each and its body. docs/channels.md shows their order.
const (
	frameHello     frameKind = iota + 1 // sender: hello
	frameWelcome                        // receiver: the agreed terms and its Standing
	frameBegin                          // sender: the Ledger that the receiver is to store
	frameMismatch                       // sender: its Standing; it then hangs up
	frameMessage                        // sender: parcel
	frameCommit                         // sender: the Batch of the messages since the last
	frameConfirm                        // receiver: the LUWID that it has stored last
	framePause                          // receiver: the problem that it waits on, or none
	frameCut                            // receiver: how many messages of the next batch it can take
	frameResume                         // sender: what follows comes after the cut
	frameHeartbeat                      // either
	frameEnd                            // either: the problem that ends the channel, or none
)

// decode runs read over a frame's body.
func decode[T any](body []byte, read func(*v.Reader) T) (T, error) {
	r := v.NewReader(body)
	value := read(r)
	if r.Err() != nil {
		return value, malformed("a frame is cut short or holds an impossible value")
	}
	return value, nil
}

// expect reads the one frame that may come next, or the partner's reason to end.
func expect[T any](l *link, want frameKind, read func(*v.Reader) T) (value T, err error) {
	kind, body, err := l.read()
	switch {
	case err != nil:
		return value, err
	case kind == want:
		return decode(body, read)
	case kind == frameEnd:
		if p, err := decode(body, readProblem); p != nil && err == nil {
			return value, p
		}
	}
	return value, outOfTurn(kind)
}

func outOfTurn(kind frameKind) error { return malformed("a frame of kind %d came out of turn", kind) }

// terms are the values that both ends must share.
type terms struct{ batchSize, maxMessage, wrap, heartbeatSeconds int }

func termsOf(def object.Definition) terms {
	return terms{
		batchSize:  min(def.Int(object.BatchSize), def.Int(object.SequenceWrap)),
		maxMessage: cmp.Or(def.Int(object.MaxMessageLength), object.LargestMessage),
		wrap:       def.Int(object.SequenceWrap), heartbeatSeconds: def.Int(object.Heartbeat),
	}
}

func (t terms) meet(other terms) terms {
	return terms{min(t.batchSize, other.batchSize), min(t.maxMessage, other.maxMessage), t.wrap, max(t.heartbeatSeconds, other.heartbeatSeconds)}
}

func (t terms) append(b []byte) []byte {
	return v.AppendInt(v.AppendInt(v.AppendInt(v.AppendInt(b, t.batchSize), t.maxMessage), t.wrap), t.heartbeatSeconds)
}

func readTerms(r *v.Reader) terms {
	within := func(a *object.Attr) int {
		n := int(r.Int())
		r.Fail(a.Check(object.SenderChannel, object.Value{Int: n}))
		return n
	}
	return terms{within(object.BatchSize), within(object.MaxMessageLength), within(object.SequenceWrap), within(object.Heartbeat)}
}

// hello asks for a channel. A ping only asks whether the receiver would agree.
type hello struct {
	terms
	user, password string
	ping           bool
}

func (h hello) append(b []byte) []byte {
	return v.AppendBool(v.AppendBytes(v.AppendBytes(h.terms.append(b), h.user), h.password), h.ping)
}

func readHello(r *v.Reader) hello { return hello{readTerms(r), r.Text(), r.Text(), r.Bool()} }

// parcel is a message with where it is going.
type parcel struct {
	to      message.TransmitHeader
	message *message.Message
}

// append sends the time that the message has left, as the two ends' clocks may differ.
func (p parcel) append(b []byte, now time.Time) []byte {
	var left time.Duration
	if expires := p.message.Expires; !expires.IsZero() {
		left = max(expires.Sub(now), time.Millisecond)
	}
	return msgcodec.Append(v.AppendInt(v.AppendBytes(v.AppendBytes(b, p.to.Queue), p.to.QMgr), left), p.message)
}

func readParcel(r *v.Reader) parcel {
	to, left := message.TransmitHeader{Queue: r.Text(), QMgr: r.Text()}, time.Duration(r.Int())
	m, err := msgcodec.Decode(r.Rest())
	if r.Fail(err); err != nil {
		return parcel{}
	}
	// A delay has already passed on the transmission queue.
	if m.Expires, m.NotBefore = (time.Time{}), (time.Time{}); left > 0 {
		m.Expires = time.Now().Add(left)
	}
	return parcel{to, m}
}

// appendProblem returns the body of a frame that tells p, which may be nil.
func appendProblem(p *problem) func([]byte) []byte {
	if p == nil {
		return nil
	}
	return func(b []byte) []byte {
		return v.AppendBytes(v.AppendBytes(v.AppendBytes(v.AppendBytes(b, p.ID), p.Summary), p.Explanation), p.Action)
	}
}

var logID = regexp.MustCompile(`^AMQ9\d{3}[EW]$`)

func readProblem(r *v.Reader) *problem {
	if !r.More() {
		return nil
	}
	p := &problem{ID: r.Text(), Summary: r.Text(), Explanation: r.Text(), Action: r.Text()}
	if !logID.MatchString(p.ID) {
		r.Fail(errMalformed)
	}
	return p
}
