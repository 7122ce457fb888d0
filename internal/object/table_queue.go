package object

// Values that several attributes share.
const (
	No, Yes           = 0, 1
	Disabled, Enabled = 0, 1 // but see Allowed

	// InhibitGet and InhibitPut count the other way: GET(ENABLED) is Allowed.
	Allowed, Inhibited = 0, 1

	// AsParent is a topic's DefaultPersistence or DefaultPriority when it
	// follows the topic above. Other attributes use FromParent.
	AsParent   = -1
	FromParent = 0

	// NoLimit is NOLIMIT or UNLIMITED.
	NoLimit = -1

	// LargestMessage is the highest MaxMessageLength.
	LargestMessage = 100 << 20
	// LargestDepth is the highest MaxDepth.
	LargestDepth = unlimited
)

// Values of queue attributes, each group on one line.
const (
	Predefined, PermanentDynamic, TemporaryDynamic = 1, 2, 3 // DefinitionType
	DeliverByPriority, DeliverFIFO                 = 0, 1    // DeliverySequence
	UsageNormal, UsageTransmission                 = 0, 1    // Usage
	InputShared, InputExclusive                    = 2, 4    // DefaultInputOpen
	ResponseSync, ResponseAsync                    = 1, 2    // DefaultPutResponse
	ReadAheadNo, ReadAheadYes, ReadAheadDisabled   = 0, 1, 2 // DEFREADA
	TargetIsQueue, TargetIsTopic                   = 1, 8    // TargetType

	TriggerNone, TriggerFirst, TriggerEvery, TriggerOnDepth = 0, 1, 2, 3 // TriggerType

	PropertiesCompat, PropertiesNone, PropertiesAll, PropertiesForce, PropertiesV6Compat = 0, 1, 2, 3, 4 // PropertyControl
)

// Attributes that several kinds of object have.
var (
	Description = text("DESCR", 2013, anyObject&^onSub, 64).
			numbered(onQMgr, 2014).numbered(onTopic, 2093).numbered(anyChannel, 3502).numbered(onListener, 3555).
			numbered(onProcess, 2011).numbered(onNamelist, 2009).numbered(onAuthInfo, 2046).acts("A description for people")
	AlterationDate = text("ALTDATE", 2027, anyObject, 12).readOnly("Date of the last change")
	AlterationTime = text("ALTTIME", 2028, anyObject, 8).readOnly("Time of the last change")
	CreationDate   = text("CRDATE", 2004, onQMgr|localOrModel|onSub, 12).readOnly("Date of creation")
	CreationTime   = text("CRTIME", 2005, onQMgr|localOrModel|onSub, 8).readOnly("Time of creation")

	MaxMessageLength = integer("MAXMSGL", 13, onQMgr|localOrModel|anyChannel, 0, LargestMessage, 4<<20).
				numbered(anyChannel, 1510).acts("The longest message, in bytes")
	DefaultPersistence = choice("DEFPSIST", 5, anyQueue|onTopic, yes, no, word("ASPARENT", AsParent).only(onTopic)).
				numbered(onTopic, 185).initially(onTopic, Value{Int: AsParent}).acts("Whether a message is persistent when its sender does not say")
	DefaultPriority = integer("DEFPRTY", 6, anyQueue|onTopic, 0, 9, 0).or(word("ASPARENT", AsParent).only(onTopic)).
			initially(onTopic, Value{Int: AsParent}).acts("A message's priority when its sender does not say")
	DefaultPutResponse = choice("DEFPRESP", 184, anyQueue|onTopic, word("SYNC", ResponseSync), word("ASYNC", ResponseAsync), fromParent.only(onTopic)).
				initially(onTopic, Value{Int: FromParent}).acts("Whether a client waits for the result of a put when the program does not say")
	PropertyControl = choice("PROPCTL", 190, localOrModel|onAlias|onSender,
		word("COMPAT", PropertiesCompat), word("NONE", PropertiesNone), word("ALL", PropertiesAll),
		word("FORCE", PropertiesForce).only(anyQueue), word("V6COMPAT", PropertiesV6Compat).only(anyQueue)).
		acts("Whether a reader that does not ask for properties gets them in an RFH2 header")
	TransmissionQueue = text("XMITQ", 2024, onRemote|onSender, 48).numbered(onSender, 3505).acts("The transmission queue")

	_ = integer("CAPEXPRY", 276, anyQueue|onTopic, 1, unlimited, NoLimit).or(word("NOLIMIT", NoLimit), word("ASPARENT", -2).only(onTopic)).
		initially(onTopic, Value{Int: -2}).refused("A cap on expiry times")
	_ = text("CLUSTER", 2029, clusterable|onTopic, 48).refused("Membership of a cluster")
	_ = text("CUSTOM", 2119, onQMgr|anyQueue|onTopic, 128).refused("Settings that have no attribute")
)

// Attributes of queues.
var (
	QueueName = text("QUEUE", 2016, anyQueue, 48).readOnly("The queue's name")
	QueueType = choice("TYPE", 20, anyQueue, word("QLOCAL", 1), word("QMODEL", 2), word("QALIAS", 3), word("QREMOTE", 6)).
			alsoCalled("QTYPE").readOnly("The kind of queue")
	DefinitionType = choice("DEFTYPE", 7, localOrModel, word("PREDEFINED", Predefined).only(onLocal), word("PERMDYN", PermanentDynamic), word("TEMPDYN", TemporaryDynamic)).
			initially(onModel, Value{Int: TemporaryDynamic}).acts("Whether queues made from a model outlast their creator; fixed on a local queue")

	MaxDepth         = integer("MAXDEPTH", 15, localOrModel, 0, LargestDepth, 5000).acts("The most messages the queue holds")
	InhibitGet       = choice("GET", 9, localOrModel|onAlias, word("ENABLED", Allowed), word("DISABLED", Inhibited)).acts("Whether messages may be got")
	InhibitPut       = choice("PUT", 10, anyQueue, word("ENABLED", Allowed), word("DISABLED", Inhibited)).acts("Whether messages may be put")
	DeliverySequence = choice("MSGDLVSQ", 16, localOrModel, word("PRIORITY", DeliverByPriority), word("FIFO", DeliverFIFO)).acts("The order of delivery")
	Usage            = choice("USAGE", 12, localOrModel, word("NORMAL", UsageNormal), word("XMITQ", UsageTransmission)).acts("Whether this is a transmission queue")
	Shareable        = flag("SHARE", 23, localOrModel, Yes).acts("Whether several programs may get at once")
	DefaultInputOpen = choice("DEFSOPT", 4, localOrModel, word("SHARED", InputShared), word("EXCL", InputExclusive)).acts("Whether a reader shares the queue when it does not say")
	_                = choice("DEFREADA", 188, localOrModel|onAlias, no, yes, word("DISABLED", ReadAheadDisabled)).stored("Whether IBM's client reads ahead; on a queue Waybill never lets it, as closing would lose messages")
	TargetClient     = integer("TARGCLNT", 990, localOrModel|onAlias, 0, 1, 0).own().acts("Another spelling of PROPCTL: 1 is NONE and 0 is COMPAT")

	TriggerControl  = flag("TRIGGER", 24, localOrModel, No).acts("Whether arriving messages cause trigger messages")
	TriggerType     = choice("TRIGTYPE", 28, localOrModel, word("FIRST", TriggerFirst), word("EVERY", TriggerEvery), word("DEPTH", TriggerOnDepth), word("NONE", TriggerNone)).acts("Which messages cause a trigger")
	TriggerDepth    = integer("TRIGDPTH", 29, localOrModel, 1, unlimited, 1).acts("The depth that causes a DEPTH trigger")
	TriggerPriority = integer("TRIGMPRI", 26, localOrModel, 0, 9, 0).acts("The lowest priority that counts towards a trigger")
	TriggerData     = text("TRIGDATA", 2023, localOrModel, 64).acts("Text for the trigger message; on a transmission queue, the channel to start")
	InitiationQueue = text("INITQ", 2008, localOrModel, 48).acts("Where trigger messages go")

	Target     = text("TARGET", 2002, onAlias, 48).alsoCalled("TARGQ").acts("The queue or topic object that the alias stands for")
	TargetType = choice("TARGTYPE", 193, onAlias, word("QUEUE", TargetIsQueue), word("TOPIC", TargetIsTopic)).acts("Whether TARGET is a queue or a topic")
	RemoteName = text("RNAME", 2018, onRemote, 48).acts("The queue's name at the other queue manager")
	RemoteQMgr = text("RQMNAME", 2017, onRemote, 48).acts("The other queue manager")

	CurrentDepth = count("CURDEPTH", 3).alsoOn(onLocal).status("Messages on the queue, uncommitted puts included")
	InputCount   = count("IPPROCS", 17).alsoOn(onLocal).status("Handles open for getting")
	OutputCount  = count("OPPROCS", 18).alsoOn(onLocal).status("Handles open for putting")

	QueueMonitoring = collection("MONQ", 123, localOrModel, "Level of queue monitoring; Waybill always monitors", levels...)

	_ = integer("BOTHRESH", 22, localOrModel, 0, unlimited, 0).acts("The backouts after which a JMS client moves a message to BOQNAME")
	_ = text("BOQNAME", 2019, localOrModel, 48).acts("Where a JMS client moves a message that reached BOTHRESH")
	_ = collection("STATQ", 128, localOrModel, "Statistics messages for queues", off, word("ON", 1))
	_ = collection("ACCTQ", 134, localOrModel, "Accounting messages for queues", off, word("ON", 1))
	_ = flag("HARDENBO", 8, localOrModel, Yes).stored("Whether backout counts survive a restart; in Waybill they always do")
	_ = choice("NPMCLASS", 78, localOrModel, word("NORMAL", 0), word("HIGH", 10)).refused("Keeping non-persistent messages across a clean restart")
	_ = choice("DISTL", 34, localOrModel|onQMgr, no, yes).stored("Whether distribution lists are supported")
	_ = integer("RETINTVL", 21, localOrModel, 0, unlimited, unlimited).stored("Hours for which the queue is needed, for housekeeping tools")
	_ = integer("MAXFSIZE", 274, localOrModel, 20, 267_386_880, -1).or(word("DEFAULT", -1)).stored("Size of the queue's file, in megabytes; Waybill has one journal")
	_ = integer("QDEPTHHI", 40, localOrModel, 0, 100, 80).stored("The percentage of MAXDEPTH that counts as high")
	_ = integer("QDEPTHLO", 41, localOrModel, 0, 100, 20).stored("The percentage of MAXDEPTH that counts as low")
	_ = event("QDPMAXEV", 42, localOrModel, "a full queue").initially(localOrModel, Value{Int: Enabled})
	_ = event("QDPHIEV", 43, localOrModel, "high depth")
	_ = event("QDPLOEV", 44, localOrModel, "low depth")
	_ = integer("QSVCINT", 54, localOrModel, 0, unlimited, unlimited).stored("The service interval, in milliseconds")
	_ = choice("QSVCIEV", 46, localOrModel, word("NONE", 0), word("HIGH", 1), word("OK", 2)).stored("Events for the service interval")
	_ = choice("IMGRCOVQ", 272, localOrModel|onQMgr, yes, no, word("QMGR", 2).only(localOrModel)).initially(localOrModel, Value{Int: 2}).stored("Media recovery of queues")
	_ = choice("DEFBIND", 61, clusterable, word("OPEN", 0), word("NOTFIXED", 1), word("GROUP", 2)).stored("When a cluster picks an instance")
	_ = integer("CLWLPRTY", 96, clusterable, 0, 9, 0).stored("Priority in a cluster")
	_ = integer("CLWLRANK", 95, clusterable, 0, 9, 0).stored("Rank in a cluster")
	_ = choice("CLWLUSEQ", 98, onLocal|onQMgr, word("LOCAL", 0), word("ANY", 1), asQMgr.only(onLocal)).initially(onLocal, Value{Int: asQMgr.Value}).stored("Whether a cluster prefers the local instance")
	_ = choice("OTELTRAC", 278, anyQueue|onQMgr, word("OFF", 1), word("ON", 2), word("QMGR", 0).only(anyQueue), word("NONE", 3).only(onQMgr)).initially(anyQueue, Value{}).stored("OpenTelemetry tracing")
	_ = choice("OTELPCTL", 279, anyQueue|onQMgr, word("MANUAL", 1), word("AUTO", 2), word("QMGR", 0).only(anyQueue)).initially(anyQueue, Value{}).stored("Passing on of OpenTelemetry context")
	_ = choice("STRMQOS", 275, localOrModel, word("BESTEF", 0), word("MUSTDUP", 1)).stored("Whether a failed copy to STREAMQ fails the put")
	_ = text("STREAMQ", 2138, localOrModel, 48).refused("A queue that gets a copy of each message")
	_ = text("CLUSNL", 2030, clusterable, 48).refused("Membership of several clusters")
	_ = text("CLCHNAME", 2124, localOrModel, 20).refused("The cluster channels that use this transmission queue")
	_ = choice("SCOPE", 45, clusterable, word("QMGR", 1), word("CELL", 2)).refused("Listing in a cell directory")
)
