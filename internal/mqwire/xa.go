package mqwire

// XAFlags are the X/Open flags of an XA call.
type XAFlags int32

// The XA flags.
const (
	XAJoin      XAFlags = 0x200000
	XAStartScan XAFlags = 0x1000000
	XAResume    XAFlags = 0x8000000
	XAFail      XAFlags = 0x20000000
	XAOnePhase  XAFlags = 0x40000000
)

// XAResult is an X/Open return code.
type XAResult int32

// The XA results.
const (
	XAOK          XAResult = 0
	XAReadOnly    XAResult = 3
	XARolledBack  XAResult = 100
	XAUnknownXID  XAResult = -4
	XAOutOfOrder  XAResult = -6
	XAUnavailable XAResult = -7
	XADuplicate   XAResult = -8
	XAOutside     XAResult = -9
)

// XACall opens every XA request and reply. An XID follows it in the calls about
// one branch, and a Word with the caller's room in TypeXARecover.
type XACall struct {
	Result          XAResult
	Flags           XAFlags
	ResourceManager int32
}

func (x *XACall) code(c *codec) {
	c.skip(4) // a length, as in Call
	word(c, &x.Result)
	word(c, &x.Flags)
	word(c, &x.ResourceManager)
}

// XID names a branch of a global transaction.
type XID struct {
	Format int32
	Global string
	Branch string
}

const maxXIDPart = 64

func (x *XID) code(c *codec) {
	start := c.position()
	word(c, &x.Format)
	global, branch := []byte(x.Global), []byte(x.Branch)
	globalLen, branchLen := uint8(len(global)), uint8(len(branch))
	octet(c, &globalLen)
	octet(c, &branchLen)
	if globalLen > maxXIDPart || branchLen > maxXIDPart {
		c.fail("the parts of an XID have %d and %d bytes; the limit is %d", globalLen, branchLen, maxXIDPart)
	}
	c.slice(&global, int32(globalLen))
	c.slice(&branch, int32(branchLen))
	x.Global, x.Branch = string(global), string(branch)
	c.align(start)
}

// XIDs follow the XACall in the reply to TypeXARecover.
type XIDs []XID

func (xs *XIDs) code(c *codec) {
	count := int(c.derived(len(*xs)))
	for i := 0; i < count && c.err == nil; i++ {
		if c.reading {
			*xs = append((*xs)[:i], XID{})
		}
		(*xs)[i].code(c)
	}
}
