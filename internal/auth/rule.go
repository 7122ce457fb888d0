package auth

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// RuleType is a channel rule's TYPE.
type RuleType string

// The types of rule.
const (
	BlockAddress RuleType = "BLOCKADDR"
	BlockUser    RuleType = "BLOCKUSER"
	PeerMap      RuleType = "SSLPEERMAP"
	UserMap      RuleType = "USERMAP"
	QMgrMap      RuleType = "QMGRMAP"
	AddressMap   RuleType = "ADDRESSMAP"
)

// mappings lists the types that map, weakest first.
var mappings = []RuleType{AddressMap, QMgrMap, UserMap, PeerMap}

// Source is a mapping rule's USERSRC.
type Source string

// The sources of a user.
const (
	FromRule    Source = "MAP"
	FromChannel Source = "CHANNEL"
	NoAccess    Source = "NOACCESS"
)

// AnyAdministrator stands for every administrator in a BLOCKUSER list.
const AnyAdministrator = "*MQADMIN"

// Rule is a channel authentication rule.
type Rule struct {
	// Profile is a channel name, in which * is any characters.
	Profile string
	Type    RuleType
	// A mapping rule applies to those who fit all of these that are set.
	Address, Peer, Issuer, ClientUser, QMgr string
	// List holds the addresses or users that a blocking rule turns away.
	List []string

	Source Source
	User   string
	// Check is a value of object.CheckClient that tightens CONNAUTH's.
	Check int
	// Warn logs a block in place of enforcing it.
	Warn        bool
	Description string
}

func (Rule) kind() string { return "rule" }
func (r Rule) key() string {
	return joinKey(r.Profile, string(r.Type), r.Address, r.Peer, r.Issuer, r.ClientUser, r.QMgr)
}

// Maps reports whether the rule is of a type that picks a user.
func (r Rule) Maps() bool { return slices.Contains(mappings, r.Type) }

// Subject returns the MQSC words that pick out the rule.
func (r Rule) Subject() string {
	words := []string{fmt.Sprintf("CHLAUTH(%s) TYPE(%s)", Quote(r.Profile), r.Type)}
	for _, term := range [][2]string{{"SSLPEER", r.Peer}, {"SSLCERTI", r.Issuer}, {"CLNTUSER", r.ClientUser}, {"QMNAME", r.QMgr}, {"ADDRESS", r.Address}} {
		if term[1] != "" {
			words = append(words, term[0]+"("+Quote(term[1])+")")
		}
	}
	return strings.Join(words, " ")
}

// CheckPatterns reports an address or a certificate name that cannot be read.
func (r Rule) CheckPatterns() error {
	addresses := []string{r.Address}
	if r.Type == BlockAddress {
		addresses = r.List
	}
	for _, address := range addresses {
		if _, err := parseAddress(address); err != nil {
			return err
		}
	}
	return cmp.Or(CheckPeer(r.Peer), CheckPeer(r.Issuer))
}

// Rules returns all channel rules, by profile.
func (p *Policy) Rules() []Rule { return p.rules.sorted() }

// AddRule adds a new mapping rule, or adds to the list of a blocking one.
func (d *Draft) AddRule(r Rule) error {
	old, exists := d.rules[r.key()]
	if exists && r.Maps() {
		return object.Errorf(object.ObjectExists, "the rule %s exists already; add ACTION(REPLACE) to change it", r.Subject())
	}
	if exists && r.Warn && !old.Warn {
		return object.Errorf(object.ParameterConflict, "WARN(YES) would stop all of the rule %s from blocking; if that is meant, give its whole list with ACTION(REPLACE)", r.Subject())
	}
	r.List, r.Description = slices.Concat(old.List, r.List), cmp.Or(r.Description, old.Description)
	d.ReplaceRule(r)
	return nil
}

// ReplaceRule adds a rule, in place of any with the same subject.
func (d *Draft) ReplaceRule(r Rule) {
	r.List = slices.Compact(slices.Sorted(slices.Values(r.List)))
	d.rules.put(r, d.save)
}

// RemoveRule removes a mapping rule, or items from the list of a blocking one.
func (d *Draft) RemoveRule(r Rule) error {
	old, exists := d.rules[r.key()]
	if !exists {
		return object.Errorf(object.UnknownObjectName, "there is no rule %s", r.Subject())
	}
	old.List = slices.DeleteFunc(slices.Clone(old.List), func(item string) bool { return slices.Contains(r.List, item) })
	if len(old.List) == 0 {
		d.rules.remove(old, d.save)
	} else {
		d.rules.put(old, d.save)
	}
	return nil
}

// RemoveRules removes every rule with that profile and type.
func (d *Draft) RemoveRules(profile string, t RuleType) {
	for _, r := range d.rules {
		if r.Profile == profile && r.Type == t {
			d.rules.remove(r, d.save)
		}
	}
}

// Caller is what channel rules know of whoever connects.
type Caller struct {
	Channel string
	Address netip.Addr
	// Certificate has been verified, and User has given its password. Either may be missing.
	Certificate *x509.Certificate
	User        string
	// QMgr is the name that a partner queue manager claims.
	QMgr string
}

// AddressBlock returns the BLOCKADDR rule, with only the item that covers the address.
func (p *Policy) AddressBlock(address netip.Addr) (Rule, bool) {
	r := p.rules[Rule{Profile: "*", Type: BlockAddress}.key()]
	return r.narrowed(func(item string) bool { return matchAddress(item, address) })
}

// UserBlock returns the channel's most specific BLOCKUSER rule, with only the
// item that covers the user. Rules that only warn are ranked apart and come
// second, so that trying one out lets nobody in.
func (p *Policy) UserBlock(channel, user string) (Rule, bool) {
	covers := func(item string) bool { return item == user || item == AnyAdministrator && p.IsAdministrator(user) }
	for _, warning := range []bool{false, true} {
		r, _ := p.closest(channel, func(r Rule) bool { return r.Type == BlockUser && r.Warn == warning })
		if r, covered := r.narrowed(covers); covered {
			return r, true
		}
	}
	return Rule{}, false
}

func (r Rule) narrowed(covers func(item string) bool) (Rule, bool) {
	i := slices.IndexFunc(r.List, covers)
	if i < 0 {
		return Rule{}, false
	}
	r.List = r.List[i : i+1]
	return r, true
}

// Mapping returns the most specific mapping rule that fits the caller, from
// among those that only warn or from among the others.
func (p *Policy) Mapping(c Caller, warning bool) (Rule, bool) {
	return p.closest(c.Channel, func(r Rule) bool { return r.Warn == warning && r.Maps() && r.fits(c) })
}

// MapsCertificates reports whether a rule of the channel gives some certificate a user.
func (p *Policy) MapsCertificates(channel string) bool {
	_, found := p.closest(channel, func(r Rule) bool { return r.Type == PeerMap && r.Source == FromRule })
	return found
}

func (r Rule) fits(c Caller) bool {
	switch {
	case !matchAddress(r.Address, c.Address):
		return false
	case r.Type == PeerMap:
		return c.Certificate != nil && MatchPeer(r.Peer, c.Certificate) && matchName(r.Issuer, c.Certificate.Issuer, "")
	case r.Type == UserMap:
		return c.User != "" && r.ClientUser == c.User
	case r.Type == QMgrMap:
		return c.QMgr != "" && MatchStars(r.QMgr, c.QMgr)
	}
	return true
}

func (p *Policy) closest(channel string, fits func(Rule) bool) (best Rule, found bool) {
	for _, r := range p.rules {
		if MatchStars(r.Profile, channel) && fits(r) && (!found || compareRules(r, best) > 0) {
			best, found = r, true
		}
	}
	return best, found
}

func compareRules(a, b Rule) int {
	return cmp.Or(
		compareProfiles(a.Profile, b.Profile),
		slices.Index(mappings, a.Type)-slices.Index(mappings, b.Type),
		comparePeers(a.Peer, b.Peer), comparePeers(a.Issuer, b.Issuer),
		compareProfiles(a.QMgr, b.QMgr),
		compareAddresses(a.Address, b.Address),
		strings.Compare(a.key(), b.key()),
	)
}

// String describes the caller for a log.
func (c Caller) String() string {
	text := "address " + c.Address.String()
	if c.User != "" {
		text += ", user " + c.User
	}
	if c.QMgr != "" {
		text += ", queue manager " + c.QMgr
	}
	if c.Certificate != nil {
		text += fmt.Sprintf(", certificate %q", c.Certificate.Subject)
	}
	return text
}

// Exception returns the subject of a rule that fits the caller, and that either
// outranks r or takes its place.
func (r Rule) Exception(c Caller) Rule {
	exception := Rule{Profile: c.Channel}
	switch {
	case r.Profile == c.Channel && r.Type != AddressMap:
		return r
	case c.Certificate != nil:
		exception.Type, exception.Peer = PeerMap, PeerPattern(c.Certificate)
	case c.User != "":
		exception.Type, exception.ClientUser = UserMap, c.User
	default:
		exception.Type, exception.Address = AddressMap, c.Address.String()
	}
	return exception
}

// Command returns the MQSC that sets the rule.
func (r Rule) Command() string {
	words := []string{"SET", r.Subject()}
	add := func(wanted bool, keyword, value string) {
		if wanted {
			words = append(words, keyword+"("+value+")")
		}
	}
	add(r.Type == BlockAddress, "ADDRLIST", Quote(r.List...))
	add(r.Type == BlockUser, "USERLIST", Quote(r.List...))
	add(r.Maps(), "USERSRC", string(r.Source))
	add(r.User != "", "MCAUSER", Quote(r.User))
	add(r.Check != object.CheckOptional, "CHCKCLNT", object.CheckClient.Format(object.Value{Int: r.Check}))
	add(r.Warn, "WARN", "YES")
	add(r.Description != "", "DESCR", Quote(r.Description))
	return strings.Join(words, " ") + " ACTION(REPLACE)"
}
