package pcf

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
)

// Parameters and values that have no attribute.
const (
	allAttributes   = 1009
	allQueueTypes   = 1001
	allChannelTypes = 5
	connectionID    = 7006
	anyConnectionID = 7007
)

// copies are the commands that MQSC spells as DEFINE with LIKE.
var copies = map[int32]struct {
	noun     string
	from, to int32
}{
	4: {"PROCESS", 3003, 3004}, 10: {"QUEUE", 3001, 3002}, 22: {"CHANNEL", 3007, 3008}, 33: {"NAMELIST", 3005, 3006},
	80: {"AUTHINFO", 3009, 3010}, 94: {"LISTENER", 3124, 3125}, 171: {"TOPIC", 3150, 3149}, 181: {"SUB", 3163, 3164},
}

// nameInquiries are the displays whose response is one list of names, and
// perhaps one of types.
var nameInquiries = map[int32]struct {
	noun         string
	names, types int32
}{
	18: {"QUEUE", 3011, 1261}, 19: {"PROCESS", 3012, 0}, 20: {"CHANNEL", 3512, 1582},
	37: {"NAMELIST", 3013, 0}, 84: {"AUTHINFO", 3048, 0}, 175: {"TOPIC", 3151, 0},
}

// translator builds a command from parameters whose texts are UTF-8.
type translator struct {
	*admin.Command
	nameID, likeID int32
}

func translate(request packet) (*admin.Command, error) {
	t, err := newTranslator(request.command)
	if err != nil {
		return nil, err
	}
	// The type decides what the other parameters mean.
	parameters := slices.Clone(request.parameters)
	if i := slices.IndexFunc(parameters, t.isType); i >= 0 {
		if err := t.readType(parameters[i].ints[0]); err != nil {
			return nil, err
		}
		parameters = slices.Delete(parameters, i, i+1)
	}
	if err := t.CheckType(); err != nil {
		return nil, err
	}
	for _, p := range parameters {
		if err := t.read(p); err != nil {
			return nil, err
		}
	}
	return t.Command, t.Check()
}

func newTranslator(number int32) (translator, error) {
	if c, ok := copies[number]; ok {
		return translator{admin.Find("DEFINE", c.noun).New(), c.to, c.from}, nil
	}
	if n, ok := nameInquiries[number]; ok {
		spec := admin.Find("DISPLAY", n.noun)
		return translator{Command: spec.New(), nameID: spec.PCF.Name}, nil
	}
	i := slices.IndexFunc(admin.Specs(), func(s *admin.Spec) bool { return s.PCF.Command == number })
	if i < 0 || number == 0 {
		return translator{}, object.UnknownCommand
	}
	spec := admin.Specs()[i]
	t := translator{Command: spec.New(), nameID: spec.PCF.Name}
	t.All = true
	return t, spec.Refusal()
}

func (t translator) isType(p parameter) bool {
	a := t.Spec.TypeAttr()
	return a != nil && p.kind == kindInt && p.id == a.Number(0)
}

func (t translator) readType(subtype int32) error {
	isQueue := t.Spec.TypeAttr() == object.QueueType
	if isQueue && subtype == allQueueTypes || !isQueue && subtype == allChannelTypes {
		return nil
	}
	return t.SelectType(int(subtype))
}

func (t translator) read(p parameter) error {
	switch {
	case p.isFilter():
		return t.readFilter(p)
	case p.id == 0:
		return unknownParameter(p)
	case p.id == t.nameID && p.kind == kindString:
		return t.SetName(p.texts[0])
	case t.nameID == connectionID && p.kind == kindBytes && (p.id == connectionID || p.id == anyConnectionID):
		return t.SetName(connectionName(p))
	case p.id == t.likeID && p.kind == kindString:
		return t.Set(object.Like, object.Value{Text: p.texts[0]})
	case p.id == t.Spec.PCF.Show && (p.kind == kindInts || p.kind == kindInt):
		t.readSelectors(p.ints)
		return nil
	}
	a := t.numbered(t.Settable(), p.id)
	if a == nil {
		return unknownParameter(p)
	}
	v, suits := valueOf(p, a.Kind)
	if !suits {
		return unknownParameter(p)
	}
	return t.Set(a, v)
}

// readSelectors passes over attributes that Waybill lacks: monitoring tools
// ask for many, and cope with an answer that leaves some out.
func (t translator) readSelectors(ids []int32) {
	t.All = slices.Contains(ids, allAttributes)
	t.Brief = !t.All
	for _, a := range t.Showable() {
		if slices.ContainsFunc(ids, func(id int32) bool { return t.hasNumber(a, id) }) {
			t.Show = append(t.Show, a)
		}
	}
}

func (t translator) readFilter(p parameter) (err error) {
	a := t.numbered(t.Showable(), p.id)
	if a == nil || t.Where != nil {
		return object.FilterError
	}
	var operand object.Value
	switch isNumeric := a.Kind == object.IntKind || a.Kind == object.IntsKind; {
	case isNumeric != (p.kind == kindIntFilter):
		return object.FilterError
	case isNumeric:
		operand.Int = int(p.ints[0])
	default:
		operand.Text = strings.TrimRight(p.texts[0], "\x00")
	}
	t.Where, err = admin.NewFilter(a, admin.Operator(p.operator), operand)
	return err
}

func (t translator) numbered(attrs []*object.Attr, id int32) *object.Attr {
	if i := slices.IndexFunc(attrs, func(a *object.Attr) bool { return t.hasNumber(a, id) }); i >= 0 {
		return attrs[i]
	}
	return nil
}

func (t translator) hasNumber(a *object.Attr, id int32) bool {
	return a.Number(t.Type) == id || slices.ContainsFunc(t.Spec.Types, func(typ object.Type) bool { return a.Number(typ) == id })
}

// valueOf converts a parameter, allowing one item where a list is expected.
func valueOf(p parameter, wanted object.Kind) (v object.Value, suits bool) {
	switch {
	case wanted == object.IntKind && p.kind == kindInt:
		v.Int = int(p.ints[0])
	case wanted == object.TextKind && p.kind == kindString:
		v.Text = p.texts[0]
	case wanted == object.BytesKind && p.kind == kindBytes:
		v.Text = strings.TrimRight(p.texts[0], "\x00")
	case wanted == object.IntsKind && len(p.ints) > 0:
		for _, n := range p.ints {
			v.Ints = append(v.Ints, int(n))
		}
	case wanted == object.ListKind && (p.kind == kindStrings || p.kind == kindString):
		v.List = slices.DeleteFunc(slices.Clone(p.texts), func(s string) bool { return s == "" })
	default:
		return v, false
	}
	return v, true
}

// connectionName returns a connection's id as MQSC writes it.
func connectionName(p parameter) string {
	id := p.texts[0]
	name := strings.ToUpper(hex.EncodeToString([]byte(id[min(len(id), object.ExtendedID.Length):])))
	if p.id == anyConnectionID && strings.Trim(name, "0") == "" {
		return "*"
	}
	return name
}

func unknownParameter(p parameter) error {
	reason := object.PCFStringParameterError
	if p.kind == kindInt || p.kind == kindInts {
		reason = object.PCFIntParameterError
	}
	return object.Errorf(reason, "the command takes no parameter %d of that kind", p.id)
}
