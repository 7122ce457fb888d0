package admin

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
)

var queueView = &view{
	lead:   attrs{object.QueueName, object.QueueStatusType},
	always: attrs{object.CurrentDepth},
	rest: slices.Concat(holderFacts, handleFacts, attrs{
		object.InputCount, object.OutputCount, object.LastGetDate, object.LastGetTime, object.LastPutDate, object.LastPutTime,
		object.QueueMonitoring, object.OldestAge, object.ConnID,
	}),
	groups: []string{"MONITOR"},
}

func queueCounts(s qmgr.QueueStatus) []Field {
	return []Field{number(object.CurrentDepth, s.Depth()), number(object.InputCount, s.Inputs), number(object.OutputCount, s.Outputs)}
}

func (a *Admin) queueStatus(c *Command) (rows []Row, _ error) {
	if c.number(object.QueueStatusType) == object.StatusOfHandle {
		return a.queueHandles(c), nil
	}
	for _, d := range a.matching(c, object.LocalQueue) {
		s, exists := a.core.QueueStatus(d.Name)
		if !exists || !c.selectsOpen(s.Inputs > 0, s.Outputs > 0) {
			continue
		}
		age, err := a.oldestAge(s)
		if err != nil {
			return nil, err
		}
		rows = append(rows, Row{Object: d, Measured: slices.Concat(
			queueCounts(s),
			stamp(object.LastPutDate, object.LastPutTime, s.Totals.LastArrival),
			stamp(object.LastGetDate, object.LastGetTime, s.Totals.LastRemoval),
			[]Field{
				number(object.QueueStatusType, object.StatusOfQueue),
				number(object.Uncommitted, s.Uncommitted()),
				number(object.OldestAge, int(age.Seconds())),
			},
		)})
	}
	return rows, nil
}

func (a *Admin) oldestAge(s qmgr.QueueStatus) (time.Duration, error) {
	if s.Depth() == 0 {
		return 0, nil
	}
	oldest, err := a.core.OldestPut(s.Name)
	if IsNotFound(err) || err == nil && oldest.IsZero() {
		return 0, nil
	}
	return max(0, time.Since(oldest)), err
}

// selectsOpen applies OPENTYPE.
func (c *Command) selectsOpen(input, output bool) bool {
	wanted := c.number(object.OpenType)
	return wanted == object.OpenForAny || wanted == object.OpenForInput && input || wanted == object.OpenForOutput && output
}

// queueHandles gives a row for each handle, and one for each holder of
// uncommitted work that has no handle left on the queue.
func (a *Admin) queueHandles(c *Command) (rows []Row) {
	for _, conn := range a.holders() {
		uncommitted := uncommittedByQueue(conn)
		handles := slices.Clone(conn.Handles)
		for _, queue := range slices.Sorted(maps.Keys(uncommitted)) {
			if !slices.ContainsFunc(conn.Handles, func(h qmgr.HandleStatus) bool { return h.Queue == queue }) {
				handles = append(handles, qmgr.HandleStatus{Queue: queue})
			}
		}
		for _, h := range handles {
			if h.Queue == "" || !c.matches(h.Queue) || !c.selectsOpen(inputMode(h.Access) != object.NotForInput, h.Access&qmgr.Output != 0) {
				continue
			}
			rows = append(rows, Row{Measured: slices.Concat(
				[]Field{text(object.QueueName, h.Queue), number(object.QueueStatusType, object.StatusOfHandle)},
				holderFields(conn, uncommitted[h.Queue]), handleFields(h),
			)})
		}
	}
	slices.SortStableFunc(rows, func(r, s Row) int { return strings.Compare(r.Get(object.QueueName).Text, s.Get(object.QueueName).Text) })
	return rows
}

var statsView = &view{
	lead:   attrs{object.QueueName},
	always: attrs{object.HighDepth, object.Enqueued, object.Dequeued, object.SinceReset},
	rest:   attrs{},
}

// statsReset is a queue's state when its statistics were last reset.
type statsReset struct {
	at     time.Time
	status qmgr.QueueStatus
}

func (a *Admin) resetQueueStats(c *Command) (rows []Row, _ error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	for _, d := range a.matching(c, object.LocalQueue) {
		s, _ := a.core.QueueStatus(d.Name)
		last, wasReset := a.resets[d.Name]
		if !wasReset {
			last.at = a.core.Started()
		}
		a.resets[d.Name] = statsReset{now, s}
		rows = append(rows, Row{Object: d, Measured: []Field{
			number(object.Enqueued, int(s.Totals.Arrived-last.status.Totals.Arrived)),
			number(object.Dequeued, int(s.Totals.Removed-last.status.Totals.Removed)),
			number(object.HighDepth, max(s.Depth(), last.status.Depth())),
			number(object.SinceReset, int(now.Sub(last.at).Seconds())),
		}})
	}
	return rows, nil
}

// forgetDeleted drops the statistics of a queue that has gone.
func (a *Admin) forgetDeleted(event qmgr.Event) {
	if event.Action == qmgr.Deleted && event.Definition.Type == object.LocalQueue {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.resets, event.Definition.Name)
	}
}
