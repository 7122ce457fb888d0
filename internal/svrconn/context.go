package svrconn

import (
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

// contextRules lists the put options that override a message's context.
var contextRules = [...]struct {
	option    mqwire.PutOptions
	allowedBy mqwire.OpenOptions
	refusal   object.Reason
	passes    bool
	context   qmgr.Context
}{
	{mqwire.PutPassIdentity, mqwire.OpenPassIdentity | mqwire.OpenPassAll | mqwire.OpenSetIdentity | mqwire.OpenSetAll, object.NotOpenForPassIdentity, true, qmgr.KeepIdentity},
	{mqwire.PutPassAll, mqwire.OpenPassAll | mqwire.OpenSetAll, object.NotOpenForPassAll, true, qmgr.KeepContext},
	{mqwire.PutSetIdentity, mqwire.OpenSetIdentity | mqwire.OpenSetAll, object.NotOpenForSetIdentity, false, qmgr.KeepIdentity},
	{mqwire.PutSetAll, mqwire.OpenSetAll, object.NotOpenForSetAll, false, qmgr.KeepContext},
}

// applyContext copies any context that is passed on into d, and returns what the
// core is to keep of it.
func (v *conversation) applyContext(h *handle, put *mqwire.Put, d *message.Descriptor) (qmgr.Context, error) {
	if put.Options&mqwire.PutNoContext != 0 {
		return qmgr.NoContext, nil
	}
	for _, rule := range contextRules {
		switch {
		case put.Options&rule.option == 0:
		case h.options&rule.allowedBy == 0:
			return 0, rule.refusal
		case rule.passes:
			return rule.context, v.passContext(put.Context, d)
		default:
			return rule.context, nil
		}
	}
	return qmgr.DefaultContext, nil
}

func (v *conversation) passContext(from mqwire.Handle, d *message.Descriptor) error {
	source := v.handles[from]
	switch {
	case source == nil:
		return object.ContextHandleError
	case source.lastGot.ID.IsZero():
		return object.ContextNotAvailable
	}
	copyIdentity(d, &source.lastGot)
	copyOrigin(d, &source.lastGot)
	return nil
}

func copyIdentity(to, from *message.Descriptor) {
	to.UserID, to.AccountingToken, to.ApplIdentityData = from.UserID, from.AccountingToken, from.ApplIdentityData
}

func copyOrigin(to, from *message.Descriptor) {
	to.PutApplType, to.PutApplName, to.PutTime, to.ApplOriginData = from.PutApplType, from.PutApplName, from.PutTime, from.ApplOriginData
}
