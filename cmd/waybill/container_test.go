package main

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/waybillmq/waybill/internal/secure/securetest"
)

var metricsURL = regexp.MustCompile(`http://\S+/metrics`)

// scrape makes the metrics at $METRICS_URL stdout.
func scrape(ts *testscript.TestScript, _ bool, _ []string) {
	response, err := http.Get(ts.Getenv("METRICS_URL"))
	ts.Check(err)
	defer response.Body.Close()
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
}

// certificateMaker returns a command that writes ca.crt, and a certificate and
// key named by the second argument, in the folder given first.
func certificateMaker(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o700))
		securetest.NewAuthority(t).Install(t, ts.MkAbs(args[0]), args[1], "QM1", "localhost")
	}
}
