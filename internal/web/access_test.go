package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/local"
)

const defineQueue = `{"type":"runCommand","parameters":{"command":"DEFINE QLOCAL(NEW) REPLACE"}}`

func TestNobodyAdministersAnonymously(t *testing.T) {
	s := start(t, waybill.Config{})
	s.mqsc("ALTER QMGR ANONYMOUS(ENABLED)")
	for _, claim := range []string{"Authorization", basic("mqm", ""), basic("mqm", "guess"), "Authorization: Bearer guess", "Authorization: Session guess", "Cookie: LtpaToken2=guess"} {
		s.do("POST", mqscURL, defineQueue, claim).is(401, "MQWB0104E")
		s.do("GET", v2+"/admin/qmgr", "", claim).is(401).has("WWW-Authenticate", `Basic realm="Waybill", charset="UTF-8"`)
	}
	s.do("POST", v2+"/login", `{"username":"mqm","password":"guess"}`).is(401)
	s.do("POST", v2+"/login", `{}`).is(401)
}

func TestAnonymousMessagingEndsWithTheFirstUser(t *testing.T) {
	s := start(t, waybill.Config{})
	s.do("POST", v2+queueURL, "a").is(201)
	s.do("POST", v2+queueURL, "a", "Host: localhost:9443").is(201)
	s.do("GET", v2+queueURL, "", "Host: rebound.example:9443").is(401)
	s.do("GET", "/metrics", "", "Host: rebound.example").is(401)
	ann := s.addUser("ann", "app")
	s.do("POST", v2+queueURL, "a").is(401)
	s.do("POST", v2+queueURL, "a", basic("ann", "wrong")).is(401)
	s.do("POST", v2+queueURL, "a", ann).is(201)
}

func TestTheCoreDecidesRights(t *testing.T) {
	s := start(t, waybill.Config{})
	bob := s.addUser("bob")
	s.do("POST", v2+queueURL, "a", bob).is(401)
	s.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(CONNECT)", "SET AUTHREC PROFILE(DEV.QUEUE.1) OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(PUT)")
	s.do("POST", v2+queueURL, "a", bob).is(201)
	s.do("GET", v2+queueURL, "", bob).is(403, `"reasonCode":2035`)
	s.do("GET", v2+queueURL+"list", "", bob).is(403)
	s.do("DELETE", v2+queueURL, "", bob).is(403)
	s.do("POST", v2+"/messaging/qmgr/QM1/topic/news/message", "a", bob).is(403)
	s.do("POST", mqscURL, defineQueue, bob).is(200, `"reasonCode":2035`, `"overallReasonCode":3008`)
	s.do("GET", "/metrics", "", bob).is(403)
	s.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(DSP)")
	s.do("GET", "/metrics", "", bob).is(200)
	s.mqsc("SET CHLAUTH(HTTP) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)")
	s.do("POST", v2+queueURL, "a", bob).is(401)
}

func TestSessions(t *testing.T) {
	s := start(t, waybill.Config{})
	s.addUser("root", "mqm")
	login := func() string {
		cookie := s.do("POST", v2+"/login", `{"username":"root","password":"`+password+`"}`, "ibm-mq-rest-csrf-token").is(204).Cookies()[0]
		if cookie.Name != "LtpaToken2" || !cookie.Secure || !cookie.HttpOnly {
			t.Errorf("cookie %v", cookie)
		}
		return "Cookie: LtpaToken2=" + cookie.Value
	}
	session := login()
	s.do("GET", v2+"/login", "", session).is(200, `"name":"root","role":\["MQWebAdmin"`)
	s.do("GET", v2+"/admin/qmgr/", "", session).is(200, `^\{"qmgr":\[\{"name":"QM1","state":"running"\}\]\}`)
	s.do("GET", v2+"/admin/qmgr/QM2", "", session).is(404)
	s.do("POST", mqscURL, defineQueue, session, "ibm-mq-rest-csrf-token").is(403, "MQWB0100E")
	s.do("POST", mqscURL, defineQueue, session, "ibm-mq-rest-csrf-token: ").is(200, "AMQ8006I")
	s.do("DELETE", v2+"/login", "", session).is(204)
	s.do("GET", v2+"/login", "", session).is(401)

	session = login()
	must(s.tool.Account(local.AccountRequest{Action: local.SetPassword, User: auth.User{Name: "root", Password: must(auth.NewHash("another"))}}))
	s.do("GET", v2+"/login", "", session).is(401)
}

func TestTokens(t *testing.T) {
	s := start(t, waybill.Config{})
	s.addUser("root", "mqm")
	token := auth.Token{Name: "ci", User: "root"}
	bearer := "Authorization: Bearer " + must(s.tool.Account(local.AccountRequest{Action: local.AddToken, Token: token})).Secret
	s.do("POST", mqscURL, defineQueue, bearer).is(200, "AMQ8006I")
	must(s.tool.Account(local.AccountRequest{Action: local.RemoveToken, Token: token}))
	s.do("POST", mqscURL, defineQueue, bearer).is(401)
}

func TestTheQueueManagersCertificateIsPreferred(t *testing.T) {
	s, other := start(t, waybill.Config{}), start(t, waybill.Config{Name: "OTHER"})
	s.mqsc("ALTER QMGR SSLKEYR('" + filepath.Join(other.dir.Path, "web") + "')")
	s.trust(filepath.Join(other.dir.Path, "web.crt"))
	s.do("GET", "/readyz", "").is(200)

	s.mqsc("DEFINE CHANNEL(HTTP) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)")
	s.do("POST", v2+queueURL, "a").is(201)
	s.root = "http://" + s.HTTPAddr()
	s.do("POST", v2+queueURL, "a").is(401)
	if log := string(must(os.ReadFile(filepath.Join(s.dir.Errors(), "AMQERR01.LOG")))); !strings.Contains(log, "SSLCIPH") {
		t.Errorf("the refusal is not explained:\n%s", log)
	}
}
