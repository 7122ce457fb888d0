package store

import (
	"testing"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
)

type rawRecord []byte

func (r rawRecord) AppendTo(b []byte) []byte      { return append(b, r...) }
func (rawRecord) Durable(journal.Location, error) {}

// FuzzRecovery writes a record with a good checksum and any content, overwrites
// part of a file, and starts. That may fail, but not panic or hang.
func FuzzRecovery(f *testing.F) {
	body := (&bodyRecord{id: 9, message: numbered(9, 4)}).AppendTo(nil)
	f.Add(body, uint8(0), uint16(40), []byte{1})
	f.Add([]byte{kindChange, stepRemove, 1, 0, 1, stepRow, 1, 1, 'k', 1, 'v'}, uint8(1), uint16(0), []byte{})
	f.Add([]byte{kindDeliveries, 1, 0, 1, 2, 1, 7}, uint8(2), uint16(70), []byte{0xff, 0xff})
	f.Add([]byte{kindPrepare, 1, 'x', stepRemove, 1, 0, 2, stepSend, 1, 'p', 2}, uint8(3), uint16(21), []byte("9"))
	f.Fuzz(func(t *testing.T, record []byte, file uint8, offset uint16, noise []byte) {
		r := newRig(t)
		r.putRange(1, 3, 10)
		r.checkpoint()
		r.putRange(4, 4, 10)
		r.store.journal.Append(rawRecord(record), journal.Urgent)
		r.must(r.store.journal.Sync())
		r.kill()
		names := []string{"0000000001.log", "0000000001.side", "checkpoint", "format"}
		r.disk.Damage(names[int(file)%len(names)], func(data []byte) []byte {
			copy(data[int(offset)%len(data):], noise)
			return data
		})

		_, _ = Salvage(r.disk.Mount(), simdisk.New(2).Mount(), nil)
		if r.open() == nil && r.queue != nil {
			_, _ = browseNumbers(r.queue)
		}
	})
}
