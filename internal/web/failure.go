package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// otherID is the identifier of every failure that has none of its own.
const otherID = "MQWB0111E"

// failure is a fault in a request as such. Those that the core finds are *object.Error.
type failure struct {
	status   int
	id, text string
}

func (f *failure) Error() string { return f.text }

func refuse(status int, format string, args ...any) error {
	return &failure{status, otherID, fmt.Sprintf(format, args...)}
}

var errNotLoggedIn = &failure{http.StatusUnauthorized, "MQWB0104E",
	`the user name and password or the token were missing or not accepted; the queue manager's log says why, and "waybill user add NAME --group mqm" adds an administrator`}

// fail writes an error in the layout that IBM MQ's REST clients read.
func fail(w http.ResponseWriter, err error) {
	item := fields{"type": "rest"}
	f, ok := errors.AsType[*failure](err)
	if !ok {
		f = &failure{statusOf(err), otherID, object.DetailOf(err)}
		reason := object.ReasonOf(err)
		item["completionCode"], item["reasonCode"], item["explanation"] = completionFailed, int(reason), reason.Error()
	}
	item["msgId"], item["message"] = f.id, f.id+": "+f.text
	writeJSON(w, f.status, fields{"error": []fields{item}})
}

func statusOf(err error) int {
	if qmgr.IsFull(err) {
		return http.StatusServiceUnavailable
	}
	switch object.ReasonOf(err) {
	case object.NotAuthorized:
		return http.StatusForbidden
	case object.UnknownObjectName:
		return http.StatusNotFound
	case object.MessageTooBigForQueue, object.MessageTooBigForQMgr, object.PropertiesTooBig:
		return http.StatusRequestEntityTooLarge
	case object.QMgrNotAvailable, object.QMgrStopping, object.ChannelNotAvailable, object.ConnectionBroken,
		object.GetInhibited, object.PutInhibited, object.ObjectInUse:
		return http.StatusServiceUnavailable
	case object.UnexpectedError, object.ResourceProblem, object.ObjectDamaged:
		return http.StatusInternalServerError
	default:
		return http.StatusBadRequest
	}
}
