package web_test

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

const (
	escapeKey = "\x1b"
	// searchKey rubs out its slash, which chromedp types even if the page has taken the key.
	searchKey = "/\b"
)

func (s *site) console(t *testing.T) *tab {
	p := openTab(t, must(s.tool.ConsoleLink()))
	p.sees("Messages waiting")
	return p
}

func orders(n int) (all []*message.Message) {
	for i := range n {
		m := message.NewText(fmt.Sprintf(`{"order":%d,"item":"crate of lemons","quantity":%d}`, 1001+i, 1+i*7%12))
		m.Properties = m.Properties.With("region", []string{"EU", "US"}[i%2]).With("account", int64(9007199254740993))
		all = append(all, m)
	}
	return all
}

func TestOnlyAdministratorsUseTheConsole(t *testing.T) {
	s := start(t, waybill.Config{})
	s.do("GET", "/", "").is(200, "<title>Waybill")
	s.do("GET", "/console/api/summary", "").is(401).has("WWW-Authenticate", "")
	_, secret, _ := strings.Cut(must(s.ConsoleLink()), "#link=")
	s.do("GET", "/console/api/summary", "", "Authorization: Session "+secret).is(401)
	s.do("POST", "/console/api/login", `{"link":"`+secret+`"}`).is(200, "session")
	s.do("POST", "/console/api/login", `{"link":"`+secret+`"}`).is(401, "has been used")
	ann := s.addUser("ann", "app")
	s.do("POST", "/console/api/mqsc", `{"script":"DEFINE QLOCAL(Q)"}`, ann).is(403)
	s.do("POST", "/console/api/login", `{"username":"ann","password":"`+password+`"}`).is(403)
}

func TestConsoleLogin(t *testing.T) {
	s := start(t, waybill.Config{})
	s.addUser("root", "mqm")
	p := openTab(t, "http://"+s.HTTPAddr())
	p.sees("No password?")
	p.picture("login")
	p.types("root\twrong\r")
	p.sees("not accepted")
	p.types(strings.Repeat("\b", len("wrong")) + password + "\r")
	p.sees("was refused")
	p.presses("Log out root")
	p.do(chromedp.WaitVisible(chromedp.CSS("#login")))
}

func TestConsoleQueues(t *testing.T) {
	s := start(t, waybill.Config{})
	s.mqsc("DEFINE QLOCAL(ORDERS) MAXDEPTH(50) DESCR('Orders from the shop')", "DEFINE QALIAS(SHOP.OUT) TARGET(ORDERS)")
	s.put("ORDERS", orders(40)...)
	p := s.console(t)
	p.sees("nearly full")
	s.put("ORDERS", orders(4)...)
	p.sees("44")
	p.picture("overview")
	p.types("gq")
	p.sees("SHOP.OUT")
	p.picture("queues")

	p.types(searchKey + "orde")
	p.sees("1 queue")
	p.types(escapeKey + "j\r")
	p.sees("Orders from the shop", "1–20")
	p.types("j\r")
	p.sees("TextMessage", "9007199254740993")
	p.picture("queue")
	for view, text := range map[string]string{"Non-JMS": "RFH ", "MQMD": "CodedCharSetId", "RFH2": "<region>EU</region>"} {
		p.presses(view)
		p.sees(text)
		p.picture("queue-" + view)
	}

	p.presses("Move")
	p.types("DEV.QUEUE.2\tregion = 'US'\r")
	p.sees("Found 22 messages")
	p.picture("move")
	p.types("\r")
	p.sees("Moved 22 messages")
	p.presses("Purge")
	p.types("\r")
	p.sees("Delete 22 messages")
	s.put("ORDERS", message.NewText("came after the count"))
	p.types("\r")
	p.sees("Deleted 22 messages", "came after the count")
	p.presses("Put a message")
	p.types("typed by hand\torder-7")
	p.picture("put")
	p.types("\r")
	p.sees("Put 1 message")
	if left, moved := s.browse("ORDERS"), s.browse("DEV.QUEUE.2"); len(left) != 2 || left[1].Message.JMS.CorrelationID != "order-7" || len(moved) != 22 {
		t.Errorf("%d messages are left and %d moved", len(left), len(moved))
	}
	s.Close()
	p.sees("does not answer")
}

func TestConsoleKeepsContentAsText(t *testing.T) {
	const markup = `<img src=x id=injected>`
	s := start(t, waybill.Config{})
	s.mqsc("DEFINE QLOCAL('" + markup + "') DESCR('" + markup + "')")
	m := message.NewText(markup)
	m.Properties = m.Properties.With("note", markup)
	s.put(markup, m)
	p := s.console(t)
	p.presses(markup)
	p.sees("Put a message")
	p.types("j\r")
	p.sees(`"` + markup + `"`)
	p.until("!document.getElementById('injected')")
}

func TestConsoleMarksCommandsInAnyAdvice(t *testing.T) {
	p := start(t, waybill.Config{}).console(t)
	p.eval(`import('./parts.js').then(({ finding }) => document.body.append(finding({
		severity: 'problem', summary: 'Stuck', action: "Run DEFINE QLOCAL('it''s (mine)') or START CHANNEL(" + "'".repeat(200),
	})))`)
	p.until(`document.querySelector('body > .finding code')?.innerText === "DEFINE QLOCAL('it''s (mine)')"`)
}

func TestConsoleWith10000Queues(t *testing.T) {
	s := start(t, waybill.Config{})
	s.defineQueues(10_000)
	s.put("TENANT.07777", orders(1)...)
	p := s.console(t)
	p.types("gq")
	p.sees("System queues")
	p.types(searchKey + "tenant")
	p.sees("1–50 of 10,000")
	p.presses("Next")
	p.sees("TENANT.00099")
	p.presses("Depth")
	p.until("document.querySelector('tbody a').innerText === 'TENANT.07777' && document.querySelectorAll('tbody tr').length === 50")
}

func TestConsoleDeadLettersTopicsConnectionsAndMQSC(t *testing.T) {
	s := start(t, waybill.Config{})
	s.mqsc("DEFINE SUB(AUDIT) TOPICSTR('orders/#') DEST(DEV.QUEUE.3)")
	s.put("DEV.DEAD.LETTER.QUEUE", message.DeadLetterHeader{Reason: int32(object.QueueFull), Queue: "DEV.QUEUE.1"}.Wrap(orders(1)[0]))
	p := s.console(t)
	p.types("gd")
	p.sees("DEV.QUEUE.1: ")
	p.types("j\r")
	p.sees("Meant for")
	p.picture("dead-letters")
	p.presses("Replay")
	p.types("\r")
	p.presses("Replay 1 message")
	p.sees("No dead letters here")

	p.types("gt")
	p.presses("Publish")
	p.types("orders/eu\thello")
	p.presses("Publish")
	p.sees("Published", "AUDIT")
	p.picture("topics")
	if replayed, published := s.browse("DEV.QUEUE.1"), s.browse("DEV.QUEUE.3"); len(replayed) != 1 || len(published) != 1 {
		t.Errorf("%d replayed and %d published", len(replayed), len(published))
	}

	billing := must(local.Dial(s.dir, "billing"))
	defer billing.Close()
	if err := billing.OpenOutput(local.Output{Name: "DEV.QUEUE.2"}); err != nil {
		t.Fatal(err)
	}
	must(billing.Put(orders(3)))
	p.types("gc")
	p.sees("3 puts on DEV.QUEUE.2")
	p.picture("connections")
	p.presses("Disconnect")
	p.sees("Disconnect billing")
	p.presses("Disconnect")
	p.sees("1 connection")

	p.types("gm")
	p.sees("Enter runs")
	p.types("\bdis ql(DEV.QUEUE.1) curdepth\r") // as with searchKey, the m may have been typed
	p.sees("CURDEPTH(1)")
	p.types("define qlocla(A)\r")
	p.sees("AMQ8405I")
	p.picture("mqsc")
}

func TestConsoleExplainsASequenceError(t *testing.T) {
	const receiver = "DEFINE CHANNEL(TO.QM2) CHLTYPE(RCVR)"
	s, partner := start(t, waybill.Config{}), start(t, waybill.Config{Name: "QM2"})
	leadTo := func(partner *site) string {
		partner.mqsc(receiver)
		host, port, _ := net.SplitHostPort(partner.MQAddr())
		return fmt.Sprintf("DEFINE CHANNEL(TO.QM2) CHLTYPE(SDR) XMITQ(QM2) CONNAME('%s(%s)') REPLACE", host, port)
	}
	s.mqsc("DEFINE QLOCAL(QM2) USAGE(XMITQ)", "DEFINE QREMOTE(OUT) RNAME(DEV.QUEUE.1) RQMNAME(QM2)", leadTo(partner))
	s.put("OUT", orders(100)...)
	p := s.console(t)
	p.types("gh")
	p.presses("Start")
	const numbers = "[...document.querySelectorAll('.end strong')].map((e) => e.innerText).join() === "
	p.until(numbers + "'100,100'")
	p.picture("channels")

	s.mqsc("STOP CHANNEL(TO.QM2)")
	s.mqsc(leadTo(start(t, waybill.Config{Name: "QM2"})), "START CHANNEL(TO.QM2)")
	p.until(numbers + "'100,0'")
	p.sees("AMQ9526", "RESET CHANNEL", "RETRYING")
	p.picture("channels-apart")
}

func TestConsoleShowsReplicas(t *testing.T) {
	peers := map[string]string{"a": freeAddress(), "b": freeAddress(), "c": freeAddress()}
	var nodes []*waybill.Server
	var dir home.Dir
	for name := range peers {
		folder := t.TempDir()
		node := must(waybill.Start(waybill.Config{Home: folder, Node: name, Peers: peers, MQPort: waybill.Off, OpenWirePort: waybill.Off}))
		t.Cleanup(func() { node.Close() })
		nodes, dir = append(nodes, node), must(must(home.At(folder)).Dir("QM1"))
	}
	tool := must(local.DialNode(dir))
	defer tool.Close()
	must(tool.Group(local.GroupRequest{Action: local.InitGroup}))
	serves := func(node *waybill.Server) bool {
		return (&site{t: t, client: &http.Client{}, root: "http://" + node.HTTPAddr()}).do("GET", "/readyz", "").StatusCode == http.StatusOK
	}
	leader := -1
	eventually(t, "a node leads", func() bool { leader = slices.IndexFunc(nodes, serves); return leader >= 0 })
	p := openTab(t, must(nodes[leader].ConsoleLink()))
	p.sees("Messages waiting")
	p.types("gr")
	p.sees("3 of 3 nodes vote", "leader", "standby")
	nodes[(leader+1)%len(nodes)].Close()
	p.sees("unreachable", "2 of 3")
	p.picture("replicas")
}
