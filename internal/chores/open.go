package chores

import (
	"errors"
	"strings"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// OpenQueue opens a queue that a person has named, and explains a wrong name.
// It refuses a model, which would make a queue that ends with the tool and
// takes its messages along.
func OpenQueue(conn *qmgr.Conn, request qmgr.OpenRequest) (*qmgr.Handle, error) {
	m, name := conn.Manager(), request.Queue
	if def, found := m.Lookup(object.Queues, name); found && def.Type == object.ModelQueue {
		return nil, object.Errorf(object.QueueTypeError, "%s is a model queue, which holds no messages", name)
	}
	if name == "" {
		return nil, object.Errorf(object.UnknownObjectName, "the queue's name is empty")
	}
	h, err := conn.Open(request)
	if !errors.Is(err, object.UnknownObjectName) {
		return h, err
	}
	// The commonest cause is that MQSC has put the name in upper case.
	for _, def := range m.Definitions(object.Queues) {
		if strings.EqualFold(def.Name, name) {
			return nil, object.Errorf(object.UnknownObjectName, "queue %s is not defined, but %s is: names are case-sensitive", name, def.Name)
		}
	}
	return nil, object.Errorf(object.UnknownObjectName, `queue %s is not defined: create it in "waybill mqsc" with DEFINE QLOCAL(%s)`, name, auth.Quote(name))
}
