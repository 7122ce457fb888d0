package journal

import (
	"time"

	"github.com/waybillmq/waybill/internal/vfs"
)

// tail is the writing end of the log. Journal.writeMu guards it.
type tail struct {
	file vfs.File
	next position
	// unsealed means that no batch records the sync of the latest records.
	unsealed bool
	// syncs counts the rounds in this segment.
	syncs int

	idleBatch   []byte // swapped with the open batch
	idleWaiting []pending

	// What has been written since the last round.
	written []pending
	bytes   int64
	retired []vfs.File
}

// round is what one sync makes durable.
type round struct {
	file    vfs.File
	next    position
	written []pending
	bytes   int64
	retired []vfs.File // synced segments, which the round may now close
}

func (t *tail) endRound(spare []pending) round {
	r := round{file: t.file, next: t.next, written: t.written, bytes: t.bytes, retired: t.retired}
	t.written, t.bytes, t.retired = spare, 0, nil
	t.syncs++
	return r
}

func (t *tail) close() {
	for _, file := range append(t.retired, t.file) {
		if file != nil {
			file.Close()
		}
	}
}

// maxIdleBuffer keeps one large message from pinning its size in memory.
const maxIdleBuffer = 2 << 20

// writeBatch writes the open batch. An empty one is written only if forced, or
// to move on to the next page. The caller holds writeMu.
func (j *Journal) writeBatch(link link, force bool) error {
	t := &j.tail
	j.mu.Lock()
	batch, waiting := j.batch, j.waiting
	j.batch, j.waiting = append(t.idleBatch[:0], make([]byte, batchHeaderSize)...), t.idleWaiting
	j.armed = j.armed && link == linkAdjacent
	j.mu.Unlock()

	err := j.Err()
	size := len(batch) - batchHeaderSize
	var start position
	if err == nil && (size > 0 || force || link == linkNextPage && t.next.offset%pageSize != 0) {
		start, err = j.place(batch, link)
		t.unsealed = size > 0 || t.bytes > 0
	}
	for _, p := range waiting {
		p.at.File, p.at.Offset = start.file, start.offset+p.at.Offset
		t.written = append(t.written, p)
	}
	t.bytes += int64(size)

	clear(waiting)
	t.idleBatch, t.idleWaiting = batch, waiting[:0]
	if cap(batch) > maxIdleBuffer {
		t.idleBatch = nil
	}
	return err
}

// place writes a batch at the end of the log and says where it went. A batch is
// never split: one that is larger than a segment makes its segment longer.
func (j *Journal) place(batch []byte, link link) (position, error) {
	t := &j.tail
	// The last page of a segment is kept for the batch that links to the next.
	if t.next.offset > 0 && int64(t.next.offset)+int64(len(batch)) > int64(j.format.segmentSize-pageSize) {
		if err := j.roll(); err != nil {
			return position{}, j.failWith("extend", err)
		}
	}
	start := t.next
	if err := j.writeAtTail(batch, link); err != nil {
		return position{}, j.failWith("write", err)
	}

	// A new file syncs at half the speed of one that was written before. That
	// matters only to small batches, and not enough to a store that is hardly used.
	const smallBatch, busySyncs = 64 << 10, 64
	if t.syncs == busySyncs && t.next.offset < busySyncs*smallBatch {
		j.space.wantSpare()
	}
	if t.next.offset > j.format.segmentSize/2 {
		j.space.wantSegment(t.next.file + 1)
	}
	return start, nil
}

func (j *Journal) writeAtTail(batch []byte, link link) error {
	t := &j.tail
	header := j.format.sealBatch(batch, t.next, link, j.synced.Load())
	next := header.after(t.next)
	if link == linkNextPage {
		// Writing the page whole saves the kernel from reading its old content.
		batch = append(batch, make([]byte, int(next.offset-t.next.offset)-len(batch))...)
	}
	file := t.file
	if j.isBrief(int64(len(batch))) {
		file = vfs.Brief(file)
	}
	err := j.untilSpace(func() error {
		_, err := file.WriteAt(batch, int64(t.next.offset))
		return err
	})
	t.next = next
	return err
}

// roll ends the segment. The next one exists before anything links to it, and
// the link is synced before anything is written there. So a missing segment is
// always damage, and only the last can be torn.
func (j *Journal) roll() error {
	t := &j.tail
	// A drain must not outrun the checkpoints that free its old segments, or it
	// would take the last space, without which there can be no checkpoint.
	if j.checkpoints.side != nil && j.space.isShort() {
		_ = j.Checkpoint() // the checkpointer reports one that keeps failing
	}
	id := t.next.file + 1
	var file vfs.File
	err := j.untilSpace(func() (err error) {
		file, err = j.space.nextSegment(id)
		return err
	})
	if err != nil {
		return err
	}
	old := t.file
	if err = j.writeAtTail(make([]byte, batchHeaderSize), linkNextSegment); err == nil {
		err = j.syncLog(old)
	}
	t.file, t.retired, t.syncs = file, append(t.retired, old), 0
	return err
}

// untilSpace repeats a write for as long as the disk is full, or the process has no
// descriptor left. Puts and connections are refused well before that, so it takes
// another program to get here.
func (j *Journal) untilSpace(write func() error) error {
	const retryEvery = 100 * time.Millisecond
	for {
		err := j.space.withReserve(write)
		if !vfs.IsFull(err) && !isOutOfDescriptors(err) {
			return err
		}
		j.RequestCheckpoint()
		select {
		case <-time.After(retryEvery):
		case <-j.closing:
			return err
		}
	}
}
