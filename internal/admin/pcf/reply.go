package pcf

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

const (
	// A reply queue that fills up is given fullPatience to drain.
	fullPatience = 5 * time.Second
	fullPause    = 10 * time.Millisecond
	// maxUnsentBytes bounds the replies that wait for room, unless there is only one.
	maxUnsentBytes = 64 << 20
)

var errTooManyUnsent = errors.New("it is full, and too many replies are waiting for room")

// reply holds the responses to one request that are yet to be put.
type reply struct {
	sender qmgr.Identity
	asked  message.Descriptor
	bodies [][]byte
	bytes  int // as it was at first
	giveUp time.Time
}

// send puts a reply, or keeps it for sendWaiting, so that one client's full queue delays no other.
func (s *server) send(to request, bodies [][]byte) {
	r := &reply{sender: to.sender, asked: to.Descriptor, bodies: bodies, giveUp: time.Now().Add(fullPatience)}
	for _, body := range bodies {
		r.bytes += len(body)
	}
	s.unsent = append(s.unsent, r)
	s.sendWaiting()

	bytes := 0
	for _, waiting := range s.unsent {
		bytes += waiting.bytes
	}
	if n := len(s.unsent); n > maxWaiting || n > 1 && bytes > maxUnsentBytes {
		s.unsent = slices.Delete(s.unsent, n-1, n) // only r can have passed a limit
		s.logUnsent(r, errTooManyUnsent)
	}
}

// sendWaiting puts what there is room for. Replies to one queue keep their order.
func (s *server) sendWaiting() {
	full := map[[2]string]bool{}
	s.unsent = slices.DeleteFunc(s.unsent, func(r *reply) (done bool) {
		queue := [2]string{r.asked.ReplyToQueue, r.asked.ReplyToQMgr}
		if full[queue] {
			return false
		}
		switch err := s.put(r); {
		case qmgr.IsFull(err) && time.Now().Before(r.giveUp):
			full[queue] = true
		case err != nil:
			s.logUnsent(r, err)
		}
		return !full[queue]
	})
}

func (s *server) logUnsent(r *reply, err error) {
	s.log.Warn("the reply to a PCF command could not be put", "queue", r.asked.ReplyToQueue, "user", r.sender.User, "error", err)
}

// put uses the sender's rights, so that naming a reply queue gains it none. It
// commits the responses before any that is refused, for the client to take away.
func (s *server) put(r *reply) error {
	conn, err := s.core.ConnectAs(r.sender, admin.CommandServer)
	if err != nil {
		return err
	}
	defer conn.Close()
	h, err := conn.Open(qmgr.OpenRequest{Queue: r.asked.ReplyToQueue, QMgr: r.asked.ReplyToQMgr, Access: qmgr.Output})
	if err != nil {
		return err
	}
	unit := conn.Begin()
	for err == nil && len(r.bodies) > 0 {
		if err = unit.Put(h, r.next(), qmgr.PutOptions{}); err == nil {
			r.bodies = r.bodies[1:]
		}
	}
	return cmp.Or(unit.Commit(), err)
}

// next returns the first response that is yet to be put.
func (r *reply) next() *message.Message {
	m, asked := &message.Message{Descriptor: message.NewDescriptor(), Body: r.bodies[0]}, &r.asked
	m.Type, m.Format, m.Encoding, m.CCSID = message.Reply, message.FormatAdmin, asked.Encoding, asked.CCSID
	m.Priority, m.Persistence, m.Expires, m.CorrelID = asked.Priority, asked.Persistence, asked.Expires, asked.ID
	if asked.Report&message.ReportPassID != 0 {
		m.ID = asked.ID
	}
	if asked.Report&message.ReportPassCorrelID != 0 {
		m.CorrelID = asked.CorrelID
	}
	return m
}
