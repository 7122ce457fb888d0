package admin

import (
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
)

var (
	// ruleSubjects holds what each type of rule must be given, then what else picks out a rule of the type.
	ruleSubjects = map[auth.RuleType]attrs{
		auth.BlockAddress: {object.RuleAddresses},
		auth.BlockUser:    {object.RuleUsers},
		auth.AddressMap:   {object.RuleAddress},
		auth.UserMap:      {object.RuleClientUser, object.RuleAddress},
		auth.QMgrMap:      {object.ClientQMgr, object.RuleAddress},
		auth.PeerMap:      {object.PeerName, object.RuleIssuer, object.RuleAddress},
	}
	ruleTerms = attrs{
		object.RuleAddresses, object.RuleUsers, object.PeerName, object.RuleIssuer, object.RuleClientUser, object.ClientQMgr, object.RuleAddress,
		object.MCAUser,
	}
	ruleAttrs = slices.Concat(attrs{object.RuleType}, ruleTerms, attrs{object.RuleSource, object.RuleCheck, object.RuleWarn, object.Description})

	ruleView = &view{
		lead: slices.Concat(attrs{object.RuleProfile, object.RuleType}, ruleTerms, attrs{object.RuleSource, object.RuleCheck, object.RuleWarn}),
		rest: attrs{object.Description},
	}
)

func ruleOf(c *Command) auth.Rule {
	rule := auth.Rule{
		Profile: c.Name, Type: auth.RuleType(c.word(object.RuleType)),
		Address: c.text(object.RuleAddress), Peer: c.text(object.PeerName), Issuer: c.text(object.RuleIssuer),
		ClientUser: c.text(object.RuleClientUser), QMgr: c.text(object.ClientQMgr),
		List: slices.Concat(c.list(object.RuleAddresses), c.list(object.RuleUsers)),
		User: c.text(object.MCAUser), Check: c.number(object.RuleCheck), Warn: c.yes(object.RuleWarn), Description: c.text(object.Description),
	}
	if rule.Maps() {
		rule.Source = auth.Source(c.word(object.RuleSource))
	}
	return rule
}

// checkRule refuses a rule that would not do all that it says.
func checkRule(c *Command) error {
	rule, action := ruleOf(c), c.number(object.RuleAction)
	subject := ruleSubjects[rule.Type]
	given := func(a *object.Attr) bool { return c.text(a) != "" || len(c.list(a)) > 0 }
	stray := slices.IndexFunc(ruleTerms, func(a *object.Attr) bool {
		return given(a) && !slices.Contains(subject, a) && (a != object.MCAUser || rule.Source != auth.FromRule)
	})
	switch {
	case subject == nil:
		return object.Errorf(object.ParameterMissing, "SET CHLAUTH needs the TYPE of the rule")
	case object.ServerConnChannel.CheckName(strings.ReplaceAll(rule.Profile, "*", "X")) != nil:
		return object.Errorf(object.NameError, "%q is not a channel name, in which * may stand for any characters", rule.Profile)
	case rule.Type == auth.BlockAddress && rule.Profile != "*":
		return object.Errorf(object.ParameterConflict, "TYPE(BLOCKADDR) covers every channel, so its name must be '*'")
	case action == object.RuleRemoveAll:
		return nil
	case !given(subject[0]):
		return object.Errorf(object.ParameterMissing, "TYPE(%s) needs %s", rule.Type, subject[0])
	case action == object.RuleRemove:
	case stray >= 0:
		return object.Errorf(object.ParameterConflict, "%s does not go with this TYPE and USERSRC", ruleTerms[stray])
	case rule.Source == auth.FromRule && rule.User == "":
		return object.Errorf(object.ParameterMissing, "the rule needs an MCAUSER to map to, or else USERSRC(CHANNEL) or USERSRC(NOACCESS)")
	case rule.Warn && rule.Maps() && rule.Source != auth.NoAccess:
		return object.Errorf(object.ParameterConflict, "WARN(YES) goes only with a rule that blocks")
	case !rule.Maps() && rule.Check != object.CheckOptional:
		return object.Errorf(object.ParameterConflict, "CHCKCLNT goes only with a rule that maps")
	}
	return rule.CheckPatterns()
}

func (*Admin) setRule(e *batch, c *Command) error {
	switch rule := ruleOf(c); c.number(object.RuleAction) {
	case object.RuleAdd:
		return e.Policy().AddRule(rule)
	case object.RuleRemove:
		return e.Policy().RemoveRule(rule)
	case object.RuleReplace:
		e.Policy().ReplaceRule(rule)
	default:
		e.Policy().RemoveRules(rule.Profile, rule.Type)
	}
	return nil
}

func (a *Admin) displayRules(c *Command) (rows []Row, err error) {
	for _, rule := range a.core.Policy().Rules() {
		named := rule.Profile == c.Name
		switch c.number(object.RuleMatch) {
		case object.MatchGeneric:
			named = auth.MatchStars(c.Name, rule.Profile)
		case object.MatchAll:
			named = auth.MatchStars(rule.Profile, c.Name)
		}
		if wanted := c.word(object.RuleType); named && (wanted == "ALL" || wanted == string(rule.Type)) {
			rows = append(rows, ruleRow(rule))
		}
	}
	return rows, nil
}

func ruleRow(rule auth.Rule) Row {
	word := func(a *object.Attr, name string) Field {
		v, _ := a.Parse(name) // it came from the same attribute
		return Field{a, v}
	}
	fields := []Field{text(object.RuleProfile, rule.Profile), word(object.RuleType, string(rule.Type)), text(object.Description, rule.Description)}
	terms := map[*object.Attr]string{
		object.RuleAddress: rule.Address, object.PeerName: rule.Peer, object.RuleIssuer: rule.Issuer,
		object.RuleClientUser: rule.ClientUser, object.ClientQMgr: rule.QMgr,
	}
	for _, a := range ruleSubjects[rule.Type] {
		fields = append(fields, Field{a, object.Value{Text: terms[a], List: rule.List}})
	}
	if rule.Maps() {
		fields = append(fields, word(object.RuleSource, string(rule.Source)))
	}
	if rule.User != "" {
		fields = append(fields, text(object.MCAUser, rule.User))
	}
	if rule.Maps() && rule.Source != auth.NoAccess {
		return Row{Measured: append(fields, number(object.RuleCheck, rule.Check))}
	}
	return Row{Measured: append(fields, yesOrNo(object.RuleWarn, rule.Warn))}
}
