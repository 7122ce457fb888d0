package local_test

import (
	"testing"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/message"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestToolsSeePropertiesAsClientsDo(t *testing.T) {
	folder := t.TempDir()
	qm := must(waybill.Start(waybill.Config{Home: folder, HTTPPort: waybill.Off}))
	defer qm.Close()
	tool := must(local.Dial(must(must(home.At(folder)).Dir(qm.Name())), "test"))
	defer tool.Close()

	for setting, want := range map[string]message.PropertyChoice{
		"COMPAT": message.CompatProperties, "NONE": message.NoProperties,
		"ALL": message.AllProperties, "FORCE": message.AllProperties, "V6COMPAT": message.AllProperties,
	} {
		must(qm.MQSC("ALTER QLOCAL(DEV.QUEUE.1) PROPCTL(" + setting + ")"))
		if got := must(tool.OpenInput(local.Input{Queue: "DEV.QUEUE.1"})).Choice; got != want {
			t.Errorf("PROPCTL(%s) gives choice %v, want %v", setting, got, want)
		}
	}
}
