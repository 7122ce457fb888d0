package mqwire

import "fmt"

// The protocol levels that this package can lay out.
const (
	MinLevel = 10
	// Level is the highest at which clients send a password that a server can
	// check. From 13 on they scramble it in a way that is not published.
	Level = 12
)

// Capabilities are the three capability bytes, the first in the lowest bits.
type Capabilities uint32

// The capabilities.
const (
	CanConvert Capabilities = 0x02
	CanSplit   Capabilities = 0x04
	// CanCallMQI tells a client from the sending end of a message channel.
	CanCallMQI            Capabilities = 0x20
	CanDistribute         Capabilities = 0x01 << 8
	CanXA                 Capabilities = 0x10 << 8
	CanSPI                Capabilities = 0x40 << 8
	CanMulticast          Capabilities = 0x02 << 16
	CanSeparateProperties Capabilities = 0x04 << 16
	CanMultiplexGets      Capabilities = 0x08 << 16
	CanProtectPasswords   Capabilities = 0x10 << 16
	CanGenerateTags       Capabilities = 0x20 << 16
)

// Objections name the proposed values that an answer has changed.
type Objections uint16

// The objections.
const (
	ObjectToSegmentSize       Objections = 0x04
	ObjectToLevel             Objections = 0x08
	ObjectToMessageSize       Objections = 0x10
	ObjectToHeartbeat         Objections = 0x80
	ObjectToHeaderCompression Objections = 0x01 << 8
	ObjectToDataCompression   Objections = 0x02 << 8
)

// InitialData is a proposal of channel values, or the answer to one. The ends
// exchange it until an answer comes without FlagError.
type InitialData struct {
	Level        uint8
	Capabilities Capabilities
	Refused      Capabilities
	Objections   Objections

	BatchSize        uint16
	MaxSegment       int32
	MaxMessage       int32
	SequenceWrap     int32
	Channel          string
	CCSID            uint16
	QMgr             string
	HeartbeatSeconds int32
	// HeaderCompression and DataCompression are the first choices; 0 is none.
	HeaderCompression uint8
	DataCompression   uint8
	KeyResetBytes     int32
	// Conversations is how many may share the connection; 0 means no sharing.
	Conversations int32
	// Product is four letters and a version, such as MQJM09040500.
	Product string
	QMgrID  string
}

// octetOf codes one byte of a set of flags that is scattered over a structure.
func octetOf[T ~uint16 | ~uint32](c *codec, flags *T, index int) {
	b := uint8(*flags >> (8 * index))
	octet(c, &b)
	*flags = *flags&^(0xFF<<(8*index)) | T(b)<<(8*index)
}

func (d *InitialData) code(c *codec) {
	c.eyecatcher("ID  ")
	octet(c, &d.Level)
	octetOf(c, &d.Capabilities, 0)
	octetOf(c, &d.Refused, 0)
	octetOf(c, &d.Objections, 0)
	c.skip(2)
	c.short(&d.BatchSize)
	word(c, &d.MaxSegment)
	word(c, &d.MaxMessage)
	word(c, &d.SequenceWrap)
	c.text(&d.Channel, 20)
	if c.reading && d.Level < MinLevel {
		return // the rest may be missing, and the level is enough to refuse it
	}
	octetOf(c, &d.Capabilities, 1)
	octetOf(c, &d.Refused, 1)
	c.short(&d.CCSID)
	c.text(&d.QMgr, nameLen)
	word(c, &d.HeartbeatSeconds)
	remaining := uint16(106)
	c.short(&remaining)
	octetOf(c, &d.Objections, 1)
	c.skip(1)
	codeChoices(c, &d.HeaderCompression, 2)
	codeChoices(c, &d.DataCompression, 16)
	c.skip(2)
	word(c, &d.KeyResetBytes)
	word(c, &d.Conversations)
	octetOf(c, &d.Capabilities, 2)
	octetOf(c, &d.Refused, 2)
	c.skip(2 + 3*4) // process, thread and trace ids
	c.text(&d.Product, 12)
	c.text(&d.QMgrID, nameLen)
}

// codeChoices codes the first entry of a list of n, and leaves the rest unused.
func codeChoices(c *codec, first *uint8, n int) {
	octet(c, first)
	for range n - 1 {
		unused := uint8(0xFF)
		octet(c, &unused)
	}
}

// UserID is the operating-system user that a client claims to be. In
// compatibility mode it holds the application's user and password instead.
type UserID struct {
	User     string
	Password string // at most 12 bytes
}

func (u *UserID) code(c *codec) {
	c.eyecatcher("UID ")
	short := u.User
	c.text(&short, 12)
	c.text(&u.Password, 12)
	c.text(&u.User, 64)
	c.skip(40) // a Windows security id
	if u.User == "" {
		u.User = short
	}
}

// Credentials precede a connect. A Status with FlagAccepted and no body answers
// them, and the verdict comes with the connect.
type Credentials struct {
	User     string
	Password string
}

func (cr *Credentials) code(c *codec) {
	const userAndPassword = 1
	c.eyecatcher("CAUT")
	if kind := c.derived(userAndPassword); kind > userAndPassword {
		c.fail("credentials of type %d are not a user and a password", kind)
	}
	user, password := []byte(cr.User), []byte(cr.Password)
	c.derived(len(user))
	c.derived(len(password))
	userLen, passwordLen := c.derived(len(user)), c.derived(len(password))
	c.slice(&user, userLen)
	c.slice(&password, passwordLen)
	cr.User, cr.Password = string(user), string(password)
}

// Status says why a channel is refused or ended.
type Status int32

// The statuses.
const (
	StatusNoChannel          Status = 1
	StatusWrongChannelType   Status = 2
	StatusQMgrUnavailable    Status = 3
	StatusProtocolError      Status = 16
	StatusChannelUnavailable Status = 22
	StatusBadLevel           Status = 242
	StatusNegotiationFailed  Status = 243
)

var statusWords = map[Status]string{
	StatusNoChannel:          "the channel is not defined",
	StatusWrongChannelType:   "the channel is of the wrong type",
	StatusQMgrUnavailable:    "the queue manager is not available",
	StatusProtocolError:      "the protocol was broken",
	StatusChannelUnavailable: "the channel is not available",
	StatusBadLevel:           "the protocol level is not supported",
	StatusNegotiationFailed:  "the ends could not agree on the channel's values",
}

func (s Status) String() string {
	if words, ok := statusWords[s]; ok {
		return words
	}
	return fmt.Sprintf("channel status %d", int32(s))
}

func (s *Status) code(c *codec) {
	c.derived(8)
	word(c, s)
}

// Action is what a SocketAction does to a conversation.
type Action int32

// The actions. The first conversation is number 1 and needs no start.
const (
	StartConversation   Action = 1
	EndConversation     Action = 2
	ConversationStarted Action = 8
)

// SocketAction starts or ends a conversation.
type SocketAction struct {
	Conversation uint32
	Action       Action
}

func (a *SocketAction) code(c *codec) {
	word(c, &a.Conversation)
	c.skip(4) // a request id
	word(c, &a.Action)
	c.skip(8) // thread and trace ids
}
