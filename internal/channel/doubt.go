package channel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// A batch in doubt is a prepared branch. It holds the gets from the transmission
// queue and the record that is right once they commit, and its XID describes it.
func batchXID(p pair, batch sequence.Batch) qmgr.XID {
	return qmgr.XID{Format: qmgr.BatchFormat, Global: p.channel, Branch: string(batch.Append(v.AppendBytes(nil, p.partner)))}
}

// doubt is a sender's unconfirmed batches, oldest first. They are all for one partner.
type doubt struct {
	partner string
	batches []sequence.Batch
	units   []*qmgr.Unit
}

func (s *Service) doubt(channel string) (d doubt) {
	units := map[sequence.Batch]*qmgr.Unit{}
	for _, xid := range s.conn.Recover() {
		if xid.Format != qmgr.BatchFormat || xid.Global != channel {
			continue
		}
		// It can be gone only if the channel is running, and the caller just looking.
		if unit, err := s.conn.Branch(xid); err == nil {
			r := v.NewReader([]byte(xid.Branch))
			d.partner = r.Text()
			units[sequence.ReadBatch(r)] = unit
		}
	}
	d.batches = slices.SortedFunc(maps.Keys(units), func(a, b sequence.Batch) int { return cmp.Compare(a.End.Total, b.End.Total) })
	for _, batch := range d.batches {
		d.units = append(d.units, units[batch])
	}
	return d
}

// settle commits the oldest n batches and backs out the others. It works inwards
// from both ends, so that what a crash leaves is still a chain.
func (s *Service) settle(units []*qmgr.Unit, n int) error {
	if err := s.core.CommitAll(units[:n]); err != nil {
		return err
	}
	for _, unit := range slices.Backward(units[n:]) {
		if err := unit.BackOut(); err != nil {
			return err
		}
	}
	return nil
}
