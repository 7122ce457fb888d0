package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/waybillmq/waybill/internal/printable"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// stdoutFilter returns the treatment for a message's data: none on its way to
// a file or pipe, and escapes for anything that could steer a terminal.
func stdoutFilter() func([]byte) []byte {
	if isTerminal(os.Stdout) {
		return func(data []byte) []byte { return []byte(printable.Text(string(data))) }
	}
	return func(data []byte) []byte { return data }
}

// counted returns "1 line" or "2 lines".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// newProgress returns a function that shows a count on standard error, once a
// second, so that short work prints nothing.
func newProgress(suffix string) func(done int) {
	shown := time.Now()
	// At a terminal the next line, which is longer, overwrites this one.
	end := "\n"
	if isTerminal(os.Stderr) {
		end = "\r"
	}
	return func(done int) {
		if time.Since(shown) >= time.Second {
			shown = time.Now()
			fmt.Fprint(os.Stderr, done, suffix, end)
		}
	}
}
