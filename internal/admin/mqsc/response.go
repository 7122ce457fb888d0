// Package mqsc is the MQSC spelling of package admin's commands: the script
// language, runmqsc's report and the configuration dump.
package mqsc

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/printable"
)

// Outcome says how a command ended.
type Outcome uint8

// The outcomes, as runmqsc counts them.
const (
	Succeeded Outcome = iota
	SyntaxError
	Failed
)

// Response is the answer to one command.
type Response struct {
	Outcome Outcome
	Reason  object.Reason
	Text    string // whole lines
}

// Execute runs commands with an administrator's rights and answers each.
// Consecutive definitions share one sync.
func Execute(a *admin.Admin, commands []string) []Response {
	responses := make([]Response, len(commands))
	var valid []*admin.Command
	var places []int
	for i, text := range commands {
		if command, failure := Parse(text); command == nil {
			responses[i] = failure
		} else {
			valid, places = append(valid, command), append(places, i)
		}
	}
	for i, result := range a.Do(valid...) {
		responses[places[i]] = Format(valid[i], result)
	}
	return responses
}

// Parse reads one command. If it cannot run, the command is nil and the
// response says why.
func Parse(text string) (*admin.Command, Response) {
	command, fault := oneLine(text).parse()
	if fault != nil {
		return nil, fault.response()
	}
	return command, Response{}
}

func (f *fault) response() Response {
	reason := object.ReasonOf(f.err)
	if reason == object.FunctionNotSupported {
		return failure(f.err)
	}
	text := fmt.Sprintf("AMQ8405I: Syntax error at line %d, column %d: %s.\n", f.line, f.column, printable.Line(object.DetailOf(f.err)))
	return Response{SyntaxError, reason, text}
}

// Format writes a command's result as runmqsc does.
func Format(c *admin.Command, result admin.Result) Response {
	if result.Err != nil {
		return failure(result.Err)
	}
	if !c.Spec.Displays() {
		return Response{Text: c.Spec.Done + "\n"}
	}
	var text strings.Builder
	for _, row := range result.Rows {
		text.WriteString(c.Spec.Done)
		writeRow(&text, row)
	}
	return Response{Text: text.String()}
}

// identifiers are the messages that operators' scripts look for.
var identifiers = map[object.Reason]string{
	object.NotAuthorized:          "AMQ8135E",
	object.QueueNotEmpty:          "AMQ8143E",
	object.QMgrNotAvailable:       "AMQ8146E",
	object.UnknownObjectName:      "AMQ8147E",
	object.NoSubscription:         "AMQ8147E",
	object.NoneFound:              "AMQ8147E",
	object.ListenerStatusNotFound: "AMQ8147E",
	object.ObjectInUse:            "AMQ8148E",
	object.ObjectOpen:             "AMQ8148E",
	object.SubscriptionInUse:      "AMQ8148E",
	object.ObjectExists:           "AMQ8150E",
	object.SubscriptionExists:     "AMQ8150E",
	object.ObjectWrongType:        "AMQ8151E",
	object.LikeObjectWrongType:    "AMQ8152E",
	object.ChannelNotFound:        "AMQ8227E",
	object.ChannelStatusNotFound:  "AMQ8420I",
	object.AttrValueError:         "AMQ8425E",
	object.AttrValueFixed:         "AMQ8425E",
	object.ParameterMissing:       "AMQ8425E",
	object.ListenerRunning:        "AMQ8730W",
	object.ListenerStopped:        "AMQ8731W",
	object.ChannelInUse:           "AMQ9514E",
	object.ChannelNotActive:       "AMQ9533W",
}

// otherFailure is the identifier of every failure that has none of its own.
const otherFailure = "AMQ8101S"

func failure(err error) Response {
	reason := object.ReasonOf(err)
	id, known := identifiers[reason]
	if !known {
		id = otherFailure
	}
	detail := object.DetailOf(err)
	first, size := utf8.DecodeRuneInString(detail)
	return Response{Failed, reason, fmt.Sprintf("%s: %c%s.\n", id, unicode.ToUpper(first), printable.Line(detail[size:]))}
}

// columnWidth is the width of each of a display's two columns.
const columnWidth = 40

var padding = strings.Repeat(" ", columnWidth)

// writeRow ends the current line and writes the row's attributes below it.
func writeRow(text *strings.Builder, row admin.Row) {
	leftWidth := 0 // of the item in the left column; 0 if the line is full
	for _, a := range row.Attrs {
		// Clients choose some of this text, and must not be able to forge lines.
		value := printable.Line(a.Format(row.Get(a)))
		if value == "" {
			value = " "
		}
		width := utf8.RuneCountInString(value)
		if !a.Flag {
			width += len(a.Name) + len("()")
		}
		fits := width < columnWidth
		if leftWidth > 0 && fits {
			text.WriteString(padding[leftWidth:])
			leftWidth = 0
		} else {
			text.WriteString("\n   ")
			if leftWidth = 0; fits {
				leftWidth = width
			}
		}
		if a.Flag {
			text.WriteString(value)
			continue
		}
		text.WriteString(a.Name)
		text.WriteByte('(')
		text.WriteString(value)
		text.WriteByte(')')
	}
	text.WriteByte('\n')
}
