package replica

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/internal/vfs"
)

// imageList offers a leader's store.
type imageList struct {
	// Source names the store. Its numbered files only ever grow, so one of the
	// same name and length has the same content in every image.
	Source string
	// Applied is an entry that the image has reached, at least.
	Applied entryID
	Files   []journal.ImageFile
}

type chunkRequest struct {
	Name           string
	Offset, Length int64
}

const maxChunk = 4 << 20

// images tracks the copies that a leader is serving.
type images struct {
	mu     sync.Mutex
	open   map[nodeID]int
	closed bool
	all    sync.WaitGroup
}

func (im *images) begin(id nodeID) bool {
	im.mu.Lock()
	defer im.mu.Unlock()
	if im.closed {
		return false
	}
	if im.open == nil {
		im.open = map[nodeID]int{}
	}
	im.open[id]++
	im.all.Add(1)
	return true
}

func (im *images) finish(id nodeID) {
	im.mu.Lock()
	defer im.mu.Unlock()
	im.open[id]--
	im.all.Done()
}

func (im *images) isOpenFor(id nodeID) bool {
	im.mu.Lock()
	defer im.mu.Unlock()
	return im.open[id] > 0
}

func (im *images) closeAll() {
	im.mu.Lock()
	im.closed = true
	im.mu.Unlock()
	im.all.Wait()
}

// serveImage lets a follower read the store while the group goes on.
func (e *engine) serveImage(l *link, h hello, answer reply) error {
	var leaving bool
	if e.ask(func() { leaving = e.deadline != 0 }) != nil || leaving || !e.images.begin(h.ID) {
		return errClosing
	}
	defer e.images.finish(h.ID)
	defer context.AfterFunc(e.ctx, func() { l.Conn.Close() })()

	applied, _, _ := e.machine.storage.state()
	image, err := e.journal.Image()
	if err != nil {
		return err
	}
	defer image.Close()
	self := e.node.self()
	answer.Term = self.Term
	answer.Image = &imageList{Source: fmt.Sprint(self.ID, "/", self.Generation), Applied: applied, Files: image.Files}
	if err := l.sendJSON(answer); err != nil {
		return err
	}

	var chunk []byte
	for {
		var request chunkRequest
		if err := errors.Join(l.SetDeadline(time.Now().Add(stallTimeout)), l.readJSON(&request)); err != nil {
			return err
		}
		if request.Length < 0 || request.Length > maxChunk {
			return fmt.Errorf("a chunk of %d bytes was asked for", request.Length)
		}
		chunk = slices.Grow(chunk[:0], int(request.Length))[:request.Length]
		if err := image.ReadAt(request.Name, chunk, request.Offset); err != nil {
			return err
		}
		if err := l.send(chunk); err != nil {
			return err
		}
	}
}

// progressFile lists, in a store that is being copied, the files that are whole.
const progressFile = "copied"

// catchUp replaces the node's store with a copy of the leader's. No run is under
// way, so the node promises nothing meanwhile that the copy could lack.
func (n *Node) catchUp(behind behindError) error {
	l, answer, err := n.open(n.ctx, behind.leader, hello{Purpose: purposeImage})
	if err != nil {
		return err
	}
	defer l.Close()
	if answer.Image == nil || answer.Image.Applied.before(behind.last) {
		return errors.New("the leader's store is no further than this node's log")
	}
	old := n.self().Generation
	generation, dir, copied, err := n.copyTarget(old)
	if err != nil {
		return err
	}
	n.logger.Info("This node is copying the leader's store.", "id", "AMQ3202I", "leader", behind.leader.name, "files", len(answer.Image.Files))
	if err := download(l, answer.Image, dir, copied); err != nil {
		return err
	}
	l.Close()

	audit, err := store.Verify(dir, Unwrap)
	if err != nil {
		return err
	}
	// Damage must not spread from the leader while another member may be whole. If
	// the next copy has damage too, it is the best that the group can offer.
	damaged := len(audit.Damage)+len(audit.Losses) > 0
	if n.refusedCopy = damaged && !n.refusedCopy; n.refusedCopy {
		_, err := n.call(n.ctx, behind.leader, hello{Purpose: purposeYield})
		return errors.Join(errors.New("it has damage, so the leader was asked to make way"), err)
	}
	err = n.changeIdentity(func(id *identity) {
		id.Generation, id.Founding, id.Tainted = generation, nil, damaged
		// The copy may hold entries of any term up to the leader's.
		if answer.Term > id.Term {
			id.Term, id.Vote = answer.Term, 0
		}
	})
	if err != nil {
		return err
	}
	return errors.Join(dir.Remove(progressFile), n.config.Volumes.Remove(volume(old)))
}

// copyTarget returns the directory of an earlier attempt, with what that copied, or else an empty one.
func (n *Node) copyTarget(current int) (generation int, dir vfs.FS, copied imageList, err error) {
	if dir, err = n.config.Volumes.Open(volume(current + 1)); err != nil {
		return 0, nil, copied, err
	}
	switch text, err := vfs.ReadFile(dir, progressFile); {
	case err == nil:
		if json.Unmarshal(text, &copied) != nil {
			copied = imageList{}
		}
		return current + 1, dir, copied, nil
	case !errors.Is(err, fs.ErrNotExist):
		return 0, nil, copied, err
	}
	if generation, err = n.unusedGeneration(); err == nil {
		dir, err = n.config.Volumes.Open(volume(generation))
	}
	return generation, dir, copied, err
}

// download makes dir hold the image and nothing else, keeping what is already right.
func download(l *link, image *imageList, dir vfs.FS, copied imageList) error {
	// The last two files are the checkpoint and the format, which are always fetched.
	reusable := image.Files[:max(len(image.Files)-2, 0)]
	copied.Files = slices.DeleteFunc(copied.Files, func(f journal.ImageFile) bool {
		return copied.Source != image.Source || !slices.Contains(reusable, f)
	})
	copied.Source = image.Source
	saveProgress := func() error {
		text, _ := json.Marshal(copied) // text and numbers always encode
		return vfs.WriteFile(dir, progressFile, text)
	}
	if err := errors.Join(saveProgress(), removeOthers(dir, copied.Files)); err != nil {
		return err
	}

	for _, file := range image.Files {
		if slices.Contains(copied.Files, file) {
			continue
		}
		if filepath.Base(file.Name) != file.Name || file.Length < 0 {
			return fmt.Errorf("the leader offers a file named %q of %d bytes", file.Name, file.Length)
		}
		if err := file.Write(dir, func(p []byte, offset int64) error { return fetch(l, file.Name, p, offset) }); err != nil {
			return err
		}
		copied.Files = append(copied.Files, file)
		if err := saveProgress(); err != nil {
			return err
		}
	}
	return nil
}

func removeOthers(dir vfs.FS, kept []journal.ImageFile) error {
	names, err := dir.List()
	delete(names, progressFile)
	for _, file := range kept {
		delete(names, file.Name)
	}
	for name := range names {
		err = errors.Join(err, dir.Remove(name))
	}
	return err
}

func fetch(l *link, name string, p []byte, offset int64) error {
	if err := errors.Join(l.SetDeadline(time.Now().Add(stallTimeout)), l.sendJSON(chunkRequest{name, offset, int64(len(p))})); err != nil {
		return err
	}
	chunk, err := l.read(maxChunk)
	if err == nil && copy(p, chunk) != len(p) {
		err = fmt.Errorf("the leader sent %d bytes of %s, and not %d", len(chunk), name, len(p))
	}
	return err
}
