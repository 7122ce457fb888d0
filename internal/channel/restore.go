package channel

import (
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// loadOrigin learns who this queue manager is. If it has been restored, it no
// longer knows what its partners have, so the channels wait for an operator.
func (s *Service) loadOrigin() error {
	key := originRow.of(pair{})
	stored := sequence.ReadIdentity(v.NewReader(s.row(key)))
	s.origin = sequence.Identity{QMgr: s.core.Name(), Born: stored.Born, Incarnation: s.core.Incarnation()}
	if stored.Incarnation == s.origin.Incarnation {
		return nil
	}
	e := s.core.Edit()
	defer e.Abandon()
	if stored.Born.IsZero() {
		s.origin.Born = time.Now()
	} else if err := s.holdAll(e); err != nil {
		return err
	}
	e.SetRow(qmgr.ChannelTable, key, s.origin.Append(nil))
	return e.Commit()
}

func (s *Service) holdAll(e *qmgr.Edit) error {
	for _, def := range s.channels() {
		s.dropRows(e, def.Name, resetRow, runningRow)
		e.SetRow(qmgr.ChannelTable, heldRow.ofChannel(def.Name), mark)
		if err := e.Put(def.WithInt(object.Stopped, object.Yes)); err != nil {
			return err
		}
	}
	s.log.Warn("Message channels are STOPPED, because the queue manager was restored or salvaged.",
		"action", "Check the transmission queues for messages that were sent after the backup, then run START CHANNEL for each channel.")
	return nil
}

// Held reports whether a channel is still stopped as a restore or salvage left it.
func (s *Service) Held(def object.Definition) bool {
	return def.Int(object.Stopped) == object.Yes && s.row(heldRow.ofChannel(def.Name)) != nil
}

// liftHold forgets the restore once a channel has been enabled.
func (s *Service) liftHold(def object.Definition) error {
	key := heldRow.ofChannel(def.Name)
	if def.Int(object.Stopped) == object.Yes || s.row(key) == nil {
		return nil
	}
	return s.write(rows{key: nil})
}
