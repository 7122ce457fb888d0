package mqsc

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
)

// DumpOptions are dmpmqcfg's.
type DumpOptions struct {
	All     bool   // -a: every attribute, not only those that differ from the defaults
	OneLine bool   // -o 1line
	Type    string // -t: one of dmpmqcfg's object types; empty means all
	Name    string // -n: a name, perhaps generic; empty means all
}

// noObjects is a namespace that no type has.
const noObjects = ^object.Namespace(0)

var dumpTypes = map[string]object.Namespace{
	"qmgr": object.QMgrs, "queue": object.Queues, "q": object.Queues, "topic": object.Topics, "sub": object.Subscriptions,
	"channel": object.Channels, "chl": object.Channels, "clntconn": object.ClientChannels, "clcn": object.ClientChannels,
	"listener": object.Listeners, "lstr": object.Listeners, "process": object.Processes, "prcs": object.Processes,
	"namelist": object.Namelists, "nl": object.Namelists, "authinfo": object.AuthInfos, "all": 0,
	"chlauth": noObjects, "authrec": noObjects,
}

// Dump writes a script that rebuilds the configuration on another queue
// manager. It leaves out passwords and what programs made for themselves:
// temporary queues and their own subscriptions.
func Dump(w io.Writer, a *admin.Admin, options DumpOptions) error {
	namespace, known := dumpTypes[strings.ToLower(options.Type)]
	if !known && options.Type != "" {
		return fmt.Errorf("%q is not a type of object; use one of %s", options.Type, strings.Join(slices.Sorted(maps.Keys(dumpTypes)), ", "))
	}
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "* Configuration dumped by Waybill. Load it with runmqsc.\n")
	// Types are declared in an order in which each finds what it refers to.
	for _, t := range object.Types() {
		if namespace != 0 && namespace != t.Namespace() {
			continue
		}
		all := a.Definitions(t)
		template := object.New(t, "")
		if i := slices.IndexFunc(all, func(d object.Definition) bool { return d.Name == t.Template() }); i >= 0 {
			template = all[i]
			all = slices.Insert(slices.Delete(all, i, i+1), 0, template)
		}
		for _, d := range all {
			if admin.IsConfiguration(d) && (options.Name == "" || admin.MatchGeneric(options.Name, d.Name)) {
				options.write(out, d, template)
			}
		}
	}
	for _, command := range options.securityCommands(a) {
		fmt.Fprintln(out, command)
	}
	return out.Flush()
}

func (o DumpOptions) securityCommands(a *admin.Admin) []string {
	switch strings.ToLower(o.Type) {
	case "", "all":
		return append(a.RuleCommands(o.Name), a.RecordCommands(o.Name)...)
	case "chlauth":
		return a.RuleCommands(o.Name)
	case "authrec":
		return a.RecordCommands(o.Name)
	default:
		return nil
	}
}

func (o DumpOptions) write(out *bufio.Writer, d, template object.Definition) {
	words := []string{opening(d)}
	// These two keep whatever a command leaves out, so nothing may be left out.
	whole := d.Type == object.QMgr || d.Name == template.Name
	for _, a := range d.Type.Attrs() {
		v := d.Get(a)
		differs := !v.Equal(template.Get(a)) || !v.Equal(a.Default(d.Type))
		switch {
		case !admin.Describes(a, d):
		case a.Secret && v.Text != "":
			fmt.Fprintf(out, "* The next command leaves out %s, which must be set again.\n", a.Name)
		case a.Secret:
		case o.All || differs || whole && a.Support != object.Refused || a == object.AuthType:
			words = append(words, spell(a, v))
		}
	}
	if d.Type != object.QMgr {
		words = append(words, "REPLACE")
	}
	separator := " +\n   "
	if o.OneLine {
		separator = " "
	}
	fmt.Fprint(out, strings.Join(words, separator)+"\n")
}

func opening(d object.Definition) string {
	switch {
	case d.Type == object.QMgr:
		return "ALTER QMGR"
	case d.Type.IsChannel():
		return fmt.Sprintf("DEFINE CHANNEL(%s) CHLTYPE(%s)", auth.Quote(d.Name), d.Type)
	default:
		return fmt.Sprintf("DEFINE %s(%s)", d.Type, auth.Quote(d.Name))
	}
}

// spell returns an attribute and its value as a command would give them.
func spell(a *object.Attr, v object.Value) string {
	value := a.Format(v)
	switch {
	case a.Flag:
		return value
	case len(v.List) > 0:
		value = auth.Quote(v.List...)
	case a.Kind == object.TextKind || a.Kind == object.ListKind:
		value = auth.Quote(cmp.Or(value, " ")) // every release of MQSC reads one blank as the empty text
	}
	return a.Name + "(" + value + ")"
}
