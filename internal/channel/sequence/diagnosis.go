package sequence

import (
	"cmp"
	"fmt"
	"time"
)

// Cause is what put the ends out of step.
type Cause uint8

// The causes.
const (
	Unexplained Cause = iota
	Rebuilt
	Restored
	Redefined
	ResetAlone
	ResolvedByHand
)

// Mismatch is a disagreement that only an operator may end.
type Mismatch struct {
	// Sent and Expected are the two ends' numbers for the next message.
	Sent, Expected int
	Cause          Cause
	// AtSender says at which end the cause lies.
	AtSender bool

	sender, receiver Standing
	wrap             int
}

func diagnose(sender, receiver Standing, wrap int) *Mismatch {
	m := &Mismatch{
		Sent: cmp.Or(sender.Reset, sender.Last.Next(wrap)), Expected: cmp.Or(receiver.Reset, receiver.Last.Next(wrap)),
		sender: sender, receiver: receiver, wrap: wrap,
	}
	atReceiver, atSender := sender.Partner.change(receiver.Self), receiver.Partner.change(sender.Self)
	switch {
	case sender.Last.LUWID == receiver.Last.LUWID:
		m.Cause = ResetAlone
	case atReceiver != Unexplained:
		m.Cause = atReceiver
	case atSender != Unexplained:
		m.Cause, m.AtSender = atSender, true
	case sender.Resolved:
		m.Cause, m.AtSender = ResolvedByHand, true
	case sender.Last.Total != receiver.Last.Total:
		// Files that were copied back keep their incarnation, but only a restore goes backwards.
		m.Cause, m.AtSender = Restored, sender.Last.Total < receiver.Last.Total
	}
	return m
}

// change says what has happened to an end since it was known as id.
func (id Identity) change(now Identity) Cause {
	switch {
	case id.QMgr == "":
		return Unexplained
	case !id.Born.Equal(now.Born):
		return Rebuilt
	case id.Incarnation != now.Incarnation:
		return Restored
	case now.Deleted.After(id.Deleted):
		return Redefined
	}
	return Unexplained
}

// AwaitsResolve reports whether only the batches in doubt are in the way.
func (m *Mismatch) AwaitsResolve() bool {
	return len(m.sender.InDoubt) > 0 && (m.sender.Reset > 0 || m.Sent == m.Expected)
}

// Explanation gives the numbers, the cause and the messages at risk.
func (m *Mismatch) Explanation() string {
	// Scripts take the first two numbers after the summary.
	text := fmt.Sprintf("Sequence number %d was sent when %d was expected. ", m.Sent, m.Expected)
	if m.Sent == m.Expected {
		text += "The numbers are equal, but the last batches are not the same. "
	}
	text += "Cause: " + m.cause() + ". " + m.risk()
	if batches := m.sender.InDoubt; len(batches) > 0 {
		text += fmt.Sprintf(" The sender holds %s in doubt, and the receiver can no longer tell what arrived.",
			m.span(m.sender.Last, m.sender.Tip()))
	}
	return text
}

func (m *Mismatch) cause() string {
	end, at := "receiving", m.receiver
	if m.AtSender {
		end, at = "sending", m.sender
	}
	switch m.Cause {
	case Rebuilt:
		return fmt.Sprintf("the %s queue manager %s was rebuilt or reinstalled; the present one first ran at %s", end, at.Self.QMgr, clock(at.Self.Born))
	case Restored:
		return fmt.Sprintf("the %s queue manager %s was restored from a backup", end, at.Self.QMgr)
	case Redefined:
		return fmt.Sprintf("the channel was deleted on the %s queue manager %s at %s, and defined again", end, at.Self.QMgr, clock(at.Self.Deleted))
	case ResetAlone:
		return fmt.Sprintf("the channel was reset at the receiving end only, on %s", at.Self.QMgr)
	case ResolvedByHand:
		return fmt.Sprintf("RESOLVE CHANNEL on %s made the wrong choice for messages in doubt", at.Self.QMgr)
	}
	return fmt.Sprintf("not known; two copies of %s or of %s may have been running", m.sender.Self.QMgr, m.receiver.Self.QMgr)
}

func (m *Mismatch) risk() string {
	sent, received := m.sender.Last, m.receiver.Last
	from, to := m.sender.Self.QMgr, m.receiver.Self.QMgr
	switch {
	case m.Cause == ResetAlone || m.Cause == Redefined:
		return "No confirmed message is missing or doubled."
	case m.Cause == Rebuilt && m.AtSender:
		return fmt.Sprintf("Nothing will be doubled. What still waited on the old %s is missing; the last batch from it is of %s.", from, clock(received.Time))
	case m.Cause == ResolvedByHand && sent.Total > received.Total:
		return fmt.Sprintf("Missing: %s, committed without having arrived.", m.span(received, sent))
	case m.Cause == ResolvedByHand && sent.Total < received.Total:
		return fmt.Sprintf("Will be doubled: %s, backed out after having arrived.", m.span(sent, received))
	case sent.Total > received.Total:
		return fmt.Sprintf("May be missing: %s, which %s once confirmed and no longer records. Those that no application had read by then are lost, as %s keeps no copy.",
			m.span(received, sent), to, from)
	case sent.Total < received.Total:
		return fmt.Sprintf("May be doubled: %s, which %s has and %s does not recall sending. Those that are on the transmission queue again will be sent again.",
			m.span(sent, received), to, from)
	}
	return "Which messages are at risk is not known."
}

// span describes the messages between two positions.
func (m *Mismatch) span(from, to Position) string {
	count := to.Total - from.Total
	if count == 1 {
		return fmt.Sprintf("1 message (number %d, sent at %s)", to.Number, clock(to.Time))
	}
	sent := "by " + clock(to.Time)
	if !from.Time.IsZero() {
		sent = "between " + clock(from.Time) + " and " + clock(to.Time)
	}
	return fmt.Sprintf("%d messages (numbers %d to %d, sent %s)", count, from.Next(m.wrap), to.Number, sent)
}

func clock(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Cure gives the commands that start the channel again, and where to run them.
func (m *Mismatch) Cure(channel string) string {
	from, to := m.sender.Self.QMgr, m.receiver.Self.QMgr
	if batches := m.sender.InDoubt; len(batches) > 0 {
		return fmt.Sprintf("On %s run RESOLVE CHANNEL('%s') ACTION(BACKOUT) SEQNUM(%d) and then RESET CHANNEL('%[2]s'). "+
			"That sends the messages in doubt again, which may double them. If you know that they all arrived, resolve with ACTION(COMMIT) and no SEQNUM instead.",
			from, channel, batches[0].First)
	}
	return fmt.Sprintf("On %s run RESET CHANNEL('%s'), which sets both ends to 1 and tries again at once. "+
		"Or, to keep the numbering, on %s run RESET CHANNEL('%[2]s') SEQNUM(%[4]d), and on %[1]s START CHANNEL('%[2]s').",
		from, channel, to, m.Sent)
}
