// Command goload is the benchmark's load program for the Go client. bench/run
// starts it for each run, and it follows the method of Run.java.
//
// It prints "ready" once connected, and "done MESSAGES NANOS P50 P99" once every
// message has arrived exactly once. It then stays until standard input ends, so
// that its CPU time can be read.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/waybillmq/waybill/client"
)

func main() {
	var r run
	flag.StringVar(&r.address, "address", "", "the queue manager's host:port")
	flag.StringVar(&r.config.Channel, "channel", client.DefaultChannel, "the client channel")
	trust := flag.String("trust", "", "use TLS, trusting this PEM `file`")
	flag.StringVar(&r.shape, "shape", "QUEUE", "QUEUE, SELECTORS, FAN_OUT or REQUEST_REPLY")
	flag.IntVar(&r.producers, "producers", 1, "producing connections")
	flag.IntVar(&r.consumers, "consumers", 1, "consuming connections")
	flag.IntVar(&r.bodyBytes, "bytes", 1024, "bytes in a body")
	flag.IntVar(&r.transactionSize, "transaction", 0, "messages in a transaction, or 0 for none")
	flag.BoolVar(&r.persistent, "persistent", true, "send persistent messages")
	flag.DurationVar(&r.duration, "duration", 0, "how long producers send")
	flag.IntVar(&r.offeredRate, "rate", 0, "messages a second, or 0 for flat out")
	flag.Parse()
	if err := report(&r, *trust); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func report(r *run, trust string) error {
	if trust != "" {
		certificate, err := os.ReadFile(trust)
		if err != nil {
			return err
		}
		r.config.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		r.config.TLS.RootCAs.AppendCertsFromPEM(certificate)
	}
	if r.transactionSize > 0 {
		r.config.Mode = client.Transacted
	}
	defer r.close()
	workers, err := r.connect(context.Background())
	if err != nil {
		return err
	}
	fmt.Println("ready")
	elapsed, err := r.runAll(workers)
	if err != nil {
		return err
	}
	if err := checkArrivals(r.arrivals, r.copies(), int(r.sent.Load())); err != nil {
		return err
	}
	p50, p99 := percentiles(r.arrivals)
	fmt.Println("done", r.delivered.Load(), elapsed.Nanoseconds(), p50, p99)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
