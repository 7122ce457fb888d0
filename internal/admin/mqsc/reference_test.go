package mqsc_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
)

var update = flag.Bool("update", false, "rewrite the MQSC reference and the expected reports")

// expectFile compares a file with what the code gives now.
func expectFile(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if difference := diff.Diff(path, want, "now", []byte(got)); difference != nil {
		t.Errorf("if this change is meant, run go test ./internal/admin/mqsc -update\n%s", difference)
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(`# MQSC reference

This page is generated from the tables of commands and attributes by
` + "`go test ./internal/admin/mqsc -update`" + `. [Administration](administration.md) explains the language.

| Support | Meaning |
|---|---|
| acts | The attribute changes behaviour |
| stored | It is kept and shown, and changes nothing |
| refused | Only the default is accepted, since ignoring another value would change delivery or security |
| read-only, status | The queue manager sets or measures it |

A value that is ~~struck out~~ is refused. The PCF number is also the MQINQ selector. The defaults are
those of a queue manager created with ` + "`--dev=false`" + `.
`)
	writeCommands(&page)
	for _, typ := range object.Types() {
		fmt.Fprintf(&page, "\n## %s\n", typ)
		writeAttrs(&page, initial(typ))
	}
	writeStatus(&page)
	expectFile(t, "../../../docs/mqsc-reference.md", page.String())
}

func writeCommands(page *strings.Builder) {
	page.WriteString("\n## Commands\n\n| Command | Options | PCF |\n|---|---|---|\n")
	var features []string
	refused := map[string][]string{}
	for _, spec := range admin.Specs() {
		name := spec.Verb + " " + strings.Join(spec.Nouns(), ", ")
		if spec.Missing != "" {
			if refused[spec.Missing] == nil {
				features = append(features, spec.Missing)
			}
			refused[spec.Missing] = append(refused[spec.Missing], name)
			continue
		}
		var options []string
		for _, a := range spec.Options {
			options = append(options, option(a))
		}
		fmt.Fprintf(page, "| %s | %s | %d |\n", name, strings.Join(options, " "), spec.PCF.Command)
	}
	page.WriteString("\nThese commands are recognised and refused.\n\n| Waybill lacks | Commands |\n|---|---|\n")
	for _, feature := range features {
		fmt.Fprintf(page, "| %s | %s |\n", feature, strings.Join(refused[feature], ", "))
	}
}

func option(a *object.Attr) string {
	if a.Flag {
		return strings.ReplaceAll(a.Allowed(0), ", ", "/")
	}
	if len(a.Words(0)) == 0 {
		return a.Name + "(…)"
	}
	return a.Name + "(" + a.Allowed(0) + ")"
}

var supportNames = map[object.Support]string{
	object.Acts: "acts", object.Stored: "stored", object.Refused: "refused", object.ReadOnly: "read-only", object.Status: "status",
}

// initial returns what a new queue manager has, or would define, of that type.
func initial(typ object.Type) object.Definition {
	for _, d := range object.Defaults("QM1", false) {
		if d.Type == typ && (typ == object.QMgr || d.Name == typ.Template()) {
			return d
		}
	}
	return object.New(typ, "")
}

func writeAttrs(page *strings.Builder, d object.Definition) {
	typ := d.Type
	page.WriteString("\n| Attribute | PCF | Values | Default | Support | Meaning |\n|---|---|---|---|---|---|\n")
	for _, a := range typ.Attrs() {
		var values, preset string
		if a.Settable() {
			values, preset = a.Allowed(typ), a.Format(d.Get(a))
		}
		items := strings.Split(values, ", ")
		for i, item := range items {
			if v, err := a.Parse(item); a.Kind == object.IntKind && a.Support != object.Refused && err == nil && a.Check(typ, v) != nil {
				items[i] = "~~" + item + "~~"
			}
		}
		fmt.Fprintf(page, "| %s | %d | %s | %s | %s | %s |\n", a.Name, a.Number(typ), strings.Join(items, ", "), preset, supportNames[a.Support], a.Doc)
	}
}

func writeStatus(page *strings.Builder) {
	for _, spec := range admin.Specs() {
		if !spec.Displays() || !strings.HasSuffix(spec.Noun, "STATUS") && spec.Noun != "CONN" {
			continue
		}
		fmt.Fprintf(page, "\n## %s\n\n| Attribute | PCF | Meaning |\n|---|---|---|\n", spec.Noun)
		command := spec.New()
		for _, a := range command.Showable() {
			fmt.Fprintf(page, "| %s | %d | %s |\n", a.Name, a.Number(command.Type), a.Doc)
		}
	}
}
