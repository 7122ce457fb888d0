package channel

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/object"
)

// agent is what the two ends have in common: a way to stop, and a status.
type agent struct {
	// stopping ends when the agent should finish in good order, and forced when
	// it should drop its connection. forced implies stopping.
	stopping, forced context.Context
	quiesce, force   context.CancelFunc
	done             chan struct{}

	mu      sync.Mutex
	status  object.ChannelStatus
	counted *link // the latest, or nil
}

var lastJob atomic.Uint32

func (a *agent) init(def object.Definition) {
	a.forced, a.force = context.WithCancel(context.Background())
	a.stopping, a.quiesce = context.WithCancel(a.forced)
	a.done = make(chan struct{})
	a.status = object.ChannelStatus{
		State: object.ChannelBinding, Active: true, Started: time.Now(), Job: fmt.Sprintf("%08X%08X", os.Getpid(), lastJob.Add(1)),
		Address: def.Text(object.ConnectionName), BatchSize: def.Int(object.BatchSize), HeartbeatSeconds: def.Int(object.Heartbeat),
	}
}

func (a *agent) stop(forced bool) {
	if a.quiesce(); forced {
		a.force()
	}
}

func (a *agent) awaitEnd(limit time.Duration) {
	select {
	case <-a.done:
	case <-time.After(limit):
	}
}

// sleep reports false if the agent is to stop. wake may be nil.
func (a *agent) sleep(d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-wake:
	case <-a.stopping.Done():
	}
	return a.stopping.Err() == nil
}

func (a *agent) update(change func(*object.ChannelStatus)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.status)
}

func (a *agent) enter(state, substate int) {
	a.update(func(s *object.ChannelStatus) {
		s.State, s.Substate, s.Active = state, substate, state != object.ChannelRetrying
	})
}

// attach shows a connection on which the ends have met.
func (a *agent) attach(l *link, t terms, partner, address string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := &a.status
	a.counted, s.Partner, s.Address, s.BatchSize, s.HeartbeatSeconds = l, partner, address, t.batchSize, t.heartbeatSeconds
	s.Substate, s.Messages, s.Batches, s.TLS = object.SubstateResync, 0, 0, nil
	if host, port, err := net.SplitHostPort(l.conn.LocalAddr().String()); err == nil {
		s.LocalAddress = host + "(" + port + ")"
	}
	if secure, ok := l.conn.(*tls.Conn); ok {
		s.TLS = new(secure.ConnectionState())
	}
}

// countBatch adds a batch that has crossed to the status.
func (a *agent) countBatch(batch sequence.Batch) {
	a.update(func(s *object.ChannelStatus) {
		s.Messages, s.Batches, s.LastMessage = s.Messages+batch.Count, s.Batches+1, time.Now()
		s.PartnerSequence = batch.End.Number
	})
}

func (a *agent) showPartnerAt(number int) {
	a.update(func(s *object.ChannelStatus) { s.PartnerSequence, s.PartnerKnown = number, true })
}

// snapshot leaves the batches to its caller, as the store knows them best.
func (a *agent) snapshot() object.ChannelStatus {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.status
	if s.StopRequested = a.stopping.Err() != nil; s.StopRequested {
		s.State = object.ChannelStopping
	}
	if l := a.counted; l != nil {
		s.BytesSent, s.BuffersSent = int(l.sent.bytes.Load()), int(l.sent.frames.Load())
		s.BytesReceived, s.BuffersReceived = int(l.received.bytes.Load()), int(l.received.frames.Load())
	}
	return s
}
