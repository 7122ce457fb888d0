package qmgr

import (
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/message"
)

const reportKinds = message.ReportArrival | message.ReportDelivery | message.ReportExpiration | message.ReportException

// What a report's Feedback says, where it is not a reason code.
const (
	feedbackExpiration = 258
	feedbackArrival    = 259
	feedbackDelivery   = 260
)

// applTypeQMgr marks the messages that the queue manager writes itself.
const applTypeQMgr = 7

// newOwnMessage returns a message with the queue manager's context.
func (m *Manager) newOwnMessage() *message.Message {
	own := &message.Message{Descriptor: message.NewDescriptor()}
	own.ReplyToQMgr, own.PutApplType, own.PutApplName, own.PutTime = m.name, applTypeQMgr, m.name, time.Now()
	return own
}

func (u *Unit) reportDelivery(d *Delivery) error {
	if d.Message.Report&message.ReportDelivery == 0 {
		return nil
	}
	m, err := d.whole()
	if err != nil {
		return err
	}
	return u.report(m, message.ReportDelivery, feedbackDelivery)
}

// ReportException tells the sender, if it asked, that m could not be delivered.
func (u *Unit) ReportException(m *message.Message, reason object.Reason) error {
	if m.Report&message.ReportException == 0 || u.conn.checkReports(m) != nil {
		return nil
	}
	return u.setAside(func() error { return u.report(m, message.ReportException, int32(reason)) })
}

// report sends one kind of report about m to its reply queue, or failing that
// to the dead-letter queue. The caller holds mu.
func (u *Unit) report(m *message.Message, kind message.Report, feedback int32) error {
	r := u.conn.manager.newReport(m, kind)
	r.Feedback = feedback
	err := u.enqueueNamed(m.ReplyToQueue, m.ReplyToQMgr, r)
	if err == nil || r.Report&message.ReportDiscard != 0 {
		return nil
	}
	if u.deadLetter(r, object.ReasonOf(err), m.ReplyToQueue, m.ReplyToQMgr) == nil || r.Persistence != message.Persistent {
		return nil
	}
	return err
}

func (m *Manager) newReport(about *message.Message, kind message.Report) *message.Message {
	r := m.newOwnMessage()
	r.Type, r.CorrelID, r.Priority, r.Persistence = message.ReportMessage, about.ID, about.Priority, about.Persistence
	r.Encoding, r.CCSID, r.Format = about.Encoding, about.CCSID, about.Format
	r.UserID, r.AccountingToken, r.ApplIdentityData = about.UserID, about.AccountingToken, about.ApplIdentityData
	r.GroupID, r.SeqNumber, r.Offset, r.Flags = about.GroupID, about.SeqNumber, about.Offset, about.Flags
	if about.Report&message.ReportPassID != 0 {
		r.ID = about.ID
	}
	if about.Report&message.ReportPassCorrelID != 0 {
		r.CorrelID = about.CorrelID
	}
	if about.Report&message.ReportPassDiscardAndExpiry != 0 {
		r.Report = about.Report & message.ReportDiscard
		if r.Expires = about.Expires; kind == message.ReportExpiration {
			r.Expires = time.Now().Add(time.Minute)
		}
	}

	const leadingBytes = 100
	withData, withAllData := kind<<1, kind<<2
	body, err := about.PlainBody()
	if err != nil {
		return r // the report matters more than a body that cannot be read
	}
	r.OriginalLength = int32(len(body))
	switch {
	case about.Report&withAllData != 0:
		r.Body, r.Properties, r.JMS.Body = body, about.Properties, about.JMS.Body
	case about.Report&withData != 0:
		r.Body = body[:min(len(body), leadingBytes)]
	}
	return r
}
