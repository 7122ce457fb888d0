package openwire

import "time"

// pace counts a consumer's acknowledgements by the clock. How soon each one
// comes would say nothing: receive() acknowledges before the application works.
type pace struct {
	since    time.Time
	messages int
}

const paceWindow = 50 * time.Millisecond

func (k *consumer) noteAcknowledged(messages int) {
	k.pace.messages += messages
	if elapsed := time.Since(k.pace.since); elapsed >= paceWindow {
		for _, s := range k.sources.all() {
			s.reader.ReportPace(k.pace.messages, elapsed)
		}
		k.pace = pace{since: time.Now()}
	}
}
