package journal

import "github.com/waybillmq/waybill/internal/vfs"

// Side appends records to side files. They can be read after Flush, and are
// durable with the checkpoint that refers to them. After an error, the records
// appended since the last good Flush are lost.
type Side struct {
	journal *Journal
	id      FileID   // the file being written, or else the last one used
	file    vfs.File // nil between files
	offset  uint32   // where buffer goes
	buffer  []byte
	dirty   bool // something awaits a sync
}

// Append adds a record and says where it is.
func (s *Side) Append(payload []byte) (Location, error) {
	format := s.journal.format
	if s.file == nil || s.offset >= format.segmentSize {
		if err := s.nextFile(); err != nil {
			return Location{}, err
		}
	}
	start := len(s.buffer)
	s.buffer = Frame(s.buffer, func(b []byte) []byte { return append(b, payload...) })
	at := Location{File: s.id, Offset: s.offset + uint32(start), Size: uint32(len(s.buffer) - start)}
	format.sealRecord(s.buffer[start:], at.File, at.Offset)

	if len(s.buffer) >= min(writeBytes, int(format.segmentSize)) {
		return at, s.Flush()
	}
	return at, nil
}

// Flush makes the appended records readable.
func (s *Side) Flush() error {
	if len(s.buffer) == 0 {
		return nil
	}
	err := s.journal.space.withReserve(func() error {
		_, err := s.file.WriteAt(s.buffer, int64(s.offset))
		return err
	})
	s.offset += uint32(len(s.buffer))
	s.buffer, s.dirty = s.buffer[:0], true
	return err
}

func (s *Side) nextFile() error {
	if err := s.sync(); err != nil {
		return err
	}
	s.close()
	s.id, s.offset = s.id+1, 0
	return s.journal.space.withReserve(func() (err error) {
		s.file, err = s.journal.fs.Create(s.id.name())
		return err
	})
}

// sync makes all records durable. If it fails, the state may already refer to
// records that are lost, so the whole journal fails and the next start goes
// back to the last checkpoint.
func (s *Side) sync() error {
	if err := s.Flush(); err != nil || !s.dirty {
		return err
	}
	if err := s.file.Sync(); err != nil {
		return s.journal.failWith("sync", err)
	}
	if err := s.journal.fs.SyncDir(); isOutOfDescriptors(err) {
		return err
	} else if err != nil {
		return s.journal.failWith("sync", err)
	}
	s.offset, s.buffer, s.dirty = alignToPage(s.offset), nil, false
	return nil
}

func (s *Side) close() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}
