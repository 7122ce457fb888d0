package qmgr

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/secure"
)

// The channel names by which rules know protocols that have no channels. If a
// SVRCONN of that name is defined, its security settings apply too.
const (
	OpenWireChannel = "OPENWIRE"
	HTTPChannel     = "HTTP"
)

func (c *Client) channelName() string {
	switch c.Protocol {
	case OpenWire:
		return OpenWireChannel
	case HTTP:
		return HTTPChannel
	default:
		return c.Channel
	}
}

// ClientChannel returns the channel that an MQ client may connect through.
func (m *Manager) ClientChannel(name string) (object.Definition, error) {
	channel, ok := m.Lookup(object.Channels, name)
	switch {
	case !ok:
		return channel, object.Errorf(object.UnknownChannelName, "channel %s is not defined", name)
	case channel.Type != object.ServerConnChannel:
		return channel, object.Errorf(object.ChannelConfigError, "channel %s is a %s, and clients need a SVRCONN", name, channel.Type)
	case channel.Int(object.Stopped) == object.Yes:
		return channel, object.Errorf(object.ChannelNotAvailable, "channel %s is stopped; START CHANNEL(%s) lets clients in again", name, name)
	}
	return channel, nil
}

func (m *Manager) channelOf(client *Client) (object.Definition, error) {
	name := client.channelName()
	channel, defined := m.Lookup(object.Channels, name)
	switch {
	case client.Protocol == Partner && channel.Type == object.ReceiverChannel:
		return channel, nil
	case client.Protocol == Partner:
		return channel, object.Errorf(object.UnknownChannelName, "there is no receiver channel %s", name)
	case client.Protocol == MQ || defined:
		return m.ClientChannel(name)
	}
	return object.New(object.ServerConnChannel, name), nil
}

// admission is the checking of one client.
type admission struct {
	manager *Manager
	policy  *auth.Policy
	client  *Client
	channel object.Definition
	// authInfo is what CONNAUTH names, or stands in for it.
	authInfo object.Definition
	// open says that a client may get in without proving anything.
	open, useRules bool

	caller  auth.Caller // what has been proven so far
	mapping auth.Rule
	user    string // to run as
}

// admit decides who a client is. After a failed login it waits FAILDLAY.
func (m *Manager) admit(client Client) (Identity, error) {
	if client.Protocol == Local || client.Protocol == Internal {
		return administrator, nil
	}
	a, err := m.newAdmission(&client)
	if err != nil {
		return Identity{}, err
	}
	for _, step := range []func() error{a.checkAddress, a.checkTLS, a.checkPassword, a.checkMapping, a.chooseUser, a.checkProof, a.checkUser} {
		if d, denied := errors.AsType[*denial](step()); denied {
			m.logRefusal(&client, cmp.Or(a.user, client.User), d)
			if d.id == idBadPassword {
				time.Sleep(time.Duration(a.authInfo.Int(object.FailDelay)) * time.Second)
			}
			// A stranger learns nothing of the users or the rules.
			return Identity{}, object.Errorf(object.NotAuthorized, "the client was not let in; the queue manager's log says why")
		}
	}
	return Identity{
		User: a.user, Administrator: a.policy.IsAdministrator(a.user), Anonymous: !a.proven(),
		login: a.caller.User, token: a.policy.TokenOf(a.caller.User, client.Password), address: client.Address, channel: a.channel.Name,
	}, nil
}

func (m *Manager) newAdmission(client *Client) (*admission, error) {
	channel, err := m.channelOf(client)
	if err != nil {
		return nil, err
	}
	self := m.Definition()
	address, _ := netip.ParseAddrPort(client.Address) // a link without one fits only ADDRESS('*')
	a := &admission{
		manager: m, policy: m.Policy(), client: client, channel: channel,
		open:     m.AdmitsAnyone() || client.Loopback && self.Int(object.Anonymous) == object.AnonymousLoopback,
		useRules: self.Int(object.ChannelAuth) == object.Enabled,
		caller:   auth.Caller{Channel: channel.Name, Address: address.Addr().Unmap().WithZone(""), QMgr: client.PartnerQMgr},
	}
	if client.TLS != nil && len(client.TLS.VerifiedChains) > 0 {
		a.caller.Certificate = client.TLS.VerifiedChains[0][0]
	}
	name := self.Text(object.ConnectionAuth)
	var found bool
	if a.authInfo, found = m.Lookup(object.AuthInfos, name); name == "" {
		a.authInfo = object.New(object.AuthInfo, name).WithInt(object.CheckClient, object.CheckNone)
	} else if !found { // a slip in the name must not switch checks off
		a.authInfo = object.New(object.AuthInfo, name).WithInt(object.CheckClient, object.CheckRequired)
	}
	return a, nil
}

func (a *admission) proven() bool { return a.caller.User != "" || a.caller.Certificate != nil }

// block enforces a rule, or logs that it would have.
func (a *admission) block(rule auth.Rule, id, remedy, whom string) error {
	if !rule.Warn {
		return deny(id, remedy, "the rule %s blocks %s", rule.Subject(), whom)
	}
	a.manager.logRefusal(a.client, cmp.Or(a.user, a.client.User),
		&denial{idWouldBlock, fmt.Sprintf("the rule %s would block %s, but has WARN(YES)", rule.Subject(), whom), remedy})
	return nil
}

func (a *admission) checkAddress() error {
	rule, blocked := a.policy.AddressBlock(a.caller.Address)
	if !blocked || !a.useRules {
		return nil
	}
	remedy := fmt.Sprintf("SET %s ADDRLIST(%s) ACTION(REMOVE)", rule.Subject(), auth.Quote(rule.List[0]))
	return a.block(rule, idAddressBlocked, remedy, "address "+a.caller.Address.String())
}

func (a *admission) checkTLS() error {
	channel, state, certificate := a.channel, a.client.TLS, a.caller.Certificate
	alter := func(setting string) string {
		return fmt.Sprintf("ALTER CHANNEL(%s) CHLTYPE(%s) %s", auth.Quote(channel.Name), channel.Type, setting)
	}
	switch cipher, peer := channel.Text(object.CipherSpec), channel.Text(object.PeerName); {
	case cipher != "" && state == nil:
		return deny(idNoTLS, "Set the client's cipher, or run "+alter("SSLCIPH(' ')"), "channel %s has SSLCIPH(%s), and the client did not use TLS", channel.Name, cipher)
	case cipher != "" && !secure.Satisfies(state, channel):
		return deny(idWrongCipher, alter("SSLCIPH(ANY_TLS12_OR_HIGHER)"), "channel %s has SSLCIPH(%s), and the client used %s", channel.Name, cipher, secure.Describe(state))
	case cipher == "":
		return nil
	case certificate == nil && (peer != "" || channel.Int(object.ClientCertificate) == object.CertificateRequired):
		return deny(idNoCertificate, "Give the client a certificate from an authority in SSLKEYR's ca.crt, or run "+alter("SSLCAUTH(OPTIONAL) SSLPEER(' ')"),
			"channel %s needs a client certificate, and the client sent none", channel.Name)
	case peer != "" && !auth.MatchPeer(peer, certificate):
		return deny(idWrongPeer, alter("SSLPEER("+auth.Quote(auth.PeerPattern(certificate))+")"),
			"certificate %q does not match SSLPEER(%s) of channel %s", certificate.Subject, auth.Quote(peer), channel.Name)
	}
	return nil
}

// checkPassword passes over the credentials that an application carries for
// some other broker, where it would get in without any.
func (a *admission) checkPassword() error {
	login := auth.Login{User: a.client.User, Secret: a.client.Password, From: a.caller.Address}
	if login.Secret == "" || a.open && !a.policy.Knows(login) {
		return nil
	}
	var err error
	a.caller.User, err = a.manager.guard.verifier.Verify(a.policy, login)
	if err == nil || a.authInfo.Int(object.CheckClient) == object.CheckNone && (a.open || a.proven()) {
		return nil
	}
	remedy := "Correct the client's password, or set a new one: waybill user passwd NAME"
	if errors.Is(err, auth.ErrUnknownUser) {
		remedy = "Correct the client's user name, whose case counts, or add the user: waybill user add NAME --group app"
	}
	return deny(idBadPassword, remedy, "the login of user %q failed: %v", login.User, err)
}

func (a *admission) checkMapping() error {
	if !a.useRules {
		return nil
	}
	for _, warning := range []bool{true, false} {
		if a.mapping, _ = a.policy.Mapping(a.caller, warning); a.mapping.Source != auth.NoAccess {
			continue
		}
		remedy := fmt.Sprintf("SET %s USERSRC(CHANNEL) ACTION(REPLACE)", a.mapping.Exception(a.caller).Subject())
		if err := a.block(a.mapping, idChannelBlocked, remedy, a.caller.String()); err != nil {
			return err
		}
	}
	return nil
}

func (a *admission) chooseUser() error {
	if !a.proven() && !a.open {
		return deny(idNoPassword, "Give the client a user and password (waybill user add NAME --group app) or a certificate, or let anyone in: ALTER QMGR ANONYMOUS(ENABLED)",
			"the client gave no password or certificate, and ANONYMOUS(%s) admits no anonymous client on this listener",
			object.Anonymous.Format(a.manager.Definition().Get(object.Anonymous)))
	}
	var adopted string
	if a.authInfo.Int(object.AdoptContext) == object.Yes {
		adopted = a.caller.User
	}
	a.user = cmp.Or(a.mapping.User, adopted, a.channel.Text(object.MCAUser), a.caller.User)
	// Where rules give certificates their users, one that they leave out must not fare better.
	if a.user == "" && a.proven() && a.useRules && !a.mapping.Maps() && a.policy.MapsCertificates(a.channel.Name) {
		rule := auth.Rule{}.Exception(a.caller)
		rule.Source, rule.User = auth.FromRule, auth.App
		return deny(idChannelBlocked, rule.Command(), "none of the channel's SSLPEERMAP rules gives a user to %s", a.caller)
	}
	if a.user == "" || !a.proven() && a.policy.IsAdministrator(a.user) {
		a.user = auth.App
	}
	return nil
}

// checkProof applies CHCKCLNT, which is about clients and not partners.
func (a *admission) checkProof() error {
	demands := func(check int) bool {
		return check == object.CheckRequired || check == object.CheckRequiredForAdmins && a.policy.IsAdministrator(a.user)
	}
	const give = "Give the client a user and password (waybill user add NAME), or run "
	switch {
	case a.caller.User != "":
		return nil
	case demands(a.mapping.Check):
		relaxed := a.mapping
		relaxed.Check = object.CheckOptional
		return deny(idNoPassword, give+relaxed.Command(), "CHCKCLNT of the rule %s demands a known user's password", a.mapping.Subject())
	case a.client.Protocol != Partner && demands(a.authInfo.Int(object.CheckClient)):
		return deny(idNoPassword, give+fmt.Sprintf("DEFINE AUTHINFO(%s) AUTHTYPE(IDPWOS) CHCKCLNT(OPTIONAL) REPLACE", auth.Quote(a.authInfo.Name)),
			"CONNAUTH(%s) demands a known user's password of a client that runs as %s", a.authInfo.Name, a.user)
	}
	return nil
}

func (a *admission) checkUser() error {
	if rule, blocked := a.policy.UserBlock(a.channel.Name, a.user); blocked && a.useRules {
		remedy := fmt.Sprintf("SET CHLAUTH(%s) TYPE(BLOCKUSER) USERLIST('nobody') ACTION(REPLACE)", auth.Quote(a.channel.Name))
		if err := a.block(rule, idUserBlocked, remedy, "user "+a.user); err != nil {
			return err
		}
	}
	_, err := rightsOf{a.policy, a.user}.need(auth.Connect, auth.QMgr, auth.Self)
	return err
}
