package admin

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

var (
	holderFacts = attrs{
		object.ApplicationTag, object.ProgramType, object.ChannelName, object.ConnectionName, object.UserID, object.Uncommitted,
		object.UnitState, object.UnitType, object.UnitStartDate, object.UnitStartTime, object.BranchID,
	}
	handleFacts = attrs{object.OpenInput, object.OpenOutput, object.OpenBrowse, object.OpenInquire, object.OpenSet, object.HeldCount}

	connView = &view{
		lead:  attrs{object.ConnID, object.ExtendedID, object.ConnInfoType, object.ObjectName, object.ObjectType},
		rest:  slices.Concat(holderFacts, handleFacts, attrs{object.TopicString, object.SubName}),
		brief: true,
	}
)

// holders returns the connections, and a stand-in with a zero id for each
// prepared branch that has outlived its connection.
func (a *Admin) holders() []qmgr.ConnStatus {
	conns := a.core.Connections()
	attached := map[qmgr.XID]bool{}
	for _, conn := range conns {
		for _, u := range conn.Units {
			if u.XID != nil {
				attached[*u.XID] = true
			}
		}
	}
	for _, u := range a.core.InDoubt() {
		if !attached[*u.XID] {
			conns = append(conns, qmgr.ConnStatus{Units: []qmgr.UnitStatus{u}})
		}
	}
	return conns
}

func uncommittedByQueue(conn qmgr.ConnStatus) map[string]int {
	counts := map[string]int{}
	for _, u := range conn.Units {
		for queue, work := range u.Queues {
			counts[queue] += work.Puts + work.Gets
		}
	}
	return counts
}

// connID splits an identifier as MQSC shows it.
func connID(a *object.Attr, id qmgr.ConnID) []Field {
	part := func(b []byte) string { return strings.TrimRight(string(b), "\x00") }
	split := object.ExtendedID.Length
	return []Field{text(a, part(id[split:])), text(object.ExtendedID, part(id[:split]))}
}

// connName returns what CONN( ) calls a connection.
func connName(id qmgr.ConnID) string { return fmt.Sprintf("%X", id[object.ExtendedID.Length:]) }

// hostOf returns a client's address without its port.
func hostOf(client qmgr.Client) string {
	host, _, _ := net.SplitHostPort(client.Address)
	return host
}

// holderFields describes a connection and its oldest unit of work.
func holderFields(conn qmgr.ConnStatus, uncommitted int) []Field {
	var unit qmgr.UnitStatus
	state, kind, branch, program := object.UnitNone, object.UnitOfQMgr, "", object.ProgramOfUser
	if len(conn.Units) > 0 {
		unit, state = conn.Units[0], object.UnitActive
	}
	if unit.Prepared {
		state = object.UnitPrepared
	}
	if xid := unit.XID; xid != nil {
		kind, branch = object.UnitOfXA, fmt.Sprintf("XA_FORMATID[%08X] XA_GTRID[%X] XA_BQUAL[%X]", uint32(xid.Format), xid.Global, xid.Branch)
	}
	if conn.Client.Protocol == qmgr.Internal {
		program = object.ProgramOfQMgr
	}
	return slices.Concat(connID(object.ConnID, conn.ID), stamp(object.UnitStartDate, object.UnitStartTime, unit.Started), []Field{
		text(object.ApplicationTag, cmp.Or(conn.Client.Application, conn.Client.ClientID)),
		number(object.ProgramType, program),
		text(object.ChannelName, conn.Client.Channel),
		text(object.ConnectionName, hostOf(conn.Client)),
		text(object.UserID, conn.Identity.User),
		number(object.Uncommitted, uncommitted),
		number(object.UnitState, state),
		number(object.UnitType, kind),
		text(object.BranchID, branch),
	})
}

func inputMode(access qmgr.Access) int {
	switch {
	case access&qmgr.InputExclusive != 0:
		return object.OpenExclusive
	case access&qmgr.Input != 0:
		return object.OpenShared
	default:
		return object.NotForInput
	}
}

func handleFields(h qmgr.HandleStatus) []Field {
	return []Field{
		number(object.OpenInput, inputMode(h.Access)),
		yesOrNo(object.OpenOutput, h.Access&qmgr.Output != 0),
		yesOrNo(object.OpenBrowse, h.Access&qmgr.Browse != 0),
		yesOrNo(object.OpenInquire, h.Access&qmgr.Inquire != 0),
		yesOrNo(object.OpenSet, h.Access&qmgr.Set != 0),
		number(object.HeldCount, h.Held),
	}
}

func (a *Admin) connections(c *Command) (rows []Row, _ error) {
	wanted := c.number(object.ConnInfoType)
	for _, conn := range a.holders() {
		if !c.matches(connName(conn.ID)) {
			continue
		}
		byQueue, total := uncommittedByQueue(conn), 0
		for _, n := range byQueue {
			total += n
		}
		if wanted != object.InfoOnHandle {
			rows = append(rows, Row{Measured: append(holderFields(conn, total), number(object.ConnInfoType, object.InfoOnConn))})
		}
		if wanted == object.InfoOnConn {
			continue
		}
		for _, h := range conn.Handles {
			kind := object.TargetIsQueue
			if h.Name == "" {
				kind = object.TargetIsTopic
			}
			rows = append(rows, Row{Measured: slices.Concat(holderFields(conn, byQueue[h.Queue]), handleFields(h), []Field{
				number(object.ConnInfoType, object.InfoOnHandle), text(object.ObjectName, h.Name), number(object.ObjectType, kind),
				text(object.TopicString, h.Topic), text(object.SubName, h.Subscription),
			})})
		}
	}
	return rows, nil
}

func (a *Admin) stopConnection(c *Command) ([]Row, error) {
	for _, conn := range a.core.Connections() {
		if !strings.EqualFold(c.Name, connName(conn.ID)) && !strings.EqualFold(c.Name, fmt.Sprintf("%X", conn.ID[:])) {
			continue
		}
		if conn.Client.Protocol == qmgr.Internal {
			return nil, object.Errorf(object.ObjectInUse, "connection %s is the queue manager's own and cannot be stopped", c.Name)
		}
		return nil, a.core.StopConnection(conn.ID)
	}
	return nil, object.Errorf(object.UnknownObjectName, "there is no connection %s; DISPLAY CONN(*) lists them", c.Name)
}
