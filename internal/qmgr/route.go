package qmgr

import (
	"cmp"

	"github.com/waybillmq/waybill/internal/object"
)

// route is where a name leads: to a local queue, through a transmission queue
// to another queue manager, to a topic, or to a model.
type route struct {
	// via holds the alias and remote definitions on the way, in order.
	via   []*managed
	queue *queue
	// With remoteQMgr set, queue is the transmission queue.
	remoteQueue, remoteQMgr string
	topic                   string
	model                   *managed
}

// first returns the object that was asked for, which supplies the defaults.
func (r *route) first() *managed {
	switch {
	case len(r.via) > 0:
		return r.via[0]
	case r.queue != nil:
		return r.queue.managed
	}
	return r.model
}

// resolve follows a queue name. The caller holds mu.
func (m *Manager) resolve(name, qmgr string) (route, error) {
	var r route
	if qmgr != "" && qmgr != m.name {
		alias := m.find(object.Queues, qmgr)
		if alias == nil || !isQMgrAlias(alias.definition()) {
			return m.resolveRemote(r, name, qmgr, "")
		}
		r.via = append(r.via, alias)
		if def := alias.definition(); def.Text(object.RemoteQMgr) != m.name {
			return m.resolveRemote(r, name, def.Text(object.RemoteQMgr), def.Text(object.TransmissionQueue))
		}
	}

	o := m.find(object.Queues, name)
	if o == nil {
		return r, errUnknown(object.Queues, name)
	}
	if def := o.definition(); def.Type == object.AliasQueue {
		r.via = append(r.via, o)
		if def.Int(object.TargetType) == object.TargetIsTopic {
			return m.resolveTopicAlias(r, def)
		}
		if o = m.find(object.Queues, def.Text(object.Target)); o == nil {
			return r, object.Errorf(object.UnknownAliasBaseQueue, "alias %s stands for queue %s, which is not defined", name, def.Text(object.Target))
		}
		if t := o.definition().Type; t != object.LocalQueue && t != object.RemoteQueue {
			return r, object.Errorf(object.AliasBaseQueueTypeError, "alias %s stands for a %s, and must stand for a local or remote queue", name, t)
		}
	}

	switch def := o.definition(); def.Type {
	case object.ModelQueue:
		r.model = o
	case object.RemoteQueue:
		r.via = append(r.via, o)
		if isQMgrAlias(def) {
			return r, object.Errorf(object.RemoteQueueNameError, "remote queue %s has no RNAME", def.Name)
		}
		return m.resolveRemote(r, def.Text(object.RemoteName), def.Text(object.RemoteQMgr), def.Text(object.TransmissionQueue))
	default:
		r.queue = o.queue
	}
	return r, nil
}

func isQMgrAlias(def object.Definition) bool {
	return def.Type == object.RemoteQueue && def.Text(object.RemoteName) == ""
}

func (m *Manager) resolveTopicAlias(r route, alias object.Definition) (route, error) {
	target := m.find(object.Topics, alias.Text(object.Target))
	if target == nil {
		return r, object.Errorf(object.UnknownAliasBaseQueue, "alias %s stands for topic %s, which is not defined", alias.Name, alias.Text(object.Target))
	}
	if r.topic = target.definition().Text(object.TopicString); r.topic == "" {
		return r, object.Errorf(object.TopicStringError, "alias %s stands for a topic without a topic string", alias.Name)
	}
	return r, nil
}

// resolveRemote picks the transmission queue: the one named, else the one named
// after the queue manager, else the default.
func (m *Manager) resolveRemote(r route, name, qmgr, named string) (route, error) {
	if qmgr == "" || qmgr == m.name {
		return r, object.Errorf(object.UnknownRemoteQMgr, "the remote definition of %s must name another queue manager in RQMNAME", name)
	}
	if len(name) > object.MaxNameLength || len(qmgr) > object.MaxNameLength {
		return r, object.Errorf(object.ObjectNameError, "names at another queue manager have at most %d characters", object.MaxNameLength)
	}
	r.remoteQueue, r.remoteQMgr = name, qmgr

	o, missing := m.find(object.Queues, cmp.Or(named, qmgr)), object.UnknownXmitQueue
	if o == nil && named == "" {
		if named = m.Definition().Text(object.DefaultTransmissionQueue); named == "" {
			return r, object.Errorf(object.UnknownRemoteQMgr,
				"there is no route to queue manager %s; DEFINE QLOCAL(%s) USAGE(XMITQ) and a sender channel make one", qmgr, qmgr)
		}
		o, missing = m.find(object.Queues, named), object.UnknownDefaultXmitQueue
	}
	switch {
	case o == nil:
		return r, object.Errorf(missing, "transmission queue %s is not defined", named)
	case o.queue == nil:
		return r, object.Errorf(object.XmitQueueTypeError, "transmission queue %s is not a local queue", o.definition().Name)
	case o.definition().Int(object.Usage) != object.UsageTransmission:
		return r, object.Errorf(object.XmitQueueUsageError, "queue %s is used for transmission, and needs USAGE(XMITQ)", o.queue.name)
	}
	r.queue = o.queue
	return r, nil
}

// resolveReply applies a reply-to alias, or else names this queue manager.
func (m *Manager) resolveReply(queue string) (name, qmgr string) {
	if queue != "" {
		if def, ok := m.Lookup(object.Queues, queue); ok && def.Type == object.RemoteQueue && !isQMgrAlias(def) {
			return def.Text(object.RemoteName), cmp.Or(def.Text(object.RemoteQMgr), m.name)
		}
	}
	return queue, m.name
}
