package journal

import (
	"bytes"
	"maps"
	"slices"

	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/internal/vfs"
)

// checkpoint is the content of the checkpoint file.
//
// The file has two equal halves, so that a salvage finds one whole. Each is a
// copy of the format file, and then a record with these fields in order.
type checkpoint struct {
	start    position         // where replay begins
	needs    map[FileID]int64 // the live bytes in each file that manifest refers to
	manifest []byte
}

func (f format) encodeCheckpoint(c checkpoint) []byte {
	record := Frame(nil, func(b []byte) []byte {
		b = v.AppendUint(b, c.start.file)
		b = v.AppendUint(b, c.start.offset)
		b = v.AppendUint(b, c.start.index)
		b = v.AppendCount(b, len(c.needs))
		for _, id := range slices.Sorted(maps.Keys(c.needs)) {
			b = v.AppendInt(v.AppendUint(b, id), c.needs[id])
		}
		return append(b, c.manifest...)
	})
	f.sealRecord(record, 0, 0)
	return slices.Concat(f.text(), record, f.text(), record)
}

// parseCheckpoint reads the half that data starts with.
func (f format) parseCheckpoint(data []byte) (checkpoint, bool) {
	data, _ = bytes.CutPrefix(data, f.text())
	record, ok := f.parseRecord(data, 0, 0)
	r := v.NewReader(record.payload)
	c := checkpoint{start: position{FileID(r.Uint()), uint32(r.Uint()), r.Uint()}, needs: map[FileID]int64{}}
	for range r.Count() {
		id := FileID(r.Uint())
		c.needs[id] = r.Int()
	}
	c.manifest = r.Rest()
	return c, ok && r.Err() == nil
}

func (f format) readCheckpoint(fs vfs.FS) (checkpoint, error) {
	data, err := vfs.ReadFile(fs, checkpointName)
	if err != nil {
		return checkpoint{}, missingAsDamage(err, fs.Path(checkpointName))
	}
	half := len(data) / 2
	c, ok := f.parseCheckpoint(data)
	if !ok || !bytes.Equal(data[:half], data[half:]) {
		return checkpoint{}, &DamageError{
			Path: fs.Path(checkpointName), Problem: "its checksum is wrong, or the format file beside it has changed",
		}
	}
	return c, nil
}
