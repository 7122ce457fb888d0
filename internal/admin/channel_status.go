package admin

import (
	"crypto/tls"
	"slices"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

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
		tlsFields(first.Client.TLS),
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

// tlsFields returns the status of a channel's TLS session, which may be nil.
func tlsFields(state *tls.ConnectionState) []Field {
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
