package waybill

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"
)

func TestALobbyHoldsAClientUntilAnElectionIsLostOrWon(t *testing.T) {
	s, err := bind("127.0.0.1", 0, "")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	asked, lost := make(chan struct{}), make(chan struct{})
	l := newLobby(s, func(ctx context.Context) {
		asked <- struct{}{}
		select {
		case <-lost:
		case <-ctx.Done():
		}
	})
	arrive := func() net.Conn {
		conn, err := net.Dial("tcp", s.address())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		<-asked
		return conn
	}

	first := arrive()
	lost <- struct{}{}
	if _, err := first.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("once another node leads, a client reads %v", err)
	}

	second := arrive()
	served, err := l.end().Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer served.Close()
	if got, want := served.RemoteAddr().String(), second.LocalAddr().String(); got != want {
		t.Errorf("the winner serves %s, want %s", got, want)
	}
}
