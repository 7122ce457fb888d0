package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/local"
)

// classAbbreviations are setmqaut's short forms of OBJTYPE.
var classAbbreviations = map[string]string{
	"q": "queue", "top": "topic", "chl": "channel", "clcn": "clntconn", "comm": "comminfo",
	"lstr": "listener", "nl": "namelist", "prcs": "process", "rqmn": "rqmname", "srvc": "service",
}

func (a *app) setmqautCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setmqaut [-m QMGR] -t TYPE [-n PROFILE] -p USER|-g GROUP ... +RIGHT|-RIGHT ...|-remove",
		Short: "Give or take rights, as SET AUTHREC does",
		// A right to take away looks like a flag.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
				return cmd.Help()
			}
			grant, err := parseGrant(args)
			if err != nil {
				return usageError(cmd, err)
			}
			if home := grant.values["--home"]; home != nil {
				a.homePath = home[0]
			}
			return a.withClient(optional(grant.values["-m"], 0), grant.apply)
		},
	}
}

// grant is what a setmqaut command line asks for.
type grant struct {
	values         map[string][]string // by flag
	given, revoked auth.Rights
	hasRights      bool
	remove         bool
}

func parseGrant(args []string) (g grant, err error) {
	g.values = map[string][]string{}
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; arg {
		case "-m", "-t", "-n", "-p", "-g", "--home":
			if args = args[1:]; len(args) == 0 {
				return g, fmt.Errorf("%s needs a value", arg)
			}
			g.values[arg] = append(g.values[arg], args[0])
		case "-remove":
			g.remove = true
		case "+remove": // the default
		default:
			if err := g.addRight(arg); err != nil {
				return g, err
			}
		}
	}
	if len(g.values["-t"]) != 1 || len(g.values["-n"]) > 1 || g.remove == g.hasRights {
		return g, errors.New("give one -t, at most one -n, and either rights or -remove")
	}
	return g, nil
}

// addRight lets a later argument override an earlier one.
func (g *grant) addRight(arg string) error {
	if !strings.HasPrefix(arg, "+") && !strings.HasPrefix(arg, "-") {
		return fmt.Errorf("unexpected argument %q", arg)
	}
	rights, err := auth.ParseRights(arg[1:])
	if g.hasRights = true; arg[0] == '+' {
		g.given |= rights
	} else {
		g.given, g.revoked = g.given&^rights, g.revoked|rights
	}
	return err
}

func (g grant) command() string {
	class := strings.ToLower(g.values["-t"][0])
	if full, short := classAbbreviations[class]; short {
		class = full
	}
	subject := fmt.Sprintf("AUTHREC OBJTYPE(%s) PROFILE(%s) PRINCIPAL(%s) GROUP(%s)",
		auth.Quote(class), auth.Quote(g.values["-n"]...), auth.Quote(g.values["-p"]...), auth.Quote(g.values["-g"]...))
	if g.remove {
		return "DELETE " + subject
	}
	return fmt.Sprintf("SET %s AUTHRMV(%s) AUTHADD(%s)", subject, g.revoked, g.given)
}

func (g grant) apply(c *local.Client) error {
	responses, err := c.MQSC([]string{g.command()})
	if err != nil {
		return err
	}
	if responses[0].Outcome != mqsc.Succeeded {
		return exitf(1, "%s", responses[0].Text)
	}
	fmt.Println("The setmqaut command completed successfully.")
	return nil
}
