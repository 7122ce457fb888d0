package web

import (
	"cmp"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/chores"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/render"
	"github.com/waybillmq/waybill/message"
)

const (
	defaultListed = 10
	maxListed     = 10_000
)

var textTypes = []string{"text/plain", "text/html", "text/xml", "application/json", "application/xml"}

var charsets = map[string]message.CCSID{"": message.UTF8, "utf-8": message.UTF8, "us-ascii": message.UTF8, "iso-8859-1": message.Latin1}

func (c *call) openQueue(name string, access qmgr.Access) (*qmgr.Handle, error) {
	return chores.OpenQueue(c.conn, qmgr.OpenRequest{Queue: name, Access: access})
}

func (c *call) putMessage() error {
	h, err := c.openQueue(c.r.PathValue("queue"), qmgr.Output)
	if err != nil {
		return err
	}
	return c.putBody(h)
}

func (c *call) publish() error {
	topic, found := strings.CutSuffix(c.r.PathValue("topic"), "/message")
	if !found {
		return noSuchResource(c.r)
	}
	h, err := c.conn.OpenTopic("", topic)
	if err != nil {
		return err
	}
	return c.putBody(h)
}

func (c *call) putBody(h *qmgr.Handle) error {
	m := newText(nil)
	err := readHeaders(m, c.r.Header, c.isV3(), time.Now())
	if err != nil {
		return err
	}
	if m.Body, err = c.readText(); err != nil {
		return err
	}
	if err := c.put(h, m); err != nil {
		return err
	}
	setHeader(c.w.Header(), messageIDHeader, formatID(m.ID, "", c.isV3()))
	c.w.WriteHeader(http.StatusCreated)
	return nil
}

// newText returns text as a program that knows no JMS would put it, so without an RFH2.
func newText(body []byte) *message.Message {
	m := &message.Message{Descriptor: message.NewDescriptor(), Body: body}
	m.Format, m.CCSID = message.FormatString, message.UTF8
	return m
}

// put returns once the message is as safe as its persistence asks.
func (c *call) put(h *qmgr.Handle, m *message.Message) error {
	unit := c.conn.Begin()
	if err := unit.Put(h, m, qmgr.PutOptions{}); err != nil {
		return err
	}
	defer c.startReply()
	return c.commit(unit)
}

// commit is unit.Commit, but lets a lone client's own goroutine do the sync, which spares two wake-ups.
func (c *call) commit(unit *qmgr.Unit) error {
	result := make(chan error, 1)
	if unit.CommitSoon(func(err error) { result <- err }) {
		c.Core.Hasten(c.r.Context().Value(socketKey{}))
	}
	return <-result
}

// readText returns the body as UTF-8.
func (c *call) readText() ([]byte, error) {
	kind, parameters, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type"))
	ccsid, known := charsets[strings.ToLower(parameters["charset"])]
	if !known || !slices.Contains(textTypes, kind) {
		return nil, refuse(http.StatusUnsupportedMediaType, "Content-Type must be one of %s, in UTF-8 or ISO-8859-1", strings.Join(textTypes, ", "))
	}
	body, err := c.readBody(c.Core.Definition().Int(object.MaxMessageLength))
	if err != nil {
		return nil, err
	}
	if body, err = (message.Form{CCSID: ccsid}).Decode(body); err != nil || !utf8.Valid(body) {
		return nil, refuse(http.StatusBadRequest, "the body is not valid UTF-8: name its charset in Content-Type")
	}
	return body, nil
}

// consume opens a queue and starts to read it.
func (c *call) consume(queue string, options qmgr.ConsumeOptions) (*qmgr.Handle, *qmgr.Consumer, error) {
	access := qmgr.Input
	if options.Browse {
		access = qmgr.Browse
	}
	h, err := c.openQueue(queue, access)
	if err != nil {
		return nil, nil, err
	}
	consumer, err := h.Consume(options)
	return h, consumer, err
}

// reader returns a function that gets each message that the query asks for, and then nil.
func (c *call) reader(browse bool, wait time.Duration) (func() (*qmgr.Delivery, error), error) {
	match, selector, err := readMatch(c.r.URL.RawQuery, c.isV3())
	if err != nil {
		return nil, err
	}
	_, consumer, err := c.consume(c.r.PathValue("queue"), qmgr.ConsumeOptions{Browse: browse, Selector: selector})
	return func() (*qmgr.Delivery, error) { return c.next(consumer, match, wait) }, err
}

// next returns nil if there is no message.
func (c *call) next(consumer *qmgr.Consumer, match qmgr.Match, wait time.Duration) (*qmgr.Delivery, error) {
	d, err := consumer.Get(c.r.Context(), match, wait)
	if errors.Is(err, object.NoMessageAvailable) {
		return nil, nil
	}
	return d, err
}

func (c *call) browseMessage() error { return c.sendFirst(true, 0) }

func (c *call) getMessage() error {
	wait, err := c.count("wait", 0)
	if err != nil {
		return err
	}
	// Until the body has been read, net/http does not notice a client that leaves.
	if _, err := c.readBody(maxJSONBytes); err != nil {
		return err
	}
	return c.sendFirst(false, time.Duration(wait)*time.Millisecond)
}

// sendFirst takes a message off its queue only once all of it has been sent.
func (c *call) sendFirst(browse bool, wait time.Duration) error {
	next, err := c.reader(browse, wait)
	if err != nil {
		return err
	}
	d, err := next()
	if err != nil {
		return err
	}
	c.startReply()
	if d == nil {
		c.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	defer c.conn.Return(d) // passes over one that was consumed
	body, err := c.describe(d.Message)
	if err = cmp.Or(err, c.r.Context().Err()); err != nil {
		return err
	}
	c.conn.Seen(d)
	if _, err := c.w.Write(body); err != nil || http.NewResponseController(c.w).Flush() != nil || browse {
		return nil // the status has gone out, so there is no way to say more
	}
	unit := c.conn.Begin()
	if err := errors.Join(unit.Ack(d), c.commit(unit)); err != nil {
		c.server.Log.Warn("A message that was sent over HTTP stays on its queue, and will be delivered again.",
			"queue", d.Queue(), "message", d.Message.ID.String(), "error", err)
	}
	return nil
}

// describe sets the response's headers for a message, and returns its text.
func (c *call) describe(m *message.Message) ([]byte, error) {
	text, isText := render.AsText(m)
	if !isText || m.BodyType() != message.TextBody {
		return nil, refuse(http.StatusBadRequest, `message %s is not valid text, so it stays on the queue: read it with "waybill get" or another client`, m.ID)
	}
	if err := writeHeaders(c.w.Header(), m, c.isV3(), time.Now()); err != nil {
		return nil, err
	}
	c.w.Header().Set("Content-Type", "text/plain;charset=utf-8")
	c.w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	return text, nil
}

func (c *call) listMessages() error {
	limit, err := c.count("limit", defaultListed)
	if err != nil {
		return err
	}
	if limit > maxListed {
		return refuse(http.StatusBadRequest, "limit may be at most %d", maxListed)
	}
	next, err := c.reader(true, 0)
	listed := []fields{}
	for err == nil && len(listed) < limit {
		var d *qmgr.Delivery
		if d, err = next(); d == nil {
			break
		}
		m := d.Message
		item := fields{"messageId": formatID(m.ID, "", c.isV3()), "format": m.Format}
		if !m.CorrelID.IsZero() {
			item["correlationId"] = formatID(m.CorrelID, m.JMS.CorrelationID, c.isV3())
		}
		listed = append(listed, item)
	}
	if err != nil && !errors.Is(err, object.GetInhibited) {
		return err
	}
	return c.reply(fields{"messages": listed})
}
