//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var hopMessages = flag.Int("hop-messages", 20_000, "how many messages cross two hops")

// relay passes connections on to a queue manager, and drops each after a random number of bytes.
func (s *sites) relay(to string, drops *atomic.Int64) (conname string) {
	socket := s.listen()
	s.t.Cleanup(func() { socket.Close() })
	pass := func(in net.Conn) {
		defer in.Close()
		out, err := net.Dial("tcp", "127.0.0.1:"+s.ports[to])
		if err != nil {
			return
		}
		defer out.Close()
		go func() {
			_, _ = io.Copy(in, out)
			in.Close()
		}()
		if _, err := io.CopyN(out, in, rand.Int64N(min(int64(*hopMessages)*50, 3<<20))); err == nil {
			drops.Add(1)
		}
	}
	go func() {
		for in, err := socket.Accept(); err == nil; in, err = socket.Accept() {
			go pass(in)
		}
	}()
	return fmt.Sprintf("127.0.0.1(%d)", socket.Addr().(*net.TCPAddr).Port)
}

// The messages are put before the faults begin and read after they end, so that
// no client has to guess at a commit that got no answer.
func TestTwoHopsLoseNothingUnderKillsAndDroppedConnections(t *testing.T) {
	names := []string{"QM1", "QM2", "QM3"}
	s := newSites(t, names...)
	var drops atomic.Int64
	const deep, wrap = " MAXDEPTH(999999999)", " SEQWRAP(9973)"
	hop := func(to string) []string {
		return []string{
			"DEFINE QLOCAL(NEXT) USAGE(XMITQ)" + deep, "ALTER QMGR DEFXMITQ(NEXT)",
			fmt.Sprintf("DEFINE CHANNEL(TO.%s) CHLTYPE(SDR) XMITQ(NEXT) CONNAME('%s')", to, s.relay(to, &drops)) + wrap,
		}
	}
	s.serve("QM3", "DEFINE QLOCAL(IN)"+deep, "DEFINE CHANNEL(TO.QM3) CHLTYPE(RCVR)"+wrap)
	s.serve("QM2", append(hop("QM3"), "DEFINE CHANNEL(TO.QM2) CHLTYPE(RCVR)"+wrap, "START CHANNEL(TO.QM3)")...)
	s.serve("QM1", append(hop("QM2"), "DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(QM3)")...)
	numbers := fmt.Sprintf("seq -f %%.0f %d", *hopMessages)
	s.run(numbers + " | waybill put OUT QM1 --persistent")
	s.mqsc("QM1", "START CHANNEL(TO.QM2)")

	kills, deadline := 0, time.Now().Add(time.Minute+time.Duration(*hopMessages)*time.Millisecond)
	for ; s.depth("QM3", "IN") < *hopMessages; kills++ {
		if time.Now().After(deadline) {
			t.Fatalf("only %d messages arrived:\n%s", s.depth("QM3", "IN"), s.run("waybill doctor QM1; waybill doctor QM2; true"))
		}
		s.serve(names[rand.IntN(len(names))])
		time.Sleep(rand.N(600 * time.Millisecond)) // the moment of the next fault
	}
	for _, name := range names[:2] {
		s.prints(mqscLine(name, "DISPLAY QSTATUS(NEXT) CURDEPTH UNCOM"), "CURDEPTH(0) UNCOM(NO)")
	}
	if got := s.run("waybill get IN QM3"); got != s.run(numbers) {
		t.Errorf("the %d messages that arrived are not 1 to %d in order", strings.Count(got, "\n"), *hopMessages)
	}
	for _, name := range names {
		if strings.Contains(s.errorLog(name), "AMQ9526") {
			t.Errorf("%s raised a sequence error", name)
		}
	}
	t.Logf("%d messages, %d kills, %d dropped connections", *hopMessages, kills, drops.Load())
}

func (s *sites) depth(name, queue string) int {
	_, after, _ := strings.Cut(s.run(mqscLine(name, "DISPLAY QSTATUS("+queue+") CURDEPTH")), "CURDEPTH(")
	digits, _, _ := strings.Cut(after, ")")
	depth, err := strconv.Atoi(digits)
	s.must(err)
	return depth
}
