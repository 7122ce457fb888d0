// Package local connects tools to a running queue manager on the same machine.
// The socket is open only to the queue manager's owner, who administers it.
//
// The protocol is a stream of values each way, with one call at a time. A request is
// the call's name and its argument. The answer is any number of progress
// reports, then an outcome, then the result.
//
// To add a call, declare it with define in a file of its own, beside the Client
// method that makes it.
package local

import (
	"errors"

	"github.com/waybillmq/waybill/internal/object"
)

// call is a remote procedure, typed for both ends.
type call[Arg, Result any] struct{ name string }

// job is a call whose argument has been read.
type job func(*session) (result any, err error)

// jobReaders holds, by name, the function that reads each call's argument.
var jobReaders = map[string]func(*stream) (job, error){}

// define declares a call for a tool that has connected to the queue manager.
func define[Arg, Result any](name string, run func(*session, Arg) (Result, error)) call[Arg, Result] {
	return defineForNode(name, func(s *session, arg Arg) (none Result, err error) {
		if s.conn == nil {
			return none, object.ConnectionHandleError
		}
		return run(s, arg)
	})
}

// defineForNode declares a call that a standby answers too. Its argument and result must suit
// a stream. The result reaches the client even with an error, to say how far the call got.
func defineForNode[Arg, Result any](name string, run func(*session, Arg) (Result, error)) call[Arg, Result] {
	jobReaders[name] = func(in *stream) (job, error) {
		var arg Arg
		err := in.receive(&arg)
		return func(s *session) (any, error) { return run(s, arg) }, err
	}
	return call[Arg, Result]{name}
}

// nothing is the argument or result of a call that has none.
type nothing = struct{}

// status comes before a result, and alone as a progress report.
type status struct {
	InProgress bool
	Done       int // with InProgress

	Reason object.Reason // None if the failure has no reason code
	Detail string        // empty on success
}

func statusOf(err error) status {
	if err == nil {
		return status{}
	}
	reason, _ := errors.AsType[object.Reason](err)
	return status{Reason: reason, Detail: object.DetailOf(err)}
}

func (s status) err() error {
	switch {
	case s.Reason != object.None:
		return &object.Error{Reason: s.Reason, Detail: s.Detail}
	case s.Detail != "":
		return errors.New(s.Detail)
	}
	return nil
}
