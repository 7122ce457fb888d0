package web

import (
	"cmp"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/printable"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// The headers that carry a message's descriptor and properties.
const (
	messageIDHeader   = "ibm-mq-md-messageId"
	correlIDHeader    = "ibm-mq-md-correlationId"
	expiryHeader      = "ibm-mq-md-expiry"
	persistenceHeader = "ibm-mq-md-persistence"
	priorityHeader    = "ibm-mq-md-priority"
	replyToHeader     = "ibm-mq-md-replyTo"
	propertyHeader    = "ibm-mq-usr"
)

// maxExpiry, in milliseconds, is the most that an MQMD can hold.
const maxExpiry = 99_999_999_900

func badValue(name, value, wanted string) error {
	return refuse(http.StatusBadRequest, "%s must be %s, not %.60q", name, wanted, value)
}

// parseID reads 48 hexadecimal digits, with or without "ID:". Where ownText is
// allowed, anything else is an application's own id, and is returned as text too.
func parseID(name, value string, ownText bool) (id message.ID, text string, err error) {
	digits, prefixed := strings.CutPrefix(value, "ID:")
	switch raw, err := hex.DecodeString(digits); {
	case err == nil && len(raw) == len(id) && (prefixed || !ownText):
		return message.ID(raw), "", nil
	case ownText && value != "":
		return message.IDFromJMS(value), value, nil
	}
	return id, "", badValue(name, value, "48 hexadecimal digits")
}

func formatID(id message.ID, text string, v3 bool) string {
	if v3 {
		return cmp.Or(text, id.JMS())
	}
	return id.String()
}

// readMatch refuses what it does not know: a misspelt id would get someone else's message.
// An application's own id also gives a selector, since long ones can share a descriptor's 24 bytes.
func readMatch(rawQuery string, v3 bool) (match qmgr.Match, selector string, err error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return match, "", refuse(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for name := range query {
		switch name {
		case "messageId":
			match.ID, _, err = parseID(name, query.Get(name), false)
		case "correlationId":
			var text string
			if match.CorrelID, text, err = parseID(name, query.Get(name), v3); text != "" {
				selector = "JMSCorrelationID = '" + strings.ReplaceAll(text, "'", "''") + "'"
			}
		case "wait", "limit":
		default:
			err = badValue("a query parameter", name, "messageId, correlationId, wait or limit")
		}
		if err != nil {
			return match, "", err
		}
	}
	return match, selector, nil
}

// readHeaders fills in a message that is to be put.
func readHeaders(m *message.Message, header http.Header, v3 bool, now time.Time) (err error) {
	if value := header.Get(correlIDHeader); value != "" {
		if m.CorrelID, m.JMS.CorrelationID, err = parseID(correlIDHeader, value, v3); err != nil {
			return err
		}
	}
	if value := header.Get(expiryHeader); value != "" && value != "unlimited" {
		millis, err := strconv.ParseInt(value, 10, 64)
		if err != nil || millis < 1 || millis > maxExpiry {
			return badValue(expiryHeader, value, "unlimited, or from 1 to 99999999900 milliseconds")
		}
		m.Expires = now.Add(time.Duration(millis) * time.Millisecond)
	}
	switch value := header.Get(persistenceHeader); strings.ToLower(value) {
	case "persistent":
		m.Persistence = message.Persistent
	case "nonpersistent":
		m.Persistence = message.NotPersistent
	case "":
	default:
		return badValue(persistenceHeader, value, "persistent or nonPersistent")
	}
	if value := header.Get(priorityHeader); value != "" && value != "asDestination" {
		priority, err := strconv.ParseUint(value, 10, 8)
		if m.Priority = message.Priority(priority); err != nil || m.Priority > message.MaxPriority {
			return badValue(priorityHeader, value, "asDestination, or from 0 to 9")
		}
	}
	if value := header.Get(replyToHeader); value != "" {
		m.Type = message.Request
		m.ReplyToQueue, m.ReplyToQMgr, _ = strings.Cut(value, "@")
	}
	m.Properties, err = parseProperties(strings.Join(header.Values(propertyHeader), ","))
	return err
}

// writeHeaders describes a message that was got. It writes nothing if it fails.
func writeHeaders(header http.Header, m *message.Message, v3 bool, now time.Time) error {
	values := map[string]string{messageIDHeader: formatID(m.ID, "", v3), expiryHeader: "unlimited", persistenceHeader: "nonPersistent"}
	if !m.CorrelID.IsZero() {
		values[correlIDHeader] = formatID(m.CorrelID, m.JMS.CorrelationID, v3)
	}
	if !m.Expires.IsZero() {
		values[expiryHeader] = strconv.FormatInt(max(m.Expires.Sub(now).Milliseconds(), 1), 10)
	}
	if m.Persistence == message.Persistent {
		values[persistenceHeader] = "persistent"
	}
	if m.ReplyToQueue != "" {
		values[replyToHeader] = strings.TrimSuffix(m.ReplyToQueue+"@"+m.ReplyToQMgr, "@")
	}
	if v3 {
		values[priorityHeader], values[propertyHeader] = strconv.Itoa(int(m.Priority)), formatProperties(m.Properties)
	}
	// Clients drop a response whose headers are too long, and the message would be lost with it.
	if len(printable.Line(values[propertyHeader]+values[correlIDHeader])) > maxHeaderBytes {
		return refuse(http.StatusBadRequest, "the properties of message %s are too long for HTTP headers, so it stays on the queue: version 2 of the API gets it without them", m.ID)
	}
	for name, value := range values {
		setHeader(header, name, value)
	}
	return nil
}

// setHeader keeps the name's case, which scripts search for, and escapes what a header cannot hold.
func setHeader(header http.Header, name, value string) {
	if value != "" {
		header[name] = []string{printable.Line(value)}
	}
}
