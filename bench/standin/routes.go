package main

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/message"
)

type consumer struct {
	conn *conn
	info *wire.ConsumerInfo
}

// routes knows the consumers of each destination.
type routes struct {
	mu        sync.RWMutex
	consumers map[wire.Destination][]consumer
	forwarded atomic.Int64
}

func (r *routes) add(c *conn, info *wire.ConsumerInfo) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.consumers == nil {
		r.consumers = map[wire.Destination][]consumer{}
	}
	r.consumers[*info.Destination] = append(r.consumers[*info.Destination], consumer{c, info})
}

func (r *routes) remove(c *conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for d, consumers := range r.consumers {
		r.consumers[d] = slices.DeleteFunc(consumers, func(k consumer) bool { return k.conn == c })
	}
}

func (r *routes) forward(m *wire.Message) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	consumers := r.consumers[*m.Destination]
	if m.Destination.Kind == wire.TypeQueue && len(consumers) > 0 {
		i := r.choose(consumers, m)
		consumers = consumers[i : i+1]
	}
	for _, k := range consumers {
		k.conn.dispatch(k.info, m)
	}
}

// choose knows only the selector that the loads use. Without one, consumers take turns at runs of messages.
func (r *routes) choose(consumers []consumer, m *wire.Message) int {
	if consumers[0].info.Selector != "" {
		properties, _ := message.ParseTagged(m.Properties)
		selector := fmt.Sprint("lane = ", properties[0].Value)
		return slices.IndexFunc(consumers, func(k consumer) bool { return k.info.Selector == selector })
	}
	run := 32
	if m.ReplyTo != nil {
		run = 1
	}
	return int(r.forwarded.Add(1)) / run % len(consumers)
}
