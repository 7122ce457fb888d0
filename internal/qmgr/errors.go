package qmgr

import (
	"errors"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
)

// SalvageAdvice is what to do about a damaged store.
const SalvageAdvice = store.SalvageAdvice

// IsFull reports whether a put failed for lack of room, and may succeed later.
func IsFull(err error) bool {
	return errors.Is(err, object.QueueFull) || errors.Is(err, object.QueueSpaceNotAvailable)
}

// storeError gives a reason code to an error of the store.
func storeError(err error) error {
	if err == nil {
		return nil
	}
	var damage *journal.DamageError
	switch {
	case errors.Is(err, store.ErrDropped):
		return object.QueueDeleted
	case errors.Is(err, store.ErrDiskFull):
		return object.Errorf(object.QueueSpaceNotAvailable, "the queue manager's disk is full; consume messages or free some space")
	case errors.Is(err, journal.ErrClosed):
		return object.QMgrStopping
	case errors.As(err, &damage):
		return object.Errorf(object.ObjectDamaged, "%v", err)
	default:
		return object.Errorf(object.ResourceProblem, "%v", err)
	}
}

func errUnknown(namespace object.Namespace, name string) error {
	noun := "object"
	for _, t := range object.Types() {
		if t.Namespace() == namespace {
			noun = t.Noun()
			break
		}
	}
	return object.Errorf(object.UnknownObjectName, "%s %s is not defined", noun, name)
}
