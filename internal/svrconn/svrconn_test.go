package svrconn

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

func TestCounterOfferLowersTheLevelAndDeclinesCompression(t *testing.T) {
	c := newFixture(t).dial(t)
	terms := proposal()
	terms.Level, terms.DataCompression, terms.Conversations, terms.HeartbeatSeconds = 17, 2, 999, 1
	c.send(mqwire.TypeInitialData, mqwire.FlagConfirm, terms)
	flags := c.expect(mqwire.TypeInitialData, terms)
	if flags != mqwire.FlagError || terms.Objections != mqwire.ObjectToLevel|mqwire.ObjectToDataCompression|mqwire.ObjectToHeartbeat ||
		terms.Level != 12 || terms.DataCompression != 0 || terms.Conversations != 10 || terms.HeartbeatSeconds != 300 {
		t.Errorf("got flags 0x%X and %+v", flags, terms)
	}
}

func TestRefusedChannelsGetAStatus(t *testing.T) {
	f := newFixture(t)
	refused := func(terms *mqwire.InitialData, want mqwire.Status, cause string) {
		t.Helper()
		c := f.dial(t)
		c.send(mqwire.TypeInitialData, mqwire.FlagConfirm, terms)
		var status mqwire.Status
		if c.expect(mqwire.TypeStatus, &status); status != want {
			t.Errorf("got %q, want %q", status, want)
		}
		c.awaitEnd()
		f.expectLog(t, cause)
	}
	unknown, old := proposal(), proposal()
	unknown.Channel, old.Level = "UNKNOWN", 8
	refused(unknown, mqwire.StatusNoChannel, "UNKNOWN is not defined")
	refused(old, mqwire.StatusBadLevel, "older than")

	f.alter(t, object.Channels, channel, object.MaxClientInstances, 1)
	first := f.dial(t).negotiate()
	refused(proposal(), mqwire.StatusChannelUnavailable, "MAXINSTC(1)")
	first.hangUp()
	f.dial(t).negotiate()
	f.alter(t, object.Channels, channel, object.MaxClientInstances, 9)
	f.alter(t, object.Channels, channel, object.MaxInstances, 1)
	refused(proposal(), mqwire.StatusChannelUnavailable, "MAXINST(1)")
}

func TestBadInputEndsThatConnectionAloneWithOneLine(t *testing.T) {
	f := newFixture(t)
	bystander := f.connect(t)
	h := bystander.open(queue)
	start := func(c *client, id uint32) {
		c.send(mqwire.TypeSocketAction, 0, &mqwire.SocketAction{Conversation: id, Action: mqwire.StartConversation})
	}
	for cause, misbehave := range map[string]func(*client){
		"expected a segment header": func(c *client) { _, _ = c.conn.Write([]byte("not a segment")) },
		"a segment of 2147483647":   func(c *client) { _, _ = c.conn.Write([]byte("TSHM\x7F\xFF\xFF\xFF")) },
		"type 0x77 is unknown":      func(c *client) { c.send(0x77, 0) },
		"not a message descriptor":  func(c *client) { c.send(mqwire.TypePut, 0, &mqwire.Call{}) },
		"not an open queue":         func(c *client) { c.request(99, 0, mqwire.ForGet) },
		"connected twice":           func(c *client) { c.send(mqwire.TypeConnect, 0, &mqwire.Call{}, &mqwire.Connect{}) },
		"the agreed 2 conversation": func(c *client) { start(c, 3); start(c, 5) },
		"longer than the agreed": func(c *client) {
			c.out.Send(header(mqwire.TypePut, 0), &mqwire.Call{}, putBody(string(make([]byte, 2<<20)), 0))
			_ = c.out.Flush() // the server may hang up first
		},
	} {
		c := f.connect(t)
		misbehave(c)
		c.awaitEnd()
		f.expectLog(t, cause)
		bystander.put(h, 0, cause)
	}

	early := f.dial(t).negotiate()
	early.send(mqwire.TypeOpen, 0, &mqwire.Call{}, openBody(queue))
	early.awaitEnd()
	f.expectLog(t, "not connected")
}

func TestDisconnectCommitsAndHangingUpBacksOut(t *testing.T) {
	f := newFixture(t)
	orderly := f.connect(t)
	orderly.put(orderly.open(queue), mqwire.PutSyncpoint, "kept")
	orderly.succeed(mqwire.TypeDisconnect, 0)

	lost := f.connect(t)
	h := lost.open(queue)
	lost.put(h, mqwire.PutSyncpoint, "dropped")
	lost.request(h, mqwire.GetSyncpoint, mqwire.ForGet)
	lost.expectMessage("kept", 0)
	lost.hangUp()
	f.expectLog(t, "without disconnecting")

	c := f.connect(t)
	h = c.open(queue)
	c.request(h, 0, mqwire.ForGet)
	c.expectMessage("kept", 1)
	c.expectEmpty(h)
}

func TestRequestThatCrossesAMessageTakesNoSecond(t *testing.T) {
	c := newFixture(t).connect(t)
	h := c.open(queue)
	c.put(h, 0, "a", "b")
	c.request(h, 0, mqwire.ForGet)
	c.request(h, 0, noWait) // the client has timed out, with "a" on its way
	c.expectMessage("a", 0)
	c.expect(mqwire.TypeNotification)
	c.request(h, 0, mqwire.ForGet)
	c.expectMessage("b", 0)
}

func TestRequestThatHasLapsedTakesNothing(t *testing.T) {
	f := newFixture(t)
	first, second := f.connect(t), f.connect(t)
	h := first.open(queue)
	first.request(h, 0, mqwire.ForGet)
	first.expectEmpty(h)
	h = second.open(queue)
	second.put(h, 0, "a")
	second.request(h, 0, mqwire.ForGet)
	second.expectMessage("a", 0)
}

func TestListenersTakeTurnsAndWaitForEachCallback(t *testing.T) {
	f := newFixture(t)
	c := f.connect(t)
	first, second := c.open(queue), c.open("DEV.QUEUE.2")
	c.put(first, 0, "a1", "a2")
	c.put(second, 0, "b1")
	note := func(note mqwire.Note, value int32) {
		c.send(mqwire.TypeNotification, 0, &mqwire.Notification{Handle: mqwire.NoHandle, Note: note, Value: value})
	}
	listen := func(h mqwire.Handle) { c.request(h, mqwire.GetSyncpoint, mqwire.InTransaction) }
	note(mqwire.NoteConnectionState, mqwire.ListenersRunning)
	listen(first)
	listen(second)
	c.succeed(mqwire.TypeCommit, 0) // a reply, and no message before it
	note(mqwire.NoteTransactionAllowed, 0)
	for _, turn := range []struct {
		h    mqwire.Handle
		text string
	}{{first, "a1"}, {second, "b1"}, {first, "a2"}} {
		c.expectMessage(turn.text, 0)
		c.succeed(mqwire.TypeCommit, 0)
		listen(turn.h)
	}

	// A callback that closes its own handle has still to commit.
	sender := f.connect(t)
	sender.put(sender.open(queue), 0, "a3")
	c.expectMessage("a3", 0)
	c.put(second, 0, "b2")
	c.send(mqwire.TypeClose, 0, &mqwire.Call{Handle: first}, new(mqwire.CloseOptions))
	c.expect(mqwire.TypeClose.Reply())
	c.succeed(mqwire.TypeCommit, 0)
	note(mqwire.NoteTransactionAllowed, c.globalIndex)
	c.expectMessage("b2", 0)
}

func TestPersistentMessageWaitsUntilAllReadAheadIsTaken(t *testing.T) {
	c := newFixture(t).connect(t)
	topic := mqwire.VarString{Text: "dev/news"}
	h := c.succeed(mqwire.TypeSubscribe, 0, &mqwire.Subscribe{Subscription: mqwire.Subscription{Options: mqwire.SubCreate | mqwire.SubManaged, Topic: topic}})
	to := c.succeed(mqwire.TypeOpen, 0, &mqwire.Open{Object: mqwire.Object{Type: mqwire.ObjectTopic, Topic: topic}, Options: mqwire.OpenOutput})
	transient := putBody("b", 0)
	transient.MD.Persistence = message.NotPersistent
	c.put(to, 0, "a")
	c.succeed(mqwire.TypePut, to, transient)
	c.put(to, 0, "c")
	readAhead := func(taken int32) {
		request := requestBody(h, mqwire.GetSyncpointIfPersistent|mqwire.GetNoProperties, mqwire.ForGet)
		request.ReadAhead, request.WantedBytes = 1, 100_000
		request.GlobalIndex, request.ReceivedBytes = c.globalIndex, taken*(message.MQMDLen2+1)
		c.send(mqwire.TypeRequest, 0, request)
	}
	readAhead(0)
	c.expectMessage("a", 0)
	c.expectMessage("b", 0)
	c.expect(mqwire.TypeNotification)
	readAhead(1)
	c.expect(mqwire.TypeNotification) // the stream has paused again
	readAhead(1)
	c.expectMessage("c", 0)
}

func TestStatWaitsForAsynchronousPuts(t *testing.T) {
	f := newFixture(t)
	f.alter(t, object.Queues, queue, object.MaxDepth, 20)
	c := f.connect(t)
	h := c.open(queue)
	for range 21 {
		c.send(mqwire.TypePut, 0, &mqwire.Call{Handle: h}, putBody("a", mqwire.PutAsync))
	}
	var stat mqwire.Stat
	if c.succeed(mqwire.TypeStat, 0, &stat); stat.Succeeded != 20 || stat.Failed != 1 || stat.Reason != object.QueueFull {
		t.Errorf("got %+v", stat)
	}
	f.expectLog(t, "MQRC_Q_FULL")
}

func TestStoppedConnectionEnds(t *testing.T) {
	f := newFixture(t)
	c := f.dial(t).negotiate()
	var connect mqwire.Connect
	c.succeed(mqwire.TypeConnect, 0, &connect)
	must(t, f.manager.StopConnection(connect.ID))
	c.awaitEnd()
}

func TestSilentClientIsAskedAndThenDropped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.alter(t, object.Channels, channel, object.Heartbeat, 1)
	c := f.connect(t)
	if c.expect(mqwire.TypeHeartbeat)&mqwire.FlagConfirm == 0 {
		t.Error("the heartbeat asks for no answer")
	}
	c.awaitEnd()
	f.expectLog(t, "no heartbeat")
}

func TestIdleClientIsDroppedAfterTheDisconnectInterval(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.alter(t, object.Channels, channel, object.DisconnectInterval, 1)
	f.connect(t).awaitEnd()
	f.expectLog(t, "DISCINT")
}

// FuzzConversation sends anything at all on a connection that has a queue open.
func FuzzConversation(f *testing.F) {
	const h = 2
	seed := func(t mqwire.Type, parts ...mqwire.Part) {
		var stream bytes.Buffer
		w := mqwire.NewWriter(&stream)
		w.Send(header(t, 0), parts...)
		if t == mqwire.TypeCompactPut {
			w.Send(header(t, 0), parts...) // one for the request below, and one for the stream
		}
		w.Send(header(mqwire.TypeRequest, 0), requestBody(h, mqwire.GetBrowseNext|mqwire.GetLock, noWait))
		w.Send(header(mqwire.TypeRequest, 0), requestBody(h, mqwire.GetSyncpoint, noWait))
		w.Send(header(mqwire.TypeFlow, mqwire.FlagConfirm), &mqwire.Flow{Handle: h, Credit: 2})
		w.Send(header(mqwire.TypeFlow, 0), &mqwire.Flow{Handle: h, Held: 1, Flags: mqwire.FlowRestart, Credit: 1})
		must(f, w.Flush())
		f.Add(stream.Bytes())
	}
	call := &mqwire.Call{Handle: h}
	subscribe := mqwire.Subscribe{Subscription: mqwire.Subscription{Options: mqwire.SubCreate | mqwire.SubManaged, Topic: mqwire.VarString{Text: "a/#"}}}
	seed(mqwire.TypePut, call, putBody("a", mqwire.PutSyncpoint))
	compact := &mqwire.Compact{Options: mqwire.PutAsync, Message: message.NewText("a")}
	compact.Message.Persistence = message.NotPersistent
	seed(mqwire.TypeCompactPut, call, compact)
	seed(mqwire.TypePut1, call, &openBody(queue).Object, putBody("a", 0))
	seed(mqwire.TypePut1, call, &mqwire.Object{Type: mqwire.ObjectQMgr}, putBody("a", 0))
	seed(mqwire.TypeOpen, call, openBody("SYSTEM.DEFAULT.MODEL.QUEUE"))
	seed(mqwire.TypeClose, call, new(mqwire.CloseDelete))
	seed(mqwire.TypeGet, call, &mqwire.Get{MD: putBody("", 0).MD, Options: mqwire.GetWait, WaitMillis: 5, Length: 1})
	seed(mqwire.TypeInquire, call, &mqwire.Inquiry{Selectors: []int32{3, 2016}, IntRoom: 1, CharRoom: 48})
	seed(mqwire.TypeSet, call, &mqwire.Attributes{Selectors: []int32{10}, Ints: []int32{1}})
	seed(mqwire.TypeSPI, call, &mqwire.SPI{Verb: mqwire.VerbSubscribe}, &mqwire.SPISubscribe{Subscribe: subscribe})
	seed(mqwire.TypeNotification, &mqwire.Notification{Note: mqwire.NoteConnectionState, Value: mqwire.ListenersRunning})
	seed(mqwire.TypeXAStart, &mqwire.XACall{}, &mqwire.XID{Global: "g"})
	seed(mqwire.TypeDisconnect, call)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(f, err)
	defer listener.Close()
	f.Fuzz(func(t *testing.T, stream []byte) {
		server := newFixtureOn(t, simdisk.New(1).Mount(), 32<<10)
		c := server.dialThrough(t, listener).negotiateAs(mqwire.StreamProduct)
		c.succeed(mqwire.TypeConnect, 0, &mqwire.Connect{})
		c.open(queue)
		go func() { _, _ = io.Copy(io.Discard, c.conn) }()
		_, _ = c.conn.Write(stream) // the server may hang up first
		_ = c.conn.(*net.TCPConn).CloseWrite()
		c.awaitEnd()
		if log := server.log.String(); strings.Contains(log, "internal fault") {
			t.Fatal(log)
		}
	})
}

// BenchmarkPutAndGet makes the calls of a transacted JMS producer and consumer.
func BenchmarkPutAndGet(b *testing.B) {
	c := newFixture(b).connect(b)
	must(b, c.conn.SetDeadline(time.Time{}))
	h, text := c.open(queue), string(make([]byte, 1024))
	b.ReportAllocs()
	for b.Loop() {
		const batch = 100
		for range batch {
			c.put(h, mqwire.PutSyncpoint, text)
		}
		c.succeed(mqwire.TypeCommit, 0)
		for range batch {
			c.request(h, mqwire.GetSyncpoint, mqwire.ForGet)
			c.expectMessage(text, 0)
		}
		c.succeed(mqwire.TypeCommit, 0)
	}
}
