package qmgr

import (
	"cmp"
	"errors"
	"strings"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Rights are checked when something is opened, and by reviewRights when they change. Of
// the checks in this file only checkMessageRights is on the path of a message, and it
// costs a plain one two comparisons.

// rightsOf asks a policy about one user. Its errors are denials.
type rightsOf struct {
	policy *auth.Policy
	user   string
}

func (c *Conn) rights() rightsOf { return rightsOf{c.manager.Policy(), c.identity.User} }

// need returns the user's authority over an object, if it includes wanted.
// names is as for Policy.Authority.
func (r rightsOf) need(wanted auth.Rights, class auth.Class, names ...string) (auth.Authority, error) {
	authority := r.policy.Authority(r.user, class, names...)
	if missing := wanted &^ authority.Rights; missing != 0 {
		return authority, deny(idNoAuthority, r.grant(missing, class, names[0]), "user %s lacks the right %s on %s", r.user, missing, describeObject(class, names[0]))
	}
	return authority, nil
}

// grant returns the MQSC that adds rights. It repeats those that the user has
// from a generic profile, which the new record would hide.
func (r rightsOf) grant(missing auth.Rights, class auth.Class, name string) string {
	user := auth.Entity{Name: r.user}
	if r.user == auth.App || missing&auth.Connect == 0 {
		missing |= r.policy.EntityAuthority(user, class, name).Rights
	} else {
		missing |= auth.Inquire // every JMS client of the MQ protocol goes on to need it
	}
	return auth.Record{Class: class, Profile: name, Entity: user, Rights: missing}.Command()
}

func describeObject(class auth.Class, name string) string {
	switch class {
	case auth.QMgr:
		return "the queue manager"
	case auth.RemoteQMgr:
		return "remote queue manager " + name
	default:
		return strings.ToLower(string(class)) + " " + name
	}
}

// needCreate checks that the user may define an object.
func (r rightsOf) needCreate(class auth.Class, name string) error {
	if r.policy.MayCreate(r.user, class, name) {
		return nil
	}
	_, err := r.need(auth.Create, class, name)
	return err
}

// rightsFor returns the rights that opening a queue takes.
func rightsFor(access Access) (rights auth.Rights) {
	for _, pair := range [...]struct {
		access Access
		right  auth.Rights
	}{{anyInput, auth.Get}, {Browse, auth.Browse}, {Output, auth.Put}, {Inquire, auth.Inquire}, {Set, auth.Set}} {
		if access&pair.access != 0 {
			rights |= pair.right
		}
	}
	return rights
}

// checkRoute decides whether the client may use all that a name leads to. The
// right to an alias counts for its target only if it names that very alias. The
// caller holds mu.
func (c *Conn) checkRoute(r *route, access Access) error {
	if c.identity.Administrator {
		return nil
	}
	if access&(anyInput|Browse) != 0 && r.queue != nil {
		if err := c.checkVirtual(r.queue.name); err != nil {
			return err
		}
	}
	rights, wanted := c.rights(), rightsFor(access)
	vouched := false
	for _, o := range r.via {
		def := o.definition()
		if isQMgrAlias(def) {
			vouched = r.remoteQMgr != "" && rights.policy.Authority(rights.user, auth.Queue, def.Name).ByName&auth.Put != 0
			continue
		}
		if vouched {
			return nil
		}
		authority, err := rights.need(wanted, auth.Queue, def.Name)
		if err != nil || def.Type == object.RemoteQueue {
			return err
		}
		vouched = authority.ByName&wanted == wanted
	}
	var err error
	switch {
	case r.topic != "":
		if access&Output != 0 {
			err = c.checkTopic(r.topic, auth.Publish)
		}
	case vouched:
	case r.remoteQMgr != "":
		if rights.policy.Authority(rights.user, auth.Queue, r.queue.name).ByName&auth.Put == 0 {
			_, err = rights.need(auth.Put, auth.RemoteQMgr, r.remoteQMgr)
		}
	case r.model != nil:
		_, err = rights.need(wanted, auth.Queue, r.model.definition().Name)
	default:
		err = c.checkQueue(r.queue, wanted)
	}
	return err
}

func (c *Conn) checkQueue(q *queue, wanted auth.Rights) error {
	rights := c.rights()
	if q.owner != nil {
		// A temporary queue takes replies from anyone, and only its maker reads them.
		if q.owner.identity.User == rights.user || wanted&^(auth.Put|auth.Inquire) == 0 {
			return nil
		}
		return deny(idNoAuthority, "Connect as the user who made the queue", "user %s may only put on %s, a temporary queue of another user", rights.user, q.name)
	}
	authority, err := rights.need(wanted, auth.Queue, q.name)
	// Whoever writes the transmission header chooses any queue at the far end.
	if err == nil && q.definition().Int(object.Usage) == object.UsageTransmission && wanted&auth.Put&^authority.ByName != 0 {
		return deny(idNoAuthority, rights.grant(wanted, auth.Queue, q.name),
			"user %s needs the right PUT on transmission queue %s from a record that names it", rights.user, q.name)
	}
	return err
}

// checkCreate decides whether the client may define a queue by using it.
func (c *Conn) checkCreate(name string, access Access) error {
	rights := c.rights()
	if _, err := rights.need(rightsFor(access), auth.Queue, name); err != nil {
		return err
	}
	return cmp.Or(rights.needCreate(auth.Queue, name), c.checkNewQueue(name, true))
}

// checkNewQueue decides whether the client may give a queue that name. A name
// of its own choosing could be one that others send to, unless it is generated.
func (c *Conn) checkNewQueue(name string, generated bool) error {
	if c.identity.Administrator {
		return nil
	}
	if !generated && !strings.HasPrefix(name, "AMQ.") || strings.HasPrefix(name, "SYSTEM.") {
		if _, err := c.rights().need(auth.Get, auth.Queue, name); err != nil {
			return err
		}
	}
	c.manager.mu.RLock()
	defer c.manager.mu.RUnlock()
	return c.checkVirtual(name)
}

// contextRights returns what lets a client choose the context of a message.
func contextRights(context Context) auth.Rights {
	if context == KeepIdentity {
		return auth.SetID | auth.PassID | auth.SetAll | auth.PassAll
	}
	return auth.SetAll | auth.PassAll
}

// checkMessageRights applies the checks that depend on the message. Each handle remembers
// what it was last allowed.
func (h *Handle) checkMessageRights(m *message.Message, context Context) error {
	c := h.conn
	setsContext := context >= KeepIdentity && c.client.Protocol == MQ
	if !setsContext && m.Report&reportKinds == 0 || c.identity.Administrator {
		return nil
	}
	asked := putTerms{policy: c.manager.Policy(), context: context}
	if m.Report&reportKinds != 0 {
		asked.replyQueue, asked.replyQMgr = m.ReplyToQueue, m.ReplyToQMgr
	}
	if last := h.allowed.Load(); last != nil && *last == asked {
		return nil
	}
	if setsContext {
		if err := h.checkContext(context); err != nil {
			return c.explain(err)
		}
	}
	if err := c.checkReports(m); err != nil {
		return err
	}
	h.allowed.Store(new(asked))
	return nil
}

// putTerms is what of a put needs more than the right to put.
type putTerms struct {
	policy                *auth.Policy
	context               Context
	replyQueue, replyQMgr string
}

func (h *Handle) checkContext(context Context) error {
	class, names := auth.Queue, []string{h.Definition().Name}
	switch {
	case len(h.via) > 0:
	case h.topic != "":
		class, names = auth.Topic, h.conn.manager.topicNames(h.topic)
	case h.remoteQMgr != "":
		class, names = auth.RemoteQMgr, []string{h.remoteQMgr}
	case h.queue.temporary:
		return nil
	}
	rights := h.conn.rights()
	if rights.policy.Authority(rights.user, class, names...).Rights&contextRights(context) != 0 {
		return nil
	}
	_, err := rights.need(auth.SetAll, class, names...)
	return err
}

// checkReports decides whether m may ask for reports. The queue manager puts
// those, so the sender must be allowed to put on the reply queue itself.
func (c *Conn) checkReports(m *message.Message) error {
	if m.Report&reportKinds == 0 || c.identity.Administrator {
		return nil
	}
	manager := c.manager
	manager.mu.RLock()
	r, err := manager.resolve(m.ReplyToQueue, m.ReplyToQMgr)
	// What does not resolve now may do so when the report is due.
	switch {
	case err == nil:
		err = c.checkRoute(&r, Output)
	case m.ReplyToQMgr != "" && m.ReplyToQMgr != manager.name:
		_, err = c.rights().need(auth.Put, auth.RemoteQMgr, m.ReplyToQMgr)
	case strings.HasPrefix(m.ReplyToQueue, "AMQ."): // a temporary queue that has gone
		err = nil
	default:
		_, err = c.rights().need(auth.Put, auth.Queue, m.ReplyToQueue)
	}
	manager.mu.RUnlock()
	if d, denied := errors.AsType[*denial](err); denied {
		d.problem += ", where its message asks for reports"
	}
	return c.explain(err)
}

// withoutForbiddenReports returns m, or a copy that asks for no reports if the client may not.
func (c *Conn) withoutForbiddenReports(m *message.Message) *message.Message {
	if c.checkReports(m) == nil {
		return m
	}
	quiet := *m
	quiet.Report &^= reportKinds
	return &quiet
}

// mayDecide reports whether the client may see and finish a branch that owner began.
func (c *Conn) mayDecide(owner string) bool {
	rights := c.rights()
	return owner == rights.user || rights.policy.Authority(rights.user, auth.QMgr, auth.Self).Rights&auth.Control != 0
}

func (c *Conn) refuseBranch(owner string) error {
	return c.explain(deny(idNoAuthority, c.rights().grant(auth.Control, auth.QMgr, auth.Self),
		"user %s may not join or finish a transaction branch of user %s", c.identity.User, owner))
}

// Authorize decides whether someone may run a command that takes those rights
// over an object, and logs a refusal.
func (m *Manager) Authorize(who Identity, wanted auth.Rights, class auth.Class, name string) error {
	c := &Conn{manager: m, identity: who}
	var err error
	switch rights := c.rights(); {
	case who.Administrator:
	case who.Anonymous && wanted != auth.Display, wanted == auth.Everything:
		err = deny(idNoAuthority, "Log in as an administrator: waybill user add NAME --group mqm", "user %s is no administrator, and may not change %s", who.User, describeObject(class, name))
	case wanted == auth.Create:
		err = rights.needCreate(class, name)
	default:
		_, err = rights.need(wanted, class, name)
	}
	return c.explain(err)
}
