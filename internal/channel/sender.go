package channel

import (
	"errors"
	"fmt"
	"time"

	"github.com/waybillmq/waybill/internal/object"
)

// Most outages are a restart or a failover, and over in seconds. So the first
// retry interval after one is filled with quick attempts, which are neither
// counted nor logged.
const (
	quickInterval = 250 * time.Millisecond
	quickPeriod   = 10 * time.Second
)

// errIdle ends a channel whose DISCINT has passed.
var errIdle = errors.New("the channel was idle")

// sender is a started sender channel, from its first attempt to its last.
type sender struct {
	agent
	service *Service
	def     object.Definition // as of the latest attempt
	wake    chan struct{}
	// asked says that a trigger or START came while it was there. Service.mu guards it.
	asked bool

	// What the latest attempt achieved.
	bound, delivered bool
}

// launch starts a sender, unless there is one to return.
func (s *Service) launch(def object.Definition) (running *sender, err error) {
	snd := &sender{service: s, def: def, wake: make(chan struct{}, 1)}
	snd.init(def)
	s.mu.Lock()
	switch running = s.senders[def.Name]; {
	case s.open.Err() != nil:
		err = object.QMgrStopping
	case running != nil:
		running.asked = true
	default:
		s.senders[def.Name] = snd
	}
	s.mu.Unlock()
	if running != nil || err != nil {
		snd.force()
		return running, err
	}
	err = s.write(rows{runningRow.ofChannel(def.Name): mark})
	go snd.run()
	return nil, err
}

// retryNow reports whether the sender was waiting to retry, or trying to connect.
func (snd *sender) retryNow() bool {
	state := snd.snapshot().State
	if state != object.ChannelRetrying && state != object.ChannelBinding {
		return false
	}
	nudge(snd.wake)
	return true
}

func (snd *sender) run() {
	s, name := snd.service, snd.def.Name
	s.log.Info(fmt.Sprintf("Channel '%s' is starting.", name), "id", "AMQ9002I", "channel", name)
	switch err := snd.persist(); {
	case errors.Is(err, errIdle):
		s.log.Info(fmt.Sprintf("Channel '%s' ended, as it was idle for its DISCINT.", name), "id", "AMQ9545I", "channel", name)
	case err != nil:
		snd.giveUp()
	default:
		s.log.Info(fmt.Sprintf("Channel '%s' ended normally.", name), "id", "AMQ9001I", "channel", name)
	}
	if s.open.Err() == nil {
		_ = s.write(rows{runningRow.ofChannel(name): nil}) // a failed store ends the queue manager
	}

	s.mu.Lock()
	delete(s.senders, name)
	asked := snd.asked
	s.mu.Unlock()
	// A trigger that came while the channel was ending will not come again.
	if def, ok := s.core.Lookup(object.Channels, name); ok && asked && snd.stopping.Err() == nil {
		if status, _ := s.core.QueueStatus(def.Text(object.TransmissionQueue)); status.Depth() > 0 {
			s.startByItself(def)
		}
	}
	snd.force()
	close(snd.done)
}

// persist makes attempts until the channel is stopped, idle or out of retries.
func (snd *sender) persist() error {
	var quickUntil time.Time
	snd.refill()
	for fresh := true; ; {
		err := snd.attempt()
		if err == nil || errors.Is(err, errIdle) {
			return err
		}
		if snd.stopping.Err() != nil {
			return nil
		}
		passing := passes(snd.service.explain(snd.def.Name, err))
		if snd.delivered || snd.bound && passing {
			snd.refill()
			fresh = true
		}

		delay := quickInterval
		if fresh || !passing || time.Now().After(quickUntil) {
			snd.service.fail(pair{channel: snd.def.Name}, err)
			interval, ok := snd.spendRetry()
			if !ok {
				return err
			}
			if fresh && passing {
				quickUntil = time.Now().Add(min(interval, quickPeriod))
			} else {
				delay = max(delay, interval)
			}
		}
		snd.enter(object.ChannelRetrying, 0)
		began := time.Now()
		if !snd.sleep(delay, snd.wake) {
			return nil
		}
		// An operator who cuts the wait short has started the channel anew.
		if fresh = time.Since(began) < delay; fresh {
			snd.refill()
		}
	}
}

func (snd *sender) refill() {
	snd.update(func(s *object.ChannelStatus) {
		s.ShortRetries, s.LongRetries = snd.def.Int(object.ShortRetries), snd.def.Int(object.LongRetries)
	})
}

func (snd *sender) spendRetry() (interval time.Duration, ok bool) {
	snd.update(func(s *object.ChannelStatus) {
		left, seconds := &s.ShortRetries, object.ShortRetrySeconds
		if *left == 0 {
			left, seconds = &s.LongRetries, object.LongRetrySeconds
		}
		if ok = *left > 0; ok {
			*left--
			interval = time.Duration(snd.def.Int(seconds)) * time.Second
		}
	})
	return interval, ok
}

func (snd *sender) giveUp() {
	s, name := snd.service, snd.def.Name
	e := s.core.Edit()
	defer e.Abandon()
	def, _ := e.Lookup(object.Channels, name) // it cannot be deleted while it is active
	err := e.Put(def.WithInt(object.Stopped, object.Yes))
	if err == nil {
		err = e.Commit()
	}
	if err != nil {
		s.report(s.explain(name, err))
		return
	}
	s.log.Error(fmt.Sprintf("Channel '%s' is STOPPED, as it has used all its retries.", name), "id", "AMQ9528E", "channel", name,
		"action", fmt.Sprintf("Mend the cause in the entries before this one, and run START CHANNEL('%s').", name))
}
