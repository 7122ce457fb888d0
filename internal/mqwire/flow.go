package mqwire

import (
	"time"

	"github.com/waybillmq/waybill/message"
)

// StreamProduct is the Product with which Waybill's own client asks for streams,
// and with which the server agrees. No other client meets what this file defines.
const StreamProduct = "WBGO00010000"

// TypeFlow carries a Flow. With FlagConfirm it is answered by a NoteAnswer, which
// follows the messages that were ready and has the reason if the stream has paused.
const TypeFlow Type = 0x70

// StreamBytes is the message data, sent and not yet reported as taken, at which a stream
// waits. A compact message counts with its Size.
const StreamBytes = 1 << 20

// PaceTime is how much of an application's time the messages sent ahead should fill.
const PaceTime = 50 * time.Millisecond

// FlowFlags say what a Flow does besides counting.
type FlowFlags int32

// The flow flags.
const (
	// FlowRestart begins a round. It cancels all earlier credit, ends a pause, and
	// returns the messages that were not taken to their queue.
	FlowRestart FlowFlags = 1 << iota
	// FlowLapses cancels the credit that the messages now ready leave over.
	FlowLapses
	// FlowBrowse makes the stream one of copies. The first Flow of a handle decides.
	FlowBrowse
	// FlowSyncpoint has no more sent than the unit of work has room for.
	FlowSyncpoint
)

// Flow steers the stream of messages on one handle. They come as Compact, or as
// AsyncMessage with the round as SelectionIndex, and are only reserved until a Flow
// says that the application took them. The fields take effect in their order.
type Flow struct {
	Handle Handle
	// Acknowledged messages, the oldest that were sent, leave their queue.
	Acknowledged int32
	// Held messages, the next oldest, join the unit of work.
	Held  int32
	Flags FlowFlags

	// These travel only with FlowRestart. Kept messages, the next oldest again,
	// are being handled and do not go back. An id that is zero matches any.
	Kept                  int32
	Round                 uint16
	ID, CorrelID, GroupID message.ID

	// Credit is how many more messages may be sent.
	Credit int32
	// Pace is how many the application gets through in PaceTime, as far as is known.
	Pace int32
}

func (f *Flow) code(c *codec) {
	word(c, &f.Handle)
	word(c, &f.Acknowledged)
	word(c, &f.Held)
	word(c, &f.Flags)
	if f.Flags&FlowRestart != 0 {
		word(c, &f.Kept)
		c.short(&f.Round)
		c.skip(2)
		c.array(f.ID[:])
		c.array(f.CorrelID[:])
		c.array(f.GroupID[:])
	}
	word(c, &f.Credit)
	word(c, &f.Pace)
}
