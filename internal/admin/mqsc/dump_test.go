package mqsc_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/admin/admintest"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

func TestMain(m *testing.M) {
	// The command line, parsed later, may override these.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
	os.Exit(m.Run())
}

func dump(t failer, a *admin.Admin, options mqsc.DumpOptions) string {
	var out strings.Builder
	if err := mqsc.Dump(&out, a, options); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

// awkward is text full of what MQSC gives a meaning to.
var awkward = rapid.Custom(func(t *rapid.T) string {
	return rapid.StringOfN(rapid.RuneFrom([]rune(`aZ'"+-*;,() #é世`)), 0, 6, -1).Draw(t, "text") + rapid.SampledFrom([]string{"'", "+", "-", "x"}).Draw(t, "end")
})

func drawValue(t *rapid.T, a *object.Attr, typ object.Type) object.Value {
	words := a.Words(typ)
	switch {
	case a.Kind == object.TextKind || a.Kind == object.BytesKind:
		return object.Value{Text: awkward.Draw(t, a.Name)}
	case a.Kind == object.ListKind:
		return object.Value{List: rapid.SliceOfN(awkward, 1, 3).Draw(t, a.Name)}
	case a.Kind == object.IntsKind:
		return object.Value{Ints: []int{words[0].Value, rapid.SampledFrom(words).Draw(t, a.Name).Value}}
	case a.Min <= a.Max:
		return object.Value{Int: rapid.IntRange(a.Min, a.Max).Draw(t, a.Name)}
	default:
		return object.Value{Int: rapid.SampledFrom(words).Draw(t, a.Name).Value}
	}
}

// drawDefinition returns a new object, the queue manager or a SYSTEM default.
func drawDefinition(t *rapid.T, serial int) object.Definition {
	typ := rapid.SampledFrom(object.Types()).Draw(t, "type")
	d := object.New(typ, fmt.Sprintf("n%%%d/_.", serial))
	switch name := awkward.Draw(t, "name"); {
	case typ == object.QMgr:
		d = d.Named("QM1")
	case typ.Template() != "" && typ != object.Topic && rapid.Bool().Draw(t, "template"):
		d = d.Named(typ.Template())
	case typ.CheckName(name) == nil:
		d = d.Named(fmt.Sprint(serial, name))
	}
	for _, a := range rapid.SliceOfN(rapid.SampledFrom(typ.Attrs()), 0, 12).Draw(t, "attributes") {
		if !admin.Describes(a, d) || a.Secret {
			continue
		}
		if v := drawValue(t, a, typ); a.Check(typ, v) == nil {
			d = d.With(a, v)
		}
	}
	for a, text := range map[*object.Attr]string{
		object.ConnectionName: "a(1), b", object.TransmissionQueue: "X", object.TopicString: fmt.Sprint("it's/", serial),
		object.TopicObject: "", object.Selector: "a = 'it''s'", object.Destination: object.SystemDeadLetters,
		object.DurableModel: "", object.CipherSpec: "ANY_TLS13", object.PeerName: "CN=it's",
	} {
		if a.On(typ) {
			d = d.WithText(a, text)
		}
	}
	return d
}

// settings returns the configuration without dates and generated ids.
func settings(a *admin.Admin) (all []string) {
	for _, d := range slices.DeleteFunc(a.Definitions(object.Types()...), func(d object.Definition) bool { return !admin.IsConfiguration(d) }) {
		for _, attr := range d.Type.Attrs() {
			if admin.Describes(attr, d) {
				all = append(all, fmt.Sprint(d.Type, d.Name, attr, d.Get(attr)))
			}
		}
	}
	return all
}

func TestDumpRebuildsTheSameConfiguration(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var cores [2]*qmgr.Manager
		var admins [2]*admin.Admin
		for i := range cores {
			cores[i], admins[i] = admintest.Open(t, t.TempDir())
			defer cores[i].Close()
		}
		var definitions []object.Definition
		for serial := range rapid.IntRange(1, 20).Draw(rt, "objects") {
			definitions = append(definitions, drawDefinition(rt, serial).Created(time.Now()))
		}
		edit := cores[0].Edit()
		defer edit.Abandon()
		for _, d := range definitions {
			if err := edit.Put(d); err != nil {
				rt.Fatal(err)
			}
		}
		if err := edit.Commit(); err != nil {
			rt.Fatal(err)
		}

		options := mqsc.DumpOptions{All: rapid.Bool().Draw(rt, "all"), OneLine: rapid.Bool().Draw(rt, "one line")}
		first := dump(rt, admins[0], options)
		mustRun(rt, admins[1], first)
		if second := dump(rt, admins[1], options); first != second {
			rt.Fatalf("first dump:\n%s\nsecond dump:\n%s", first, second)
		}
		if !slices.Equal(settings(admins[0]), settings(admins[1])) {
			rt.Fatalf("this dump lost a setting:\n%s", first)
		}
	})
}

func TestDumpSelectsAndKeepsSecrets(t *testing.T) {
	a := newAdmin(t)
	mustRun(t, a, "DEFINE CHANNEL(TO.B) CHLTYPE(SDR) CONNAME('b') XMITQ(B) PASSWORD('hunter2')\nDEFINE QLOCAL(TO.B)")
	got := dump(t, a, mqsc.DumpOptions{OneLine: true, Type: "channel", Name: "TO.*"})
	const want = `* Configuration dumped by Waybill. Load it with runmqsc.
* The next command leaves out PASSWORD, which must be set again.
DEFINE CHANNEL('TO.B') CHLTYPE(SDR) CONNAME('b') XMITQ('B') REPLACE
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func manyQueues() string {
	var script strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&script, "DEFINE QLOCAL(APP.QUEUE.%d) MAXDEPTH(50000) DESCR('Queue number %[1]d')\n", i)
	}
	return script.String()
}

func BenchmarkDefine10000Queues(b *testing.B) {
	script := manyQueues()
	for b.Loop() {
		b.StopTimer()
		a := newAdmin(b)
		b.StartTimer()
		mustRun(b, a, script)
	}
}

func BenchmarkDisplay10000Queues(b *testing.B) {
	a := newAdmin(b)
	mustRun(b, a, manyQueues())
	for b.Loop() {
		if mqsc.Run(strings.NewReader("DISPLAY QLOCAL(*) ALL"), io.Discard, executor(a), mqsc.Options{}) != mqsc.ExitOK {
			b.Fatal("the display failed")
		}
	}
}
