//go:build linux

package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/waybillmq/waybill/bench/internal/served"
)

var commandScenarios = []scenario{
	{"commands", 10_000, deepQueueCommands},
	{"rescue", 10_000, rescueCommands},
	{"expiry", 10_000, expiry},
	{"mqsc", 1000, manyObjects},
	{"large-commands", 10_000_000, largeFile},
}

// lines returns input for "waybill put": n messages of 1 KB, half of each random.
func lines(n int) string {
	var text strings.Builder
	for range n {
		for range 20 {
			text.WriteString(rand.Text())
		}
		text.WriteString(strings.Repeat(" ", 504) + "\n")
	}
	return text.String()
}

func deepQueueCommands(t *trial, n int) {
	t.timeCommand("put", linear, lines(n), "put", "A", "-p", "region=EU")
	t.waybill("", "put", "A", "-m", "rare", "-p", "region=AQ")
	t.timeCommand("browse the first", constant, "", "browse", "A", "-n", "1")
	t.timeCommand("browse", linear, "", "browse", "A")
	t.timeCommand("browse --json", linear, "", "browse", "A", "--json")
	t.timeCommand("amqsbcg", linear, "", "amqsbcg", "A")
	t.timeCommand("get, rare selector", linear, "", "get", "A", "-s", "region = 'AQ'")
	t.timeCommand("DISPLAY QSTATUS", constant, "DISPLAY QSTATUS(A) ALL", "mqsc")
	t.timeCommand("export", linear, "", "export", "A", "saved")
	t.timeCommand("move", linear, "", "move", "A", "B")
	t.timeCommand("dlq list", linear, "", "dlq", "list", "--queue", "B")
	t.timeCommand("purge", linear, "", "purge", "B")
	t.timeCommand("import", linear, "", "import", "A", "saved")
	t.timeCommand("get", linear, "", "get", "A")
	t.waybill("", "import", "A", "saved")
	t.timeCommand("CLEAR QLOCAL", linear, "CLEAR QLOCAL(A)", "mqsc")
}

func rescueCommands(t *trial, n int) {
	t.waybill(lines(n), "put", "A")
	t.timeCommand("backup", linear, "", "backup", "copy")
	t.Kill()
	t.time("start after kill -9", linear, func() { served.Check(t.Start()) })
	t.Kill()
	t.timeCommand("verify", linear, "", "verify")
	t.timeCommand("salvage", linear, "", "salvage")
	t.timeCommand("restore", linear, "", "restore", "copy", "--replace")
}

// expiry counts the puts too, since the server may expire messages at any moment after them.
func expiry(t *trial, n int) {
	const life = time.Second
	input := lines(n)
	t.time("put, expire and get", linear, func() {
		t.waybill(input, "put", "A", "--ttl", life.String())
		time.Sleep(life)
		t.waybill("", "get", "A")
	})
}

func manyObjects(t *trial, n int) {
	script := func(feature, format string) { t.timeCommand(feature, linear, served.Numbered(format, n), "mqsc") }
	script("DEFINE QLOCAL", "DEFINE QLOCAL(Q.%d)")
	script("ALTER QLOCAL", "ALTER QLOCAL(Q.%d) MAXDEPTH(9)")
	script("DISPLAY each", "DISPLAY QLOCAL(Q.%d)")
	t.timeCommand("DISPLAY all", linear, "DISPLAY QLOCAL(*) ALL", "mqsc")
	t.timeCommand("DISPLAY QSTATUS WHERE", linear, "DISPLAY QSTATUS(*) WHERE(CURDEPTH EQ 0)", "mqsc")
	t.time("metrics", linear, func() { t.request("GET", "/metrics", "") })
	script("DEFINE TOPIC", "DEFINE TOPIC(T.%d) TOPICSTR('t/%[1]d')")
	script("DEFINE SUB", "DEFINE SUB(S.%d) TOPICSTR('t/%[1]d/#') DEST(Q.%[1]d)")
	script("SET AUTHREC", "SET AUTHREC PROFILE('Q.%d') OBJTYPE(QUEUE) GROUP('shop') AUTHADD(PUT)")
	t.timeCommand("DISPLAY SBSTATUS", linear, "DISPLAY SBSTATUS(*)", "mqsc")
	t.timeCommand("dmpmqcfg", linear, "", "dmpmqcfg", "-a")
	script("DELETE SUB", "DELETE SUB(S.%d)")
	script("DELETE QLOCAL", "DELETE QLOCAL(Q.%d)")
}

func largeFile(t *trial, n int) {
	served.Check(os.WriteFile(filepath.Join(t.Home, "in"), randomBytes(n), 0o600))
	t.timeCommand("put", linear, "", "put", "A", "--file", "in")
	t.timeCommand("browse", linear, "", "browse", "A")
	t.timeCommand("export", linear, "", "export", "A", "saved")
	t.timeCommand("move", linear, "", "move", "A", "B")
	t.timeCommand("get", linear, "", "get", "B", "--file", "out")
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	rand.Read(data)
	return data
}
