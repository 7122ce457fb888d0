package admin

import (
	"slices"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// MessageChannels runs sender and receiver channels. The definition that it is
// given already says whether the channel is Stopped.
type MessageChannels interface {
	Start(object.Definition) error
	// Stop takes a value of object.StopMode.
	Stop(d object.Definition, mode int) error
	Ping(object.Definition) error
	Reset(d object.Definition, next int) error
	// PendingReset returns the number of a reset that awaits the next start, or 0.
	PendingReset(object.Definition) int
	// Resolve decides a sender's batches in doubt. With next, which may be 0,
	// those before that message are committed in any case.
	Resolve(d object.Definition, commit bool, next int) error
	// Held reports whether a channel is still stopped as a restore or salvage left it.
	Held(object.Definition) bool
	// Forget drops a channel's records in the edit that deletes it, or refuses.
	Forget(*qmgr.Edit, object.Definition) error
	// Status returns the current or saved status of each instance of the channel.
	Status(d object.Definition, saved bool) []object.ChannelStatus
	// Problems says why the channel is not moving messages, if it is not.
	Problems(channel string) []object.ChannelProblem
}

var messageChannelSpecs = []*Spec{
	{Verb: "PING", Noun: "CHANNEL", Options: attrs{object.PingLength},
		Done: "AMQ8020I: Ping channel complete.", PCF: PCF{26, 3501, 0}, run: (*Admin).pingChannel},
	{Verb: "RESET", Noun: "CHANNEL", Options: attrs{object.SequenceNumber},
		Done: "AMQ8023I: Channel reset.", PCF: PCF{27, 3501, 0}, run: (*Admin).resetChannel, destroys: true},
	{Verb: "RESOLVE", Noun: "CHANNEL", Options: attrs{object.ResolveAction, object.SequenceNumber},
		Done: "AMQ8025I: Channel resolved.", PCF: PCF{39, 3501, 0}, run: (*Admin).resolveChannel, destroys: true},
}

func (a *Admin) isMessageChannel(d object.Definition) bool {
	return a.MessageChannels != nil && d.Type.IsMessageChannel()
}

// LiftsHold reports whether c would enable a channel that a restore or salvage
// has stopped for an operator to look at.
func (a *Admin) LiftsHold(c *Command) bool {
	state, hasState := c.Option(object.StopState)
	if c.Spec.Noun != "CHANNEL" || c.Spec.Verb != "START" && (!hasState || state.Int == object.ChannelStopped) {
		return false
	}
	d, found := a.core.Lookup(object.Channels, c.Name)
	return found && a.isMessageChannel(d) && a.MessageChannels.Held(d)
}

// messageChannel returns the channel that a command names, which must have one of the types.
func (a *Admin) messageChannel(c *Command, types ...object.Type) (object.Definition, error) {
	d, err := a.runnableChannel(a.core, c)
	if err == nil && !slices.Contains(types, d.Type) {
		err = object.Errorf(object.ChannelTypeError, "channel %s is a %s, and %s is not for those", d.Name, d.Type, c)
	}
	return d, err
}

func (a *Admin) pingChannel(c *Command) ([]Row, error) {
	d, err := a.messageChannel(c, object.SenderChannel)
	if err != nil {
		return nil, err
	}
	return nil, a.MessageChannels.Ping(d)
}

func (a *Admin) resetChannel(c *Command) ([]Row, error) {
	d, err := a.messageChannel(c, object.SenderChannel, object.ReceiverChannel)
	if err != nil {
		return nil, err
	}
	return nil, a.MessageChannels.Reset(d, c.number(object.SequenceNumber))
}

func (a *Admin) resolveChannel(c *Command) ([]Row, error) {
	d, err := a.messageChannel(c, object.SenderChannel)
	action, hasAction := c.Option(object.ResolveAction)
	next, hasNext := c.Option(object.SequenceNumber)
	commit := action.Int == object.ResolveCommit
	switch {
	case err != nil:
		return nil, err
	case !hasAction:
		return nil, object.Errorf(object.ParameterMissing, "%s needs ACTION(COMMIT) or ACTION(BACKOUT)", c)
	case commit && hasNext:
		return nil, object.Errorf(object.ParameterConflict, "SEQNUM names the first message to back out, so it goes with ACTION(BACKOUT)")
	}
	return nil, a.MessageChannels.Resolve(d, commit, next.Int)
}

// messageChannelStatus returns the fields of each instance of a sender or receiver.
func (a *Admin) messageChannelStatus(d object.Definition, saved bool) (instances [][]Field) {
	for _, s := range a.MessageChannels.Status(d, saved) {
		fields := []Field{
			text(object.ConnectionName, s.Address), text(object.RemoteQMgr, s.Partner),
			text(object.TransmissionQueue, d.Text(object.TransmissionQueue)), number(object.ChannelState, s.State),
			yesOrNo(object.InDoubt, s.InDoubt > 0), number(object.CurrentMessages, s.InDoubt),
			text(object.CurrentLUWID, s.Current.LUWID), number(object.CurrentSequence, s.Current.Sequence),
			text(object.LastLUWID, s.Last.LUWID), number(object.LastSequence, s.Last.Sequence),
		}
		if !saved {
			fields = append(fields, currentFields(s)...)
		}
		instances = append(instances, fields)
	}
	return instances
}

func currentFields(s object.ChannelStatus) []Field {
	agent := 0
	if s.Active {
		agent = object.AgentRunning
	}
	return slices.Concat(
		[]Field{
			number(object.ChannelSubstate, s.Substate), number(object.AgentState, agent), yesOrNo(object.StopRequested, s.StopRequested),
			text(object.JobName, s.Job), text(object.MCAUser, s.User), text(object.LocalAddress, s.LocalAddress),
			number(object.Messages, s.Messages), number(object.Batches, s.Batches),
			number(object.BytesSent, s.BytesSent), number(object.BytesReceived, s.BytesReceived),
			number(object.BuffersSent, s.BuffersSent), number(object.BuffersReceived, s.BuffersReceived),
			number(object.BatchSize, s.BatchSize), number(object.Heartbeat, s.HeartbeatSeconds),
			number(object.ShortRetriesLeft, s.ShortRetries), number(object.LongRetriesLeft, s.LongRetries),
		},
		stamp(object.ChannelStartDate, object.ChannelStartTime, s.Started),
		stamp(object.LastMessageDate, object.LastMessageTime, s.LastMessage),
		tlsFields(s.TLS),
	)
}
