package local

import (
	"errors"

	"github.com/waybillmq/waybill/internal/replica"
)

// GroupAction is something to do to a replicated group.
type GroupAction uint8

// The actions.
const (
	ShowGroup GroupAction = iota
	InitGroup
	AddNode
	RemoveNode
)

// GroupRequest asks for an action, on a Node if it adds or removes one.
type GroupRequest struct {
	Action        GroupAction
	Node, Address string
}

var groupCall = defineForNode("group", func(s *session, r GroupRequest) (status replica.Status, err error) {
	switch {
	case s.Node == nil:
		err = errors.New("this queue manager is not replicated: start it with --node and --peers first")
	case r.Action == InitGroup:
		err = s.Node.Init(s.ctx)
	case r.Action == AddNode:
		err = s.Node.Add(s.ctx, r.Node, r.Address)
	case r.Action == RemoveNode:
		err = s.Node.Remove(s.ctx, r.Node)
	default:
		status = s.Node.Status(s.ctx)
	}
	return status, err
})

// Group has the node carry out a request. Only ShowGroup returns a status.
func (c *Client) Group(r GroupRequest) (replica.Status, error) { return groupCall.do(c, r) }
