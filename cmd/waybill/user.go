package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/local"
)

func (a *app) userCommand() *cobra.Command {
	var groups []string
	change := func(action local.AccountAction, use, short string) *cobra.Command {
		cmd := &cobra.Command{Use: use + " NAME [QMGR]", Short: short, Args: argRange(1, 2), RunE: func(_ *cobra.Command, args []string) error {
			return a.changeUser(optional(args, 1), action, auth.User{Name: args[0], Groups: groups})
		}}
		if action == local.AddUser || action == local.SetGroups {
			cmd.Flags().StringSliceVar(&groups, "group", nil, "`GROUP` to be in; repeatable. mqm administers, and app may use all queues and topics outside SYSTEM.*")
		}
		return cmd
	}
	return parentCommand("user", "Manage who can log in",
		change(local.AddUser, "add", "Add a user, with a password from a prompt or standard input"),
		a.listCommand("List the users and their groups", func(result local.AccountResult, row func(...string)) {
			row("USER", "GROUPS")
			for _, user := range result.Users {
				row(user.Name, strings.Join(user.Groups, ","))
			}
		}),
		change(local.SetPassword, "passwd", "Change a user's password"),
		change(local.SetGroups, "groups", "Replace a user's groups, and disconnect its clients"),
		change(local.RemoveUser, "remove", "Remove a user with its tokens, and disconnect its clients"))
}

func (a *app) changeUser(qmgrName string, action local.AccountAction, user auth.User) (err error) {
	dir, err := a.find(qmgrName)
	if err != nil {
		return err
	}
	if action == local.AddUser || action == local.SetPassword {
		if user.Password, err = askNewPassword(user.Name); err != nil {
			return err
		}
	}
	result, err := a.account(dir, local.AccountRequest{Action: action, User: user})
	if err != nil || action != local.AddUser {
		return err
	}
	fmt.Printf("Added user %s.\n", user.Name)
	if result.EndedAnonymous {
		fmt.Println("Every new client must now authenticate. ALTER QMGR ANONYMOUS(LOOPBACK) undoes that.")
	}
	if len(user.Groups) == 0 && user.Name != auth.App && user.Name != auth.Administrators {
		fmt.Println("The user is in no group, so it may do only what SET AUTHREC grants it, starting with CONNECT.")
	}
	return nil
}

func askNewPassword(user string) (auth.Hash, error) {
	if err := auth.CheckName(user); err != nil {
		return auth.Hash{}, err
	}
	password, err := readPassword("New password for " + user + ": ")
	if err != nil {
		return auth.Hash{}, err
	}
	if isTerminal(os.Stdin) {
		if again, err := readPassword("Once more: "); err != nil || again != password {
			return auth.Hash{}, errors.Join(err, errors.New("the passwords differ"))
		}
	}
	return auth.NewHash(password)
}
