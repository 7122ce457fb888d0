//go:build linux

// Command scale measures a "waybill serve" process with a deep backlog, many
// connections and many queues, and prints a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waybillmq/waybill/bench/internal/served"
)

var (
	only        = flag.String("only", "start,mq,openwire,http,queues,backlog", "the `parts` to run")
	messages    = flag.Int("messages", 10_000_000, "waiting messages of 1 KB")
	connections = flag.Int("connections", 10_000, "idle connections on each protocol")
	queues      = flag.Int("queues", 10_000, "queues beside the busy one")
	rounds      = flag.Int("rounds", 15, "rounds of 20,000 puts and gets behind each median rate")
)

var parts = map[string]func(*served.Server){
	"start":    startUp,
	"mq":       func(s *served.Server) { idleConnections(s, "MQ", dialMQ) },
	"openwire": func(s *served.Server) { idleConnections(s, "OpenWire", dialOpenWire) },
	"http":     func(s *served.Server) { idleConnections(s, "HTTP", dialHTTP) },
	"queues":   manyQueues,
	"backlog":  backlog,
}

// settle is how long a process is left alone before its memory is read.
// A server gives its garbage back after a whole second without work.
const settle = 3 * time.Second

func main() {
	served.Main(func(start func() *served.Server) (ok bool) {
		ok = true
		fmt.Println("| Figure | Measured |\n|---|---|")
		for name := range strings.SplitSeq(*only, ",") {
			if err := served.Try(func() { runPart(name, start) }); err != nil {
				row(name, "failed: %v", err)
				ok = false
			}
		}
		return ok
	})
}

func runPart(name string, start func() *served.Server) {
	if parts[name] == nil {
		served.Check(fmt.Errorf("the parts are %s", flag.Lookup("only").DefValue))
	}
	s := start()
	defer s.Close()
	parts[name](s)
}

func row(figure, format string, values ...any) {
	fmt.Printf("| %s | %s |\n", figure, fmt.Sprintf(format, values...))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func ownMemory(s *served.Server) float64 {
	time.Sleep(settle)
	return served.Must(s.Megabytes("RssAnon"))
}

func mqsc(s *served.Server, script string) {
	served.Must(s.Run(context.Background(), script, "mqsc"))
}

func restart(s *served.Server) float64 {
	s.Kill()
	served.Check(s.Start())
	return milliseconds(s.StartTime)
}

func startUp(s *served.Server) {
	row("First start", "%.0f ms", milliseconds(s.StartTime))
	var times []float64
	for range 5 {
		times = append(times, restart(s))
	}
	row("Later starts, median of 5", "%.0f ms", median(times))
	row("Idle memory", "%.1f MB own, %.1f MB resident", ownMemory(s), served.Must(s.Megabytes("VmRSS")))
}

func manyQueues(s *served.Server) {
	defineBusyQueue(s)
	alone, before := measureRates(s), ownMemory(s)
	mqsc(s, served.Numbered("DEFINE QLOCAL(OTHER.%d)", *queues))
	putOneOnEach(s, "OTHER.", *queues)
	label := fmt.Sprintf("%d other queues, a message on each: ", *queues)
	row(label+"own memory", "%+.1f MB", ownMemory(s)-before)
	measureRates(s).report(label, alone)
	row(label+"restart after kill -9", "%.0f ms", restart(s))
}

func backlog(s *served.Server) {
	defineBusyQueue(s)
	fresh := ownMemory(s)
	empty, before := measureRates(s), ownMemory(s)
	label := fmt.Sprintf("%d waiting: ", *messages)
	row(label+"filling", "%.0f messages/s", inParallel(s, *messages, put))
	after := ownMemory(s)
	row(label+"own memory", "%.1f MB: %+.1f on a used, empty queue manager and %+.1f on a new one", after, after-before, after-fresh)
	size, cached, err := s.Files()
	served.Check(err)
	row(label+"files", "%.0f MB, with %.0f MB in the page cache", size, cached)
	measureRates(s).report(label, empty)

	// A kill straight after work leaves the most to recover.
	inParallel(s, roundSize, put)
	ready, began := restart(s), time.Now()
	inParallel(s, workers, get)
	row(label+"restart after kill -9", "%.0f ms, and %.0f ms more to connect and get", ready, milliseconds(time.Since(began)))
	row(label+"own memory after that", "%.1f MB", ownMemory(s))
	depth := served.Must(displayDepth(s))
	if want := *messages + roundSize - workers; !strings.Contains(depth, fmt.Sprintf("CURDEPTH(%d)", want)) {
		served.Check(fmt.Errorf("the depth should be %d: %q", want, depth))
	}
}

func displayDepth(s *served.Server) (string, error) {
	cmd := s.Command(context.Background(), "mqsc")
	cmd.Stdin = strings.NewReader("DISPLAY QLOCAL(" + busyQueue + ") CURDEPTH")
	output, err := cmd.Output()
	return string(output), err
}
