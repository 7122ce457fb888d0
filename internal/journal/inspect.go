package journal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/vfs"
)

// Inspector is a State that can go on after damage.
type Inspector interface {
	State
	// Skip takes the place of Replay for records that cannot be trusted. If they
	// appear to be just one, payload is what is left of it, and otherwise nil.
	Skip(payload []byte, at Location)
}

// Inspection reads a store that may be damaged, and never writes to it. Of its
// Journal only Read may be used.
type Inspection struct {
	*Journal
	// Damage lists what was found wrong with the checkpoint and the log after it.
	Damage []error
	// Blind means that no checkpoint was left, nor the log from its beginning.
	Blind bool

	saved checkpoint
	sizes map[FileID]int64
}

// Inspect finds a store's format and checkpoint, in whichever copy is whole.
func Inspect(fs vfs.FS) (*Inspection, error) {
	sizes, err := listFiles(fs)
	if err != nil {
		return nil, err
	}
	in := &Inspection{sizes: sizes}
	f, err := readFormat(fs)
	if err = missingAsDamage(err, fs.Path(formatName)); err == nil {
		in.saved, err = f.readCheckpoint(fs)
	}
	if err != nil && !isDamage(err) {
		return nil, err
	}
	if err != nil {
		in.Damage = append(in.Damage, err)
		if f, err = in.findCheckpoint(fs, f); err != nil {
			return nil, err
		}
	}
	in.Journal = newJournal(Options{FS: fs, Logger: slog.New(slog.DiscardHandler)}, f)
	in.refusal = errors.New("the store is open for inspection only")
	return in, nil
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*DamageError](err)
	return ok
}

// findCheckpoint tries each half of the checkpoint file with the format that it carries.
func (in *Inspection) findCheckpoint(fs vfs.FS, fromFile format) (format, error) {
	data, _ := vfs.ReadFile(fs, checkpointName) // its absence has been reported
	opening := []byte("waybill store format ")
	for _, half := range [][]byte{data, data[max(bytes.LastIndex(data, opening), 0):], data[len(data)/2:]} {
		if f, err := parseFormat(fs, half); err == nil {
			if saved, ok := f.parseCheckpoint(half); ok {
				in.saved = saved
				return f, nil
			}
		}
	}
	if fromFile == (format{}) {
		return fromFile, fmt.Errorf("%s is not a store, or has lost both its format file and its checkpoint", fs.Path(""))
	}
	_, hasBeginning := in.sizes[firstPosition.file]
	in.saved, in.Blind = checkpoint{start: firstPosition}, !hasBeginning
	return fromFile, nil
}

// Files returns the numbered files.
func (in *Inspection) Files() []FileID { return slices.Sorted(maps.Keys(in.sizes)) }

// Load gives state the checkpoint, and all of the log after it that is whole.
func (in *Inspection) Load(state Inspector) error {
	in.state = state
	if in.Blind {
		return nil
	}
	if len(in.saved.manifest) > 0 {
		if err := state.Restore(in.saved.manifest); err != nil {
			return err
		}
	}
	for p, more := in.saved.start, true; more; {
		var err error
		if p, more, err = in.loadSegment(state, p); err != nil {
			return err
		}
	}
	return nil
}

// loadSegment replays from p until the segment ends or is damaged, and says where to go on.
func (in *Inspection) loadSegment(state Inspector, p position) (next position, more bool, err error) {
	segment, err := in.format.openSegment(in.fs, p.file)
	if isDamage(err) {
		in.Damage = append(in.Damage, err)
		state.Skip(nil, Location{File: p.file, Offset: p.offset})
		return in.resumeAfter(p.file)
	}
	if err != nil {
		return p, false, err
	}
	defer segment.file.Close()

	if p, err = in.replayBatches(segment, p); err != nil || p.file != segment.id {
		return p, true, err
	}
	_, err = in.findTornEnd(segment, p, in.sizes)
	if err = cmp.Or(err, in.checkLength(segment, p)); !isDamage(err) {
		return p, false, err
	}
	in.Damage = append(in.Damage, err)
	return in.skipDamage(state, segment, p)
}

// skipDamage replays the records that are whole between p and the next batch.
func (in *Inspection) skipDamage(state Inspector, segment *segmentReader, p position) (next position, more bool, err error) {
	_, next, more, err = segment.nextHeader(int64(p.offset) + 1)
	if err != nil {
		return p, false, err
	}
	from, to := int64(p.offset)+batchHeaderSize, segment.size
	if more {
		to = int64(next.offset)
	}
	data, err := segment.bytesAt(int64(p.offset), batchHeaderSize)
	if err != nil {
		return p, false, err
	}
	header, headerWhole := in.format.parseHeader(data, p.file, p.offset)
	if headerWhole {
		to = min(to, from+int64(header.length))
	}
	if err = segment.scan(from, to, state.Replay, state.Skip); err != nil {
		return p, false, err
	}
	if !more {
		next, more, err = in.resumeAfter(p.file)
	}
	if !more || next.index != p.index+1 {
		state.Skip(nil, Location{File: p.file, Offset: uint32(to)}) // whole batches are missing
	}
	return next, more, err
}

// resumeAfter returns the first batch in any later segment.
func (in *Inspection) resumeAfter(file FileID) (position, bool, error) {
	for _, id := range in.Files() {
		if id.isSide() || id <= file {
			continue
		}
		if p, found, err := in.firstBatch(id); found || err != nil {
			return p, found, err
		}
	}
	return position{}, false, nil
}

// Scan visits every whole record of a file, whether or not anything refers to it.
func (in *Inspection) Scan(id FileID, visit func(payload []byte, at Location) error) error {
	segment, err := in.format.openSegment(in.fs, id)
	if isDamage(err) {
		return nil // whoever needs the file reports that
	}
	if err != nil {
		return err
	}
	defer segment.file.Close()
	return segment.scan(0, segment.size, visit, func([]byte, Location) {})
}

// scan finds the records between two offsets, wherever they start. skip hears
// of each stretch between them that is not padding or a batch header.
func (s *segmentReader) scan(from, to int64, visit func([]byte, Location) error, skip func([]byte, Location)) error {
	data, err := s.bytesAt(from, max(to-from, 0))
	if err != nil {
		return err
	}
	// Noise can look like a long record at every byte. Checking those is given a
	// budget, and then only short ones are tried until a record is found.
	const shortRecord, budgetFactor = 4 << 10, 16
	budget, junkStart := budgetFactor*len(data), 0
	endJunk := func(end int) {
		junk := data[junkStart:end]
		at := Location{File: s.id, Offset: uint32(from) + uint32(junkStart), Size: uint32(len(junk))}
		if len(junk) > recordHeaderSize && int(le.Uint32(junk[4:])) == len(junk)-recordHeaderSize {
			skip(junk[recordHeaderSize:], at)
		} else if len(bytes.Trim(junk, "\x00")) > 0 {
			skip(nil, at)
		}
	}
	for at := 0; at+recordHeaderSize < len(data); {
		offset, length := uint32(from)+uint32(at), int(le.Uint32(data[at+4:]))
		if _, ok := s.format.parseHeader(data[at:], s.id, offset); ok {
			endJunk(at)
			at, junkStart = at+batchHeaderSize, at+batchHeaderSize
			continue
		}
		if length > 0 && length < len(data)-at && (length <= max(budget, shortRecord) || at == junkStart) {
			if record, ok := s.format.parseRecord(data[at:], s.id, offset); ok {
				endJunk(at)
				if err := visit(record.payload, record.at); err != nil {
					return err
				}
				at += int(record.at.Size)
				junkStart = at
				continue
			}
			budget -= length
		}
		at++
	}
	endJunk(len(data))
	return nil
}

// WriteStore makes a new store in an empty directory. fill puts its records in
// side files, and returns the state that refers to them.
func (in *Inspection) WriteStore(dir vfs.FS, fill func(*Side) (Snapshot, error)) error {
	fresh := newJournal(Options{FS: dir, Logger: in.logger}, newFormat(in.format.segmentSize))
	side := &Side{journal: fresh, id: sideBit}
	defer side.close()

	snapshot, err := fill(side)
	if err != nil {
		return err
	}
	manifest, needs, err := snapshot.Write(side)
	if err = cmp.Or(err, side.sync()); err != nil {
		return err
	}
	return fresh.format.create(dir, manifest, needs)
}

// Close closes the files.
func (in *Inspection) Close() error {
	in.files.close()
	return nil
}
