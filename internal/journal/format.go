package journal

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/waybillmq/waybill/internal/vfs"
)

// FormatVersion is the store format that this release writes. It covers the
// records that the journal carries as well as its own framing.
const FormatVersion = 1

// The files of a store, beside the numbered ones of FileID.
const (
	formatName     = "format"
	checkpointName = "checkpoint"
	reserveName    = "reserve"
	sparePrefix    = "spare-"
	tornPrefix     = "torn-"
)

// FileID names a log segment or a side file. No id of a log segment that held records is used twice.
type FileID uint32

// sideBit marks side files, which hold index pages and the records that
// reclaiming moved. They are local to a node and no part of the log.
const sideBit FileID = 1 << 31

func (id FileID) isSide() bool { return id&sideBit != 0 }

func (id FileID) name() string {
	if id.isSide() {
		return fmt.Sprintf("%010d.side", id&^sideBit)
	}
	return fmt.Sprintf("%010d.log", id)
}

func parseFileName(name string) (FileID, bool) {
	digits, kind, _ := strings.Cut(name, ".")
	number, err := strconv.ParseUint(digits, 10, 31)
	id := FileID(number)
	if kind == "side" {
		id |= sideBit
	}
	return id, err == nil && id.name() == name
}

// Location says where a record is. The zero value is no record.
type Location struct {
	File   FileID
	Offset uint32
	Size   uint32 // with the record's header
}

// format is what never changes in a store. It is kept as text, so that any
// release, and any person, can read the version.
type format struct {
	segmentSize uint32
	// secret salts every checksum, so that a message body cannot pass for a record.
	secret uint64
}

const formatLayout = "waybill store format %d\nsegment size %d\nsalt %016x\n"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func newFormat(segmentSize uint32) format {
	var secret [8]byte
	_, _ = rand.Read(secret[:]) // never fails
	return format{segmentSize: segmentSize, secret: binary.LittleEndian.Uint64(secret[:])}
}

func (f format) text() []byte {
	return fmt.Appendf(nil, formatLayout, FormatVersion, f.segmentSize, f.secret)
}

func readFormat(fs vfs.FS) (format, error) {
	text, err := vfs.ReadFile(fs, formatName)
	if err != nil {
		return format{}, err
	}
	return parseFormat(fs, text)
}

// parseFormat reads the format that text starts with.
func parseFormat(fs vfs.FS, text []byte) (format, error) {
	const longest = 128
	var f format
	var version int
	_, err := fmt.Sscanf(string(text[:min(len(text), longest)]), formatLayout, &version, &f.segmentSize, &f.secret)
	if version > FormatVersion {
		return format{}, fmt.Errorf("the store %s has format %d, and this Waybill reads formats up to %d: "+
			"run the newer release that wrote it; nothing was changed", fs.Path(""), version, FormatVersion)
	}
	if err != nil || version < 1 || f.segmentSize < pageSize {
		return format{}, &DamageError{Path: fs.Path(formatName), Problem: "it does not describe a store"}
	}
	return f, nil
}

// checksum binds data to its store, file and offset. What a recycled file held
// before therefore never verifies.
func (f format) checksum(file FileID, offset uint32, data []byte) uint32 {
	const spread = 0x9E3779B97F4A7C15
	seed := (f.secret ^ uint64(file)<<32 ^ uint64(offset)) * spread
	return crc32.Update(uint32(seed>>32), castagnoli, data)
}

// DamageError reports stored bytes that are not what was written.
type DamageError struct {
	Path    string
	Offset  int64
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged at offset %d: %s", e.Path, e.Offset, e.Problem)
}
