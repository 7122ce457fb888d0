package openwire

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/qmgr"
)

// Each side sends something at least this many times in the agreed period.
const ticksPerPeriod = 3

// A client could otherwise ask for a timer that never rests.
const shortestTick = 10 * time.Millisecond

// monitor counts a connection's traffic, keeps it alive when idle and notices when
// it is dead. It runs on a timer, so that reads and writes pay for no deadline.
type monitor struct {
	socket io.Reader
	period time.Duration // of silence, as agreed
	// paused is set while the server chooses not to read, which is not the client's silence.
	paused       atomic.Bool
	heard, spoke atomic.Bool

	reads, bytesRead     atomic.Int64
	writes, bytesWritten atomic.Int64
	calls, lastCallNanos atomic.Int64
	dated                bool // the reader has noted the time of a call since its last read

	mu          sync.Mutex
	timer       *time.Timer
	silentTicks int
}

func (m *monitor) Read(p []byte) (int, error) {
	n, err := m.socket.Read(p)
	m.heard.Store(true)
	m.reads.Add(1)
	m.bytesRead.Add(int64(n))
	m.dated = false
	return n, err
}

func (m *monitor) countWrite(size int) {
	m.spoke.Store(true)
	m.writes.Add(1)
	m.bytesWritten.Add(int64(size))
}

// countCall reads the clock once for all the commands that came together.
func (m *monitor) countCall() {
	if m.calls.Add(1); !m.dated {
		m.dated = true
		m.lastCallNanos.Store(time.Now().UnixNano())
	}
}

func (m *monitor) traffic() qmgr.Traffic {
	return qmgr.Traffic{
		Calls: m.calls.Load(), LastCall: time.Unix(0, m.lastCallNanos.Load()),
		BytesSent: m.bytesWritten.Load(), BytesReceived: m.bytesRead.Load(),
		SegmentsSent: m.writes.Load(), SegmentsReceived: m.reads.Load(),
		MaxConversations: 1, HeartbeatSeconds: int(m.period.Seconds()),
	}
}

// start calls onQuiet when it is time to send a keep-alive, and onDead once
// the client has been silent for a whole period. A period of zero does neither.
func (m *monitor) start(initialDelay time.Duration, onQuiet, onDead func()) {
	if m.period == 0 {
		return
	}
	tick := max(m.period/ticksPerPeriod, shortestTick)
	m.mu.Lock()
	defer m.mu.Unlock()
	graceEnds := time.Now().Add(initialDelay)
	m.timer = time.AfterFunc(tick, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.timer == nil {
			return
		}
		m.silentTicks++
		if m.heard.Swap(false) || m.paused.Load() || time.Now().Before(graceEnds) {
			m.silentTicks = 0
		}
		if m.silentTicks > ticksPerPeriod {
			onDead()
			return
		}
		if !m.spoke.Swap(false) {
			onQuiet()
		}
		m.timer.Reset(tick)
	})
}

func (m *monitor) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil {
		m.timer.Stop()
		m.timer = nil
	}
}
