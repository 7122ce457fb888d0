package channel

import (
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// rowKind starts the key of a row in qmgr.ChannelTable. The channel's name, a
// blank and the partner's name follow.
type rowKind string

const (
	// originRow holds the queue manager's own Identity.
	originRow rowKind = "o"
	// ledgerRow holds a record, for each partner.
	ledgerRow rowKind = "l"
	// resetRow holds the number of a pending reset. Without a partner, it is for
	// the first that has none of its own.
	resetRow rowKind = "r"
	// deletedRow holds when a channel that had carried messages was deleted.
	deletedRow rowKind = "d"
	// resolvedRow marks a sender that was resolved by hand.
	resolvedRow rowKind = "h"
	// runningRow marks a sender that is to resume after a restart.
	runningRow rowKind = "w"
	// heldRow marks a channel that a restore stopped, and nobody has enabled since.
	heldRow rowKind = "s"
)

var mark = []byte{1}

// pair names a channel together with the queue manager at its other end.
type pair struct{ channel, partner string }

func (kind rowKind) of(p pair) string { return string(kind) + p.channel + " " + p.partner }

func (kind rowKind) ofChannel(name string) string { return kind.of(pair{channel: name}) }

// rows is a set of changes to the table. A nil value deletes its row.
type rows map[string][]byte

func (s *Service) row(key string) []byte { return s.core.Row(qmgr.ChannelTable, key) }

func (s *Service) write(changes rows) error {
	u := s.conn.Begin()
	for key, value := range changes {
		if err := u.SetRow(qmgr.ChannelTable, key, value); err != nil {
			return err
		}
	}
	return u.Commit()
}

// partners returns, in order, the partners for which a channel has that kind of row.
func (s *Service) partners(kind rowKind, channel string) (names []string) {
	for key := range s.core.Rows(qmgr.ChannelTable) {
		if partner, ok := strings.CutPrefix(key, kind.ofChannel(channel)); ok {
			names = append(names, partner)
		}
	}
	slices.Sort(names)
	return names
}

// record is a ledger, with the address that the partner had.
type record struct {
	sequence.Ledger
	address string
}

func (r record) encode() []byte { return v.AppendBytes(r.Append(nil), r.address) }

// record returns the zero record for a partner that is not known.
func (s *Service) record(p pair) record {
	r := v.NewReader(s.row(ledgerRow.of(p)))
	return record{sequence.ReadLedger(r), r.Text()}
}

// pendingReset returns the number of the reset that applies to a pair, or 0, and its row.
func (s *Service) pendingReset(p pair) (next int, key string) {
	if key = resetRow.of(p); s.row(key) == nil {
		key = resetRow.ofChannel(p.channel)
	}
	return int(v.NewReader(s.row(key)).Uint()), key
}

// standing leaves a sender's batches in doubt to its caller.
func (s *Service) standing(p pair) sequence.Standing {
	standing := sequence.Standing{Self: s.origin, Ledger: s.record(p).Ledger, Resolved: s.row(resolvedRow.ofChannel(p.channel)) != nil}
	standing.Self.Deleted = sequence.ReadTime(v.NewReader(s.row(deletedRow.ofChannel(p.channel))))
	standing.Reset, _ = s.pendingReset(p)
	return standing
}

// bind stores what the ends have agreed, and spends the reset that they agreed under.
func (s *Service) bind(p pair, r record, reset int) error {
	s.resetMu.Lock()
	defer s.resetMu.Unlock()
	changes := rows{ledgerRow.of(p): r.encode(), resolvedRow.ofChannel(p.channel): nil}
	if pending, key := s.pendingReset(p); pending == reset {
		changes[key] = nil
	}
	return s.write(changes)
}

func (s *Service) dropRows(e *qmgr.Edit, channel string, kinds ...rowKind) {
	for _, kind := range kinds {
		for _, partner := range s.partners(kind, channel) {
			e.SetRow(qmgr.ChannelTable, kind.of(pair{channel, partner}), nil)
		}
	}
}
