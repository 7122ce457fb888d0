package admin

import (
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

type attrs = []*object.Attr

var (
	queueTypes   = []object.Type{object.LocalQueue, object.AliasQueue, object.ModelQueue, object.RemoteQueue}
	channelTypes = []object.Type{object.SenderChannel, object.ReceiverChannel, object.ServerConnChannel, object.ClientConnChannel}
)

func only(t object.Type) []object.Type { return []object.Type{t} }

// specs is the table of commands.
var specs = slices.Concat(
	family{
		noun: queueNoun, title: "Queue", types: queueTypes, lead: attrs{object.QueueName, object.QueueType},
		messages: crud[string]{"AMQ8006I", "AMQ8008I", "AMQ8007I", "AMQ8409I"}, numbers: crud[int32]{11, 8, 12, 13}, show: 1002,
		deleteOptions: attrs{object.Purge},
	}.specs(),
	family{
		noun: "CHANNEL", title: "Channel", types: channelTypes, lead: attrs{object.ChannelName, object.ChannelType},
		messages: crud[string]{"AMQ8014I", "AMQ8016I", "AMQ8015I", "AMQ8414I"}, numbers: crud[int32]{23, 21, 24, 25}, show: 1015,
		deleteOptions: attrs{object.ChannelTable},
	}.specs(),
	family{
		noun: "TOPIC", title: "Topic", types: only(object.Topic), lead: attrs{object.TopicName, object.TopicType},
		messages: crud[string]{"AMQ8690I", "AMQ8691I", "AMQ8692I", "AMQ8633I"}, numbers: crud[int32]{172, 170, 173, 174}, show: 1269,
	}.specs(),
	family{
		noun: "LISTENER", title: "Listener", types: only(object.Listener), lead: attrs{object.ListenerName},
		messages: crud[string]{"AMQ8626I", "AMQ8623I", "AMQ8628I", "AMQ8630I"}, numbers: crud[int32]{95, 93, 96, 97}, show: 1222,
	}.specs(),
	family{
		noun: "PROCESS", title: "Process", types: only(object.Process), lead: attrs{object.ProcessName},
		messages: crud[string]{"AMQ8010I", "AMQ8012I", "AMQ8011I", "AMQ8407I"}, numbers: crud[int32]{5, 3, 6, 7}, show: 1003,
	}.specs(),
	family{
		noun: "NAMELIST", title: "Namelist", types: only(object.Namelist), lead: attrs{object.NamelistName},
		messages: crud[string]{"AMQ8552I", "AMQ8551I", "AMQ8553I", "AMQ8550I"}, numbers: crud[int32]{34, 32, 35, 36}, show: 1004,
	}.specs(),
	family{
		noun: "AUTHINFO", title: "Authentication information", types: only(object.AuthInfo), lead: attrs{object.AuthInfoName, object.AuthType},
		messages: crud[string]{"AMQ8563I", "AMQ8567I", "AMQ8564I", "AMQ8566I"}, numbers: crud[int32]{81, 79, 82, 83}, show: 1019,
		security: true,
	}.specs(),
	[]*Spec{
		{Verb: "ALTER", Noun: "QMGR", Naming: Unnamed, Types: only(object.QMgr), Options: attrs{object.Force},
			Done: "AMQ8005I: Queue manager changed.", PCF: PCF{1, 0, 0}, edit: (*Admin).alter, sets: true},
		{Verb: "DISPLAY", Noun: "QMGR", Naming: Unnamed, Types: only(object.QMgr),
			Done: "AMQ8408I: Display Queue Manager details.", PCF: PCF{2, 0, 1001}, run: (*Admin).display,
			view: &view{lead: attrs{object.QMgrName}, groups: []string{"CHINIT", "CLUSTER", "EVENT", "PUBSUB", "SYSTEM"}}},
		{Verb: "CLEAR", Noun: queueNoun, Types: only(object.LocalQueue),
			Done: "AMQ8022I: Queue cleared.", PCF: PCF{9, 2016, 0}, edit: (*Admin).clearQueue, destroys: true},
		{Verb: "PING", Noun: "QMGR", Naming: Unnamed,
			Done: "AMQ8415I: The queue manager is running.", PCF: PCF{40, 0, 0}, run: (*Admin).ping},
		{Verb: "DISPLAY", Noun: "QMSTATUS", Naming: Unnamed, Types: only(object.QMgr),
			Done: "AMQ8705I: Display Queue Manager Status Details.", PCF: PCF{161, 0, 1229}, run: (*Admin).qmgrStatus, view: qmgrView},
		{Verb: "DISPLAY", Noun: "QSTATUS", Naming: GenericName, Options: attrs{object.QueueStatusType, object.OpenType},
			Done: "AMQ8450I: Display queue status details.", PCF: PCF{41, 2016, 1026}, run: (*Admin).queueStatus, view: queueView},
		{Verb: "RESET", Noun: "QSTATS", Naming: GenericName,
			Done: "AMQ8450I: Queue statistics reset.", PCF: PCF{17, 2016, 0}, run: (*Admin).resetQueueStats, view: statsView, changes: true},
		{Verb: "DISPLAY", Noun: "CONN", Naming: GenericName, Options: attrs{object.ConnInfoType, object.ExtendedID},
			Done: "AMQ8276I: Display Connection details.", PCF: PCF{85, 7006, 1107}, run: (*Admin).connections, view: connView},
		{Verb: "STOP", Noun: "CONN", Options: attrs{object.ExtendedID},
			Done: "AMQ8457I: Connection stopped.", PCF: PCF{86, 7006, 0}, run: (*Admin).stopConnection},

		{Verb: "DEFINE", Noun: "SUB", Types: only(object.Subscription), Options: attrs{object.Like, object.Replace},
			Done: "AMQ8094I: Subscription created.", PCF: PCF{177, 3152, 0}, edit: (*Admin).define, sets: true, defines: true},
		{Verb: "ALTER", Noun: "SUB", Types: only(object.Subscription), Options: attrs{object.SubID},
			Done: "AMQ8098I: Subscription changed.", PCF: PCF{178, 3152, 0}, edit: (*Admin).alter, sets: true},
		{Verb: "DELETE", Noun: "SUB", Types: only(object.Subscription), Options: attrs{object.SubID, object.IgnoreState},
			Done: "AMQ8095I: Subscription deleted.", PCF: PCF{179, 3152, 0}, edit: (*Admin).delete, destroys: true},
		{Verb: "DISPLAY", Noun: "SUB", Naming: GenericName, Types: only(object.Subscription), Options: subscriptionSelectors,
			Done: "AMQ8096I: Display subscription details.", PCF: PCF{176, 3152, 1287}, run: (*Admin).display,
			view: &view{lead: attrs{object.SubID, object.SubName}, groups: []string{"SUMMARY"}, none: object.NoSubscription}},
		{Verb: "DISPLAY", Noun: "SBSTATUS", Naming: GenericName, Options: subscriptionSelectors,
			Done: "AMQ8099I: Display subscription status details.", PCF: PCF{182, 3152, 1294}, run: (*Admin).subscriptionStatus, view: subscriptionView},
		{Verb: "DISPLAY", Noun: "TPSTATUS", Options: attrs{object.TopicStatusType},
			Done: "AMQ8754I: Display topic status details.", PCF: PCF{183, 2094, 1301}, run: (*Admin).topicStatus, view: topicView},
		{Verb: "CLEAR", Noun: "TOPICSTR", Options: attrs{object.ClearType, object.ClearScope},
			Done: "AMQ8027I: Retained publication cleared.", PCF: PCF{184, 2094, 0}, edit: (*Admin).clearRetained, destroys: true},

		{Verb: "START", Noun: "CHANNEL", Options: attrs{object.IgnoreState},
			Done: "AMQ8018I: Channel start accepted.", PCF: PCF{28, 3501, 0}, run: (*Admin).startChannel},
		{Verb: "STOP", Noun: "CHANNEL", Options: attrs{object.StopMode, object.StopState, object.ConnectionName, object.IgnoreState},
			Done: "AMQ8019I: Channel stop accepted.", PCF: PCF{29, 3501, 0}, run: (*Admin).stopChannel},
		{Verb: "DISPLAY", Noun: "CHSTATUS", Naming: GenericName, Types: channelTypes[:3],
			Options: attrs{object.ChannelInstance, object.ConnectionName, object.TransmissionQueue},
			Done:    "AMQ8417I: Display Channel Status details.", PCF: PCF{42, 3501, 1524}, run: (*Admin).channelStatus, view: channelView},

		{Verb: "START", Noun: "LISTENER", Naming: OptionalName, Options: attrs{object.IgnoreState},
			Done: "AMQ8021I: Listener started.", PCF: PCF{31, 3554, 0}, run: (*Admin).startListener},
		{Verb: "STOP", Noun: "LISTENER", Options: attrs{object.IgnoreState},
			Done: "AMQ8706I: Listener stopped.", PCF: PCF{142, 3554, 0}, run: (*Admin).stopListener},
		{Verb: "DISPLAY", Noun: "LSSTATUS", Naming: GenericName, Types: only(object.Listener),
			Done: "AMQ8631I: Display listener status details.", PCF: PCF{98, 3554, 1223}, run: (*Admin).listenerStatus, view: listenerView},
	},
	securitySpecs,
	refuse("pluggable authorization services", "DISPLAY AUTHSERV"),
	messageChannelSpecs,
	refuse("message protection policies", "SET POLICY", "DELETE POLICY", "DISPLAY POLICY").guarding(),
	refuse("services", "DEFINE SERVICE", "ALTER SERVICE", "DELETE SERVICE", "DISPLAY SERVICE", "START SERVICE", "STOP SERVICE", "DISPLAY SVSTATUS"),
	refuse("clusters", "DISPLAY CLUSQMGR", "DISPLAY QCLUSTER", "DISPLAY TCLUSTER", "DISPLAY APSTATUS", "REFRESH CLUSTER", "RESET CLUSTER", "SUSPEND QMGR", "RESUME QMGR"),
	refuse("multicast", "DEFINE COMMINFO", "ALTER COMMINFO", "DELETE COMMINFO", "DISPLAY COMMINFO"),
	refuse("publish and subscribe hierarchies", "DISPLAY PUBSUB"),
	refuse("events, statistics messages or log extents", "REFRESH QMGR", "RESET QMGR", "SET LOG"),
	refuse("a separate channel initiator", "START CHINIT"),
	refuse("telemetry channels", "PURGE CHANNEL"),
)

// crud holds something for each of DEFINE, ALTER, DELETE and DISPLAY.
type crud[T any] struct{ define, alter, delete, display T }

// family describes the four commands of a noun whose objects are plain definitions.
type family struct {
	noun, title   string
	types         []object.Type
	lead          attrs
	messages      crud[string]
	numbers       crud[int32]
	show          int32
	deleteOptions attrs
	security      bool
}

func (f family) specs() []*Spec {
	name := f.lead[0].Number(f.types[0])
	return []*Spec{
		{Verb: "DEFINE", Noun: f.noun, Types: f.types, Options: attrs{object.Like, object.Replace, object.Force},
			Done: f.messages.define + ": " + f.title + " created.", PCF: PCF{f.numbers.define, name, 0},
			edit: (*Admin).define, sets: true, defines: true, security: f.security},
		{Verb: "ALTER", Noun: f.noun, Types: f.types, Options: attrs{object.Force},
			Done: f.messages.alter + ": " + f.title + " changed.", PCF: PCF{f.numbers.alter, name, 0},
			edit: (*Admin).alter, sets: true, security: f.security},
		{Verb: "DELETE", Noun: f.noun, Types: f.types, Options: append(attrs{object.IgnoreState, object.RemoveAuth}, f.deleteOptions...),
			Done: f.messages.delete + ": " + f.title + " deleted.", PCF: PCF{f.numbers.delete, name, 0},
			edit: (*Admin).delete},
		{Verb: "DISPLAY", Noun: f.noun, Naming: GenericName, Types: f.types,
			Done: f.messages.display + ": Display " + f.title + " details.", PCF: PCF{f.numbers.display, name, f.show},
			run: (*Admin).display, view: &view{lead: f.lead}},
	}
}

type refusals []*Spec

// refuse returns commands that are valid MQSC but need a feature that Waybill lacks.
func refuse(feature string, commands ...string) (all refusals) {
	for _, command := range commands {
		verb, noun, _ := strings.Cut(command, " ")
		all = append(all, &Spec{Verb: verb, Noun: noun, Missing: feature})
	}
	return all
}

// guarding marks those that would change something as security settings.
func (all refusals) guarding() refusals {
	for _, s := range all {
		s.security = s.Verb != "DISPLAY"
	}
	return all
}
