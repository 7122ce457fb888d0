package svrconn

import (
	"cmp"
	"time"

	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

// role tells a handle's consumers apart. Each is made when first needed.
type role int

const (
	taking role = iota
	// browsing owns the browse cursor.
	browsing
	// peeking browses one given message, and leaves the cursor alone.
	peeking
	roleCount
)

// source finds the messages that the gets on one handle ask for.
type source struct {
	core   *qmgr.Conn
	handle *handle
	wake   func()
	// postpone reports whether a long search will be taken up again later.
	postpone  func() bool
	consumers [roleCount]*qmgr.Consumer

	// These describe the get in hand.
	options   mqwire.GetOptions
	role      role
	match     qmgr.Match
	hasCredit bool
	// missing is the failure of a get that names its message and does not find it.
	missing error

	// cursor is the message last browsed.
	cursor qmgr.Token
	// again says that it was too long for the client, and is still the next to browse.
	again bool
	// locked is that message, kept from other readers, if the browse asked for a lock.
	locked *qmgr.Delivery
	// offered is kept from other readers until the client asks for it, or offerEnds gives up.
	offered    *qmgr.Delivery
	offerMatch qmgr.Match
	offerEnds  *time.Timer
	taken      [1]*qmgr.Delivery // scratch
}

const underCursor = mqwire.GetUnderCursor | mqwire.GetBrowseUnderCursor

// aim sets up a get.
func (s *source) aim(options mqwire.GetOptions, match qmgr.Match) error {
	r := taking
	if options&mqwire.GetBrowse != 0 {
		r = browsing
	}
	s.options, s.missing = options, nil
	if options&(mqwire.GetBrowseFirst|mqwire.GetBrowseNext) != 0 {
		s.unlock()
	}
	if options&underCursor != 0 {
		if s.cursor == (qmgr.Token{}) {
			return object.NoMessageUnderCursor
		}
		match, s.missing = qmgr.Match{Token: s.cursor}, object.NoMessageUnderCursor
	}
	if r == browsing && match.Token != (qmgr.Token{}) {
		r = peeking
	}
	if err := s.use(r, match); err != nil {
		return err
	}
	if r == peeking || options&mqwire.GetBrowseFirst != 0 {
		s.consumers[r].Rewind()
		s.hasCredit, s.again = false, false
	}
	return nil
}

// use makes a consumer the one in hand. One that already waits keeps its place in line.
func (s *source) use(r role, match qmgr.Match) error {
	if s.consumers[r] == nil {
		consumer, err := s.handle.target.Consume(qmgr.ConsumeOptions{Selector: s.handle.selector, Browse: r != taking, Wake: s.wake})
		if err != nil {
			return err
		}
		s.consumers[r] = consumer
	}
	if r != s.role || match != s.match {
		s.withdraw()
		s.role, s.match = r, match
		s.consumers[r].SetMatch(match)
		if r == peeking {
			s.consumers[r].Rewind()
		}
	}
	return nil
}

// next returns nil if there is no message yet. Then wake announces one.
func (s *source) next() (*qmgr.Delivery, error) {
	if s.offered != nil {
		if d := s.takeOffer(); d != nil {
			return d, nil
		}
	}
	if d := s.locked; d != nil && s.match.Token == s.cursor {
		if s.role == taking {
			s.locked = nil
			return d, nil
		}
		s.unlock()
	}
	for {
		d, err := s.find()
		if d == nil || s.role == taking {
			return d, err
		}
		s.cursor = d.Token()
		if s.options&mqwire.GetLock == 0 {
			return d, nil
		}
		// If another reader has the message by now, the browse goes on to the next.
		if s.locked, err = s.atCursor(taking); s.locked != nil || err != nil {
			return s.locked, err
		}
	}
}

func (s *source) find() (*qmgr.Delivery, error) {
	if s.role == browsing && s.again {
		s.again = false
		if d, err := s.atCursor(peeking); d != nil || err != nil {
			return d, err
		}
	}
	d, err := s.take(s.missing == nil)
	if d == nil && err == nil {
		err = s.missing
	}
	return d, err
}

func (s *source) take(mayPostpone bool) (*qmgr.Delivery, error) {
	consumer := s.consumers[s.role]
	if !s.hasCredit {
		s.hasCredit = true
		consumer.Grant(1)
	}
	for {
		taken, more, err := consumer.Take(s.taken[:0])
		if len(taken) > 0 {
			d := taken[0]
			s.hasCredit, taken[0] = false, nil
			return d, nil
		}
		if err != nil || !more || mayPostpone && s.postpone() {
			return nil, err
		}
	}
}

// atCursor fetches the message under the cursor in another role, if it matches the get in hand.
func (s *source) atCursor(r role) (*qmgr.Delivery, error) {
	usual, match, only := s.role, s.match, s.match
	only.Token = s.cursor
	if err := s.use(r, only); err != nil {
		return nil, err
	}
	d, err := s.take(false)
	return d, cmp.Or(err, s.use(usual, match))
}

// putBack undoes next, for a message that was too long for the client.
func (s *source) putBack(d *qmgr.Delivery) {
	s.again = s.again || s.role == browsing
	if d != s.locked {
		s.core.Return(d)
	}
}

func (s *source) unlock() {
	if s.locked != nil {
		s.core.Return(s.locked)
		s.locked = nil
	}
}

// unlockOnly returns the outcome of a get that asks for nothing else.
func (s *source) unlockOnly() error {
	if s.locked == nil {
		return object.NoMessageUnderCursor
	}
	s.unlock()
	return nil
}

// withdraw stops the waiting, and lets others have any message it had drawn.
func (s *source) withdraw() {
	if s.hasCredit {
		s.hasCredit = false
		s.consumers[s.role].Withdraw()
	}
}

func (s *source) close() {
	s.endOffer()
	s.unlock()
	for _, consumer := range s.consumers {
		if consumer != nil {
			consumer.Close()
		}
	}
}
