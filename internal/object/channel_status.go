package object

import (
	"crypto/tls"
	"time"
)

// Values of ResolveAction.
const ResolveCommit, ResolveBackOut = 1, 2

// Options of the commands for message channels.
var (
	SequenceNumber = integer("SEQNUM", 1514, 0, 1, unlimited, 1).acts("The number of the next message")
	ResolveAction  = choice("ACTION", 1516, 0, word("COMMIT", ResolveCommit), word("BACKOUT", ResolveBackOut)).acts("What becomes of the messages in doubt")
	PingLength     = integer("DATALEN", 1512, 0, 16, 32768, 16).stored("Bytes of test data")
)

// ChannelStatus describes one end of a message channel, with one partner.
type ChannelStatus struct {
	// State and Substate are values of ChannelState and ChannelSubstate.
	State, Substate  int
	Partner, Address string

	// Last is the last committed batch, and Current the last one begun.
	Last, Current BatchStatus
	// InDoubt counts the messages that a sender has yet to hear of.
	InDoubt int

	// The rest is not saved.

	// PartnerSequence is the number before the one that the partner expects next, if PartnerKnown.
	PartnerSequence int
	PartnerKnown    bool

	Job, User, LocalAddress      string
	TLS                          *tls.ConnectionState
	Active, StopRequested        bool
	Started, LastMessage         time.Time
	Messages, Batches            int
	BytesSent, BytesReceived     int
	BuffersSent, BuffersReceived int
	BatchSize, HeartbeatSeconds  int
	ShortRetries, LongRetries    int // those left
}

// BatchStatus names a batch, and gives the number of its last message.
type BatchStatus struct {
	LUWID    string
	Sequence int
}

// ChannelProblem says why a message channel is not moving messages.
type ChannelProblem struct {
	// ID is that of the entry in the error log, such as AMQ9526E.
	ID                           string
	Summary, Explanation, Action string
}

func (p *ChannelProblem) Error() string { return p.Summary + " " + p.Explanation }
