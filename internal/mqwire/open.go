package mqwire

import "encoding/binary"

// ObjectType is the kind of object that a descriptor names.
type ObjectType int32

// The object types that can be opened.
const (
	ObjectQueue ObjectType = 1
	ObjectQMgr  ObjectType = 5
	ObjectTopic ObjectType = 8
)

// OpenOptions are the MQOO options.
type OpenOptions int32

// The open options.
const (
	OpenInputAsQueue    OpenOptions = 0x1
	OpenInputShared     OpenOptions = 0x2
	OpenInputExclusive  OpenOptions = 0x4
	OpenBrowse          OpenOptions = 0x8
	OpenOutput          OpenOptions = 0x10
	OpenInquire         OpenOptions = 0x20
	OpenSet             OpenOptions = 0x40
	OpenPassIdentity    OpenOptions = 0x100
	OpenPassAll         OpenOptions = 0x200
	OpenSetIdentity     OpenOptions = 0x400
	OpenSetAll          OpenOptions = 0x800
	OpenFailIfQuiescing OpenOptions = 0x2000

	OpenInput = OpenInputAsQueue | OpenInputShared | OpenInputExclusive
)

// CloseOptions are the MQCO options. They are the body of TypeClose.
type CloseOptions int32

// The close options.
const (
	CloseDelete      CloseOptions = 0x1
	CloseDeletePurge CloseOptions = 0x2
	CloseRemoveSub   CloseOptions = 0x8
)

func (o *CloseOptions) code(c *codec) { word(c, o) }

// Object is an MQOD. It opens the body of TypePut1 and of its reply.
type Object struct {
	Version int32 // 0 writes the highest
	Type    ObjectType
	// Name becomes that of the new queue when a model is opened.
	Name        string
	QMgr        string
	DynamicName string

	// Since version 2.
	Records    int32 // of a distribution list
	KnownCount int32

	// Since version 3.
	ResolvedName string
	ResolvedQMgr string

	// Since version 4.
	Topic         VarString
	Selector      VarString
	ResolvedTopic VarString
	ResolvedType  ObjectType
}

func (o *Object) code(c *codec) {
	area := stringArea{start: c.position()}
	c.structure("OD  ", &o.Version, 4)
	word(c, &o.Type)
	c.text(&o.Name, nameLen)
	c.text(&o.QMgr, nameLen)
	c.text(&o.DynamicName, nameLen)
	c.unusedText(12) // an alternate user
	if o.Version >= 2 {
		word(c, &o.Records)
		word(c, &o.KnownCount)
		c.skip(24) // more about a distribution list
	}
	if o.Version >= 3 {
		c.skip(40) // an alternate security id
		c.text(&o.ResolvedName, nameLen)
		c.text(&o.ResolvedQMgr, nameLen)
	}
	if o.Version >= 4 {
		area.field(c, &o.Topic)
		area.field(c, &o.Selector)
		area.field(c, &o.ResolvedTopic)
		word(c, &o.ResolvedType)
		area.finish(c)
	}
}

// Defaults are the attributes of an opened object that a client acts on by
// itself, with the values that an inquiry would give.
type Defaults struct {
	Persistence     int32
	PutResponse     int32
	ReadAhead       int32
	PropertyControl int32
}

func (d *Defaults) code(c *codec) {
	word(c, &d.Persistence)
	word(c, &d.PutResponse)
	word(c, &d.ReadAhead)
	word(c, &d.PropertyControl)
}

// Open is the body of TypeOpen and of its reply.
type Open struct {
	Object   Object
	Options  OpenOptions
	Version  int32 // of the block that holds Defaults; 0 writes the highest
	Defaults Defaults
}

func (o *Open) code(c *codec) {
	o.Object.code(c)
	word(c, &o.Options)
	start := c.position()
	c.structure("FOPA", &o.Version, 2)
	if o.Version == 1 {
		c.derived(28)
		o.Defaults.code(c)
		return
	}
	c.derived(84)
	o.Defaults.code(c)
	appendPolicy(c, start, policyFields(c))
}

// policyFields codes the fields that locate a message protection policy, and
// returns their offset.
func policyFields(c *codec) int {
	c.unusedText(nameLen) // the queue for messages that break the policy
	c.skip(8)
	return c.position() - 8
}

// appendPolicy ends a reply with a policy that protects nothing. Without one,
// the Java client fails the open or searches a policy queue for it.
func appendPolicy(c *codec, start, fields int) {
	if c.reading || !c.reply {
		return
	}
	c.patch(fields, int32(len(c.data)-start))
	c.patch(fields+4, int32(len(noProtection)))
	c.data = append(c.data, noProtection...)
}

// noProtection is big-endian PCF, whatever the byte order of its segment.
var noProtection = func() (pcf []byte) {
	add := func(words ...uint32) {
		for _, w := range words {
			pcf = binary.BigEndian.AppendUint32(pcf, w)
		}
	}
	add(8, 36, 3, 0, 1, 1, 0, 0, 8) // a header for eight parameters
	add(3, 16, 5, 1)
	add(4, 68, 6, 819, nameLen)
	pcf = append(pcf, ("SYSTEM.PROTECTION.ERROR.QUEUE" + blanks)[:nameLen]...)
	for _, parameter := range []uint32{7, 8, 9, 14, 10, 12} {
		add(3, 16, parameter, 0)
	}
	return pcf
}()
