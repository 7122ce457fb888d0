package pcf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
)

// The ESCAPE command, which carries MQSC.
const (
	escapeCommand = 38
	escapeType    = 1017
	escapeText    = 3014
	escapeMQSC    = 1
)

// Values in a response's header.
const (
	completionFailed = 2
	controlLast      = 1
)

// widestPadded is the longest text that a response pads to its full length.
const widestPadded = 264

// runner runs one command on behalf of whoever sent the request.
type runner func(*admin.Command) admin.Result

// answer returns the responses to a request whose texts are UTF-8, and why it
// failed if it did. There is always at least one response.
func answer(request packet, run runner) ([]packet, error) {
	if request.typ != typeCommand && request.typ != typeExtendedCommand {
		return failed(request.command, object.PCFTypeError), object.PCFTypeError
	}
	if request.command == escapeCommand {
		return answerEscape(request, run)
	}
	command, err := translate(request)
	if err != nil {
		return failed(request.command, err), err
	}
	result := run(command)
	if inquiry, ok := nameInquiries[request.command]; ok && (result.Err == nil || admin.IsNotFound(result.Err)) {
		return []packet{{command: request.command, parameters: nameLists(result.Rows, inquiry.names, inquiry.types)}}, nil
	}
	if result.Err != nil {
		return failed(request.command, result.Err), result.Err
	}
	responses := make([]packet, max(1, len(result.Rows)))
	for i := range responses {
		responses[i].command = request.command
	}
	for i, row := range result.Rows {
		responses[i].parameters = rowParameters(command, row)
	}
	return responses, nil
}

// failed returns the two responses to a failure: its reason, then a summary.
func failed(command int32, err error, details ...parameter) []packet {
	return []packet{
		{command: command, completion: completionFailed, reason: int32(object.ReasonOf(err)), parameters: details},
		{command: command, completion: completionFailed, reason: int32(object.CommandFailed)},
	}
}

// answerEscape gives one response for each object, marked with the number of
// the command that the text spelt.
func answerEscape(request packet, run runner) ([]packet, error) {
	i := slices.IndexFunc(request.parameters, func(p parameter) bool { return p.id == escapeText && p.kind == kindString })
	if i < 0 {
		return failed(escapeCommand, object.ParameterMissing), object.ParameterMissing
	}
	escaped := func(r mqsc.Response) []parameter {
		return []parameter{intParameter(escapeType, escapeMQSC), {kind: kindString, id: escapeText, texts: []string{r.Text}}}
	}
	command, refusal := mqsc.Parse(request.parameters[i].texts[0])
	if command == nil {
		return failed(escapeCommand, refusal.Reason, escaped(refusal)...), refusal.Reason
	}
	number := cmp.Or(command.Spec.PCF.Command, escapeCommand)
	result := run(command)
	if result.Err != nil {
		return failed(number, result.Err, escaped(mqsc.Format(command, result))...), result.Err
	}
	var responses []packet
	for i := range max(1, len(result.Rows)) {
		one := admin.Result{Rows: result.Rows[i:min(i+1, len(result.Rows))]}
		responses = append(responses, packet{command: number, parameters: escaped(mqsc.Format(command, one))})
	}
	return responses, nil
}

func nameLists(rows []admin.Row, namesID, typesID int32) []parameter {
	names, types := parameter{kind: kindStrings, id: namesID}, parameter{kind: kindInts, id: typesID}
	for _, row := range rows {
		names.texts = append(names.texts, pad(row.Object.Name, " ", row.Object.Type.NameAttr().Length))
		types.ints = append(types.ints, int32(row.Object.Type.Subtype()))
	}
	if typesID == 0 {
		return []parameter{names}
	}
	return []parameter{names, types}
}

func rowParameters(c *admin.Command, row admin.Row) []parameter {
	parameters := make([]parameter, 0, len(row.Attrs))
	for _, a := range row.Attrs {
		// IBM's tools would stumble over a parameter that they have never heard of.
		if a == object.ExtendedID || a.Own && !slices.Contains(c.Show, a) {
			continue
		}
		p := attrParameter(a, a.Number(row.Object.Type), row.Get(a))
		if p.id == connectionID { // MQSC shows it in two parts
			p.texts[0] = pad(row.Get(object.ExtendedID).Text, "\x00", object.ExtendedID.Length) + p.texts[0]
		}
		parameters = append(parameters, p)
	}
	return parameters
}

func attrParameter(a *object.Attr, id int32, v object.Value) parameter {
	width := a.Length
	if width > widestPadded {
		width = 0
	}
	p := parameter{id: id}
	switch a.Kind {
	case object.IntKind:
		return intParameter(id, v.Int)
	case object.IntsKind:
		p.kind = kindInts
		for _, n := range v.Ints {
			p.ints = append(p.ints, int32(n))
		}
	case object.TextKind:
		p.kind, p.texts = kindString, []string{pad(v.Text, " ", width)}
	case object.ListKind:
		p.kind = kindStrings
		for _, item := range v.List {
			p.texts = append(p.texts, pad(item, " ", width))
		}
	case object.BytesKind:
		p.kind, p.texts = kindBytes, []string{pad(v.Text, "\x00", width)}
	}
	return p
}

// intParameter wraps a count that outgrows 32 bits, as MQ's counters do.
func intParameter(id int32, n int) parameter {
	const wrap = 1_000_000_000
	return parameter{kind: kindInt, id: id, ints: []int32{int32(n % wrap)}}
}

func pad(s, filler string, width int) string {
	return s + strings.Repeat(filler, max(0, width-len(s)))
}
