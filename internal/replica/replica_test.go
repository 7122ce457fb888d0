package replica

import (
	"bytes"
	"encoding/binary"
	"errors"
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

// damagedFollower puts messages up to last, and returns a running follower whose copy of one is damaged.
func (c *cluster) damagedFollower(last uint64) string {
	c.t.Helper()
	c.putRange(1, last)
	node := c.follower()
	c.awaitWhole(len(c.peers))
	time.Sleep(time.Second) // for it to apply them all
	c.stop(node)
	c.flipBody(node, last/2)
	c.start(node)
	return node
}

func (c *cluster) flipBody(name string, number uint64) {
	c.t.Helper()
	flipped := false
	for _, disk := range c.host(name).disks {
		files, err := disk.Mount().List()
		c.must(err)
		for file := range files {
			disk.Damage(file, func(data []byte) []byte {
				if at := bytes.Index(data, body(number)); at >= 0 {
					data[at+20] ^= 1
					flipped = true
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

func TestAnImageLeavesOutSegmentsThatAreNearlyEmpty(t *testing.T) {
	inGroup(t, func(c *cluster) {
		const count, keepEvery = 40, 10 // three segments, as each put has a page
		c.putRange(1, count)
		_, s := c.awaitLeader()
		claims, err := take(s, false, count)
		c.must(err)
		change := s.NewChange()
		for i := range claims {
			if i%keepEvery != 0 {
				change.Remove(&claims[i])
			}
		}
		c.must(change.CommitAndWait(nil))

		image, err := s.Journal().Image()
		c.must(err)
		defer image.Close()
		var length int64
		for _, file := range image.Files {
			length += file.Length
		}
		if length > segmentSize*3/2 {
			c.t.Errorf("%d short messages take %d bytes: %v", count/keepEvery, length, image.Files)
		}
	})
}

func TestALeaderThatFindsDamageMakesWayForAWholeCopy(t *testing.T) {
	inGroup(t, func(c *cluster) {
		node := c.damagedFollower(20)
		if _, err := take(c.makeLeader(node), true, 20); !isDamage(err) {
			c.t.Fatalf("reading gave %v, want damage", err)
		}
		c.await("another leader", func() bool { return c.leaders()[node] == nil })
		c.wantOn(node, 20)
	})
}

func TestDamageDoesNotSpreadFromTheLeaderToAnEmptyNode(t *testing.T) {
	inGroup(t, func(c *cluster) {
		c.makeLeader(c.damagedFollower(20))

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
