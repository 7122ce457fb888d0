package admin

import (
	"slices"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/object"
)

// define creates or replaces an object. Whatever the command leaves out comes
// from LIKE or the type's SYSTEM default, never from the object replaced.
func (a *Admin) define(e *batch, c *Command) error {
	old, exists := e.Lookup(c.Type.Namespace(), c.Name)
	switch {
	case exists && old.Type != c.Type:
		return wrongType(old, c.Type)
	case exists && !c.yes(object.Replace):
		return object.Errorf(object.ObjectExists, "%s %s exists already; add REPLACE to redefine it, or use ALTER", c.Type.Noun(), c.Name)
	}
	source, err := pattern(e, c)
	if err != nil {
		return err
	}
	if !exists {
		old = object.New(c.Type, c.Name).Created(time.Now())
	}
	return change(e, c, copySettings(old, source), old, exists)
}

// pattern returns the object that a definition starts from.
func pattern(in catalog, c *Command) (object.Definition, error) {
	if like, given := c.Option(object.Like); given {
		d, err := lookup(in, like.Text, c.Type)
		if object.ReasonOf(err) == object.ObjectWrongType {
			err = object.Errorf(object.LikeObjectWrongType, "LIKE needs an object of the same type, but %s", object.DetailOf(err))
		}
		return d, err
	}
	if d, ok := in.Lookup(c.Type.Namespace(), c.Type.Template()); ok && d.Type == c.Type {
		return d, nil
	}
	return object.New(c.Type, c.Name), nil
}

// copySettings returns d with the settings of source.
func copySettings(d, source object.Definition) object.Definition {
	for _, a := range d.Type.Attrs() {
		if v := source.Get(a); Describes(a, d) && !v.Equal(d.Get(a)) {
			d = d.With(a, v)
		}
	}
	return d
}

// Describes reports whether a is one of the settings that make up d's
// configuration, as against its identity or history.
func Describes(a *object.Attr, d object.Definition) bool {
	switch a {
	case object.TargetClient:
		return false
	case object.DefinitionType:
		return d.Type == object.ModelQueue
	case object.Destination:
		return d.Int(object.DestinationClass) == object.DestinationProvided
	default:
		return a.Settable()
	}
}

// IsConfiguration reports whether d is something that an administrator set up,
// as against something that a program made for its own use.
func IsConfiguration(d object.Definition) bool {
	switch d.Type {
	case object.LocalQueue:
		return d.Int(object.DefinitionType) != object.TemporaryDynamic && !strings.HasPrefix(d.Name, "SYSTEM.MANAGED.")
	case object.Subscription:
		return d.Int(object.SubType) == object.SubByAdmin
	default:
		return true
	}
}

func (a *Admin) alter(e *batch, c *Command) error {
	old, err := lookup(e, a.nameOf(c), c.Type)
	if err != nil {
		return err
	}
	return change(e, c, old, old, true)
}

// nameOf returns the name of the one object that a command acts on.
func (a *Admin) nameOf(c *Command) string {
	if c.Type == object.QMgr {
		return a.QMgrName()
	}
	if _, byID := c.Option(object.SubID); byID {
		for _, d := range a.matching(c, object.Subscription) {
			if c.selectsSubscription(d) {
				return d.Name
			}
		}
		return ""
	}
	return c.Name
}

// change gives d the command's attributes and stores it in place of old.
func change(e *batch, c *Command, d, old object.Definition, exists bool) error {
	d = c.applyTo(d)
	if exists && d.Equal(old) {
		return nil // a script that runs at every start then writes nothing
	}
	if err := checkFixed(d, old, exists); err != nil {
		return err
	}
	if err := checkWhole(e, d, exists); err != nil {
		return err
	}
	return e.Put(d.Altered(time.Now()))
}

func (c *Command) applyTo(d object.Definition) object.Definition {
	for _, f := range c.attrs {
		d = d.With(f.Attr, f.Value)
	}
	return d
}

// checkFixed refuses a change to what an object keeps for life.
func checkFixed(d, old object.Definition, exists bool) error {
	var fixed attrs
	switch {
	case d.Type == object.LocalQueue:
		fixed = attrs{object.DefinitionType}
	case d.Type == object.Topic && exists:
		fixed = attrs{object.TopicString}
	}
	for _, a := range fixed {
		if !d.Get(a).Equal(old.Get(a)) {
			return object.Errorf(object.AttrValueFixed, "%s of %s %s cannot be changed from '%s'", a.Name, d.Type.Noun(), d.Name, a.Format(old.Get(a)))
		}
	}
	return nil
}

// checkWhole checks what no single attribute can tell.
func checkWhole(e *batch, d object.Definition, exists bool) error {
	switch {
	case d.Type == object.Topic:
		return checkTopic(e, d, exists)
	case d.Name == d.Type.Template():
		return nil
	case d.Type == object.SenderChannel && d.Text(object.TransmissionQueue) == "":
		return required(d, object.TransmissionQueue)
	case object.ConnectionName.On(d.Type) && d.Text(object.ConnectionName) == "":
		return required(d, object.ConnectionName)
	case object.ConnectionName.On(d.Type):
		_, err := object.ParseConnectionName(d.Text(object.ConnectionName))
		return err
	default:
		return nil
	}
}

func required(d object.Definition, a *object.Attr) error {
	return object.Errorf(object.ParameterMissing, "%s %s needs %s", d.Type.Noun(), d.Name, a.Name)
}

func (a *Admin) delete(e *batch, c *Command) error {
	types := c.types()
	if _, given := c.Option(object.ChannelTable); given && c.Type == 0 {
		types = slices.DeleteFunc(slices.Clone(types), func(t object.Type) bool {
			return (t == object.ClientConnChannel) != (c.number(object.ChannelTable) == object.ClientTable)
		})
	}
	d, err := lookup(e, a.nameOf(c), types...)
	switch {
	case IsNotFound(err):
		return c.unlessIgnored(err)
	case err != nil:
		return err
	case d.Type == object.Listener && a.listening(d.Name):
		return object.Errorf(object.ObjectOpen, "listener %s is running; STOP LISTENER first", d.Name)
	case d.Type == object.Topic && d.Name == object.BaseTopic:
		return object.Errorf(object.ObjectOpen, "every topic inherits from %s, so it cannot be deleted", d.Name)
	case a.isMessageChannel(d):
		if err := a.MessageChannels.Forget(e.Edit, d); err != nil {
			return err
		}
	}
	if d.Type == object.Topic {
		delete(e.topics, topicKey(d))
	}
	return e.Delete(d.Type.Namespace(), d.Name, c.yes(object.Purge))
}

func (*Admin) clearQueue(e *batch, c *Command) error {
	if _, err := lookup(e, c.Name, object.LocalQueue); err != nil {
		return err
	}
	return e.Clear(c.Name)
}

// display shows definitions, with a local queue's depth and handle counts.
func (a *Admin) display(c *Command) ([]Row, error) {
	var rows []Row
	for _, d := range a.matching(c, c.types()...) {
		if d.Type == object.Subscription && !c.selectsSubscription(d) {
			continue
		}
		row := Row{Object: d}
		if d.Type == object.LocalQueue {
			status, _ := a.core.QueueStatus(d.Name)
			row.Measured = queueCounts(status)
		} else if a.isMessageChannel(d) {
			row.Measured = []Field{number(object.ResetSequence, a.MessageChannels.PendingReset(d))}
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 && !c.generic() && c.Name != "" && len(c.options) == 0 {
		_, err := lookup(a.core, c.Name, c.types()...)
		if object.ReasonOf(err) == object.ObjectWrongType {
			err = object.Errorf(object.UnknownObjectName, "%s", object.DetailOf(err))
		}
		return nil, err
	}
	return rows, nil
}
