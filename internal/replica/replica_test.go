package replica

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

var (
	seeds     = flag.Int("seeds", 6, "how many groups to put through random faults")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

const testQueue store.QueueID = 1

func body(number uint64) []byte {
	return bytes.Repeat(binary.BigEndian.AppendUint64([]byte("body"), number), 100)
}

func createQueue(s *store.Store) error {
	change := s.NewChange()
	change.Create(s.NewQueue())
	return change.CommitAndWait(nil)
}

func put(s *store.Store, number uint64) error {
	m := &message.Message{Body: body(number)}
	stored, change := store.NewBody(m, m.Size(), false), s.NewChange()
	if err := change.Put(&stored, s.Queue(testQueue), store.Placement{Lasting: true, MaxDepth: math.MaxInt}); err != nil {
		return err
	}
	return change.CommitAndWait(nil)
}

func take(s *store.Store, browse bool, limit int) (claims []store.Claim, err error) {
	reader := s.Queue(testQueue).NewReader(store.ReaderOptions{Browse: browse, Wake: func() {}})
	defer reader.Close()
	reader.Grant(limit)
	for more := true; more && err == nil; {
		claims, more, err = reader.Take(claims)
	}
	return claims, err
}

func numberOf(c store.Claim) uint64 { return binary.BigEndian.Uint64(c.Message.Body[len("body"):]) }

func (c *cluster) putRange(first, last uint64) {
	c.t.Helper()
	_, s := c.awaitLeader()
	for number := first; number <= last; number++ {
		c.must(put(s, number))
	}
}

func (c *cluster) wantUpTo(s *store.Store, last uint64) {
	c.t.Helper()
	claims, err := take(s, true, math.MaxInt32)
	c.must(err)
	for i, claim := range claims {
		if !bytes.Equal(claim.Message.Body, body(uint64(i+1))) {
			c.t.Fatalf("message %d is number %d", i+1, numberOf(claim))
		}
	}
	if uint64(len(claims)) != last {
		c.t.Fatalf("the queue has %d messages, want %d", len(claims), last)
	}
}

func (c *cluster) wantOn(node string, last uint64) {
	c.t.Helper()
	c.wantUpTo(c.makeLeader(node), last)
}

// makeLeader restarts the leaders until it is that node's turn.
func (c *cluster) makeLeader(node string) *store.Store {
	c.t.Helper()
	for range 50 {
		c.awaitWhole(len(c.peers))
		leader, s := c.awaitLeader()
		if leader == node {
			time.Sleep(tick * 2) // for it to hear from all
			return s
		}
		c.stop(leader)
		c.awaitLeader()
		c.start(leader)
	}
	c.t.Fatalf("node %s never led", node)
	return nil
}

func inGroup(t *testing.T, test func(c *cluster)) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 1, "a", "b", "c")
		c.found()
		_, s := c.awaitLeader()
		c.must(createQueue(s))
		test(c)
	})
}

func (c *cluster) follower() string {
	leader, _ := c.awaitLeader()
	return slices.DeleteFunc(c.names(), func(name string) bool { return name == leader })[0]
}

func TestAGroupStartsFromASingleStoreAndCanBecomeOneAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 1, "a", "b", "c")
		disk, quiet := simdisk.New(1), slog.New(slog.DiscardHandler)
		single, err := store.Open(storeOptions(disk.Mount(), quiet))
		c.must(err)
		c.must(errors.Join(createQueue(single), put(single, 1), single.Journal().Checkpoint(), put(single, 2)))
		disk.CutPower()
		_ = single.Close() // it fails without power
		c.host("a").disks[SingleVolume] = disk

		c.found()
		if err := c.host("b").node.Init(t.Context()); err == nil {
			t.Error("a second init succeeded")
		}
		c.putRange(3, 100)
		c.wantOn("b", 100)

		c.cutPower("a", "b", "c")
		disks := c.host("b").disks
		volume, node, err := StoreVolume(disks[GroupVolume].Mount())
		if c.must(err); node != "b" {
			t.Errorf("the node is %q", node)
		}
		if _, err := store.Open(storeOptions(disks[volume].Mount(), quiet)); err == nil || !strings.Contains(err.Error(), "cannot run alone") {
			t.Fatalf("opening a member's store alone gave %v", err)
		}
		alone := simdisk.New(2)
		_, err = store.Salvage(disks[volume].Mount(), alone.Mount(), Unwrap)
		c.must(err)
		single, err = store.Open(storeOptions(alone.Mount(), quiet))
		c.must(err)
		c.wantUpTo(single, 100)
		c.must(single.Close())
	})
}

func TestServiceResumesAfterTheLeaderEnds(t *testing.T) {
	for name, end := range map[string]func(c *cluster, leader string){
		"stopped":   func(c *cluster, leader string) { c.stop(leader) },
		"power cut": func(c *cluster, leader string) { c.cutPower(leader) },
		"cut off":   func(c *cluster, leader string) { c.isolate(leader) },
	} {
		t.Run(name, func(t *testing.T) {
			inGroup(t, func(c *cluster) {
				c.putRange(1, 10)
				old, s := c.awaitLeader()
				held, err := take(s, false, 2)
				c.must(err)
				end(c, old)

				_, s = c.awaitLeader()
				again, err := take(s, false, 3)
				c.must(err)
				got := fmt.Sprint(len(held), again[0].Backouts, again[1].Backouts, again[2].Backouts)
				if want := "2 1 1 0"; got != want {
					c.t.Errorf("the number held and the backout counts are %s, want %s", got, want)
				}
				store.Release(again, false)
				c.wantUpTo(s, 10)
			})
		})
	}
}

func TestALeaderThatIsCutOffConfirmsAndDeliversNothing(t *testing.T) {
	inGroup(t, func(c *cluster) {
		c.putRange(1, 1)
		old, s := c.awaitLeader()
		c.isolate(old)
		var calls sync.WaitGroup
		calls.Go(func() {
			if put(s, 99) == nil {
				c.t.Error("a put was confirmed")
			}
		})
		if claims, _ := take(s, false, 1); len(claims) > 0 {
			c.t.Error("a message was delivered")
		}
		calls.Wait()
		c.putRange(2, 3)
		c.heal()
		c.wantOn(old, 3)
	})
}

func (c *cluster) flipBodies(name string, numbers ...uint64) {
	c.t.Helper()
	flipped := false
	for _, disk := range c.host(name).disks {
		files, err := disk.Mount().List()
		c.must(err)
		for file := range files {
			disk.Damage(file, func(data []byte) []byte {
				for _, number := range numbers {
					if at := bytes.Index(data, body(number)); at >= 0 {
						data[at+20] ^= 1
						flipped = true
					}
				}
				return append([]byte{}, data...)
			})
		}
	}
	if !flipped {
		c.t.Fatal("no such body is stored")
	}
}

func copyDisks(c *cluster, disks map[string]*simdisk.Disk) map[string]*simdisk.Disk {
	copies := map[string]*simdisk.Disk{}
	for name, disk := range disks {
		copies[name] = simdisk.New(9)
		from, to := disk.Mount(), copies[name].Mount()
		files, err := from.List()
		c.must(err)
		for file := range files {
			data, err := vfs.ReadFile(from, file)
			c.must(errors.Join(err, vfs.WriteFile(to, file, data)))
		}
	}
	return copies
}

func TestANodeCatchesUp(t *testing.T) {
	for name, spoil := range map[string]func(c *cluster, node string){
		"far behind": func(*cluster, string) {},
		"wiped":      func(c *cluster, node string) { clear(c.host(node).disks) },
		"store wiped": func(c *cluster, node string) {
			maps.DeleteFunc(c.host(node).disks, func(name string, _ *simdisk.Disk) bool { return name != GroupVolume })
		},
		"identity damaged": func(c *cluster, node string) {
			c.host(node).disks[GroupVolume].Damage(identityFile, func(data []byte) []byte { return data[1:] })
		},
		"put back to an old copy": func(c *cluster, node string) {
			old := copyDisks(c, c.host(node).disks)
			c.start(node)
			c.awaitWhole(3)
			c.stop(node)
			c.host(node).disks = old
		},
	} {
		t.Run(name, func(t *testing.T) {
			inGroup(t, func(c *cluster) {
				c.putRange(1, 20)
				node := c.follower()
				c.stop(node)
				c.putRange(21, 1500)
				spoil(c, node)
				c.start(node)
				c.wantOn(node, 1500)
			})
		})
	}
}

func TestALeaderThatFindsDamageMakesWayForAWholeCopy(t *testing.T) {
	inGroup(t, func(c *cluster) {
		c.putRange(1, 20)
		node := c.follower()
		c.awaitWhole(3)
		time.Sleep(time.Second)
		c.stop(node)
		c.flipBodies(node, 7)
		c.start(node)
		if _, err := take(c.makeLeader(node), true, 20); !isDamage(err) {
			c.t.Fatalf("reading gave %v, want damage", err)
		}
		c.await("another leader", func() bool { return c.leaders()[node] == nil })
		c.wantOn(node, 20)
	})
}

func TestDamageDoesNotSpreadFromTheLeaderToAnEmptyNode(t *testing.T) {
	inGroup(t, func(c *cluster) {
		c.putRange(1, 20)
		damaged := c.follower()
		c.awaitWhole(3)
		time.Sleep(time.Second)
		c.stop(damaged)
		c.flipBodies(damaged, 7)
		c.start(damaged)
		c.makeLeader(damaged)

		emptied := c.follower()
		c.stop(emptied)
		clear(c.host(emptied).disks)
		c.start(emptied)
		c.wantOn(emptied, 20)
	})
}

func TestAGroupIsFoundedOnlyWhereTheDataIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 1, "a", "b", "c")
		for _, name := range c.names() {
			c.start(name)
		}
		single, err := c.host("b").Open(SingleVolume)
		c.must(err)
		s, err := store.Open(storeOptions(single, slog.New(slog.DiscardHandler)))
		c.must(err)
		c.must(s.Close())

		if err := c.host("a").node.Init(t.Context()); err == nil {
			t.Fatal("an empty node founded the group")
		}
		c.must(c.host("b").node.Init(t.Context()))
		c.awaitWhole(3)
	})
}

func TestMembersAreAddedAndRemoved(t *testing.T) {
	inGroup(t, func(c *cluster) {
		c.putRange(1, 50)
		leaving := c.follower()
		c.addHost("d")
		c.peers["d"] = "d" + port
		c.start("d")
		c.must(c.host(leaving).node.Add(c.t.Context(), "d", "d"+port))
		c.awaitWhole(4)

		leader, _ := c.awaitLeader()
		if err := c.host("d").node.Remove(c.t.Context(), leader); err == nil {
			c.t.Error("the leader was removed")
		}
		c.must(c.host("d").node.Remove(c.t.Context(), leaving))
		delete(c.peers, leaving)
		c.wantOn("d", 50)
	})
}

// history is what the clients of a group were told.
type history struct {
	mu   sync.Mutex
	last uint64
	// A put or get is in maybe from when it is tried, and in sure once confirmed.
	maybePut, surePut, maybeGot, sureGot map[uint64]bool
	faults                               []string
}

func (h *history) note(set map[uint64]bool, number uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	set[number] = true
}

func (h *history) produce(s *store.Store) {
	h.mu.Lock()
	h.last++
	number := h.last
	h.maybePut[number] = true
	h.mu.Unlock()
	if put(s, number) == nil {
		h.note(h.surePut, number)
	}
}

func (h *history) consume(s *store.Store) {
	claims, _ := take(s, false, 1) // a deposed leader gives none
	for _, claim := range claims {
		number := numberOf(claim)
		h.mu.Lock()
		if h.sureGot[number] {
			h.faults = append(h.faults, fmt.Sprint("delivered after it was consumed: ", number))
		}
		h.maybeGot[number] = true
		h.mu.Unlock()

		change := s.NewChange()
		change.Remove(&claim)
		if change.CommitAndWait(nil) == nil {
			h.note(h.sureGot, number)
		}
	}
}

func (h *history) check(left []store.Claim) []string {
	present := map[uint64]bool{}
	for _, claim := range left {
		number := numberOf(claim)
		if present[number] || h.sureGot[number] || !h.maybePut[number] {
			h.faults = append(h.faults, fmt.Sprint("doubled or back again: ", number))
		}
		present[number] = true
	}
	for number := range h.surePut {
		if !present[number] && !h.maybeGot[number] {
			h.faults = append(h.faults, fmt.Sprint("lost: ", number))
		}
	}
	return h.faults
}

func TestRandomFaultsLoseNothingConfirmed(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(*seeds); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := newCluster(t, seed, []string{"a", "b", "c", "d", "e"}[:3+2*(seed%3/2)]...)
				c.found()
				_, s := c.awaitLeader()
				c.must(createQueue(s))

				h := &history{maybePut: map[uint64]bool{}, surePut: map[uint64]bool{}, maybeGot: map[uint64]bool{}, sureGot: map[uint64]bool{}}
				stop := c.startClients(h.produce, h.produce, h.produce, h.consume, h.consume)
				defer stop()
				for range 12 {
					c.injectFault()
				}
				stop()

				_, s = c.awaitLeader()
				left, err := take(s, true, math.MaxInt32)
				c.must(err)
				if faults := h.check(left); len(faults) > 0 || len(h.sureGot) < 100 {
					t.Fatalf("after %d confirmed gets: %v", len(h.sureGot), faults)
				}
			})
		})
	}
}

// startClients has each client work on every node that believes it leads.
func (c *cluster) startClients(clients ...func(*store.Store)) (stop func()) {
	var running sync.WaitGroup
	done := make(chan struct{})
	for _, client := range clients {
		running.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(tick):
				}
				for _, s := range c.leaders() {
					client(s)
				}
			}
		})
	}
	return sync.OnceFunc(func() {
		close(done)
		running.Wait()
	})
}

func (c *cluster) injectFault() {
	names := c.names()
	victim, other := names[c.random.IntN(len(names))], names[c.random.IntN(len(names))]
	if c.random.IntN(2) == 0 {
		victim, _ = c.awaitLeader()
	}
	// Striking on a tick meets the clients' commits half-way.
	time.Sleep(time.Duration(1+c.random.IntN(20))*tick - time.Duration(time.Now().UnixNano())%tick)
	wiped := false
	switch c.random.IntN(8) {
	case 0:
		c.cutPower(names...)
	case 1:
		c.cutPower(victim, other)
	case 2:
		c.stop(victim)
	case 3:
		c.isolate(victim)
	case 4:
		for _, name := range names {
			c.setCut(victim, name, name != victim)
		}
	case 5:
		c.setCut(other, victim, other != victim)
	case 6:
		c.awaitWhole(len(names))
		c.cutPower(victim)
		clear(c.host(victim).disks)
		wiped = true
	default:
		c.cutPower(victim)
	}
	time.Sleep(time.Duration(c.random.IntN(4000)) * time.Millisecond)
	c.heal()
	for _, name := range names {
		c.start(name)
	}
	if wiped || c.random.IntN(2) == 0 {
		c.awaitWhole(len(names))
	}
}
