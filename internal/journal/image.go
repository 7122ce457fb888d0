package journal

import (
	"io"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/vfs"
)

// Image is a store as of one checkpoint, kept still while the journal goes on.
// No disk space is reclaimed until it is closed.
type Image struct {
	journal    *Journal
	checkpoint []byte
	// Files make a store when written in this order.
	Files []ImageFile
}

// ImageFile is one file of an image.
type ImageFile struct {
	Name string
	// Length bytes have content. The rest, up to Size, are zeros.
	Length, Size int64
}

// Image returns the store with everything that is durable now.
func (j *Journal) Image() (*Image, error) {
	c := &j.checkpoints
	c.mu.Lock()
	defer c.mu.Unlock()
	saved, sizes, err := j.checkpointForImage()
	if err != nil {
		return nil, err
	}
	// A file is copied whole however little of it is needed, so move that little aside first.
	older := maps.Clone(sizes)
	maps.DeleteFunc(older, func(id FileID, _ int64) bool { return saved.needs[id] == 0 || id.isSide() || id >= saved.start.file })
	if sparse := pickVictims(older, saved.needs, j.space.segmentSize, true); len(sparse) > 0 {
		c.victims = sparse
		if saved, sizes, err = j.checkpointForImage(); err != nil {
			return nil, err
		}
	}

	image := &Image{journal: j, checkpoint: j.format.encodeCheckpoint(saved)}
	for _, id := range slices.Sorted(maps.Keys(saved.needs)) {
		if id != saved.start.file {
			image.Files = append(image.Files, ImageFile{id.name(), sizes[id], sizes[id]})
		}
	}
	logEnd, checkpointSize, formatSize := int64(saved.start.offset), int64(len(image.checkpoint)), int64(len(j.format.text()))
	image.Files = append(image.Files,
		ImageFile{saved.start.file.name(), logEnd, max(logEnd, int64(j.format.segmentSize))},
		ImageFile{checkpointName, checkpointSize, checkpointSize},
		ImageFile{formatName, formatSize, formatSize})
	c.images++
	return image, nil
}

func (j *Journal) checkpointForImage() (saved checkpoint, sizes map[FileID]int64, err error) {
	if err = j.checkpoint(true); err == nil {
		saved, err = j.format.readCheckpoint(j.fs)
	}
	if err == nil {
		sizes, err = listFiles(j.fs)
	}
	return saved, sizes, err
}

// ReadAt fills p from one of the image's files.
func (im *Image) ReadAt(name string, p []byte, offset int64) error {
	var whole []byte
	switch id, numbered := parseFileName(name); {
	case numbered:
		return im.journal.files.readAt(p, Location{File: id, Offset: uint32(offset)})
	case name == checkpointName:
		whole = im.checkpoint
	case name == formatName:
		whole = im.journal.format.text()
	}
	if offset < 0 || offset+int64(len(p)) > int64(len(whole)) {
		return io.ErrUnexpectedEOF
	}
	copy(p, whole[offset:])
	return nil
}

// CopyTo makes a store of the image in an empty directory. progress, if not
// nil, hears of the bytes copied, and can stop the copy with an error.
func (im *Image) CopyTo(dir vfs.FS, progress func(done, total int64) error) error {
	var done, total int64
	for _, file := range im.Files {
		total += file.Length
	}
	for _, file := range im.Files {
		err := file.Write(dir, func(p []byte, offset int64) error {
			if done += int64(len(p)); progress != nil {
				if err := progress(done, total); err != nil {
					return err
				}
			}
			return im.ReadAt(file.Name, p, offset)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Write makes the file in dir, durably and under its name only when whole. read supplies its content.
func (f ImageFile) Write(dir vfs.FS, read func(p []byte, offset int64) error) error {
	return vfs.Replace(dir, f.Name, func(file vfs.File) error {
		buffer := make([]byte, min(f.Length, scanBytes))
		for offset := int64(0); offset < f.Length; offset += int64(len(buffer)) {
			chunk := buffer[:min(int64(len(buffer)), f.Length-offset)]
			if err := read(chunk, offset); err != nil {
				return err
			}
			if _, err := file.WriteAt(chunk, offset); err != nil {
				return err
			}
		}
		if f.Size > f.Length {
			return file.Allocate(f.Size)
		}
		return nil
	})
}

// Close lets the journal reclaim space again. Call it once.
func (im *Image) Close() {
	c := &im.journal.checkpoints
	c.mu.Lock()
	defer c.mu.Unlock()
	c.images--
	c.forceNext = true
	im.journal.RequestCheckpoint()
}
