package web

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	restRoot      = "/ibmmq/rest/"
	sessionCookie = "LtpaToken2"
	maxLoginBytes = 4 << 10
)

func (s *Server) routeREST() {
	const queue = "/messaging/qmgr/{qmgr}/queue/{queue}"
	client := []step{unforged, challenging(anyone), ourQMgr}
	user := []step{unforged, challenging(anyone), challenging(proven), ourQMgr}
	for _, route := range []struct {
		method, path string
		gates        []step
		handle       step
	}{
		{"POST", "/login", nil, (*call).restLogin},
		{"GET", "/login", user, (*call).whoAmI},
		{"DELETE", "/login", []step{unforged}, (*call).logout},
		{"GET", "/admin/qmgr", user, (*call).listQMgrs},
		{"GET", "/admin/qmgr/{qmgr}", user, (*call).listQMgrs},
		{"POST", "/admin/action/qmgr/{qmgr}/mqsc", user, (*call).runCommand},
		{"POST", queue + "/message", client, (*call).putMessage},
		{"GET", queue + "/message", client, (*call).browseMessage},
		{"DELETE", queue + "/message", client, (*call).getMessage},
		{"GET", queue + "/messagelist", client, (*call).listMessages},
		{"POST", "/messaging/qmgr/{qmgr}/topic/{topic...}", client, (*call).publish},
	} {
		handler := s.serve(append(slices.Clone(route.gates), route.handle)...)
		for _, version := range []string{"v1", "v2", "v3"} {
			s.routes.Handle(route.method+" "+restRoot+version+route.path, handler)
			if !strings.HasSuffix(route.path, "...}") {
				s.routes.Handle(route.method+" "+restRoot+version+route.path+"/{$}", handler)
			}
		}
	}
	s.routes.HandleFunc(restRoot, func(w http.ResponseWriter, r *http.Request) { fail(w, noSuchResource(r)) })
}

func noSuchResource(r *http.Request) error {
	return &failure{http.StatusNotFound, "MQWB0116E", "there is no " + r.Method + " " + r.URL.Path +
		"; to define or show objects, POST to " + restRoot + "v3/admin/action/qmgr/NAME/mqsc"}
}

func ourQMgr(c *call) error {
	if name := c.r.PathValue("qmgr"); name != "" && name != c.server.QMgr {
		return &failure{http.StatusNotFound, "MQWB0009E", "there is no queue manager " + name + " on this port, only " + c.server.QMgr}
	}
	return nil
}

// isV3 reports whether the request is for the version that writes ids as JMS does.
func (c *call) isV3() bool { return strings.HasPrefix(c.r.URL.Path, restRoot+"v3/") }

type loginRequest struct{ Username, Password string }

// login checks a user's password, and returns the secret of a new session.
func (c *call) login(request loginRequest, gates ...step) (string, error) {
	who := credentials{user: request.Username, secret: request.Password}
	if err := c.connect(who); err != nil {
		return "", err
	}
	for _, gate := range append([]step{proven}, gates...) {
		if err := gate(c); err != nil {
			return "", err
		}
	}
	return c.server.sessions.begin(c.conn.Identity().User, who, loggedIn), nil
}

func (c *call) restLogin() error {
	var request loginRequest
	if err := c.readJSON(&request, maxLoginBytes); err != nil {
		return err
	}
	secret, err := c.login(request)
	if err == nil {
		c.replyWithCookie(secret, lifetimes[loggedIn])
	}
	return err
}

func (c *call) logout() error {
	_, session := c.credentials()
	c.server.sessions.end(session)
	c.replyWithCookie("", -time.Second)
	return nil
}

func (c *call) replyWithCookie(secret string, life time.Duration) {
	http.SetCookie(c.w, &http.Cookie{
		Name: sessionCookie, Value: secret, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: c.r.TLS != nil, SameSite: http.SameSiteStrictMode,
	})
	c.w.WriteHeader(http.StatusNoContent)
}

func (c *call) whoAmI() error {
	who, roles := c.conn.Identity(), []string{"MQWebUser"}
	if who.Administrator {
		roles = []string{"MQWebAdmin", "MQWebUser"}
	}
	return c.reply(fields{"user": []fields{{"name": who.User, "role": roles}}})
}

func (c *call) listQMgrs() error {
	self := fields{"name": c.server.QMgr, "state": "running"}
	if c.r.URL.Query().Has("status") {
		self["status"] = fields{
			"started": c.Core.Started().UTC().Format("2006-01-02T15:04:05.000Z"), "connectionCount": len(c.Core.Connections()),
		}
	}
	return c.reply(fields{"qmgr": []fields{self}})
}
