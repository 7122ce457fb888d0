package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/local"
)

func (a *app) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "console [QMGR]",
		Short: "Print a link that logs a browser in to the web console",
		Long:  "Print a link that logs a browser in to the web console, as an administrator.\nIt works once, within five minutes.",
		Args:  argRange(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 0), func(c *local.Client) error {
				link, err := c.ConsoleLink()
				if err == nil {
					_, err = fmt.Println(link)
				}
				return err
			})
		},
	}
}
