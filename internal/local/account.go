package local

import (
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// AccountAction is something to do to a user or a token.
type AccountAction uint8

// The actions.
const (
	ListAccounts AccountAction = iota
	AddUser
	SetPassword
	SetGroups
	RemoveUser
	AddToken
	RemoveToken
)

// AccountRequest asks for an action on its User or its Token. It holds a hash,
// so no password leaves the tool that read it.
type AccountRequest struct {
	Action AccountAction
	User   auth.User
	Token  auth.Token
}

// AccountResult holds what an action has to tell.
type AccountResult struct {
	// Users and Tokens are listed without their hashes.
	Users  []auth.User
	Tokens []auth.Token
	// Secret is that of a new token.
	Secret string
	// EndedAnonymous says that the new user was the first, and shut anonymous clients out.
	EndedAnonymous bool
}

var accountCall = define("account", func(s *session, r AccountRequest) (AccountResult, error) { return r.Apply(s.Core) })

// Account has the running queue manager apply a request.
func (c *Client) Account(r AccountRequest) (AccountResult, error) { return accountCall.do(c, r) }

// Apply carries out the request.
func (r AccountRequest) Apply(core *qmgr.Manager) (result AccountResult, err error) {
	switch r.Action {
	case ListAccounts:
		return listAccounts(core.Policy()), nil
	case AddUser:
		result.EndedAnonymous, err = core.AddUser(r.User)
	case AddToken:
		err = core.EditPolicy(func(d *auth.Draft) (err error) {
			result.Secret, err = d.AddToken(r.Token)
			return err
		})
	case RemoveToken:
		err = core.EditPolicy(func(d *auth.Draft) error { return d.RemoveToken(r.Token.Name) })
	default:
		err = core.EditPolicy(r.changeUser)
	}
	return result, err
}

func (r AccountRequest) changeUser(d *auth.Draft) error {
	user, err := d.User(r.User.Name)
	switch {
	case err != nil:
		return err
	case r.Action == RemoveUser:
		return d.RemoveUser(user.Name)
	case r.Action == SetPassword:
		user.Password = r.User.Password
	default:
		user.Groups = r.User.Groups
	}
	return d.SetUser(user)
}

func listAccounts(policy *auth.Policy) (result AccountResult) {
	for _, user := range policy.Users() {
		result.Users = append(result.Users, auth.User{Name: user.Name, Groups: user.Groups})
	}
	for _, token := range policy.Tokens() {
		token.Digest = ""
		result.Tokens = append(result.Tokens, token)
	}
	return result
}
