package replica

import (
	"bufio"
	"bytes"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/secure/securetest"
)

func networkFor(t *testing.T, authority *securetest.Authority, name string) Network {
	dir := t.TempDir()
	authority.Install(t, dir, "node", name, name)
	return Network{CertFile: dir + "/node.crt", KeyFile: dir + "/node.key", CAFile: dir + "/ca.crt"}
}

func TestOnlyMembersWithTheirOwnCertificatesAreHeard(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	// Node a only waits, and so calls b: at an address where this test listens and says nothing.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	authority, peers := securetest.NewAuthority(t), map[string]string{"a": free.Addr().String(), "b": silent.Addr().String()}
	own := networkFor(t, authority, "a")
	socket, err := own.Listen("a", peers)
	if err != nil {
		t.Fatal(err)
	}
	node, err := Start(Config{
		QMgr: "QM1", Name: "a", Peers: peers, Volumes: Dir(t.TempDir()), Listener: socket, Dial: own.Dial,
		Store: storeOptions(nil, slog.New(slog.DiscardHandler)),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close()

	foreign := networkFor(t, securetest.NewAuthority(t), "b")
	foreign.CAFile = own.CAFile
	for name, c := range map[string]struct {
		network       Network
		claims, calls string
		heard         bool
		refusal       string
	}{
		"a member":                     {networkFor(t, authority, "b"), "b", "a", true, ""},
		"another's name":               {networkFor(t, authority, "x"), "b", "a", false, "not for node b"},
		"a name outside the group":     {networkFor(t, authority, "x"), "x", "a", false, "no place for node x"},
		"the wrong node at an address": {networkFor(t, authority, "b"), "b", "c", false, "not c"},
		"another authority":            {foreign, "b", "a", false, ""},
		"clear text":                   {Network{}, "b", "a", false, ""},
	} {
		caller := &Node{config: Config{QMgr: "QM1", Dial: c.network.Dial}, identity: identity{Name: c.claims}}
		answer, err := caller.call(t.Context(), contact{c.calls, peers["a"]}, hello{Purpose: purposeStatus})
		if heard := answer.Status != nil; heard != c.heard || !heard && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %+v and %v", name, answer, err)
		}
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(appendFrame(nil, func(b []byte) []byte { return append(b, `{"Purpose":"join"}`...) }))
	f.Add([]byte("\x00\xff\xff\xff\x00\x00\x00\x00short"))
	f.Fuzz(func(t *testing.T, data []byte) {
		l := &link{in: bufio.NewReader(bytes.NewReader(data))}
		for l.readJSON(new(hello)) == nil {
		}
		if l.frame.Cap() > 4*len(data)+4096 {
			t.Errorf("%d bytes of input took a buffer of %d", len(data), l.frame.Cap())
		}
	})
}
