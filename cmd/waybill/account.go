package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/qmgr"
)

func (a *app) listCommand(short string, list func(result local.AccountResult, row func(...string))) *cobra.Command {
	return &cobra.Command{Use: "list [QMGR]", Short: short, Args: argRange(0, 1), RunE: func(_ *cobra.Command, args []string) error {
		result, err := a.accountOf(optional(args, 0), local.AccountRequest{Action: local.ListAccounts})
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		list(result, func(cells ...string) { fmt.Fprintln(table, strings.Join(cells, "\t")) })
		return table.Flush()
	}}
}

func (a *app) accountOf(qmgrName string, request local.AccountRequest) (local.AccountResult, error) {
	dir, err := a.find(qmgrName)
	if err != nil {
		return local.AccountResult{}, err
	}
	return a.account(dir, request)
}

// account applies a request whether or not the queue manager is running.
func (a *app) account(dir home.Dir, request local.AccountRequest) (result local.AccountResult, err error) {
	client, dialErr := local.Dial(dir, a.program)
	if dialErr == nil {
		defer client.Close()
		return client.Account(request)
	}
	lock, err := dir.Lock()
	if err != nil {
		return result, dialErr
	}
	defer func() { err = errors.Join(err, lock.Release()) }()
	files, err := dir.SingleStore()
	if err != nil {
		return result, err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	core, err := qmgr.Open(qmgr.Config{Name: dir.Name, FS: files, Logger: log, Dev: true})
	if err != nil {
		return result, err
	}
	result, err = request.Apply(core)
	return result, errors.Join(err, core.Close())
}
