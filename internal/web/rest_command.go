package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
)

const completionFailed = 2

// commandRequest is either form of a command. That in plain text has only Parameters["command"].
type commandRequest struct {
	Type, Command, Qualifier, Name string
	Parameters                     fields
	ResponseParameters             []string
}

type commandReply struct {
	Responses  []commandResponse `json:"commandResponse"`
	Completion int               `json:"overallCompletionCode"`
	Reason     int               `json:"overallReasonCode"`
}

type commandResponse struct {
	Completion int      `json:"completionCode"`
	Reason     int      `json:"reasonCode"`
	Text       []string `json:"text,omitempty"`
	Message    []string `json:"message,omitempty"`
	Parameters fields   `json:"parameters,omitempty"`
}

// runCommand answers 200 to any command that it could read, even one that failed.
func (c *call) runCommand() error {
	var request commandRequest
	if err := c.readJSON(&request, maxJSONBytes); err != nil {
		return err
	}
	switch text, _ := request.Parameters["command"].(string); {
	case request.Type == "runCommand" && text != "":
		command, fault := mqsc.Parse(text)
		if command == nil {
			return c.reply(replyOf(textResponse(fault)))
		}
		return c.reply(replyOf(c.run(command, textResponse, textRow)...))
	case request.Type == "runCommandJSON" && request.Command != "" && request.Qualifier != "":
		words, err := request.words()
		if err != nil {
			return err
		}
		command, err := build(words)
		if err != nil {
			return c.reply(replyOf(messageResponse(mqsc.Format(nil, admin.Result{Err: err}))))
		}
		return c.reply(replyOf(c.run(command, messageResponse, jsonRow)...))
	}
	return refuse(http.StatusBadRequest, `give "type":"runCommand" with parameters.command, or "type":"runCommandJSON" with command and qualifier`)
}

// run returns a response for each row of a display, or else one for the outcome.
func (c *call) run(command *admin.Command, outcome func(mqsc.Response) commandResponse, row func(*admin.Command, admin.Row) commandResponse) (responses []commandResponse) {
	result := c.Admin.DoAs(c.conn.Identity(), command)
	if len(result.Rows) == 0 {
		return []commandResponse{outcome(mqsc.Format(command, result))}
	}
	for _, r := range result.Rows {
		responses = append(responses, row(command, r))
	}
	return responses
}

func replyOf(responses ...commandResponse) commandReply {
	if responses[0].Completion == completionFailed {
		return commandReply{responses, completionFailed, int(object.CommandFailed)}
	}
	return commandReply{Responses: responses}
}

// textResponse joins runmqsc's lines into one, as scripts that read this API expect.
func textResponse(r mqsc.Response) commandResponse {
	response := commandResponse{Text: []string{strings.ReplaceAll(r.Text, "\n", "")}}
	if r.Outcome != mqsc.Succeeded {
		response.Completion, response.Reason = completionFailed, int(r.Reason)
	}
	return response
}

func messageResponse(r mqsc.Response) commandResponse {
	response := textResponse(r)
	response.Text, response.Message = nil, response.Text
	return response
}

func textRow(command *admin.Command, row admin.Row) commandResponse {
	return textResponse(mqsc.Format(command, admin.Result{Rows: []admin.Row{row}}))
}

func jsonRow(_ *admin.Command, row admin.Row) commandResponse {
	parameters := make(fields, len(row.Attrs))
	for _, a := range row.Attrs {
		parameters[strings.ToLower(a.Name)] = jsonValue(a, row.Get(a))
	}
	return commandResponse{Parameters: parameters}
}

func jsonValue(a *object.Attr, v object.Value) any {
	switch text := a.Format(v); {
	case a.Flag && v.Int == object.No:
		return "no"
	case a.Flag && v.Int == object.Yes:
		return "yes"
	case a.Kind == object.ListKind:
		return append([]string{}, v.List...)
	case a.Kind == object.IntsKind:
		items := make([]any, len(v.Ints))
		for i, n := range v.Ints {
			items[i] = wordOrNumber(a.Format(object.Value{Ints: []int{n}}), n)
		}
		return items
	case a.Kind == object.IntKind:
		return wordOrNumber(text, v.Int)
	default:
		return text
	}
}

func wordOrNumber(text string, n int) any {
	if text == strconv.Itoa(n) {
		return n
	}
	return text
}

// words spells the request as a command. Names and values keep their case.
func (r commandRequest) words() ([]admin.Word, error) {
	if len(r.Parameters)+len(r.ResponseParameters) > mqsc.MaxWords {
		return nil, refuse(http.StatusBadRequest, "the command has too many parameters")
	}
	words := []admin.Word{{Keyword: strings.ToUpper(r.Command)}, {Keyword: strings.ToUpper(r.Qualifier)}}
	if r.Name != "" {
		words[1].Items = []string{r.Name}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Parameters)) {
		items, ok := itemsOf(r.Parameters[key])
		if !ok {
			return nil, refuse(http.StatusBadRequest, "parameter %.40q must be a string, a number or an array of those", key)
		}
		if strings.EqualFold(key, "where") && len(items) == 1 {
			items = splitCondition(items[0])
		}
		words = append(words, admin.Word{Keyword: strings.ToUpper(key), Items: items})
	}
	for _, name := range r.ResponseParameters {
		words = append(words, admin.Word{Keyword: strings.ToUpper(name)})
	}
	return words, nil
}

func itemsOf(value any) (items []string, ok bool) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	} else if len(list) == 0 {
		return []string{""}, true
	}
	for _, item := range list {
		switch item := item.(type) {
		case string:
			items = append(items, item)
		case json.Number:
			items = append(items, item.String())
		case bool:
			items = append(items, map[bool]string{true: "yes", false: "no"}[item])
		default:
			return nil, false
		}
	}
	return items, true
}

var condition = regexp.MustCompile(`^\s*(\S+)\s+(\S+)\s+(?:'(.*)'|(.*?))\s*$`)

// splitCondition takes apart a condition such as "curdepth gt 5".
func splitCondition(text string) []string {
	parts := condition.FindStringSubmatch(text)
	if parts == nil {
		return []string{text}
	}
	return []string{parts[1], parts[2], cmp.Or(strings.ReplaceAll(parts[3], "''", "'"), parts[4])}
}

// build is admin.Build for JSON, in which a bare keyword such as NOREPLACE has the value "yes".
func build(words []admin.Word) (*admin.Command, error) {
	command, err := admin.Build(words)
	fault, failed := errors.AsType[*admin.BuildError](err)
	if !failed || fault.Index < 2 || fault.Index == len(words) {
		return command, err
	}
	word := &words[fault.Index]
	if len(word.Items) != 1 || !strings.EqualFold(word.Items[0], "yes") {
		return nil, err
	}
	word.Items = nil
	command, bareErr := build(words)
	if again, failed := errors.AsType[*admin.BuildError](bareErr); failed && again.Index == fault.Index {
		return nil, err
	}
	return command, bareErr
}
