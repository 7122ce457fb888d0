package openwire

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// lastWordsTimeout is how long a closing connection tries to send what it still owes.
const lastWordsTimeout = 2 * time.Second

// conn is one socket. It carries one JMS connection at a time.
type conn struct {
	server *Server
	ctx    context.Context
	stop   context.CancelFunc
	socket net.Conn
	link   qmgr.Link
	logger *slog.Logger

	jmsPackage string
	monitor    monitor
	outbox     outbox

	// Only the reader uses the rest.
	decoder *wire.Decoder
	client  *client // nil outside ConnectionInfo and its RemoveInfo
	// leaveLobby is nil once a client has logged in.
	leaveLobby func()
	// lastFailure keeps a run of equal failures to one line in the log.
	lastFailure string
	commits     qmgr.PendingCommits
}

// violation is something a client did that ends its connection.
type violation struct{ error }

func (v violation) Unwrap() error { return v.error }

// errAnswersLater is the outcome of a command whose response is left to a callback.
var errAnswersLater = errors.New("the response comes later")

func (c *conn) run() {
	c.monitor.socket = c.socket
	c.decoder = wire.NewDecoder(&c.monitor, maxOpeningBytes)
	agreed, err := c.negotiate()
	if err != nil {
		c.logEnd(err)
		return
	}
	c.decoder.SetFormat(agreed.Format)
	c.jmsPackage, c.monitor.period = jmsPackageOf(agreed.ProviderVersion), agreed.MaxInactivity

	c.leaveLobby = c.server.lobby.enter(c.drop)
	defer c.endOpening()

	writer := newWriter(c, agreed.Format)
	c.outbox.init(writer.lend)
	c.post(&wire.BrokerInfo{BrokerID: &c.server.brokerID, Name: c.server.manager.Name(), URL: "tcp://" + c.socket.LocalAddr().String()})
	var writing sync.WaitGroup
	writing.Go(writer.loop)
	c.monitor.start(agreed.InitialDelay, func() { c.post(&wire.KeepAliveInfo{}) }, func() {
		c.drop(fmt.Errorf("the client has been silent for over %v", agreed.MaxInactivity))
	})
	defer func() {
		c.monitor.stop()
		c.outbox.close()
		_ = c.socket.SetWriteDeadline(time.Now().Add(lastWordsTimeout)) // fails only on a closed socket
		writing.Wait()
		c.socket.Close()
		c.closeClient()
	}()
	c.logEnd(c.read())
}

func (c *conn) negotiate() (wire.Offer, error) {
	frame, err := wire.NewEncoder(wire.Handshake).Append(nil, ourOffer.Info())
	if err != nil {
		return wire.Offer{}, err
	}
	if _, err := c.socket.Write(frame); err != nil {
		return wire.Offer{}, err
	}
	first, err := c.decoder.Next()
	if _, bad := errors.AsType[*wire.FrameError](err); bad {
		err = fmt.Errorf("%w; the client may be using another protocol, or TLS, on this port", err)
	}
	if err != nil {
		return wire.Offer{}, err
	}
	info, ok := first.(*wire.WireFormatInfo)
	if !ok {
		return wire.Offer{}, violation{errors.New("the first frame is not a WireFormatInfo")}
	}
	theirs, err := info.Offer()
	if err != nil {
		return wire.Offer{}, violation{err}
	}
	// A Java client says no more until its application first uses the connection.
	return ourOffer.Agree(theirs), c.socket.SetDeadline(time.Time{})
}

func (c *conn) read() error {
	for {
		if !c.decoder.Ready() {
			if c.client != nil {
				c.client.flush()
			}
			c.whilePaused(c.beforeWaiting)
		}
		s, err := c.decoder.Next()
		if c.leaveLobby != nil {
			err = c.chargeOpening(s, err)
		}
		if err != nil {
			return err
		}
		switch command := s.(type) {
		case nil:
		case *wire.ShutdownInfo:
			return nil
		case *wire.KeepAliveInfo:
			c.onKeepAlive(command)
		case wire.Command:
			c.monitor.countCall()
			err := c.handle(command)
			c.answer(command.Head(), err)
			if _, fatal := err.(violation); fatal { //nolint:errorlint // never wrapped, and this is the per-message path
				return err
			}
		default:
			return violation{fmt.Errorf("a structure of type %d is not a command", s.Type())}
		}
	}
}

func (c *conn) beforeWaiting() {
	c.commits.Hasten(c.server.manager)
	c.outbox.awaitRoom()
}

// whilePaused runs a wait during which the client is not being read.
func (c *conn) whilePaused(wait func()) {
	c.monitor.paused.Store(true)
	defer c.monitor.paused.Store(false)
	wait()
}

func (c *conn) onKeepAlive(info *wire.KeepAliveInfo) {
	if c.client != nil {
		c.client.endReplay()
	}
	if info.ResponseRequired {
		c.post(&wire.KeepAliveInfo{})
	}
}

func (c *conn) handle(command wire.Command) error {
	switch command := command.(type) {
	case *wire.ConnectionInfo:
		return c.onConnectionInfo(command)
	case *wire.ConnectionControl, *wire.Response: // a failover client may replay its own note of a commit as one
		return nil
	case *wire.BrokerInfo:
		return violation{unsupported("networks of brokers", "connect applications to it directly")}
	case *wire.RemoveInfo:
		if c.client == nil {
			return nil
		}
		if _, whole := command.Object.(*wire.ConnectionID); whole {
			c.client.closeConsumers(command.LastDelivered, func(wire.ConsumerID) bool { return true })
			c.whilePaused(c.closeClient)
			return c.server.manager.Sync()
		}
	}
	if c.client == nil {
		return illegalState.errorf("no connection is open on this socket")
	}
	return c.client.handle(command)
}

// answer tells the client how its command went, if it asked or if it went wrong.
func (c *conn) answer(request *wire.Header, err error) {
	switch {
	case err == errAnswersLater: //nolint:errorlint // never wrapped
	case request.ResponseRequired:
		c.respond(request.CommandID, err)
	case err != nil:
		if _, fatal := errors.AsType[violation](err); !fatal && err.Error() != c.lastFailure {
			c.lastFailure = err.Error()
			c.logger.Warn("an asynchronous command failed", "error", err)
		}
		c.report(err)
	}
}

// responder returns the callback of a commit that the request waits for.
func (c *conn) responder(request *wire.Header) func(error) {
	if !request.ResponseRequired {
		return c.report
	}
	id := request.CommandID
	return func(err error) { c.respond(id, err) }
}

func (c *conn) respond(request int32, err error) {
	if err == nil {
		c.post(&wire.Response{Request: request})
		return
	}
	c.post(&wire.ExceptionResponse{Response: wire.Response{Request: request}, Exception: exceptionFor(err, c.jmsPackage)})
}

// report sends a failure, if there is one, to the client's ExceptionListener.
func (c *conn) report(err error) {
	if err != nil {
		c.post(&wire.ConnectionError{Exception: exceptionFor(err, c.jmsPackage)})
	}
}

// post queues a command for the client. It never blocks.
func (c *conn) post(command wire.Structure) {
	if c.outbox.post(command) == outboxLimit {
		c.outbox.close()
		go c.drop(fmt.Errorf("the client has left %d commands unread", outboxLimit))
	}
}

// drop ends the connection from outside its reader.
func (c *conn) drop(cause error) {
	c.logEnd(violation{cause})
	c.socket.Close()
}

// logEnd logs why a connection ended, unless it was just the socket closing.
func (c *conn) logEnd(err error) {
	_, badFrame := errors.AsType[*wire.FrameError](err)
	if _, violated := errors.AsType[violation](err); badFrame || violated {
		c.logger.Error("closed a client's connection", "id", "AMQ9999E", "error", err)
	}
}
