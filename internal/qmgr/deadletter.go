package qmgr

import (
	"cmp"
	"time"

	"github.com/waybillmq/waybill/internal/msgcodec"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/message"
)

// ActiveMQDeadLetters takes what ActiveMQ's clients poison or let expire. Its
// messages have no MQDLH, but properties that say what happened.
const ActiveMQDeadLetters = "ActiveMQ.DLQ"

// The properties of a message on ActiveMQDeadLetters.
const (
	FailureCauseProperty       = "dlqDeliveryFailureCause"
	OriginalExpirationProperty = "originalExpiration"
)

// DeadLetter puts m, which could not go to queue at qmgr, on the queue manager's DEADQ.
func (u *Unit) DeadLetter(m *message.Message, reason object.Reason, queue, qmgr string) error {
	m = u.conn.withoutForbiddenReports(m)
	return u.setAside(func() error { return u.deadLetter(m, reason, queue, qmgr) })
}

// setAside runs put for a message that a channel cannot pass on. A sender removes
// that from its transmission queue, but a partner's is new to this disk.
func (u *Unit) setAside(put func() error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if err := u.begin(); err != nil {
		return err
	}
	if u.conn.client.Protocol == Partner {
		return put()
	}
	return u.work.replace(put)
}

func (u *Unit) deadLetter(m *message.Message, reason object.Reason, queue, qmgr string) error {
	manager := u.conn.manager
	deadLetters := manager.Definition().Text(object.DeadLetterQueue)
	if deadLetters == "" {
		return object.Errorf(object.UnknownObjectName, "the queue manager has no DEADQ")
	}
	header := message.DeadLetterHeader{
		Reason: int32(reason), Queue: queue, QMgr: cmp.Or(qmgr, manager.name),
		PutApplType: applTypeQMgr, PutApplName: manager.name, PutTime: time.Now(),
	}
	return u.enqueueNamed(deadLetters, "", header.Wrap(m))
}

// Poison consumes deliveries that a consumer has given up on. Persistent ones go
// to ActiveMQDeadLetters. If that fails, the delivery stays with the consumer.
func (u *Unit) Poison(cause string, deliveries ...*Delivery) error {
	if err := u.conn.manager.ensureQueue(ActiveMQDeadLetters); err != nil {
		return err
	}
	return u.settleWhole(deliveries, func(m *message.Message, queue string) error { return u.bury(m, queue, cause) })
}

// settleWhole is settle for what needs each message with its body.
func (u *Unit) settleWhole(deliveries []*Delivery, also func(m *message.Message, queue string) error) error {
	return u.settle(deliveries, func(d *Delivery) error {
		m, err := d.whole()
		if err != nil {
			return err
		}
		return also(m, d.Queue())
	})
}

// Expire consumes deliveries that expired on their way, as if they had on the queue.
func (u *Unit) Expire(deliveries ...*Delivery) error {
	for _, d := range deliveries {
		if err := u.conn.manager.readyForExpiry(d.Message); err != nil {
			return err
		}
	}
	return u.settleWhole(deliveries, u.noticeExpiry)
}

func (m *Manager) readyForExpiry(expired *message.Message) error {
	if !expired.DeadLetterOnExpiry || expired.Persistence != message.Persistent {
		return nil
	}
	return m.ensureQueue(ActiveMQDeadLetters)
}

// noticeExpiry does all that the sender asked for, or nothing. The caller holds mu.
func (u *Unit) noticeExpiry(m *message.Message, queue string) (err error) {
	before := u.work.change.Puts()
	if m.DeadLetterOnExpiry {
		err = u.bury(m, queue, "the message expired")
	}
	if err == nil && m.Report&message.ReportExpiration != 0 {
		err = u.report(m, message.ReportExpiration, feedbackExpiration)
	}
	if err != nil {
		u.work.change.KeepPuts(before)
	}
	return err
}

func (u *Unit) bury(m *message.Message, queue, cause string) error {
	if m.Persistence != message.Persistent {
		return nil
	}
	dead := *m
	if dead.JMS.OriginalDestination.Kind == message.NoDestination {
		dead.JMS.OriginalDestination = cmp.Or(m.Headers().Destination, message.Destination{Kind: message.Queue, Name: queue})
	}
	dead.JMS.Destination = message.Destination{Kind: message.Queue, Name: ActiveMQDeadLetters}
	dead.Properties = m.Properties.With(OriginalExpirationProperty, msgcodec.Millis(m.Expires)).With(FailureCauseProperty, cause)
	dead.Expires, dead.JMS.Expiration, dead.NotBefore = time.Time{}, time.Time{}, time.Time{}
	return u.enqueueNamed(ActiveMQDeadLetters, "", &dead)
}

// expireClaims removes messages of one queue that expired there, and reports whether it could.
func (m *Manager) expireClaims(claims []store.Claim) bool {
	name := claims[0].Queue().Label()
	u := m.system.Begin()
	err := u.expireClaims(claims, name)
	if err != nil {
		_ = u.Rollback() // only a branch can fail to
		m.logger.Warn("expired messages stay on their queue, as they cannot be dead-lettered or reported", "queue", name, "error", err)
		return false
	}
	u.CommitLater()
	return true
}

func (u *Unit) expireClaims(claims []store.Claim, queue string) error {
	for i := range claims {
		if err := u.conn.manager.readyForExpiry(claims[i].Message); err != nil {
			return err
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if err := u.begin(); err != nil {
		return err
	}
	for i := range claims {
		if err := u.work.replace(func() error { return u.noticeExpiry(claims[i].Message, queue) }); err != nil {
			return err
		}
		u.work.change.Remove(&claims[i])
	}
	return nil
}
