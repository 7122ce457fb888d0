package svrconn

import (
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
)

// silenceLimit is the number of silent intervals after which a client is given up.
const silenceLimit = 3

// watch asks a silent client for a heartbeat, and drops one that stays silent.
// It takes no lock, since a write to such a client may be holding that.
func (s *socket) watch(interval time.Duration, shared bool) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for silent := 0; ; {
		select {
		case <-s.done:
			return
		case <-ticker.C:
		}
		switch silent++; {
		case s.conn.alive.Swap(false):
			silent = 0
		case shared && silent >= silenceLimit:
			s.conn.timedOut.Store(true)
			s.conn.Close()
			return
		default:
			s.mailbox.post(s.askForHeartbeat)
		}
	}
}

func (s *socket) askForHeartbeat() {
	header := mqwire.Header{Scope: mqwire.Socket, Type: mqwire.TypeHeartbeat, Flags: mqwire.FlagWhole | mqwire.FlagConfirm}
	if s.terms.Conversations == 0 {
		// Without sharing, a client reads its socket only while it is in a call.
		if v := s.conversations[0]; v == nil || v.waitingGet() == nil {
			return
		}
		header.Scope = mqwire.Unshared
	}
	s.out.Send(header)
}

// watchIdle drops a client that makes no call for a while and waits for no message.
func (s *socket) watchIdle(limit time.Duration) {
	for wait := limit; ; {
		select {
		case <-s.done:
			return
		case <-time.After(wait):
		}
		if wait = limit - time.Since(time.Unix(0, s.conn.lastCallNanos.Load())); wait <= 0 {
			wait = limit
			s.mailbox.post(s.endIfIdle)
		}
	}
}

func (s *socket) endIfIdle() {
	for _, v := range s.conversations {
		if v.listeners.running || v.waitingGet() != nil || len(v.backlog) > 0 {
			return
		}
	}
	s.conn.idled.Store(true)
	s.conn.Close()
}
