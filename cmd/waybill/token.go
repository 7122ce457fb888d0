package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/local"
)

func (a *app) tokenCommand() *cobra.Command {
	var token auth.Token
	var lifetime time.Duration
	add := &cobra.Command{
		Use: "add NAME --user USER [QMGR]", Short: "Make a token and print it; it cannot be shown again", Args: argRange(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if token.Name = args[0]; token.User == "" || lifetime < 0 {
				return usageError(cmd, errors.New("a token needs --user, and --expires cannot be negative"))
			}
			if lifetime > 0 {
				token.Expires = time.Now().Add(lifetime)
			}
			result, err := a.accountOf(optional(args, 1), local.AccountRequest{Action: local.AddToken, Token: token})
			if err == nil {
				fmt.Println(result.Secret)
			}
			return err
		},
	}
	add.Flags().StringVar(&token.User, "user", "", "`USER` that the token logs in as")
	add.Flags().DurationVar(&lifetime, "expires", 0, "how long the token lasts, such as 720h (default for ever)")
	return parentCommand("token", "Manage tokens, which stand in for passwords", add,
		a.listCommand("List the tokens", listTokens),
		&cobra.Command{Use: "remove NAME [QMGR]", Short: "Revoke a token", Args: argRange(1, 2), RunE: func(_ *cobra.Command, args []string) error {
			_, err := a.accountOf(optional(args, 1), local.AccountRequest{Action: local.RemoveToken, Token: auth.Token{Name: args[0]}})
			return err
		}})
}

func listTokens(result local.AccountResult, row func(...string)) {
	row("TOKEN", "USER", "EXPIRES")
	for _, token := range result.Tokens {
		expires := "never"
		if !token.Expires.IsZero() {
			expires = token.Expires.Local().Format(time.DateTime)
		}
		row(token.Name, token.User, expires)
	}
}
