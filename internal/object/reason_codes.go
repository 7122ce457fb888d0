package object

// Reasons that messaging calls give (MQRC).
const (
	None                        Reason = 0
	AliasBaseQueueTypeError     Reason = 2001
	BackedOut                   Reason = 2003
	BufferLengthError           Reason = 2005
	CharAttrsTooShort           Reason = 2008
	ConnectionBroken            Reason = 2009
	DataLengthError             Reason = 2010
	DynamicQueueNameError       Reason = 2011
	EnvironmentError            Reason = 2012
	ExpiryError                 Reason = 2013
	FeedbackError               Reason = 2014
	GetInhibited                Reason = 2016
	HandleNotAvailable          Reason = 2017
	ConnectionHandleError       Reason = 2018
	ObjectHandleError           Reason = 2019
	InhibitValueError           Reason = 2020
	IntAttrCountTooSmall        Reason = 2022
	SyncpointLimitReached       Reason = 2024
	MaxConnsLimitReached        Reason = 2025
	DescriptorError             Reason = 2026
	MissingReplyToQueue         Reason = 2027
	MessageTypeError            Reason = 2029
	MessageTooBigForQueue       Reason = 2030
	MessageTooBigForQMgr        Reason = 2031
	NoMessageAvailable          Reason = 2033
	NoMessageUnderCursor        Reason = 2034
	NotAuthorized               Reason = 2035
	NotOpenForBrowse            Reason = 2036
	NotOpenForInput             Reason = 2037
	NotOpenForInquire           Reason = 2038
	NotOpenForOutput            Reason = 2039
	NotOpenForSet               Reason = 2040
	ObjectChanged               Reason = 2041
	ObjectInUse                 Reason = 2042
	ObjectTypeError             Reason = 2043
	ObjectDescriptorError       Reason = 2044
	OptionNotValidForType       Reason = 2045
	OptionsError                Reason = 2046
	PersistenceError            Reason = 2047
	PersistentNotAllowed        Reason = 2048
	PriorityExceedsMaximum      Reason = 2049
	PriorityError               Reason = 2050
	PutInhibited                Reason = 2051
	QueueDeleted                Reason = 2052
	QueueFull                   Reason = 2053
	QueueNotEmpty               Reason = 2055
	QueueSpaceNotAvailable      Reason = 2056
	QueueTypeError              Reason = 2057
	QMgrNameError               Reason = 2058
	QMgrNotAvailable            Reason = 2059
	ReportOptionsError          Reason = 2061
	SecurityError               Reason = 2063
	SelectorCountError          Reason = 2065
	SelectorLimitExceeded       Reason = 2066
	AttrSelectorError           Reason = 2067
	SelectorNotForType          Reason = 2068
	StorageNotAvailable         Reason = 2071
	SyncpointNotAvailable       Reason = 2072
	TruncatedMessageAccepted    Reason = 2079
	TruncatedMessageFailed      Reason = 2080
	UnknownAliasBaseQueue       Reason = 2082
	UnknownObjectName           Reason = 2085
	UnknownObjectQMgr           Reason = 2086
	UnknownRemoteQMgr           Reason = 2087
	WaitIntervalError           Reason = 2090
	XmitQueueTypeError          Reason = 2091
	XmitQueueUsageError         Reason = 2092
	NotOpenForPassAll           Reason = 2093
	NotOpenForPassIdentity      Reason = 2094
	NotOpenForSetAll            Reason = 2095
	NotOpenForSetIdentity       Reason = 2096
	ContextHandleError          Reason = 2097
	ContextNotAvailable         Reason = 2098
	ObjectAlreadyExists         Reason = 2100
	ObjectDamaged               Reason = 2101
	ResourceProblem             Reason = 2102
	FormatError                 Reason = 2110
	SourceCCSIDError            Reason = 2111
	TargetCCSIDError            Reason = 2115
	NotConverted                Reason = 2119
	ConvertedMessageTooBig      Reason = 2120
	UnitOfWorkInProgress        Reason = 2128
	MultipleReasons             Reason = 2136
	HeaderError                 Reason = 2142
	ObjectNameError             Reason = 2152
	QMgrQuiescing               Reason = 2161
	QMgrStopping                Reason = 2162
	PutOptionsError             Reason = 2173
	RemoteQueueNameError        Reason = 2184
	GetOptionsError             Reason = 2186
	StorageMediumFull           Reason = 2192
	UnexpectedError             Reason = 2195
	UnknownXmitQueue            Reason = 2196
	UnknownDefaultXmitQueue     Reason = 2197
	ConnectionQuiescing         Reason = 2202
	MessageTooBigForChannel     Reason = 2218
	CallInProgress              Reason = 2219
	PCFHeaderError              Reason = 2235
	IncompleteGroup             Reason = 2241
	MatchOptionsError           Reason = 2247
	MessageFlagsError           Reason = 2249
	MessageSeqNumberError       Reason = 2250
	XQHError                    Reason = 2260
	FunctionNotSupported        Reason = 2298
	RFHError                    Reason = 2334
	TLSInitializationError      Reason = 2393
	RFHFormatError              Reason = 2421
	SubscriptionDescriptorError Reason = 2424
	TopicStringError            Reason = 2425
	NoSubscription              Reason = 2428
	SubscriptionInUse           Reason = 2429
	SubscriptionExists          Reason = 2432
	IdentityMismatch            Reason = 2434
	DurabilityNotAllowed        Reason = 2436
	NoRetainedMessage           Reason = 2437
	SubscriptionNameError       Reason = 2440
	PropertyNameError           Reason = 2442
	SelectorSyntaxError         Reason = 2459
	PropertyNotAvailable        Reason = 2471
	PropertiesTooBig            Reason = 2478
	PublicationFailure          Reason = 2502
	SubscribeInhibited          Reason = 2503
	SelectorAlwaysFalse         Reason = 2504
	TopicNotAlterable           Reason = 2510
	SelectorNotAlterable        Reason = 2524
	ChannelNotAvailable         Reason = 2537
	HostNotAvailable            Reason = 2538
	ChannelConfigError          Reason = 2539
	UnknownChannelName          Reason = 2540
	NoSubscriptionsMatched      Reason = 2550
)

// Reasons that only commands give (MQRCCF).
const (
	PCFTypeError            Reason = 3001
	PCFLengthError          Reason = 3002
	PCFVersionError         Reason = 3003
	PCFParameterCountError  Reason = 3006
	UnknownCommand          Reason = 3007
	CommandFailed           Reason = 3008
	PCFStructureTypeError   Reason = 3013
	PCFIntParameterError    Reason = 3014
	PCFStringParameterError Reason = 3015
	PCFMessageLengthError   Reason = 3016
	ParameterMissing        Reason = 3019
	ChannelTypeError        Reason = 3034
	ChannelStatusNotFound   Reason = 3065
	ParameterSyntaxError    Reason = 3097
	FilterError             Reason = 3150
	NoneFound               Reason = 3200
	ParameterConflict       Reason = 3203
	AttrValueFixed          Reason = 3213
	ListenerStopped         Reason = 3234
	ListenerRunning         Reason = 3249
	ListenerStatusNotFound  Reason = 3250
	TopicStringExists       Reason = 3300
	TopicStringNotFound     Reason = 3308
	ObjectExists            Reason = 4001
	ObjectWrongType         Reason = 4002
	LikeObjectWrongType     Reason = 4003
	ObjectOpen              Reason = 4004
	AttrValueError          Reason = 4005
	NameError               Reason = 4008
	ListenerNotStarted      Reason = 4020
	ChannelInDoubt          Reason = 4025
	ChannelInUse            Reason = 4031
	ChannelNotFound         Reason = 4032
	ChannelDisabled         Reason = 4038
	ChannelNotActive        Reason = 4064
)

var reasons = map[Reason]struct{ identifier, words string }{
	None:                        {"MQRC_NONE", "no error"},
	AliasBaseQueueTypeError:     {"MQRC_ALIAS_BASE_Q_TYPE_ERROR", "the alias points at a kind of object that cannot be its target"},
	BackedOut:                   {"MQRC_BACKED_OUT", "the unit of work was rolled back"},
	BufferLengthError:           {"MQRC_BUFFER_LENGTH_ERROR", "the buffer length is not valid"},
	CharAttrsTooShort:           {"MQRC_CHAR_ATTRS_TOO_SHORT", "the character attributes do not fit the space given"},
	ConnectionBroken:            {"MQRC_CONNECTION_BROKEN", "the connection has ended"},
	DataLengthError:             {"MQRC_DATA_LENGTH_ERROR", "the message is longer than the channel allows"},
	DynamicQueueNameError:       {"MQRC_DYNAMIC_Q_NAME_ERROR", "the name for the dynamic queue is not valid"},
	EnvironmentError:            {"MQRC_ENVIRONMENT_ERROR", "the call cannot be made here"},
	ExpiryError:                 {"MQRC_EXPIRY_ERROR", "the expiry time is not valid"},
	FeedbackError:               {"MQRC_FEEDBACK_ERROR", "the feedback code is not valid"},
	GetInhibited:                {"MQRC_GET_INHIBITED", "gets are disabled"},
	HandleNotAvailable:          {"MQRC_HANDLE_NOT_AVAILABLE", "the connection has too many objects open"},
	ConnectionHandleError:       {"MQRC_HCONN_ERROR", "the connection handle is not valid"},
	ObjectHandleError:           {"MQRC_HOBJ_ERROR", "the object handle is not valid"},
	InhibitValueError:           {"MQRC_INHIBIT_VALUE_ERROR", "the inhibit value is not valid"},
	IntAttrCountTooSmall:        {"MQRC_INT_ATTR_COUNT_TOO_SMALL", "the integer attributes do not fit the space given"},
	SyncpointLimitReached:       {"MQRC_SYNCPOINT_LIMIT_REACHED", "the unit of work holds too many messages"},
	MaxConnsLimitReached:        {"MQRC_MAX_CONNS_LIMIT_REACHED", "there are too many connections"},
	DescriptorError:             {"MQRC_MD_ERROR", "the message descriptor is not valid"},
	MissingReplyToQueue:         {"MQRC_MISSING_REPLY_TO_Q", "the message needs a reply-to queue"},
	MessageTypeError:            {"MQRC_MSG_TYPE_ERROR", "the message type is not valid"},
	MessageTooBigForQueue:       {"MQRC_MSG_TOO_BIG_FOR_Q", "the message is longer than the queue allows"},
	MessageTooBigForQMgr:        {"MQRC_MSG_TOO_BIG_FOR_Q_MGR", "the message is longer than the queue manager allows"},
	NoMessageAvailable:          {"MQRC_NO_MSG_AVAILABLE", "there is no message to get"},
	NoMessageUnderCursor:        {"MQRC_NO_MSG_UNDER_CURSOR", "the browse cursor is not on a message"},
	NotAuthorized:               {"MQRC_NOT_AUTHORIZED", "access is not allowed"},
	NotOpenForBrowse:            {"MQRC_NOT_OPEN_FOR_BROWSE", "the queue was not opened for browsing"},
	NotOpenForInput:             {"MQRC_NOT_OPEN_FOR_INPUT", "the queue was not opened for getting"},
	NotOpenForInquire:           {"MQRC_NOT_OPEN_FOR_INQUIRE", "the object was not opened for inquiring"},
	NotOpenForOutput:            {"MQRC_NOT_OPEN_FOR_OUTPUT", "the object was not opened for putting"},
	NotOpenForSet:               {"MQRC_NOT_OPEN_FOR_SET", "the queue was not opened for setting attributes"},
	ObjectChanged:               {"MQRC_OBJECT_CHANGED", "the definition changed after the object was opened"},
	ObjectInUse:                 {"MQRC_OBJECT_IN_USE", "the object is in use"},
	ObjectTypeError:             {"MQRC_OBJECT_TYPE_ERROR", "the object type is not valid"},
	ObjectDescriptorError:       {"MQRC_OD_ERROR", "the object descriptor is not valid"},
	OptionNotValidForType:       {"MQRC_OPTION_NOT_VALID_FOR_TYPE", "the option does not suit this kind of object"},
	OptionsError:                {"MQRC_OPTIONS_ERROR", "the options are not valid together"},
	PersistenceError:            {"MQRC_PERSISTENCE_ERROR", "the persistence value is not valid"},
	PersistentNotAllowed:        {"MQRC_PERSISTENT_NOT_ALLOWED", "the queue cannot hold persistent messages"},
	PriorityExceedsMaximum:      {"MQRC_PRIORITY_EXCEEDS_MAXIMUM", "the priority is above the highest there is"},
	PriorityError:               {"MQRC_PRIORITY_ERROR", "the priority is not valid"},
	PutInhibited:                {"MQRC_PUT_INHIBITED", "puts are disabled"},
	QueueDeleted:                {"MQRC_Q_DELETED", "the queue has been deleted"},
	QueueFull:                   {"MQRC_Q_FULL", "the queue is full"},
	QueueNotEmpty:               {"MQRC_Q_NOT_EMPTY", "the queue holds messages"},
	QueueSpaceNotAvailable:      {"MQRC_Q_SPACE_NOT_AVAILABLE", "there is no disk space for the message"},
	QueueTypeError:              {"MQRC_Q_TYPE_ERROR", "the queue is of the wrong type"},
	QMgrNameError:               {"MQRC_Q_MGR_NAME_ERROR", "no queue manager of that name is here"},
	QMgrNotAvailable:            {"MQRC_Q_MGR_NOT_AVAILABLE", "the queue manager is not available"},
	ReportOptionsError:          {"MQRC_REPORT_OPTIONS_ERROR", "the report options are not valid"},
	SecurityError:               {"MQRC_SECURITY_ERROR", "the security check could not be made"},
	SelectorCountError:          {"MQRC_SELECTOR_COUNT_ERROR", "the number of attribute selectors is not valid"},
	SelectorLimitExceeded:       {"MQRC_SELECTOR_LIMIT_EXCEEDED", "there are too many attribute selectors"},
	AttrSelectorError:           {"MQRC_SELECTOR_ERROR", "the attribute selector is not known"},
	SelectorNotForType:          {"MQRC_SELECTOR_NOT_FOR_TYPE", "this kind of object lacks the attribute"},
	StorageNotAvailable:         {"MQRC_STORAGE_NOT_AVAILABLE", "there is not enough memory"},
	SyncpointNotAvailable:       {"MQRC_SYNCPOINT_NOT_AVAILABLE", "a unit of work cannot be used here"},
	TruncatedMessageAccepted:    {"MQRC_TRUNCATED_MSG_ACCEPTED", "only the start of the message was returned"},
	TruncatedMessageFailed:      {"MQRC_TRUNCATED_MSG_FAILED", "the message does not fit the buffer and stays on the queue"},
	UnknownAliasBaseQueue:       {"MQRC_UNKNOWN_ALIAS_BASE_Q", "the target of the alias does not exist"},
	UnknownObjectName:           {"MQRC_UNKNOWN_OBJECT_NAME", "no object has that name"},
	UnknownObjectQMgr:           {"MQRC_UNKNOWN_OBJECT_Q_MGR", "the object's queue manager is not known"},
	UnknownRemoteQMgr:           {"MQRC_UNKNOWN_REMOTE_Q_MGR", "there is no route to that queue manager"},
	WaitIntervalError:           {"MQRC_WAIT_INTERVAL_ERROR", "the wait interval is not valid"},
	XmitQueueTypeError:          {"MQRC_XMIT_Q_TYPE_ERROR", "the transmission queue is not a local queue"},
	XmitQueueUsageError:         {"MQRC_XMIT_Q_USAGE_ERROR", "the transmission queue lacks USAGE(XMITQ)"},
	NotOpenForPassAll:           {"MQRC_NOT_OPEN_FOR_PASS_ALL", "the queue was not opened for passing all context"},
	NotOpenForPassIdentity:      {"MQRC_NOT_OPEN_FOR_PASS_IDENT", "the queue was not opened for passing identity context"},
	NotOpenForSetAll:            {"MQRC_NOT_OPEN_FOR_SET_ALL", "the queue was not opened for setting all context"},
	NotOpenForSetIdentity:       {"MQRC_NOT_OPEN_FOR_SET_IDENT", "the queue was not opened for setting identity context"},
	ContextHandleError:          {"MQRC_CONTEXT_HANDLE_ERROR", "the handle given for context is not valid"},
	ContextNotAvailable:         {"MQRC_CONTEXT_NOT_AVAILABLE", "the handle has no context to pass"},
	ObjectAlreadyExists:         {"MQRC_OBJECT_ALREADY_EXISTS", "the dynamic queue exists already"},
	ObjectDamaged:               {"MQRC_OBJECT_DAMAGED", "stored data is damaged"},
	ResourceProblem:             {"MQRC_RESOURCE_PROBLEM", "the queue manager lacks a resource it needs"},
	FormatError:                 {"MQRC_FORMAT_ERROR", "the message's format cannot be converted"},
	SourceCCSIDError:            {"MQRC_SOURCE_CCSID_ERROR", "the message's character set is not supported"},
	TargetCCSIDError:            {"MQRC_TARGET_CCSID_ERROR", "the requested character set is not supported"},
	NotConverted:                {"MQRC_NOT_CONVERTED", "the message was not converted"},
	ConvertedMessageTooBig:      {"MQRC_CONVERTED_MSG_TOO_BIG", "the converted message does not fit the buffer"},
	UnitOfWorkInProgress:        {"MQRC_UOW_IN_PROGRESS", "a unit of work is already open"},
	MultipleReasons:             {"MQRC_MULTIPLE_REASONS", "the destinations failed for different reasons"},
	HeaderError:                 {"MQRC_HEADER_ERROR", "a header in the message is not valid"},
	ObjectNameError:             {"MQRC_OBJECT_NAME_ERROR", "the object name is not valid"},
	QMgrQuiescing:               {"MQRC_Q_MGR_QUIESCING", "the queue manager is about to stop"},
	QMgrStopping:                {"MQRC_Q_MGR_STOPPING", "the queue manager is stopping"},
	PutOptionsError:             {"MQRC_PMO_ERROR", "the put options are not valid"},
	RemoteQueueNameError:        {"MQRC_REMOTE_Q_NAME_ERROR", "the remote queue name is not valid"},
	GetOptionsError:             {"MQRC_GMO_ERROR", "the get options are not valid"},
	StorageMediumFull:           {"MQRC_STORAGE_MEDIUM_FULL", "the disk is full"},
	UnexpectedError:             {"MQRC_UNEXPECTED_ERROR", "something unexpected went wrong"},
	UnknownXmitQueue:            {"MQRC_UNKNOWN_XMIT_Q", "the transmission queue does not exist"},
	UnknownDefaultXmitQueue:     {"MQRC_UNKNOWN_DEF_XMIT_Q", "the default transmission queue does not exist"},
	ConnectionQuiescing:         {"MQRC_CONNECTION_QUIESCING", "the connection is about to end"},
	MessageTooBigForChannel:     {"MQRC_MSG_TOO_BIG_FOR_CHANNEL", "the message is longer than the channel allows"},
	CallInProgress:              {"MQRC_CALL_IN_PROGRESS", "an earlier call has not finished"},
	PCFHeaderError:              {"MQRC_CFH_ERROR", "the PCF header is not valid"},
	IncompleteGroup:             {"MQRC_INCOMPLETE_GROUP", "the message group is not complete"},
	MatchOptionsError:           {"MQRC_MATCH_OPTIONS_ERROR", "the match options are not valid"},
	MessageFlagsError:           {"MQRC_MSG_FLAGS_ERROR", "the message flags are not valid"},
	MessageSeqNumberError:       {"MQRC_MSG_SEQ_NUMBER_ERROR", "the sequence number in the group is not valid"},
	XQHError:                    {"MQRC_XQH_ERROR", "the transmission header is not valid"},
	FunctionNotSupported:        {"MQRC_FUNCTION_NOT_SUPPORTED", "Waybill does not support this"},
	RFHError:                    {"MQRC_RFH_ERROR", "the RFH2 header is not valid"},
	TLSInitializationError:      {"MQRC_SSL_INITIALIZATION_ERROR", "TLS could not be set up"},
	RFHFormatError:              {"MQRC_RFH_FORMAT_ERROR", "a folder in the RFH2 header is not valid"},
	SubscriptionDescriptorError: {"MQRC_SD_ERROR", "the subscription descriptor is not valid"},
	TopicStringError:            {"MQRC_TOPIC_STRING_ERROR", "the topic string is not valid"},
	NoSubscription:              {"MQRC_NO_SUBSCRIPTION", "no subscription has that name"},
	SubscriptionInUse:           {"MQRC_SUBSCRIPTION_IN_USE", "the subscription is in use"},
	SubscriptionExists:          {"MQRC_SUB_ALREADY_EXISTS", "the subscription exists already"},
	IdentityMismatch:            {"MQRC_IDENTITY_MISMATCH", "the subscription belongs to another user"},
	DurabilityNotAllowed:        {"MQRC_DURABILITY_NOT_ALLOWED", "the topic allows no durable subscriptions"},
	NoRetainedMessage:           {"MQRC_NO_RETAINED_MSG", "the topic has no retained publication"},
	SubscriptionNameError:       {"MQRC_SUB_NAME_ERROR", "the subscription name is not valid"},
	PropertyNameError:           {"MQRC_PROPERTY_NAME_ERROR", "the property name is not valid"},
	SelectorSyntaxError:         {"MQRC_SELECTOR_SYNTAX_ERROR", "the selector is not valid"},
	PropertyNotAvailable:        {"MQRC_PROPERTY_NOT_AVAILABLE", "the message lacks that property"},
	PropertiesTooBig:            {"MQRC_PROPERTIES_TOO_BIG", "the properties are longer than the queue manager allows"},
	PublicationFailure:          {"MQRC_PUBLICATION_FAILURE", "a subscriber could not be given the publication"},
	SubscribeInhibited:          {"MQRC_SUB_INHIBITED", "subscribing is disabled"},
	SelectorAlwaysFalse:         {"MQRC_SELECTOR_ALWAYS_FALSE", "the selector can match nothing"},
	TopicNotAlterable:           {"MQRC_TOPIC_NOT_ALTERABLE", "a subscription's topic cannot change"},
	SelectorNotAlterable:        {"MQRC_SELECTOR_NOT_ALTERABLE", "a subscription's selector cannot change"},
	ChannelNotAvailable:         {"MQRC_CHANNEL_NOT_AVAILABLE", "the channel is stopped or has no room for another client"},
	HostNotAvailable:            {"MQRC_HOST_NOT_AVAILABLE", "nothing answers at that address"},
	ChannelConfigError:          {"MQRC_CHANNEL_CONFIG_ERROR", "the two ends of the channel do not agree"},
	UnknownChannelName:          {"MQRC_UNKNOWN_CHANNEL_NAME", "no channel has that name"},
	NoSubscriptionsMatched:      {"MQRC_NO_SUBS_MATCHED", "nobody subscribes to the topic"},
	PCFTypeError:                {"MQRCCF_CFH_TYPE_ERROR", "the message is not a PCF command"},
	PCFLengthError:              {"MQRCCF_CFH_LENGTH_ERROR", "the PCF header has the wrong length"},
	PCFVersionError:             {"MQRCCF_CFH_VERSION_ERROR", "the PCF version is not known"},
	PCFParameterCountError:      {"MQRCCF_CFH_PARM_COUNT_ERROR", "the number of parameters is not valid"},
	UnknownCommand:              {"MQRCCF_CFH_COMMAND_ERROR", "the command is not known"},
	CommandFailed:               {"MQRCCF_COMMAND_FAILED", "the command failed"},
	PCFStructureTypeError:       {"MQRCCF_STRUCTURE_TYPE_ERROR", "a parameter is of an unknown kind"},
	PCFIntParameterError:        {"MQRCCF_CFIN_PARM_ID_ERROR", "the command takes no such integer parameter"},
	PCFStringParameterError:     {"MQRCCF_CFST_PARM_ID_ERROR", "the command takes no such string parameter"},
	PCFMessageLengthError:       {"MQRCCF_MSG_LENGTH_ERROR", "the lengths in the message do not add up"},
	ParameterMissing:            {"MQRCCF_PARM_COUNT_TOO_SMALL", "a required parameter is missing"},
	ChannelTypeError:            {"MQRCCF_CHANNEL_TYPE_ERROR", "the channel is of the wrong type"},
	ChannelStatusNotFound:       {"MQRCCF_CHL_STATUS_NOT_FOUND", "the channel has no status"},
	NoneFound:                   {"MQRCCF_NONE_FOUND", "nothing matches"},
	ListenerRunning:             {"MQRCCF_LISTENER_RUNNING", "the listener is running"},
	ListenerStatusNotFound:      {"MQRCCF_LSTR_STATUS_NOT_FOUND", "the listener has no status"},
	ListenerStopped:             {"MQRCCF_LISTENER_STOPPED", "the listener is not running"},
	ObjectExists:                {"MQRCCF_OBJECT_ALREADY_EXISTS", "the object exists already"},
	ObjectWrongType:             {"MQRCCF_OBJECT_WRONG_TYPE", "an object of another type has that name"},
	LikeObjectWrongType:         {"MQRCCF_LIKE_OBJECT_WRONG_TYPE", "the object to copy is of another type"},
	ObjectOpen:                  {"MQRCCF_OBJECT_OPEN", "the object is open"},
	AttrValueError:              {"MQRCCF_ATTR_VALUE_ERROR", "the value is not valid"},
	NameError:                   {"MQRCCF_OBJECT_NAME_ERROR", "the name is not valid"},
	ChannelInDoubt:              {"MQRCCF_CHANNEL_INDOUBT", "the channel has a batch in doubt"},
	ChannelInUse:                {"MQRCCF_CHANNEL_IN_USE", "the channel is in use"},
	ChannelNotFound:             {"MQRCCF_CHANNEL_NOT_FOUND", "no channel has that name"},
	ChannelNotActive:            {"MQRCCF_CHANNEL_NOT_ACTIVE", "the channel is not active"},
	FilterError:                 {"MQRCCF_FILTER_ERROR", "the filter is not valid"},
	ParameterConflict:           {"MQRCCF_PARM_CONFLICT", "the parameters contradict each other"},
	AttrValueFixed:              {"MQRCCF_ATTR_VALUE_FIXED", "the attribute cannot be changed"},
	ParameterSyntaxError:        {"MQRCCF_PARM_SYNTAX_ERROR", "the command is not written correctly"},
	TopicStringExists:           {"MQRCCF_TOPICSTR_ALREADY_EXISTS", "another topic object has that topic string"},
	TopicStringNotFound:         {"MQRCCF_TOPIC_STRING_NOT_FOUND", "nothing uses that topic string"},
	ListenerNotStarted:          {"MQRCCF_LISTENER_NOT_STARTED", "the listener could not be started"},
	ChannelDisabled:             {"MQRCCF_CHANNEL_DISABLED", "the channel is stopped"},
}
