package admin

import (
	"cmp"
	"slices"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// verbRights holds the right that each verb takes over its object. DEFINE takes
// CRT too, which alone only lets a program make a queue by using it.
var verbRights = map[string]auth.Rights{
	"DEFINE": auth.Change, "ALTER": auth.Change, "DELETE": auth.Delete, "CLEAR": auth.Clear,
	"START": auth.Control, "STOP": auth.Control, "PING": auth.Control, "RESET": auth.ControlExtended, "RESOLVE": auth.ControlExtended,
}

// nounClasses holds the nouns whose commands can be left to users other than administrators.
var nounClasses = map[string]auth.Class{
	queueNoun: auth.Queue, "TOPIC": auth.Topic, "CHANNEL": auth.Channel, "LISTENER": auth.Listener,
	"PROCESS": auth.ClassOf(object.Process), "NAMELIST": auth.ClassOf(object.Namelist), "QMGR": auth.QMgr,
}

// queueLinks are the attributes that lead messages to or from another queue.
var queueLinks = attrs{object.Target, object.TransmissionQueue, object.InitiationQueue, object.DeadLetterQueue, object.DefaultTransmissionQueue}

// administratorsOnly are the attributes, besides the security settings, that
// make a route to another queue manager or name a program to run.
var administratorsOnly = attrs{object.ConnectionName, object.RemoteQMgr, object.RemoteName, object.Usage, object.ApplicationID}

// DoAs runs a command if the authority records let that user. A display leaves
// out the objects that the user may not see.
func (a *Admin) DoAs(who qmgr.Identity, c *Command) Result {
	if who.Administrator || c.Spec.Verb == "PING" && c.Spec.Noun == "QMGR" {
		return a.Do(c)[0]
	}
	if err := a.permit(who, c); err != nil {
		return Result{Err: err}
	}
	result := a.Do(c)[0]
	if len(result.Rows) == 0 {
		return result
	}
	policy := a.core.Policy()
	class, name := subjectOf(result.Rows[0])
	result.Rows = slices.DeleteFunc(result.Rows, func(row Row) bool {
		class, name := subjectOf(row)
		return policy.Authority(who.User, class, name).Rights&auth.Display == 0
	})
	if len(result.Rows) == 0 {
		result.Err = a.core.Authorize(who, auth.Display, class, name)
	}
	return result
}

// subjectOf returns the object whose DSP right covers a row.
func subjectOf(row Row) (auth.Class, string) {
	if t := row.Object.Type; t != 0 && t != object.QMgr && t != object.Subscription {
		return auth.ClassOf(t), row.Object.Name
	}
	switch row.Attrs[0] {
	case object.QueueName:
		return auth.Queue, row.Get(object.QueueName).Text
	case object.ChannelName:
		return auth.Channel, row.Get(object.ChannelName).Text
	default:
		return auth.QMgr, auth.Self
	}
}

// permit checks a command before it runs. Whatever could widen the user's own
// rights is for administrators.
func (a *Admin) permit(who qmgr.Identity, c *Command) error {
	need := func(rights auth.Rights, class auth.Class, name string) error {
		return a.core.Authorize(who, rights, class, name)
	}
	class, name := nounClasses[c.Spec.Noun], c.Name
	if c.Type != 0 {
		class = auth.ClassOf(c.Type)
	}
	if class == auth.QMgr {
		name = auth.Self
	}
	switch {
	case c.Spec.Noun == "QSTATS":
		return a.permitEach(who, c)
	case !c.Spec.Changes() && c.Spec.Displays():
		return nil
	case nounClasses[c.Spec.Noun] == "" || verbRights[c.Spec.Verb] == 0 || name == "" || c.generic():
		return need(auth.Everything, auth.QMgr, auth.Self)
	}
	if err := need(verbRights[c.Spec.Verb], class, name); err != nil || !c.Spec.sets {
		return err
	}
	old, err := lookup(a.core, a.nameOf(c), c.Type)
	source := old
	if c.Spec.defines {
		if err != nil {
			old = object.New(c.Type, name)
		}
		source, err = pattern(a.core, c)
		err = cmp.Or(need(auth.Create, class, name), err)
		if like, given := c.Option(object.Like); given && err == nil {
			err = need(auth.Display, class, like.Text) // the copy would show it
		}
	}
	if err != nil {
		return err
	}
	return a.permitSettings(who, old, c.applyTo(source))
}

func (a *Admin) permitEach(who qmgr.Identity, c *Command) error {
	for _, queue := range a.matching(c, object.LocalQueue) {
		if err := a.core.Authorize(who, auth.Change, auth.Queue, queue.Name); err != nil {
			return err
		}
	}
	return nil
}

func (a *Admin) permitSettings(who qmgr.Identity, old, changed object.Definition) (err error) {
	for _, attr := range changed.Type.Attrs() {
		value := changed.Get(attr)
		switch {
		case err != nil || value.Equal(old.Get(attr)):
		case attr.Security, slices.Contains(administratorsOnly, attr):
			err = a.core.Authorize(who, auth.Everything, auth.ClassOf(changed.Type), changed.Name)
		case attr == object.TopicString:
			err = a.core.Authorize(who, auth.Change, auth.Topic, a.core.TopicSettings(value.Text).Name)
		case attr == object.TargetType && value.Int == object.TargetIsQueue: // the same TARGET now names a queue
			err = a.core.Authorize(who, auth.Change, auth.Queue, changed.Text(object.Target))
		case slices.Contains(queueLinks, attr):
			err = a.core.Authorize(who, auth.Change, auth.Queue, cmp.Or(value.Text, old.Text(attr)))
		}
	}
	return err
}
