package admin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
)

func recordView(name *object.Attr) *view {
	return &view{lead: attrs{name, object.RecordEntity, object.RecordEntityType, object.RecordClass, object.RecordRights}, rest: attrs{}}
}

func entitiesOf(c *Command) (entities []auth.Entity) {
	for _, user := range c.list(object.RecordUsers) {
		entities = append(entities, auth.Entity{Name: user})
	}
	for _, group := range c.list(object.RecordGroups) {
		entities = append(entities, auth.Entity{Name: group, Group: true})
	}
	return entities
}

// recordsOf returns a record for each entity that the command names, and the rights to take from them.
func recordsOf(c *Command) (records []auth.Record, revoked auth.Rights, err error) {
	class, classErr := auth.ParseClass(c.text(object.RecordClass))
	granted, grantErr := auth.ParseRights(c.list(object.RecordAdd)...)
	revoked, err = auth.ParseRights(c.list(object.RecordRemove)...)
	profile := cmp.Or(c.text(object.RecordProfile), c.text(object.RecordObject))
	if strings.EqualFold(profile, auth.AnyNew) {
		profile = auth.AnyNew
	} else if class == auth.QMgr {
		profile = auth.Self
	}
	for _, entity := range entitiesOf(c) {
		records = append(records, auth.Record{Class: class, Profile: profile, Entity: entity, Rights: granted})
		err = cmp.Or(err, auth.CheckName(entity.Name))
	}
	return records, revoked, cmp.Or(classErr, grantErr, err)
}

func checkRecords(c *Command) error {
	records, _, err := recordsOf(c)
	switch {
	case err != nil:
		return err
	case len(records) == 0:
		return object.Errorf(object.ParameterMissing, "%s needs PRINCIPAL or GROUP", c)
	case records[0].Profile == "":
		return object.Errorf(object.ParameterMissing, "%s needs the name of the object", c)
	case c.Spec.Verb == "SET" && c.list(object.RecordAdd) == nil && c.list(object.RecordRemove) == nil:
		return object.Errorf(object.ParameterMissing, "%s needs AUTHADD or AUTHRMV", c)
	}
	for part := range strings.SplitSeq(records[0].Profile, ".") {
		if part != "**" && strings.Contains(part, "**") {
			return object.Errorf(object.NameError, "in a profile ** must be a whole part between dots, as in APP.**")
		}
	}
	return nil
}

func (*Admin) setRecords(e *batch, c *Command) error {
	records, revoked, err := recordsOf(c)
	for _, record := range records {
		e.Policy().Grant(record, revoked)
	}
	return err
}

func (*Admin) deleteRecords(e *batch, c *Command) error {
	records, _, err := recordsOf(c)
	for _, record := range records {
		err = cmp.Or(err, c.unlessIgnored(e.Policy().RemoveRecord(record)))
	}
	return err
}

func (a *Admin) displayRecords(c *Command) (rows []Row, err error) {
	policy, match := a.core.Policy(), c.number(object.RecordMatch)
	profile, class, entities := c.text(object.RecordProfile), c.text(object.RecordClass), entitiesOf(c)
	if match == object.MatchMembership {
		for _, name := range c.list(object.RecordUsers) {
			entities = append(entities, policy.Entities(name)...)
		}
	}
	for _, r := range policy.Records() {
		covers := profile == "" || profile == r.Profile || match != object.MatchExact && auth.MatchProfile(r.Profile, profile)
		if covers && (class == "" || strings.EqualFold(class, string(r.Class))) && (entities == nil || slices.Contains(entities, r.Entity)) {
			rows = append(rows, recordRow(object.RecordProfile, r))
		}
	}
	return rows, nil
}

// displayAuthority shows what all the records that count add up to.
func (a *Admin) displayAuthority(c *Command) (rows []Row, err error) {
	policy := a.core.Policy()
	records, _, err := recordsOf(c)
	for _, r := range records {
		authority := policy.Authority(r.Entity.Name, r.Class, r.Profile)
		if r.Entity.Group && r.Entity.Name != auth.Administrators {
			authority = policy.EntityAuthority(r.Entity, r.Class, r.Profile)
		}
		r.Rights = authority.Rights & r.Class.Rights()
		rows = append(rows, recordRow(object.RecordObject, r))
	}
	return rows, err
}

func recordRow(name *object.Attr, r auth.Record) Row {
	return Row{Measured: []Field{
		text(name, r.Profile), text(object.RecordEntity, r.Entity.Name), yesOrNo(object.RecordEntityType, r.Entity.Group),
		text(object.RecordClass, string(r.Class)), {object.RecordRights, object.Value{List: r.Rights.Names()}},
	}}
}
