package openwire

import (
	"time"

	"github.com/waybillmq/waybill/internal/qmgr"
)

// pace times a consumer from when it is given work until it has acknowledged all of it.
type pace struct {
	since    time.Time
	messages int
}

// noteDispatch is called before that many entries join the sent ones.
func (k *consumer) noteDispatch(messages int) {
	if len(k.ledger.sent) == 0 {
		k.pace = pace{since: time.Now()}
	} else if time.Since(k.pace.since) > 4*qmgr.RunTime {
		k.reportPace(0) // it is falling behind
	}
	k.pace.messages += messages
}

func (k *consumer) noteAcknowledged() {
	if len(k.ledger.sent) == 0 {
		k.reportPace(k.pace.messages)
	}
}

func (k *consumer) reportPace(messages int) {
	elapsed := time.Since(k.pace.since)
	for _, s := range k.sources.all() {
		s.reader.ReportPace(messages, elapsed)
	}
}
