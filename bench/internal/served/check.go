//go:build linux

package served

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

// failure carries an error from Check to Try.
type failure struct{ error }

// Check abandons the measurement in progress if err is not nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Try runs a measurement, and returns the error that abandoned it, if any.
func Try(measure func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			abandoned, ours := cause.(failure)
			if !ours {
				panic(cause)
			}
			err = abandoned.error
		}
	}()
	measure()
	return nil
}

// Main parses the flags, builds Waybill and calls run with a way to start new
// queue managers. It exits with 1 unless run reports that all went well.
func Main(run func(start func() *Server) (ok bool)) {
	dir := flag.String("dir", "bench/target", "where the binary and the stores go: a `folder` on a real disk")
	binary := flag.String("waybill", "", "measure this `binary` instead of building one")
	flag.Parse()
	ok := false
	err := Try(func() {
		folder := Must(filepath.Abs(*dir))
		Check(os.MkdirAll(folder, 0o755))
		if *binary == "" {
			*binary = Must(Build(folder))
		}
		ok = run(func() *Server { return Must(New(Must(filepath.Abs(*binary)), folder)) })
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	if !ok {
		os.Exit(1)
	}
}
