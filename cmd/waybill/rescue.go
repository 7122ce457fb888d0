package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/rescue"
)

func (a *app) verifyCommand() *cobra.Command {
	var backup string
	cmd := &cobra.Command{
		Use: "verify [QMGR]", Short: "Read the whole store of a stopped queue manager, or a backup, and report any damage", Args: argRange(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			report, err := a.verify(optional(args, 0), backup)
			if err != nil {
				return err
			}
			if report.Print(os.Stdout); !report.Whole() {
				return exitf(1, "The store is damaged. 'waybill salvage' keeps the %s that are whole.", counted(report.Messages, "message"))
			}
			fmt.Printf("The store of %s is whole, with %s.\n", report.QMgr, counted(report.Messages, "message"))
			return nil
		},
	}
	cmd.Flags().StringVar(&backup, "backup", "", "check the backup in `DIR` instead")
	return cmd
}

func (a *app) verify(qmgr, backup string) (rescue.Report, error) {
	if backup != "" {
		return rescue.VerifyCopy(backup)
	}
	dir, err := a.find(qmgr)
	if err != nil {
		return rescue.Report{}, err
	}
	return rescue.Verify(dir)
}

func (a *app) salvageCommand() *cobra.Command {
	return &cobra.Command{
		Use: "salvage [QMGR]", Short: "Give a stopped queue manager a new store with all that is whole, and list what is not", Args: argRange(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir, err := a.find(optional(args, 0))
			if err != nil {
				return err
			}
			report, err := rescue.Salvage(dir)
			return printRebuilt("Salvaged", dir.Name, report, err)
		},
	}
}

func printRebuilt(did, qmgr string, report rescue.Report, err error) error {
	report.Print(os.Stdout)
	if err == nil {
		fmt.Printf("%s %s with %s. Its message channels are stopped until you start them.\n", did, qmgr, counted(report.Messages, "message"))
	}
	if report.SetAside != "" {
		fmt.Printf("The old store is in %s. Delete it when you no longer need it.\n", report.SetAside)
	}
	return err
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "backup DIR [QMGR]", Short: "Copy a queue manager, running or not, to a new directory", Args: argRange(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			report, err := a.backup(optional(args, 1), args[0])
			if err != nil {
				return err
			}
			if report.Print(os.Stdout); !report.Whole() {
				return exitf(1, "The backup in %s was made, but has the damage that the store has.", args[0])
			}
			fmt.Printf("Backed up %s, with %s, to %s.\n", report.QMgr, counted(report.Messages, "message"), args[0])
			return nil
		},
	}
}

func (a *app) backup(qmgr, path string) (report rescue.Report, err error) {
	dir, err := a.find(qmgr)
	if err != nil {
		return report, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return report, err
	}
	if status, _ := dir.Status(); status != home.Running {
		return rescue.BackupStopped(dir, path)
	}
	err = a.withClient(dir.Name, func(c *local.Client) error {
		report, err = c.Backup(path, newProgress(" MB so far"))
		return err
	})
	return report, err
}

func (a *app) restoreCommand() *cobra.Command {
	var replace bool
	cmd := &cobra.Command{
		Use: "restore DIR", Short: "Bring back the queue manager in a backup, under its own name", Args: argRange(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			h, err := home.At(a.homePath)
			if err != nil {
				return err
			}
			report, err := rescue.Restore(h, args[0], replace)
			return printRebuilt("Restored", report.QMgr, report, err)
		},
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "set aside the store of a stopped queue manager of that name")
	return cmd
}
