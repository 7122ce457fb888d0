package soak

import (
	"bufio"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// server is a `waybill serve` process.
type server struct{ home, mq, openWire, http string }

// expectedLines are what the log says of each cut socket.
var expectedLines = regexp.MustCompile(`.*AMQ9209E.*\n`)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t *testing.T) *server {
	s := &server{home: t.TempDir()}
	script := fmt.Sprintf("DEFINE QLOCAL(%s)\nDEFINE QLOCAL(%s)\nDEFINE QLOCAL('%s')\n", oldQueue, expiringQueue, deadLetters)
	for n := range workQueues {
		script += "DEFINE QLOCAL(" + workQueue(n) + ")\n"
	}
	scriptPath := filepath.Join(t.TempDir(), "soak.mqsc")
	check(t, os.WriteFile(scriptPath, []byte(script), 0o600))
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()

	cmd := exec.Command(*program, "serve", "--home", s.home, "--mqsc", scriptPath)
	var reserved []net.Listener
	for option, address := range map[string]*string{"--mq-port": &s.mq, "--openwire-port": &s.openWire, "--http-port": &s.http} {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		*address, reserved = free.Addr().String(), append(reserved, free)
		cmd.Args = append(cmd.Args, option, strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	}
	for _, free := range reserved {
		free.Close()
	}
	cmd.Stderr = log
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells if it had died
		// The race detector, too, shows in the exit code.
		if err := cmd.Wait(); err != nil || t.Failed() {
			text, _ := os.ReadFile(log.Name())
			t.Errorf("the server ended with %v, and logged:\n%s", err, expectedLines.ReplaceAll(text, nil))
		}
	})
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		if figures, err := s.scrape(); figures["waybill_serving"] == 1 {
			return s
		} else if time.Now().After(deadline) {
			t.Fatalf("the server did not start: %v", err)
		}
	}
}

// sample has each metric summed over its labels.
type sample map[string]float64

const (
	connectionCount = "waybill_connections"
	messageCount    = "waybill_queue_depth"
	goroutines      = "go_goroutines"
	descriptors     = "process_open_fds"
	diskBytes       = "disk_bytes"
	megabyte        = 1 << 20
)

// columns are what is printed. A column may grow by a tenth plus its slack, both in its unit.
var columns = []struct {
	title, metric string
	unit, slack   float64
}{
	{"connections", connectionCount, 1, 10},
	{"messages", messageCount, 1, 300},
	{"resident MB", "process_resident_memory_bytes", megabyte, 8},
	// The collector's goal follows the live heap, where the heap in use is a sawtooth.
	{"GC goal MB", "go_memstats_next_gc_bytes", megabyte, 4},
	{"goroutines", goroutines, 1, 10},
	{"descriptors", descriptors, 1, 10},
	{"disk MB", diskBytes, megabyte, 16}, // one log segment
}

func (s *server) scrape() (sample, error) {
	response, err := (&http.Client{Timeout: patience}).Get("http://" + s.http + "/metrics")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	figures, lines := sample{}, bufio.NewScanner(response.Body)
	for lines.Scan() {
		line := lines.Text()
		if value, err := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64); err == nil {
			figures[line[:strings.IndexAny(line, "{ ")]] += value
		}
	}
	return figures, lines.Err()
}

func (s *server) sample(t *testing.T) sample {
	figures, err := s.scrape()
	check(t, err)
	check(t, filepath.Walk(s.home, func(_ string, file fs.FileInfo, err error) error {
		if err == nil { // or it was reclaimed just now
			figures[diskBytes] += float64(file.Size())
		}
		return nil
	}))
	for _, column := range columns {
		if _, ok := figures[column.metric]; !ok {
			t.Fatalf("the server does not report %s", column.metric)
		}
	}
	return figures
}

func (s sample) String() (row string) {
	for _, column := range columns {
		row += fmt.Sprintf("  %s %.0f", column.title, s[column.metric]/column.unit)
	}
	return row
}

// watch samples the server for the length of the soak.
func (s *server) watch(t *testing.T) (series []sample) {
	start, ticks := time.Now(), time.Tick(*duration/samples)
	for len(series) < samples && !t.Failed() {
		<-ticks
		s.drain(t, deadLetters)
		series = append(series, s.sample(t))
		t.Logf("%6s%s", time.Since(start).Round(time.Second), series[len(series)-1])
	}
	return series
}

// expectFlat compares the last quarter with the second. The first is for warming up.
func expectFlat(t *testing.T, series []sample) {
	if len(series) < samples {
		return // the run has failed already
	}
	const quarter = samples / 4
	for _, column := range columns {
		early := median(series[quarter:2*quarter], column.metric) / column.unit
		late := median(series[3*quarter:], column.metric) / column.unit
		t.Logf("%s: %.0f in the second quarter, %.0f in the last", column.title, early, late)
		if late > 1.1*early+column.slack {
			t.Errorf("%s grew", column.title)
		}
	}
}

func median(series []sample, metric string) float64 {
	var values []float64
	for _, s := range series {
		values = append(values, s[metric])
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// expectIdle finds leaks that are too slow to show as a trend.
func (s *server) expectIdle(t *testing.T, before sample) {
	const slack = 10 // store files, and workers that start on demand
	after := s.await(t, "all to be released", func(now sample) bool {
		s.drain(t, deadLetters)
		return now[messageCount] == 0 && now[goroutines] <= before[goroutines]+slack && now[descriptors] <= before[descriptors]+slack
	})
	t.Logf("before%s", before)
	t.Logf(" after%s", after)
}

func (s *server) await(t *testing.T, what string, done func(sample) bool) sample {
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Second) {
		if now := s.sample(t); done(now) {
			return now
		} else if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s:%s", what, now)
		}
	}
}
