package channel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/object"
)

// Status returns a channel's saved status with each partner that it has met, or
// its current status: that of each running end, or that it is stopped.
func (s *Service) Status(def object.Definition, saved bool) (all []object.ChannelStatus) {
	for _, a := range s.agentsOf(def.Name) {
		all = append(all, a.snapshot())
	}
	if stopped := def.Int(object.Stopped) == object.Yes; saved {
		all = s.savedStatus(def, all)
	} else if len(all) == 0 && stopped {
		all = []object.ChannelStatus{{State: object.ChannelStopped, Address: def.Text(object.ConnectionName)}}
	}

	doubt := s.doubt(def.Name)
	for i := range all {
		status := &all[i]
		if status.Partner == "" {
			status.Partner = cmp.Or(doubt.partner, s.latestPartner(def.Name))
		}
		standing := sequence.Standing{Ledger: s.record(pair{def.Name, status.Partner}).Ledger}
		if status.Partner == doubt.partner {
			// A running sender may have committed some since they were listed.
			standing.InDoubt = slices.DeleteFunc(doubt.batches, func(b sequence.Batch) bool { return b.End.Total <= standing.Last.Total })
		}
		status.Last, status.Current, status.InDoubt = batchStatus(standing.Last), batchStatus(standing.Tip()), standing.Unconfirmed()
	}
	return all
}

func batchStatus(p sequence.Position) object.BatchStatus {
	return object.BatchStatus{LUWID: p.LUWID.String(), Sequence: p.Number}
}

func (s *Service) savedStatus(def object.Definition, current []object.ChannelStatus) (all []object.ChannelStatus) {
	for _, partner := range s.partners(ledgerRow, def.Name) {
		status := object.ChannelStatus{Partner: partner, Address: s.record(pair{def.Name, partner}).address}
		if i := slices.IndexFunc(current, func(c object.ChannelStatus) bool { return c.Partner == partner }); i >= 0 {
			status.State = current[i].State
		} else if def.Int(object.Stopped) == object.Yes {
			status.State = object.ChannelStopped
		}
		all = append(all, status)
	}
	return all
}

// latestPartner returns the partner of a channel's newest batch, if it has met any.
func (s *Service) latestPartner(channel string) string {
	partners := s.partners(ledgerRow, channel)
	if len(partners) == 0 {
		return ""
	}
	return slices.MaxFunc(partners, func(a, b string) int {
		return s.record(pair{channel, a}).Last.Time.Compare(s.record(pair{channel, b}).Last.Time)
	})
}

// Problems returns what last kept a channel from moving messages, with each
// partner for which it has not worked since.
func (s *Service) Problems(channel string) (all []object.ChannelProblem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, end := range slices.SortedFunc(maps.Keys(s.problems), comparePairs) {
		if end.channel == channel {
			all = append(all, *s.problems[end])
		}
	}
	return all
}

func comparePairs(a, b pair) int {
	return cmp.Or(cmp.Compare(a.channel, b.channel), cmp.Compare(a.partner, b.partner))
}
