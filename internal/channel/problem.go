package channel

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
)

// A problem names its queue managers, so that it reads the same at both ends.
type problem = object.ChannelProblem

// The identifiers in the error log that the code tells apart.
const (
	idUnreachable     = "AMQ9202E"
	idLinkLost        = "AMQ9209E"
	idInDoubt         = "AMQ9507E"
	idNotDefinedHere  = "AMQ9519E"
	idNotDefinedThere = "AMQ9520E"
	idQMgrEnding      = "AMQ9524E"
	idSequence        = "AMQ9526E"
)

// passes reports whether a problem is of the kind that a restart or a failover causes.
func passes(p *problem) bool {
	return p.ID == idUnreachable || p.ID == idLinkLost || p.ID == idQMgrEnding
}

func (s *Service) report(p *problem, inserts ...any) {
	s.log.Error(p.Summary, append([]any{"id", p.ID, "explanation", p.Explanation, "action", p.Action}, inserts...)...)
}

// outOfStep is a problem that comes with its two numbers.
type outOfStep struct {
	*problem
	sent, expected int
}

func (e outOfStep) Unwrap() error { return e.problem }

// fail logs why an end has failed, and keeps that for the doctor.
func (s *Service) fail(end pair, err error) {
	p := s.explain(end.channel, err)
	if numbers, ok := errors.AsType[outOfStep](err); ok {
		s.report(p, "sent", numbers.sent, "expected", numbers.expected, "channel", end.channel)
	} else {
		s.report(p, "channel", end.channel)
	}
	s.log.Error(fmt.Sprintf("Channel '%s' ended abnormally.", end.channel), "id", "AMQ9999E", "channel", end.channel,
		"explanation", "The entry before this one gives the cause.")
	// A receiver can do nothing about a lost sender, which may never need to return.
	if end.partner != "" && passes(p) {
		p = nil
	}
	s.noteProblem(end, p)
}

// explain turns any failure into a problem.
func (s *Service) explain(channel string, err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if _, ok := errors.AsType[object.Reason](err); ok {
		return &problem{ID: "AMQ9508E", Summary: fmt.Sprintf("Channel '%s' cannot use queue manager %s.", channel, s.core.Name()),
			Explanation: err.Error() + ".", Action: "Mend that cause. No message is lost."}
	}
	if errors.Is(err, errMalformed) || errors.Is(err, mqwire.ErrMalformed) {
		return &problem{ID: "AMQ9207E", Summary: fmt.Sprintf("Channel '%s' received data that is not valid.", channel),
			Explanation: err.Error() + ".", Action: "Check that CONNAME gives the MQ port of a Waybill queue manager, and that both ends agree on TLS."}
	}
	return &problem{ID: idLinkLost, Summary: fmt.Sprintf("Channel '%s' lost its connection.", channel), Explanation: linkFault(err) + ".",
		Action: "None, unless it lasts. The sender connects again, and settles any batch in doubt by itself."}
}

func linkFault(err error) string {
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return "The partner closed the connection"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "The partner did not answer in time"
	}
	return err.Error()
}

func mismatchProblem(channel string, m *sequence.Mismatch) error {
	p := &problem{ID: idSequence, Summary: fmt.Sprintf("Message sequence number error for channel '%s'.", channel),
		Explanation: m.Explanation(), Action: m.Cure(channel)}
	if m.AwaitsResolve() {
		p.ID, p.Summary = idInDoubt, fmt.Sprintf("Channel '%s' has messages in doubt that no reset may decide.", channel)
	}
	return outOfStep{p, m.Sent, m.Expected}
}

func doubtElsewhere(channel, with, reached string) *problem {
	return &problem{ID: idInDoubt, Summary: fmt.Sprintf("Channel '%s' has messages in doubt with queue manager %s.", channel, with),
		Explanation: fmt.Sprintf("Its CONNAME now leads to %s, which cannot say whether they arrived.", reached),
		Action:      fmt.Sprintf("Point CONNAME at %s until the channel has started once, or decide with RESOLVE CHANNEL('%s').", with, channel)}
}

func unreachable(channel, address string, err error) *problem {
	return &problem{ID: idUnreachable, Summary: fmt.Sprintf("Channel '%s' cannot reach its partner at %s.", channel, address), Explanation: linkFault(err) + ".",
		Action: fmt.Sprintf("Start the partner or its listener, or correct CONNAME. START CHANNEL('%s') then tries again at once.", channel)}
}

func foreignPartner(channel, address, detail string) *problem {
	return &problem{ID: "AMQ9503E", Summary: fmt.Sprintf("Channel '%s' is refused, as the partner at %s is not Waybill.", channel, address),
		Explanation: detail + ". The way that IBM MQ settles a batch in doubt is not published, and a guess could lose or double messages.",
		Action:      "Run Waybill at both ends, or move the messages with a client program."}
}

func badDefinition(channel string, err error) *problem {
	return &problem{ID: "AMQ9503E", Summary: fmt.Sprintf("Channel '%s' cannot start as it is defined.", channel), Explanation: object.DetailOf(err) + ".",
		Action: fmt.Sprintf("Correct it with ALTER CHANNEL('%s') CHLTYPE(SDR).", channel)}
}

func unusableXmitQueue(def object.Definition, err error) *problem {
	queue := def.Text(object.TransmissionQueue)
	p := &problem{ID: "AMQ9509E", Summary: fmt.Sprintf("Channel '%s' cannot read its transmission queue '%s'.", def.Name, queue), Explanation: err.Error() + "."}
	switch queue = auth.Quote(queue); object.ReasonOf(err) {
	case object.UnknownObjectName:
		p.Action = fmt.Sprintf("Run DEFINE QLOCAL(%s) USAGE(XMITQ), or correct the channel's XMITQ.", queue)
	case object.XmitQueueUsageError:
		p.ID, p.Action = "AMQ9531E", fmt.Sprintf("Run ALTER QLOCAL(%s) USAGE(XMITQ), or correct the channel's XMITQ.", queue)
	case object.GetInhibited:
		p.ID, p.Action = "AMQ9549E", fmt.Sprintf("Run ALTER QLOCAL(%s) GET(ENABLED).", queue)
	default:
		p.Action = fmt.Sprintf("DISPLAY QSTATUS(%s) TYPE(HANDLE) shows who else has it open.", queue)
	}
	return p
}

// refusalOf says why a receiver of that definition cannot run, if it cannot.
func refusalOf(name, qmgr string, def object.Definition, defined bool) *problem {
	switch {
	case !defined:
		return &problem{ID: idNotDefinedHere, Summary: fmt.Sprintf("Channel '%s' is not defined on %s.", name, qmgr),
			Explanation: "A sender needs a receiver of the same name, in the same case.",
			Action:      fmt.Sprintf("On %s run DEFINE CHANNEL('%s') CHLTYPE(RCVR).", qmgr, name)}
	case def.Type != object.ReceiverChannel:
		return &problem{ID: "AMQ9547E", Summary: fmt.Sprintf("Channel '%s' has the wrong type on %s.", name, qmgr),
			Explanation: fmt.Sprintf("It is a %s there, and a sender needs a RCVR.", def.Type),
			Action:      "Give the pair a name of its own, or delete that channel and define it with CHLTYPE(RCVR)."}
	case def.Int(object.Stopped) == object.Yes:
		return receiverStopped(name, qmgr)
	}
	return nil
}

func receiverStopped(channel, qmgr string) *problem {
	return &problem{ID: "AMQ9558E", Summary: fmt.Sprintf("Channel '%s' is stopped on %s.", channel, qmgr),
		Explanation: "The receiver takes no messages, so they wait on the transmission queue.",
		Action:      fmt.Sprintf("On %s run START CHANNEL('%s').", qmgr, channel)}
}

func qmgrEnding(channel, qmgr string) *problem {
	return &problem{ID: idQMgrEnding, Summary: fmt.Sprintf("Channel '%s' cannot run, as queue manager %s was shut down.", channel, qmgr),
		Explanation: "Messages wait on the transmission queue.", Action: fmt.Sprintf("Start %s again.", qmgr)}
}

// notAdmitted tells a stranger no more than where to look.
func notAdmitted(channel, qmgr string) *problem {
	return &problem{ID: "AMQ9557E", Summary: fmt.Sprintf("Channel '%s' was not let in by %s.", channel, qmgr),
		Explanation: "The sender's user, password, certificate or address was refused.",
		Action:      fmt.Sprintf("Run waybill doctor %s on its machine, or read its error log, to learn why.", qmgr)}
}

func unequalWraps(channel, sender, receiver string, sending, receiving int) *problem {
	return &problem{ID: "AMQ9503E", Summary: fmt.Sprintf("Channel '%s' has a different SEQWRAP at each end.", channel),
		Explanation: fmt.Sprintf("It is %d on %s and %d on %s, and they must be equal.", sending, sender, receiving, receiver),
		Action:      fmt.Sprintf("On %s run ALTER CHANNEL('%s') CHLTYPE(RCVR) SEQWRAP(%d).", receiver, channel, sending)}
}

func paused(channel, qmgr, queue string, cause error) *problem {
	return &problem{ID: "AMQ9511W", Summary: fmt.Sprintf("Channel '%s' is waiting to put on queue '%s' at %s.", channel, queue, qmgr),
		Explanation: cause.Error() + ". The receiver tries MRRTY more times, and then dead-letters the message.",
		Action:      putCure(qmgr, queue, cause)}
}

func undeliverable(channel, qmgr, queue string, cause, deadLetter error) *problem {
	return &problem{ID: "AMQ9511E", Summary: fmt.Sprintf("Channel '%s' is held up by a message for queue '%s' at %s.", channel, queue, qmgr),
		Explanation: fmt.Sprintf("%v. It was not dead-lettered: %s. It stays on the transmission queue, with those behind it.", cause, object.DetailOf(deadLetter)),
		Action:      putCure(qmgr, queue, cause) + " A DEADQ with room, and USEDLQ(YES), let the channel pass such messages."}
}

func putCure(qmgr, queue string, cause error) string {
	queue = auth.Quote(queue) // whoever sent the message chose it
	return "On " + qmgr + " " + cmp.Or(map[object.Reason]string{
		object.QueueFull:              fmt.Sprintf("start the program that reads the queue, or raise its limit with ALTER QLOCAL(%s) MAXDEPTH(n).", queue),
		object.PutInhibited:           fmt.Sprintf("run ALTER QLOCAL(%s) PUT(ENABLED).", queue),
		object.UnknownObjectName:      fmt.Sprintf("run DEFINE QLOCAL(%s).", queue),
		object.QueueSpaceNotAvailable: "free some disk space.",
	}[object.ReasonOf(cause)], "mend that cause.")
}

// tlsFailure leaves a connection that merely broke as it is.
func tlsFailure(channel string, err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op != "remote error" || errors.Is(err, io.EOF) {
		return err
	}
	return &problem{ID: "AMQ9665E", Summary: fmt.Sprintf("Channel '%s' failed its TLS handshake.", channel), Explanation: err.Error() + ".",
		Action: "Check SSLCIPH, SSLPEER and the certificates at both ends. The partner's error log may say more."}
}
