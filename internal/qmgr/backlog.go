package qmgr

import (
	"fmt"
	"time"

	"github.com/waybillmq/waybill/internal/auth"
)

// Backlog is what waits on one queue.
type Backlog struct {
	Queue string
	// Subscription is the one that the queue belongs to, if any.
	Subscription string
	Messages     int
	// Bytes counts a body that other queues share as well.
	Bytes int64
}

// LargestBacklog returns the backlog that takes the most disk. It has no Bytes if none takes any.
func (m *Manager) LargestBacklog() (largest Backlog) {
	var queues []*queue
	owners := map[string]string{}
	m.mu.RLock()
	for key, o := range m.objects {
		if o.queue != nil {
			queues = append(queues, o.queue)
		} else if s := o.subscription; s != nil && isManagedQueue(s.interest.queue) {
			owners[s.interest.queue] = key.name
		}
	}
	m.mu.RUnlock()
	for _, q := range queues {
		if bytes := q.messages.StoredBytes(); bytes > largest.Bytes {
			largest = Backlog{q.name, owners[q.name], q.messages.Depth().Committed(), bytes}
		}
	}
	return largest
}

func (b Backlog) String() string {
	holder := "queue " + auth.Quote(b.Queue)
	if b.Subscription != "" {
		holder = "subscription " + auth.Quote(b.Subscription)
	}
	return fmt.Sprintf("The largest backlog is that of %s: %d MB, at a depth of %d.", holder, b.Bytes>>20, b.Messages)
}

// Remedy says how to be rid of the backlog.
func (b Backlog) Remedy() string {
	if b.Subscription != "" {
		return fmt.Sprintf("Start its subscriber, or free some disk space. If the subscriber is gone for good, run DELETE SUB(%s).", auth.Quote(b.Subscription))
	}
	return fmt.Sprintf("Have it read, or free some disk space. If its messages may go, run CLEAR QLOCAL(%s).", auth.Quote(b.Queue))
}

// explainFullDisk follows a put that found the disk full. Now and then it logs what fills it.
func (m *Manager) explainFullDisk() {
	const pause = time.Minute
	last, now := m.fullDiskExplained.Load(), time.Now()
	if now.Sub(time.UnixMilli(last)) < pause || !m.fullDiskExplained.CompareAndSwap(last, now.UnixMilli()) {
		return
	}
	if b := m.LargestBacklog(); b.Bytes > 0 {
		m.logger.Error("A put was refused, as the disk is full. "+b.String(), "id", "AMQ6708E", "action", b.Remedy())
	}
}
