package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/qmgr"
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

func parentCommand(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: argRange(0, 0), RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}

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
