package admin

import (
	"maps"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/topic"
)

// topicKey is the same for "dev" and "dev/", which govern the same topics.
func topicKey(d object.Definition) string { return strings.TrimSuffix(d.Text(object.TopicString), "/") }

// topicOwners returns the names of topic objects by topicKey. The batch keeps
// it, so that defining many topics does not list them all each time.
func (b *batch) topicOwners() map[string]string {
	if b.topics == nil {
		b.topics = map[string]string{}
		for _, d := range b.Definitions(object.Topics) {
			b.topics[topicKey(d)] = d.Name
		}
	}
	return b.topics
}

func checkTopic(b *batch, d object.Definition, exists bool) error {
	switch {
	case d.Name == object.BaseTopic:
		return checkBaseTopic(d)
	case exists || d.Name == d.Type.Template():
		return nil
	case topicKey(d) == "":
		return required(d, object.TopicString)
	}
	if pattern, err := topic.Parse(d.Text(object.TopicString), topic.Levels); err != nil || pattern.IsWild() {
		return object.Errorf(object.TopicStringError, "the TOPICSTR of a topic object must be one topic, without wildcards")
	}
	if owner, taken := b.topicOwners()[topicKey(d)]; taken {
		return object.Errorf(object.TopicStringExists, "topic %s has that TOPICSTR already", owner)
	}
	b.topics[topicKey(d)] = d.Name
	return nil
}

func checkBaseTopic(d object.Definition) error {
	for _, a := range object.Inherited {
		if d.Get(a).Equal(a.Default(object.Topic)) {
			return object.Errorf(object.AttrValueError, "%s has no parent to inherit from, so it needs a value for %s", d.Name, a.Name)
		}
	}
	return nil
}

func (*Admin) clearRetained(b *batch, c *Command) error { return b.ClearRetained(c.Name) }

var subscriptionSelectors = attrs{object.SubID, object.SubKind, object.Durability}

// selectsSubscription applies the options of subscriptionSelectors, in which a
// negative number stands for any value.
func (c *Command) selectsSubscription(d object.Definition) bool {
	id, byID := c.Option(object.SubID)
	kind, durability := c.number(object.SubKind), c.number(object.Durability)
	return (!byID || id.Text == strings.TrimRight(d.Text(object.SubID), "\x00")) &&
		(kind < 0 || kind == d.Int(object.SubType)) &&
		(durability < 0 || durability == d.Int(object.Durable))
}

var subscriptionFacts = attrs{
	object.ActiveConn, object.Durable, object.SubLastDate, object.SubLastTime, object.MessageCount, object.SubType, object.SubUser,
}

var subscriptionView = &view{
	lead: attrs{object.SubName, object.SubID},
	rest: slices.Concat(subscriptionFacts, attrs{object.TopicString, object.CurrentDepth}),
	none: object.NoSubscription,
}

func (a *Admin) subscriptionStatus(c *Command) (rows []Row, _ error) {
	for _, s := range a.core.Subscriptions() {
		if c.matches(s.Definition.Name) && c.selectsSubscription(s.Definition) {
			rows = append(rows, subscriptionRow(s, s.Topic))
		}
	}
	return rows, nil
}

func subscriptionRow(s qmgr.SubscriptionStatus, topicString string) Row {
	var subscriber qmgr.ConnID
	if len(s.Subscribers) > 0 {
		subscriber = s.Subscribers[0]
	}
	return Row{Object: s.Definition, Measured: slices.Concat(
		[]Field{
			text(object.TopicString, topicString),
			number(object.MessageCount, int(s.Queue.Totals.Arrived)),
			number(object.CurrentDepth, s.Queue.Depth()),
		},
		connID(object.ActiveConn, subscriber),
		stamp(object.SubLastDate, object.SubLastTime, s.Queue.Totals.LastArrival),
	)}
}

var topicView = &view{
	lead: attrs{object.TopicString, object.SubID},
	rest: slices.Concat(object.Inherited, subscriptionFacts,
		attrs{object.AdminTopic, object.Retained, object.SubCount, object.PubCount, object.ApplicationTag}),
	none: object.TopicStringNotFound,
}

// topicUse is what there is on one topic string.
type topicUse struct {
	admin      string
	retained   bool
	publishers []qmgr.ConnStatus // once for each handle
}

// topicsInUse returns the topic strings that an object, a retained publication,
// a publisher or a subscription without wildcards names.
func (a *Admin) topicsInUse(subscriptions []qmgr.SubscriptionStatus) map[string]*topicUse {
	uses := map[string]*topicUse{}
	use := func(topicString string) *topicUse {
		if uses[topicString] == nil {
			uses[topicString] = &topicUse{}
		}
		return uses[topicString]
	}
	for _, d := range a.Definitions(object.Topic) {
		use(d.Text(object.TopicString)).admin = d.Name
	}
	for _, topicString := range a.core.RetainedTopics() {
		use(topicString).retained = true
	}
	for _, s := range subscriptions {
		if pattern, err := topic.Parse(s.Topic, topic.Levels); err == nil && !pattern.IsWild() {
			use(s.Topic)
		}
	}
	for _, conn := range a.core.Connections() {
		for _, h := range conn.Handles {
			use(h.Topic).publishers = append(use(h.Topic).publishers, conn)
		}
	}
	delete(uses, "")
	return uses
}

func (a *Admin) topicStatus(c *Command) (rows []Row, _ error) {
	pattern, err := topic.Parse(c.Name, topic.Levels)
	if err != nil {
		return nil, object.Errorf(object.TopicStringError, "%v", err)
	}
	subscriptions := a.core.Subscriptions()
	uses := a.topicsInUse(subscriptions)
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if !pattern.Matches(name) {
			continue
		}
		use, subscribers := uses[name], a.core.SubscriptionsTo(name)
		switch c.number(object.TopicStatusType) {
		case object.StatusOfSub:
			rows = append(rows, subscriberRows(name, subscribers, subscriptions)...)
		case object.StatusOfPub:
			for _, conn := range use.publishers {
				rows = append(rows, Row{Measured: append(connID(object.ActiveConn, conn.ID),
					text(object.TopicString, name), text(object.ApplicationTag, conn.Client.Application))})
			}
		default:
			rows = append(rows, Row{Object: a.core.TopicSettings(name), Measured: []Field{
				text(object.AdminTopic, use.admin), yesOrNo(object.Retained, use.retained),
				number(object.SubCount, len(subscribers)), number(object.PubCount, len(use.publishers)),
			}})
		}
	}
	return rows, nil
}

// subscriberRows picks the named subscriptions from all, which is in order of name.
func subscriberRows(topicString string, names []string, all []qmgr.SubscriptionStatus) (rows []Row) {
	for _, name := range names {
		i, found := slices.BinarySearchFunc(all, name, func(s qmgr.SubscriptionStatus, name string) int {
			return strings.Compare(s.Definition.Name, name)
		})
		if found {
			rows = append(rows, subscriptionRow(all[i], topicString))
		}
	}
	return rows
}
