package admin

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// Config connects the parts of a queue manager that lie outside the core. Each
// may be nil.
type Config struct {
	Listeners       Listeners
	MessageChannels MessageChannels
}

// Admin runs commands on a queue manager. It is safe for concurrent use, and
// leaves it to its caller to decide who may run them.
type Admin struct {
	Config
	core *qmgr.Manager

	mu     sync.Mutex
	resets map[string]statsReset // by queue
}

// New returns the administration of a queue manager.
func New(core *qmgr.Manager, config Config) *Admin {
	a := &Admin{Config: config, core: core, resets: map[string]statsReset{}}
	core.Watch(a.forgetDeleted) // for as long as the core lives
	return a
}

// Result is what a command returned.
type Result struct {
	Rows []Row // of a display, which has at least one unless it fails
	Err  error
}

// Do runs commands in order and returns the result of each. One that fails does
// not stop the rest. Changes are durable when it returns, and consecutive
// changes to definitions share one sync.
func (a *Admin) Do(commands ...*Command) []Result {
	results := make([]Result, len(commands))
	for i := 0; i < len(commands); {
		if c := commands[i]; c.Spec.edit == nil {
			results[i] = a.run(c)
			i++
			continue
		}
		end := i + 1
		for end < len(commands) && commands[end].Spec.edit != nil {
			end++
		}
		a.edit(commands[i:end], results[i:end])
		i = end
	}
	return results
}

func (a *Admin) run(c *Command) Result {
	rows, err := c.Spec.run(a, c)
	if err != nil || !c.Spec.Displays() {
		return Result{Err: err}
	}
	if rows = c.Spec.view.present(c, rows); len(rows) == 0 {
		return Result{Err: c.Spec.view.nothing(c)}
	}
	return Result{Rows: rows}
}

func (a *Admin) edit(commands []*Command, results []Result) {
	b := &batch{Edit: a.core.Edit()}
	defer b.Abandon()
	for i, c := range commands {
		results[i].Err = c.Spec.edit(a, b, c)
	}
	err := b.Commit()
	for i := range results {
		results[i].Err = cmp.Or(results[i].Err, err)
	}
}

// batch is the edit that consecutive commands share.
type batch struct {
	*qmgr.Edit
	topics map[string]string // see topicOwners
}

// QMgrName returns the queue manager's name.
func (a *Admin) QMgrName() string { return a.core.Name() }

// Definitions returns the objects of the given types, in order of name.
func (a *Admin) Definitions(types ...object.Type) []object.Definition {
	var all []object.Definition
	for _, namespace := range namespaces(types) {
		all = append(all, a.core.Definitions(namespace)...)
	}
	all = slices.DeleteFunc(all, func(d object.Definition) bool { return !slices.Contains(types, d.Type) })
	slices.SortStableFunc(all, func(d, e object.Definition) int { return strings.Compare(d.Name, e.Name) })
	return all
}

func namespaces(types []object.Type) (all []object.Namespace) {
	for _, t := range types {
		all = append(all, t.Namespace())
	}
	return slices.Compact(all)
}

// matching returns the objects of the given types that the command names.
func (a *Admin) matching(c *Command, types ...object.Type) (found []object.Definition) {
	if c.Name == "" || c.generic() {
		return slices.DeleteFunc(a.Definitions(types...), func(d object.Definition) bool { return !c.matches(d.Name) })
	}
	for _, namespace := range namespaces(types) {
		if d, ok := a.core.Lookup(namespace, c.Name); ok && slices.Contains(types, d.Type) {
			found = append(found, d)
		}
	}
	return found
}

// catalog is the core's definitions, or those of an edit in progress.
type catalog interface {
	Lookup(object.Namespace, string) (object.Definition, bool)
}

// lookup returns the object of that name, which must have one of the types.
func lookup(in catalog, name string, types ...object.Type) (object.Definition, error) {
	var err error
	for _, namespace := range namespaces(types) {
		d, found := in.Lookup(namespace, name)
		switch {
		case found && slices.Contains(types, d.Type):
			return d, nil
		case found:
			err = wrongType(d, types[0])
		}
	}
	if err == nil {
		err = notFound(in, name, types[0])
	}
	return object.Definition{}, err
}

func wrongType(d object.Definition, wanted object.Type) error {
	return object.Errorf(object.ObjectWrongType, "%s %s is a %s, not a %s", d.Type.Noun(), d.Name, d.Type, wanted)
}

// notFound also points out the commonest cause, which is that MQSC has turned
// an unquoted name into upper case.
func notFound(in catalog, name string, t object.Type) error {
	reason, hint := object.UnknownObjectName, ""
	switch {
	case t.IsChannel():
		reason = object.ChannelNotFound
	case t == object.Subscription:
		reason = object.NoSubscription
	}
	if d, found := in.Lookup(t.Namespace(), strings.ToLower(name)); found {
		hint = ", but '" + d.Name + "' does: MQSC keeps lower case only within quotes"
	}
	return object.Errorf(reason, "%s %s does not exist%s", t.Noun(), name, hint)
}

// IsNotFound reports whether err says that there is no such object, or no status of it.
func IsNotFound(err error) bool {
	switch object.ReasonOf(err) {
	case object.UnknownObjectName, object.ChannelNotFound, object.NoSubscription, object.NoneFound,
		object.ChannelStatusNotFound, object.ListenerStatusNotFound, object.TopicStringNotFound:
		return true
	default:
		return false
	}
}

// unlessIgnored returns err, which says that there was nothing to do, unless
// the command has IGNSTATE(YES).
func (c *Command) unlessIgnored(err error) error {
	if c.yes(object.IgnoreState) {
		return nil
	}
	return err
}
