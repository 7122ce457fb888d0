package openwire

import (
	"container/list"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
)

const (
	loginGrace       = 10 * time.Second
	usualLobbyPlaces = 1000
)

// lobby holds the sockets that are slow to log in. A Java client says nothing
// until its application first uses the connection, which may be hours later, so
// their number is bounded and not their time.
type lobby struct {
	grace  time.Duration // for which a socket needs no place
	places int

	mu      sync.Mutex
	waiting list.List // of the functions that drop them, the oldest first
}

// LimitStrangers says how many sockets may stay connected without logging in,
// if that is fewer than usual. Call it before Serve.
func (s *Server) LimitStrangers(most int) { s.lobby.places = min(max(most, 1), usualLobbyPlaces) }

// enter calls drop if a newer socket needs the place before leave is called.
func (l *lobby) enter(drop func(error)) (leave func()) {
	var place *list.Element
	left := false
	timer := time.AfterFunc(l.grace, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if left {
			return
		}
		if place = l.waiting.PushBack(drop); l.waiting.Len() > l.places {
			dropOldest := l.waiting.Remove(l.waiting.Front()).(func(error))
			go dropOldest(fmt.Errorf("over %d clients have not logged in, and this one has waited longest", l.places))
		}
	})
	return func() {
		timer.Stop()
		l.mu.Lock()
		defer l.mu.Unlock()
		if left = true; place != nil {
			l.waiting.Remove(place)
		}
	}
}

// chargeOpening takes what the decoder returned off what may come before a login.
func (c *conn) chargeOpening(s wire.Structure, err error) error {
	if _, bad := errors.AsType[*wire.FrameError](err); bad {
		return fmt.Errorf("%w; the client has not logged in, and may send %d bytes until it does", err, maxOpeningBytes)
	}
	if _, idle := s.(*wire.KeepAliveInfo); !idle {
		c.decoder.MaxFrameSize -= c.decoder.LastSize()
	}
	return err
}

// endOpening lifts the limits on a client that has not logged in.
func (c *conn) endOpening() {
	if c.leaveLobby != nil {
		c.leaveLobby()
		c.leaveLobby, c.decoder.MaxFrameSize = nil, maxFrameSize
	}
}
