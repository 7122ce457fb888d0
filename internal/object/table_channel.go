package object

// Values of channel attributes, each group on one line.
const (
	CertificateRequired, CertificateOptional = 0, 1 // ClientCertificate
	SpeedNormal, SpeedFast                   = 1, 2 // NonPersistentSpeed
	TransportTCP                             = 2    // Transport
)

// Attributes of channels.
var (
	ChannelName = text("CHANNEL", 3501, anyChannel, 20).readOnly("The channel's name")
	ChannelType = choice("CHLTYPE", 1511, anyChannel, word("SDR", 1), word("RCVR", 3), word("CLNTCONN", 6), word("SVRCONN", 7),
		refusedWord("SVR", 2), refusedWord("RQSTR", 4), refusedWord("CLUSRCVR", 8), refusedWord("CLUSSDR", 9), refusedWord("MQTT", 10), refusedWord("AMQP", 11)).
		readOnly("The kind of channel, which DEFINE and ALTER must give")
	Transport = choice("TRPTYPE", 1501, anyChannel|onListener, word("TCP", TransportTCP), refusedWord("LU62", 1), refusedWord("NETBIOS", 3), refusedWord("SPX", 4)).
			acts("The network protocol")
	ConnectionName = text("CONNAME", 3506, onSender|onClientConn, 264).acts("The partner's addresses, as host(port), separated by commas")
	LocalAddress   = text("LOCLADDR", 3520, onSender|onClientConn, 48).acts("The address that a sender connects from")
	Heartbeat      = integer("HBINT", 1563, anyChannel, 0, 999_999, 300).acts("Seconds between heartbeats on an idle channel")
	KeepAlive      = integer("KAINT", 1566, anyChannel, 0, 99_999, -1).or(word("AUTO", -1)).stored("Seconds between TCP keep-alives")

	DisconnectInterval  = integer("DISCINT", 1503, onSender|onServerConn, 0, 999_999, 6000).initially(onServerConn, Value{}).acts("Idle seconds before the channel ends; 0 means never")
	SharedConversations = integer("SHARECNV", 1615, onServerConn|onClientConn, 0, unlimited, 10).acts("The most conversations on one socket")
	MaxInstances        = integer("MAXINST", 1618, onServerConn, 0, unlimited, unlimited).acts("The most sockets at once")
	MaxClientInstances  = integer("MAXINSTC", 1619, onServerConn, 0, unlimited, unlimited).acts("The most sockets from one address")

	ClientQMgr       = text("QMNAME", 2015, onClientConn, 48).acts("The queue manager that clients ask for")
	ClientWeight     = integer("CLNTWGHT", 1620, onClientConn, 0, 99, 0).acts("Its share of clients among channels with the same QMNAME")
	Affinity         = choice("AFFINITY", 1621, onClientConn, word("PREFERRED", 1), word("NONE", 0)).acts("Whether a client keeps to the channel it chose first")
	DefaultReconnect = choice("DEFRECON", 1640, onClientConn, no, yes, word("QMGR", 2), word("DISABLED", 3)).acts("Whether clients reconnect when the program does not say")

	BatchSize          = integer("BATCHSZ", 1502, messageChannel, 1, 9999, 50).acts("The most messages in a batch")
	BatchInterval      = integer("BATCHINT", 1564, onSender, 0, unlimited, 0).acts("Milliseconds that a batch waits for more messages")
	BatchLimit         = integer("BATCHLIM", 1624, onSender, 0, 999_999, 5000).acts("Kilobytes that end a batch; 0 means no limit")
	SequenceWrap       = integer("SEQWRAP", 1509, messageChannel, 100, unlimited, unlimited).acts("The highest sequence number; both ends must agree")
	ShortRetries       = integer("SHORTRTY", 1505, onSender, 0, unlimited, 10).acts("Quick attempts to reconnect")
	ShortRetrySeconds  = integer("SHORTTMR", 1504, onSender, 0, unlimited, 60).acts("Seconds between quick attempts")
	LongRetries        = integer("LONGRTY", 1507, onSender, 0, unlimited, unlimited).acts("Slow attempts to reconnect")
	LongRetrySeconds   = integer("LONGTMR", 1506, onSender, 0, unlimited, 1200).acts("Seconds between slow attempts")
	MessageRetries     = integer("MRRTY", 1544, onReceiver, 0, unlimited, 10).acts("Further attempts to put on a full or disabled queue")
	MessageRetryMillis = integer("MRTMR", 1545, onReceiver, 0, unlimited, 1000).acts("Milliseconds between those attempts")
	NonPersistentSpeed = choice("NPMSPEED", 1562, messageChannel, word("FAST", SpeedFast), word("NORMAL", SpeedNormal)).stored("Both values give NORMAL's guarantee")
	ResetSequence      = count("RESETSEQ", 1623).or(no).alsoOn(messageChannel).status("A RESET CHANNEL that awaits the next start")

	MCAUser           = text("MCAUSER", 3527, onReceiver|onServerConn|onSender, 1024).security().acts("The user that the channel runs as")
	ChannelUser       = text("USERID", 3517, onSender|onClientConn, 1024).security().acts("The user that a sender logs in as")
	ChannelPassword   = text("PASSWORD", 3518, onSender|onClientConn, 256).secret().acts("That user's password")
	CipherSpec        = text("SSLCIPH", 3544, anyChannel, 64).security().acts("The TLS cipher; blank means no TLS")
	PeerName          = text("SSLPEER", 3545, anyChannel, 1024).security().acts("A pattern that the partner's certificate must match")
	ClientCertificate = choice("SSLCAUTH", 1568, onReceiver|onServerConn, word("REQUIRED", CertificateRequired), word("OPTIONAL", CertificateOptional)).
				security().acts("Whether a TLS partner must present a certificate")

	// Stopped lives in the definition so that it lasts across restarts.
	Stopped = choice("STOPPED", 993, serverChannel, no, yes).own().readOnly("Whether STOP CHANNEL has disabled it until START CHANNEL")

	ChannelMonitoring = collection("MONCHL", 122, serverChannel, "Level of channel monitoring", levels...)

	HeaderCompression  = choices("COMPHDR", 1575, anyChannel, word("NONE", 0), word("SYSTEM", 8)).stored("Compression of headers; Waybill negotiates none")
	MessageCompression = choices("COMPMSG", 1576, anyChannel, word("NONE", 0), word("RLE", 1), word("ZLIBFAST", 2), word("ZLIBHIGH", 4),
		word("LZ4FAST", 16), word("LZ4HIGH", 32), word("ANY", 0x0FFFFFFF)).stored("Compression of messages; Waybill negotiates none")

	_ = collection("STATCHL", 129, messageChannel, "Statistics messages for channels", levels...)
	_ = integer("BATCHHB", 1567, onSender, 0, 999_999, 0).stored("Milliseconds of silence after which a sender checks its partner before a commit")
	_ = choice("MCATYPE", 1517, onSender, word("PROCESS", 1), word("THREAD", 2)).stored("Whether the channel is a process or a thread")
	_ = text("MCANAME", 3507, onSender, 20).stored("Reserved")
	_ = text("MODENAME", 3503, onSender|onClientConn, 8).stored("LU 6.2 mode")
	_ = text("TPNAME", 3504, onSender|onClientConn, 64).stored("LU 6.2 transaction program")
	_ = text("SCYDATA", 3513, anyChannel, 32).stored("Data for SCYEXIT")
	_ = list("MSGDATA", 3514, messageChannel, 32).stored("Data for MSGEXIT")
	_ = list("SENDDATA", 3515, anyChannel, 32).stored("Data for SENDEXIT")
	_ = list("RCVDATA", 3516, anyChannel, 32).stored("Data for RCVEXIT")
	_ = text("MRDATA", 3535, onReceiver, 32).stored("Data for MREXIT")

	_ = text("SCYEXIT", 3508, anyChannel, 128).security().refused("A security exit")
	_ = list("MSGEXIT", 3509, messageChannel, 128).security().refused("Message exits")
	_ = list("SENDEXIT", 3510, anyChannel, 128).security().refused("Send exits")
	_ = list("RCVEXIT", 3511, anyChannel, 128).security().refused("Receive exits")
	_ = text("MREXIT", 3534, onReceiver, 128).refused("A message retry exit")
	_ = choice("CONVERT", 1515, onSender, no, yes).refused("Conversion by the sender")
	_ = choice("PUTAUT", 1508, onReceiver, word("DEF", 1), word("CTX", 2)).security().refused("Trusting the user named in a message")
)
