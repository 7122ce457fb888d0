package object

// Values of the options of security commands, each group on one line.
const (
	RuleAdd, RuleReplace, RuleRemove, RuleRemoveAll   = 2, 1, 3, 4 // RuleAction
	MatchGeneric, MatchRunCheck, MatchExact, MatchAll = 0, 1, 2, 3 // RuleMatch
	MatchProfile, MatchMembership                     = 4, 5       // RecordMatch, with MatchExact

	RefreshAuthorities, RefreshTLS, RefreshConnAuth = 1, 2, 4 // RefreshType
)

// Options of the commands for channel rules and authority records, and what
// their displays show. They have no PCF numbers: PCF reaches them as MQSC.
var (
	RuleProfile = label("CHLAUTH", 0).status("The channel names that the rule covers")
	RuleType    = choice("TYPE", 0, 0, word("ALL", 0), word("BLOCKUSER", 1), word("BLOCKADDR", 2), word("SSLPEERMAP", 3), word("ADDRESSMAP", 4),
		word("USERMAP", 5), word("QMGRMAP", 6)).acts("The kind of rule")
	RuleAction = choice("ACTION", 0, 0, word("ADD", RuleAdd), word("REPLACE", RuleReplace), word("REMOVE", RuleRemove), word("REMOVEALL", RuleRemoveAll)).
			acts("What to do with the rule")
	RuleMatch = choice("MATCH", 0, 0, word("GENERIC", MatchGeneric), word("EXACT", MatchExact), word("ALL", MatchAll), refusedWord("RUNCHECK", MatchRunCheck)).
			acts("How the name picks rules")
	RuleAddress    = text("ADDRESS", 0, 0, 256).acts("The addresses that the rule covers")
	RuleAddresses  = list("ADDRLIST", 0, 0, 256).acts("The addresses to block")
	RuleUsers      = list("USERLIST", 0, 0, 1024).acts("The users to block")
	RuleIssuer     = text("SSLCERTI", 0, 0, 1024).acts("A pattern for the issuer of the certificate")
	RuleClientUser = text("CLNTUSER", 0, 0, 1024).acts("The user who has given its password")
	RuleSource     = choice("USERSRC", 0, 0, word("MAP", 0), word("NOACCESS", 1), word("CHANNEL", 2)).acts("Where the user comes from")
	RuleCheck      = choice("CHCKCLNT", 0, 0, word("ASQMGR", CheckOptional), word("REQDADM", CheckRequiredForAdmins), word("REQUIRED", CheckRequired)).
			acts("Which clients must give a password, besides those that CONNAUTH names")
	RuleWarn   = choice("WARN", 0, 0, no, yes).acts("Whether a block is only logged")
	RuleCustom = text("CUSTOM", 0, 0, 128).refused("Custom settings")

	RecordProfile = text("PROFILE", 0, 0, MaxNameLength).acts("The object names that the record covers")
	RecordObject  = text("OBJNAME", 0, 0, MaxNameLength).acts("The object")
	RecordClass   = text("OBJTYPE", 0, 0, 16).acts("The kind of object")
	RecordUsers   = list("PRINCIPAL", 0, 0, 1024).acts("The users")
	RecordGroups  = list("GROUP", 0, 0, 1024).acts("The groups")
	RecordAdd     = list("AUTHADD", 0, 0, 16).acts("The rights to give")
	RecordRemove  = list("AUTHRMV", 0, 0, 16).acts("The rights to take away")
	RecordMatch   = choice("MATCH", 0, 0, word("PROFILE", MatchProfile), word("EXACT", MatchExact), word("MEMBERSHIP", MatchMembership)).
			acts("How the profile and the user pick records")
	RecordService    = text("SERVCOMP", 0, 0, MaxNameLength).stored("The authorization service, of which there is one")
	RecordEntity     = label("ENTITY", 0).status("The user or group")
	RecordEntityType = choice("ENTTYPE", 0, 0, word("PRINCIPAL", No), word("GROUP", Yes)).status("Which of the two it is")
	RecordRights     = list("AUTHLIST", 0, 0, 16).status("The rights")

	RefreshType = choice("TYPE", 1106, 0, word("AUTHSERV", RefreshAuthorities), word("SSL", RefreshTLS), word("CONNAUTH", RefreshConnAuth)).
			acts("What to read again; all but certificates take effect without it")
)
