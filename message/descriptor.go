package message

import "time"

// Descriptor is the content of an MQMD, with text unpadded and times absolute.
// The backout count belongs to a delivery, not to the message.
type Descriptor struct {
	Report   Report
	Type     Type
	Expires  time.Time // zero means never
	Feedback int32

	Encoding Encoding
	CCSID    CCSID
	Format   Format

	Priority    Priority
	Persistence Persistence

	ID       ID
	CorrelID ID

	ReplyToQueue string
	ReplyToQMgr  string

	UserID           string
	AccountingToken  [32]byte
	ApplIdentityData string

	PutApplType    int32
	PutApplName    string
	PutTime        time.Time
	ApplOriginData string

	GroupID        ID
	SeqNumber      int32
	Offset         int32
	Flags          Flags
	OriginalLength int32
}

// NewDescriptor returns the descriptor of a datagram that takes its priority
// and persistence from the queue.
func NewDescriptor() Descriptor {
	return Descriptor{
		Type:           Datagram,
		Encoding:       BigEndian,
		CCSID:          UTF8,
		Priority:       QueuePriority,
		SeqNumber:      1,
		OriginalLength: -1,
	}
}

// ID is a message, correlation or group id. All zeros means none.
type ID [24]byte

// IsZero reports whether the id is unset.
func (id ID) IsZero() bool { return id == ID{} }

// Type is the role of a message in a conversation.
type Type int32

// The message types.
const (
	Request       Type = 1
	Reply         Type = 2
	ReportMessage Type = 4
	Datagram      Type = 8
)

// Priority runs from 0, the lowest, to MaxPriority.
type Priority int32

// QueuePriority asks for the queue's default priority.
const (
	QueuePriority Priority = -1
	MaxPriority   Priority = 9
)

// Persistence says whether a message survives a restart. Its values are not
// the MQMD's, so that the zero value leaves the choice to the queue.
type Persistence uint8

// The persistence choices.
const (
	QueuePersistence Persistence = iota
	Persistent
	NotPersistent
)

// Format names the kind of data in a body.
type Format string

// The formats that Waybill itself reads or writes.
const (
	FormatNone       Format = ""
	FormatString     Format = "MQSTR"
	FormatRFH2       Format = "MQHRF2"
	FormatDeadLetter Format = "MQDEAD"
	FormatTransmit   Format = "MQXMIT"
	FormatExtension  Format = "MQHMDE"
	FormatAdmin      Format = "MQADMIN"
	FormatTrigger    Format = "MQTRIG"
)

// Encoding gives the byte order of integers, decimals and floats.
type Encoding int32

// The encodings of Java and of x86 programs.
const (
	BigEndian    Encoding = 0x111
	LittleEndian Encoding = 0x222
)

// CCSID identifies a character set.
type CCSID int32

// UTF8 is the queue manager's own character set.
const UTF8 CCSID = 1208

// Flags places a message in a group or among segments.
type Flags int32

// The message flags.
const (
	SegmentationAllowed Flags = 1
	Segment             Flags = 2
	LastSegment         Flags = 4
	InGroup             Flags = 8
	LastInGroup         Flags = 16
)

// Report holds the reports that a sender asks for, and how to make them.
type Report int32

// The report options. For each kind of report, the next higher bit asks for the
// first 100 bytes of the body, and the next two together for all of it.
const (
	ReportPassCorrelID         Report = 0x40
	ReportPassID               Report = 0x80
	ReportArrival              Report = 0x100
	ReportDelivery             Report = 0x800
	ReportPassDiscardAndExpiry Report = 0x4000
	ReportExpiration           Report = 0x200000
	ReportException            Report = 0x1000000
	ReportDiscard              Report = 0x8000000
)
