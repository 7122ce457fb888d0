package admin_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
	"github.com/waybillmq/waybill/message"
)

// guardedSite has the users ann and bob, who may use all but what is called secret, and boss.
func guardedSite(t *testing.T) *site {
	s := newSite(t,
		"DEFINE QLOCAL(OPEN)", "DEFINE QLOCAL(SECRET)", "DEFINE QLOCAL(QM2) USAGE(XMITQ)", "DEFINE QLOCAL(QM3) USAGE(XMITQ)",
		"DEFINE QALIAS(TO.SECRET) TARGET(SECRET)", "DEFINE QALIAS(TO.XMITQ) TARGET(QM2)", "DEFINE QREMOTE(HERE) RQMNAME(QM1)",
		"DEFINE QALIAS(VOUCHED) TARGET(SECRET)", "DEFINE QREMOTE(FAR) RNAME(Q) RQMNAME(QM3)",
		"DEFINE TOPIC(SECRET) TOPICSTR('news/secret')", "DEFINE TOPIC(SECRET.V) TOPICSTR('VirtualTopic.secret.')",
		"DEFINE QALIAS(TO.TOPIC) TARGTYPE(TOPIC) TARGET(SECRET)",
		"SET AUTHREC PROFILE('SECRET.**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHRMV(ALL)",
		"SET AUTHREC PROFILE('SECRET.**') OBJTYPE(TOPIC) PRINCIPAL('app') AUTHRMV(ALL)",
		"SET AUTHREC PROFILE(QM3) OBJTYPE(RQMNAME) PRINCIPAL('app') AUTHRMV(ALL)",
		"SET AUTHREC PROFILE(VOUCHED) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)")
	s.addUser("ann", "app")
	s.addUser("bob", "app")
	s.addUser("boss", "mqm")
	return s
}

type operation = func(*qmgr.Conn) error

func opening(request qmgr.OpenRequest) operation {
	return func(c *qmgr.Conn) error {
		_, err := c.Open(request)
		return err
	}
}

func puttingAt(queue, manager string) operation {
	return opening(qmgr.OpenRequest{Queue: queue, QMgr: manager, Access: qmgr.Output})
}

func reading(queue string) operation {
	return opening(qmgr.OpenRequest{Queue: queue, Access: qmgr.Input, Create: true})
}

func modelling(name string) operation {
	return opening(qmgr.OpenRequest{Queue: object.DefaultModelQueue, DynamicName: name, Access: qmgr.Input})
}

func subscribing(topicString, destination string) operation {
	return func(c *qmgr.Conn) (err error) {
		request := qmgr.SubscribeRequest{TopicString: topicString}
		if destination != "" {
			request.Queue, err = c.Open(qmgr.OpenRequest{Queue: destination, Access: qmgr.Input})
		}
		if err == nil {
			_, err = c.Subscribe(request)
		}
		return err
	}
}

func reportingTo(queue, manager string) operation {
	return func(c *qmgr.Conn) error {
		h, err := c.Open(qmgr.OpenRequest{Queue: "OPEN", Access: qmgr.Output})
		if err != nil {
			return err
		}
		m := newMessage("x")
		m.Report, m.ReplyToQueue, m.ReplyToQMgr = message.ReportDelivery, queue, manager
		return put(c, h, m, qmgr.PutOptions{})
	}
}

func settingContext(c *qmgr.Conn) error {
	h, err := c.Open(qmgr.OpenRequest{Queue: "OPEN", Access: qmgr.Output})
	if err != nil {
		return err
	}
	return put(c, h, newMessage("x"), qmgr.PutOptions{Context: qmgr.KeepContext})
}

func TestThereIsNoWayRound(t *testing.T) {
	const open = "SET AUTHREC PROFILE(OPEN) OBJTYPE(QUEUE) PRINCIPAL('app') "
	for name, c := range map[string]struct {
		do              operation
		problem, script string
	}{
		"an open queue":            {do: puttingAt("OPEN", "")},
		"a new queue":              {do: reading("new.queue")},
		"a remote definition":      {do: puttingAt("FAR", "")},
		"an open queue manager":    {do: puttingAt("Q", "QM2")},
		"an alias granted by name": {do: puttingAt("VOUCHED", "")},
		"a model":                  {do: modelling("REPLY.*")},
		"an open virtual topic":    {do: reading("Consumer.A.VirtualTopic.news")},
		"reports to an open queue": {do: reportingTo("OPEN", "")},
		"context":                  {do: settingContext},

		"a secret queue":              {do: puttingAt("SECRET", ""), problem: "PUT on queue SECRET"},
		"a system queue":              {do: puttingAt(object.CommandQueue, ""), problem: object.CommandQueue},
		"an alias":                    {do: puttingAt("TO.SECRET", ""), problem: "PUT on queue SECRET"},
		"more than an alias grants":   {do: reading("VOUCHED"), problem: "GET on queue SECRET"},
		"an alias of a topic":         {do: puttingAt("TO.TOPIC", ""), problem: "PUB on topic SECRET"},
		"a queue manager alias":       {do: puttingAt("SECRET", "HERE"), problem: "PUT on queue SECRET"},
		"a transmission queue":        {do: puttingAt("QM2", ""), problem: "transmission queue QM2"},
		"an alias of one":             {do: puttingAt("TO.XMITQ", ""), problem: "transmission queue QM2"},
		"a secret queue manager":      {do: puttingAt("Q", "QM3"), problem: "remote queue manager QM3"},
		"a model with a secret name":  {do: modelling("SECRET.NEW"), problem: "GET on queue SECRET.NEW"},
		"a secret topic":              {do: subscribing("news/secret/plans", ""), problem: "SUB on topic SECRET"},
		"a virtual topic":             {do: reading("Consumer.A.VirtualTopic.secret.plans"), problem: "SUB on topic SECRET.V"},
		"a wildcard virtual topic":    {do: reading("Consumer.A.VirtualTopic.>"), problem: "SUB on topic SECRET.V"},
		"a model for a virtual topic": {do: modelling("Consumer.A.VirtualTopic.>"), problem: "SUB on topic SECRET.V"},
		"reports to a secret queue":   {do: reportingTo("TO.SECRET", ""), problem: "asks for reports"},
		"reports to a future queue":   {do: reportingTo("SECRET.SOON", ""), problem: "asks for reports"},
		"reports to another site":     {do: reportingTo("Q", "QM3"), problem: "asks for reports"},
		"a subscription's queue":      {do: subscribing("news", "OPEN"), problem: "PUT on queue OPEN", script: open + "AUTHADD(GET)"},
		"context without the right":   {do: settingContext, problem: "SETALL", script: open + "AUTHADD(PUT)"},
		"a new queue without CRT": {
			do: reading("NEW"), problem: "CRT on queue NEW", script: "SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHRMV(CRT)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := guardedSite(t)
			if c.script != "" {
				s.mqsc(c.script)
			}
			conn := s.connect("ann")
			if c.problem != "" {
				s.mqsc(s.wantRefusal(c.do(conn), c.problem))
			}
			s.must(c.do(conn))
		})
	}
}

func TestAWildcardGetsOnlyWhatItsUserMayHave(t *testing.T) {
	s := guardedSite(t)
	boss := s.connect("boss")
	publish := func(retain bool) {
		for _, name := range []string{"news/secret", "news/open"} {
			h, err := boss.OpenTopic("", name)
			s.must(err)
			s.must(put(boss, h, newMessage(name), qmgr.PutOptions{Retain: retain}))
		}
	}
	publish(true)
	for _, request := range []qmgr.SubscribeRequest{{TopicString: "#"}, {TopicString: "news/*", Scheme: topic.Characters}, {TopicString: ">", Scheme: topic.Dotted}} {
		subscription, err := s.connect("ann").Subscribe(request)
		s.must(err)
		publish(false)
		if _, got := s.drain(subscription.Queue()); got != "news/open news/open" {
			t.Errorf("%s got %q", request.TopicString, got)
		}
	}
}

func TestWhatIsOneUsersIsClosedToAnother(t *testing.T) {
	s := guardedSite(t)
	ann, bob := s.connect("ann"), s.connect("bob")

	temporary, err := ann.Open(qmgr.OpenRequest{Queue: object.DefaultModelQueue, Access: qmgr.Inquire})
	s.must(err)
	s.must(puttingAt(temporary.Definition().Name, "")(bob))
	s.wantRefusal(reading(temporary.Definition().Name)(bob), "temporary queue")

	request := qmgr.SubscribeRequest{Name: "mine", TopicString: "news", Durable: true}
	subscription, err := ann.Subscribe(request)
	s.must(err)
	subscription.Close()
	s.wantRefusal(reading(subscription.Definition().Text(object.Destination))(bob), "SYSTEM.MANAGED")
	s.wantRefusal(bob.Unsubscribe("mine"), "does not belong")
	_, err = bob.Subscribe(request)
	s.mqsc(s.wantRefusal(err, "does not belong"))
	s.must(bob.Unsubscribe("mine"))
}

func TestOnlyItsUserDecidesABranch(t *testing.T) {
	s := guardedSite(t)
	ann, xid := s.connect("ann"), qmgr.XID{Format: 1, Global: "g"}
	branch, err := ann.BeginBranch(xid)
	s.must(err)
	h, err := ann.Open(qmgr.OpenRequest{Queue: "OPEN", Access: qmgr.Output})
	s.must(err)
	s.must(branch.Put(h, newMessage("x"), qmgr.PutOptions{}))
	_, err = branch.Prepare()
	s.must(err)

	s.restart()
	for user, sees := range map[string]bool{"ann": true, "bob": false, "boss": true} {
		if got := slices.Contains(s.connect(user).Recover(), xid); got != sees {
			t.Errorf("%s sees the branch: %v", user, got)
		}
	}
	bob := s.connect("bob")
	_, err = bob.Branch(xid)
	s.mqsc(s.wantRefusal(err, "branch of user ann"))
	branch, err = bob.Branch(xid)
	s.must(err)
	s.must(branch.Commit())
}

func TestDeadLettersLeakNothing(t *testing.T) {
	s := guardedSite(t)
	s.mqsc("DEFINE QLOCAL(DEAD)", "ALTER QMGR DEADQ(DEAD)")
	ann := s.connect("ann")
	u := ann.Begin()
	for _, queue := range []string{"SECRET", "TO.SECRET", "AMQ.0123456789ABCDEF", "ID:host-1:1", "OPEN"} {
		m := newMessage(queue)
		if strings.HasPrefix(queue, "ID:") {
			m.Topic = queue
		}
		m.Priority, m.Persistence, m.Report, m.ReplyToQueue = 0, message.Persistent, message.ReportDelivery|message.ReportException, "SECRET"
		s.must(errors.Join(u.ReportException(m, object.QueueFull), u.DeadLetter(m, object.QueueFull, queue, "")))
	}
	s.must(u.Commit())

	h, err := ann.Open(qmgr.OpenRequest{Queue: "DEAD", Access: qmgr.Input})
	s.must(err)
	deliveries, bodies := s.drain(h)
	if len(deliveries) != 1 || !strings.HasSuffix(bodies, "OPEN") {
		t.Fatalf("got %d dead letters: %q", len(deliveries), bodies)
	}
	s.must(errors.Join(u.Ack(deliveries...), u.Commit()))
	if report := s.mqsc("DISPLAY QLOCAL(SECRET) CURDEPTH"); !strings.Contains(report, "CURDEPTH(0)") {
		t.Errorf("a report reached the secret queue: %s", report)
	}
	s.mqsc("SET AUTHREC PROFILE(DEAD) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(GET)")
	if deliveries, _ = s.drain(h); len(deliveries) != 4 {
		t.Errorf("a record that names the queue gave %d dead letters", len(deliveries))
	}
}

func TestCommandsFollowAuthorityRecords(t *testing.T) {
	s := guardedSite(t)
	s.mqsc("DEFINE QLOCAL(TEAM.XMITQ) USAGE(XMITQ)", "DEFINE QALIAS(TEAM.NEWS) TARGTYPE(TOPIC) TARGET(SECRET)")
	s.mqsc("DEFINE QLOCAL(TEAM.A)", "SET AUTHREC PROFILE('TEAM.**') OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(ALLADM,CRT)",
		"SET AUTHREC PROFILE(APP) OBJTYPE(CHANNEL) PRINCIPAL('ann') AUTHADD(ALLADM)")
	ann := s.connect("ann").Identity()
	for text, rows := range map[string]int{
		"DEFINE QLOCAL(TEAM.B)": 0, "ALTER QLOCAL(TEAM.A) MAXDEPTH(1)": 0, "CLEAR QLOCAL(TEAM.A)": 0, "DEFINE QALIAS(TEAM.C) TARGET(TEAM.A)": 0,
		"ALTER CHANNEL(APP) CHLTYPE(SVRCONN) HBINT(5)": 0, "DISPLAY CHANNEL(*)": 1, "DISPLAY QSTATUS(TEAM.A)": 1,
		"DEFINE QLOCAL(TEAM.F) LIKE(TEAM.A)": 0, "ALTER QLOCAL(TEAM.XMITQ) MAXDEPTH(1)": 0,

		"DEFINE QLOCAL(OTHER)": -1, "DELETE QLOCAL(OPEN)": -1, "DISPLAY QLOCAL(SECRET)": -1, "DISPLAY AUTHREC": -1, "RESET QSTATS(*)": -1,
		"DEFINE QALIAS(TEAM.D) TARGET(SECRET)": -1, "DEFINE QALIAS(TEAM.E) LIKE(TO.SECRET)": -1, "DEFINE SUB(S) TOPICSTR('#') DEST(TEAM.A)": -1,
		"ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('mqm')": -1, "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(ALL)": -1,
		"ALTER QLOCAL(TEAM.XMITQ) USAGE(NORMAL)": -1, "DEFINE QLOCAL(TEAM.QM) USAGE(XMITQ)": -1,
		"ALTER QALIAS(TEAM.NEWS) TARGTYPE(QUEUE)": -1, "DEFINE QLOCAL(TEAM.G) LIKE(SECRET)": -1,
	} {
		command, response := mqsc.Parse(text)
		if command == nil {
			t.Fatal(response.Text)
		}
		result := s.admin.DoAs(ann, command)
		if refused := errors.Is(result.Err, object.NotAuthorized); refused != (rows < 0) || !refused && (result.Err != nil || len(result.Rows) != rows) {
			t.Errorf("%s: %d rows, %v", text, len(result.Rows), result.Err)
		}
	}
}

func TestATemporaryTopicIsItsMakersAlone(t *testing.T) {
	s := guardedSite(t)
	ann, bob := s.connect("ann"), s.connect("bob")
	all, err := bob.Subscribe(qmgr.SubscribeRequest{TopicString: "#"})
	s.must(err)
	publish := func(name string) {
		h, err := bob.OpenTopic("", name)
		s.must(err)
		s.must(put(bob, h, newMessage(name), qmgr.PutOptions{}))
	}
	const unique = "a9de5e604b5840358f2b3013553f2781"
	for _, name := range []string{"ID:host-1:1", "TEMP/" + unique, "TEMP/shop/" + unique} {
		own, err := ann.Subscribe(qmgr.SubscribeRequest{TopicString: name, OwnTemporary: strings.HasPrefix(name, "ID:")})
		s.must(err)
		s.wantRefusal(subscribing(name, "")(bob), "temporary topic")
		publish(name)
		if _, got := s.drain(own.Queue()); got != name {
			t.Errorf("the maker of %s got %q", name, got)
		}
	}
	s.wantRefusal(subscribing("ID:host-1:2", "")(bob), "temporary topic")
	publish("TEMP/kitchen")
	if _, got := s.drain(all.Queue()); got != "TEMP/kitchen" {
		t.Errorf("a wildcard got %q", got)
	}
}
