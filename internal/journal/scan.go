package journal

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"github.com/waybillmq/waybill/internal/vfs"
)

// scanBytes is how much of a segment is read at a time.
const scanBytes = 512 << 10

// segmentReader reads the batches of one segment through a reused window.
type segmentReader struct {
	format format
	id     FileID
	file   vfs.File
	size   int64

	window      []byte
	windowStart int64
	records     []framed
}

func (f format) openSegment(fs vfs.FS, id FileID) (*segmentReader, error) {
	file, err := fs.Open(id.name())
	if err != nil {
		return nil, missingAsDamage(err, fs.Path(id.name()))
	}
	size, err := file.Size()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &segmentReader{format: f, id: id, file: file, size: size}, nil
}

func missingAsDamage(err error, path string) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &DamageError{Path: path, Problem: "the file is missing"}
	}
	return err
}

// bytesAt returns n bytes, or fewer where the file ends. They last until the next call.
func (s *segmentReader) bytesAt(offset, n int64) ([]byte, error) {
	offset = min(offset, s.size)
	n = min(n, s.size-offset)
	if offset < s.windowStart || offset+n > s.windowStart+int64(len(s.window)) {
		length := min(max(n, scanBytes), s.size-offset)
		if int64(cap(s.window)) < length {
			s.window = make([]byte, length)
		}
		s.window, s.windowStart = s.window[:length], offset
		if _, err := io.ReadFull(io.NewSectionReader(s.file, offset, length), s.window); err != nil {
			s.window = nil
			return nil, err
		}
	}
	return s.window[offset-s.windowStart:][:n], nil
}

// batchAt returns the whole batch at p, or false if none is there. Its records
// last until the next call.
func (s *segmentReader) batchAt(p position) (h batchHeader, records []framed, ok bool, err error) {
	data, err := s.bytesAt(int64(p.offset), batchHeaderSize)
	if err != nil {
		return h, nil, false, err
	}
	if h, ok = s.format.parseHeader(data, s.id, p.offset); !ok || h.index != p.index {
		return h, nil, false, nil
	}
	if data, err = s.bytesAt(int64(p.offset)+batchHeaderSize, int64(h.length)); err != nil {
		return h, nil, false, err
	}
	s.records, ok = s.format.parseRecords(s.records[:0], data, h, p)
	return h, s.records, ok && len(data) == int(h.length), nil
}

// nextHeader finds the first batch header at or after offset, wherever it is.
func (s *segmentReader) nextHeader(offset int64) (h batchHeader, p position, ok bool, err error) {
	const magicOffset, stride = 4, scanBytes / 8
	for offset+batchHeaderSize <= s.size {
		data, err := s.bytesAt(offset, stride)
		if err != nil {
			return h, p, false, err
		}
		found := bytes.Index(data[magicOffset:], []byte(batchMagic))
		if found < 0 {
			offset += stride - batchHeaderSize
			continue
		}
		offset += int64(found)
		if data, err = s.bytesAt(offset, batchHeaderSize); err != nil {
			return h, p, false, err
		}
		if h, ok = s.format.parseHeader(data, s.id, uint32(offset)); ok {
			return h, position{s.id, uint32(offset), h.index}, true, nil
		}
		offset++
	}
	return h, p, false, nil
}
