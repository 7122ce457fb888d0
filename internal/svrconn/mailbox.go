package svrconn

import (
	"runtime/debug"
	"sync"
)

// mailbox passes work from the core's callbacks, which must not block, to
// whoever holds the socket's lock.
type mailbox struct {
	signal chan struct{}
	// lend reports whether the goroutine that is applying a commit will do the work, as an errand.
	lend func() bool

	mu   sync.Mutex
	work []func()
	// attended says that the lock's holder, or the next, will look here before
	// it leaves, so that more work needs no other goroutine.
	attended bool
}

// post has work run under the socket's lock.
func (b *mailbox) post(work func()) {
	b.mu.Lock()
	b.work = append(b.work, work)
	attended := b.attended
	b.attended = true
	b.mu.Unlock()
	if !attended && !b.lend() {
		b.ring()
	}
}

// ring wakes the mailbox's own goroutine.
func (b *mailbox) ring() {
	select {
	case b.signal <- struct{}{}:
	default:
	}
}

func (b *mailbox) attend() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.attended = true
}

// drain runs the work until there is none, and leaves the mailbox unattended.
func (b *mailbox) drain() {
	for next := 0; ; next++ {
		b.mu.Lock()
		if next == len(b.work) {
			clear(b.work)
			b.work, b.attended = b.work[:0], false
			b.mu.Unlock()
			return
		}
		work := b.work[next]
		b.mu.Unlock()
		work()
	}
}

// enter locks the socket.
func (s *socket) enter() {
	s.mu.Lock()
	s.mailbox.attend()
}

// leave does the posted work and unlocks the socket.
func (s *socket) leave(flush bool) {
	defer s.mu.Unlock()
	postponed := s.postponed
	s.postponed = nil
	for _, work := range postponed {
		work()
	}
	s.mailbox.drain()
	if flush && (s.out.Flush() != nil || s.conn.catchUp() != nil) {
		s.conn.Close()
	}
}

func (s *socket) lend() bool { return s.conn.canOffer.Load() && s.manager.Defer(s) }

// Run is the errand, which spares a commit's answers a wake-up. It leaves to the
// mailbox's own goroutine whatever could hold up the answers to other clients.
func (s *socket) Run() {
	defer s.contain()
	if !s.mu.TryLock() {
		s.mailbox.ring()
		return
	}
	defer s.mu.Unlock()
	s.conn.hurried = true
	defer func() { s.conn.hurried = false }()
	s.mailbox.attend()
	s.mailbox.drain()
	if s.out.Flush() != nil || s.conn.behind || len(s.postponed) > 0 {
		s.mailbox.ring()
	}
}

// postpone reports whether this is an errand, and then leaves work to the next holder of the lock.
func (s *socket) postpone(work func()) bool {
	if s.conn.hurried {
		s.postponed = append(s.postponed, work)
	}
	return s.conn.hurried
}

// serveMailbox does the work that is posted while the reader waits.
func (s *socket) serveMailbox() {
	defer s.contain()
	for {
		select {
		case <-s.mailbox.signal:
			s.enter()
			s.leave(true)
		case <-s.done:
			return
		}
	}
}

// contain keeps a fault on one of the socket's goroutines from ending the process.
func (s *socket) contain() {
	if fault := recover(); fault != nil {
		s.logger.Error("Ended an MQ connection after an internal fault", "fault", fault, "stack", string(debug.Stack()))
		s.conn.Close()
	}
}
