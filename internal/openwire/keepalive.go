package openwire

import (
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Each side sends something at least this many times in the agreed period.
const ticksPerPeriod = 3

// A client could otherwise ask for a timer that never rests.
const shortestTick = 10 * time.Millisecond

// monitor keeps an idle connection alive and notices a dead one. It runs on a
// timer, so that reads and writes pay for no deadline.
type monitor struct {
	socket io.ReadWriter
	// paused is set while the server chooses not to read, which is not the client's silence.
	paused       atomic.Bool
	heard, spoke atomic.Bool

	mu          sync.Mutex
	timer       *time.Timer
	silentTicks int
}

func (m *monitor) Read(p []byte) (int, error) {
	n, err := m.socket.Read(p)
	m.heard.Store(true)
	return n, err
}

func (m *monitor) Write(p []byte) (int, error) {
	m.spoke.Store(true)
	return m.socket.Write(p)
}

// start calls onQuiet when it is time to send a keep-alive, and onDead once
// the client has been silent for a whole period. A period of zero does neither.
func (m *monitor) start(period, initialDelay time.Duration, onQuiet, onDead func()) {
	if period == 0 {
		return
	}
	tick := max(period/ticksPerPeriod, shortestTick)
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
