package replica

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/vfs"
)

const (
	// SingleVolume holds the store of a queue manager that is not replicated, and
	// goes on to be the first store of the node that founds a group.
	SingleVolume = "store"
	// GroupVolume holds a member's identity.
	GroupVolume = "group"

	identityFile = "member"
)

// nodeID is what Raft calls a member. A node that loses data takes a new one,
// so that nothing it promised before is counted on.
type nodeID = uint64

// identity is who a node is in its group, and whom it has voted for. Its file
// is one line of JSON and a line with that line's checksum.
type identity struct {
	Name  string
	Group string // empty until the node has been admitted
	ID    nodeID
	// Generation numbers the node's stores; see volume.
	Generation int
	// Founding is the roster with which this node began the group, if it did.
	Founding *roster `json:",omitempty"`
	// Lapsed means that the node gave up its place in a group, and may only join one.
	Lapsed bool `json:",omitempty"`
	// Tainted means that the store was copied with damage in it, so copying again would not help.
	Tainted bool `json:",omitempty"`

	Starts     uint64
	Term, Vote uint64
}

// life tells the starts of one node apart. Peers that see the count go back know
// that its disk has been put back to an earlier state.
type life struct{ Starts, Nonce uint64 }

func (l life) precedes(known life) bool {
	return l.Starts < known.Starts || l.Starts == known.Starts && l.Nonce != known.Nonce
}

func (id identity) isMember() bool { return id.Group != "" }

func volume(generation int) string {
	if generation == 0 {
		return SingleVolume
	}
	return SingleVolume + "." + strconv.Itoa(generation)
}

func newNodeID() nodeID { return 1 + rand.Uint64N(1<<53) }

func isDamage(err error) bool {
	_, ok := errors.AsType[*journal.DamageError](err)
	return ok
}

func identityText(line []byte) []byte {
	return fmt.Appendf(nil, "%s\n%08x\n", line, crc32.ChecksumIEEE(line))
}

func readIdentity(dir vfs.FS) (id identity, err error) {
	text, err := vfs.ReadFile(dir, identityFile)
	if err != nil {
		return id, err
	}
	line, _, _ := strings.Cut(string(text), "\n")
	if string(identityText([]byte(line))) != string(text) || json.Unmarshal([]byte(line), &id) != nil {
		return identity{}, &journal.DamageError{Path: dir.Path(identityFile), Problem: "its checksum is wrong"}
	}
	return id, nil
}

// StoreVolume returns the directory of a queue manager's store, and its node
// name if it has one. group is its GroupVolume, which need not exist.
func StoreVolume(group vfs.FS) (store, node string, err error) {
	id, err := readIdentity(group)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return volume(id.Generation), id.Name, err
}

func (n *Node) loadIdentity() error {
	dir, err := n.config.Volumes.Open(GroupVolume)
	if err != nil {
		return err
	}
	id, err := readIdentity(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Nothing is written yet, so the store can still run alone.
		n.identity = identity{Name: n.config.Name, ID: newNodeID()}
		return nil
	case isDamage(err):
		return n.startAfresh(err)
	case err != nil:
		return err
	case id.Name != n.config.Name:
		return fmt.Errorf("this data belongs to node %s, and --node says %s", id.Name, n.config.Name)
	}
	n.identity = id
	return n.changeIdentity(func(id *identity) { id.Starts++ })
}

func (n *Node) self() identity {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.identity
}

// changeIdentity makes a change durable before anyone sees it.
func (n *Node) changeIdentity(change func(*identity)) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	id := n.identity
	change(&id)
	line, err := json.Marshal(id)
	if err != nil {
		return err
	}
	dir, err := n.config.Volumes.Open(GroupVolume)
	if err != nil {
		return err
	}
	if err := vfs.WriteFile(dir, identityFile, identityText(line)); err != nil {
		return err
	}
	if n.identity = id; n.life.Starts != id.Starts {
		n.life = life{id.Starts, rand.Uint64()}
	}
	return nil
}

// unusedGeneration returns the first generation after the current one whose directory is empty.
func (n *Node) unusedGeneration() (int, error) {
	for generation := n.self().Generation + 1; ; generation++ {
		dir, err := n.config.Volumes.Open(volume(generation))
		if err != nil {
			return 0, err
		}
		if files, err := dir.List(); err != nil || len(files) == 0 {
			return generation, err
		}
	}
}

// hasSingleStore reports whether the node is in no group and has a queue manager's data.
func (n *Node) hasSingleStore() (bool, error) {
	if self := n.self(); self.isMember() || self.Lapsed {
		return false, nil
	}
	dir, err := n.config.Volumes.Open(SingleVolume)
	if err != nil {
		return false, err
	}
	files, err := dir.List()
	return len(files) > 0, err
}

// startAfresh gives up the node's place in the group, and leaves its store where
// it is for a person to look at, or to salvage. The node then joins again as a learner.
func (n *Node) startAfresh(cause error) error {
	n.logger.Error("This node's data cannot be relied on, so it will join its group again and copy the leader's.",
		"id", "AMQ3224E", "explanation", cause,
		"action", fmt.Sprintf("Check the disk. Once 'waybill group status' shows every node in step, delete the directory %s.", volume(n.self().Generation)))
	return n.changeIdentity(func(id *identity) {
		*id = identity{Name: n.config.Name, ID: newNodeID(), Generation: id.Generation, Lapsed: true, Starts: 1}
	})
}
