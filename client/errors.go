package client

import (
	"fmt"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

// Reason is an MQ reason code. It is an error too, so that
// errors.Is(err, client.QueueFull) works, as does errors.Is(err, client.Reason(2053)).
type Reason int32

// The reasons that programs most often act on.
const (
	BackedOut               = Reason(object.BackedOut)
	CallInProgress          = Reason(object.CallInProgress)
	ConnectionBroken        = Reason(object.ConnectionBroken)
	GetInhibited            = Reason(object.GetInhibited)
	HostNotAvailable        = Reason(object.HostNotAvailable)
	MessageTooBigForChannel = Reason(object.MessageTooBigForChannel)
	MessageTooBigForQueue   = Reason(object.MessageTooBigForQueue)
	NoMessageAvailable      = Reason(object.NoMessageAvailable)
	NotAuthorized           = Reason(object.NotAuthorized)
	ObjectInUse             = Reason(object.ObjectInUse)
	PutInhibited            = Reason(object.PutInhibited)
	QMgrNameError           = Reason(object.QMgrNameError)
	QueueFull               = Reason(object.QueueFull)
	SelectorSyntaxError     = Reason(object.SelectorSyntaxError)
	SubscriptionInUse       = Reason(object.SubscriptionInUse)
	UnknownChannelName      = Reason(object.UnknownChannelName)
	UnknownObjectName       = Reason(object.UnknownObjectName)
)

// Error returns the reason in words, with its number and identifier.
func (r Reason) Error() string { return object.Reason(r).Error() }

// Error is a failed call. A call that its context ended returns the context's
// error instead.
type Error struct {
	// Op says what failed, such as "put to queue:///ORDERS".
	Op     string
	Reason Reason
	// Cause, if set, says more than the reason does.
	Cause error
}

func (e *Error) Error() string {
	if e.Cause == nil {
		return fmt.Sprintf("%s: %v", e.Op, e.Reason)
	}
	return fmt.Sprintf("%s: %v: %v", e.Op, e.Reason, e.Cause)
}

// Unwrap returns the reason, and the cause if there is one.
func (e *Error) Unwrap() []error {
	if e.Cause == nil {
		return []error{e.Reason}
	}
	return []error{e.Reason, e.Cause}
}

// failure returns an error that lacks only its Op, which during supplies.
func failure(reason object.Reason, cause error) error {
	return &Error{Reason: Reason(reason), Cause: cause}
}

func failuref(reason object.Reason, format string, args ...any) error {
	return failure(reason, fmt.Errorf(format, args...))
}

func during(op string, err error) error {
	if e, ok := err.(*Error); ok { //nolint:errorlint // only a bare failure lacks an Op
		return &Error{op, e.Reason, e.Cause}
	}
	return err
}

// BatchError tells which messages of a PutAll failed. It has an entry for each
// message, which is nil if that one was put.
type BatchError []error

func (e BatchError) Error() string {
	failed := e.Unwrap()
	return fmt.Sprintf("%d of %d messages failed: %v", len(failed), len(e), failed[:min(len(failed), 1)])
}

// Unwrap returns the entries that are not nil.
func (e BatchError) Unwrap() (failed []error) {
	for _, err := range e {
		if err != nil {
			failed = append(failed, err)
		}
	}
	return failed
}

// Refusal is a put that failed after Put had returned.
type Refusal struct {
	ID     message.ID
	Reason Reason
}

// LateError lists earlier non-persistent puts that failed. A Put that returns it
// has not sent its own message. It matches no Reason, so that it cannot pass for
// the failure of that one message.
type LateError []Refusal

func (e LateError) Error() string {
	return fmt.Sprintf("%d earlier puts failed, the first with: %v", len(e), e[0].Reason)
}

func lateError(refused []Refusal) error {
	if len(refused) == 0 {
		return nil
	}
	return LateError(refused)
}

// doomed is the failure of a transaction in which puts were refused.
func doomed(refused []Refusal) error {
	return failuref(object.BackedOut, "%d of its puts failed, the first with: %w", len(refused), refused[0].Reason)
}
