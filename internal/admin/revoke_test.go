package admin_test

import (
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// watch connects a client, and returns a flag that is set when its socket is dropped.
func (s *site) watch(client qmgr.Client) (conn *qmgr.Conn, dropped *bool) {
	s.t.Helper()
	dropped = new(bool)
	client.Stop = func() { *dropped = true }
	conn, err := s.core.Connect(client)
	s.must(err)
	return conn, dropped
}

func commanding(commands ...string) func(*site) { return func(s *site) { s.mqsc(commands...) } }

func editing(change func(*auth.Draft) error) func(*site) {
	return func(s *site) { s.must(s.core.EditPolicy(change)) }
}

func consuming(queue string) operation {
	return func(c *qmgr.Conn) error {
		h, err := c.Open(qmgr.OpenRequest{Queue: queue, Access: qmgr.Input})
		if err == nil {
			_, err = h.Consume(qmgr.ConsumeOptions{})
		}
		return err
	}
}

func TestAReaderThatLosesItsRightIsDisconnected(t *testing.T) {
	const queue, topic = "OBJTYPE(QUEUE) PRINCIPAL('app') ", "OBJTYPE(TOPIC) PRINCIPAL('app') "
	noBaseTopic := commanding("DELETE AUTHREC PROFILE('**') "+topic, "SET AUTHREC PROFILE(SYSTEM.BASE.TOPIC) "+topic+"AUTHRMV(ALL)")
	for name, c := range map[string]struct {
		before  []string
		open    operation
		change  func(*site)
		problem string // empty if the client stays
	}{
		"a narrower record": {open: reading("OPEN"), change: commanding("SET AUTHREC PROFILE(OPEN) " + queue + "AUTHADD(PUT)"), problem: "GET on queue OPEN"},
		"a deleted record":  {open: reading("OPEN"), change: commanding("DELETE AUTHREC PROFILE('**') " + queue), problem: "GET on queue OPEN"},
		"an alias's target": {
			before: []string{"DEFINE QALIAS(TO.OPEN) TARGET(OPEN)"},
			open:   reading("TO.OPEN"), change: commanding("SET AUTHREC PROFILE(OPEN) " + queue + "AUTHRMV(ALL)"), problem: "GET on queue OPEN",
		},
		"a subscription":     {open: subscribing("news", ""), change: noBaseTopic, problem: "SUB on topic"},
		"a virtual topic":    {open: reading("Consumer.A.VirtualTopic.news"), change: noBaseTopic, problem: "SUB on topic"},
		"a new topic object": {open: subscribing("sport", ""), change: commanding("DEFINE TOPIC(SECRET.S) TOPICSTR('sport')"), problem: "SUB on topic SECRET.S"},
		"all dead letters": {
			before: []string{"ALTER QMGR DEADQ(OPEN)", "SET AUTHREC PROFILE(OPEN) " + queue + "AUTHADD(GET)"},
			open:   consuming("OPEN"), change: commanding("DELETE AUTHREC PROFILE(OPEN) " + queue), problem: "dead-letter queue OPEN",
		},
		"a new dead-letter queue": {open: consuming("OPEN"), change: commanding("ALTER QMGR DEADQ(OPEN)"), problem: "dead-letter queue OPEN"},
		"a virtual topic's queue that it made": {
			open:   opening(qmgr.OpenRequest{Queue: object.DefaultModelQueue, DynamicName: "Consumer.A.VirtualTopic.news", Access: qmgr.Input}),
			change: noBaseTopic, problem: "SUB on topic",
		},
		"the right to connect": {open: puttingAt("OPEN", ""), change: commanding("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHRMV(CONNECT)"), problem: "CONNECT"},
		"a removed user":       {open: puttingAt("OPEN", ""), change: editing(func(d *auth.Draft) error { return d.RemoveUser("ann") }), problem: "no longer exists"},
		"a lost group":         {open: reading("OPEN"), change: editing(func(d *auth.Draft) error { return d.SetUser(auth.User{Name: "ann"}) }), problem: "CONNECT"},

		"another queue":       {open: consuming("OPEN"), change: commanding("SET AUTHREC PROFILE(OTHER) " + queue + "AUTHRMV(ALL)")},
		"another user":        {open: subscribing("news", ""), change: editing(func(d *auth.Draft) error { return d.RemoveUser("bob") })},
		"its temporary queue": {open: modelling("AMQ.*"), change: commanding("DELETE AUTHREC PROFILE('**') " + queue)},
	} {
		t.Run(name, func(t *testing.T) {
			s := guardedSite(t)
			s.mqsc(c.before...)
			ann, dropped := s.watch(caller("ann"))
			s.must(c.open(ann))
			c.change(s)
			if *dropped != (c.problem != "") {
				t.Fatalf("dropped: %v, with the refusals %v", *dropped, s.core.Refusals())
			}
			if *dropped {
				s.wantRefusal(object.NotAuthorized, c.problem)
			}
		})
	}
}

func TestRemovingATokenDisconnectsOnlyItsClients(t *testing.T) {
	s := guardedSite(t)
	client := caller("ann")
	_, withPassword := s.watch(client)
	s.must(s.core.EditPolicy(func(d *auth.Draft) (err error) {
		client.Password, err = d.AddToken(auth.Token{Name: "ci", User: "ann"})
		return err
	}))
	_, withToken := s.watch(client)
	s.must(s.core.EditPolicy(func(d *auth.Draft) error { return d.RemoveToken("ci") }))
	if !*withToken || *withPassword {
		t.Errorf("dropped with the token: %v; with the password: %v", *withToken, *withPassword)
	}
}

func TestPutsOnAnOpenHandleFollowTheRecords(t *testing.T) {
	s := guardedSite(t)
	ann, dropped := s.watch(caller("ann"))
	queue, err := ann.Open(qmgr.OpenRequest{Queue: "OPEN", Access: qmgr.Output | qmgr.Input})
	s.must(err)
	topic, err := ann.OpenTopic("", "news")
	s.must(err)
	send := func(h *qmgr.Handle, replyQueue string) error {
		m := newMessage("x")
		if m.ReplyToQueue = replyQueue; replyQueue != "" {
			m.Report = message.ReportExpiration
		}
		return put(ann, h, m, qmgr.PutOptions{})
	}
	for _, c := range []struct {
		handle                      *qmgr.Handle
		replyQueue, record, problem string
	}{
		{queue, "", "PROFILE(OPEN) OBJTYPE(QUEUE) AUTHADD(GET)", "PUT on queue OPEN"},
		{topic, "", "PROFILE(SYSTEM.BASE.TOPIC) OBJTYPE(TOPIC) AUTHRMV(ALL)", "PUB on topic"},
		{queue, "REPLIES", "PROFILE(REPLIES) OBJTYPE(QUEUE) AUTHRMV(ALL)", "asks for reports"},
	} {
		s.must(send(c.handle, c.replyQueue))
		s.mqsc("SET AUTHREC PRINCIPAL('app') " + c.record)
		s.mqsc(s.wantRefusal(send(c.handle, c.replyQueue), c.problem))
		s.must(send(c.handle, c.replyQueue))
	}
	if *dropped {
		t.Error("the client was disconnected")
	}
}

func TestASubscriptionStopsFillingAQueueThatItsUserHasLost(t *testing.T) {
	s := guardedSite(t)
	ann, boss := s.connect("ann"), s.connect("boss")
	h, err := ann.Open(qmgr.OpenRequest{Queue: "OPEN", Access: qmgr.Output})
	s.must(err)
	_, err = ann.Subscribe(qmgr.SubscribeRequest{Name: "feed", TopicString: "news", Durable: true, Queue: h})
	s.must(err)
	ann.Close()
	news, err := boss.OpenTopic("", "news")
	s.must(err)
	s.must(put(boss, news, newMessage("before"), qmgr.PutOptions{}))
	s.mqsc("SET AUTHREC PROFILE(OPEN) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHRMV(ALL)")
	s.must(put(boss, news, newMessage("after"), qmgr.PutOptions{}))

	h, err = boss.Open(qmgr.OpenRequest{Queue: "OPEN", Access: qmgr.Input})
	s.must(err)
	if _, got := s.drain(h); got != "before" {
		t.Errorf("the queue got %q", got)
	}
}

func TestAnOpenReaderOfDeadLettersFollowsTheRecords(t *testing.T) {
	hidesDeadLetters(t, "SET AUTHREC PROFILE(LATER) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHRMV(ALL)")
	hidesDeadLetters(t, "DEFINE QALIAS(LATER) TARGET(SECRET)")
}

// hidesDeadLetters checks that the command keeps those for LATER from a reader that is already open.
func hidesDeadLetters(t *testing.T, command string) {
	s := guardedSite(t)
	s.mqsc("DEFINE QLOCAL(DEAD)", "ALTER QMGR DEADQ(DEAD)")
	ann := s.connect("ann")
	h, err := ann.Open(qmgr.OpenRequest{Queue: "DEAD", Access: qmgr.Input})
	s.must(err)
	consumer, err := h.Consume(qmgr.ConsumeOptions{})
	s.must(err)
	getsOne := func() bool {
		u, m := ann.Begin(), newMessage("x")
		m.Priority, m.Persistence = 0, message.Persistent
		s.must(u.DeadLetter(m, object.QueueFull, "LATER", ""))
		s.must(u.Commit())
		d, _ := consumer.Get(t.Context(), qmgr.Match{}, 0)
		return d != nil && strings.HasSuffix(string(d.Message.Body), "x")
	}
	before := getsOne()
	s.mqsc(command)
	if after := getsOne(); !before || after {
		t.Errorf("%s: got a dead letter before: %v; after: %v", command, before, after)
	}
}
