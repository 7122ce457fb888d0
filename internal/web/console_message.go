package web

import (
	"encoding/hex"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/render"
	"github.com/waybillmq/waybill/message"
)

// How much of a message the console is sent.
const (
	listedMessages = 20
	previewBytes   = 120
	shownBytes     = 64 << 10
	dumpedBytes    = 2 << 10
)

// clip shortens text without splitting a character.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

func (c *call) messages() error {
	offset, err := c.count("offset", 0)
	if err != nil {
		return err
	}
	h, browser, err := c.consume(c.query("name"), qmgr.ConsumeOptions{Browse: true, Selector: c.query("selector")})
	if err != nil {
		return err
	}
	items := []fields{}
	for i := 0; ; i++ {
		d, err := c.next(browser, qmgr.Match{}, 0)
		switch {
		case err != nil:
			return err
		case d == nil || len(items) == listedMessages:
			return c.reply(fields{"items": items, "offset": offset, "size": listedMessages, "more": d != nil})
		case i >= offset:
			items = append(items, summarise(d, h.PropertyChoice()))
		}
	}
}

func summarise(d *qmgr.Delivery, choice message.PropertyChoice) fields {
	view, token := render.NewView(d.Message, d.BackoutCount, choice), d.Token()
	shown := fields{
		"token": hex.EncodeToString(token[:]), "age": age(d.Message.PutTime), "bodyType": view.BodyType, "length": view.Length,
		"backoutCount": view.BackoutCount, "deadLetter": view.DeadLetter,
	}
	if view.Text != nil {
		shown["preview"] = clipText(view.Text, previewBytes)
	}
	return shown
}

// clipText is clip for a body, which it neither copies whole nor keeps.
func clipText(text []byte, limit int) string {
	return clip(string(text[:min(len(text), limit+1)]), limit)
}

func (c *call) message() error {
	var match qmgr.Match
	token, err := hex.DecodeString(c.query("token"))
	if err != nil || len(token) != len(match.Token) {
		return badValue("token", c.query("token"), "that of a listed message")
	}
	match.Token = qmgr.Token(token)
	h, browser, err := c.consume(c.query("name"), qmgr.ConsumeOptions{Browse: true})
	if err != nil {
		return err
	}
	d, err := c.next(browser, match, 0)
	if err != nil {
		return err
	} else if d == nil {
		return refuse(http.StatusNotFound, "that message has left the queue, or a reader holds it")
	}

	view := render.NewView(d.Message, d.BackoutCount, h.PropertyChoice())
	if view.Bytes = view.Bytes[:min(len(view.Bytes), dumpedBytes)]; view.Text != nil {
		view.Text = render.UTF8(clipText(view.Text, shownBytes))
	}
	for i, p := range view.Properties { // as text, since JavaScript would round a long
		view.Properties[i].Value = clip(p.String(), shownBytes)
	}
	raw := d.Message.Present(h.PropertyChoice(), nil)
	return c.reply(fields{"view": view, "raw": fields{
		"format": raw.Format, "length": raw.Len(), "base64": raw.Data()[:min(raw.Len(), dumpedBytes)],
	}})
}

// putTyped puts a message that a person typed.
func (c *call) putTyped() error {
	var request struct {
		Queue, Topic, Text string
		// Headers are those of a put through REST.
		Headers map[string]string
	}
	err := c.readJSON(&request, maxJSONBytes)
	if err != nil {
		return err
	}
	m, header := newText([]byte(request.Text)), http.Header{}
	for name, value := range request.Headers {
		header.Set(name, value)
	}
	if err := readHeaders(m, header, true, time.Now()); err != nil {
		return err
	}
	var h *qmgr.Handle
	if request.Topic != "" {
		h, err = c.conn.OpenTopic("", request.Topic)
	} else {
		h, err = c.openQueue(request.Queue, qmgr.Output)
	}
	if err == nil {
		err = c.put(h, m)
	}
	if err != nil {
		return err
	}
	return c.reply(fields{"messageId": m.ID.JMS()})
}

// chore answers 200 once it has begun, so that a failure can say how far it got.
func (c *call) chore() error {
	var request struct {
		chores.Job
		Action, To string
	}
	err := c.readJSON(&request, maxJSONBytes)
	if err != nil {
		return err
	}
	var result chores.Result
	switch ctx := c.r.Context(); request.Action {
	case "purge":
		result, err = chores.Purge(ctx, c.conn, request.Job)
	case "move":
		result, err = chores.Move(ctx, c.conn, request.Job, request.To)
	case "replay":
		result, err = chores.Replay(ctx, c.conn, request.Job, request.To)
	default:
		return badValue("action", request.Action, "purge, move or replay")
	}
	body := fields{"done": result.Done, "left": result.Left}
	if err != nil {
		body["failure"] = object.DetailOf(err)
	}
	return c.reply(body)
}
