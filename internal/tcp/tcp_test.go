//go:build unix

package tcp_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/tcp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pair(t *testing.T) (near, far net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	near, err = net.Dial("tcp", listener.Addr().String())
	must(t, err)
	far, err = listener.Accept()
	must(t, err)
	t.Cleanup(func() { near.Close(); far.Close() })
	return tcp.Wrap(near), tcp.Wrap(far)
}

func TestWhatAnOfferKeptArrivesBeforeTheNextWrite(t *testing.T) {
	near, far := pair(t)
	w, random := tcp.NewWriter(near), rand.NewChaCha8([32]byte{})
	var want []byte
	next := func(size int) []byte {
		p := make([]byte, size)
		_, _ = random.Read(p)
		want = append(want, p...)
		return p
	}
	// Nobody reads yet, so this ends only if Offer does not wait.
	for sent := true; sent; {
		var err error
		sent, err = w.Offer(next(tcp.MaxOffer))
		must(t, err)
	}
	received := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(far)
		received <- all
	}()
	_, err := w.Write(next(50*tcp.MaxOffer + 1))
	must(t, err)
	near.Close()
	if got := <-received; !bytes.Equal(got, want) {
		t.Fatalf("received %d bytes that are not the %d sent", len(got), len(want))
	}
}

func TestErrorsAreThoseOfPackageNet(t *testing.T) {
	near, far := pair(t)
	buffer := make([]byte, 1)
	must(t, near.SetDeadline(time.Now()))
	if _, err := near.Read(buffer); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("past the deadline: %v", err)
	}
	near.Close()
	if _, err := near.Write(buffer); !errors.Is(err, net.ErrClosed) {
		t.Errorf("once closed: %v", err)
	}
	if _, err := far.Read(buffer); !errors.Is(err, io.EOF) {
		t.Errorf("once the peer has closed: %v", err)
	}
}
