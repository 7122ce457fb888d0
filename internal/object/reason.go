// Package object describes what a queue manager is made of: the object types,
// the one table of their attributes, definitions, and the reason codes. Every
// layer may import it.
package object

import (
	"errors"
	"fmt"
	"strconv"
)

// Reason is an MQ reason code. It is also an error, so that
// errors.Is(err, QueueFull) works and a bare reason can be returned without
// allocating.
type Reason int32

// String returns the identifier, such as MQRC_Q_FULL, or the number of a
// reason that has none.
func (r Reason) String() string {
	if known, ok := reasons[r]; ok {
		return known.identifier
	}
	return strconv.Itoa(int(r))
}

// Words says what the reason means, in lower case and without a full stop.
func (r Reason) Words() string {
	if known, ok := reasons[r]; ok {
		return known.words
	}
	return "reason " + strconv.Itoa(int(r))
}

func (r Reason) Error() string { return (&Error{Reason: r}).Error() }

// Error is a failure with a reason code for programs and a detail for people.
type Error struct {
	Reason Reason
	Detail string // a whole explanation; if empty, the reason's words stand in
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s (%d %s)", e.words(), int32(e.Reason), e.Reason.String())
}

func (e *Error) words() string {
	if e.Detail == "" {
		return e.Reason.Words()
	}
	return e.Detail
}

// Unwrap returns the reason.
func (e *Error) Unwrap() error { return e.Reason }

// Errorf returns an *Error whose detail is formatted as by fmt.Sprintf.
func Errorf(reason Reason, format string, args ...any) error {
	return &Error{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// ReasonOf returns the reason that err carries: None for nil, and
// UnexpectedError for an error that has none.
func ReasonOf(err error) Reason {
	if err == nil {
		return None
	}
	if reason, ok := errors.AsType[Reason](err); ok {
		return reason
	}
	return UnexpectedError
}

// DetailOf returns err's explanation without the reason code.
func DetailOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.words()
	}
	if reason, ok := errors.AsType[Reason](err); ok {
		return reason.Words()
	}
	return err.Error()
}
