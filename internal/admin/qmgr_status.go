package admin

import (
	"slices"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

var qmgrView = &view{
	lead:  attrs{object.QMgrName, object.QMgrState},
	rest:  attrs{object.ConnectionCount, object.CommandServerState, object.InitiatorState, object.StartDate, object.StartTime},
	brief: true,
}

func (a *Admin) qmgrStatus(*Command) ([]Row, error) {
	conns := a.core.Connections()
	commandServer := slices.ContainsFunc(conns, func(conn qmgr.ConnStatus) bool {
		return conn.Client.Protocol == qmgr.Internal && conn.Client.Application == CommandServer
	})
	return []Row{{Object: a.core.Definition(), Measured: append(stamp(object.StartDate, object.StartTime, a.core.Started()),
		number(object.QMgrState, object.ServiceRunning),
		number(object.ConnectionCount, len(conns)),
		serviceState(object.CommandServerState, commandServer),
		serviceState(object.InitiatorState, a.MessageChannels != nil),
	)}}, nil
}

// CommandServer is the application name of the PCF server's connection.
const CommandServer = "command server"

func serviceState(a *object.Attr, running bool) Field {
	if running {
		return number(a, object.ServiceRunning)
	}
	return number(a, object.ServiceStopped)
}

func (*Admin) ping(*Command) ([]Row, error) { return nil, nil }
