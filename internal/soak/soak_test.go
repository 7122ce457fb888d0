package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	duration    = flag.Duration("soak", 0, "how long to soak; zero skips the test")
	program     = flag.String("waybill", "waybill", "the waybill executable")
	connections = flag.Int("connections", 1000, "connections, half on each protocol")
	pause       = flag.Duration("pause", 8*time.Second, "mean time between one connection's steps")
)

const (
	workQueues = 20
	topics     = 50
	// meanSteps is the usual life of a connection.
	meanSteps = 8
	samples   = 40
	// patience bounds every wait. Only a failing run waits this long.
	patience = 2 * time.Minute

	oldQueue      = "SOAK.OLD"
	expiringQueue = "SOAK.EXPIRING"
	// deadLetters takes the persistent OpenWire messages that expire.
	deadLetters = "ActiveMQ.DLQ"
	selector    = "n > 4"
)

func workQueue(n int) string { return "SOAK.WORK." + strconv.Itoa(n%workQueues) }

// parcel is a message and where it goes.
type parcel struct {
	to         string
	isTopic    bool
	persistent bool
	lifetime   time.Duration // zero is unlimited
	n          int32         // the property that the selector reads
	text       string
}

// session is a transacted connection with a consumer on a work queue, and a
// subscription with a selector.
type session interface {
	send(parcel) error
	// receive takes the publications that have come, and returns the texts of a few work messages.
	receive() ([]string, error)
	// useTemporary puts a message on a new temporary queue, which it deletes or leaves to the connection's end.
	useTemporary(remove bool) error
	commit() error
	rollback() error
	close() error
	// cut resets the socket.
	cut() error
}

// load is the work of all the clients.
type load struct {
	server *server
	// owed has the id of each work message that may be on a queue.
	owed                                                  sync.Map
	ids, commits, rollbacks, consumed, closes, cutSockets atomic.Int64
}

func TestSoak(t *testing.T) {
	if *duration == 0 {
		t.Skip("give -soak 20m and -waybill PATH to run it")
	}
	l := &load{server: startServer(t)}
	l.server.put(t, oldQueue, "old")
	idle := l.server.sample(t)

	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for n := range *connections {
		clients.Go(func() {
			if err := l.client(ctx, n); err != nil {
				t.Errorf("client %d: %v", n, err)
			}
		})
	}
	series := l.server.watch(t)
	stop()
	clients.Wait()

	t.Logf("%d commits, %d rollbacks, %d work messages consumed, %d clean closes, %d cut sockets",
		l.commits.Load(), l.rollbacks.Load(), l.consumed.Load(), l.closes.Load(), l.cutSockets.Load())
	expectFlat(t, series)
	l.expectNothingLost(t)
	l.server.expectIdle(t, idle)
}

// client lives one connection after another.
func (l *load) client(ctx context.Context, n int) error {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	dial := dialMQ
	if n%2 == 1 {
		dial = dialOpenWire
	}
	queue, topic := n/2%workQueues, "soak"+strconv.Itoa(n/2%topics)
	rest := func() bool {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(time.Duration(random.Int64N(2 * int64(*pause)))):
			return true
		}
	}
	for rest(); ctx.Err() == nil; {
		s, err := dial(l.server, queue, topic)
		if err != nil {
			return err
		}
		for steps := random.IntN(2*meanSteps + 1); err == nil && steps > 0 && rest(); steps-- {
			err = l.transact(s, random, workQueue(queue), topic)
		}
		if err == nil { // every connection ends with work in flight
			_, _, err = l.work(s, random, workQueue(queue), topic)
		}
		end, count := s.close, &l.closes
		if random.IntN(2) == 0 {
			end, count = s.cut, &l.cutSockets
		}
		count.Add(1)
		if err = errors.Join(err, end()); err != nil {
			return err
		}
	}
	return nil
}

// work fills a unit of work. It returns the id of the work message that it put, and the texts that it got.
func (l *load) work(s session, random *rand.Rand, queue, topic string) (id string, got []string, err error) {
	id = strconv.FormatInt(l.ids.Add(1), 10)
	p := parcel{to: queue, persistent: random.IntN(4) > 0, n: random.Int32N(10), text: id + " " + strings.Repeat("x", random.IntN(8<<10))}
	if err = s.send(p); err != nil {
		return "", nil, err
	}
	switch random.IntN(8) {
	case 0:
		p.to, p.lifetime, p.persistent = expiringQueue, 2*time.Second, p.n == 0
		err = s.send(p)
	case 1:
		p.to, p.isTopic = topic, true
		err = s.send(p)
	case 2:
		err = s.useTemporary(random.IntN(2) == 0)
	}
	if err == nil {
		got, err = s.receive()
	}
	return id, got, err
}

func (l *load) transact(s session, random *rand.Rand, queue, topic string) error {
	id, got, err := l.work(s, random, queue, topic)
	if err != nil {
		return err
	}
	if random.IntN(5) == 0 {
		l.rollbacks.Add(1)
		return s.rollback()
	}
	l.commits.Add(1)
	l.owed.Store(id, nil)
	return errors.Join(s.commit(), l.settle(got))
}

func (l *load) settle(texts []string) error {
	for _, text := range texts {
		id, _, _ := strings.Cut(text, " ")
		if _, owed := l.owed.LoadAndDelete(id); !owed {
			return fmt.Errorf("message %s was consumed twice, or never committed", id)
		}
		l.consumed.Add(1)
	}
	return nil
}

func (l *load) expectNothingLost(t *testing.T) {
	l.server.await(t, "the connections to end", func(s sample) bool { return s[connectionCount] == 1 }) // the scrape is one
	for n := range workQueues {
		if err := l.settle(l.server.drain(t, workQueue(n))); err != nil {
			t.Error(err)
		}
	}
	for id := range l.owed.Range {
		t.Errorf("message %s was lost", id)
	}
	if got := l.server.drain(t, oldQueue); len(got) != 1 || got[0] != "old" {
		t.Errorf("%s holds %q", oldQueue, got)
	}
}
