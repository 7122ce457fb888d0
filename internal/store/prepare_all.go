package store

import (
	"cmp"
	"sync"

	"github.com/waybillmq/waybill/internal/journal"
)

// PrepareAll is Prepare for several changes, which share a sync. A crash keeps
// the first so many of them.
func (s *Store) PrepareAll(changes []*Change, xids []string) error {
	return s.appendAll(len(changes), func(i int, done func(error)) journal.Record {
		changes[i].recorded = true
		return &prepareRecord{xid: xids[i], change: changes[i], done: done}
	})
}

// CommitPrepared commits prepared changes in order, with one sync.
func (s *Store) CommitPrepared(xids []string) error {
	return s.appendAll(len(xids), func(i int, done func(error)) journal.Record {
		return &resolveRecord{store: s, xid: xids[i], commit: true, done: done}
	})
}

func (s *Store) appendAll(n int, record func(i int, done func(error)) journal.Record) error {
	var durable sync.WaitGroup
	durable.Add(n)
	errs := make([]error, n)
	for i := range n {
		s.journal.Append(record(i, func(err error) { errs[i] = err; durable.Done() }), journal.Urgency(i == n-1))
	}
	durable.Wait()
	return cmp.Or(errs...)
}
