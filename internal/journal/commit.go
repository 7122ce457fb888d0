package journal

import (
	"fmt"
	"time"

	"github.com/waybillmq/waybill/internal/vfs"
)

// The commit path keeps three rules:
//
//   - A record hears Durable only after it and every earlier record are synced.
//   - No timer delays a record that someone waits for. What arrives during one
//     sync goes into the next.
//   - Appending never waits for the disk, so callers may hold their own locks.

const (
	writeBytes       = 256 << 10 // Throttle writes the open batch from this size
	maxUnsyncedBytes = 16 << 20  // and waits for the disk from this one
)

// Urgency says whether anyone waits for a record.
type Urgency bool

// A Lazy record is synced with the next Urgent one, or within a few milliseconds.
const (
	Lazy   Urgency = false
	Urgent Urgency = true
)

type pending struct {
	record Record
	at     Location // relative to its batch until that is written
}

// Append adds a record to the log. It has encoded the record when it returns.
func (j *Journal) Append(record Record, urgency Urgency) {
	j.add(func(b []byte) []byte { return Frame(b, record.AppendTo) }, record, urgency)
}

// Note adds a lazy record whose effect the caller has already applied. Only a
// replay sees it again.
func (j *Journal) Note(encode func([]byte) []byte) {
	j.add(func(b []byte) []byte { return Frame(b, encode) }, nil, Lazy)
}

// add appends framed records. record, which may be nil, hears of their fate.
func (j *Journal) add(appendFramed func([]byte) []byte, record Record, urgency Urgency) {
	j.mu.Lock()
	if err := j.refusal; err != nil {
		j.mu.Unlock()
		if record != nil {
			record.Durable(Location{}, err)
		}
		return
	}
	start := len(j.batch)
	j.batch = appendFramed(j.batch)
	size := len(j.batch) - start
	j.unsynced.Add(int64(size))
	if record != nil {
		j.waiting = append(j.waiting, pending{record, Location{Offset: uint32(start), Size: uint32(size)}})
	}
	if j.armed = true; urgency == Urgent {
		j.requestCommit()
	} else {
		j.turns.lazy.set()
	}
	j.mu.Unlock()
}

// Flush hands all appended records to the operating system. They then outlast
// the process, though not yet a loss of power.
func (j *Journal) Flush() error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	return j.writeBatch(linkAdjacent, false)
}

// Throttle keeps the memory for unsynced records bounded. Call it, holding no
// lock, after appending something that may be large.
func (j *Journal) Throttle() {
	if j.unsynced.Load() < writeBytes {
		return
	}
	j.mu.Lock()
	large := len(j.batch) >= writeBytes
	for j.unsynced.Load() >= maxUnsyncedBytes && j.refusal == nil {
		j.requestCommit()
		j.progress.Wait()
	}
	j.mu.Unlock()
	if large {
		_ = j.Flush() // the records hear of a failure themselves
	}
}

// Sync waits until everything appended so far is durable and applied.
func (j *Journal) Sync() error { return AwaitBarrier(j.Append) }

// AwaitBarrier appends a record that stores nothing, and waits for its turn.
func AwaitBarrier(appendRecord func(Record, Urgency)) error {
	done := make(barrier, 1)
	appendRecord(done, Urgent)
	return <-done
}

type barrier chan error

func (barrier) AppendTo(b []byte) []byte        { return b }
func (b barrier) Durable(_ Location, err error) { b <- err }

// commit syncs all that was appended, tells its records, and appends their
// errands to dst. With seal, it also records the sync before this one, so that
// damage to those batches cannot be taken for a torn tail. The caller has the turn.
func (j *Journal) commit(seal bool, dst []Errand) []Errand {
	j.writeMu.Lock()
	err := j.writeBatch(linkNextPage, seal && j.tail.unsealed)
	round := j.tail.endRound(j.spareRound)
	j.needsSeal = j.tail.unsealed
	j.writeMu.Unlock()

	if err == nil && round.next.index-1 > j.synced.Load() {
		err = j.syncRound(round)
	}
	for _, file := range round.retired {
		file.Close()
	}

	j.applyMu.Lock()
	if err == nil {
		j.synced.Store(round.next.index - 1)
		j.applied = round.next
	}
	if round.bytes > 0 {
		j.changes++
	}
	j.errands.open()
	for _, p := range round.written {
		p.record.Durable(p.at, err)
	}
	dst = j.errands.close(dst)
	j.applyMu.Unlock()

	if j.unsynced.Add(-round.bytes)+round.bytes >= maxUnsyncedBytes {
		j.mu.Lock()
		j.progress.Broadcast()
		j.mu.Unlock()
	}
	if len(round.retired) > 0 {
		j.maybeRequestCheckpoint(round.next.file)
	}
	clear(round.written)
	j.spareRound = round.written[:0]
	return dst
}

// syncRound also keeps a running mean of how long a sync takes.
func (j *Journal) syncRound(r round) error {
	file, start := r.file, time.Now()
	if j.isBrief(r.bytes) {
		file = vfs.Brief(file)
	}
	err := j.syncLog(file)
	const weight = 8
	j.syncTime.Add((int64(time.Since(start)) - j.syncTime.Load()) / weight)
	return err
}

func (j *Journal) failWith(action string, err error) error {
	j.Abort(fmt.Errorf("cannot %s the journal: %w", action, err))
	return j.Err()
}
