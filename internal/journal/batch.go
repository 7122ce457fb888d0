package journal

import (
	"encoding/binary"
	"hash/crc32"
)

// A log segment is a run of batches, and a batch a header and its records. A
// side file is a run of records alone. Integers are little-endian.
//
//	batch header                               record
//	 0  checksum of bytes 4 to 35               0  checksum of the rest
//	 4  magic                                   4  length of the payload
//	 8  where the next batch is                 8  payload
//	12  length of the records
//	16  checksum of their checksums
//	20  index, counting from 1
//	28  highest index known to be synced
const (
	batchHeaderSize  = 36
	recordHeaderSize = 8
	batchMagic       = "\xd7WBb"

	// pageSize is what a disk may rewrite as one. After a sync the log moves on
	// to a new page, so that no later write can tear confirmed data.
	pageSize = 4096
)

var le = binary.LittleEndian

// link says where the batch after this one starts.
type link uint32

const (
	linkAdjacent link = iota
	linkNextPage
	linkNextSegment
)

// position is where a batch starts, and the index it must have.
type position struct {
	file   FileID
	offset uint32
	index  uint64
}

type batchHeader struct {
	link   link
	length uint32
	digest uint32
	index  uint64
	synced uint64
}

// after returns the position that follows the batch at p.
func (h batchHeader) after(p position) position {
	next := position{file: p.file, offset: p.offset + batchHeaderSize + h.length, index: p.index + 1}
	switch h.link {
	case linkNextPage:
		next.offset = alignToPage(next.offset)
	case linkNextSegment:
		next.file, next.offset = p.file+1, 0
	}
	return next
}

func alignToPage(offset uint32) uint32 { return (offset + pageSize - 1) &^ (pageSize - 1) }

// sealBatch fills in the checksums and the header of a batch that will be written at p.
func (f format) sealBatch(batch []byte, p position, link link, synced uint64) batchHeader {
	h := batchHeader{link: link, length: uint32(len(batch) - batchHeaderSize), index: p.index, synced: synced}
	for at := uint32(batchHeaderSize); at < uint32(len(batch)); {
		record := batch[at : at+recordHeaderSize+le.Uint32(batch[at+4:])]
		f.sealRecord(record, p.file, p.offset+at)
		h.digest = crc32.Update(h.digest, castagnoli, record[:4])
		at += uint32(len(record))
	}
	copy(batch[4:], batchMagic)
	le.PutUint32(batch[8:], uint32(h.link))
	le.PutUint32(batch[12:], h.length)
	le.PutUint32(batch[16:], h.digest)
	le.PutUint64(batch[20:], h.index)
	le.PutUint64(batch[28:], h.synced)
	le.PutUint32(batch, f.checksum(p.file, p.offset, batch[4:batchHeaderSize]))
	return h
}

// parseHeader reads the batch header that data starts with, if there is one.
func (f format) parseHeader(data []byte, file FileID, offset uint32) (batchHeader, bool) {
	if len(data) < batchHeaderSize || string(data[4:8]) != batchMagic ||
		le.Uint32(data) != f.checksum(file, offset, data[4:batchHeaderSize]) {
		return batchHeader{}, false
	}
	h := batchHeader{
		link:   link(le.Uint32(data[8:])),
		length: le.Uint32(data[12:]),
		digest: le.Uint32(data[16:]),
		index:  le.Uint64(data[20:]),
		synced: le.Uint64(data[28:]),
	}
	return h, h.link <= linkNextSegment
}

// framed is a verified record.
type framed struct {
	payload []byte
	at      Location
}

// parseRecords verifies the records of the batch at p and appends them to dst.
func (f format) parseRecords(dst []framed, data []byte, h batchHeader, p position) ([]framed, bool) {
	var digest uint32
	offset := p.offset + batchHeaderSize
	for len(data) > 0 {
		record, ok := f.parseRecord(data, p.file, offset)
		if !ok {
			return dst, false
		}
		dst = append(dst, record)
		digest = crc32.Update(digest, castagnoli, data[:4])
		data, offset = data[record.at.Size:], offset+record.at.Size
	}
	return dst, digest == h.digest
}

// Frame appends what encode appends as a record, unless that is nothing. Its
// checksum waits until it has a place.
func Frame(b []byte, encode func([]byte) []byte) []byte {
	start := len(b)
	if b = encode(append(b, make([]byte, recordHeaderSize)...)); len(b) == start+recordHeaderSize {
		return b[:start]
	}
	le.PutUint32(b[start+4:], uint32(len(b)-start-recordHeaderSize))
	return b
}

func (f format) sealRecord(record []byte, file FileID, offset uint32) {
	le.PutUint32(record, f.checksum(file, offset, record[4:]))
}

// parseRecord reads the record that data starts with, if there is one.
func (f format) parseRecord(data []byte, file FileID, offset uint32) (framed, bool) {
	if len(data) < recordHeaderSize {
		return framed{}, false
	}
	size := recordHeaderSize + int64(le.Uint32(data[4:]))
	if size > int64(len(data)) || le.Uint32(data) != f.checksum(file, offset, data[4:size]) {
		return framed{}, false
	}
	return framed{payload: data[recordHeaderSize:size:size], at: Location{file, offset, uint32(size)}}, true
}
