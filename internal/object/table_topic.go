package object

// Values of topic and subscription attributes, each group on one line. A topic
// attribute may also be FromParent.
const (
	TopicInhibited, TopicAllowed                       = 1, 2    // Publish, Subscribe
	DurableYes, DurableNo                              = 1, 2    // DurableSubscriptions, Durable
	DeliverToAll, DeliverToDurable, DeliverToAvailable = 1, 2, 3 // PersistentDelivery, NonPersistentDelivery
	DeadLettersNo, DeadLettersYes                      = 1, 2    // UseDeadLetterQueue
	DestinationManaged, DestinationProvided            = 1, 2    // DestinationClass
	SubByProgram, SubByAdmin                           = 1, 2    // SubType
	WildcardChar, WildcardTopic                        = 1, 2    // WildcardSchema

	SubPropertiesNone, SubPropertiesCompat, SubPropertiesRFH2, SubPropertiesMessage = 0, 1, 2, 3 // SubProperties
)

var (
	fromParent    = word("ASPARENT", FromParent)
	topicSwitches = []Word{fromParent, word("ENABLED", TopicAllowed), word("DISABLED", TopicInhibited)}
	deliveries    = []Word{fromParent, word("ALL", DeliverToAll), word("ALLDUR", DeliverToDurable), word("ALLAVAIL", DeliverToAvailable)}
	scopes        = []Word{word("ASPARENT", 1), word("ALL", 0), word("QMGR", 4)}
)

// Attributes of topics.
var (
	TopicName   = text("TOPIC", 2092, onTopic, 48).readOnly("The topic object's name")
	TopicType   = choice("TYPE", 208, onTopic, word("LOCAL", 0)).readOnly("Always LOCAL, as there are no clusters")
	TopicString = text("TOPICSTR", 2094, onTopic|onSub, MaxStringLength).acts("The topic string; it cannot be altered")

	Publish               = choice("PUB", 181, onTopic, topicSwitches...).acts("Whether messages may be published")
	Subscribe             = choice("SUB", 182, onTopic, topicSwitches...).acts("Whether programs may subscribe")
	DurableSubscriptions  = choice("DURSUB", 175, onTopic, fromParent, word("YES", DurableYes), word("NO", DurableNo)).acts("Whether subscriptions may be durable")
	DurableModel          = text("MDURMDL", 2096, onTopic, 48).acts("The model for the queues of durable subscriptions")
	NonDurableModel       = text("MNDURMDL", 2097, onTopic, 48).acts("The model for the queues of other subscriptions")
	PersistentDelivery    = choice("PMSGDLV", 195, onTopic, deliveries...).acts("Which subscribers must get a persistent message for its put to succeed")
	NonPersistentDelivery = choice("NPMSGDLV", 196, onTopic, deliveries...).acts("Which subscribers must get a non-persistent message for its put to succeed")
	UseDeadLetterQueue    = choice("USEDLQ", 234, onTopic|messageChannel, word("YES", DeadLettersYes), word("NO", DeadLettersNo), fromParent.only(onTopic)).
				initially(onTopic, Value{Int: FromParent}).acts("Whether a message that cannot be delivered goes to DEADQ")

	_ = choice("PUBSCOPE", 219, onTopic, scopes...).stored("Whether publications reach other queue managers")
	_ = choice("SUBSCOPE", 218, onTopic, scopes...).stored("Whether subscriptions reach other queue managers")
	_ = choice("PROXYSUB", 199, onTopic, word("FIRSTUSE", 2), word("FORCE", 1)).stored("When other queue managers hear of subscriptions")
	_ = choice("CLROUTE", 255, onTopic, word("DIRECT", 0), word("TOPICHOST", 1)).stored("Routing in a cluster")
	_ = choice("MCAST", 176, onTopic, fromParent, word("DISABLED", 2), refusedWord("ENABLED", 1), refusedWord("ONLY", 3)).stored("Multicast")
	_ = text("COMMINFO", 2110, onTopic, 48).stored("Multicast settings")
	_ = choice("WILDCARD", 216, onTopic, word("PASSTHRU", 2), word("BLOCK", 1)).security().refused("Hiding a topic from wider wildcards")
)

// Attributes of subscriptions.
var (
	SubName     = text("SUB", 3152, onSub, MaxStringLength).readOnly("The subscription's name")
	SubID       = binary24("SUBID", 7016, onSub).readOnly("The subscription's identifier")
	SubType     = choice("SUBTYPE", 1289, onSub, word("API", SubByProgram), word("ADMIN", SubByAdmin)).readOnly("Whether a program or a command made it")
	Durable     = choice("DURABLE", 1274, onSub, word("YES", DurableYes), word("NO", DurableNo)).readOnly("Whether it outlasts its subscriber")
	TopicObject = text("TOPICOBJ", 2092, onSub, 48).acts("A topic object whose string goes before TOPICSTR")
	Destination = text("DEST", 3154, onSub, 48).acts("The queue that gets the publications")
	Selector    = text("SELECTOR", 3160, onSub, MaxStringLength).acts("Which publications it takes; it cannot be altered")
	SubUser     = text("SUBUSER", 3156, onSub, 1024).stored("The user who owns it")
	SubUserData = text("USERDATA", 3159, onSub, MaxStringLength).stored("Text for the subscriber's own use")

	DestinationClass    = choice("DESTCLAS", 1273, onSub, word("PROVIDED", DestinationProvided), word("MANAGED", DestinationManaged)).acts("Whether the queue manager supplies the queue")
	DestinationCorrelID = binary24("DESTCORL", 7015, onSub).acts("The correlation id that publications are given")
	WildcardSchema      = choice("WSCHEMA", 1288, onSub, word("TOPIC", WildcardTopic), word("CHAR", WildcardChar)).acts("Which wildcards TOPICSTR uses")
	SubProperties       = choice("PSPROP", 1271, onSub, word("MSGPROP", SubPropertiesMessage), word("NONE", SubPropertiesNone), word("RFH2", SubPropertiesRFH2), refusedWord("COMPAT", SubPropertiesCompat)).
				acts("How publications carry their properties")

	_ = choice("SUBSCOPE", 1275, onSub, word("ALL", 2), word("QMGR", 1)).stored("Whether it reaches other queue managers")
	_ = choice("VARUSER", 1277, onSub, word("ANY", 2), word("FIXED", 1)).security().refused("Limiting a subscription to its first user")
	_ = text("DESTQMGR", 3153, onSub, 48).refused("A destination on another queue manager; use a remote queue")
	_ = integer("EXPIRY", 1244, onSub, 0, unlimited, NoLimit).or(word("UNLIMITED", NoLimit)).refused("Expiry of the subscription")
	_ = integer("PUBPRTY", 1283, onSub, 0, 9, -3).or(word("ASPUB", -3), word("ASQDEF", -1)).refused("Changing the priority of publications")
	_ = choice("REQONLY", 1280, onSub, word("NO", 2), word("YES", 1)).refused("Publications only on request")
	_ = integer("SUBLEVEL", 1307, onSub, 0, 9, 1).refused("Intercepting publications")
	_ = text("PUBAPPID", 3135, onSub, 32).refused("Identity data for publications")
	_ = declare(BytesKind, "PUBACCT", 7010, onSub).ofLength(32).refused("An accounting token for publications")
)

// Inherited lists the attributes in which a topic follows the one above it for
// as long as they have their built-in default.
var Inherited = []*Attr{
	DefaultPersistence, DefaultPriority, DefaultPutResponse, Publish, Subscribe, DurableSubscriptions,
	DurableModel, NonDurableModel, PersistentDelivery, NonPersistentDelivery, UseDeadLetterQueue,
}
