package object

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Type is a kind of object. The values are stored on disk: add new ones at
// the end and never renumber.
type Type uint8

// The object types.
const (
	QMgr Type = iota + 1
	LocalQueue
	AliasQueue
	ModelQueue
	RemoteQueue
	Topic
	Subscription
	SenderChannel
	ReceiverChannel
	ServerConnChannel
	ClientConnChannel
	Listener
	Process
	Namelist
	AuthInfo
	typeLimit
)

// Namespace is a set of types within which a name means one object. The
// values may be stored on disk, like those of Type.
type Namespace uint8

// The namespaces. A client channel has the name of the server-connection
// channel it reaches, so client channels have a namespace of their own.
const (
	QMgrs Namespace = iota + 1
	Queues
	Topics
	Subscriptions
	Channels
	ClientChannels
	Listeners
	Processes
	Namelists
	AuthInfos
)

// Limits on names, in characters.
const (
	MaxNameLength        = 48  // what the MQI can carry
	MaxChannelNameLength = 20  // likewise, for a channel
	MaxLongNameLength    = 255 // a queue, since OpenWire clients name them freely
	MaxStringLength      = 10240
)

var types = [typeLimit]struct {
	keyword, noun, template string
	namespace               Namespace
	subtype                 int // the value of QueueType or ChannelType
}{
	QMgr:              {"QMGR", "queue manager", "", QMgrs, 0},
	LocalQueue:        {"QLOCAL", "queue", "SYSTEM.DEFAULT.LOCAL.QUEUE", Queues, 1},
	ModelQueue:        {"QMODEL", "queue", DefaultModelQueue, Queues, 2},
	AliasQueue:        {"QALIAS", "queue", "SYSTEM.DEFAULT.ALIAS.QUEUE", Queues, 3},
	RemoteQueue:       {"QREMOTE", "queue", "SYSTEM.DEFAULT.REMOTE.QUEUE", Queues, 6},
	Topic:             {"TOPIC", "topic", "SYSTEM.DEFAULT.TOPIC", Topics, 0},
	Subscription:      {"SUB", "subscription", "", Subscriptions, 0},
	SenderChannel:     {"SDR", "channel", "SYSTEM.DEF.SENDER", Channels, 1},
	ReceiverChannel:   {"RCVR", "channel", "SYSTEM.DEF.RECEIVER", Channels, 3},
	ClientConnChannel: {"CLNTCONN", "channel", "SYSTEM.DEF.CLNTCONN", ClientChannels, 6},
	ServerConnChannel: {"SVRCONN", "channel", "SYSTEM.DEF.SVRCONN", Channels, 7},
	Listener:          {"LISTENER", "listener", "SYSTEM.DEFAULT.LISTENER.TCP", Listeners, 0},
	Process:           {"PROCESS", "process", "SYSTEM.DEFAULT.PROCESS", Processes, 0},
	Namelist:          {"NAMELIST", "namelist", "SYSTEM.DEFAULT.NAMELIST", Namelists, 0},
	AuthInfo:          {"AUTHINFO", "authentication information", DefaultAuthInfo, AuthInfos, 0},
}

// Types returns every type, in order.
func Types() []Type {
	all := make([]Type, 0, typeLimit)
	for t := QMgr; t < typeLimit; t++ {
		all = append(all, t)
	}
	return all
}

// String returns the type's MQSC word, such as QLOCAL or SVRCONN.
func (t Type) String() string { return types[t].keyword }

// Noun returns what a sentence calls the type, such as "queue".
func (t Type) Noun() string { return types[t].noun }

// Namespace returns the namespace that the type's names belong to.
func (t Type) Namespace() Namespace { return types[t].namespace }

// Template returns the name of the object that supplies whatever a new
// definition of this type leaves out. The queue manager and subscriptions
// have none.
func (t Type) Template() string { return types[t].template }

// Subtype returns the type's value of QueueType or ChannelType, or else zero.
func (t Type) Subtype() int { return types[t].subtype }

// IsMessageChannel reports whether t is one end of a channel between queue managers.
func (t Type) IsMessageChannel() bool { return t == SenderChannel || t == ReceiverChannel }

// IsChannel reports whether t is one of the channel types.
func (t Type) IsChannel() bool { return anyChannel.has(t) }

// NameAttr returns the attribute that holds the name of an object of type t.
func (t Type) NameAttr() *Attr { return nameAttrs[t.Namespace()] }

var nameAttrs = [...]*Attr{
	QMgrs: QMgrName, Queues: QueueName, Topics: TopicName, Subscriptions: SubName,
	Channels: ChannelName, ClientChannels: ChannelName, Listeners: ListenerName,
	Processes: ProcessName, Namelists: NamelistName, AuthInfos: AuthInfoName,
}

// CheckName reports why name cannot name an object of type t.
func (t Type) CheckName(name string) error {
	limit, allowed, rule := MaxNameLength, isNameRune, "letters, digits and . / _ %"
	switch {
	case t.IsChannel():
		limit = MaxChannelNameLength
	case t.Namespace() == Queues:
		limit, allowed, rule = MaxLongNameLength, unicode.IsPrint, "printable characters"
	case t == Subscription:
		limit, allowed, rule = MaxStringLength, unicode.IsPrint, "printable characters"
	}
	switch {
	case strings.TrimSpace(name) == "":
		return Errorf(NameError, "the %s needs a name", t.Noun())
	case utf8.RuneCountInString(name) > limit:
		return Errorf(NameError, "a %s name may have at most %d characters", t.Noun(), limit)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !allowed(r) }):
		return Errorf(NameError, "%q cannot name a %s: use only %s", name, t.Noun(), rule)
	}
	return nil
}

func isNameRune(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("./_%", r))
}

// typeSet has one bit for each type.
type typeSet uint32

func (s typeSet) has(t Type) bool { return s&(1<<t) != 0 }

const (
	onQMgr       typeSet = 1 << QMgr
	onLocal      typeSet = 1 << LocalQueue
	onAlias      typeSet = 1 << AliasQueue
	onModel      typeSet = 1 << ModelQueue
	onRemote     typeSet = 1 << RemoteQueue
	onTopic      typeSet = 1 << Topic
	onSub        typeSet = 1 << Subscription
	onSender     typeSet = 1 << SenderChannel
	onReceiver   typeSet = 1 << ReceiverChannel
	onServerConn typeSet = 1 << ServerConnChannel
	onClientConn typeSet = 1 << ClientConnChannel
	onListener   typeSet = 1 << Listener
	onProcess    typeSet = 1 << Process
	onNamelist   typeSet = 1 << Namelist
	onAuthInfo   typeSet = 1 << AuthInfo

	localOrModel   = onLocal | onModel
	clusterable    = onLocal | onAlias | onRemote
	anyQueue       = localOrModel | onAlias | onRemote
	messageChannel = onSender | onReceiver
	serverChannel  = messageChannel | onServerConn
	anyChannel     = serverChannel | onClientConn
	anyObject      = onQMgr | anyQueue | onTopic | onSub | anyChannel | onListener | onProcess | onNamelist | onAuthInfo
)
