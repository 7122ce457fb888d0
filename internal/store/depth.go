package store

import "time"

// Depth counts the messages on a queue.
type Depth struct {
	Available int
	Delayed   int
	Reserved  int // sent ahead to a reader, and not seen by its application
	Taken     int // seen by an application, and not settled
	Incoming  int // put, and not committed
	// ByLane counts the committed messages of each priority.
	ByLane [laneCount]int
}

// Committed is the number of messages that a rollback of everything would leave.
func (d Depth) Committed() int { return d.Available + d.Delayed + d.Reserved + d.Taken }

// Totals counts a queue's traffic since the process started.
type Totals struct {
	Arrived, Removed int64
	LastArrival      time.Time
	LastRemoval      time.Time
}

// Depth returns the current counts.
func (q *Queue) Depth() Depth {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.depth()
}

func (q *Queue) depth() Depth {
	d := Depth{Incoming: q.incoming}
	for i := range q.lanes {
		l := &q.lanes[i]
		d.Available += l.counts[available]
		d.Delayed += l.counts[delayed]
		d.Reserved += l.counts[reserved]
		d.Taken += l.counts[taken]
		d.ByLane[i] = l.live()
	}
	return d
}

func (q *Queue) committed() (n int) {
	for i := range q.lanes {
		if l := &q.lanes[i]; len(l.pages) > 0 {
			n += l.live()
		}
	}
	return n
}

// Totals returns the traffic counts.
func (q *Queue) Totals() Totals {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.totals
}

// StoredBytes returns the size of the queue's bodies on disk. It reads nothing.
func (q *Queue) StoredBytes() (total int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.lanes {
		l := &q.lanes[i]
		for _, p := range l.pages {
			if !p.loaded() {
				for _, n := range p.saved.needs {
					total += n.bytes
				}
			}
			for s := range l.liveSpots(p) {
				if e := s.entry(); !e.inMemoryOnly() {
					total += int64(e.body.Size)
				}
			}
		}
	}
	return total
}

// Damaged counts the messages that have been found unreadable since the process started.
func (q *Queue) Damaged() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	count := q.damagedBodies
	for i := range q.lanes {
		for _, p := range q.lanes[i].pages {
			if p.damaged {
				count += int(p.live())
			}
		}
	}
	return count
}
