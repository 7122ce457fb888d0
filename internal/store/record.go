package store

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/msgcodec"
	v "github.com/waybillmq/waybill/internal/varcodec"
	"github.com/waybillmq/waybill/message"
)

// The first byte of a record. What follows, in varcodec's forms:
const (
	kindBody       byte = 1 + iota // body id, message
	kindChange                     // the steps of a change
	kindDeliveries                 // queue id, then for each entry: lane, seq, delivery
	kindPrepare                    // transaction id, the steps of a change
	kindResolve                    // transaction id, whether it commits
	kindStart                      // nothing
)

// FirstForeignKind is the lowest first byte that is left to a replicated log,
// for its own records and manifests.
const FirstForeignKind = 0x80

var errReplicated = errors.New("this is a copy of a replicated group's store, which cannot run alone; 'waybill restore' makes a single queue manager of it")

// The first byte of each step of a change.
const (
	stepQueue   byte = 1 + iota // queue id, action
	stepRow                     // table, key, value
	stepRemove                  // queue id, lane, seq
	stepPut                     // queue id, lane, body id, traits
	stepUnstage                 // body id
	stepSend                    // producer, number
)

// bodyID names a body from when it is written until its change ends.
type bodyID uint64

// machine is the store as its journal sees it.
type machine struct{ *Store }

func (s machine) Replay(payload []byte, at journal.Location) error {
	r := v.NewReader(payload)
	var apply func() error
	switch kind := r.Fixed(1)[0]; kind {
	case kindBody:
		id := bodyID(r.Uint())
		raise(&s.lastBody, uint64(id))
		s.stageAt(id, at)
		return r.Err()
	case kindDeliveries:
		return s.replayDeliveries(r)
	case kindChange:
		apply = s.gap.distrust(s.readChange(r)).apply
	case kindPrepare:
		apply = (&prepareRecord{xid: r.Text(), change: s.gap.distrust(s.readChange(r))}).apply
	case kindResolve:
		apply = (&resolveRecord{store: s.Store, xid: r.Text(), commit: r.Bool()}).apply
	case kindStart:
		apply = s.applyStart
	default:
		if kind >= FirstForeignKind {
			return errReplicated
		}
		return fmt.Errorf("unknown kind of record %d", kind)
	}
	if r.Err() != nil {
		return r.Err()
	}
	return apply()
}

type bodyRecord struct {
	store   *Store
	id      bodyID
	message *message.Message
}

func (r *bodyRecord) AppendTo(b []byte) []byte {
	m := r.message
	r.message = nil // the journal keeps this record until the sync
	return msgcodec.Append(v.AppendUint(append(b, kindBody), r.id), m)
}

// Durable may ignore a failure, because the commit that follows fails too.
func (r *bodyRecord) Durable(at journal.Location, err error) {
	if err == nil {
		r.store.stageAt(r.id, at)
	}
}

func (s *Store) stageAt(id bodyID, at journal.Location) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.staged[id] = at
}

func decodeBody(record []byte) (*message.Message, error) {
	r := v.NewReader(record)
	if byte(r.Uint()) != kindBody {
		r.Fail(v.ErrMalformed)
	}
	r.Uint()
	return msgcodec.Decode(r.Rest())
}

type changeRecord Change

func (r *changeRecord) AppendTo(b []byte) []byte {
	if !r.recorded {
		return b
	}
	return (*Change)(r).appendSteps(append(b, kindChange))
}

func (r *changeRecord) Durable(_ journal.Location, err error) {
	c := (*Change)(r)
	if err == nil {
		err = c.apply()
	} else {
		c.KeepPuts(0)
	}
	c.finish(err)
}

// appendSteps leaves out what ends with the process anyway.
func (c *Change) appendSteps(b []byte) []byte {
	for _, change := range c.queues {
		if change.queue.lasting {
			b = v.AppendUint(v.AppendUint(append(b, stepQueue), change.queue.id), change.action)
		}
	}
	for _, row := range c.rows {
		b = row.appendTo(append(b, stepRow))
	}
	for _, p := range c.removes {
		if p.seq != 0 {
			b = v.AppendUint(append(v.AppendUint(append(b, stepRemove), p.queue.id), p.lane), p.seq)
		}
	}
	for i := range c.puts {
		if p := &c.puts[i]; p.body != 0 && p.queue.lasting {
			b = append(v.AppendUint(append(b, stepPut), p.queue.id), p.lane)
			b = p.appendTraits(v.AppendUint(b, p.body))
		}
	}
	for _, id := range c.bodies {
		b = v.AppendUint(append(b, stepUnstage), id)
	}
	for _, send := range c.sends {
		b = v.AppendInt(v.AppendBytes(append(b, stepSend), send.Producer), send.Number)
	}
	return b
}

// readChange reads steps to the end of r. Those on a queue that is gone are left out.
func (s *Store) readChange(r *v.Reader) *Change {
	c := &Change{store: s, recorded: true}
	created := map[QueueID]*Queue{}
	queue := func(id QueueID) *Queue {
		if q := created[id]; q != nil {
			return q
		}
		return s.Queue(id)
	}
	for r.More() {
		switch byte(r.Uint()) {
		case stepQueue:
			id, action := QueueID(r.Uint()), queueAction(r.Below(int(dropQueue)+1))
			if action == createQueue {
				raise(&s.lastQueue, uint64(id))
				created[id] = &Queue{store: s, id: id, lasting: true}
			}
			if q := queue(id); q != nil {
				c.queues = append(c.queues, queueChange{q, action})
			}
		case stepRow:
			c.rows = append(c.rows, readRow(r))
		case stepRemove:
			if p := (place{queue: queue(QueueID(r.Uint())), lane: uint8(r.Below(laneCount)), seq: r.Uint()}); p.queue != nil {
				c.removes = append(c.removes, p)
			}
		case stepPut:
			p := put{queue: queue(QueueID(r.Uint())), lane: uint8(r.Below(laneCount)), body: bodyID(r.Uint()), traits: readTraits(r)}
			if p.body == 0 {
				r.Fail(v.ErrMalformed)
			} else if p.queue != nil {
				c.puts = append(c.puts, p)
			}
		case stepUnstage:
			c.bodies = append(c.bodies, bodyID(r.Uint()))
		case stepSend:
			c.sends = append(c.sends, Send{Producer: r.Text(), Number: r.Int()})
		default:
			r.Fail(v.ErrMalformed)
		}
	}
	return c
}

func (row rowChange) appendTo(b []byte) []byte {
	return v.AppendBytes(v.AppendBytes(v.AppendUint(b, row.table), row.key), row.value)
}

func readRow(r *v.Reader) rowChange {
	return rowChange{table: Table(r.Uint()), key: r.Text(), value: bytes.Clone(r.Bytes())}
}
