package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/doctor"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
	"github.com/waybillmq/waybill/message"
)

// age is in seconds by the server's clock, which the browser's may not match. It is nil for the zero time.
func age(t time.Time) *float64 {
	if t.IsZero() {
		return nil
	}
	return new(max(time.Since(t).Seconds(), 0))
}

func formatted(def object.Definition, a *object.Attr) string { return a.Format(def.Get(a)) }

func (c *call) summary() error {
	var depth, arrived, removed int64
	for _, status := range c.Core.LocalQueues() {
		depth, arrived, removed = depth+int64(status.Depth()), arrived+status.Totals.Arrived, removed+status.Totals.Removed
	}
	deadLetters := each(chores.DeadLetterQueues(c.Core), func(name string) fields {
		status, _ := c.Core.QueueStatus(name)
		return fields{"name": name, "depth": status.Depth()}
	})
	stuck := slices.DeleteFunc(c.Core.Definitions(object.Channels), func(def object.Definition) bool { return len(c.Channels.Problems(def.Name)) == 0 })
	space := c.Core.Space()
	return c.reply(fields{
		"qmgr": c.server.QMgr, "version": c.server.Version, "user": c.conn.Identity().User, "uptime": age(c.Core.Started()),
		"depth": depth, "arrived": arrived, "removed": removed, "connections": len(c.clients()),
		"deadLetters": deadLetters, "stuckChannels": len(stuck), "diskUsed": space.Used, "diskRoom": space.Room,
	})
}

func (c *call) doctor() error {
	report := doctor.Examine(c.Core, c.Channels, time.Now())
	if c.server.Group != nil {
		report = report.WithGroup(c.server.Group(c.r.Context()))
	}
	return c.reply(fields{"checks": len(report.Checks), "total": len(report.Findings), "findings": first(report.Findings)})
}

// first returns a page's worth.
func first[T any](items []T) []T { return append([]T{}, items[:min(len(items), pageSize)]...) }

type queueState struct {
	object.Definition
	status qmgr.QueueStatus
}

func (c *call) queues() error {
	var all []queueState
	everything := c.query("system") != "" || c.query("filter") != ""
	for _, def := range c.Core.Definitions(object.Queues) {
		status, _ := c.Core.QueueStatus(def.Name)
		if everything || status.Depth() > 0 || !strings.HasPrefix(def.Name, "SYSTEM.") {
			all = append(all, queueState{def, status})
		}
	}
	if size := map[string]func(qmgr.QueueStatus) int{
		"depth": qmgr.QueueStatus.Depth, "uncommitted": qmgr.QueueStatus.Uncommitted, "readers": func(s qmgr.QueueStatus) int { return s.Inputs },
	}[c.query("sort")]; size != nil {
		slices.SortStableFunc(all, func(a, b queueState) int { return cmp.Compare(size(b.status), size(a.status)) })
	}
	return replyWithPage(c, all, func(q queueState) string { return q.Name }, c.showQueue)
}

func (c *call) showQueue(q queueState) fields {
	shown := fields{"name": q.Name, "type": q.Type.String(), "description": q.Text(object.Description)}
	switch q.Type {
	case object.AliasQueue:
		shown["target"] = q.Text(object.Target)
	case object.RemoteQueue:
		shown["target"] = q.Text(object.RemoteName) + " at " + q.Text(object.RemoteQMgr)
	case object.LocalQueue:
		oldest, _ := c.Core.OldestPut(q.Name) // if the disk cannot tell, the browser reports why
		maps.Copy(shown, fields{
			"depth": q.status.Depth(), "maxDepth": q.Int(object.MaxDepth), "uncommitted": q.status.Uncommitted(), "age": age(oldest),
			"readers": q.status.Inputs, "writers": q.status.Outputs, "arrived": q.status.Totals.Arrived, "removed": q.status.Totals.Removed,
			"transmission": q.Int(object.Usage) == object.UsageTransmission,
		})
	}
	return shown
}

func (c *call) queue() error {
	def, found := c.Core.Lookup(object.Queues, c.query("name"))
	if !found {
		return object.Errorf(object.UnknownObjectName, "queue %s is not defined", c.query("name"))
	}
	status, _ := c.Core.QueueStatus(def.Name)
	shown := c.showQueue(queueState{def, status})
	defined := slices.DeleteFunc(slices.Clone(def.Type.Attrs()), func(a *object.Attr) bool { return a.Support == object.Status })
	shown["attributes"] = each(defined, func(a *object.Attr) fields { return fields{"name": a.Name, "value": formatted(def, a), "doc": a.Doc} })
	return c.reply(shown)
}

func (c *call) topics() error {
	objects := map[string]string{} // by topic string
	retained := c.Core.RetainedTopics()
	for _, topic := range retained {
		objects[topic] = ""
	}
	for _, sub := range c.Core.Subscriptions() {
		objects[sub.Topic] = ""
	}
	for _, def := range c.Core.Definitions(object.Topics) {
		objects[def.Text(object.TopicString)] = def.Name
	}
	delete(objects, "")
	return replyWithPage(c, slices.Sorted(maps.Keys(objects)), func(topic string) string { return topic + "\n" + objects[topic] }, func(topic string) fields {
		_, isRetained := slices.BinarySearch(retained, topic)
		return fields{"topic": topic, "object": objects[topic], "retained": isRetained, "subscriptions": len(c.Core.SubscriptionsTo(topic))}
	})
}

func (c *call) subscriptions() error {
	searched := func(s qmgr.SubscriptionStatus) string { return s.Definition.Name + "\n" + s.Topic }
	return replyWithPage(c, c.Core.Subscriptions(), searched, func(s qmgr.SubscriptionStatus) fields {
		return fields{
			"name": s.Definition.Name, "topic": s.Topic, "selector": s.Definition.Text(object.Selector), "subscribers": len(s.Subscribers),
			"durable": s.Definition.Int(object.Durable) == object.DurableYes, "queue": s.Queue.Name, "depth": s.Queue.Depth(),
		}
	})
}

// clients leaves out Waybill's own connections and the console's. A client cannot hide by taking that name.
func (c *call) clients() []qmgr.ConnStatus {
	return slices.DeleteFunc(c.Core.Connections(), func(s qmgr.ConnStatus) bool {
		return s.Client.Protocol == qmgr.Internal || s.Client.Application == consoleApplication && s.Client.Protocol != qmgr.MQ && s.Client.Protocol != qmgr.OpenWire
	})
}

func (c *call) connections() error {
	all := c.clients()
	slices.SortStableFunc(all, func(a, b qmgr.ConnStatus) int { return cmp.Compare(len(b.Units), len(a.Units)) })
	body, err := page(c, all, searchedInConnection, func(s qmgr.ConnStatus) fields {
		return fields{
			"id": s.ID.String(), "application": s.Client.Application, "clientId": s.Client.ClientID, "protocol": s.Client.Protocol.String(),
			"user": s.Identity.User, "address": s.Client.Address, "channel": s.Client.Channel, "tls": s.Client.TLS != nil, "age": age(s.Started),
			"handles": each(first(s.Handles), showHandle), "handleCount": len(s.Handles), "units": each(first(s.Units), showUnit),
		}
	})
	if err != nil {
		return err
	}
	body["inDoubt"] = each(first(c.Core.InDoubt()), showUnit)
	return c.reply(body)
}

func searchedInConnection(s qmgr.ConnStatus) string {
	opened := each(s.Handles, func(h qmgr.HandleStatus) string { return h.Name + "\n" + h.Queue + "\n" + h.Topic })
	return strings.Join(append(opened, s.Client.Application, s.Client.ClientID, s.Identity.User, s.Client.Address, s.Client.Channel), "\n")
}

func showHandle(h qmgr.HandleStatus) fields {
	use := "inquires"
	switch {
	case h.Access&(qmgr.Input|qmgr.InputExclusive) != 0:
		use = "reads"
	case h.Access&qmgr.Output != 0:
		use = "writes"
	case h.Access&qmgr.Browse != 0:
		use = "browses"
	}
	return fields{"name": cmp.Or(h.Topic, h.Name), "queue": h.Queue, "use": use, "held": h.Held}
}

func showUnit(u qmgr.UnitStatus) fields {
	shown := fields{"age": age(u.Started), "prepared": u.Prepared, "queues": each(slices.Sorted(maps.Keys(u.Queues)), func(name string) fields {
		return fields{"name": name, "puts": u.Queues[name].Puts, "gets": u.Queues[name].Gets}
	})}
	if u.XID != nil {
		shown["xid"] = fmt.Sprintf("%d:%X:%X", u.XID.Format, u.XID.Global, u.XID.Branch)
	}
	return shown
}

func (c *call) stopConnection() error {
	var request struct{ ID string }
	if err := c.readJSON(&request, maxJSONBytes); err != nil {
		return err
	}
	if err := c.Core.StopConnection(message.IDFromJMS("ID:" + request.ID)); err != nil {
		return err
	}
	return c.reply(fields{})
}

func (c *call) channels() error {
	findings := map[string][]doctor.Finding{}
	for _, f := range doctor.Examine(c.Core, c.Channels, time.Now()).Findings {
		if f.Check == "channels" {
			findings[f.Object] = append(findings[f.Object], f)
		}
	}
	clients := map[string]int{}
	for _, conn := range c.clients() {
		clients[conn.Client.Channel]++
	}
	all := slices.DeleteFunc(c.Core.Definitions(object.Channels), func(def object.Definition) bool {
		return def.Type == object.ClientConnChannel || strings.HasPrefix(def.Name, "SYSTEM.") && clients[def.Name] == 0
	})
	slices.SortStableFunc(all, func(a, b object.Definition) int { return cmp.Compare(len(findings[b.Name]), len(findings[a.Name])) })
	return replyWithPage(c, all, func(def object.Definition) string { return def.Name }, func(def object.Definition) fields {
		shown := fields{"name": def.Name, "type": def.Type.String(), "stopped": def.Int(object.Stopped) == object.Yes, "clients": clients[def.Name]}
		if def.Type.IsMessageChannel() {
			queue, _ := c.Core.QueueStatus(def.Text(object.TransmissionQueue))
			shown["queue"], shown["waiting"], shown["ends"] = queue.Name, queue.Counts.Committed(), each(c.channelEnds(def), showEnd)
			shown["findings"] = first(slices.Compact(slices.Concat(findings[def.Name], findings[queue.Name])))
		}
		return shown
	})
}

// channelEnds returns a channel's status with each partner, running or not, and at least one.
func (c *call) channelEnds(def object.Definition) []object.ChannelStatus {
	ends := c.Channels.Status(def, false)
	for _, saved := range c.Channels.Status(def, true) {
		if !slices.ContainsFunc(ends, func(s object.ChannelStatus) bool { return s.Partner == saved.Partner }) {
			ends = append(ends, saved)
		}
	}
	if len(ends) == 0 {
		return []object.ChannelStatus{{Address: def.Text(object.ConnectionName)}}
	}
	return ends
}

func showEnd(s object.ChannelStatus) fields {
	shown := fields{
		"state": object.ChannelState.Format(object.Value{Int: s.State}), "partner": s.Partner, "address": s.Address,
		"sequence": s.Last.Sequence, "inDoubt": s.InDoubt, "messages": s.Messages, "idle": age(s.LastMessage),
	}
	if s.PartnerKnown {
		shown["partnerSequence"] = s.PartnerSequence
	}
	return shown
}

func (c *call) replicas() error {
	if c.server.Group == nil {
		return c.reply(fields{"members": []fields{}})
	}
	status := c.server.Group(c.r.Context())
	return c.reply(fields{"verdict": status.Verdict(), "node": status.Node, "members": each(status.Members, func(m replica.Member) fields {
		return fields{"name": m.Name, "address": m.Address, "role": m.Role, "term": m.Term, "entry": m.Entry, "lag": m.Lag, "inStep": m.InStep(), "problem": m.Problem}
	})})
}
