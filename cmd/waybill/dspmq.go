package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
)

var statusWords = map[home.Status]string{
	home.Running:           "Running",
	home.EndedNormally:     "Ended normally",
	home.EndedUnexpectedly: "Ended unexpectedly",
}

type dspmqCommand struct {
	qmgr                                string
	fields                              []string
	untranslated, onlyActive, instances bool
}

func (a *app) dspmqCommand() *cobra.Command {
	var d dspmqCommand
	flags := newFlagSet()
	flags.StringVar(&d.qmgr, "m", "", "show only `QMGR`")
	flags.BoolVar(&d.untranslated, "n", false, "print the values in upper case")
	flags.BoolVar(&d.onlyActive, "a", false, "show only those that run")
	flags.BoolVar(&d.instances, "x", false, "with -o nativeha, list every node of the group")
	accept(flags, "the status is shown by default", []string{"s"}, nil)
	flags.Func("o", "`FIELD` to show: status, default, standby, nativeha or all; repeatable", func(field string) error {
		if field = strings.ToLower(field); !slices.Contains([]string{"status", "default", "standby", "nativeha", "all"}, field) {
			return errors.New("the fields are status, default, standby, nativeha and all")
		}
		d.fields = append(d.fields, field)
		return nil
	})
	return a.controlCommand(control{
		use: "dspmq [flags]", short: "List the queue managers and whether they run", flags: flags,
		run: func(name string) error {
			if name != "" {
				return exitf(exitBadArgument, `waybill: to show one queue manager, run "dspmq -m %s"`, name)
			}
			return d.run(a.homePath)
		},
	})
}

func (d *dspmqCommand) run(homePath string) error {
	h, err := home.At(homePath)
	if err != nil {
		return err
	}
	dirs, err := h.List()
	if err != nil {
		return err
	}
	if d.qmgr != "" {
		dir, err := h.Find(d.qmgr)
		if err != nil {
			return exitf(exitBadName, "AMQ7048E: %v", err)
		}
		dirs = []home.Dir{dir}
	}
	for _, dir := range dirs {
		status, err := dir.Status()
		if err != nil {
			return err
		}
		if status == home.Running || !d.onlyActive {
			d.print(dir, status, dir.Name == h.Default())
		}
	}
	return nil
}

func (d *dspmqCommand) shows(field string) bool {
	return slices.Contains(d.fields, field) || slices.Contains(d.fields, "all") || field == "status" && d.fields == nil
}

func (d *dspmqCommand) print(dir home.Dir, status home.Status, isDefault bool) {
	ha := findNativeHA(dir)
	var parts []string
	add := func(field, value string) {
		if d.shows(field) {
			parts = append(parts, strings.ToUpper(field)+"("+value+")")
		}
	}
	add("status", ha.statusWord(status))
	add("default", yesNo(isDefault))
	add("standby", map[bool]string{true: "Not permitted", false: "Not applicable"}[status == home.Running])
	if slices.Contains(d.fields, "nativeha") || d.shows("nativeha") && ha.Node != "" {
		parts = append(parts, ha.summary())
	}
	text := strings.Join(parts, " ")
	if d.instances && d.shows("nativeha") {
		text += ha.instances()
	}
	if d.untranslated {
		text = strings.ToUpper(text)
	}
	fmt.Printf("%-57s %s\n", "QMNAME("+dir.Name+")", text)
}
