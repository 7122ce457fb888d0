package pcf

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/admintest"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

const (
	changeQueue, clearQueue, copyQueue, createQueue, deleteQueue, inquireQueue = 8, 9, 10, 11, 12, 13
	inquireQueueNames, inquireConnection, stopConnection                       = 18, 85, 86

	maxDepth, queueType, queueAttrs, description, queueName = 15, 20, 1002, 2013, 2016
)

func command(number int32, parameters ...parameter) packet {
	return packet{typ: typeCommand, version: 1, command: number, sequence: 1, control: controlLast, parameters: parameters}
}

func str(id int32, s string) parameter {
	return parameter{kind: kindString, id: id, texts: []string{s}}
}

func ints(id int32, numbers ...int32) parameter {
	return parameter{kind: kindInts, id: id, ints: numbers}
}

func (p packet) get(id int32) parameter {
	if i := slices.IndexFunc(p.parameters, func(p parameter) bool { return p.id == id }); i >= 0 {
		return p.parameters[i]
	}
	return parameter{ints: []int32{-1}, texts: []string{"absent"}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// agent sends commands to a running command server, as a PCF program does.
type agent struct {
	*testing.T
	server   *server
	core     *qmgr.Manager
	conn     *qmgr.Conn
	commands *qmgr.Handle
	replies  *qmgr.Handle
	consumer *qmgr.Consumer
	form     message.Form
}

func newAgent(t *testing.T) *agent {
	core, a := admintest.Open(t, t.TempDir())
	t.Cleanup(must(Serve(core, a, slog.New(slog.DiscardHandler))))
	g := &agent{T: t, core: core, form: message.Form{Encoding: message.BigEndian, CCSID: message.UTF8}}
	g.conn = must(core.Connect(qmgr.Client{Protocol: qmgr.Local}))
	g.commands = must(g.conn.Open(qmgr.OpenRequest{Queue: object.CommandQueue, Access: qmgr.Output}))
	g.replies = must(g.conn.Open(qmgr.OpenRequest{Queue: object.DefaultModelQueue, DynamicName: "REPLY.*", Access: qmgr.Input}))
	g.consumer = must(g.replies.Consume(qmgr.ConsumeOptions{}))
	g.server = &server{core: core, admin: a, log: slog.New(slog.DiscardHandler)}
	return g
}

func (g *agent) request(p packet) *message.Message {
	encodeTexts(p, g.form)
	m := &message.Message{Descriptor: message.NewDescriptor(), Body: p.encode(orderOf(g.form.Encoding))}
	m.Encoding, m.CCSID, m.ID, m.ReplyToQueue = g.form.Encoding, g.form.CCSID, g.core.NewID(), g.replies.Definition().Name
	return m
}

func (g *agent) send(p packet) []packet {
	m, unit := g.request(p), g.conn.Begin()
	if err := errors.Join(unit.Put(g.commands, m, qmgr.PutOptions{}), unit.Commit()); err != nil {
		g.Fatal(err)
	}
	return g.collect(m.ID)
}

func (g *agent) collect(requestID message.ID) (responses []packet) {
	for len(responses) == 0 || responses[len(responses)-1].control != controlLast {
		d, unit := must(g.consumer.Get(g.Context(), qmgr.Match{}, time.Minute)), g.conn.Begin()
		response := must(decode(d.Message.Body, orderOf(d.Message.Encoding)))
		if err := errors.Join(decodeTexts(response, g.form), unit.Ack(d), unit.Commit()); err != nil || d.Message.CorrelID != requestID {
			g.Fatalf("reply to %s, want %s: %v", d.Message.CorrelID, requestID, err)
		}
		responses = append(responses, response)
	}
	return responses
}

func (g *agent) expect(want object.Reason, p packet) []packet {
	g.Helper()
	responses := g.send(p)
	if got := object.Reason(responses[0].reason); got != want {
		g.Fatalf("command %d: %v, want %v", p.command, got, want)
	}
	return responses
}

func TestQueueLifeInEveryForm(t *testing.T) {
	for name, form := range map[string]message.Form{
		"UTF-8":                 {Encoding: message.BigEndian, CCSID: message.UTF8},
		"little-endian Latin-1": {Encoding: message.LittleEndian, CCSID: 819},
		"EBCDIC":                {Encoding: message.BigEndian, CCSID: message.EBCDICUS},
	} {
		t.Run(name, func(t *testing.T) {
			g := newAgent(t)
			g.form = form
			create := func() packet {
				return command(createQueue, str(queueName, "a.1   "), intParameter(queueType, 1), str(description, "café"))
			}
			g.expect(object.None, create())
			g.expect(object.ObjectExists, create())
			g.expect(object.None, command(changeQueue, str(queueName, "a.1"), intParameter(queueType, 1), intParameter(maxDepth, 7)))
			g.expect(object.None, command(copyQueue, str(3001, "a.1"), str(3002, "a.2"), intParameter(queueType, 1)))

			rows := g.expect(object.None, command(inquireQueue, str(queueName, "a.*")))
			if last := rows[len(rows)-1]; len(rows) != 2 || last.get(description).texts[0] != "café" || last.get(maxDepth).ints[0] != 7 {
				t.Errorf("inquiry gave %v", rows)
			}
			names := g.expect(object.None, command(inquireQueueNames, str(queueName, "a.*")))[0].get(3011).texts
			if !slices.Equal(names, []string{"a.1", "a.2"}) {
				t.Errorf("names are %q", names)
			}
			g.expect(object.None, command(clearQueue, str(queueName, "a.1")))
			g.expect(object.None, command(deleteQueue, str(queueName, "a.1")))
			g.expect(object.UnknownObjectName, command(inquireQueue, str(queueName, "a.1")))
		})
	}
}

func TestSelectorsAndFilters(t *testing.T) {
	g := newAgent(t)
	filter := parameter{kind: kindStringFilter, id: description, operator: 18, texts: []string{"PCF*"}}
	rows := g.expect(object.None, command(inquireQueue, str(queueName, "*"), ints(queueAttrs, maxDepth, 62), filter))
	var ids []int32
	for _, p := range rows[0].parameters {
		ids = append(ids, p.id)
	}
	if len(rows) != 1 || !slices.Equal(ids, []int32{queueName, queueType, description, maxDepth}) {
		t.Errorf("got %v", rows)
	}
}

func TestFaultsGetTheirReason(t *testing.T) {
	g := newAgent(t)
	name, local := str(queueName, "Q"), intParameter(queueType, 1)
	for want, p := range map[object.Reason]packet{
		object.UnknownCommand:          command(9999),
		object.PCFTypeError:            {typ: typeResponse, version: 1},
		object.PCFVersionError:         {typ: typeCommand, version: 9},
		object.ParameterMissing:        command(createQueue, name),
		object.AttrValueError:          command(createQueue, name, local, intParameter(maxDepth, -1)),
		object.PCFIntParameterError:    command(createQueue, name, local, intParameter(description, 1)),
		object.FunctionNotSupported:    command(createQueue, name, local, str(2029, "CLUSTER")),
		object.PCFStructureTypeError:   command(inquireQueue, parameter{kind: 99}),
		object.PCFStringParameterError: command(inquireQueue, name, str(9, "")),
	} {
		if responses := g.expect(want, p); len(responses) != 2 || responses[1].reason != int32(object.CommandFailed) {
			t.Errorf("%v: responses are %v", want, responses)
		}
	}
}

func TestEscape(t *testing.T) {
	g := newAgent(t)
	escape := func(text string) packet {
		return command(escapeCommand, intParameter(escapeType, escapeMQSC), str(escapeText, text))
	}
	g.expect(object.None, escape("def ql(e1)"))
	g.expect(object.None, escape("def ql(e2)"))
	rows := g.expect(object.None, escape("dis ql(e*)"))
	if len(rows) != 2 || rows[1].command != inquireQueue || !strings.Contains(rows[1].get(escapeText).texts[0], "QUEUE(E2)") {
		t.Errorf("got %v", rows)
	}
	if text := g.expect(object.ParameterSyntaxError, escape("dis qll(e*)"))[0].get(escapeText).texts[0]; !strings.HasPrefix(text, "AMQ8405I") {
		t.Errorf("got %q", text)
	}
}

func TestConnectionIsStoppedByTheIDThatWasListed(t *testing.T) {
	g := newAgent(t)
	stopped := make(chan struct{})
	must(g.core.Connect(qmgr.Client{Protocol: qmgr.Local, Application: "victim", Stop: func() { close(stopped) }}))
	everyone := parameter{kind: kindBytes, id: anyConnectionID, texts: []string{""}}
	victim := parameter{kind: kindStringFilter, id: 3058, operator: 2, texts: []string{"victim"}}
	id := g.expect(object.None, command(inquireConnection, everyone, victim))[0].get(connectionID)
	g.expect(object.None, command(stopConnection, id))
	<-stopped
}

func TestRepliesWaitForRoom(t *testing.T) {
	g := newAgent(t)
	g.expect(object.None, command(changeQueue, str(queueName, g.replies.Definition().Name), intParameter(queueType, 1), intParameter(maxDepth, 2)))
	if got, want := len(g.send(command(inquireQueue, str(queueName, "*")))), len(g.core.Definitions(object.Queues)); got != want {
		t.Errorf("%d responses for %d queues", got, want)
	}
}

func TestAFullReplyQueueDelaysOnlyItsOwnReplies(t *testing.T) {
	g := newAgent(t)
	slow := *g
	slow.replies = must(g.conn.Open(qmgr.OpenRequest{Queue: object.DefaultModelQueue, DynamicName: "SLOW.*", Access: qmgr.Input}))
	slow.consumer = must(slow.replies.Consume(qmgr.ConsumeOptions{}))
	g.expect(object.None, command(changeQueue, str(queueName, slow.replies.Definition().Name), intParameter(queueType, 1), intParameter(maxDepth, 2)))

	first, second, unit := slow.request(command(inquireQueue, str(queueName, "*"))), slow.request(command(inquireQueue, str(queueName, "*"))), g.conn.Begin()
	if err := errors.Join(unit.Put(g.commands, first, qmgr.PutOptions{}), unit.Put(g.commands, second, qmgr.PutOptions{}), unit.Commit()); err != nil {
		t.Fatal(err)
	}
	// A server that waited would have given up on both before it answered this.
	want := len(g.send(command(inquireQueue, str(queueName, "*"))))
	for _, m := range []*message.Message{first, second} {
		if got := len(slow.collect(m.ID)); got != want {
			t.Errorf("%d responses for %d queues", got, want)
		}
	}
}

func TestRepliesThatWaitForRoomAreBounded(t *testing.T) {
	g := newAgent(t)
	g.expect(object.None, command(changeQueue, str(queueName, g.replies.Definition().Name), intParameter(queueType, 1), intParameter(maxDepth, 2)))
	to := request{sender: g.conn.Identity(), Descriptor: g.request(command(inquireQueue)).Descriptor}
	for size, most := range map[int]int{1: maxWaiting, 1 << 20: maxUnsentBytes >> 20} {
		g.server.unsent = nil
		body := make([]byte, size)
		for range 2 * maxWaiting {
			g.server.send(to, [][]byte{body})
		}
		if got := len(g.server.unsent); got == 0 || got > most {
			t.Errorf("%d replies of %d bytes wait, want at most %d", got, size, most)
		}
	}
}

func TestAPanicEndsOnlyItsCommand(t *testing.T) {
	g := newAgent(t)
	var log strings.Builder
	g.server.admin, g.server.log = nil, slog.New(slog.NewTextHandler(&log, nil))
	m := g.request(command(inquireQueue, str(queueName, "*")))
	if g.server.handle(request{g.conn.Identity(), m.Descriptor, m.Body}); !strings.Contains(log.String(), "AMQ9999E") {
		t.Errorf("the log has %q", &log)
	}
}

func TestTheRightToDisplayChangesNothing(t *testing.T) {
	g := newAgent(t)
	g.expect(object.None, command(escapeCommand, str(escapeText, "SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(DSP)")))
	for want, packets := range map[object.Reason][]packet{
		object.None: {command(inquireQueue, str(queueName, "*"))},
		object.NotAuthorized: {
			command(createQueue, str(queueName, "Q"), intParameter(queueType, 1)),
			command(17, str(queueName, "*")),
			command(escapeCommand, str(escapeText, "DEFINE QLOCAL(Q)")),
		},
	} {
		for _, p := range packets {
			m := g.request(p)
			m.UserID = "mqm" // a claim, which counts for nothing
			g.server.handle(request{qmgr.Identity{User: "app"}, m.Descriptor, m.Body})
			if got := object.Reason(g.collect(m.ID)[0].reason); got != want {
				t.Errorf("command %d: %v, want %v", p.command, got, want)
			}
		}
	}
	if _, defined := g.core.Lookup(object.Queues, "Q"); defined {
		t.Error("the queue was defined")
	}
}

func TestLayout(t *testing.T) {
	const want = "01000000 24000000 01000000 0d000000 01000000 01000000 00000000 00000000 02000000" +
		" 04000000 18000000 e0070000 00000000 01000000 51000000" +
		" 05000000 14000000 ea030000 01000000 0f000000"
	got := command(inquireQueue, str(queueName, "Q"), ints(queueAttrs, maxDepth)).encode(binary.LittleEndian)
	if hex.EncodeToString(got) != strings.ReplaceAll(want, " ", "") {
		t.Errorf("got %x", got)
	}
}

func FuzzRespond(f *testing.F) {
	for _, spec := range admin.Specs() {
		if spec.PCF.Command != 0 {
			f.Add(command(spec.PCF.Command, str(spec.PCF.Name, "A*"), ints(spec.PCF.Show, allAttributes)).encode(binary.BigEndian))
		}
	}
	f.Add(command(34, str(2010, "N"), parameter{kind: kindStrings, id: 2020, texts: []string{"A ", "BC"}}).encode(binary.BigEndian))
	f.Add(command(inquireQueue, str(queueName, "*"), parameter{kind: kindIntFilter, id: 3, operator: 4, ints: []int32{0}}).encode(binary.BigEndian))
	_, a := admintest.Open(f, f.TempDir())
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := decode(data, binary.BigEndian); err == nil {
			if again, err := decode(p.encode(binary.LittleEndian), binary.LittleEndian); err != nil || !reflect.DeepEqual(p, again) {
				t.Errorf("%v read back as %v, %v", p, again, err)
			}
		}
		bodies, _ := respond(data, message.Form{}, func(c *admin.Command) admin.Result { return a.Do(c)[0] })
		for i, body := range bodies {
			if p, err := decode(body, binary.BigEndian); err != nil || (p.control == controlLast) != (i == len(bodies)-1) {
				t.Errorf("response %d of %d is %v, %v", i+1, len(bodies), p, err)
			}
		}
	})
}
