package client

import (
	"cmp"
	"context"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

const (
	// longestHold is how long messages wait for the application before they go back to their queue.
	longestHold = 2 * mqwire.PaceTime
	maxWindow   = 1024
)

// stream is one open queue's supply of messages. The link's mu guards it.
//
// A message is only reserved until a flow reports it as taken, so those that
// arrive and are dropped here lose nothing.
type stream struct {
	link   *link
	handle mqwire.Handle
	// flags are those of every flow.
	flags mqwire.FlowFlags
	// onDemand has no message sent before a get asks for it.
	onDemand bool

	match Match
	round uint16
	// window is how many messages may be here or on their way.
	window int
	// credit is how many may still come, including the grant in next.
	credit  int
	arrived []arrival
	paused  bool

	// next is the flow to be sent, and takenBytes the size of what it reports.
	next       mqwire.Flow
	takenBytes int
	// inHand is the size of the message that a handler has, if next.Kept is 1.
	inHand int

	getting bool
	// left is when the last get returned, and got is how many messages it had.
	left time.Time
	got  int
}

type arrival struct {
	delivery *Delivery
	size     int
	at       time.Time
}

// fate is what taking does to a message.
type fate uint8

const (
	acknowledged fate = iota
	held              // by the unit of work
	handled           // nothing, until the handler has returned
)

func (l *link) takeMessage(segment *mqwire.Segment, now time.Time) error {
	var pushed mqwire.AsyncMessage
	if err := segment.Decode(&pushed); err != nil {
		return err
	}
	d := &Delivery{message.Message{Descriptor: pushed.MD.Descriptor, Body: segment.Keep(pushed.Data.Body)}, pushed.MD.BackoutCount}
	d.Unpack()
	l.arrive(pushed.Handle, pushed.SelectionIndex, arrival{d, pushed.Data.Len(), now})
	return nil
}

func (l *link) takeCompact(segment *mqwire.Segment, now time.Time) error {
	in := &l.incoming
	if err := segment.Decode(&in.head, &in.body); err != nil {
		return err
	}
	d := &Delivery{BackoutCount: int(in.body.BackoutCount)}
	if err := in.body.Unpack(segment, &d.Message); err != nil {
		return err
	}
	l.arrive(in.head.Handle, uint16(in.body.Round), arrival{d, d.Size(), now})
	return nil
}

func (l *link) arrive(h mqwire.Handle, round uint16, a arrival) {
	if s := l.streams[h]; s != nil && s.round == round {
		s.arrived = append(s.arrived, a)
		s.credit--
	}
}

func (l *link) takePause(segment *mqwire.Segment) error {
	var note mqwire.Notification
	err := segment.Decode(&note)
	if s := l.streams[note.Handle]; s != nil && int32(s.round) == note.Value {
		s.paused = true
	}
	return err
}

// report adds the flows that are owed to what is being written.
func (l *link) report() {
	l.mu.Lock()
	l.flows = l.flows[:0]
	for _, s := range l.streams {
		if s.owes() {
			l.flows = append(l.flows, s.takeFlow())
		}
	}
	l.mu.Unlock()
	for i := range l.flows {
		l.out.Send(conversationHeader(mqwire.TypeFlow, mqwire.AsyncRequest, 0), &l.flows[i])
	}
}

// recallAll gives back what was sent ahead, with the next write.
func (l *link) recallAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.streams {
		if s.flags&mqwire.FlowBrowse == 0 {
			s.restart()
		}
	}
}

func (s *stream) owes() bool {
	return s.next.Acknowledged > 0 || s.next.Held > 0 || s.next.Credit > 0 || s.next.Flags != 0
}

func (s *stream) idle() bool {
	return s.credit == 0 && len(s.arrived) == 0 && s.next.Kept == 0
}

func (s *stream) takeFlow() mqwire.Flow {
	flow := s.next
	s.next, s.takenBytes = mqwire.Flow{Kept: flow.Kept}, 0
	flow.Handle, flow.Flags, flow.Round, flow.Pace = s.handle, flow.Flags|s.flags, s.round, int32(s.window)
	flow.ID, flow.CorrelID, flow.GroupID = s.match.ID, s.match.CorrelID, s.match.GroupID
	return flow
}

// restart drops what was sent ahead, and has the next flow return it to its queue.
func (s *stream) restart() {
	s.round++
	s.next.Flags |= mqwire.FlowRestart
	s.arrived, s.credit, s.next.Credit, s.window, s.paused = nil, 0, 0, 0, false
}

// review keeps a consumer that has slowed or stopped from holding up messages that others could take.
func (s *stream) review(now time.Time) {
	since := s.left
	if len(s.arrived) > 0 && s.arrived[0].at.Before(since) {
		since = s.arrived[0].at
	}
	if !s.getting && s.flags&mqwire.FlowBrowse == 0 && s.credit+len(s.arrived) > 0 && now.Sub(since) > longestHold {
		s.restart()
	}
}

// begin starts a get, and fits the window to how quickly the application came back for more.
func (s *stream) begin(match Match) {
	s.link.streams[s.handle], s.getting = s, true
	if match != s.match {
		s.match = match
		s.restart()
	}
	switch {
	case s.onDemand || s.got == 0:
	case time.Since(s.left)*time.Duration(s.window+1) > mqwire.PaceTime*time.Duration(s.got):
		s.window /= 2
	default:
		s.window = min(s.window+s.got, maxWindow)
	}
	s.got = 0
}

func (s *stream) end() {
	s.getting, s.left = false, time.Now()
	s.link.patrolSoon()
}

// want grants credit for at least n messages, and reports whether the queue manager should hear of it now.
func (s *stream) want(n int) (urgent bool) {
	n = min(n, maxWindow)
	if have := s.credit + len(s.arrived); have < n || have < s.window/2 {
		grant := max(n, s.window) - have
		s.credit, s.next.Credit = s.credit+grant, s.next.Credit+int32(grant)
	}
	return s.next.Credit > 0 || s.takenBytes >= mqwire.StreamBytes/2
}

// supply waits until a message is here, or without wait looks for one once.
// Like all that follows, it needs mu and lets go of it meanwhile.
func (s *stream) supply(ctx context.Context, n int, wait bool) error {
	l := s.link
	for {
		switch {
		case l.err != nil:
			return l.err // what is here has gone back to its queue
		case l.closing:
			return errClosed
		case ctx.Err() != nil && len(s.arrived) == 0:
			return ctx.Err()
		case len(s.arrived) == 0 && (s.paused || !wait):
			if err := s.poll(ctx, n, !wait); err != nil {
				return err
			}
			if !wait && len(s.arrived) == 0 {
				return failure(object.NoMessageAvailable, nil)
			}
		case ctx.Err() == nil && wait && s.want(n):
			s.unlocked(func() { _ = l.write(ctx, nothingMore) }) // the next round meets any failure
		case len(s.arrived) > 0:
			return nil
		default:
			if l.gathering.Load() {
				s.unlocked(func() { _ = l.write(ctx, nothingMore) }) // it may be the request for this reply
			}
			_ = l.await(ctx, func() bool { return len(s.arrived) > 0 || s.paused || l.closing })
		}
	}
}

// poll fetches up to n messages that are ready. With lapse, no others will follow.
func (s *stream) poll(ctx context.Context, n int, lapse bool) (err error) {
	l := s.link
	if s.paused && len(s.arrived) == 0 {
		s.restart()
	}
	var note mqwire.Notification
	asked := &call{answer: &note}
	s.unlocked(func() {
		err = l.write(ctx, func() {
			request := l.register(asked)
			l.mu.Lock()
			s.want(n)
			flow := s.takeFlow()
			l.mu.Unlock()
			if lapse {
				flow.Flags |= mqwire.FlowLapses
			}
			l.out.Send(conversationHeader(mqwire.TypeFlow, request, mqwire.FlagConfirm), &flow)
		})
		if err == nil {
			err = l.wait(ctx, asked)
		}
	})
	if err == nil && lapse {
		s.credit = 0
	}
	if err == nil && note.Value != 0 && len(s.arrived) == 0 {
		return failure(object.Reason(note.Value), nil)
	}
	return err
}

func (s *stream) unlocked(work func()) {
	s.link.mu.Unlock()
	defer s.link.mu.Lock()
	work()
}

// take hands over the oldest message that is here.
func (s *stream) take(how fate) *Delivery {
	first := s.arrived[0]
	if s.arrived[0] = (arrival{}); len(s.arrived) == 1 {
		s.arrived = s.arrived[:0] // keeps the room for the next one
	} else {
		s.arrived = s.arrived[1:]
	}
	s.got++
	s.count(how, first.size)
	return first.delivery
}

func (s *stream) count(how fate, size int) {
	switch how {
	case acknowledged:
		s.next.Acknowledged++
	case held:
		s.next.Held++
		s.link.uncommitted = true
	case handled:
		s.next.Kept, s.inHand = 1, size
		return
	}
	s.takenBytes += size
}

// settle decides about the message that a handler had.
func (s *stream) settle(how fate) {
	s.link.mu.Lock()
	defer s.link.mu.Unlock()
	s.next.Kept = 0
	s.count(how, s.inHand)
	s.link.patrolSoon()
}

// get appends up to limit messages to batch. It fails only if it has none.
func (s *stream) get(ctx context.Context, batch []*Delivery, r request) ([]*Delivery, error) {
	l := s.link
	l.mu.Lock()
	defer l.mu.Unlock()
	s.begin(r.match)
	defer s.end()

	if err := s.supply(ctx, r.limit, r.wait); err != nil {
		if s.credit > 0 && l.err == nil && !l.closing {
			// What comes later is for other consumers. What is on its way is not withheld.
			s.lapse()
		}
		if len(s.arrived) == 0 || l.err != nil || l.closing {
			return nil, err
		}
	}
	// An acknowledgement must not leave before the batch is returned, so such a batch is filled first.
	once := r.fate == acknowledged && s.flags&mqwire.FlowBrowse == 0
	if once && len(s.arrived) < r.limit {
		if _ = s.poll(ctx, r.limit, s.window == 0); l.err != nil || l.closing {
			return nil, cmp.Or(l.err, errClosed)
		}
	}
	for len(s.arrived) > 0 && l.err == nil && !l.closing {
		for len(s.arrived) > 0 && len(batch) < r.limit {
			batch = append(batch, s.take(r.fate))
		}
		if once || len(batch) == r.limit {
			break
		}
		// A failure only shortens the batch. The next get reports it if it lasts.
		_ = s.poll(ctx, r.limit-len(batch), s.window == 0)
	}
	return batch, nil
}

// lapse cancels the credit of a get whose context has ended.
func (s *stream) lapse() {
	defer time.AfterFunc(grace, func() { _ = s.link.fail(errSilent) }).Stop()
	_ = s.poll(context.Background(), 0, true) // the get has its error already
}
