//go:build linux

// Command wide times Waybill's features at a usual size and at ten times that,
// each on a new queue manager, and flags those that grow faster than their job.
package main

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/waybillmq/waybill/bench/internal/served"
)

const (
	// slack is how much faster than its job a feature may seem to grow.
	slack = 2
	// noise is the CPU time below which growth means nothing.
	noise = 50 * time.Millisecond
)

// How much more work a job is at ten times the size.
const (
	linear   = 10
	constant = 1
)

var timeout = flag.Duration("timeout", 2*time.Minute, "the longest that a scenario may take at one size")

// A scenario prepares a queue manager for a size, and times features on it.
type scenario struct {
	name  string
	usual int
	run   func(t *trial, n int)
}

// timing is what one feature cost. The CPU time is the server's and any command's.
type timing struct {
	feature   string
	growth    float64
	cpu, wall time.Duration
}

// trial is one scenario at one size.
type trial struct {
	*served.Server
	ctx        context.Context
	commandCPU time.Duration
	timings    []timing
}

func (t *trial) time(feature string, growth float64, work func()) {
	before, began := t.settledCPU(), time.Now()
	if err := served.Try(work); err != nil {
		served.Check(fmt.Errorf("%s: %w", feature, err))
	}
	wall := time.Since(began)
	t.timings = append(t.timings, timing{feature, growth, t.settledCPU() - before, wall})
}

// settledCPU returns the CPU time so far, once the server is quiet. It may work on after
// its answer, and the kernel's count lags behind a thread that is running.
func (t *trial) settledCPU() time.Duration {
	const pause = 10 * time.Millisecond
	for used := served.Must(t.CPU()); ; {
		time.Sleep(pause)
		served.Check(t.ctx.Err())
		earlier := used
		if used = served.Must(t.CPU()); used-earlier < pause/20 {
			return used + t.commandCPU
		}
	}
}

func (t *trial) waybill(input string, args ...string) {
	t.commandCPU += served.Must(t.Run(t.ctx, input, args...))
}

func (t *trial) timeCommand(feature string, growth float64, input string, args ...string) {
	t.time(feature, growth, func() { t.waybill(input, args...) })
}

func main() {
	only := flag.String("only", "", "run the scenarios whose names match this `regexp`")
	factor := flag.Float64("factor", 1, "multiply every usual size by this")
	served.Main(func(start func() *served.Server) (ok bool) {
		ok = true
		wanted := served.Must(regexp.Compile(*only))
		fmt.Println("| Scenario | Feature | Size | CPU ms | At 10x | Wall ms at 10x | Growth |\n|---|---|---|---|---|---|---|")
		for _, s := range slices.Concat(commandScenarios, networkScenarios) {
			if wanted.MatchString(s.name) {
				ok = s.compare(start, max(1, int(float64(s.usual)**factor))) && ok
			}
		}
		return ok
	})
}

func (s scenario) compare(start func() *served.Server, n int) (ok bool) {
	var small, large []timing
	if err := served.Try(func() { small, large = s.measure(start(), n), s.measure(start(), 10*n) }); err != nil {
		fmt.Printf("| %s | failed: %q |\n", s.name, err)
		return false
	}
	ok = true
	for i, big := range large {
		growth, verdict := float64(big.cpu)/float64(small[i].cpu), ""
		if growth > slack*big.growth && big.cpu > noise {
			verdict, ok = fmt.Sprintf(" **where the job grows %.0fx**", big.growth), false
		}
		fmt.Printf("| %s | %s | %d | %d | %d | %d | %.1fx%s |\n", s.name, big.feature, n,
			small[i].cpu.Milliseconds(), big.cpu.Milliseconds(), big.wall.Milliseconds(), growth, verdict)
	}
	return ok
}

func (s scenario) measure(server *served.Server, n int) []timing {
	defer server.Close()
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	t := &trial{Server: server, ctx: ctx}
	t.waybill(`ALTER QMGR MAXMSGL(104857600) MAXUMSGS(999999999)
ALTER CHANNEL(DEV.APP.SVRCONN) CHLTYPE(SVRCONN) MAXMSGL(104857600)
DEFINE QLOCAL(A) MAXDEPTH(999999999) MAXMSGL(104857600) DEFPSIST(YES)
DEFINE QLOCAL(B) LIKE(A)`, "mqsc")
	s.run(t, n)
	return t.timings
}
