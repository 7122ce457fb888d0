package admin

import (
	"crypto/tls"
	"slices"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// runnableChannel returns the channel that START or STOP names.
func (a *Admin) runnableChannel(in catalog, c *Command) (object.Definition, error) {
	d, err := lookup(in, c.Name, object.ServerConnChannel, object.SenderChannel, object.ReceiverChannel)
	if err == nil && d.Type != object.ServerConnChannel && a.MessageChannels == nil {
		err = object.Errorf(object.FunctionNotSupported, "Waybill does not support message channels, so %s is refused for a %s", c, d.Type)
	}
	return d, err
}

// setStopped durably enables or disables a channel, and reports whether that changed it.
func (a *Admin) setStopped(c *Command, stopped int) (d object.Definition, changed bool, err error) {
	e := a.core.Edit()
	defer e.Abandon()
	if d, err = a.runnableChannel(e, c); err != nil || d.Int(object.Stopped) == stopped {
		return d, false, err
	}
	d = d.WithInt(object.Stopped, stopped)
	if err := e.Put(d); err != nil {
		return d, false, err
	}
	return d, true, e.Commit()
}

func (a *Admin) startChannel(c *Command) ([]Row, error) {
	d, _, err := a.setStopped(c, object.No)
	if err != nil || d.Type == object.ServerConnChannel {
		return nil, err
	}
	if err = a.MessageChannels.Start(d); object.ReasonOf(err) == object.ChannelInUse {
		err = c.unlessIgnored(err)
	}
	return nil, err
}

// stopChannel ends a channel's instances and, unless the command picks some by
// address or asks for INACTIVE, keeps new ones out until it is started.
func (a *Admin) stopChannel(c *Command) ([]Row, error) {
	host, byHost := c.Option(object.ConnectionName)
	state, hasState := c.Option(object.StopState)
	d, err := a.runnableChannel(a.core, c)
	changed := false
	switch {
	case err != nil:
	case state.Int == object.ChannelStopped && byHost:
		err = object.Errorf(object.ParameterConflict, "STATUS(STOPPED) bars every client of the channel, so it cannot go with CONNAME")
	case state.Int == object.ChannelStopped || !hasState && !byHost:
		d, changed, err = a.setStopped(c, object.Yes)
	case !byHost:
		d, changed, err = a.setStopped(c, object.No)
	}
	if err != nil {
		return nil, err
	}
	if d.Type != object.ServerConnChannel {
		return nil, a.MessageChannels.Stop(d, c.number(object.StopMode))
	}
	for _, conn := range a.core.Connections() {
		if conn.Client.Protocol == qmgr.MQ && conn.Client.Channel == d.Name && (!byHost || hostOf(conn.Client) == host.Text) {
			changed = true
			_ = a.core.StopConnection(conn.ID) // it fails only if the client has gone
		}
	}
	if !changed {
		return nil, c.unlessIgnored(object.Errorf(object.ChannelNotActive, "channel %s has nothing to stop", d.Name))
	}
	return nil, nil
}

var channelView = &view{
	lead: attrs{object.ChannelName, object.ChannelType},
	always: attrs{object.ConnectionName, object.ChannelInstance, object.RemoteQMgr, object.ChannelState,
		object.ChannelSubstate, object.TransmissionQueue},
	rest: attrs{
		object.ChannelStartDate, object.ChannelStartTime, object.LastMessageDate, object.LastMessageTime, object.Messages,
		object.BytesSent, object.BytesReceived, object.BuffersSent, object.BuffersReceived, object.Conversations,
		object.MaxConversations, object.RemoteTag, object.RemoteProduct, object.RemoteVersion, object.JobName, object.AgentState,
		object.StopRequested, object.MCAUser, object.Heartbeat, object.ChannelMonitoring, object.LocalAddress,
		object.SecurityProtocol, object.CipherSpec, object.PeerSubject, object.PeerIssuer,
		object.InDoubt, object.CurrentLUWID, object.CurrentMessages, object.CurrentSequence, object.LastLUWID, object.LastSequence,
		object.Batches, object.BatchSize, object.NonPersistentSpeed, object.ShortRetriesLeft, object.LongRetriesLeft,
	},
	groups: []string{"MONITOR"},
	brief:  true,
	none:   object.ChannelStatusNotFound,
}

func (a *Admin) channelStatus(c *Command) (rows []Row, _ error) {
	instance := c.number(object.ChannelInstance)
	sockets := socketsByChannel(a.core.Connections())
	for _, d := range a.matching(c, c.types()...) {
		var instances [][]Field
		switch {
		case a.isMessageChannel(d):
			instances = a.messageChannelStatus(d, instance == object.InstanceSaved)
		case instance == object.InstanceSaved:
		case d.Int(object.Stopped) == object.Yes:
			instances = [][]Field{{text(object.ConnectionName, ""), number(object.ChannelState, object.ChannelStopped)}}
		default:
			for _, conversations := range sockets[d.Name] {
				instances = append(instances, socketFields(conversations))
			}
		}
		for _, fields := range instances {
			row := Row{Object: d, Measured: append(fields, number(object.ChannelInstance, instance))}
			if c.selectsBy(object.ConnectionName, row) && c.selectsBy(object.TransmissionQueue, row) {
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

// selectsBy applies an option whose value is a generic text.
func (c *Command) selectsBy(a *object.Attr, row Row) bool {
	pattern, given := c.Option(a)
	return !given || MatchGeneric(pattern.Text, row.Get(a).Text)
}

// socketsByChannel groups MQ clients' connections, which are conversations, by the socket that they share.
func socketsByChannel(conns []qmgr.ConnStatus) map[string][][]qmgr.ConnStatus {
	sockets := map[string][][]qmgr.ConnStatus{}
	places := map[[2]string]int{}
	for _, conn := range conns {
		if conn.Client.Protocol != qmgr.MQ {
			continue
		}
		channel := conn.Client.Channel
		key := [2]string{channel, conn.Client.Address}
		i, known := places[key]
		if !known {
			i, places[key] = len(sockets[channel]), len(sockets[channel])
			sockets[channel] = append(sockets[channel], nil)
		}
		sockets[channel][i] = append(sockets[channel][i], conn)
	}
	return sockets
}

func socketFields(conversations []qmgr.ConnStatus) []Field {
	first := conversations[0]
	return slices.Concat(
		[]Field{
			text(object.ConnectionName, hostOf(first.Client)),
			number(object.ChannelState, object.ChannelRunning),
			number(object.ChannelSubstate, object.SubstateReceive),
			number(object.Conversations, len(conversations)),
			text(object.MCAUser, first.Identity.User),
			text(object.RemoteTag, first.Client.Application),
			text(object.JobName, connName(first.ID)),
			number(object.AgentState, object.AgentRunning),
			number(object.StopRequested, object.No),
		},
		stamp(object.ChannelStartDate, object.ChannelStartTime, first.Started),
		TLSFields(first.Client.TLS),
		trafficFields(first.Client),
	)
}

func trafficFields(client qmgr.Client) []Field {
	if client.Traffic == nil {
		return nil
	}
	t := client.Traffic()
	return append(stamp(object.LastMessageDate, object.LastMessageTime, t.LastCall),
		number(object.Messages, int(t.Calls)),
		number(object.BytesSent, int(t.BytesSent)),
		number(object.BytesReceived, int(t.BytesReceived)),
		number(object.BuffersSent, int(t.SegmentsSent)),
		number(object.BuffersReceived, int(t.SegmentsReceived)),
		number(object.MaxConversations, t.MaxConversations),
		number(object.Heartbeat, t.HeartbeatSeconds),
	)
}

// TLSFields returns the status of a channel's TLS session, which may be nil.
func TLSFields(state *tls.ConnectionState) []Field {
	var protocol int
	var cipher, subject, issuer string
	if state != nil {
		protocol, cipher = object.ProtocolTLS12, tls.CipherSuiteName(state.CipherSuite)
		if state.Version == tls.VersionTLS13 {
			protocol = object.ProtocolTLS13
		}
		if peers := state.PeerCertificates; len(peers) > 0 {
			subject, issuer = peers[0].Subject.String(), peers[0].Issuer.String()
		}
	}
	return []Field{
		number(object.SecurityProtocol, protocol), text(object.CipherSpec, cipher),
		text(object.PeerSubject, subject), text(object.PeerIssuer, issuer),
	}
}
