package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/vfs"
)

var firstPosition = position{file: 1, index: 1}

// openFormat reads the format file, first creating the store if there is none.
func openFormat(dir vfs.FS, segmentSize uint32) (format, error) {
	f, err := readFormat(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if used, err := holdsRecords(dir); err != nil || used {
		return f, cmp.Or[error](err, &DamageError{Path: dir.Path(formatName), Problem: "the file is missing"})
	}

	f = newFormat(segmentSize)
	return f, f.create(dir, nil, nil)
}

// create makes dir a store with an empty log and that checkpoint.
func (f format) create(dir vfs.FS, manifest []byte, needs map[FileID]int64) error {
	file, err := newSpace(Options{FS: dir}, f.segmentSize).newSegment(firstPosition.file)
	if err != nil {
		return err
	}
	file.Close()
	first := checkpoint{start: firstPosition, needs: needs, manifest: manifest}
	if err := vfs.WriteFile(dir, checkpointName, f.encodeCheckpoint(first)); err != nil {
		return err
	}
	// The format file comes last, so that a crash on the way leaves no store.
	return vfs.WriteFile(dir, formatName, f.text())
}

// holdsRecords tells a store that has lost its format file from one that was never finished.
func holdsRecords(dir vfs.FS) (bool, error) {
	sizes, err := listFiles(dir)
	if _, hasFirst := sizes[firstPosition.file]; err != nil || len(sizes) != 1 || !hasFirst {
		return len(sizes) > 0, err
	}
	segment, err := format{}.openSegment(dir, firstPosition.file)
	if err != nil {
		return false, err
	}
	defer segment.file.Close()
	start, err := segment.bytesAt(0, batchHeaderSize)
	return strings.Contains(string(start), batchMagic), err
}

// recover loads the checkpoint, replays the log after it, and readies the tail for writing.
func (j *Journal) recover() error {
	// A process that was killed may have left names that the disk does not hold yet.
	if err := j.fs.SyncDir(); err != nil {
		return err
	}
	saved, err := j.format.readCheckpoint(j.fs)
	if err != nil {
		return err
	}
	sizes, err := listFiles(j.fs)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(saved.needs)) {
		if _, ok := sizes[id]; !ok {
			return j.files.damage(id, 0, "the file is missing")
		}
	}
	if len(saved.manifest) > 0 {
		if err := j.state.Restore(saved.manifest); err != nil {
			return fmt.Errorf("load %s: %w", j.fs.Path(checkpointName), err)
		}
	}

	last, end, err := j.replay(saved.start)
	if err != nil {
		return err
	}
	j.tail = tail{file: last.file, next: end, unsealed: true}
	if err := j.endLog(last, end, sizes); err != nil {
		return err
	}
	if err := last.file.Sync(); err != nil {
		return err
	}
	j.synced.Store(end.index - 1)
	j.applied = end
	if end.offset%pageSize != 0 {
		// What was replayed is about to be served, so its page must not be written again.
		if j.commit(false, nil); j.Err() != nil {
			return j.Err()
		}
	}

	j.checkpoints.startFile.Store(uint32(saved.start.file))
	j.checkpoints.side = &Side{journal: j, id: slices.Max(append(slices.Collect(maps.Keys(sizes)), sideBit))}
	return j.tidy(saved)
}

// replay applies every whole batch from p on. It returns the open segment in
// which the log ends, and the position there.
func (j *Journal) replay(p position) (*segmentReader, position, error) {
	for {
		segment, err := j.format.openSegment(j.fs, p.file)
		if err != nil {
			return nil, p, err
		}
		if err = j.checkLength(segment, p); err == nil {
			p, err = j.replayBatches(segment, p)
		}
		if err == nil && p.file == segment.id {
			return segment, p, nil
		}
		// The process may have ended between writing the link and syncing it.
		if err == nil {
			err = segment.file.Sync()
		}
		segment.file.Close()
		if err != nil {
			return nil, p, err
		}
	}
}

func (j *Journal) checkLength(segment *segmentReader, p position) error {
	if segment.size < int64(max(j.format.segmentSize, p.offset)) {
		return j.files.damage(p.file, uint32(segment.size), "the file ends early")
	}
	return nil
}

// replayBatches returns the position after the segment's last whole batch.
func (j *Journal) replayBatches(segment *segmentReader, p position) (position, error) {
	for p.file == segment.id {
		header, records, ok, err := segment.batchAt(p)
		if !ok {
			return p, err
		}
		for _, record := range records {
			if err := j.state.Replay(record.payload, record.at); err != nil {
				return p, fmt.Errorf("replay %s at offset %d: %w", j.fs.Path(p.file.name()), record.at.Offset, err)
			}
			j.changes++
		}
		p = header.after(p)
	}
	return p, nil
}

// endLog decides what follows the last whole batch. It is damage if a later
// batch shows that the missing one had been synced. Otherwise it is a torn tail,
// which nobody was told about: that is set aside and erased.
func (j *Journal) endLog(last *segmentReader, end position, sizes map[FileID]int64) error {
	tornEnd, err := j.findTornEnd(last, end, sizes)
	if err != nil || tornEnd <= int64(end.offset) {
		return err
	}
	return j.setAside(last, end, tornEnd)
}

// findTornEnd returns how far the writes after end reach, or a DamageError.
func (j *Journal) findTornEnd(last *segmentReader, end position, sizes map[FileID]int64) (int64, error) {
	damage := j.files.damage(end.file, end.offset, "a batch that was synced has a wrong checksum")
	for id := range sizes {
		if id.isSide() || id <= end.file {
			continue
		}
		if _, written, err := j.firstBatch(id); err != nil || written {
			return 0, cmp.Or(err, damage)
		}
	}

	tornEnd := int64(end.offset)
	for from := tornEnd; ; {
		header, at, ok, err := last.nextHeader(from)
		if !ok {
			return tornEnd, err
		}
		if header.synced >= end.index {
			return 0, damage
		}
		from = int64(at.offset) + batchHeaderSize
		tornEnd = min(max(tornEnd, from+int64(header.length)), last.size)
	}
}

func (j *Journal) firstBatch(id FileID) (p position, found bool, err error) {
	segment, err := j.format.openSegment(j.fs, id)
	if err != nil {
		return p, false, err
	}
	defer segment.file.Close()
	_, p, found, err = segment.nextHeader(0)
	return p, found, err
}

func (j *Journal) setAside(last *segmentReader, end position, tornEnd int64) error {
	torn, err := last.bytesAt(int64(end.offset), tornEnd-int64(end.offset))
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s%d", tornPrefix, end.index)
	if err := j.space.withReserve(func() error { return vfs.WriteFile(j.fs, name, torn) }); err != nil {
		return err
	}
	j.logger.Warn("the log ended in a write that was never confirmed, which has been set aside",
		"id", "AMQ7229W", "file", j.fs.Path(name), "bytes", len(torn))
	clear(torn)
	_, err = last.file.WriteAt(torn, int64(end.offset))
	return err
}

// tidy deals with the files that an unclean end leaves behind.
func (j *Journal) tidy(saved checkpoint) error {
	sizes, err := j.fs.List()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		id, numbered := parseFileName(name)
		switch {
		case strings.HasPrefix(name, sparePrefix) && sizes[name] == j.space.segmentSize:
			j.space.addSpare(name)
		case strings.HasPrefix(name, sparePrefix), strings.HasSuffix(name, vfs.TempSuffix),
			numbered && !id.isSide() && id > j.tail.next.file:
			if err := j.fs.Remove(name); err != nil {
				return err
			}
		}
	}
	_, err = j.reclaim(saved)
	j.space.measure()
	return err
}
