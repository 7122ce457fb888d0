package mqwire

import "github.com/waybillmq/waybill/message"

// GetOptions are the MQGMO options.
type GetOptions int32

// The get options.
const (
	GetWait                  GetOptions = 0x1
	GetSyncpoint             GetOptions = 0x2
	GetNoSyncpoint           GetOptions = 0x4
	GetBrowseFirst           GetOptions = 0x10
	GetBrowseNext            GetOptions = 0x20
	GetAcceptTruncated       GetOptions = 0x40
	GetUnderCursor           GetOptions = 0x100
	GetLock                  GetOptions = 0x200
	GetUnlock                GetOptions = 0x400
	GetBrowseUnderCursor     GetOptions = 0x800
	GetSyncpointIfPersistent GetOptions = 0x1000
	GetFailIfQuiescing       GetOptions = 0x2000
	GetConvert               GetOptions = 0x4000
	GetLogicalOrder          GetOptions = 0x8000
	GetCompleteMessage       GetOptions = 0x10000
	GetAllMessagesAvailable  GetOptions = 0x20000
	GetAllSegmentsAvailable  GetOptions = 0x40000
	GetMarkForHandle         GetOptions = 0x100000
	GetMarkForCooperators    GetOptions = 0x200000
	GetUnmarkForCooperators  GetOptions = 0x400000
	GetUnmarkForHandle       GetOptions = 0x800000
	GetUnmarkedOnly          GetOptions = 0x1000000
	GetPropertiesInRFH2      GetOptions = 0x2000000
	GetNoProperties          GetOptions = 0x4000000
	GetPropertiesInHandle    GetOptions = 0x8000000
	GetPropertiesCompatible  GetOptions = 0x10000000

	GetBrowse = GetBrowseFirst | GetBrowseNext | GetBrowseUnderCursor
)

// MatchOptions are the MQMO options: the fields by which a get selects.
type MatchOptions int32

// The match options.
const (
	MatchID        MatchOptions = 0x1
	MatchCorrelID  MatchOptions = 0x2
	MatchGroupID   MatchOptions = 0x4
	MatchSeqNumber MatchOptions = 0x8
	MatchOffset    MatchOptions = 0x10
	MatchToken     MatchOptions = 0x20
)

// Token names one message on one queue, whatever its ids.
type Token [16]byte

// Unlimited stands for no limit on a wait or on the length of a message.
const Unlimited = -1

// Get is the body of TypeGet and of its reply. Clients send it only on a
// connection without shared conversations.
type Get struct {
	MD           message.MQMD
	Version      int32 // of the MQGMO; 0 writes the highest
	Options      GetOptions
	WaitMillis   int32
	ResolvedName string
	Match        MatchOptions
	Token        Token
	// Length is the caller's room in a request, and the whole length of the
	// message in a reply.
	Length int32
	Data   Data
}

func (g *Get) code(c *codec) {
	c.descriptor(&g.MD)
	c.structure("GMO ", &g.Version, 4)
	word(c, &g.Options)
	word(c, &g.WaitMillis)
	c.skip(8) // signals
	c.text(&g.ResolvedName, nameLen)
	if g.Version == 1 {
		g.Match = MatchID | MatchCorrelID
	} else {
		word(c, &g.Match)
		c.array(placeLetters(g.MD.Flags))
	}
	returned := int32(len(c.data))
	if g.Version >= 3 {
		c.array(g.Token[:])
		returned = c.derived(g.Data.Len())
	}
	if g.Version >= 4 {
		c.skip(12) // a message handle
	}
	word(c, &g.Length)
	if c.reply {
		g.Data.code(c, min(g.Length, returned, int32(len(c.data)-c.offset)))
	}
}

// Request returns what the get asks for, in the terms of a shared connection.
func (g *Get) Request() Request {
	md := &g.MD
	s := Selection{Form: md.Form(), SeqNumber: md.SeqNumber, Offset: md.Offset, Match: g.Match}
	if g.Match&MatchID != 0 {
		s.ID = md.ID
	}
	if g.Match&MatchCorrelID != 0 {
		s.CorrelID = md.CorrelID
	}
	if g.Match&MatchGroupID != 0 {
		s.GroupID = md.GroupID
	}
	if g.Match&MatchToken != 0 {
		s.Token = g.Token
	}
	return Request{MaxLength: g.Length, Options: g.Options, Flags: ForGet, Selection: s}
}

// placeLetters spells the group status, segment status and segmentation.
func placeLetters(flags message.Flags) []byte {
	letters := []byte("    ")
	for _, place := range [...]struct {
		flag   message.Flags
		index  int
		letter byte
	}{
		{message.InGroup, 0, 'G'}, {message.LastInGroup, 0, 'L'},
		{message.Segment, 1, 'S'}, {message.LastSegment, 1, 'L'},
		{message.SegmentationAllowed, 2, 'A'},
	} {
		if flags&place.flag != 0 {
			letters[place.index] = place.letter
		}
	}
	return letters
}
