package admin

import (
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
