package waybill

import (
	"fmt"
	"strings"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// User is a login that a Config sets on every start.
type User struct {
	Name string
	// Password is empty for a user that must not exist.
	Password string
	// Groups has "mqm" for an administrator.
	Groups []string
}

// Keys is a queue manager's SSLKEYR and CERTLABL.
type Keys struct{ Repository, Label string }

// provision gives the core the Config's users and keys, before any script runs.
func (s *service) provision(cfg Config) error {
	for _, user := range cfg.Users {
		if err := s.setUser(user); err != nil {
			return fmt.Errorf("set user %s: %w", user.Name, err)
		}
	}
	if cfg.Keys == nil {
		return nil
	}
	return s.applyScripts([]script{{"TLS keys", []byte(s.keysScript(*cfg.Keys))}})
}

func (s *service) setUser(user User) error {
	_, missing := s.core.Policy().User(user.Name)
	if user.Password == "" {
		if missing != nil {
			return nil
		}
		s.log.Warn("A user is removed, as it was given no password.", "user", user.Name)
		return s.core.EditPolicy(func(d *auth.Draft) error { return d.RemoveUser(user.Name) })
	}
	hash, err := auth.NewHash(user.Password)
	if err != nil {
		return err
	}
	account := auth.User{Name: user.Name, Groups: user.Groups, Password: hash}
	if missing != nil {
		_, err = s.core.AddUser(account)
		return err
	}
	return s.core.EditPolicy(func(d *auth.Draft) error { return d.SetUser(account) })
}

// keysScript leaves alone a channel that demands TLS already, as it may ask for more.
func (s *service) keysScript(keys Keys) string {
	var mqsc strings.Builder
	fmt.Fprintf(&mqsc, "ALTER QMGR SSLKEYR(%s) CERTLABL(%s)\n", auth.Quote(keys.Repository), auth.Quote(keys.Label))
	if keys.Label == "" {
		return mqsc.String()
	}
	const demandTLS = "%s CHANNEL(%s) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)\n"
	for _, name := range []string{"DEV.APP.SVRCONN", "DEV.ADMIN.SVRCONN", qmgr.OpenWireChannel} {
		switch channel, exists := s.core.Lookup(object.Channels, name); {
		case exists && channel.Text(object.CipherSpec) == "":
			fmt.Fprintf(&mqsc, demandTLS, "ALTER", name)
		case !exists && name == qmgr.OpenWireChannel:
			fmt.Fprintf(&mqsc, demandTLS, "DEFINE", name)
		}
	}
	return mqsc.String()
}
