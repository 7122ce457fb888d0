package svrconn

import (
	"cmp"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// declined are the capabilities that Waybill turns down when a client offers them.
const declined = mqwire.CanDistribute | mqwire.CanMulticast | mqwire.CanSeparateProperties |
	mqwire.CanMultiplexGets | mqwire.CanProtectPasswords | mqwire.CanGenerateTags

// product tells clients which release's behaviour to expect of the server.
const product = "MQMM09040000"

// negotiate answers one round of the client's proposals.
func (s *socket) negotiate(segment *mqwire.Segment) error {
	var proposal mqwire.InitialData
	if err := segment.Decode(&proposal); err != nil {
		return err
	}
	if proposal.Capabilities&mqwire.CanCallMQI == 0 && s.partner != nil {
		s.partner(proposal)
		return net.ErrClosed
	}
	channel, status, err := s.findChannel(&proposal)
	if err != nil {
		s.logger.Warn("Refused an MQ channel", "id", "AMQ9999E", "channel", proposal.Channel, "cause", object.DetailOf(err))
		s.out.Send(answer(segment.Header, mqwire.TypeStatus, mqwire.FlagError|mqwire.FlagClosing), &status)
		return errRefused
	}

	terms := counterOffer(proposal, channel)
	terms.QMgr, terms.QMgrID = s.manager.Name(), s.manager.Definition().Text(object.QMgrID)
	if s.streams = proposal.Product == mqwire.StreamProduct; s.streams {
		terms.Product = mqwire.StreamProduct
	}
	var flags mqwire.Flags
	if terms.Objections != 0 || terms.Refused != 0 {
		flags = mqwire.FlagError
	} else {
		s.isJMS = strings.HasPrefix(proposal.Product, "MQJM")
		s.agree(&terms, channel)
	}
	s.out.Send(answer(segment.Header, mqwire.TypeInitialData, flags), &terms)
	return nil
}

// findChannel returns the channel that a client may use, or the status that refuses it.
func (s *socket) findChannel(proposal *mqwire.InitialData) (object.Definition, mqwire.Status, error) {
	channel, err := s.manager.ClientChannel(proposal.Channel)
	switch {
	case proposal.Level < mqwire.MinLevel:
		return channel, mqwire.StatusBadLevel, errors.New("the client is older than MQ version 7")
	case errors.Is(err, object.UnknownChannelName):
		return channel, mqwire.StatusNoChannel, err
	case errors.Is(err, object.ChannelConfigError):
		return channel, mqwire.StatusWrongChannelType, err
	case err != nil:
		return channel, mqwire.StatusChannelUnavailable, err
	case proposal.Capabilities&mqwire.CanCallMQI == 0:
		return channel, mqwire.StatusWrongChannelType, errors.New("the partner is a queue manager, and the channel is for clients")
	case proposal.MaxSegment < mqwire.MinSegment:
		return channel, mqwire.StatusNegotiationFailed, errors.New("the client's segments are too small")
	}
	if s.release == nil {
		s.release, err = s.server.addInstance(channel, s.link.Address)
	}
	return channel, mqwire.StatusChannelUnavailable, err
}

// counterOffer returns the values nearest to a proposal that the channel allows.
func counterOffer(proposal mqwire.InitialData, channel object.Definition) mqwire.InitialData {
	terms := proposal
	terms.Objections, terms.Product, terms.CCSID = 0, product, uint16(message.UTF8)
	// The Java client offers the others again however often they are refused.
	terms.Refused = proposal.Capabilities & mqwire.CanMultiplexGets
	terms.Capabilities &^= declined
	terms.Conversations = min(max(proposal.Conversations, 0), int32(channel.Int(object.SharedConversations)))

	maxMessage := int32(cmp.Or(channel.Int(object.MaxMessageLength), object.LargestMessage))
	if proposal.MaxMessage > 0 {
		maxMessage = min(maxMessage, proposal.MaxMessage)
	}
	heartbeat := int32(channel.Int(object.Heartbeat))
	if heartbeat > 0 {
		heartbeat = max(heartbeat, proposal.HeartbeatSeconds)
	}
	terms.Objections = insist(&terms.Level, min(proposal.Level, mqwire.Level), mqwire.ObjectToLevel) |
		insist(&terms.MaxSegment, min(proposal.MaxSegment&^3, mqwire.MaxSegment), mqwire.ObjectToSegmentSize) |
		insist(&terms.MaxMessage, maxMessage, mqwire.ObjectToMessageSize) |
		insist(&terms.HeartbeatSeconds, heartbeat, mqwire.ObjectToHeartbeat) |
		insist(&terms.HeaderCompression, 0, mqwire.ObjectToHeaderCompression) |
		insist(&terms.DataCompression, 0, mqwire.ObjectToDataCompression)
	return terms
}

// insist sets a field, and returns the objection if that changed it.
func insist[T comparable](field *T, value T, objection mqwire.Objections) mqwire.Objections {
	if *field == value {
		return 0
	}
	*field = value
	return objection
}

func (s *socket) agree(terms *mqwire.InitialData, channel object.Definition) {
	s.terms = terms
	s.conn.takeOverWrites()
	s.logger = s.logger.With("channel", terms.Channel)
	s.out.MaxSegment = int(terms.MaxSegment)
	shared := terms.Conversations > 0
	if shared {
		s.start(mqwire.Conversation, 1)
	} else {
		s.start(mqwire.Unshared, 0)
	}
	if terms.HeartbeatSeconds > 0 {
		s.workers.Go(func() { s.watch(time.Duration(terms.HeartbeatSeconds)*time.Second, shared) })
	}
	if seconds := channel.Int(object.DisconnectInterval); seconds > 0 {
		s.workers.Go(func() { s.watchIdle(time.Duration(seconds) * time.Second) })
	}
}
