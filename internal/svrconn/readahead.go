package svrconn

import "github.com/waybillmq/waybill/internal/mqwire"

// maxWindow bounds the bytes that a client may have read ahead on one handle.
const maxWindow = 1 << 20

// readAhead streams non-persistent messages to a client that has asked for that.
// They are consumed as they leave: a client that closes early discards the rest,
// and does not say how many its application took. So only a fleeting handle
// streams, whose messages would end with it anyway.
type readAhead struct {
	// window is the bytes that may be out at once. It is 0 when not streaming.
	window int
	// aheadBytes were sent, streamed or not, and are not yet reported as taken.
	aheadBytes int
}

func (r *readAhead) hasRoomAhead() bool { return r.aheadBytes < r.window }

// renewWindow applies what a request reports as taken, and what it wants next.
func (r *readAhead) renewWindow(request *mqwire.Request) {
	const oneAtATime = mqwire.GetSyncpoint | mqwire.GetBrowse | underCursor | mqwire.GetLogicalOrder
	r.aheadBytes = max(r.aheadBytes-int(request.ReceivedBytes), 0)
	if r.window = 0; request.ReadAhead != 0 && request.Options&oneAtATime == 0 {
		r.window = min(int(request.WantedBytes), maxWindow)
	}
}

// pauseStream tells the client, which would otherwise wait for the stream to go on.
func (g *getter) pauseStream() {
	g.waiting, g.window = false, 0
	g.tell(mqwire.NoteStreamPaused, 0)
}
