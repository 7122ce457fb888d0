package svrconn

import (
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
	handle    *handle
	wake      func()
	consumers [roleCount]*qmgr.Consumer

	// These describe the get in hand.
	role      role
	match     qmgr.Match
	hasCredit bool
	// missing is the failure of a get that names its message and does not find it.
	missing error

	// cursor is the message last browsed.
	cursor qmgr.Token
	// again says that it was too long for the client, and is still the next to browse.
	again bool
	taken [1]*qmgr.Delivery // scratch
}

// aim sets up a get.
func (s *source) aim(options mqwire.GetOptions, match qmgr.Match) error {
	r := taking
	if options&mqwire.GetBrowse != 0 {
		r = browsing
	}
	s.missing = nil
	if options&(mqwire.GetUnderCursor|mqwire.GetBrowseUnderCursor) != 0 {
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
	}
	return nil
}

// next returns nil if there is no message yet. Then wake announces one.
func (s *source) next() (*qmgr.Delivery, error) {
	if s.role == browsing && s.again {
		if d, err := s.repeat(); d != nil || err != nil {
			return d, err
		}
	}
	consumer := s.consumers[s.role]
	if !s.hasCredit {
		s.hasCredit = true
		consumer.Grant(1)
	}
	for {
		taken, more, err := consumer.Take(s.taken[:0])
		switch {
		case len(taken) > 0:
			d := taken[0]
			s.hasCredit, taken[0] = false, nil
			if s.role != taking {
				s.cursor = d.Token()
			}
			return d, nil
		case err != nil:
			return nil, err
		case !more:
			return nil, s.missing
		}
	}
}

// repeat browses the message under the cursor once more, if it still matches.
func (s *source) repeat() (*qmgr.Delivery, error) {
	match, only := s.match, s.match
	only.Token = s.cursor
	if err := s.aim(mqwire.GetBrowseNext, only); err != nil {
		return nil, err
	}
	d, err := s.next()
	if err != nil {
		return nil, err
	}
	return d, s.use(browsing, match)
}

// holdCursor keeps a browse from moving past the message that next returned.
func (s *source) holdCursor() { s.again = s.again || s.role != taking }

// withdraw stops the waiting, and lets others have any message it had drawn.
func (s *source) withdraw() {
	if s.hasCredit {
		s.hasCredit = false
		s.consumers[s.role].Withdraw()
	}
}

func (s *source) close() {
	for _, consumer := range s.consumers {
		if consumer != nil {
			consumer.Close()
		}
	}
}
