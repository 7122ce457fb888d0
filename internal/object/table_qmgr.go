package object

// Values of queue manager and security attributes, each group on one line.
const (
	AnonymousLoopback, AnonymousDisabled, AnonymousEnabled = 0, 1, 2 // Anonymous

	CheckOptional, CheckNone, CheckRequiredForAdmins, CheckRequired = 0, 1, 2, 3 // CheckClient

	ControlQMgr, ControlStartOnly, ControlManual = 0, 1, 2 // ListenerControl
)

// Attributes of the queue manager.
var (
	QMgrName        = text("QMNAME", 2015, onQMgr, 48).readOnly("The queue manager's name")
	QMgrID          = text("QMID", 2032, onQMgr, 48).readOnly("The name and time of creation, which tell it from others of that name")
	CCSID           = integer("CCSID", 2, onQMgr, 1, 65535, 1208).refused("A character set for names other than UTF-8")
	MaxPriority     = integer("MAXPRTY", 14, onQMgr, 0, 9, 9).readOnly("The highest message priority")
	DeadLetterQueue = text("DEADQ", 2006, onQMgr, 48).acts("Where messages go that cannot be delivered")

	DefaultTransmissionQueue = text("DEFXMITQ", 2025, onQMgr, 48).acts("The transmission queue for queue managers with no other route")
	MaxUncommitted           = integer("MAXUMSGS", 33, onQMgr, 1, unlimited, 10000).acts("The most messages in one unit of work of an MQ client")
	MaxHandles               = integer("MAXHANDS", 11, onQMgr, 0, unlimited, 256).acts("The most objects that one MQ connection may have open")
	MaxPropertiesLength      = integer("MAXPROPL", 192, onQMgr, 0, LargestMessage, NoLimit).or(word("NOLIMIT", NoLimit)).acts("The most bytes of properties in a message")
	TriggerInterval          = integer("TRIGINT", 25, onQMgr, 0, unlimited, unlimited).acts("Milliseconds after which a FIRST trigger may fire again")

	Anonymous = choice("ANONYMOUS", 991, onQMgr, word("LOOPBACK", AnonymousLoopback), word("DISABLED", AnonymousDisabled), word("ENABLED", AnonymousEnabled)).
			own().security().acts("Where clients get in without authenticating")
	ChannelAuth    = choice("CHLAUTH", 248, onQMgr, enabled, disabled).security().acts("Whether channel authentication rules apply")
	ConnectionAuth = text("CONNAUTH", 2125, onQMgr, 48).security().acts("The AUTHINFO object that says when passwords are checked")
	KeyRepository  = text("SSLKEYR", 2049, onQMgr, 256).security().acts("Where the certificates and keys are")
	CertLabel      = text("CERTLABL", 2121, onQMgr|anyChannel, 64).security().acts("Which certificate to present")

	_ = integer("CMDLEVEL", 31, onQMgr, 0, unlimited, 940).readOnly("The level of commands that clients may assume")
	_ = choice("PLATFORM", 32, onQMgr, word("UNIX", 3)).readOnly("The dialect of commands; the same on every operating system")
	_ = text("COMMANDQ", 2003, onQMgr, 48).initially(onQMgr, Value{Text: CommandQueue}).readOnly("The queue for PCF commands")
	_ = text("VERSION", 2120, onQMgr, 8).initially(onQMgr, Value{Text: "09040000"}).readOnly("CMDLEVEL as a version; not Waybill's own version")
	_ = choice("SYNCPT", 30, onQMgr, word("AVAILABLE", 1)).readOnly("Units of work are available")
	_ = choice("ADVCAP", 273, onQMgr, disabled, enabled).readOnly("Whether IBM's Advanced features are present")

	_ = event("AUTHOREV", 47, onQMgr, "refused access")
	_ = event("INHIBTEV", 48, onQMgr, "disabled gets and puts")
	_ = event("LOCALEV", 49, onQMgr, "local errors")
	_ = event("REMOTEEV", 50, onQMgr, "routing errors")
	_ = event("CONFIGEV", 51, onQMgr, "changed definitions")
	_ = event("STRSTPEV", 52, onQMgr, "starting and stopping")
	_ = event("PERFMEV", 53, onQMgr, "depth and service intervals")
	_ = event("CHADEV", 56, onQMgr, "channels defined automatically")
	_ = event("CHLEV", 73, onQMgr, "channels", word("EXCEPTION", 2))
	_ = event("SSLEV", 75, onQMgr, "TLS errors")
	_ = event("LOGGEREV", 94, onQMgr, "log extents")
	_ = event("CMDEV", 99, onQMgr, "commands", word("NODISPLAY", 3))
	_ = choice("ACCTCONO", 136, onQMgr, disabled, enabled).stored("Whether programs may override accounting")
	_ = integer("ACCTINT", 135, onQMgr, 1, 604800, 1800).stored("Seconds between accounting messages")
	_ = choice("ACCTMQI", 133, onQMgr, off, word("ON", 1)).stored("Accounting messages for calls")
	_ = choice("ACTIVREC", 138, onQMgr, word("MSG", 2), word("QUEUE", 1), disabled).stored("Where activity reports go")
	_ = choice("ROUTEREC", 137, onQMgr, word("MSG", 2), word("QUEUE", 1), disabled).stored("Where trace-route replies go")
	_ = choice("ACTVCONO", 239, onQMgr, disabled, enabled).stored("Whether programs may override activity trace")
	_ = choice("ACTVTRC", 240, onQMgr, off, word("ON", 1)).stored("Activity trace")
	_ = integer("STATINT", 131, onQMgr, 1, 604800, 1800).stored("Seconds between statistics messages")
	_ = choice("STATMQI", 127, onQMgr, off, word("ON", 1)).stored("Statistics messages for calls")
	_ = choice("STATACLS", 130, onQMgr, asQMgr).or(levels...).stored("Statistics for cluster senders")
	_ = choice("MONACLS", 124, onQMgr, asQMgr).or(levels...).stored("Monitoring of cluster senders")
	_ = integer("CLWLLEN", 58, onQMgr, 0, unlimited, 100).stored("Bytes passed to a cluster workload exit")
	_ = integer("CLWLMRUC", 97, onQMgr, 1, unlimited, unlimited).stored("The most cluster channels in use")
	_ = text("CLWLDATA", 2034, onQMgr, 32).stored("Data for a cluster workload exit")
	_ = choice("DEFCLXQ", 250, onQMgr, word("SCTQ", 0), word("CHANNEL", 1)).stored("Transmission queues of cluster senders")
	_ = choice("PSCLUS", 249, onQMgr, enabled, disabled).stored("Publishing across a cluster")
	_ = integer("EXPRYINT", 39, onQMgr, 1, 99_999_999, 0).or(off).stored("Seconds between scans for expired messages")
	_ = integer("IMGINTVL", 269, onQMgr, 1, unlimited, 60).or(off).stored("Minutes between media images")
	_ = integer("IMGLOGLN", 270, onQMgr, 1, unlimited, 0).or(off).stored("Megabytes of log between media images")
	_ = choice("IMGRCOVO", 271, onQMgr, yes, no).stored("Media recovery of objects")
	_ = choice("IMGSCHED", 268, onQMgr, word("MANUAL", 0), word("AUTO", 1)).stored("Who takes media images")
	_ = choice("IPADDRV", 93, onQMgr, word("IPV4", 0), word("IPV6", 1)).stored("The preferred IP version")
	_ = integer("MARKINT", 68, onQMgr, 0, unlimited, 5000).or(word("NOLIMIT", NoLimit)).stored("Milliseconds that a browsed message stays marked")
	_ = integer("PSRTYCNT", 206, onQMgr, 0, unlimited, 5).stored("Retries of a queued publish command")
	_ = choice("PSNPMSG", 203, onQMgr, word("DISCARD", 2), word("KEEP", 3)).stored("Undelivered queued publish commands")
	_ = choice("PSNPRES", 205, onQMgr, word("NORMAL", 0), word("SAFE", 1), word("DISCARD", 2), word("KEEP", 3)).stored("Undelivered replies to queued publish commands")
	_ = choice("PSSYNCPT", 207, onQMgr, word("IFPER", 1), word("YES", 0)).stored("Syncpoint for queued publish commands")
	_ = integer("TREELIFE", 183, onQMgr, 0, 604000, 1800).stored("Seconds that an unused topic is remembered")
	_ = choice("REVDNS", 254, onQMgr, word("ENABLED", 0), word("DISABLED", 1)).stored("Looking up host names; Waybill never does")
	_ = choice("SCHINIT", 119, onQMgr, word("QMGR", ControlQMgr), word("MANUAL", ControlManual)).stored("Starting of the channel initiator, which always runs")
	_ = choice("SCMDSERV", 120, onQMgr, word("QMGR", ControlQMgr), word("MANUAL", ControlManual)).security().refused("A command server that is started by hand")
	_ = integer("SSLRKEYC", 76, onQMgr, 0, unlimited, 0).stored("Bytes between TLS key changes")
	_ = choice("CERTVPOL", 252, onQMgr, word("ANY", 0), word("RFC5280", 1), refusedWord("NONE", 2)).security().stored("The rules for validating certificates")

	_ = choice("PSMODE", 187, onQMgr, word("ENABLED", 2), word("COMPAT", 1), refusedWord("DISABLED", 0)).stored("Publish and subscribe, which is always on")
	_ = choice("CHAD", 55, onQMgr, disabled, enabled).security().refused("Defining channels automatically")
	_ = text("CHADEXIT", 2026, onQMgr, 128).security().refused("An exit that defines channels")
	_ = text("CLWLEXIT", 2033, onQMgr, 128).refused("A cluster workload exit")
	_ = text("REPOS", 2035, onQMgr, 48).refused("Being a cluster's repository")
	_ = text("REPOSNL", 2036, onQMgr, 48).refused("Being the repository of several clusters")
	_ = text("PARENT", 2102, onQMgr, 48).refused("A publish and subscribe hierarchy")
	_ = text("SSLCRLNL", 2050, onQMgr, 48).security().refused("Checking for revoked certificates")
	_ = text("SSLCRYP", 2051, onQMgr, 256).secret().refused("Cryptographic hardware")
	_ = text("KEYRPWD", 2055, onQMgr, 256).secret().refused("A password for the key repository")
	_ = text("INITKEY", 2054, onQMgr, 256).secret().refused("A key that protects stored passwords")
	_ = choice("SSLFIPS", 92, onQMgr, no, yes).security().refused("FIPS mode")
	_ = choices("SUITEB", 247, onQMgr, word("NONE", 1), word("128_BIT", 2), word("192_BIT", 4)).security().refused("Suite B mode")
)

// Attributes of authentication information.
var (
	AuthInfoName = text("AUTHINFO", 2045, onAuthInfo, 48).readOnly("The object's name")
	AuthType     = choice("AUTHTYPE", 66, onAuthInfo, word("IDPWOS", 3), refusedWord("IDPWLDAP", 4), refusedWord("CRLLDAP", 1), refusedWord("OCSP", 2)).
			security().acts("Where passwords are checked; IDPWOS means Waybill's own users")
	CheckClient  = choice("CHCKCLNT", 258, onAuthInfo, word("REQDADM", CheckRequiredForAdmins)).or(checks...).security().acts("Which clients must give a password")
	AdoptContext = choice("ADOPTCTX", 260, onAuthInfo, yes, no).security().acts("Whether a client runs as the user whose password it gave")
	FailDelay    = integer("FAILDLAY", 259, onAuthInfo, 0, 60, 1).security().acts("Seconds before a failed login is answered")

	checks = []Word{word("OPTIONAL", CheckOptional), word("NONE", CheckNone), word("REQUIRED", CheckRequired)}

	_ = choice("CHCKLOCL", 257, onAuthInfo, checks...).or(word("REQDADM", CheckRequiredForAdmins)).stored("Passwords of programs in bindings mode, which Waybill lacks")
	_ = choice("AUTHENMD", 266, onAuthInfo, word("OS", 0), refusedWord("PAM", 1)).security().stored("How passwords are checked")
)

// Attributes of listeners, processes and namelists.
var (
	ListenerName    = text("LISTENER", 3554, onListener, 48).readOnly("The listener's name")
	Port            = integer("PORT", 1522, onListener, 0, 65535, 0).acts("The TCP port; 0 means 1414")
	IPAddress       = text("IPADDR", 3552, onListener, 264).acts("The address to listen on; blank means that of --bind")
	ListenerControl = choice("CONTROL", 1601, onListener, word("MANUAL", ControlManual), word("QMGR", ControlQMgr), word("STARTONLY", ControlStartOnly)).
			acts("Whether it starts with the queue manager")
	Backlog = integer("BACKLOG", 1602, onListener, 0, unlimited, 0).stored("Connections that may wait to be accepted")

	ProcessName     = text("PROCESS", 2012, onProcess, 48).readOnly("The process's name")
	TriggerProcess  = text("PROCESS", 2012, localOrModel, 48).acts("The process that trigger messages describe")
	ApplicationID   = text("APPLICID", 2001, onProcess, 256).acts("The program that a trigger monitor should start")
	EnvironmentData = text("ENVRDATA", 2007, onProcess, 128).acts("Environment text for the trigger message")
	UserData        = text("USERDATA", 2021, onProcess, 128).acts("User text for the trigger message")
	ApplicationType = integer("APPLTYPE", 1, onProcess, 65536, unlimited, 6).
			or(word("UNIX", 6), word("DEF", 6), word("CICS", 1), word("MVS", 2), word("IMS", 3), word("OS2", 4), word("DOS", 5), word("OS400", 8),
			word("WINDOWS", 9), word("WINDOWSNT", 11), word("VMS", 12), word("NSK", 13), word("NOTESAGENT", 22), word("JAVA", 28)).
		acts("The kind of program, for the trigger message")

	NamelistName = text("NAMELIST", 2010, onNamelist, 48).readOnly("The namelist's name")
	Names        = list("NAMES", 2020, onNamelist, 48).acts("The names")
	NameCount    = integer("NAMCOUNT", 19, onNamelist, 0, MaxListLength, 0).readOnly("How many names there are")
)
