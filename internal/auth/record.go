package auth

import (
	"fmt"
	"slices"

	"github.com/waybillmq/waybill/internal/object"
)

// Profiles that name no object.
const (
	// Self is the profile of every record about the queue manager.
	Self = "self"
	// AnyNew is the profile whose CRT right covers every name.
	AnyNew = "@class"
)

// Entity is a user or a group.
type Entity struct {
	Name  string
	Group bool
}

// String returns the entity as SET AUTHREC names it.
func (e Entity) String() string {
	if e.Group {
		return "GROUP(" + Quote(e.Name) + ")"
	}
	return "PRINCIPAL(" + Quote(e.Name) + ")"
}

// Record gives an entity rights over the objects that a profile covers. Of an
// entity's records only the most specific counts, so one without rights denies.
type Record struct {
	Class   Class
	Profile string
	Entity  Entity
	Rights  Rights
}

func (Record) kind() string  { return "record" }
func (r Record) key() string { return joinKey(string(r.Class), r.Profile, r.Entity.String()) }

// Subject returns the MQSC words that pick out the record.
func (r Record) Subject() string {
	if r.Class == QMgr && r.Profile == Self {
		return fmt.Sprintf("OBJTYPE(QMGR) %s", r.Entity)
	}
	return fmt.Sprintf("PROFILE(%s) OBJTYPE(%s) %s", Quote(r.Profile), r.Class, r.Entity)
}

// Command returns the MQSC that adds the record's rights.
func (r Record) Command() string {
	return fmt.Sprintf("SET AUTHREC %s AUTHADD(%s)", r.Subject(), r.Rights)
}

// DefaultRecords returns those of a new queue manager, which are all App's.
func DefaultRecords() []Record {
	app := Entity{Name: App}
	records := []Record{
		{QMgr, Self, app, AllCalls},
		{Queue, "**", app, AllCalls | Create},
		{Queue, "SYSTEM.**", app, 0},
		{Topic, "**", app, AllCalls},
		{RemoteQMgr, "**", app, AllCalls},
	}
	for _, def := range object.Defaults("", false) {
		if def.Type == object.ModelQueue {
			records = append(records, Record{Queue, def.Name, app, AllCalls})
		}
	}
	for i, r := range records {
		records[i].Rights &= classRights[r.Class]
	}
	return records
}

// Records returns all authority records, by class and profile.
func (p *Policy) Records() []Record { return p.records.sorted() }

// Record returns the record with the same class, profile and entity as like.
func (p *Policy) Record(like Record) (Record, bool) {
	r, ok := p.records[like.key()]
	return r, ok
}

// Grant takes the rights in revoked from a record and then adds r.Rights,
// creating the record if need be. It drops rights that mean nothing for the class.
func (d *Draft) Grant(r Record, revoked Rights) {
	r.Rights = (d.records[r.key()].Rights&^revoked | r.Rights) & classRights[r.Class]
	d.records.put(r, d.save)
}

// RemoveRecord deletes the record with the same class, profile and entity.
func (d *Draft) RemoveRecord(r Record) error {
	if _, ok := d.Record(r); !ok {
		return object.Errorf(object.UnknownObjectName, "there is no authority record with %s", r.Subject())
	}
	d.records.remove(r, d.save)
	return nil
}

// Authority is what a user may do to an object.
type Authority struct {
	Rights Rights
	// ByName is the part of Rights that comes from records naming that very
	// object, and so cannot be an oversight.
	ByName Rights
}

// Authority adds up what a user and its groups may do to an object. A topic
// inherits, so for one, names lists the topic objects from the nearest upwards.
func (p *Policy) Authority(user string, class Class, names ...string) Authority {
	if p.IsAdministrator(user) {
		return Authority{Everything, Everything}
	}
	var total Authority
	for _, entity := range p.Entities(user) {
		a := p.EntityAuthority(entity, class, names...)
		total.Rights, total.ByName = total.Rights|a.Rights, total.ByName|a.ByName
	}
	return total
}

// Entities returns those whose records count for a user.
func (p *Policy) Entities(user string) []Entity {
	entities := []Entity{{Name: user}}
	for _, group := range p.users[user].Groups {
		if entities = append(entities, Entity{Name: group, Group: true}); group == App {
			entities = append(entities, Entity{Name: App})
		}
	}
	return entities
}

// EntityAuthority is Authority from the records of one entity alone.
func (p *Policy) EntityAuthority(entity Entity, class Class, names ...string) (a Authority) {
	for i, name := range names {
		r, found := p.mostSpecific(entity, class, name)
		// A profile that lost to a closer one at a nearer topic must not come back from above.
		if !found || slices.ContainsFunc(names[:i], func(nearer string) bool { return MatchProfile(r.Profile, nearer) }) {
			continue
		}
		if r.Rights == 0 {
			break
		}
		if a.Rights |= r.Rights; r.Profile == name {
			a.ByName |= r.Rights
		}
	}
	return a
}

func (p *Policy) mostSpecific(entity Entity, class Class, name string) (best Record, found bool) {
	for _, r := range p.records {
		if r.Class == class && r.Entity == entity && MatchProfile(r.Profile, name) && (!found || compareProfiles(r.Profile, best.Profile) > 0) {
			best, found = r, true
		}
	}
	return best, found
}

// MayCreate reports whether the user may define an object of that name.
func (p *Policy) MayCreate(user string, class Class, name string) bool {
	return (p.Authority(user, class, name).Rights|p.Authority(user, class, AnyNew).ByName)&Create != 0
}
