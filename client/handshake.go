package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/tcp"
	"github.com/waybillmq/waybill/message"
)

const (
	maxRounds   = 8 // of negotiation; two are usual
	unixProgram = 6 // the PutApplType of a program that is not Java
)

func dialSocket(ctx context.Context, address string, config *tls.Config) (net.Conn, error) {
	plain, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, failure(object.HostNotAvailable, err)
	}
	if config == nil {
		return tcp.Wrap(plain), nil
	}
	if config.ServerName == "" {
		config = config.Clone()
		config.ServerName, _, _ = net.SplitHostPort(address) // it has just been dialled
	}
	secured := tls.Client(tcp.Wrap(plain), config)
	if err := secured.HandshakeContext(ctx); err != nil {
		plain.Close()
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op != "remote error" && op.Op != "local error" || errors.Is(err, io.EOF) {
			return nil, failure(object.ConnectionBroken, err) // as a standby answers
		}
		return nil, failure(object.TLSInitializationError, err)
	}
	return secured, nil
}

// handshake runs before anything else uses the link.
func (l *link) handshake(cfg *Config) error {
	if err := l.negotiate(cmp.Or(cfg.Channel, DefaultChannel)); err != nil {
		return err
	}
	if cfg.User != "" || cfg.Password != "" {
		credentials := &mqwire.Credentials{User: cfg.User, Password: cfg.Password}
		if _, err := l.exchange(conversationHeader(mqwire.TypeCredentials, 0, mqwire.FlagConfirm), credentials); err != nil {
			return err
		}
	}
	connect := mqiCall(mqwire.TypeConnect, 0, &mqwire.Connect{
		QMgr: cfg.QMgr, ApplName: cmp.Or(cfg.Application, filepath.Base(os.Args[0])), ApplType: unixProgram,
	})
	reply, err := l.exchange(conversationHeader(connect.kind, 0, 0), connect.parts...)
	if err != nil {
		return err
	}
	if err := reply.Decode(connect.parts...); err != nil {
		return l.fail(err)
	}
	if connect.head.Completion == mqwire.Failed {
		return failure(connect.head.Reason, nil)
	}
	return nil
}

func (l *link) negotiate(channel string) error {
	if len(channel) > object.MaxChannelNameLength {
		return failuref(object.UnknownChannelName, "%q is longer than %d characters", channel, object.MaxChannelNameLength)
	}
	terms := mqwire.InitialData{
		Level:        mqwire.Level,
		Capabilities: mqwire.CanConvert | mqwire.CanSplit | mqwire.CanCallMQI | mqwire.CanSPI,
		MaxSegment:   mqwire.MaxSegment, MaxMessage: object.LargestMessage,
		Channel: channel, CCSID: uint16(message.UTF8), Conversations: 1, Product: mqwire.StreamProduct,
	}
	header := mqwire.Header{Scope: mqwire.Unshared, Type: mqwire.TypeInitialData, Flags: mqwire.FlagWhole | mqwire.FlagConfirm}
	for range maxRounds {
		reply, err := l.exchange(header, &terms)
		if err != nil {
			return err
		}
		if err := reply.Decode(&terms); err != nil {
			return l.fail(err)
		}
		if terms.Conversations < 1 || terms.MaxSegment < mqwire.MinSegment {
			return failuref(object.ChannelConfigError, "channel %s needs SHARECNV of 1 or more", channel)
		}
		if terms.Product != mqwire.StreamProduct {
			return failuref(object.ChannelConfigError, "the queue manager is %q, and this client needs Waybill", terms.Product)
		}
		if reply.Flags&mqwire.FlagError == 0 {
			l.qmgr, l.maxMessage = terms.QMgr, int(terms.MaxMessage)
			l.in.MaxMessage, l.out.MaxSegment = l.maxMessage, int(terms.MaxSegment&^3)
			return nil
		}
		terms.Objections, terms.Refused = 0, 0
		header = conversationHeader(header.Type, 0, header.Flags)
	}
	return failuref(object.ChannelConfigError, "the queue manager agrees to no terms")
}

func (l *link) exchange(header mqwire.Header, parts ...mqwire.Part) (*mqwire.Segment, error) {
	l.out.Send(header, parts...)
	if err := l.flush(); err != nil {
		return nil, err
	}
	reply, err := l.in.Read()
	if err != nil {
		return nil, l.fail(err)
	}
	if reply.Type != mqwire.TypeStatus || reply.Flags&mqwire.FlagAccepted != 0 {
		return reply, nil
	}
	status := statusOf(reply)
	return nil, failure(cmp.Or(refusals[status.Status], object.ChannelNotAvailable), status)
}

var refusals = map[mqwire.Status]object.Reason{
	mqwire.StatusNoChannel:        object.UnknownChannelName,
	mqwire.StatusWrongChannelType: object.ChannelConfigError,
	mqwire.StatusQMgrUnavailable:  object.QMgrNotAvailable,
}

// statusError is why the queue manager refused or ended the channel.
type statusError struct{ mqwire.Status }

func (e statusError) Error() string { return "the queue manager ended the channel: " + e.String() }

func statusOf(segment *mqwire.Segment) (e statusError) {
	_ = segment.Decode(&e.Status) // the channel ends whether or not it says why
	return e
}
