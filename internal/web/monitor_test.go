package web_test

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/message"
)

func TestMetrics(t *testing.T) {
	s := start(t, waybill.Config{})
	s.root = "http://" + s.HTTPAddr()
	s.mqsc(`DEFINE QLOCAL('say "\hi"') MAXDEPTH(9)`, "DEFINE SUB(S) TOPICSTR(T) DESTCLAS(MANAGED)")
	s.put("DEV.QUEUE.1", message.NewText("a"), message.NewText("b"), message.NewText("c"))
	s.do("DELETE", v2+queueURL, "").is(200)
	const queue = `\{qmgr="QM1",queue="DEV.QUEUE.1"\} `
	s.do("GET", "/metrics", "").is(200,
		`waybill_queue_depth`+queue+"2\n", `waybill_queue_arrived_total`+queue+"3\n", `waybill_queue_removed_total`+queue+"1\n",
		`waybill_queue_oldest_message_age_seconds`+queue+`0?[.1-9]`, `waybill_queue_max_depth\{qmgr="QM1",queue="say \\"\\\\hi\\""\} 9`,
		`waybill_subscription_backlog\{qmgr="QM1",subscription="S"\} 0`, `waybill_connections\{qmgr="QM1",protocol="local"\} 1`,
		`waybill_serving\{qmgr="QM1"\} 1`, "go_goroutines")
	s.addUser("ann")
	s.do("GET", "/metrics", "").is(401)
	s.do("GET", "/healthz", "").is(200)
	s.do("GET", "/readyz", "").is(200)
}

func TestTheOpenMetricsPortLimitsItsConnections(t *testing.T) {
	address := netip.MustParseAddrPort(freeAddress())
	s := start(t, waybill.Config{OpenMetricsPort: new(waybill.Port(address.Port())), MaxConnections: 1})
	s.addUser("ann")
	s.root = "http://" + address.String()
	s.do("GET", "/metrics", "").is(200, "waybill_queue_depth") // the client keeps its connection
	s.do("GET", "/console/", "").is(404)

	second := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	if response, err := second.Get(s.root + "/metrics"); err == nil {
		response.Body.Close()
		t.Error("a connection past the limit was served")
	}
}

func TestANodeThatDoesNotLeadIsAliveButNotReady(t *testing.T) {
	node := must(waybill.Start(waybill.Config{Home: t.TempDir(), Node: "a", Peers: map[string]string{"a": freeAddress()}}))
	defer node.Close()
	s := &site{t: t, client: &http.Client{}, root: "http://" + node.HTTPAddr()}
	s.do("GET", "/healthz", "").is(200)
	s.do("GET", "/readyz", "").is(503)
	s.do("POST", v2+queueURL, "a").is(503, `"reasonCode":2059`)
	if body := s.do("GET", "/metrics", "").is(200, `waybill_serving\{qmgr="QM1"\} 0`).body; strings.Contains(body, "waybill_queue") {
		t.Errorf("a standby told of queues:\n%s", body)
	}
}

func (s *site) defineQueues(n int) {
	commands := make([]string, n)
	for i := range commands {
		commands[i] = fmt.Sprintf("DEFINE QLOCAL(TENANT.%05d)", i)
	}
	s.mqsc(commands...)
}

func BenchmarkScrapeOf10000Queues(b *testing.B) {
	s := start(b, waybill.Config{})
	s.defineQueues(10_000)
	for b.Loop() {
		s.do("GET", "/metrics", "").is(200)
	}
}

func freeAddress() string {
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	defer socket.Close()
	return socket.Addr().String()
}

func TestTheSamplesUseMetricsThatExist(t *testing.T) {
	source := string(must(os.ReadFile("metrics/measure.go")))
	for _, file := range []string{"alerts.yml", "dashboard.json"} {
		sample := string(must(os.ReadFile("../../examples/monitoring/" + file)))
		for _, used := range regexp.MustCompile(`waybill_(\w+)`).FindAllStringSubmatch(sample, -1) {
			if !strings.Contains(source, `("`+used[1]+`", `) {
				t.Errorf("%s uses %s", file, used[0])
			}
		}
	}
}
