package journal

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/vfs"
)

const (
	// replaySegments bounds the log that a start has to replay.
	replaySegments = 4
	// A quiet store still gives its space back this often; a full one sooner.
	checkpointEvery = 10 * time.Second
	measureEvery    = time.Second
)

// checkpointer is the state of checkpointing and reclaiming.
type checkpointer struct {
	wanted    chan struct{}
	startFile atomic.Uint32 // the segment in which replay begins
	heldFrom  atomic.Uint32 // see Hold

	mu      sync.Mutex // held for a whole checkpoint
	side    *Side
	changes uint64          // Journal.changes as of the last checkpoint
	victims map[FileID]bool // sparse files for the next checkpoint to empty
	// forceNext has files freed that an image kept, even if nothing has changed since.
	forceNext bool
	closed    bool // the directory may be another process's by now
	images    int  // while any is open, no file is freed
}

// RequestCheckpoint asks for a checkpoint soon.
func (j *Journal) RequestCheckpoint() { nudge(j.checkpoints.wanted) }

func (j *Journal) maybeRequestCheckpoint(tail FileID) {
	if uint32(tail)-j.checkpoints.startFile.Load() >= replaySegments || j.space.room.Load() < headroom*j.space.segmentSize {
		j.RequestCheckpoint()
	}
}

func (j *Journal) checkpointLoop() {
	ticker := time.NewTicker(measureEvery)
	defer ticker.Stop()
	last := time.Now()
	for j.awaitTurn(CheckpointJob) {
		select {
		case <-j.checkpoints.wanted:
		case <-ticker.C:
			if time.Since(last) < checkpointEvery && !j.Space().Full {
				continue
			}
		case <-j.failed:
			return
		case <-j.closing:
			return
		}
		if !j.awaitTurn(CheckpointJob) {
			return
		}
		if err := j.Checkpoint(); err != nil && j.Err() == nil {
			j.logger.Error("a checkpoint failed; no message is lost, but disk space is not reclaimed until one succeeds",
				"id", "AMQ6119S", "error", err)
			select { // a failing disk is not helped by a tight loop
			case <-ticker.C:
			case <-j.closing:
			}
		}
		last = time.Now()
	}
}

// Checkpoint saves the state, if it has changed, and frees the files that it no longer needs.
func (j *Journal) Checkpoint() error {
	j.checkpoints.mu.Lock()
	defer j.checkpoints.mu.Unlock()
	return j.checkpoint(false)
}

// checkpoint is called with the checkpointer locked.
func (j *Journal) checkpoint(force bool) error {
	c := &j.checkpoints
	if c.closed {
		return ErrClosed
	}
	defer j.space.measure()
	force, c.forceNext = force || c.forceNext, false

	victims := c.victims
	c.victims = nil
	if len(victims) > 0 {
		// The checkpoint goes on regardless: it may be what makes room for the copies.
		if err := j.state.Relocate(victims, c.side); err != nil {
			j.logger.Warn("cannot move old messages aside to reclaim their space", "error", err)
		}
	}

	j.applyMu.Lock()
	start, changes := j.applied, j.changes
	if err := j.Err(); err != nil || changes == c.changes && len(victims) == 0 && !force {
		j.applyMu.Unlock()
		return err
	}
	snapshot := j.state.Snapshot()
	j.applyMu.Unlock()
	if err := j.Err(); err != nil {
		return err
	}

	manifest, needs, err := snapshot.Write(c.side)
	if err != nil {
		return err
	}
	if err := c.side.sync(); err != nil {
		return err
	}
	saved := checkpoint{start: start, needs: needs, manifest: manifest}
	encoded := j.format.encodeCheckpoint(saved)
	if err := j.space.withReserve(func() error { return vfs.WriteFile(j.fs, checkpointName, encoded) }); err != nil {
		return err
	}
	snapshot.Done()
	c.changes = changes
	c.startFile.Store(uint32(start.file))

	freed, err := j.reclaim(saved)
	if freed > 0 && len(c.victims) > 0 {
		j.RequestCheckpoint()
	}
	return err
}

// reclaim frees the files that a durable checkpoint does not need, and picks
// the sparse ones for the next to empty.
func (j *Journal) reclaim(saved checkpoint) (freed int, err error) {
	sizes, err := listFiles(j.fs)
	if err != nil || j.checkpoints.images > 0 {
		return 0, err
	}
	side, firstKept := j.checkpoints.side, saved.start.file
	if held := FileID(j.checkpoints.heldFrom.Load()); held != 0 {
		firstKept = min(firstKept, held)
	}
	for _, id := range slices.Sorted(maps.Keys(sizes)) {
		inUse := !id.isSide() && id >= firstKept || id == side.id && side.file != nil
		if !inUse && saved.needs[id] > 0 {
			continue
		}
		if !inUse {
			if err := j.space.release(id.name(), !id.isSide() && sizes[id] == j.space.segmentSize); err != nil {
				return freed, err
			}
			j.files.forget(id)
			freed++
		}
		delete(sizes, id)
	}
	j.checkpoints.victims = pickVictims(sizes, saved.needs, j.space.segmentSize, j.Space().Full)
	return freed, nil
}

// pickVictims chooses files that are under half live, sparsest first. A backlog
// that is being drained frees its files by itself, so copying starts only once
// much is wasted, or space is short.
func pickVictims(sizes, needs map[FileID]int64, segmentSize int64, full bool) map[FileID]bool {
	var sparse []FileID
	var wasted int64
	for id, size := range sizes {
		if needs[id] < size/2 {
			sparse = append(sparse, id)
			wasted += size - needs[id]
		}
	}
	if !full && wasted < replaySegments*segmentSize {
		return nil
	}
	slices.SortFunc(sparse, func(a, b FileID) int { return cmp.Or(cmp.Compare(needs[a], needs[b]), cmp.Compare(a, b)) })

	victims := map[FileID]bool{}
	for budget := 2 * segmentSize; len(sparse) > 0 && budget > 0; sparse = sparse[1:] {
		victims[sparse[0]] = true
		budget -= needs[sparse[0]]
	}
	return victims
}
