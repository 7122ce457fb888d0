package metrics

import (
	"time"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
)

func (s *scrape) measure(version string) {
	s.gauge("build_info", "Always 1, with the version as a label.").add(s.labels("version", version), 1)
	s.gauge("serving", "1 if this process takes clients, 0 on a standby.").add(s.labels(), oneIf(s.Core != nil))
	if s.Core == nil {
		return
	}
	s.store()
	s.connections()
	s.queues()
	s.subscriptions()
	s.channels()
	s.replicas()
}

func secondsSince(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return max(time.Since(t).Seconds(), 0) // a sender may choose its put time
}

func (s *scrape) store() {
	space, own := s.Core.Space(), s.labels()
	s.gauge("store_used_bytes", "Disk space that the store takes.").add(own, float64(space.Used))
	s.gauge("store_room_bytes", "Bytes of messages that still fit.").add(own, float64(space.Room))
	s.gauge("store_full", "1 while puts are refused for lack of disk space.").add(own, oneIf(space.Full))
	letters := 0
	for _, name := range chores.DeadLetterQueues(s.Core) {
		status, _ := s.Core.QueueStatus(name)
		letters += status.Depth()
	}
	s.gauge("dead_letters", "Messages on the dead-letter queues.").add(own, float64(letters))
}

func (s *scrape) connections() {
	counts, oldest := map[qmgr.Protocol]int{}, 0.0
	for _, conn := range s.Core.Connections() {
		counts[conn.Client.Protocol]++
		for _, unit := range conn.Units {
			oldest = max(oldest, secondsSince(unit.Started))
		}
	}
	connections := s.gauge("connections", "Open connections.")
	for protocol := qmgr.MQ; protocol < qmgr.Internal; protocol++ {
		connections.add(s.labels("protocol", protocol.String()), float64(counts[protocol]))
	}
	s.gauge("oldest_transaction_age_seconds", "Age of the oldest uncommitted work, or 0.").add(s.labels(), oldest)
	s.gauge("xa_in_doubt", "Prepared XA branches that await their decision.").add(s.labels(), float64(len(s.Core.InDoubt())))
}

func (s *scrape) queues() {
	var (
		depth       = s.gauge("queue_depth", "Messages on the queue, as CURDEPTH counts them.")
		limit       = s.gauge("queue_max_depth", "The queue's MAXDEPTH.")
		uncommitted = s.gauge("queue_uncommitted", "Puts and gets that await a commit or an acknowledgement.")
		age         = s.gauge("queue_oldest_message_age_seconds", "Age of the longest waiting message, or 0.")
		readers     = s.gauge("queue_readers", "Handles open for input.")
		arrived     = s.counter("queue_arrived_total", "Messages committed to the queue.")
		removed     = s.counter("queue_removed_total", "Messages taken off the queue, for any reason.")
	)
	for def, status := range s.Core.LocalQueues() {
		if def.Int(object.DefinitionType) == object.TemporaryDynamic {
			continue // each would leave a series behind
		}
		l := s.labels("queue", def.Name)
		depth.add(l, float64(status.Depth()))
		limit.add(l, float64(def.Int(object.MaxDepth)))
		uncommitted.add(l, float64(status.Uncommitted()))
		readers.add(l, float64(status.Inputs))
		arrived.add(l, float64(status.Totals.Arrived))
		removed.add(l, float64(status.Totals.Removed))
		if status.Depth() == 0 {
			age.add(l, 0)
		} else if oldest, err := s.Core.OldestPut(def.Name); err == nil {
			age.add(l, secondsSince(oldest))
		}
	}
}

func (s *scrape) subscriptions() {
	backlog := s.gauge("subscription_backlog", "Messages on a durable subscription's queue.")
	subscribers := s.gauge("subscription_subscribers", "Connections that have a durable subscription open.")
	for _, sub := range s.Core.Subscriptions() {
		if sub.Definition.Int(object.Durable) == object.DurableYes {
			l := s.labels("subscription", sub.Definition.Name)
			backlog.add(l, float64(sub.Queue.Depth()))
			subscribers.add(l, float64(len(sub.Subscribers)))
		}
	}
}

func (s *scrape) channels() {
	var (
		running  = s.gauge("channel_running", "Instances of a sender or receiver that are RUNNING.")
		problems = s.gauge("channel_problems", "Partners with which the channel cannot move messages now.")
		inDoubt  = s.gauge("channel_in_doubt", "Messages that were sent and are not yet confirmed.")
		moved    = s.counter("channel_messages_total", "Messages moved since the channel started.")
	)
	for _, def := range s.Core.Definitions(object.Channels) {
		if !def.Type.IsMessageChannel() {
			continue
		}
		var instances, doubted, messages float64
		for _, status := range s.Channels.Status(def, false) {
			instances += oneIf(status.State == object.ChannelRunning)
			messages += float64(status.Messages)
		}
		for _, status := range s.Channels.Status(def, true) {
			doubted += float64(status.InDoubt)
		}
		l := s.labels("channel", def.Name, "type", def.Type.String())
		running.add(l, instances)
		problems.add(l, float64(len(s.Channels.Problems(def.Name))))
		inDoubt.add(l, doubted)
		moved.add(l, messages)
	}
}

func (s *scrape) replicas() {
	up := s.gauge("replica_up", "1 if the member leads or could lead.")
	lag := s.gauge("replica_lag_entries", "Log entries by which a reachable member is behind.")
	for _, member := range s.Members {
		l := s.labels("node", member.Name)
		up.add(l, oneIf(member.Role == replica.Leader || member.Role == replica.Standby))
		if member.Role != replica.Unreachable {
			lag.add(l, float64(member.Lag))
		}
	}
}
