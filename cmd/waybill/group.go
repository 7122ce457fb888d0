package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/printable"
	"github.com/waybillmq/waybill/internal/replica"
)

func (a *app) groupCommand() *cobra.Command {
	var asJSON bool
	status := &cobra.Command{
		Use: "status [QMGR]", Short: "Show each node's role and lag; the exit code is 1 if no node serves", Args: argRange(0, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.showGroup(optional(args, 0), asJSON) },
	}
	status.Flags().BoolVar(&asJSON, "json", false, "print the status as JSON")
	return parentCommand("group", "Manage a queue manager that is replicated on several nodes",
		&cobra.Command{
			Use: "init [QMGR]", Short: "Found the group with this node's data; run once, with all nodes started", Args: argRange(0, 1),
			RunE: func(_ *cobra.Command, args []string) error { return a.initGroup(optional(args, 0)) },
		},
		status,
		&cobra.Command{
			Use: "add NAME=HOST:PORT [QMGR]", Short: "Make a place for a node, or change its address", Args: argRange(1, 2),
			RunE: func(_ *cobra.Command, args []string) error {
				name, address, _ := strings.Cut(args[0], "=")
				return a.changeGroup(optional(args, 1), local.GroupRequest{Action: local.AddNode, Node: name, Address: address},
					"The group has a place for node "+name+", which takes it once it runs.")
			},
		},
		&cobra.Command{
			Use: "remove NAME [QMGR]", Short: "Take a node out of the group for good", Args: argRange(1, 2),
			RunE: func(_ *cobra.Command, args []string) error {
				return a.changeGroup(optional(args, 1), local.GroupRequest{Action: local.RemoveNode, Node: args[0]}, "Removed node "+args[0]+".")
			},
		})
}

func askGroup(dir home.Dir, request local.GroupRequest) (replica.Status, error) {
	c, err := local.DialNode(dir)
	if err != nil {
		return replica.Status{}, err
	}
	defer c.Close()
	return c.Group(request)
}

func (a *app) askGroup(qmgr string, request local.GroupRequest) (replica.Status, error) {
	dir, err := a.find(qmgr)
	if err != nil {
		return replica.Status{}, err
	}
	return askGroup(dir, request)
}

func (a *app) changeGroup(qmgr string, request local.GroupRequest, done string) error {
	_, err := a.askGroup(qmgr, request)
	if err == nil {
		fmt.Println(done)
	}
	return err
}

// initGroup returns once every node votes, so that a script can go on to use the queue manager.
func (a *app) initGroup(qmgr string) error {
	if err := a.changeGroup(qmgr, local.GroupRequest{Action: local.InitGroup}, "Founded the group. Waiting for the other nodes to copy this one's data."); err != nil {
		return err
	}
	for {
		status, err := a.askGroup(qmgr, local.GroupRequest{})
		if err != nil {
			return err
		}
		if status.Serving && status.Voters() == len(status.Members) {
			return printGroup(status)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (a *app) showGroup(qmgr string, asJSON bool) error {
	status, err := a.askGroup(qmgr, local.GroupRequest{})
	switch {
	case err != nil:
		return err
	case asJSON:
		err = json.NewEncoder(os.Stdout).Encode(status)
	default:
		err = printGroup(status)
	}
	if err == nil && !status.Serving {
		return exitError{code: 1}
	}
	return err
}

func printGroup(status replica.Status) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tADDRESS\tROLE\tTERM\tENTRY\tLAG")
	var problems strings.Builder
	for _, m := range status.Members {
		if m.Role == replica.Unreachable {
			fmt.Fprintf(table, "%s\t%s\t%s\t-\t-\t-\n", m.Name, m.Address, m.Role)
			fmt.Fprintf(&problems, "Node %s: %s\n", m.Name, printable.Line(m.Problem))
		} else {
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\n", m.Name, m.Address, m.Role, m.Term, m.Entry, m.Lag)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Printf("%s%s\n", problems.String(), status.Verdict())
	return err
}
