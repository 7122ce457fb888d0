package waybill_test

import (
	"errors"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/secure/securetest"
	"github.com/waybillmq/waybill/message"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// memberConfigs describes a group of three, with TLS between them.
func memberConfigs(t *testing.T) map[string]waybill.Config {
	authority, peers, configs := securetest.NewAuthority(t), map[string]string{}, map[string]waybill.Config{}
	for _, name := range []string{"a", "b", "c"} {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer free.Close()
		peers[name] = free.Addr().String()
		keys := t.TempDir()
		authority.Install(t, keys, "node", name, name)
		configs[name] = waybill.Config{
			Home: t.TempDir(), OpenWirePort: waybill.Off, HTTPPort: waybill.Off, Node: name, Peers: peers,
			PeerCert: keys + "/node.crt", PeerKey: keys + "/node.key", PeerCA: keys + "/ca.crt",
		}
	}
	return configs
}

func nodeTool(t *testing.T, cfg waybill.Config) *local.Client {
	t.Helper()
	h, err := home.At(cfg.Home)
	check(t, err)
	dir, err := h.Find("")
	check(t, err)
	c, err := local.DialNode(dir)
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func TestASingleQueueManagerBecomesAGroupAndTheGoClientFollowsItsLeader(t *testing.T) {
	configs := memberConfigs(t)
	single := start(t, waybill.Config{Home: configs["a"].Home})
	run(t, single, "DEFINE QLOCAL(ORDERS)")
	check(t, single.Close())

	nodes, addresses := map[string]*waybill.Server{}, []string{}
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		nodes[name] = start(t, configs[name])
		addresses = append(addresses, nodes[name].MQAddr())
	}
	dial := func() (conn *client.Conn) {
		eventually(t, "a node serves", func() bool {
			var err error
			if conn, err = client.Dial(t.Context(), strings.Join(addresses, ", "), client.Config{Reconnect: time.Minute}); !errors.Is(err, client.HostNotAvailable) {
				check(t, err)
			}
			return err == nil
		})
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	_, err := nodeTool(t, configs["a"]).Group(local.GroupRequest{Action: local.InitGroup})
	check(t, err)
	observer, leader := nodeTool(t, configs["b"]), ""
	eventually(t, "all vote", func() bool {
		status, err := observer.Group(local.GroupRequest{})
		check(t, err)
		member, _ := status.Leader()
		leader = member.Name
		return status.Serving && status.Voters() == 3
	})

	producer, err := dial().Producer(t.Context(), "ORDERS")
	check(t, err)
	check(t, producer.Put(t.Context(), message.NewText("two teas")))
	consumer, err := dial().Consumer(t.Context(), "ORDERS", client.ConsumerOptions{})
	check(t, err)
	check(t, nodes[leader].Close())

	got, err := consumer.TryGet(t.Context(), client.Match{})
	check(t, err)
	if text, _ := got.Text(); text != "two teas" {
		t.Errorf("the next leader delivered %q", text)
	}
	if _, err := waybill.Start(waybill.Config{Home: configs[leader].Home}); err == nil || !strings.Contains(err.Error(), "cannot run alone") {
		t.Errorf("starting a member's data alone gave %v", err)
	}
}

func TestAMemberWithWrongSettingsDoesNotStart(t *testing.T) {
	for want, spoil := range map[string]func(*waybill.Config){
		"needs both --node and --peers": func(c *waybill.Config) { c.Node = "" },
		"lacks this one":                func(c *waybill.Config) { c.Node = "d" },
		"among its DNS names":           func(c *waybill.Config) { c.Node = "b" },
		"cannot name a node":            func(c *waybill.Config) { c.Peers["D"] = "127.0.0.1:1" },
		"of the form HOST:PORT":         func(c *waybill.Config) { c.Peers["b"] = "127.0.0.1" },
		"have the same address":         func(c *waybill.Config) { c.Peers["b"] = c.Peers["c"] },
		"together":                      func(c *waybill.Config) { c.PeerCA = "" },
		"holds no certificate":          func(c *waybill.Config) { c.PeerCA = c.PeerKey },
		"the nodes need TLS": func(c *waybill.Config) {
			c.PeerCert, c.PeerKey, c.PeerCA, c.Peers["a"] = "", "", "", "0.0.0.0:"+port(c.Peers["a"])
		},
	} {
		cfg := memberConfigs(t)["a"]
		spoil(&cfg)
		qm, err := waybill.Start(cfg)
		if err == nil {
			check(t, qm.Close())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
