package web

import (
	"bytes"
	"embed"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
)

const (
	pageSize = 50
	// maxReportBytes is as much of runmqsc's report as a page shows.
	maxReportBytes = 1 << 20
)

//go:embed console
var assets embed.FS

func (s *Server) routeConsole() {
	// Windows may have another type in its registry, and browsers would then refuse the modules.
	_ = mime.AddExtensionType(".js", "text/javascript")
	s.routes.Handle("GET /console/{asset...}", http.FileServerFS(assets))
	for _, elsewhere := range []string{"/{$}", "/ibmmq/console/"} {
		s.routes.Handle("GET "+elsewhere, http.RedirectHandler("/console/", http.StatusFound))
	}
	s.routes.Handle("POST /console/api/login", s.serve(unforged, (*call).consoleLogin))
	s.routes.Handle("POST /console/api/logout", s.serve(unforged, (*call).logout))
	for pattern, handle := range map[string]step{
		"GET summary": (*call).summary, "GET doctor": (*call).doctor, "GET queues": (*call).queues, "GET queue": (*call).queue,
		"GET messages": (*call).messages, "GET message": (*call).message, "GET topics": (*call).topics,
		"GET subscriptions": (*call).subscriptions, "GET connections": (*call).connections, "GET channels": (*call).channels,
		"GET replicas": (*call).replicas, "GET completions": (*call).completions,
		"POST put": (*call).putTyped, "POST chore": (*call).chore, "POST disconnect": (*call).stopConnection, "POST mqsc": (*call).script,
	} {
		s.routes.Handle(strings.Replace(pattern, " ", " /console/api/", 1), s.serve(unforged, anyone, proven, administrator, handle))
	}
}

// ConsoleLink returns a URL that logs one browser in as an administrator. The
// secret is in the fragment, which reaches no log and no proxy.
func (s *Server) ConsoleLink() string {
	return s.URL() + "/console/#link=" + s.sessions.begin("", credentials{owner: true}, invited)
}

func administrator(c *call) error {
	if who := c.conn.Identity(); !who.Administrator {
		return object.Errorf(object.NotAuthorized, "the console is for administrators, and user %s is not in the group mqm", who.User)
	}
	return nil
}

// consoleLogin sets no cookie, which a browser would also send to other ports of the host.
func (c *call) consoleLogin() error {
	var request struct {
		loginRequest
		Link string
	}
	if err := c.readJSON(&request, maxLoginBytes); err != nil {
		return err
	}
	if request.Link == "" {
		secret, err := c.login(request.loginRequest, administrator)
		if err != nil {
			return err
		}
		return c.reply(fields{"session": secret})
	}
	owner, live := c.server.sessions.find(request.Link, invited)
	if !live {
		return refuse(http.StatusUnauthorized, `that link has been used or is over five minutes old: run "waybill console" for another`)
	}
	return c.reply(fields{"session": c.server.sessions.begin("", owner, loggedIn)})
}

func (c *call) query(name string) string { return c.r.URL.Query().Get(name) }

// page returns the items that the query's filter and offset pick, with the number that pass the filter.
func page[T any](c *call, items []T, searched func(T) string, show func(T) fields) (fields, error) {
	offset, err := c.count("offset", 0)
	if filter := strings.ToLower(c.query("filter")); filter != "" {
		items = slices.DeleteFunc(items, func(item T) bool { return !strings.Contains(strings.ToLower(searched(item)), filter) })
	}
	offset = min(offset, max(len(items)-1, 0)/pageSize*pageSize)
	return fields{"items": each(items[offset:min(offset+pageSize, len(items))], show), "offset": offset, "total": len(items), "size": pageSize}, err
}

func replyWithPage[T any](c *call, items []T, searched func(T) string, show func(T) fields) error {
	body, err := page(c, items, searched, show)
	if err != nil {
		return err
	}
	return c.reply(body)
}

// each never returns nil, which would be null in JSON.
func each[T, Shown any](items []T, show func(T) Shown) []Shown {
	shown := make([]Shown, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return shown
}

func (c *call) script() error {
	var request struct{ Script string }
	if err := c.readJSON(&request, maxJSONBytes); err != nil {
		return err
	}
	var report clipped
	execute := func(commands []string) ([]mqsc.Response, error) {
		if err := c.r.Context().Err(); err != nil {
			return nil, err
		}
		return mqsc.Execute(c.Admin, commands), nil
	}
	code := mqsc.Run(strings.NewReader(request.Script), &report, execute, mqsc.Options{QMgr: c.server.QMgr})
	return c.reply(fields{"report": report.kept.String(), "clipped": report.kept.Len() == maxReportBytes, "ok": code == mqsc.ExitOK})
}

// clipped keeps the start of what is written to it.
type clipped struct{ kept bytes.Buffer }

func (w *clipped) Write(p []byte) (int, error) {
	w.kept.Write(p[:min(len(p), maxReportBytes-w.kept.Len())])
	return len(p), nil
}

func (c *call) completions() error {
	return c.reply(append([]string{}, mqsc.Complete(c.query("line"))...))
}
