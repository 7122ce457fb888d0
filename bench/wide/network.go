//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/waybillmq/waybill/bench/internal/served"
	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/message"
)

var networkScenarios = []scenario{
	{"go", 5000, deepQueueClient},
	{"wildcards", 200, wildcards},
	{"rest", 500, rest},
	{"remote-admin", 300, remoteAdministration},
	{"large-network", 10_000_000, largeMessage},
}

const (
	restQueue = "/ibmmq/rest/v3/messaging/qmgr/QM1/queue/A/"
	// probes is how often a quick operation is repeated beside a growing amount of something else.
	probes = 200
	// rounds is how often a job is repeated that would otherwise be lost in the noise.
	rounds = 20
)

func (t *trial) dial(mode client.Mode) *client.Conn {
	return served.Must(client.Dial(t.ctx, t.MQ, client.Config{Mode: mode}))
}

func (t *trial) consumer(conn *client.Conn, from string, options client.ConsumerOptions) *client.Consumer {
	return served.Must(conn.Consumer(t.ctx, from, options))
}

func (t *trial) getMany(from *client.Consumer, n int) {
	for range n {
		served.Must(from.Get(t.ctx))
	}
}

// request returns the length of the response's body.
func (t *trial) request(method, path, body string, edits ...func(*http.Request)) int {
	request := served.Must(http.NewRequestWithContext(t.ctx, method, "http://"+t.HTTP+path, strings.NewReader(body)))
	request.Header.Set("ibm-mq-rest-csrf-token", "any")
	request.Header.Set("Content-Type", "text/plain;charset=utf-8")
	for _, edit := range edits {
		edit(request)
	}
	response := served.Must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	length := served.Must(io.Copy(io.Discard, response.Body))
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		served.Check(errors.New(method + " " + path + ": " + response.Status))
	}
	return int(length)
}

func atLeast(want, got int) {
	if got < want {
		served.Check(fmt.Errorf("the answer has %d bytes, and should have at least %d", got, want))
	}
}

func deepQueueClient(t *trial, n int) {
	conn := t.dial(client.Transacted)
	defer conn.Close()
	producer, consumer := served.Must(conn.Producer(t.ctx, "A")), t.consumer(conn, "A", client.ConsumerOptions{})
	batch := make([]*message.Message, n)
	for i := range batch {
		batch[i] = message.NewBytes(randomBytes(1024))
		batch[i].Properties = message.Properties{{Name: "number", Value: int32(i)}}
	}
	t.time("put and roll back", linear, func() { served.Check(errors.Join(producer.PutAll(t.ctx, batch), conn.Rollback(t.ctx))) })
	t.time("put and commit", linear, func() { served.Check(errors.Join(producer.PutAll(t.ctx, batch), conn.Commit(t.ctx))) })
	t.time("browse", linear, func() { t.getMany(t.consumer(conn, "A", client.ConsumerOptions{Browse: true}), n) })
	t.time("get and roll back", linear, func() {
		t.getMany(consumer, n)
		served.Check(conn.Rollback(t.ctx))
	})
	t.time("get the last 10% by id", linear, func() {
		for _, m := range batch[n-n/10:] {
			served.Must(consumer.GetMatch(t.ctx, client.Match{ID: m.ID}))
		}
		served.Check(conn.Rollback(t.ctx))
	})
	t.time("get the last 1% by selector", linear, func() {
		t.getMany(t.consumer(conn, "A", client.ConsumerOptions{Selector: fmt.Sprint("number >= ", n-n/100)}), n/100)
		served.Check(conn.Rollback(t.ctx))
	})
	t.time("get and commit", linear, func() {
		t.getMany(consumer, n)
		served.Check(conn.Commit(t.ctx))
	})
}

func wildcards(t *trial, n int) {
	t.waybill("ALTER QMGR MAXHANDS(999999)", "mqsc")
	conn := t.dial(client.AutoAck)
	defer conn.Close()
	var matching *client.Consumer
	t.time("subscribe", linear, func() {
		for i := range n {
			matching = t.consumer(conn, fmt.Sprintf("topic://shop/+/%d/#", n-1-i), client.ConsumerOptions{})
		}
	})
	producer := served.Must(conn.Producer(t.ctx, "topic://shop/eu/0/tea"))
	t.time("publish to one of them", constant, func() {
		for range probes {
			served.Check(producer.Put(t.ctx, message.NewText("price")))
		}
		t.getMany(matching, probes)
	})
	t.time("retain", linear, func() {
		for i := range n {
			served.Check(served.Must(conn.Producer(t.ctx, fmt.Sprint("topic://last/", i))).Retain(t.ctx, message.NewText("price")))
		}
	})
	t.time(fmt.Sprint("get the retained, ", rounds, " times"), linear, func() {
		for range rounds {
			t.getMany(t.consumer(conn, "topic://last/#", client.ConsumerOptions{}), n)
		}
	})
}

func rest(t *trial, n int) {
	repeat := func(times int, method, body string) func() {
		return func() {
			for range times {
				t.request(method, restQueue+"message", body)
			}
		}
	}
	t.time("put", linear, repeat(n, http.MethodPost, lines(1)))
	t.time("browse the first", constant, repeat(probes, http.MethodGet, ""))
	t.time(fmt.Sprint("list all, ", rounds, " times"), linear, func() {
		const idDigits = 48
		for range rounds {
			atLeast(n*idDigits, t.request(http.MethodGet, fmt.Sprint(restQueue, "messagelist?limit=", n), ""))
		}
	})
	t.time("get", linear, repeat(n, http.MethodDelete, ""))
}

// remoteAdministration uses PCF's escape command, and MQSC over REST.
func remoteAdministration(t *trial, n int) {
	const password = "only-for-this-run"
	t.waybill(password+"\n", "user", "add", "admin", "--group", "mqm")
	pcf := func(feature, script string) {
		t.timeCommand(feature, linear, password+"\n"+script, "mqsc", "-c", "-u", "admin")
	}
	pcf("PCF define", served.Numbered("DEFINE QLOCAL(Q.%d)", n))
	pcf("PCF display all", "DISPLAY QLOCAL(*) ALL")
	t.time("REST display all", linear, func() {
		t.request(http.MethodPost, "/ibmmq/rest/v3/admin/action/qmgr/QM1/mqsc",
			`{"type":"runCommandJSON","command":"display","qualifier":"qlocal","name":"*","responseParameters":["all"]}`,
			func(r *http.Request) {
				r.SetBasicAuth("admin", password)
				r.Header.Set("Content-Type", "application/json")
			})
	})
}

// largeMessage starts the server anew for each step. Otherwise the smaller message
// would be got from memory and the larger from disk, and only one would need fresh pages.
func largeMessage(t *trial, n int) {
	text := strings.Repeat("x", n)
	step := func(feature string, work func()) {
		t.Kill()
		served.Check(t.Start())
		t.time(feature, linear, work)
	}
	connected := func(work func(*client.Conn)) func() {
		return func() {
			conn := t.dial(client.Transacted)
			defer conn.Close()
			work(conn)
			served.Check(conn.Commit(t.ctx))
		}
	}
	step("Go put", connected(func(conn *client.Conn) {
		served.Check(served.Must(conn.Producer(t.ctx, "A")).Put(t.ctx, message.NewText(text)))
	}))
	step("Go get", connected(func(conn *client.Conn) {
		atLeast(n, len(served.Must(t.consumer(conn, "A", client.ConsumerOptions{}).Get(t.ctx)).Body))
	}))
	step("REST put", func() { t.request(http.MethodPost, restQueue+"message", text) })
	step("REST get", func() { atLeast(n, t.request(http.MethodDelete, restQueue+"message", "")) })
}
