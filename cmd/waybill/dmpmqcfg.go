package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/local"
)

func (a *app) dmpmqcfgCommand() *cobra.Command {
	var options mqsc.DumpOptions
	var qmgr string
	flags := newFlagSet()
	flags.StringVar(&qmgr, "m", "", "the `QMGR`, if there are several")
	flags.BoolVar(&options.All, "a", false, "include attributes that have their default value")
	flags.StringVar(&options.Type, "t", "", "only objects of this `TYPE`, such as queue or channel")
	flags.StringVar(&options.Name, "n", "", "only objects with this `NAME`, which may end in *")
	flags.Func("o", "`FORMAT`: mqsc, or 1line for a line per object", func(format string) error {
		if options.OneLine = format == "1line"; !options.OneLine && format != "mqsc" {
			return errors.New("the formats are mqsc and 1line")
		}
		return nil
	})
	flags.Func("x", "`RECORDS` to dump: all, chlauth or authrec", func(kind string) error {
		switch kind {
		case "all":
		case "chlauth", "authrec":
			options.Type = kind
		default:
			return errors.New("the kinds are all, chlauth and authrec; choose objects with -t")
		}
		return nil
	})
	accept(flags, "there are no warnings to hide", []string{"z"}, nil)
	return a.controlCommand(control{
		use: "dmpmqcfg [flags]", short: "Print the MQSC that rebuilds a running queue manager's configuration", flags: flags,
		run: func(name string) error {
			if name != "" {
				qmgr = name
			}
			return a.printFrom(qmgr, func(c *local.Client) ([]byte, error) { return c.Dump(options) })
		},
	})
}

func (a *app) ccdtCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ccdt [QMGR]",
		Short:   "Print the CLNTCONN channels as a JSON client channel definition table",
		Example: "  waybill ccdt > ccdt.json",
		Args:    argRange(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.printFrom(optional(args, 0), (*local.Client).CCDT)
		},
	}
}

func (a *app) printFrom(qmgr string, fetch func(*local.Client) ([]byte, error)) error {
	return a.withClient(qmgr, func(c *local.Client) error {
		text, err := fetch(c)
		if err == nil {
			_, err = os.Stdout.Write(text)
		}
		return err
	})
}
