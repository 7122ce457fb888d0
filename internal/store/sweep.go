package store

import (
	"time"

	"github.com/waybillmq/waybill/internal/journal"
)

// Milliseconds.
const (
	// sweepGap spaces the sweeps of a queue whose messages fall due one by one.
	sweepGap = 10
	// expiryRetry is the pause after expired messages could not be dealt with.
	expiryRetry = 10_000
	// longestWait is the most that an alarm is set for, and that expiring is put off.
	longestWait = 60_000
)

// setAlarm makes sure of a sweep at that time. Zero asks for none.
func (q *Queue) setAlarm(at int64) {
	if at == 0 || q.alarmAt != 0 && q.alarmAt <= at || q.dropped || !q.store.running.Load() {
		return
	}
	q.alarmAt = at
	// A far time is reached in steps, which also keeps it from overflowing a Duration.
	wait := time.Duration(min(max(at-time.Now().UnixMilli(), sweepGap), longestWait)) * time.Millisecond
	if q.alarm == nil {
		q.alarm = time.AfterFunc(wait, q.sweep)
	} else {
		q.alarm.Reset(wait)
	}
}

func (q *Queue) stopAlarm() {
	if q.alarm != nil {
		q.alarm.Stop()
	}
}

func (q *Queue) nextEvent() (at int64) {
	for i := range q.lanes {
		for _, p := range q.lanes[i].pages {
			if at = earliest(at, p.nextDue); p.nextExpiry != 0 {
				at = earliest(at, max(p.nextExpiry, q.expiryPause))
			}
		}
	}
	return at
}

// sweep releases the delayed entries that are due, and removes the expired ones.
// Readers pass over expired entries themselves, so it need not be punctual.
func (q *Queue) sweep() {
	s := q.store
	s.sweeping.RLock()
	defer s.sweeping.RUnlock()
	if !s.running.Load() {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()

	now := time.Now().UnixMilli()
	q.alarmAt = now // no second sweep while this one runs
	isDue := func(p *page) bool {
		return p.nextDue != 0 && p.nextDue <= now || p.nextExpiry != 0 && max(p.nextExpiry, q.expiryPause) <= now
	}
	for i := laneCount - 1; i >= 0; i-- {
		err := q.eachPage(&q.lanes[i], isDue, func(p *page) bool {
			if plain, noticed := q.sweepPage(i, p, now); len(plain)+len(noticed) > 0 {
				q.expire(plain, noticed)
			}
			return s.running.Load()
		})
		if err != nil {
			s.logger.Error("cannot look for expired and delayed messages", "id", "AMQ7472E", "error", err)
			q.alarmAt = 0
			q.setAlarm(now + expiryRetry)
			return
		}
	}
	q.alarmAt = 0
	q.setAlarm(q.nextEvent())
}

// sweepPage releases what is due, and claims what has expired.
func (q *Queue) sweepPage(laneIndex int, p *page, now int64) (plain, noticed []Claim) {
	p.nextExpiry, p.nextDue = 0, 0
	for s := range q.lanes[laneIndex].liveSpots(p) {
		e := s.entry()
		if e.state == delayed && e.notBefore <= now {
			if e.notBefore = 0; !e.inMemoryOnly() {
				q.store.noteDrift()
			}
			q.changed(s)
			q.makeAvailable(laneIndex, s, p.messages[s.slot])
			q.rouse()
			q.announce(laneIndex)
		}
		switch {
		case e.state == delayed:
			p.nextDue = earliest(p.nextDue, e.notBefore)
		case e.state != available:
		case !e.expiredAt(now) || now < q.expiryPause:
			p.nextExpiry = earliest(p.nextExpiry, e.expires)
		case e.noticeExpiry:
			s.setState(reserved)
			noticed = append(noticed, Claim{place: q.placeOf(laneIndex, s)})
		default:
			s.setState(reserved)
			plain = append(plain, Claim{place: q.placeOf(laneIndex, s)})
		}
	}
	// A visit may read and rewrite the whole page, so a deep lane lets expired entries gather.
	if p.nextExpiry != 0 {
		p.nextExpiry = max(p.nextExpiry, now+int64(min(sweepGap*len(q.lanes[laneIndex].pages), longestWait)))
	}
	return plain, noticed
}

// expire removes claimed entries. It unlocks the queue meanwhile.
func (q *Queue) expire(plain, noticed []Claim) {
	change := q.store.NewChange()
	for i := range plain {
		change.Remove(&plain[i])
	}
	q.mu.Unlock()
	change.Commit(nil, journal.Lazy, nil)
	q.mu.Lock()

	for len(noticed) > 0 {
		batch, rest, err := q.fetchBatch(noticed)
		q.mu.Unlock()
		removed := err == nil && (len(batch) == 0 || q.store.expired(batch))
		q.mu.Lock()
		if !removed {
			q.expiryPause = time.Now().UnixMilli() + expiryRetry
			q.release(append(batch, rest...), false)
			return
		}
		noticed = rest
	}
}

// fetchBatch reads the messages of the first claims, and sets aside those that are damaged.
func (q *Queue) fetchBatch(claims []Claim) (batch, rest []Claim, err error) {
	for bytes := 0; len(claims) > 0 && bytes < takeBytes; claims = claims[1:] {
		c := claims[0]
		switch c.Message, err = q.fetch(&q.lanes[c.lane], c.at); {
		case c.Message != nil:
			batch, bytes = append(batch, c), bytes+len(c.Message.Body)
		case isPassing(err):
			return batch, claims, err
		case err != nil:
			_ = q.setAside(c.place, true, err) // it has been logged, and nobody else is asking
		}
	}
	return batch, claims, nil
}
