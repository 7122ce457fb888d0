package object

// Values of command options, each group on one line.
const (
	StopForce, StopQuiesce, StopTerminate   = 0, 1, 2 // StopMode
	OpenForAny, OpenForInput, OpenForOutput = 1, 2, 3 // OpenType
)

// Options of commands. They are parsed like attributes but belong to no object.
var (
	Like         = text("LIKE", 0, 0, MaxStringLength).acts("The object to copy in place of the SYSTEM default")
	Replace      = flag("REPLACE", 1006, 0, No).acts("Whether an existing definition is overwritten")
	Force        = flag("FORCE", 1005, 0, No).stored("Whether to alter an object that is open; Waybill always does")
	Purge        = flag("PURGE", 1007, 0, No).acts("Whether a queue is deleted with its messages")
	IgnoreState  = choice("IGNSTATE", 1423, 0, no, yes).acts("Whether it is a success if there is nothing to do")
	RemoveAuth   = choice("AUTHREC", 1398, 0, yes, no).stored("Whether the object's authority records go with it")
	ChannelTable = choice("CHLTABLE", 1526, 0, word("QMGR", 1), word("CLNTTBL", ClientTable)).acts("Whether the channel is a client's")
	StopMode     = choice("MODE", 1008, 0, word("QUIESCE", StopQuiesce), word("FORCE", StopForce), word("TERMINATE", StopTerminate)).acts("How abruptly a channel stops")
	StopState    = choice("STATUS", 1527, 0, word("STOPPED", ChannelStopped), word("INACTIVE", ChannelInactive)).acts("Whether a stopped channel needs START CHANNEL")
	OpenType     = choice("OPENTYPE", 1023, 0, word("ALL", OpenForAny), word("INPUT", OpenForInput), word("OUTPUT", OpenForOutput)).acts("Which handles count")
	ClearType    = choice("CLTRTYPE", 1305, 0, word("RETAINED", 1)).acts("What to clear from a topic")
	ClearScope   = choice("SCOPE", 1306, 0, word("LOCAL", 1), word("GLOBAL", 2)).stored("Where to clear it")
	ExtendedID   = binary24("EXTCONN", 0, 0).ofLength(16).stored("The part of a connection's identifier that names the queue manager")
	SubKind      = choice("SUBTYPE", 1289, 0, word("USER", -2), word("ALL", -1), word("API", SubByProgram), word("ADMIN", SubByAdmin), word("PROXY", 3)).acts("Which subscriptions to show")
	Durability   = choice("DURABLE", 1274, 0, word("ALL", -1), word("YES", DurableYes), word("NO", DurableNo)).acts("Which subscriptions to show")
)

// ClientTable is the ChannelTable of CLNTCONN channels.
const ClientTable = 2
