package object

import "math"

// The attributes in this file belong to no definition. Status commands list
// the ones they show.

func count(name string, number int32) *Attr { return integer(name, number, 0, 0, math.MaxInt, 0) }
func label(name string, number int32) *Attr { return text(name, number, 0, MaxStringLength) }

// Values of status attributes, each group on one line.
const (
	StatusOfQueue, StatusOfHandle           = 1105, 1104       // QueueStatusType
	InfoOnConn, InfoOnHandle, InfoOnAll     = 1111, 1112, 1113 // ConnInfoType
	StatusOfTopic, StatusOfSub, StatusOfPub = 1295, 1296, 1297 // TopicStatusType
	InstanceCurrent, InstanceSaved          = 1011, 1012       // ChannelInstance
	NotForInput, OpenShared, OpenExclusive  = 0, 1, 2          // OpenInput
	UnitNone, UnitActive, UnitPrepared      = 0, 1, 2          // UnitState
	UnitOfQMgr, UnitOfXA                    = 0, 4             // UnitType
	ServiceStopped, ServiceRunning          = 0, 2             // QMgrState, ListenerState, CommandServerState, InitiatorState
	ProgramOfUser, ProgramOfQMgr            = 25, 7            // ProgramType
	ProtocolTLS12, ProtocolTLS13            = 4, 8             // SecurityProtocol
	AgentRunning                            = 3                // AgentState
)

// Values of ChannelState.
const (
	ChannelInactive     = 0
	ChannelBinding      = 1
	ChannelStarting     = 2
	ChannelRunning      = 3
	ChannelStopping     = 4
	ChannelRetrying     = 5
	ChannelStopped      = 6
	ChannelPaused       = 8
	ChannelInitializing = 13
)

// Values of ChannelSubstate.
const (
	SubstateReceive = 300
	SubstateResync  = 500
	SubstateConnect = 1250
	SubstatePut     = 1500
	SubstateGet     = 1600
)

var serviceStates = []Word{word("STOPPED", ServiceStopped), word("STARTING", 1), word("RUNNING", ServiceRunning), word("STOPPING", 3)}

// Status of queues and their handles.
var (
	QueueStatusType = choice("TYPE", 1103, 0, word("QUEUE", StatusOfQueue), word("HANDLE", StatusOfHandle)).status("Whether the queue or its handles are shown")
	Uncommitted     = count("UNCOM", 1027).or(no).status("Puts and gets that await a commit")
	OldestAge       = count("MSGAGE", 1227).status("Age of the oldest message, in seconds")
	LastPutDate     = label("LPUTDATE", 3128).status("Date of the last put")
	LastPutTime     = label("LPUTTIME", 3129).status("Time of the last put")
	LastGetDate     = label("LGETDATE", 3130).status("Date of the last get")
	LastGetTime     = label("LGETTIME", 3131).status("Time of the last get")
	Enqueued        = count("MSGSIN", 37).status("Messages put since the last reset")
	Dequeued        = count("MSGSOUT", 38).status("Messages got since the last reset")
	HighDepth       = count("HIQDEPTH", 36).status("The greater of the depths now and at the last reset")
	SinceReset      = count("RESETINT", 35).status("Seconds since the last reset")

	OpenInput   = choice("INPUT", 1098, 0, word("NO", NotForInput), word("SHARED", OpenShared), word("EXCL", OpenExclusive)).status("Whether the handle may get")
	OpenOutput  = choice("OUTPUT", 1099, 0, no, yes).status("Whether the handle may put")
	OpenSet     = choice("SET", 1100, 0, no, yes).status("Whether the handle may set attributes")
	OpenInquire = choice("INQUIRE", 1101, 0, no, yes).status("Whether the handle may inquire")
	OpenBrowse  = choice("BROWSE", 1102, 0, no, yes).status("Whether the handle may browse")
	HeldCount   = count("HELD", 992).own().status("Messages sent to this holder and not yet settled")
)

// Status of connections.
var (
	ConnID         = binary24("CONN", 7006, 0).ofLength(8).status("The connection's identifier")
	ConnInfoType   = choice("TYPE", 1110, 0, word("CONN", InfoOnConn), word("HANDLE", InfoOnHandle), word("*", InfoOnAll), word("ALL", InfoOnAll)).status("Whether the connection or its handles are shown")
	ApplicationTag = label("APPLTAG", 3058).status("The program's name")
	ProgramType    = choice("APPLTYPE", 1, 0, word("USER", ProgramOfUser), word("SYSTEM", ProgramOfQMgr)).status("Whether the program is a user's or the queue manager's")
	UserID         = label("USERID", 3025).status("The user that the connection runs as")
	UnitState      = choice("UOWSTATE", 1128, 0, word("NONE", UnitNone), word("ACTIVE", UnitActive), word("PREPARED", UnitPrepared)).status("State of the unit of work")
	UnitType       = choice("URTYPE", 1132, 0, word("QMGR", UnitOfQMgr), word("XA", UnitOfXA)).status("Who coordinates the unit of work")
	UnitStartDate  = label("UOWSTDA", 3060).status("Date when the unit of work began")
	UnitStartTime  = label("UOWSTTI", 3061).status("Time when the unit of work began")
	BranchID       = label("EXTURID", 994).own().status("The XA transaction branch, if any")
	ObjectName     = label("OBJNAME", 3046).status("The object that the handle has open")
	ObjectType     = choice("OBJTYPE", 1016, 0, word("QUEUE", 1), word("TOPIC", 8), word("QMGR", 5)).status("The kind of that object")
)

// Status of the queue manager and listeners.
var (
	QMgrState          = choice("STATUS", 1149, 0, word("RUNNING", ServiceRunning), word("STARTING", 1), word("QUIESCING", 3), word("STANDBY", 4)).status("State of the queue manager")
	ConnectionCount    = count("CONNS", 1230).status("Connections")
	InitiatorState     = choice("CHINIT", 1232, 0, serviceStates...).status("State of the channel initiator")
	CommandServerState = choice("CMDSERV", 1233, 0, serviceStates...).status("State of the PCF command server")
	StartDate          = label("STARTDA", 3175).numbered(onListener, 3556).status("Date of starting")
	StartTime          = label("STARTTI", 3176).numbered(onListener, 3557).status("Time of starting")
	ListenerState      = choice("STATUS", 1599, 0, serviceStates...).status("State of the listener")
	ProcessID          = count("PID", 1024).status("The operating system's process id")
)

// Status of topics and subscriptions.
var (
	TopicStatusType = choice("TYPE", 1302, 0, word("TOPIC", StatusOfTopic), word("SUB", StatusOfSub), word("PUB", StatusOfPub)).status("Whether the topic, its subscribers or its publishers are shown")
	AdminTopic      = label("ADMIN", 2105).status("The topic object with this very string, if any")
	Retained        = choice("RETAINED", 1300, 0, no, yes).status("Whether there is a retained publication")
	SubCount        = count("SUBCOUNT", 204).status("Subscriptions")
	PubCount        = count("PUBCOUNT", 215).status("Handles open for publishing")
	ActiveConn      = binary24("ACTCONN", 7006, 0).ofLength(8).status("The connection that is using it, or zeros")
	MessageCount    = count("NUMMSGS", 1290).status("Messages put on its queue since the queue manager started")
	SubLastDate     = label("LMSGDATE", 3168).status("Date of the last of them")
	SubLastTime     = label("LMSGTIME", 3167).status("Time of the last of them")
)

// Status of channels.
var (
	ChannelInstance = choice("CURRENT", 1523, 0, word("CURRENT", InstanceCurrent), word("SAVED", InstanceSaved)).bare().status("Whether this is current or saved status")
	ChannelState    = choice("STATUS", 1527, 0, word("INACTIVE", ChannelInactive), word("BINDING", ChannelBinding), word("STARTING", ChannelStarting),
		word("RUNNING", ChannelRunning), word("STOPPING", ChannelStopping), word("RETRYING", ChannelRetrying), word("STOPPED", ChannelStopped),
		word("PAUSED", ChannelPaused), word("INITIALIZING", ChannelInitializing)).status("State of the channel")
	ChannelSubstate = choice("SUBSTATE", 1609, 0, word("", 0), word("ENDBATCH", 100), word("SEND", 200), word("RECEIVE", SubstateReceive),
		word("RESYNCH", SubstateResync), word("HEARTBEAT", 600), word("NETCONNECT", SubstateConnect), word("SSLHANDSHK", 1300),
		word("MQPUT", SubstatePut), word("MQGET", SubstateGet), word("MQICALL", 1700)).status("What the channel is doing")
	ChannelStartDate = label("CHSTADA", 3529).status("Date of starting")
	ChannelStartTime = label("CHSTATI", 3528).status("Time of starting")
	LastMessageDate  = label("LSTMSGDA", 3525).status("Date of the last message or call")
	LastMessageTime  = label("LSTMSGTI", 3524).status("Time of the last message or call")
	Messages         = count("MSGS", 1534).status("Messages, or a client's calls, since the start")
	BytesSent        = count("BYTSSENT", 1535).status("Bytes sent")
	BytesReceived    = count("BYTSRCVD", 1536).status("Bytes received")
	BuffersSent      = count("BUFSSENT", 1538).status("Segments sent")
	BuffersReceived  = count("BUFSRCVD", 1539).status("Segments received")
	Conversations    = count("CURSHCNV", 1617).status("Conversations on the socket")
	MaxConversations = count("MAXSHCNV", 1616).status("The most conversations agreed for the socket")
	RemoteTag        = label("RAPPLTAG", 3548).status("The partner's program")
	RemoteProduct    = label("RPRODUCT", 3561).status("The partner's product")
	RemoteVersion    = label("RVERSION", 3560).status("The partner's version")
	JobName          = label("JOBNAME", 3530).status("Identifies this instance of the channel")
	AgentState       = choice("MCASTAT", 1542, 0, word("NOT RUNNING", 0), word("RUNNING", AgentRunning)).status("Whether the channel's agent is running")
	StopRequested    = choice("STOPREQ", 1543, 0, no, yes).status("Whether a stop is pending")
	SecurityProtocol = choice("SECPROT", 1645, 0, word("NONE", 0), word("TLSV12", ProtocolTLS12), word("TLSV13", ProtocolTLS13)).status("The TLS version")
	PeerSubject      = label("SSLPEER", 3547).status("Subject of the partner's certificate")
	PeerIssuer       = label("SSLCERTI", 3550).status("Issuer of the partner's certificate")

	InDoubt          = choice("INDOUBT", 1528, 0, no, yes).status("Whether a batch awaits confirmation")
	CurrentLUWID     = label("CURLUWID", 3532).status("Identifier of the current batch")
	CurrentMessages  = count("CURMSGS", 1531).status("Messages in the current batch")
	CurrentSequence  = count("CURSEQNO", 1532).status("Number of the last message sent or received")
	LastLUWID        = label("LSTLUWID", 3531).status("Identifier of the last committed batch")
	LastSequence     = count("LSTSEQNO", 1529).status("Number of the last committed message")
	Batches          = count("BATCHES", 1537).status("Batches since the start")
	ShortRetriesLeft = count("SHORTRTS", 1541).status("Quick attempts left")
	LongRetriesLeft  = count("LONGRTS", 1540).status("Slow attempts left")
)
