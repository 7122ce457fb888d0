package admin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/secure"
)

var recordSubject = attrs{object.RecordProfile, object.RecordClass, object.RecordUsers, object.RecordGroups, object.RecordService}

var securitySpecs = []*Spec{
	{Verb: "SET", Noun: "CHLAUTH", Options: append(attrs{object.RuleAction, object.RuleCustom}, ruleAttrs...),
		Done: "AMQ8877I: Channel authentication rule set.", check: checkRule, edit: (*Admin).setRule, security: true},
	{Verb: "DISPLAY", Noun: "CHLAUTH", Naming: GenericName, Options: attrs{object.RuleType, object.RuleMatch},
		Done: "AMQ8878I: Display channel authentication record details.", run: (*Admin).displayRules, view: ruleView},
	{Verb: "SET", Noun: "AUTHREC", Naming: Unnamed, Options: append(attrs{object.RecordAdd, object.RecordRemove}, recordSubject...),
		Done: "AMQ8862I: Authority record set.", check: checkRecords, edit: (*Admin).setRecords, security: true},
	{Verb: "DELETE", Noun: "AUTHREC", Naming: Unnamed, Options: append(attrs{object.IgnoreState}, recordSubject...),
		Done: "AMQ8863I: Authority record deleted.", check: checkRecords, edit: (*Admin).deleteRecords, security: true},
	{Verb: "DISPLAY", Noun: "AUTHREC", Naming: Unnamed, Options: append(attrs{object.RecordMatch}, recordSubject...),
		Done: "AMQ8864I: Display authority record details.", run: (*Admin).displayRecords, view: recordView(object.RecordProfile)},
	{Verb: "DISPLAY", Noun: "ENTAUTH", Naming: Unnamed, Options: append(attrs{object.RecordObject}, recordSubject[1:]...),
		Done: "AMQ8866I: Display entity authority details.", check: checkRecords, run: (*Admin).displayAuthority, view: recordView(object.RecordObject)},
	{Verb: "REFRESH", Noun: "SECURITY", Naming: OptionalName, Options: attrs{object.RefreshType},
		Done: "AMQ8560I: Security refreshed.", PCF: PCF{78, 0, 0}, run: (*Admin).refreshSecurity},
}

func (a *Admin) refreshSecurity(c *Command) ([]Row, error) {
	if c.number(object.RefreshType) != object.RefreshTLS {
		return nil, nil
	}
	if err := a.core.TLS().Reload(); err != nil {
		return nil, object.Errorf(object.SecurityError, "the certificates in use stay, because %s", object.DetailOf(err))
	}
	return nil, nil
}

// checkSecuritySetting refuses a value of TLS's that could never work.
func checkSecuritySetting(a *object.Attr, v object.Value) error {
	switch a {
	case object.CipherSpec:
		return secure.CheckCipher(v.Text)
	case object.PeerName:
		return auth.CheckPeer(v.Text)
	case object.KeyRepository:
		return secure.CheckRepository(v.Text)
	default:
		return nil
	}
}

// Unguarded returns a security setting that a failed command would have given
// its object, and that the object is still without. It is nil if there is none.
func (a *Admin) Unguarded(c *Command) *object.Attr {
	for _, f := range c.attrs {
		d, err := lookup(a.core, a.nameOf(c), c.Type)
		if unset := f.Attr.Default(c.Type); err == nil && f.Attr.Security && d.Get(f.Attr).Equal(unset) && !f.Value.Equal(unset) {
			return f.Attr
		}
	}
	return nil
}

// RuleCommands returns the MQSC that rebuilds the channel rules whose profiles fit a generic name.
func (a *Admin) RuleCommands(name string) (commands []string) {
	for _, rule := range a.core.Policy().Rules() {
		if MatchGeneric(cmp.Or(name, "*"), rule.Profile) {
			commands = append(commands, rule.Command())
		}
	}
	return commands
}

// RecordCommands is RuleCommands for authority records. It also deletes those
// of a new queue manager that this one no longer has.
func (a *Admin) RecordCommands(name string) (commands []string) {
	policy := a.core.Policy()
	for _, r := range slices.Concat(policy.Records(), auth.DefaultRecords()) {
		command := fmt.Sprintf("DELETE AUTHREC %s IGNSTATE(YES)", r.Subject())
		if current, kept := policy.Record(r); kept {
			command = fmt.Sprintf("SET AUTHREC %s AUTHRMV(ALL,CRT) AUTHADD(%s)", r.Subject(), current.Rights)
		}
		if MatchGeneric(cmp.Or(name, "*"), r.Profile) {
			commands = append(commands, command)
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}
