package qmgr

import (
	"cmp"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// Identity is who a connection runs as.
type Identity struct {
	User          string
	Administrator bool
}

var administrator = Identity{User: "mqm", Administrator: true}

// admit decides who a client is.
func (m *Manager) admit(client Client) (Identity, error) {
	if client.Protocol == Local || client.Protocol == Internal {
		return administrator, nil
	}
	var channelUser string
	if client.Protocol == MQ {
		channel, err := m.ClientChannel(client.Channel)
		if err != nil {
			return Identity{}, err
		}
		channelUser = channel.Text(object.MCAUser)
	}
	if m.Definition().Int(object.Anonymous) == object.AnonymousDisabled {
		return Identity{}, object.Errorf(object.NotAuthorized, "the queue manager admits no anonymous clients")
	}
	return Identity{User: cmp.Or(channelUser, "app")}, nil
}

// ClientChannel returns the channel that an MQ client may connect through.
func (m *Manager) ClientChannel(name string) (object.Definition, error) {
	channel, ok := m.Lookup(object.Channels, name)
	switch {
	case !ok:
		return channel, object.Errorf(object.UnknownChannelName, "channel %s is not defined", name)
	case channel.Type != object.ServerConnChannel:
		return channel, object.Errorf(object.ChannelConfigError, "channel %s is a %s, and clients need a SVRCONN", name, channel.Type)
	case channel.Int(object.Stopped) == object.Yes:
		return channel, object.Errorf(object.ChannelNotAvailable, "channel %s is stopped; START CHANNEL(%s) lets clients in again", name, name)
	}
	return channel, nil
}

// checkOpen decides whether the client may open a queue by that definition.
func (c *Conn) checkOpen(def object.Definition, access Access) error {
	switch {
	case c.identity.Administrator || def.Type == object.ModelQueue:
		return nil
	case strings.HasPrefix(def.Name, "SYSTEM."):
		return object.Errorf(object.NotAuthorized, "user %s may not use the system queue %s", c.identity.User, def.Name)
	case access&Output != 0 && def.Type == object.LocalQueue && def.Int(object.Usage) == object.UsageTransmission:
		return object.Errorf(object.NotAuthorized, "user %s may not put straight on the transmission queue %s", c.identity.User, def.Name)
	}
	return nil
}
