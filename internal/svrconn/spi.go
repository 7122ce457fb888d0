package svrconn

import (
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

func (v *conversation) spi(segment *mqwire.Segment) error {
	call, spi := &mqwire.Call{}, &mqwire.SPI{}
	if err := segment.Decode(call, spi); err != nil {
		return err
	}
	body := newSPIBody(spi.Verb)
	if body == nil {
		v.reply(segment.Header, outcome(call.Handle, object.FunctionNotSupported), spi)
		return nil
	}
	if err := segment.Decode(call, spi, body); err != nil {
		return err
	}
	setOutcome(call, nil)

	switch body := body.(type) {
	case *mqwire.SPIOpen:
		call = v.openHandle(&body.Object, body.Options, &body.Defaults)
	case *mqwire.SPISubscribe:
		call = v.subscribeHandles(call.Handle, &body.Subscribe, body.Flags)
	case *mqwire.SPIPut:
		h, err := v.target(call.Handle)
		if err == nil {
			err = v.putMessage(h, &body.Put, segment, time.Duration(body.DelayMillis)*time.Millisecond)
		}
		body.Options &^= mqwire.PutAsync // the client waits for this reply regardless
		v.finishPut(call, &body.Put, err)
	case *mqwire.SPIReserve:
		body.First = firstOfRun(v.socket.manager.NewID())
	case *mqwire.SPINotify:
		v.socket.cancelGet(body.Connection, body.Reason)
	}
	v.reply(segment.Header, call, spi, body)
	return nil
}

func newSPIBody(verb mqwire.Verb) mqwire.Part {
	switch verb {
	case mqwire.VerbQuery:
		return &mqwire.SPIQuery{}
	case mqwire.VerbPut:
		return &mqwire.SPIPut{}
	case mqwire.VerbReserve:
		return &mqwire.SPIReserve{}
	case mqwire.VerbSubscribe:
		return &mqwire.SPISubscribe{}
	case mqwire.VerbNotify:
		return &mqwire.SPINotify{}
	case mqwire.VerbOpen:
		return &mqwire.SPIOpen{}
	default:
		return nil
	}
}

// firstOfRun makes room for a client's four-byte counter at the end of a new id,
// by moving its eight unique bytes over the end of the queue manager's name.
func firstOfRun(id message.ID) message.ID {
	copy(id[12:], id[16:])
	clear(id[20:])
	return id
}

// cancelGet fails the get that a connection on this socket is waiting in, if any.
func (s *socket) cancelGet(connection message.ID, reason object.Reason) {
	for _, v := range s.conversations {
		if g := v.waitingGet(); g != nil && v.core.ID() == connection && reason != object.None {
			g.fail(reason)
		}
	}
}
