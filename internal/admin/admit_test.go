package admin_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/secure/securetest"
)

func TestWhoGetsIn(t *testing.T) {
	type change = func(*qmgr.Client)
	network := func(c *qmgr.Client) { c.Loopback = false }
	openWire := func(c *qmgr.Client) { c.Protocol, c.Channel = qmgr.OpenWire, "" }
	partner := func(c *qmgr.Client) { c.Protocol, c.Channel, c.PartnerQMgr = qmgr.Partner, "IN", "QM2" }
	giving := func(password string) change { return func(c *qmgr.Client) { c.Password = password } }
	leaf := securetest.NewAuthority(t).Issue(t, "till").Leaf
	certified := func(c *qmgr.Client) {
		c.TLS = &tls.ConnectionState{Version: tls.VersionTLS12, VerifiedChains: [][]*x509.Certificate{{leaf}}}
	}
	const (
		backstop = "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)\n"
		authInfo = "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) "
		channel  = "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) "
		receiver = "DEFINE CHANNEL(IN) CHLTYPE(RCVR)\n"
	)
	for _, c := range []struct {
		name, script string
		noUsers      bool
		user         string
		client       change
		runsAs       string // or else
		problem      string
	}{
		{name: "new: no credentials", noUsers: true, runsAs: "app"},
		{name: "new: any credentials", noUsers: true, user: "mqm", runsAs: "app"},
		{name: "new: OpenWire", noUsers: true, client: openWire, runsAs: "app"},
		{name: "new: beyond loopback", noUsers: true, client: network, problem: "ANONYMOUS(LOOPBACK)"},
		{name: "new: a password that cannot be checked", noUsers: true, user: "x", client: network, problem: "no such user"},
		{name: "new: MCAUSER makes no administrator", noUsers: true, script: channel + "MCAUSER('mqm')", runsAs: "app"},
		{name: "new: a rule makes no administrator", noUsers: true, script: "SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('mqm')", runsAs: "app"},
		{name: "new: MCAUSER needs CONNECT", noUsers: true, script: channel + "MCAUSER('other')", problem: "CONNECT"},
		{name: "the first user ends anonymous access", problem: "ANONYMOUS(DISABLED)"},
		{name: "a password", user: "ann", runsAs: "ann"},
		{name: "a wrong password", user: "ann", client: giving("wrong"), problem: "password is wrong"},
		{name: "a claim", user: "boss", client: giving(""), problem: "gave no password"},
		{name: "ENABLED", script: "ALTER QMGR ANONYMOUS(ENABLED)", client: network, runsAs: "app"},
		{name: "ENABLED still checks a known user", script: "ALTER QMGR ANONYMOUS(ENABLED)", user: "ann", client: giving("wrong"), problem: "password is wrong"},
		{name: "both checks off", script: "ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')", client: network, runsAs: "app"},
		{name: "only CHLAUTH off", script: "ALTER QMGR CHLAUTH(DISABLED)", problem: "gave no password"},
		{name: "only CONNAUTH off", script: "ALTER QMGR CONNAUTH(' ')", user: "ann", client: giving("wrong"), problem: "password is wrong"},
		{name: "a CONNAUTH that names nothing", noUsers: true, script: "ALTER QMGR CONNAUTH(SLIP)", problem: "CONNAUTH(SLIP)"},
		{name: "CHCKCLNT(REQUIRED)", noUsers: true, script: authInfo + "CHCKCLNT(REQUIRED)", problem: "demands"},
		{name: "a rule's CHCKCLNT", noUsers: true, script: "SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL) CHCKCLNT(REQUIRED)", problem: "demands"},
		{name: "ADOPTCTX(YES)", script: channel + "MCAUSER('app')", user: "ann", runsAs: "ann"},
		{name: "ADOPTCTX(NO)", script: channel + "MCAUSER('app')\n" + authInfo + "ADOPTCTX(NO)", user: "ann", runsAs: "app"},
		{name: "a backstop", script: backstop, user: "boss", problem: "TYPE(ADDRESSMAP) ADDRESS('*') blocks"},
		{name: "a backstop covers OpenWire", script: backstop, user: "ann", client: openWire, problem: "blocks"},
		{name: "a backstop while rules are off", script: backstop + "ALTER QMGR CHLAUTH(DISABLED)", user: "ann", runsAs: "ann"},
		{name: "a narrower address", script: backstop + "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('192.0.2.1-9') USERSRC(CHANNEL)", user: "ann", runsAs: "ann"},
		{name: "USERMAP", script: backstop + "SET CHLAUTH('A*') TYPE(USERMAP) CLNTUSER('ann') MCAUSER('mqm')", user: "ann", runsAs: "mqm"},
		{name: "USERMAP ignores a claim", noUsers: true, script: backstop + "SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('x') USERSRC(CHANNEL)", user: "x", problem: "blocks"},
		{name: "WARN", script: strings.TrimSpace(backstop) + " WARN(YES)", user: "ann", runsAs: "ann"},
		{name: "BLOCKADDR", script: "SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.*','192.0.2.0/24')", user: "ann", problem: "BLOCKADDR"},
		{name: "BLOCKUSER", script: "SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('*MQADMIN')", user: "boss", problem: "blocks user boss"},
		{name: "a warning lifts no BLOCKUSER", script: "SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('*MQADMIN')\nSET CHLAUTH('A*') TYPE(BLOCKUSER) USERLIST('ann') WARN(YES)",
			user: "boss", problem: "blocks user boss"},
		{name: "a BLOCKUSER that warns", script: "SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('ann') WARN(YES)", user: "ann", runsAs: "ann"},
		{name: "a certificate", client: certified, runsAs: "app"},
		{name: "a certificate and a backstop", script: backstop, client: certified, problem: "CN=till"},
		{name: "SSLPEERMAP", script: backstop + "SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('cn=T*') MCAUSER('ann')", client: certified, runsAs: "ann"},
		{name: "a certificate that no rule maps", script: "SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('CN=other') MCAUSER('ann')", client: certified, problem: "none of the channel's"},
		{name: "REQDADM", script: "SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('CN=till') MCAUSER('boss')", client: certified, problem: "runs as boss"},
		{name: "SSLCIPH without TLS", script: channel + "SSLCIPH(ANY)", user: "ann", problem: "did not use TLS"},
		{name: "SSLCIPH of a later version", script: channel + "SSLCIPH(ANY_TLS13)", client: certified, problem: "TLS 1.2"},
		{name: "SSLPEER", script: channel + "SSLCIPH(ANY) SSLPEER('CN=other')", client: certified, problem: "does not match"},
		{name: "OpenWire's channel", script: "DEFINE CHANNEL(OPENWIRE) CHLTYPE(SVRCONN) SSLCIPH(ANY)", user: "ann", client: openWire, problem: "did not use TLS"},
		{name: "a partner's password", script: receiver, user: "ann", client: partner, runsAs: "ann"},
		{name: "a partner's name proves nothing", script: receiver + "SET CHLAUTH(IN) TYPE(QMGRMAP) QMNAME(QM2) MCAUSER('ann')", client: partner, problem: "gave no password"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t)
			if !c.noUsers {
				s.addUser("ann", "app")
				s.addUser("boss", "mqm")
			}
			s.mqsc(strings.FieldsFunc(c.script, func(r rune) bool { return r == '\n' })...)
			client := caller(c.user)
			if c.client != nil {
				c.client(&client)
			}
			conn, err := s.core.Connect(client)
			if c.problem == "" {
				if s.must(err); conn.Identity().User != c.runsAs || conn.Identity().Administrator != (c.runsAs == "mqm") {
					t.Fatalf("runs as %+v, want %s", conn.Identity(), c.runsAs)
				}
			} else if remedy := s.wantRefusal(err, c.problem); remedy != "" {
				s.mqsc(remedy)
				if _, err := s.core.Connect(client); err != nil {
					t.Fatalf("%s did not let the client in: %+v", remedy, s.core.Refusals())
				}
			}
		})
	}
}

func TestUsersTokensAndRulesOutlastARestart(t *testing.T) {
	s := newSite(t, "SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('ann') MCAUSER('app')")
	s.addUser("ann")
	secrets := map[string]string{}
	for name, expires := range map[string]time.Time{"good": {}, "old": time.Unix(1, 0)} {
		s.must(s.core.EditPolicy(func(d *auth.Draft) (err error) {
			secrets[name], err = d.AddToken(auth.Token{Name: name, User: "ann", Expires: expires})
			return err
		}))
	}
	withToken := func(name string) error {
		client := caller("")
		client.Password = secrets[name]
		_, err := s.core.Connect(client)
		return err
	}
	s.restart()
	conn := s.connect("ann")
	s.must(withToken("good"))
	s.wantRefusal(withToken("old"), "expired")

	s.must(s.core.EditPolicy(func(d *auth.Draft) error { return d.RemoveUser("ann") }))
	if _, err := conn.OpenTopic("", "news"); !errors.Is(err, object.ConnectionBroken) {
		t.Errorf("the removed user's connection gave %v", err)
	}
	s.wantRefusal(withToken("good"), "no such user")
	_, err := s.core.Connect(caller(""))
	s.wantRefusal(err, "ANONYMOUS(DISABLED)")
}

func TestAnAnonymousClientDoesNotBecomeAnAdministrator(t *testing.T) {
	s := newSite(t, "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('boss')", "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('boss') AUTHADD(CONNECT)")
	conn := s.connect("")
	s.addUser("boss", "mqm")
	if err := puttingAt(object.CommandQueue, "")(conn); !errors.Is(err, object.ConnectionBroken) {
		t.Errorf("got %v", err)
	}
}

func TestAddingAWarningLiftsNoBlock(t *testing.T) {
	for rule, items := range map[string][2]string{
		"SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST": {"('ann')", "('bob')"},
		"SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST": {"('192.0.2.*')", "('10.*')"},
	} {
		s := newSite(t, rule+items[0])
		s.addUser("ann", "app")
		if response := mqsc.Execute(s.admin, []string{rule + items[1] + " WARN(YES)"})[0]; response.Reason != object.ParameterConflict {
			t.Errorf("%s with WARN(YES): %s", rule, response.Text)
		}
		_, err := s.core.Connect(caller("ann"))
		s.wantRefusal(err, "blocks")
	}
}

func TestTheDumpRebuildsRulesAndRecords(t *testing.T) {
	from := newSite(t,
		"SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('it''s','*MQADMIN') WARN(YES) DESCR('two')",
		"SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('it''s') ACTION(REMOVE)",
		"SET CHLAUTH('A*') TYPE(SSLPEERMAP) SSLPEER('CN=a,O=\"b, c\"') SSLCERTI('CN=ca') ADDRESS('10.*') MCAUSER('a') CHCKCLNT(REQUIRED)",
		"SET AUTHREC PROFILE('A.*') OBJTYPE(QUEUE) GROUP('g','h') AUTHADD(ALLMQI)",
		"SET AUTHREC PROFILE('@class') OBJTYPE(QMGR) GROUP('g') AUTHADD(CRT)",
		"SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHRMV(CRT)",
		"DELETE AUTHREC PROFILE('**') OBJTYPE(TOPIC) PRINCIPAL('app')")
	var dump strings.Builder
	from.must(mqsc.Dump(&dump, from.admin, mqsc.DumpOptions{OneLine: true}))
	to := newSite(t, strings.Split(strings.TrimSpace(dump.String()), "\n")[1:]...)
	display := []string{"DISPLAY CHLAUTH(*) ALL", "DISPLAY AUTHREC"}
	got, want := to.mqsc(display...), from.mqsc(display...)
	if got != want || !strings.Contains(want, "USERLIST(*MQADMIN)") || !strings.Contains(want, "SSLCERTI(CN=ca)") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAStartUpScriptThatLeavesAChannelOpenStopsTheStart(t *testing.T) {
	s := newSite(t)
	apply := func(channel string) error {
		script := "DEFINE CHANNEL(" + channel + ") CHLTYPE(SVRCONN) SSLCIPH(ANY)"
		return mqsc.Apply(s.admin, "tls.mqsc", strings.NewReader(script), false, slog.New(slog.DiscardHandler))
	}
	s.must(apply("NEW"))
	s.must(apply("NEW")) // it fails at each later start, to no harm
	if err := apply("APP"); err == nil || !strings.Contains(err.Error(), "SSLCIPH unset") {
		t.Errorf("got %v", err)
	}
}

func TestFaultySecuritySettingsAreRefusedBeforeTheyRun(t *testing.T) {
	for command, want := range map[string]string{
		"SET CHLAUTH(A) ADDRESS('*')":                                             "TYPE",
		"SET CHLAUTH(A) TYPE(ADDRESSMAP) ADDRESS('*')":                            "MCAUSER",
		"SET CHLAUTH(A) TYPE(ADDRESSMAP) ADDRESS('a.example') USERSRC(NOACCESS)":  "host names",
		"SET CHLAUTH(A) TYPE(ADDRESSMAP) ADDRESS('*') CLNTUSER('a') MCAUSER('a')": "CLNTUSER does not go",
		"SET CHLAUTH(A) TYPE(BLOCKADDR) ADDRLIST('10.*')":                         "must be '*'",
		"SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('a') AUTHADD(WRITE)":     "not a right",
		"SET AUTHREC PROFILE('Q**') OBJTYPE(QUEUE) PRINCIPAL('a') AUTHADD(PUT)":   "whole part",
		"SET AUTHREC OBJTYPE(QUEUE) PRINCIPAL('a') AUTHADD(PUT)":                  "name of the object",
		"ALTER CHANNEL(A) CHLTYPE(SVRCONN) SSLCIPH(RC4_MD5_US)":                   "SSLCIPH(RC4_MD5_US)",
		"ALTER CHANNEL(A) CHLTYPE(SVRCONN) SSLPEER('app')":                        "certificate name",
		"ALTER QMGR SSLKEYR('/keys/key.kdb')":                                     "openssl pkcs12",
	} {
		if parsed, response := mqsc.Parse(command); parsed != nil || !strings.Contains(response.Text, want) {
			t.Errorf("%s: %q does not mention %q", command, response.Text, want)
		}
	}
}
