package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/bulk"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

const (
	csrfHeader   = "ibm-mq-rest-csrf-token"
	maxJSONBytes = 4 << 20
	// applTypeJava is the PutApplType that readers expect of a message put through REST.
	applTypeJava = 28

	restApplication, consoleApplication = "waybill rest", "waybill web console"
)

// call is one request to the service.
type call struct {
	Service
	server *Server
	w      http.ResponseWriter
	r      *http.Request
	hangUp func()
	conn   *qmgr.Conn // nil until a gate has let the caller in
}

// step is a handler, or a gate before one. It has written nothing if it fails.
type step func(*call) error

// serve returns a handler that takes the steps in order, up to the first that fails.
func (s *Server) serve(steps ...step) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		c := &call{server: s, w: w, r: r.WithContext(ctx)}
		c.hangUp = func() {
			ctx.Value(socketKey{}).(net.Conn).Close()
			cancel()
		}
		var err error
		if c.Service, err = s.Visit(c.hangUp); err != nil {
			fail(w, err)
			return
		}
		defer c.Leave()
		defer c.disconnect()
		for _, next := range steps {
			if err := next(c); err != nil {
				c.startReply()
				fail(w, err)
				return
			}
		}
	}
}

func (c *call) disconnect() {
	if c.conn != nil {
		c.conn.Close()
	}
}

// connect has the core check a caller. Whoever it lets in may be anonymous.
func (c *call) connect(who credentials) (err error) {
	client := qmgr.Client{
		Protocol: qmgr.HTTP, Link: c.server.link(c.r), User: who.user, Password: who.secret,
		Application: restApplication, ApplicationType: applTypeJava, Stop: c.hangUp,
	}
	if strings.HasPrefix(c.r.URL.Path, "/console/") {
		client.Application = consoleApplication
	}
	if who.owner {
		client.Protocol = qmgr.Local
	}
	if c.conn, err = c.Core.Connect(client); errors.Is(err, object.NotAuthorized) {
		return errNotLoggedIn
	}
	return err
}

// anyone lets in those whom the queue manager admits as clients.
func anyone(c *call) error {
	who, session := c.credentials()
	if session != "" {
		var live bool
		if who, live = c.server.sessions.find(session, loggedIn); !live {
			return errNotLoggedIn
		}
	}
	err := c.connect(who)
	if session != "" && (errors.Is(err, errNotLoggedIn) || err == nil && c.conn.Identity().Anonymous) {
		c.server.sessions.end(session) // its password has changed, or its user has gone
		return errNotLoggedIn
	}
	return err
}

// proven follows a connect, and turns anonymous callers away.
func proven(c *call) error {
	if c.conn.Identity().Anonymous {
		return errNotLoggedIn
	}
	return nil
}

// credentials returns what a request holds: a password or token, or else a session.
func (c *call) credentials() (who credentials, session string) {
	var basic bool
	if who.user, who.secret, basic = c.r.BasicAuth(); basic {
		return who, ""
	}
	switch scheme, secret, _ := strings.Cut(c.r.Header.Get("Authorization"), " "); strings.ToLower(scheme) {
	case "bearer":
		return credentials{secret: strings.TrimSpace(secret)}, ""
	case "session":
		return who, secret
	}
	if cookie, err := c.r.Cookie(sessionCookie); err == nil {
		session = cookie.Value
	}
	return who, session
}

// challenging has a 401 invite Basic authentication, which some clients wait for.
func challenging(gate step) step {
	return func(c *call) error {
		err := gate(c)
		if errors.Is(err, errNotLoggedIn) {
			c.w.Header().Set("WWW-Authenticate", `Basic realm="Waybill", charset="UTF-8"`)
		}
		return err
	}
}

// unforged demands a header that a browser will not add for another site's page.
func unforged(c *call) error {
	if c.r.Method != http.MethodGet && c.r.Method != http.MethodHead && c.r.Header.Values(csrfHeader) == nil {
		return &failure{http.StatusForbidden, "MQWB0100E", "a " + c.r.Method + " needs the header " + csrfHeader + ", with any value"}
	}
	return nil
}

// readBody returns a body of at most limit bytes.
func (c *call) readBody(limit int) ([]byte, error) {
	var body []byte
	var err error
	switch length := c.r.ContentLength; {
	case length < 0:
		body, err = io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, int64(limit)))
	case length > int64(limit):
		err = &http.MaxBytesError{}
	default:
		body, err = bulk.Read(nil, c.r.Body, int(length))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is longer than the limit of %d bytes", limit)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	return body, nil
}

// readJSON refuses unknown keys, so that a misspelt one cannot widen a command.
func (c *call) readJSON(into any, limit int) error {
	body, err := c.readBody(limit)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(string(body), "\uFEFF")))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err = decoder.Decode(into); err == nil && decoder.More() {
		err = errors.New("more follows the first value")
	}
	if err != nil {
		return refuse(http.StatusBadRequest, "the body is not the JSON that this request takes: %v", err)
	}
	return nil
}

// count returns a query parameter that is a whole number.
func (c *call) count(name string, fallback int) (int, error) {
	text := c.r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, refuse(http.StatusBadRequest, "%s must be a number from 0 to 2147483647, not %.40q", name, text)
	}
	return int(n), nil
}

// startReply gives the response its full time, however long the work took.
func (c *call) startReply() {
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(transferTime)) // if the socket is closed, the write fails
}

func (c *call) reply(body any) error {
	c.startReply()
	writeJSON(c.w, http.StatusOK, body)
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json;charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}

// fields is a JSON object.
type fields = map[string]any
