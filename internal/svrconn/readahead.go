package svrconn

import (
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// maxWindow bounds the bytes that a client may have read ahead on one handle.
const maxWindow = 1 << 20

// readAhead streams non-persistent messages to a client before it asks. They
// stay reserved until it reports them taken, so closing a handle loses none.
type readAhead struct {
	// window is the bytes that may be out at once. It is 0 when not streaming.
	window     int
	ahead      []sentAhead
	aheadBytes int
}

type sentAhead struct {
	delivery *qmgr.Delivery
	index    int32
	bytes    int // as the client counts them
}

func (r *readAhead) hasRoomAhead() bool { return r.aheadBytes < r.window }

func (g *getter) noteAhead(d *qmgr.Delivery, out *mqwire.AsyncMessage) {
	sent := sentAhead{d, g.index + 1, message.MQMDLen2 + out.Data.Len()}
	g.ahead = append(g.ahead, sent)
	g.aheadBytes += sent.bytes
}

// renewWindow consumes what a request reports as taken, and applies its window.
func (g *getter) renewWindow() {
	taken := 0
	for left := int(g.want.ReceivedBytes); taken < len(g.ahead) && g.ahead[taken].bytes <= left; taken++ {
		left -= g.ahead[taken].bytes
	}
	g.consumeAhead(taken)

	const oneAtATime = mqwire.GetSyncpoint | mqwire.GetBrowse | mqwire.GetUnderCursor | mqwire.GetLogicalOrder
	if g.window = 0; g.want.ReadAhead != 0 && !g.has(oneAtATime) {
		g.window = min(int(g.want.WantedBytes), maxWindow)
	}
}

func (g *getter) consumeAhead(count int) {
	for _, sent := range g.ahead[:count] {
		g.aheadBytes -= sent.bytes
		if g.v.single.Ack(sent.delivery) != nil {
			g.v.core.ReturnLost(sent.delivery)
		}
		g.v.single.CommitLater()
	}
	clear(g.ahead[:count])
	g.ahead = g.ahead[count:]
}

// endReadAhead returns the messages after the last one that the application took.
func (g *getter) endReadAhead(lastTaken int32) {
	taken := 0
	for taken < len(g.ahead) && g.ahead[taken].index-lastTaken <= 0 {
		taken++
	}
	g.consumeAhead(taken)
	for _, sent := range g.ahead {
		g.v.core.Return(sent.delivery)
	}
}
