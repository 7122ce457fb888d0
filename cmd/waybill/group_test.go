//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/internal/replica"
	"github.com/waybillmq/waybill/message"
)

// group runs the nodes of one queue manager as processes. Each has a home named for it.
type group struct {
	*sites
	peers map[string]string
}

const groupQueue = "DEV.QUEUE.1"

// peerPort names a node's port for the others, among the sites' ports.
func peerPort(node string) string { return node + " to peers" }

func (g *group) address(port string) string { return "127.0.0.1:" + g.ports[port] }

func (g *group) start(node string) {
	var peers []string
	for name, address := range g.peers {
		peers = append(peers, name+"="+address)
	}
	g.running[node] = g.command("waybill", "serve", "--home", node, "--node", node, "--peers", strings.Join(peers, ","),
		"--mq-port", g.ports[node], "--openwire-port", "off", "--http-port", "off")
	g.must(g.running[node].Start())
	g.prints("waybill group status --home "+node, "NODE ADDRESS")
}

func (g *group) stop(node string) {
	g.must(g.running[node].Process.Signal(syscall.SIGTERM))
	g.must(g.running[node].Wait())
}

func (g *group) destroy(node string) {
	g.kill(node)
	g.must(os.RemoveAll(filepath.Join(g.home, node)))
}

func (g *group) status(at string) (status replica.Status) {
	out, _ := g.command("waybill", "group", "status", "--json", "--home", at).Output() // it exits with 1 while no node serves
	g.must(json.Unmarshal(out, &status))
	return status
}

// awaitWhole waits until every node finds that all vote, and returns them with the leader last.
func (g *group) awaitWhole() []string {
	g.t.Helper()
	nodes := slices.Sorted(maps.Keys(g.peers))
	var leader replica.Member
	for _, node := range nodes {
		g.await(func() string {
			status := g.status(node)
			leader, _ = status.Leader()
			return status.Verdict()
		}, fmt.Sprintf("leads, at ... %d of %[1]d nodes vote", len(nodes)))
	}
	return append(slices.DeleteFunc(nodes, func(node string) bool { return node == leader.Name }), leader.Name)
}

// sender puts numbered messages at whichever node serves, and never repeats a number.
type sender struct {
	last      int
	confirmed []int
	count     atomic.Int64
}

func (s *sender) send(ctx context.Context, addresses string) {
	conn, err := client.Dial(ctx, addresses, client.Config{})
	if err != nil {
		return
	}
	defer conn.Close()
	producer, err := conn.Producer(ctx, groupQueue)
	for err == nil {
		s.last++
		if err = producer.Put(ctx, message.NewText(strconv.Itoa(s.last))); err == nil {
			s.confirmed = append(s.confirmed, s.last)
			s.count.Add(1)
		}
	}
}

func (s *sender) start(g *group, nodes []string) (stop func()) {
	var addresses []string
	for _, node := range nodes {
		addresses = append(addresses, g.address(node))
	}
	ctx, cancel := context.WithCancel(g.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			s.send(ctx, strings.Join(addresses, ","))
		}
	})
	g.t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

func (s *sender) awaitProgress(g *group) {
	g.t.Helper()
	before := s.count.Load()
	g.await(func() string { return fmt.Sprint("sends are confirmed: ", s.count.Load() > before+10) }, "true")
}

// check holds the queue's lines against what was confirmed. A put without an answer may be there or not.
func (s *sender) check(t *testing.T, lines string) {
	previous, missing := 0, s.confirmed
	for line := range strings.FieldsSeq(lines) {
		number, _ := strconv.Atoi(line)
		if number <= previous {
			t.Fatalf("message %s follows %d", line, previous)
		}
		if previous = number; len(missing) > 0 && missing[0] == number {
			missing = missing[1:]
		}
	}
	if len(missing) > 0 {
		t.Fatalf("message %d was confirmed and lost", missing[0])
	}
}

func TestTheManualsProceduresForAGroupLoseNothingUnderLoad(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	ports := append([]string{"moved"}, names...)
	for _, name := range names {
		ports = append(ports, peerPort(name))
	}
	g := &group{sites: newSites(t, ports...), peers: map[string]string{}}
	for _, name := range names[:3] {
		g.peers[name] = g.address(peerPort(name))
	}
	for name := range g.peers {
		g.start(name)
	}
	g.run("waybill group init --home a")
	g.run(mqscLine("--home "+g.awaitWhole()[2], "ALTER QLOCAL("+groupQueue+") MAXDEPTH(999999999)"))
	load := new(sender)
	stopLoad := load.start(g, names)

	for _, procedure := range []func(nodes []string){g.restartInTurn, g.replaceLeader, g.moveStandby, g.growAndShrink} {
		load.awaitProgress(g)
		procedure(g.awaitWhole())
	}
	load.awaitProgress(g)
	stopLoad()
	g.recoverFromLostQuorum(g.awaitWhole())

	// The last word is that of a node that had to copy everything.
	survivor := g.awaitWhole()[2]
	g.stop(survivor)
	g.start(survivor)
	load.check(t, g.run("waybill get "+groupQueue+" --home "+g.awaitWhole()[2]))
}

// restartInTurn is a rolling upgrade.
func (g *group) restartInTurn(nodes []string) {
	before, _ := g.status(nodes[0]).Leader()
	for _, node := range nodes {
		g.stop(node)
		g.start(node)
		g.awaitWhole()
	}
	if after, _ := g.status(nodes[0]).Leader(); after.Name == before.Name {
		g.t.Errorf("the leader was %+v, and is %+v", before, after)
	}
}

func (g *group) replaceLeader(nodes []string) {
	g.destroy(nodes[2])
	g.start(nodes[2])
}

// moveStandby replaces a node with one at another address.
func (g *group) moveStandby(nodes []string) {
	g.destroy(nodes[0])
	g.peers[nodes[0]] = g.address("moved")
	g.run("waybill group add " + nodes[0] + "=" + g.peers[nodes[0]] + " --home " + nodes[1])
	g.start(nodes[0])
}

func (g *group) growAndShrink(nodes []string) {
	g.peers["d"] = g.address(peerPort("d"))
	g.run("waybill group add d=" + g.peers["d"] + " --home " + nodes[0])
	g.start("d")
	leaving := g.awaitWhole()[3]
	if out, err := g.shell("waybill group remove " + leaving + " --home d"); err == nil || !strings.Contains(out, "is the leader") {
		g.t.Fatalf("removing the leader gave %v: %s", err, out)
	}
	g.stop(leaving)
	g.run("waybill group remove " + leaving + " --home d")
	g.destroy(leaving)
	delete(g.peers, leaving)
}

func (g *group) recoverFromLostQuorum(nodes []string) {
	survivor := nodes[2]
	g.destroy(nodes[0])
	g.destroy(nodes[1])
	g.prints("waybill group status --home "+survivor, "no quorum")
	g.stop(survivor)
	g.run("waybill salvage --home " + survivor)
	for _, node := range nodes {
		g.start(node)
	}
	g.run("waybill group init --home " + survivor)
}
