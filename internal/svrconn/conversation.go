package svrconn

import (
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// conversation is one MQI connection: a JMS connection or session.
type conversation struct {
	socket *socket
	scope  mqwire.Scope
	id     uint32
	// credentials are kept from their segment until the connect.
	credentials mqwire.Credentials
	// backlog holds what must wait its turn behind a commit, so that the client
	// hears of everything in the order in which it asked.
	backlog []*step
	ended   bool
	// answered is set while a round trip is being timed.
	answered time.Time
	// These spare the commonest segments an allocation.
	sparePut     *putCall
	spareRequest mqwire.Request
	spareCompact compactCall
	spareFlow    mqwire.Flow

	connection
}

// connection is what a conversation has between a connect and a disconnect.
type connection struct {
	core       *qmgr.Conn
	handles    map[mqwire.Handle]*handle
	lastHandle mqwire.Handle
	transaction
	asyncPuts mqwire.Stat
	// globalIndex counts the messages that were pushed.
	globalIndex int32
	listeners   listeners
	// leaving says that a disconnect awaits its turn.
	leaving bool
}

// step is an entry in the backlog. It holds up the rest while run is nil.
type step struct {
	run func()
	// slow keeps it out of errands.
	slow bool
}

func (s *socket) start(scope mqwire.Scope, id uint32) *conversation {
	v := &conversation{socket: s, scope: scope, id: id}
	s.conversations[id] = v
	return v
}

func (v *conversation) attach(core *qmgr.Conn) {
	v.connection = connection{
		core: core, handles: map[mqwire.Handle]*handle{},
		transaction: transaction{local: core.Begin(), single: core.Begin()},
	}
}

// detach backs out what is uncommitted and closes everything.
func (v *conversation) detach() {
	if v.core == nil {
		return
	}
	for _, h := range v.handles {
		if h.getter.stop(); h.stream != nil {
			h.stream.closed = true
		}
	}
	if v.socket.bursting == v {
		v.socket.bursting = nil
	}
	v.core.Close()
	v.socket.server.forgetFailures(v)
	v.connection = connection{}
}

func (v *conversation) end() {
	v.detach()
	v.ended = true
	delete(v.socket.conversations, v.id)
}

func (v *conversation) process(segment *mqwire.Segment) error {
	v.timeRoundTrip(segment.Type)
	switch {
	case segment.Type == mqwire.TypeCredentials:
		return v.noteCredentials(segment)
	case segment.Type == mqwire.TypeConnect:
		return v.connect(segment)
	case v.core == nil || v.leaving:
		return violation("a segment of type 0x%02X came while conversation %d was not connected", segment.Type, v.id)
	case segment.Type.IsXA():
		return v.xa(segment)
	}
	handle := handlers[segment.Type]
	if handle == nil {
		return violation("segment type 0x%02X is unknown", segment.Type)
	}
	return handle(v, segment)
}

// handlers return an error only if the socket must close. The failure of a call
// goes into its reply.
var handlers = [256]func(*conversation, *mqwire.Segment) error{
	mqwire.TypeRequest:      (*conversation).request,
	mqwire.TypeFlow:         (*conversation).flow,
	mqwire.TypeNotification: (*conversation).notification,
	mqwire.TypeDisconnect:   (*conversation).disconnect,
	mqwire.TypeOpen:         (*conversation).open,
	mqwire.TypeClose:        (*conversation).close,
	mqwire.TypeGet:          (*conversation).get,
	mqwire.TypePut:          (*conversation).put,
	mqwire.TypeCompactPut:   (*conversation).compactPut,
	mqwire.TypePut1:         (*conversation).put1,
	mqwire.TypeSet:          (*conversation).set,
	mqwire.TypeInquire:      (*conversation).inquire,
	mqwire.TypeCommit:       (*conversation).commit,
	mqwire.TypeBackout:      (*conversation).backout,
	mqwire.TypeSPI:          (*conversation).spi,
	mqwire.TypeStat:         (*conversation).stat,
	mqwire.TypeSubscribe:    (*conversation).subscribe,
	mqwire.TypeSubRequest:   (*conversation).subRequest,
}

// header returns the header of a segment that answers nothing.
func (v *conversation) header(t mqwire.Type, request uint32) mqwire.Header {
	return mqwire.Header{Scope: v.scope, Conversation: v.id, Request: request, Type: t}
}

// send writes a segment when its turn comes. Until then its parts may change.
func (v *conversation) send(header mqwire.Header, parts ...mqwire.Part) {
	if len(v.backlog) == 0 {
		v.socket.out.Send(header, parts...)
		return
	}
	later := slices.Clone(parts) // so that the usual case allocates nothing
	v.inTurn(func() { v.socket.out.Send(header, later...) })
}

func (v *conversation) reply(call mqwire.Header, parts ...mqwire.Part) {
	v.send(answer(call, call.Type.Reply(), 0), parts...)
}

// inTurn runs work after everything in the backlog.
func (v *conversation) inTurn(work func()) {
	if len(v.backlog) == 0 {
		work()
	} else {
		v.backlog = append(v.backlog, &step{run: work})
	}
}

// await holds up the backlog until the returned function is called, from any
// goroutine. Then finish gets the result, ahead of whatever was sent meanwhile.
func (v *conversation) await(finish func(error)) (done func(error)) {
	held := &step{}
	v.backlog = append(v.backlog, held)
	return func(err error) {
		v.socket.mailbox.post(func() {
			held.run = func() { finish(err) }
			v.advance()
		})
	}
}

func (v *conversation) advance() {
	for len(v.backlog) > 0 && v.backlog[0].run != nil && !v.ended {
		next := v.backlog[0]
		if next.slow && v.socket.postpone(v.advance) {
			return
		}
		v.backlog[0], v.backlog = nil, v.backlog[1:]
		next.run()
	}
}

// outcome returns the head of a reply.
func outcome(h mqwire.Handle, err error) *mqwire.Call {
	call := &mqwire.Call{Handle: h}
	setOutcome(call, err)
	return call
}

func setOutcome(call *mqwire.Call, err error) {
	switch call.Reason = object.ReasonOf(err); call.Reason {
	case object.None:
		call.Completion = mqwire.OK
	case object.TruncatedMessageAccepted, object.TruncatedMessageFailed, object.FormatError, object.NotConverted,
		object.SelectorNotForType, object.IntAttrCountTooSmall, object.CharAttrsTooShort:
		call.Completion = mqwire.Warning
	default:
		call.Completion = mqwire.Failed
	}
}
