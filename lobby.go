package waybill

import (
	"context"
	"net"
	"sync"
	"time"
)

// lobby is the MQ port of a node that does not lead. It turns clients away, but
// during an election not before that is over.
//
// IBM's client tries every address the moment that its connection breaks. If none
// serves, it sleeps for a second or more, and does so for each connection in turn.
type lobby struct {
	socket  *socket
	arrived chan struct{}
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// newLobby takes over a socket. awaitElection returns when waiting longer would not help a client.
func newLobby(s *socket, awaitElection func(context.Context)) *lobby {
	const seats = 128 // later clients wait in the socket's backlog
	s.early = make(chan net.Conn, seats)
	ctx, stop := context.WithCancel(context.Background())
	l := &lobby{socket: s, arrived: make(chan struct{}, 1), stop: stop}
	l.workers.Go(func() { l.seat(ctx) })
	l.workers.Go(func() { l.turnAway(ctx, awaitElection) })
	return l
}

// end gives the socket back, with the clients that still wait.
func (l *lobby) end() *socket {
	l.stop()
	_ = l.socket.SetDeadline(time.Now()) // it fails only on a closed socket
	l.workers.Wait()
	_ = l.socket.SetDeadline(time.Time{})
	l.socket.started = time.Now()
	return l.socket
}

func (l *lobby) seat(ctx context.Context) {
	const afterFailure = 100 * time.Millisecond // such as too many open files, which passes
	for ctx.Err() == nil {
		conn, err := l.socket.TCPListener.Accept()
		if err != nil {
			select {
			case <-time.After(afterFailure):
			case <-ctx.Done():
			}
			continue
		}
		select {
		case l.socket.early <- conn:
		case <-ctx.Done():
			conn.Close()
		}
		select {
		case l.arrived <- struct{}{}:
		default:
		}
	}
}

// turnAway asks once for all who came before the question. An earlier answer
// would not do, as a client may know of the leader's death before this node does.
func (l *lobby) turnAway(ctx context.Context, awaitElection func(context.Context)) {
	for {
		select {
		case <-l.arrived:
		case <-ctx.Done():
			return
		}
		count := len(l.socket.early)
		if awaitElection(ctx); ctx.Err() != nil {
			return
		}
		for range count {
			(<-l.socket.early).Close()
		}
	}
}
