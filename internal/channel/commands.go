package channel

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

// Start starts a sender, or has one that is retrying try now. A receiver needs
// only not to be stopped.
func (s *Service) Start(def object.Definition) error {
	if err := s.liftHold(def); err != nil || def.Type != object.SenderChannel {
		return err
	}
	running, err := s.launch(def)
	if running != nil && !running.retryNow() {
		return object.Errorf(object.ChannelInUse, "channel %s is already active", def.Name)
	}
	return err
}

// Stop ends a channel's agents. It waits a little for them, so that the next
// command of a script finds the channel at rest.
func (s *Service) Stop(def object.Definition, mode int) error {
	agents := s.agentsOf(def.Name)
	for _, a := range agents {
		a.stop(mode != object.StopQuiesce)
	}
	deadline := time.Now().Add(2 * closingTime)
	for _, a := range agents {
		a.awaitEnd(time.Until(deadline))
	}
	s.forgetProblems(def.Name)
	return s.liftHold(def) // STATUS(INACTIVE) enables it
}

// Ping asks a sender's partner whether it would accept the channel.
func (s *Service) Ping(def object.Definition) error {
	ctx, cancel := context.WithCancel(s.open)
	defer cancel()
	if _, err := s.call(ctx, def, true); err != nil {
		p := s.explain(def.Name, err)
		reason := object.ChannelNotAvailable
		if p.ID == idUnreachable {
			reason = object.HostNotAvailable
		}
		return object.Errorf(reason, "%s %s %s %s", p.ID, p.Summary, p.Explanation, strings.TrimSuffix(p.Action, "."))
	}
	return nil
}

// Reset sets the number of the next message, from the channel's next start.
func (s *Service) Reset(def object.Definition, next int) error {
	if wrap := def.Int(object.SequenceWrap); next > wrap {
		return object.Errorf(object.AttrValueError, "SEQNUM(%d) is above the channel's SEQWRAP(%d)", next, wrap)
	}
	changes := rows{}
	for _, partner := range s.partnersToReset(def) {
		changes[resetRow.of(pair{def.Name, partner})] = v.AppendCount(nil, next)
	}
	s.resetMu.Lock()
	err := s.write(changes)
	s.resetMu.Unlock()
	if snd := s.sender(def.Name); snd != nil {
		snd.retryNow()
	}
	return err
}

// partnersToReset spares a receiver's healthy partners while another is out of step.
func (s *Service) partnersToReset(def object.Definition) (partners []string) {
	if def.Type == object.ReceiverChannel {
		s.mu.Lock()
		for end, p := range s.problems {
			if end.channel == def.Name && (p.ID == idSequence || p.ID == idInDoubt) {
				partners = append(partners, end.partner)
			}
		}
		s.mu.Unlock()
		if len(partners) == 0 {
			partners = s.partners(ledgerRow, def.Name)
		}
	}
	if len(partners) == 0 {
		return []string{""}
	}
	return partners
}

// PendingReset returns the number of a reset that awaits the next start, or 0.
func (s *Service) PendingReset(def object.Definition) (next int) {
	if partners := s.partners(resetRow, def.Name); len(partners) > 0 {
		next, _ = s.pendingReset(pair{def.Name, partners[0]})
	}
	return next
}

// Resolve decides a sender's batches in doubt without asking the partner. When
// backing out, next is the first message to go back, or 0 if there is one batch.
func (s *Service) Resolve(def object.Definition, commit bool, next int) error {
	release, ok := s.claimBatches(def.Name)
	if !ok {
		return object.Errorf(object.ChannelInUse, "channel %s is running, and settles its own batches; STOP CHANNEL first", def.Name)
	}
	defer release()
	d := s.doubt(def.Name)
	if len(d.batches) == 0 {
		return nil
	}
	arrived := slices.IndexFunc(d.batches, func(b sequence.Batch) bool { return b.First == next })
	switch {
	case commit:
		arrived = len(d.batches)
	case next == 0 && len(d.batches) == 1:
		arrived = 0
	case arrived < 0:
		return object.Errorf(object.ChannelInDoubt,
			"channel %s has %d batches in doubt, with messages %d to %d, and %s may have some of them. Give SEQNUM(n), where n is one more than "+
				"LSTSEQNO in DISPLAY CHSTATUS('%[1]s') SAVED ALL there: the batches before n are committed. SEQNUM(%[3]d) backs out all",
			def.Name, len(d.batches), d.batches[0].First, d.batches[len(d.batches)-1].End.Number, d.partner)
	}
	if err := s.write(rows{resolvedRow.ofChannel(def.Name): mark}); err != nil {
		return err
	}
	return s.settle(d.units, arrived)
}

// claimBatches gives its caller sole charge of a sender's batches in doubt, unless someone has it.
func (s *Service) claimBatches(channel string) (release func(), ok bool) {
	_, taken := s.claimed.LoadOrStore(channel, nil)
	return func() { s.claimed.Delete(channel) }, !taken
}

// Forget drops a channel's records in the edit that deletes it, or says why it cannot be deleted.
func (s *Service) Forget(e *qmgr.Edit, def object.Definition) error {
	if len(s.agentsOf(def.Name)) > 0 {
		return object.Errorf(object.ChannelInUse, "channel %s is active; STOP CHANNEL first", def.Name)
	}
	if d := s.doubt(def.Name); len(d.batches) > 0 {
		return object.Errorf(object.ChannelInDoubt, "channel %s has messages in doubt with %s; START CHANNEL settles them, or else RESOLVE CHANNEL", def.Name, d.partner)
	}
	if len(s.partners(ledgerRow, def.Name)) > 0 {
		e.SetRow(qmgr.ChannelTable, deletedRow.ofChannel(def.Name), sequence.AppendTime(nil, time.Now()))
	}
	s.dropRows(e, def.Name, ledgerRow, resetRow, resolvedRow, runningRow, heldRow)
	s.forgetProblems(def.Name)
	return nil
}

func (s *Service) forgetProblems(channel string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.problems, func(end pair, _ *problem) bool { return end.channel == channel })
}
