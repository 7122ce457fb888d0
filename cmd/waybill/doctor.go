package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/doctor"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/printable"
)

// The exit codes of doctor, which are those that monitoring plugins use.
const (
	exitWarnings    = 1
	exitProblems    = 2
	exitNotExamined = 3
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [QMGR]",
		Short: "Say what is wrong, and which command mends it",
		Long: "Check channels, queues, dead letters, transactions, refusals, certificates, disk space and replication.\n" +
			"The exit code is 0 if all is well, 1 for warnings, 2 for problems, and 3 if the queue manager cannot be reached.",
		Args: argRange(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			report, err := a.examine(optional(args, 0))
			if err == nil {
				err = printReport(report, asJSON)
			}
			switch {
			case err != nil:
				return withCode(exitNotExamined, err)
			case report.Count(doctor.Problem) > 0:
				return exitError{code: exitProblems}
			case len(report.Findings) > 0:
				return exitError{code: exitWarnings}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func (a *app) examine(qmgr string) (doctor.Report, error) {
	dir, err := a.find(qmgr)
	if err != nil {
		return doctor.Report{}, err
	}
	c, err := local.DialNode(dir)
	if err != nil {
		return doctor.Report{}, err
	}
	defer c.Close()
	return c.Doctor()
}

func printReport(report doctor.Report, asJSON bool) error {
	if asJSON {
		report.Findings = append([]doctor.Finding{}, report.Findings...) // a list, even if empty
		out := json.NewEncoder(os.Stdout)
		out.SetIndent("", "  ")
		return out.Encode(report)
	}
	for _, f := range report.Findings {
		fmt.Printf("%s: %s\n", strings.TrimSpace(strings.ToUpper(string(f.Severity))+" "+f.ID), printable.Line(f.Summary))
		if f.Explanation != "" {
			fmt.Printf("  Why: %s\n", printable.Line(f.Explanation))
		}
		fmt.Printf("  Do:  %s\n\n", printable.Line(f.Action))
	}
	_, err := fmt.Printf("%s: %s and %s in %s.\n", report.QMgr,
		counted(report.Count(doctor.Problem), "problem"), counted(report.Count(doctor.Warning), "warning"), counted(len(report.Checks), "check"))
	return err
}
