// Package channel moves messages between queue managers, exactly once and in
// order. It runs sender and receiver channels; the package sequence holds the
// rules that they follow, and docs/channels.md the dialogue.
package channel

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// closingTime is how long an end waits for its partner to finish in good order.
const closingTime = 2 * time.Second

// Service runs a queue manager's message channels. It is safe for concurrent use.
type Service struct {
	core   *qmgr.Manager
	conn   *qmgr.Conn
	log    *slog.Logger
	origin sequence.Identity

	open      context.Context // ends with Close
	markEnded context.CancelFunc
	initiator sync.WaitGroup

	// resetMu keeps a start from spending a reset that came after it began.
	resetMu sync.Mutex
	// claimed holds the names of the senders whose batches someone is deciding.
	claimed sync.Map

	// mu guards the maps. It is never held while the core is called.
	mu        sync.Mutex
	senders   map[string]*sender
	receivers map[pair]*receiver
	// problems holds why each end last failed, until it next works. A sender's has no partner.
	problems map[pair]*problem
}

// Open readies the channels. They can be started from then on, but none starts
// by itself before Resume.
func Open(core *qmgr.Manager, log *slog.Logger) (*Service, error) {
	conn, err := core.Connect(qmgr.Client{Protocol: qmgr.Internal, Application: "channel initiator"})
	if err != nil {
		return nil, err
	}
	s := &Service{
		core: core, conn: conn, log: log,
		senders: map[string]*sender{}, receivers: map[pair]*receiver{}, problems: map[pair]*problem{},
	}
	if err := s.loadOrigin(); err != nil {
		conn.Close()
		return nil, err
	}
	s.open, s.markEnded = context.WithCancel(context.Background())
	return s, nil
}

// Resume starts the senders that were running when the queue manager ended, and
// from now on those that are triggered.
func (s *Service) Resume() {
	for _, def := range s.channels() {
		if s.row(runningRow.ofChannel(def.Name)) != nil {
			s.startByItself(def)
		}
	}
	s.initiator.Go(s.serveTriggers)
}

// Close ends every channel, in good order if its partner answers soon. It may
// be called again.
func (s *Service) Close() {
	s.markEnded()
	s.initiator.Wait()
	agents := s.agents(func(string) bool { return true })
	for _, a := range agents {
		a.stop(false)
	}
	deadline := time.Now().Add(closingTime)
	for _, a := range agents {
		a.awaitEnd(time.Until(deadline))
		a.stop(true)
		<-a.done
	}
	s.conn.Close()
}

// channels returns the definitions of the senders and receivers.
func (s *Service) channels() []object.Definition {
	return slices.DeleteFunc(s.core.Definitions(object.Channels), func(def object.Definition) bool {
		return !def.Type.IsMessageChannel()
	})
}

// settledDefinition waits for any edit under way. An agent that has registered
// and then finds its channel here cannot have been missed by Forget or Stop.
func (s *Service) settledDefinition(name string) (object.Definition, bool) {
	e := s.core.Edit()
	defer e.Abandon()
	return e.Lookup(object.Channels, name)
}

// agents returns the running ends of the chosen channels, in order of partner.
func (s *Service) agents(chosen func(channel string) bool) (all []*agent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, snd := range s.senders {
		if chosen(name) {
			all = append(all, &snd.agent)
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(s.receivers), comparePairs) {
		if chosen(p.channel) {
			all = append(all, &s.receivers[p].agent)
		}
	}
	return all
}

func (s *Service) agentsOf(channel string) []*agent {
	return s.agents(func(name string) bool { return name == channel })
}

func (s *Service) sender(name string) *sender {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.senders[name]
}

// noteProblem records why an end is stuck, or with nil that it no longer is.
func (s *Service) noteProblem(end pair, p *problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.problems[end] = p; p == nil {
		delete(s.problems, end)
	}
}
