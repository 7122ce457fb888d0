package soak

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"testing"
	"time"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

// mqSession reaches the server through a relay, whose socket it can cut.
type mqSession struct {
	conn             *client.Conn
	socket           *net.TCPConn
	work, subscriber *client.Consumer
}

func patiently(work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return work(ctx)
}

func dialMQ(to *server, queue int, topic string) (session, error) {
	socket, err := net.Dial("tcp", to.mq)
	if err != nil {
		return nil, err
	}
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer relay.Close()
	go func() {
		defer socket.Close()
		if near, err := relay.Accept(); err == nil {
			defer near.Close()
			go func() { _, _ = io.Copy(socket, struct{ io.Reader }{near}) }() // the wrapper avoids splice and its pipes
			_, _ = io.Copy(near, struct{ io.Reader }{socket})
		}
	}()
	s := &mqSession{socket: socket.(*net.TCPConn)}
	return s, patiently(func(ctx context.Context) (err error) {
		if s.conn, err = client.Dial(ctx, relay.Addr().String(), client.Config{Mode: client.Transacted}); err != nil {
			return err
		}
		if s.work, err = s.conn.Consumer(ctx, workQueue(queue), client.ConsumerOptions{}); err != nil {
			return err
		}
		s.subscriber, err = s.conn.Consumer(ctx, "topic://"+topic, client.ConsumerOptions{Selector: selector})
		return err
	})
}

func (s *mqSession) send(p parcel) error {
	m := message.NewText(p.text)
	m.Properties, m.Persistence = m.Properties.With("n", p.n), message.NotPersistent
	if p.persistent {
		m.Persistence = message.Persistent
	}
	if p.lifetime > 0 {
		m.Expires = time.Now().Add(p.lifetime)
	}
	if p.isTopic {
		p.to = "topic://" + p.to
	}
	return patiently(func(ctx context.Context) error {
		producer, err := s.conn.Producer(ctx, p.to)
		if err != nil {
			return err
		}
		return errors.Join(producer.Put(ctx, m), producer.Close(ctx))
	})
}

func take(from *client.Consumer, most int) (texts []string, err error) {
	err = patiently(func(ctx context.Context) error {
		for range most {
			d, err := from.TryGet(ctx, client.Match{})
			if err != nil {
				return err
			}
			texts = append(texts, string(d.Body))
		}
		return nil
	})
	if errors.Is(err, client.NoMessageAvailable) {
		err = nil
	}
	return texts, err
}

func (s *mqSession) receive() ([]string, error) {
	if _, err := take(s.subscriber, math.MaxInt); err != nil {
		return nil, err
	}
	return take(s.work, 3)
}

func (s *mqSession) useTemporary(remove bool) error {
	return patiently(func(ctx context.Context) error {
		temporary, err := s.conn.TemporaryQueue(ctx)
		if err == nil {
			err = s.send(parcel{to: temporary.Destination().Name, text: "reply"})
		}
		if err == nil && remove {
			err = temporary.Close(ctx)
		}
		return err
	})
}

func (s *mqSession) commit() error   { return patiently(s.conn.Commit) }
func (s *mqSession) rollback() error { return patiently(s.conn.Rollback) }

func (s *mqSession) close() error {
	defer s.socket.Close()
	if err := s.conn.Close(); !errors.Is(err, client.ConnectionBroken) { // Close has little patience with a busy machine
		return err
	}
	return nil
}

func (s *mqSession) cut() error {
	defer s.conn.Close()
	return reset(s.socket)
}

func reset(socket *net.TCPConn) error { return errors.Join(socket.SetLinger(0), socket.Close()) }

func (s *server) connect(t *testing.T) *client.Conn {
	conn, err := client.Dial(t.Context(), s.mq, client.Config{Mode: client.DupsOK})
	check(t, err)
	return conn
}

func (s *server) put(t *testing.T, queue, text string) {
	conn := s.connect(t)
	defer conn.Close()
	check(t, (&mqSession{conn: conn}).send(parcel{to: queue, persistent: true, text: text}))
}

func (s *server) drain(t *testing.T, queue string) []string {
	conn := s.connect(t)
	defer conn.Close()
	consumer, err := conn.Consumer(t.Context(), queue, client.ConsumerOptions{})
	check(t, err)
	texts, err := take(consumer, math.MaxInt)
	check(t, err)
	return texts
}
